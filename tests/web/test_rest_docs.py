import re
import subprocess
import sys

import pandas as pd
import pytest

from sftlab.planning.simulation import simulate
from tests.harness import environment
from tests.support import ROOT, program


@pytest.fixture(params=["bash", "python"])
def run_example(request, server, tmp_path):
    """Run it on these trials, in a folder with a participants.csv that must stay as it is."""
    (example,) = re.findall(rf"```{request.param}\n(.*?)```", (ROOT / "docs/rest.md").read_text(), re.DOTALL)
    if request.param == "bash":
        program("curl")
    command = [program("bash") if request.param == "bash" else sys.executable, "-c", example]
    env = environment(url=server.url, token=server.token) | {"no_proxy": "127.0.0.1"}

    def run(trials):
        trials.to_csv(tmp_path / "trials.csv", index=False)
        (tmp_path / "participants.csv").write_text("the lab's own")
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=600)
        assert (tmp_path / "participants.csv").read_text() == "the lab's own"
        return done, list(tmp_path.glob("participants-*.csv"))

    return run


@pytest.mark.slow
def test_the_documented_example_runs(run_example):
    done, written = run_example(simulate(participants=2, trials=40))
    assert done.returncode == 0, done.stderr
    participants = pd.read_csv(*written)
    assert len(participants) == 2 and participants["selective_influence"].notna().all()


def test_it_shows_the_cause_of_a_refusal_and_writes_nothing(run_example):
    done, written = run_example(simulate(trials=40).assign(RT="quick"))
    assert done.returncode and "quick" in done.stderr and "Traceback" not in done.stderr and not written
