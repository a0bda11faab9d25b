import numpy as np
import pytest

from sftlab.analysis.observed import Observed
from sftlab.analysis.options import Options
from sftlab.analysis.participant.verdicts.bounds import violations
from sftlab.analysis.pipeline import analyze
from sftlab.core.simulation.systems import System, system
from sftlab.data.load import read
from tests.analysis.simulated import RACE, frame, result_of


def bounds_of(result, subject, condition="OR"):
    rows = violations(result.observed(subject, condition), result.fitted(subject, condition))
    return {row.bound: row for row in rows}


def only_high(truth):
    return System({cell: process for cell, process in truth.cells.items() if 1 not in cell}, "or")


@pytest.mark.parametrize("model", ["none", "smooth"])
def test_coactivation_violates_millers_bound_by_the_true_area(model):
    truth = only_high(system("coactive"))
    result = analyze(read(frame({"P": truth, "Q": only_high(RACE)}, 1000), unit="s"), Options(model=model))
    table = bounds_of(result, "P")
    t = np.linspace(0.2, 0.8, 2000)
    excess = (truth.truth((2, 2)).cdf(t) - 2 * truth.truth((2, 0)).cdf(t)).clip(min=0)
    miller = table["bound_or_upper"].found
    assert {name: row.violated for name, row in table.items()} == {
        "bound_or_upper": True,
        "bound_or_lower": False,
    }
    assert miller.probability > 0.99
    assert miller.area == pytest.approx(np.trapezoid(excess, t), rel=0.2)
    assert miller.area_lower < miller.area < miller.area_upper
    assert miller.start < t[excess.argmax()] < miller.end
    assert not any(row.violated for row in bounds_of(result, "Q").values())


def test_lying_on_a_bound_is_seldom_called_a_violation():
    rng = np.random.default_rng(1)
    fast, slow = RACE.truth((2, 0)), RACE.truth((1, 0))
    on_grice = System({(2, 0): fast, (0, 1): slow, (2, 1): fast}, "or")
    rows = [violations(Observed(on_grice.experiment(60, rng), "or", seed=seed), {})[1] for seed in range(40)]
    assert np.mean([row.found.area > 0 for row in rows]) > 0.8
    assert np.mean([row.violated for row in rows]) <= 0.075


def test_both_rules_are_judged_when_none_is_declared():
    table = bounds_of(result_of(frame({"P": only_high(RACE)}, condition="task")), "P", "task")
    assert len(table) == 4
    assert [name for name, row in table.items() if row.violated] == ["bound_and_upper"]
