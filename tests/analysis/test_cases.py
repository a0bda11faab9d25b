"""Simulated files on which a careless analysis gives a confident wrong answer."""

import pytest

import sftlab
from tests.support import ROOT


def case(name, **how):
    return sftlab.analyze(ROOT / "tests" / "cases" / f"{name}.csv", **how)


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
    assert not any(name.startswith("cz_") for name in values(analysis).index)
    assert "resilience" not in {*analysis.curves()["function"], *analysis.figures}
