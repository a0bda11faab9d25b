import io
import json
import zipfile
from dataclasses import replace

import arviz_stats
import numpy as np
import pandas as pd
import pytest
import xarray

import sftlab
from sftlab.analysis.options import Options
from sftlab.analysis.pipeline import analyze
from sftlab.analysis.views.curves import curves_of
from sftlab.cli import main
from sftlab.core.functionals import CELL_FUNCTIONS
from sftlab.data.load import read
from sftlab.errors import InputError
from sftlab.models.hazard.registry import MODELS
from sftlab.models.stan import runner
from sftlab.planning.simulation import simulate, true_curves
from sftlab.report.exports import bundle
from sftlab.report.exports.data_frames import participants
from tests.support import shared

FRAME = simulate(["parallel_or", "serial_and"], trials=300).round({"RT": 4})
KEY = ("P1_parallel_or", "OR")


@pytest.fixture(scope="module")
def result():
    return analyze(read(FRAME), Options())


@pytest.mark.slow
def test_curves_follow_the_truth(result):
    for curve in curves_of(
        result, *KEY, *CELL_FUNCTIONS, "sic", "c_or", "c_and", level=0.99, band="simultaneous"
    ):
        truth = true_curves("parallel_or", curve.time[10:60:10])
        truth = truth[(truth["function"] == curve.function) & (truth["cell"] == curve.cell)][
            "value"
        ].to_numpy()
        slack = 0.25 * (curve.upper - curve.lower)[10:60:10]
        assert (curve.lower[10:60:10] - slack <= truth).all(), (curve.function, curve.cell)
        assert (truth <= curve.upper[10:60:10] + slack).all(), (curve.function, curve.cell)


def test_unit_row_order_and_cores_change_nothing(result):
    in_ms = FRAME.assign(RT=(FRAME["RT"] * 1000).round(1)).sample(frac=1, random_state=1)
    other = analyze(read(in_ms), Options(), cores=1)
    np.testing.assert_array_equal(other.posterior.draws["coefficient"], result.posterior.draws["coefficient"])
    assert list(participants(other)["compatible"]) == list(participants(result)["compatible"])
    np.testing.assert_allclose(participants(other)["mic"], 1000 * participants(result)["mic"], rtol=1e-4)
    (ms, *_), (seconds, *_) = (curves_of(each, *KEY, "hazard") for each in (other, result))
    np.testing.assert_allclose(1000 * ms.median, seconds.median, rtol=1e-4)


def test_a_lone_participant_does_not_take_the_shape_of_the_group():
    frame = simulate(["parallel_and"] + ["parallel_or"] * 5, trials=300).assign(Condition="task")
    table = participants(analyze(read(frame.query("Channel1 > 0 and Channel2 > 0")), Options()))
    assert table["compatible"][0] == "parallel_and"
    assert table["capacity"].isna().all()


def test_refits_change_the_prior_and_say_whether_a_verdict_moved():
    result = analyze(read(simulate("study2_parallel_and", trials=500), unit="s"), Options(sensitivity=True))
    refits = result.findings.participants[0].refits
    assert [each.choice for each in refits[:2]] == ["narrower_priors", "wider_priors"]
    assert not any("architecture" in each.changes for each in refits[:2])


def test_each_refit_has_priors_of_its_own_width(monkeypatch):
    model, widths = MODELS["smooth"], []

    def fit(*arguments, real=model.fit):
        posterior = real(*arguments)
        widths.append(posterior.constants["trend_sd"][0])
        return posterior

    monkeypatch.setattr(model, "fit", fit)
    analyze(read(simulate("study1_model1", trials=50), unit="s"), Options(sensitivity=True, prior_scale=3))
    assert widths[:4] == [3, 1.5, 6, 3]


def test_a_fit_that_did_not_converge_gives_no_verdict_and_every_interface_says_so(monkeypatch, tmp_path):
    monkeypatch.setattr(runner, "MAX_ATTEMPTS", 1)
    trials = simulate(trials=50)
    with pytest.warns(sftlab.ConvergenceWarning, match="did not converge"):
        failed = sftlab.analyze(trials, chains=2, draws=100)
    row = failed.participants.iloc[0]
    assert row[["architecture", "compatible", "capacity", "mic", "capacity_summary"]].isna().all()
    assert "did not converge" in failed.figure("sic").layout.xaxis.title.text

    trials.to_csv(tmp_path / "in.csv", index=False)
    out = tmp_path / "out"
    assert (
        main(["analyze", str(tmp_path / "in.csv"), "--chains", "2", "--draws", "100", "--out", str(out)]) == 3
    )
    for name in ("participants.csv", "curves.csv"):
        assert not pd.read_csv(out / name)["converged"].any()
    for name in ("findings.json", "methods.txt", "report.html"):
        assert "did not converge" in (out / name).read_text()


def test_only_the_participant_whose_fit_failed_loses_the_verdict(monkeypatch):
    model = MODELS["smooth"]
    monkeypatch.setattr(model, "fit", lambda *a, real=model.fit: replace(real(*a), failed={KEY}))
    table = participants(analyze(read(FRAME), Options()))
    assert table["converged"].tolist() == table["compatible"].notna().tolist() == [False, True]


def test_what_the_import_doubts_stands_above_the_result():
    swapped = FRAME.replace({"Channel2": {1: 2, 2: 1}})
    assert '"high" is slower than "low"' in sftlab.analyze(swapped, model="none").findings.warnings[0]


def test_a_participant_with_too_few_trials_stays_in_the_table():
    frame = pd.concat([simulate(trials=60), simulate(trials=3).assign(Subject="late")])
    row = participants(analyze(read(frame), Options())).set_index("subject").loc["late"]
    assert pd.isna(row["architecture"])
    assert "under 10 correct responses" in row["notes"]


@pytest.mark.slow
def test_dots_is_limited_capacity_with_a_positive_sic():
    result = analyze(read(shared("dots/dots.csv")), Options())
    assert result.diagnostics.converged
    task = participants(result).query("condition == 'OR'")
    assert (task["capacity"] == "limited").sum() >= 8
    for subject in task["subject"]:
        sic, capacity, *_ = curves_of(result, subject, "OR", "sic", "c_or")
        assert (capacity.median < 1).mean() > 0.5
        assert sic.median.clip(min=0).sum() > 2 * -sic.median.clip(max=0).sum()


def test_a_bundle_survives_unchanged(result):
    data = bundle.dumps(result)
    loaded = bundle.loads(data)
    assert bundle.dumps(loaded) == data
    assert loaded.findings == result.findings
    np.testing.assert_array_equal(
        curves_of(loaded, *KEY, "sic")[0].upper, curves_of(result, *KEY, "sic")[0].upper
    )


def test_the_draws_open_as_arviz_data(result, tmp_path):
    path = zipfile.ZipFile(io.BytesIO(bundle.dumps(result))).extract("draws.nc", tmp_path)
    with xarray.open_datatree(path, engine="netcdf4") as tree:
        assert "P1_parallel_or OR HH" in tree.posterior["cell"].values
        assert float(arviz_stats.rhat(tree)["coefficient"].max()) == pytest.approx(1, abs=0.01)


def rewritten(data, name, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer, "w") as new:
        for each in old.namelist():
            if content := change(old.read(each)) if each == name else old.read(each):
                new.writestr(each, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: rewritten(data, "result.json", lambda text: text + b" "), "result.json does not match"),
        (lambda data: rewritten(data, "draws.nc", lambda _: None), "draws.nc"),
        (lambda data: rewritten(data, "manifest.json", lambda _: None), "not an sftlab bundle"),
        (
            lambda data: rewritten(
                data, "manifest.json", lambda t: json.dumps(json.loads(t) | {"version": 99})
            ),
            "Upgrade",
        ),
    ],
)
def test_a_damaged_bundle_is_refused_with_a_reason(result, damage, reason):
    with pytest.raises(InputError, match=reason):
        bundle.loads(damage(bundle.dumps(result)))


def test_a_posterior_too_large_to_keep_is_refused_before_sampling():
    with pytest.raises(InputError, match=r"480 cells.* 450"):
        analyze(read(simulate(participants=60, trials=10)), Options(chains=8, draws=10_000))
