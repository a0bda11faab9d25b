"""Simulated files on which a careless analysis gives a confident wrong answer."""

import json

import pandas as pd
import pytest

import sftlab
from tests.support import case_file


def case(name, **how):
    return sftlab.analyze(case_file(name), **how)


def values(analysis):
    return analysis.classical.set_index("statistic")["value"]


@pytest.mark.parametrize("task", [None, "exhaustive"])
def test_errors_in_an_exhaustive_task_are_not_super_capacity(task):
    analysis = case("exhaustive-with-errors", task=task)
    assert abs(values(analysis)["cz_and"]) < 1.96
    assert values(analysis)["cz_and_sft"] == pytest.approx(10.8, abs=0.05)
    assert analysis.participants["capacity"][0] in ("unlimited", "inconclusive")


@pytest.mark.parametrize("task", [None, "detection"])
def test_misses_in_a_detection_task_are_not_limited_capacity(task):
    analysis = case("detection-with-misses", task=task)
    assert analysis.participants["capacity"][0] in ("unlimited", "inconclusive")
    assert (
        analysis.participants["capacity_summary_lower"][0]
        < 1
        < analysis.participants["capacity_summary_upper"][0]
    )
    assert not analysis.table("bounds")["violated"].any()


def test_practice_is_not_limited_capacity():
    analysis, pooled = case("practice"), case("practice", sessions="pool")
    assert (analysis.participants["capacity"][0], pooled.participants["capacity"][0]) == (
        "unlimited",
        "limited",
    )
    assert abs(values(analysis)["cz_or"]) < 1.96
    assert values(analysis)["cz_or_sft"] == values(pooled)["cz_or"] == pytest.approx(-5.5, abs=0.05)
    assert all(line.y for line in analysis.figure("practice").data)
    assert "rescaled" in analysis.text


@pytest.mark.slow
@pytest.mark.parametrize(
    "cleaning",
    [
        {"max_rt_ms": 1200},
        {"max_rt_ms": 1200, "slow_trials": "remove"},
        {"timeouts": {"deadline_ms": 1100}},
        {"timeouts": {"deadline_ms": 1100, "action": "remove"}},
        {"max_percentile": 90},
        {"max_sd": 2},
    ],
)
def test_a_limit_leaves_serial_and_compatible_and_its_mic_untested(cleaning):
    analysis = case("serial-and", design={"cleaning": cleaning})
    row = analysis.participants.iloc[0]
    assert "serial_and" in row["compatible"].split("|")
    assert row["mic_limit"] <= 1200
    assert analysis.classical.set_index("statistic")["p_value"].isna()["mic_anova"]
    assert "A limit cuts the MIC off" in analysis.text
    assert "P(MIC > 0)" not in analysis.text


@pytest.mark.parametrize("task", [None, "conjunction"])
def test_nothing_compares_the_two_responses_of_a_conjunction_task(task):
    analysis = case("conjunction", task=task)
    tests = [name for name in values(analysis).index if name.startswith("cz_")]
    assert tests == (["cz_conflict"] if task else [])
    assert "resilience" not in {*analysis.curves()["function"], *analysis.figures}


def test_a_flat_sic_in_an_and_task_is_said_to_be_at_odds_with_it():
    row = case("flat-sic-in-and-task").participants.iloc[0]
    assert row["compatible"].startswith("serial_or")
    assert "at odds with the AND rule" in row["notes"]


def test_a_positive_mic_speaks_against_serial_processing_and_parallel_and():
    row = case("positive-mic").participants.iloc[0]
    assert set(row["compatible"].split("|")[:2]) == {"parallel_or", "coactive"}
    assert row[["support_serial_or", "support_serial_and", "support_parallel_and"]].sum() < 0.15


def test_a_race_that_is_declared_exhaustive_is_still_a_race():
    analysis = case("race-declared-exhaustive", task="exhaustive", sampler="direct")
    assert set(analysis.participants["architecture"].dropna()) == {"parallel_or"}
    assert analysis.findings.groups[0].architecture.named == "parallel_or"
    assert "at odds with the AND rule" in analysis.text


def test_a_race_that_a_distractor_slows_is_not_coactive_alone():
    analysis = case("race-slowed-by-distractor", task="detection", sampler="direct")
    assert analysis.participants["compatible"].str.contains("parallel_or").all()
    assert "parallel_or" in analysis.findings.groups[0].architecture.compatible


@pytest.mark.slow
def test_a_large_group_of_like_people_is_not_mixed():
    (group,) = case("uniform-group", task="detection", sampler="direct").findings.groups
    assert (group.mixed, group.architecture.best) == (False, "parallel_or")


def test_a_mixture_is_not_called_coactive_and_has_its_share():
    row = case("serial-parallel-mixture").participants.iloc[0]
    assert (row["architecture"], row["compatible"]) == ("mixture", "mixture")
    assert row["parallel_share"] == pytest.approx(0.4, abs=0.15)


def test_when_nothing_fits_every_file_says_so(tmp_path):
    analysis = case("none-fits")
    analysis.save(tmp_path)
    assert pd.read_csv(tmp_path / "participants.csv")[["architecture", "compatible"]].isna().all(axis=None)
    found = json.loads((tmp_path / "findings.json").read_text())["participants"][0]["architecture"]
    assert (found["fits"], found["best"], found["compatible"]) == (False, None, [])
    for name in ("methods.txt", "report.html"):
        assert "No model fits the data" in (tmp_path / name).read_text()
    assert analysis.table("architecture")["compatible"][0] == "inconclusive: none fits"


@pytest.mark.slow
def test_the_groups_verdicts_have_a_file(tmp_path):
    sftlab.analyze(sftlab.simulate(["serial_and"] * 3 + ["parallel_or"] * 3, trials=300)).save(tmp_path)
    groups = pd.read_csv(tmp_path / "groups.csv").set_index("condition")
    assert groups.loc["AND", ["architecture", "compatible", "capacity"]].tolist() == [
        *["serial_and"] * 2,
        "limited",
    ]
    assert "parallel_or" in groups.loc["OR", "compatible"].split("|")
