"""The functions of designs with distractors, against systems whose answer is known."""

import numpy as np
import pytest

from sftlab.analysis.observed import Observed
from sftlab.analysis.participant.curves import empirical
from sftlab.analysis.participant.verdicts import bounds
from sftlab.core.cells import Sample
from sftlab.core.distribution import mix
from sftlab.core.simulation.processes import Either, First, Gamma, Powered, Sum
from sftlab.core.simulation.systems import System
from sftlab.core.terms import POOLED, terms

TARGET, T = Gamma(4, 10), np.linspace(0.2, 0.8, 7)


def curve(cells, function):
    term = next(each for each in terms(cells) if (each.function, each.cell) == (function, POOLED))
    return term.evaluate(T, lambda pool: mix([cells[cell] for cell in pool]))


@pytest.mark.parametrize(("serial", "sign"), [(False, 0), (True, -1)])
def test_strong_less_weak_resilience_is_zero_for_a_race_and_negative_in_series(serial, sign):
    cells = {(2, 2): TARGET if serial else First(TARGET, TARGET)}
    for level, rejection in ((-1, Gamma(4, 6)), (-2, Gamma(4, 20))):
        beside = Either(TARGET, Sum(rejection, TARGET)) if serial else TARGET
        cells |= {(2, level): beside, (level, 2): beside}
    assert set(np.sign(curve(cells, "resilience_contrast").round(9))) == {sign}


@pytest.mark.parametrize(
    ("power", "violated"), [(1, []), (4, ["bound_stst_lower"]), (0.15, ["bound_stst_upper"])]
)
def test_a_target_among_distractors_passes_a_bound_only_if_it_is_much_slowed_or_sped(power, violated):
    cells = {(2, 0): TARGET, (0, 2): TARGET, (2, -1): Powered(TARGET, power, reverse=True)}
    np.testing.assert_allclose(curve(cells, "bound_stst_lower"), TARGET.cdf(T) ** 2)
    np.testing.assert_allclose(curve(cells, "c_stst_bound_lower"), 0.5)
    observed = Observed(System(cells, "stst").experiment(500, np.random.default_rng(1)), "stst")
    assert [each.bound for each in bounds.violations(observed, {}) if each.violated] == violated


def test_the_stst_discrimination_assessment_is_one_when_a_false_alarm_also_gives_the_answer():
    rng, n = np.random.default_rng(1), 30_000

    def channel(rate, accuracy):
        return rng.gamma(4, 1 / rate, n), rng.random(n) < accuracy

    (target, hit), (other, rejected) = channel(10, 0.7), channel(14, 0.6)
    yes = np.minimum(np.where(hit, target, np.inf), np.where(rejected, np.inf, other))
    crowded = Sample.of(np.where(yes < np.inf, yes, np.maximum(target, other)), yes < np.inf)
    cells = {(2, -1): crowded, (2, 0): Sample.of(*channel(10, 0.7)), (0, -1): Sample.of(*channel(14, 0.6))}
    names = [name for name in empirical.ASSESSMENTS if "stst_discrimination" in name]
    found = empirical.curves(cells, names, times=T[1:5])
    assert len(found) == 4
    np.testing.assert_allclose([each.median for each in found], 1, atol=0.04)
