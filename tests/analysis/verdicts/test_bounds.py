import numpy as np
import pytest

from sftlab.analysis.options import Options
from sftlab.analysis.pipeline import analyze
from sftlab.analysis.verdicts.bounds import judge, violations
from sftlab.core.simulation.systems import System, system
from sftlab.data.load import read
from tests.analysis.simulated import RACE, frame, result_of


def only_high(truth):
    return System({cell: process for cell, process in truth.cells.items() if 1 not in cell}, "or")


@pytest.mark.parametrize("model", ["none", "smooth"])
def test_coactivation_violates_millers_bound_by_the_true_area(model):
    truth = only_high(system("coactive"))
    result = analyze(read(frame({"P": truth, "Q": only_high(RACE)}, 1000), unit="s"), Options(model=model))
    table = violations(result, "P", "OR").set_index("bound")
    t = np.linspace(0.2, 0.8, 2000)
    excess = (truth.truth((2, 2)).cdf(t) - 2 * truth.truth((2, 0)).cdf(t)).clip(min=0)
    miller = table.loc["bound_or_upper"]
    assert table.violated.to_dict() == {"bound_or_upper": True, "bound_or_lower": False}
    assert miller.source == ("bootstrap" if model == "none" else "posterior")
    assert miller.probability > 0.99
    assert miller.area == pytest.approx(np.trapezoid(excess, t), rel=0.2)
    assert miller.area_lower < miller.area < miller.area_upper
    assert miller.start < t[excess.argmax()] < miller.end
    assert not violations(result, "Q", "OR").violated.any()


def test_lying_on_a_bound_is_seldom_called_a_violation():
    rng = np.random.default_rng(1)
    fast, slow = RACE.truth((2, 0)), RACE.truth((1, 0))
    on_grice = System({(2, 0): fast, (0, 1): slow, (2, 1): fast}, "or")
    rows = [judge(on_grice.experiment(60, rng), "or", seed=seed).iloc[1] for seed in range(40)]
    assert np.mean([row.area > 0 for row in rows]) > 0.8
    assert np.mean([row.violated for row in rows]) <= 0.075


def test_both_rules_are_judged_when_none_is_declared():
    table = violations(result_of(frame({"P": only_high(RACE)}, condition="task")), "P", "task")
    assert len(table) == 4
    assert list(table.bound[table.violated]) == ["bound_and_upper"]
