"""The process models through the Python interface."""

import numpy as np
import pandas as pd
import pytest

import sftlab
from benchmarks.verdicts import accumulators, labs
from sftlab.report import figures
from sftlab.report.view import View
from tests.support import shared


def frame_of(cells):
    return pd.concat(
        pd.DataFrame(
            {
                "Subject": "P",
                "Condition": "task",
                "RT": 1000 * s.rt,
                "Correct": s.correct.astype(int),
                "Channel1": a,
                "Channel2": b,
            }
        )
        for (a, b), s in cells.items()
    )


@pytest.fixture(scope="module")
def lba():
    trials = frame_of(accumulators.simulated("coactive", 200, np.random.default_rng(2)))
    return sftlab.analyze(trials, unit="ms", task="conjunction", sampler="direct", accumulator="lba")


@pytest.mark.slow
def test_another_family_is_reported_beside_the_verdict_and_does_not_change_it(lba):
    usual = lba.rerun(accumulator="flexible", seed=7)
    columns = ["architecture", "compatible", *lba.participants.filter(like="support_")]
    pd.testing.assert_frame_equal(lba.participants[columns], usual.participants[columns])
    models = lba.models
    assert models.groupby("accumulator")["probability"].sum().to_dict() == pytest.approx(
        {"flexible": 1, "lba": 1}
    )
    best = models.query("accumulator == 'lba'").sort_values("dic").iloc[0]
    assert (best["model"], best["fits"], best["probability"] > 0.99) == ("coactive", True, True)
    assert "With LBA channels, coactive wins too." in lba.text
    assert "Brown & Heathcote, 2008" in lba.text
    assert "LBA" not in usual.text


@pytest.mark.slow
def test_parameters_are_in_the_inputs_unit_and_thresholds_in_seconds(lba):
    own = lba.parameters.query("accumulator == 'lba' and model == 'coactive'").set_index("parameter")
    assert set(own["posterior"]) == {"sampled"}
    assert own["estimate"][["base_time", "threshold_yes"]].tolist() == pytest.approx([250, 0.38], rel=0.3)
    assert {"parallel_share", "channel_1_first"} <= set(lba.parameters["parameter"])


@pytest.mark.slow
def test_the_best_model_predicts_each_cells_rt_and_accuracy(lba):
    table = lba.table("predictions")
    assert table.groupby("accumulator").size().tolist() == [9, 9]
    np.testing.assert_allclose(table["median_predicted"], table["median_observed"], rtol=0.06)
    np.testing.assert_allclose(table["correct_predicted"], table["correct_observed"], atol=0.06)
    assert len(lba.figure("process_fit").data) >= 9 * 6


@pytest.mark.slow
def test_the_predicted_sic_lies_over_the_band_unless_it_is_turned_off(lba):
    (panel,) = figures.build(lba.result, "sic", View()).panels
    lines = {each.name: each for each in panel.series}
    own, predicted = lines["Posterior"], lines["Coactive predicts"]
    np.testing.assert_allclose(predicted.y, np.interp(predicted.x, own.x, own.y), atol=0.15)
    assert np.ptp(predicted.y) > 0.05
    assert "Coactive predicts (LBA)" in lines
    assert not any("predicts" in (each.name or "") for each in lba.figure("sic", predictions="none").data)


@pytest.mark.slow
def test_a_bundle_keeps_the_models_and_the_rule(lba, tmp_path):
    lba.save(tmp_path)
    loaded = sftlab.load(tmp_path)
    assert loaded.result.findings == lba.result.findings
    assert list(pd.read_csv(tmp_path / "models.csv"))[:7] == [
        *("subject", "condition", "accumulator", "model", "log_evidence", "probability", "dic")
    ]
    assert list(pd.read_csv(tmp_path / "parameters.csv"))[4:8] == ["parameter", "estimate", "lower", "upper"]


@pytest.mark.slow
def test_dots_is_parallel_in_both_tasks():
    tasks = {"OR": "detection", "AND": "conjunction"}
    analysis = sftlab.analyze(shared("dots/dots.csv"), unit="ms", design={"tasks": tasks}, sampler="direct")
    assert not analysis.participants["architecture"].str.match("serial|coactive").any()
    groups = {each.condition: each.architecture.named for each in analysis.findings.groups}
    assert groups == {"OR": "parallel_or", "AND": "parallel_and"}


@pytest.mark.slow
def test_lba_channels_give_the_published_winners_for_the_composite_faces():
    ours, theirs = labs.faces_dic()
    assert (ours.idxmin(axis=1) == theirs.idxmin(axis=1)).sum() >= 5
