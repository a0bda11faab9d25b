from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sftlab.core.cells import Sample
from sftlab.core.classical.estimators import Empirical
from sftlab.core.simulation.processes import Gamma

TRUTH = Gamma(3, 2)
TIMES = np.array([0.5, 1.0, 1.5, 2.0])


@given(st.lists(st.tuples(st.integers(1, 3), st.booleans()), min_size=1, max_size=5))
def test_ties_are_averaged_over_their_orders(trials):
    rt, correct = (np.array(column) for column in zip(*trials, strict=True))
    t = np.arange(4) + 0.5

    def estimates(times):
        cell = Empirical.of([Sample.of(times, correct)])
        variances = [cell.variance(t, reverse=reverse) for reverse in (False, True)]
        return [cell.cumulative_hazard(t), cell.cumulative_reverse_hazard(t), *variances]

    untied = [estimates(rt + np.array(order) / 100) for order in permutations(range(len(rt)))]
    np.testing.assert_allclose(estimates(rt), np.mean(untied, axis=0), atol=1e-12)


def test_survivor_is_kaplan_meier_without_the_errors():
    rng = np.random.default_rng(1)
    rt, outcome = TRUTH.sample(200, rng).round(1), rng.integers(3, size=200)
    cell = Empirical.of([Sample.of(rt, outcome == 0, outcome == 1)])
    expected = stats.ecdf(stats.CensoredData(rt[outcome == 0], right=rt[outcome == 1])).sf.evaluate(TIMES)
    np.testing.assert_allclose(cell.survivor(TIMES), expected)


@pytest.mark.parametrize("deadlines", [[2.1], [0.8, 1.3, 2.1]])
def test_timeouts_are_censored(deadlines):
    rng = np.random.default_rng(2)
    rt, deadline = TRUTH.sample(40_000, rng), rng.choice(deadlines, 40_000)
    cell = Empirical.of([Sample.of(np.minimum(rt, deadline), timeout=rt > deadline)])
    for function in ("survivor", "cumulative_hazard", "cumulative_reverse_hazard"):
        np.testing.assert_allclose(getattr(cell, function)(TIMES), getattr(TRUTH, function)(TIMES), rtol=0.04)


def test_a_weight_of_two_counts_a_trial_twice():
    rng = np.random.default_rng(3)
    a, b = (Sample.of(TRUTH.sample(30, rng), rng.random(30) < 0.8) for _ in range(2))
    weighted, repeated = Empirical.of([a, b], [2.0, 1.0]), Empirical.of([a, a, b])
    for function in ("survivor", "cumulative_hazard", "cumulative_reverse_hazard"):
        np.testing.assert_allclose(getattr(weighted, function)(TIMES), getattr(repeated, function)(TIMES))


def test_resamples_have_the_nelson_aalen_mean_and_variance():
    rng = np.random.default_rng(4)
    rt = TRUTH.sample(5000, rng)
    samples = [Sample.of(rt.clip(max=2.5), rng.random(5000) < np.exp(-rt / 5), rt > 2.5)]
    cell, resamples = Empirical.of(samples), Empirical.resampled(samples, None, TIMES, 2000, rng)
    assert len(resamples.times) < 50
    for function, reverse in (("cumulative_hazard", False), ("cumulative_reverse_hazard", True)):
        draws, sd = getattr(resamples, function)(TIMES), np.sqrt(cell.variance(TIMES, reverse=reverse))
        assert np.all(abs(draws.mean(axis=0) - getattr(cell, function)(TIMES)) < 0.2 * sd)
        np.testing.assert_allclose(draws.std(axis=0), sd, rtol=0.1)
