"""The direct sampler as its users meet it, on a machine where Stan has never been set up."""

import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import sftlab
from sftlab.cli import main
from sftlab.models.hazard.smooth import direct
from sftlab.models.stan import toolchain

WITHOUT_UNIX = """
import builtins, os, signal, sys
import psutil

UNIX = {"fcntl", "resource", "pwd", "grp", "termios", "pty"}
real = builtins.__import__


def guarded(name, scope=None, *more, **named):
    assert name not in UNIX or not (scope or {}).get("__name__", "").startswith("sftlab"), name
    return real(name, scope, *more, **named)


builtins.__import__ = guarded
sys.modules.update(cmdstanpy=None, rattler=None)
for name in "sched_getaffinity killpg setpgid setsid nice fork O_DIRECTORY O_NOFOLLOW".split():
    delattr(os, name)
del signal.SIGHUP

from sftlab.cli import main

sys.exit(main(sys.argv[1:]))
"""


@pytest.mark.slow
def test_it_needs_no_compiler_no_cache_and_nothing_of_unix(tmp_path):
    trials = sftlab.simulate("parallel_or", trials=200).assign(Subject="Zoë")
    trials.to_excel(tmp_path / "in.xlsx", index=False)
    bare = {"PATH": "", "SFTLAB_CACHE_DIR": str(tmp_path / "cache"), "CMDSTAN": str(tmp_path / "absent")}
    not_utf8 = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [
        sys.executable,
        "-c",
        WITHOUT_UNIX,
        "analyze",
        "in.xlsx",
        "--sampler",
        "direct",
        "--out",
        "out",
    ]
    run = subprocess.run(command, cwd=tmp_path, env=os.environ | bare | not_utf8, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
    assert not (tmp_path / "cache").exists()

    found = json.loads((tmp_path / "out/diagnostics.json").read_text())
    assert (found["sampler"], found["converged"], found["max_rhat"]) == ("direct", True, None)
    assert found["max_pareto_k"] <= 0.7 and found["min_ess_importance"] >= 400
    methods = (tmp_path / "out/methods.txt").read_text()
    assert f"the largest Pareto k was {found['max_pareto_k']:.2f}".replace("-", "−") in methods
    assert not any(word in methods for word in ("Stan's", "CmdStan", "R-hat", "warm-up"))
    assert "parallel_or" in sftlab.load(tmp_path / "out").participants["compatible"][0]


@pytest.mark.parametrize(
    ("more", "cause"), [(["--model", "paper"], "paper model cannot"), (["--null"], "null model needs Stan")]
)
def test_what_only_stan_can_do_is_refused_at_once(tmp_path, capsys, more, cause):
    assert main(["analyze", "absent.csv", "--sampler", "direct", *more, "--out", str(tmp_path)]) == 2
    assert cause in capsys.readouterr().err


@pytest.fixture
def with_gap(monkeypatch):
    """One participant's RTs are in two narrow humps, which the first proposal cannot follow."""
    monkeypatch.setattr(direct, "ATTEMPTS", direct.ATTEMPTS[:1])
    rng = np.random.default_rng(1)
    gapped = {"Subject": "gapped", "Condition": "OR", "Correct": 1, "Channel1": 2, "Channel2": 2}
    rt = rng.normal(rng.choice([0.3, 0.9], 600), 0.02)
    return pd.concat([sftlab.simulate("parallel_or", trials=60), pd.DataFrame({"RT": rt, **gapped})])


def test_uneven_weights_give_no_verdict_without_stan(with_gap, monkeypatch, tmp_path):
    monkeypatch.setenv("SFTLAB_CACHE_DIR", str(tmp_path))
    with pytest.warns(sftlab.ConvergenceWarning, match="Pareto k .* with Stan as the sampler"):
        analysis = sftlab.analyze(with_gap, sampler="direct")
    assert analysis.participants.query("not converged")["subject"].tolist() == ["gapped"]
    assert "These criteria were NOT met: the largest Pareto k" in analysis.text
    assert "trace" not in analysis.figures


def test_what_stan_took_over_is_reported_as_stans(with_gap, tmp_path):
    toolchain.executable("smooth")
    sftlab.analyze(with_gap, sampler="direct").save(tmp_path)
    analysis = sftlab.load(tmp_path)
    assert "Stan took over where a cell failed these criteria: for 1 participant." in analysis.text
    assert "cmdstan" in analysis.result.provenance.versions
    page = (tmp_path / "report.html").read_text()
    assert "Are the weights even enough?" in page and "Do the runs agree?" in page
    assert len(analysis.figure("trace", subject="gapped").data) == 16
    with pytest.raises(sftlab.InputError, match="no chains"):
        analysis.figure("trace", subject="P1_parallel_or")
