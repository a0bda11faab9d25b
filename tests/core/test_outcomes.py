import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal, norm

from sftlab.core import practice
from sftlab.core.cells import Sample
from sftlab.core.centre import fit_centre
from sftlab.core.classical.estimators import Empirical
from sftlab.core.dependence import CORRELATIONS, both_happen
from sftlab.core.outcomes import limit_of, treated
from sftlab.core.simulation.systems import SYSTEMS

seeds = st.integers(0, 10_000)


@given(seeds, st.sampled_from(["omit", "censor", "miss"]))
def test_a_treatment_leaves_no_error_and_every_correct_response(seed, how):
    rng = np.random.default_rng(seed)
    sample = Sample.of(rng.gamma(4, 0.1, 60), rng.random(60) < 0.8).censored_at(0.6)
    read = treated(sample, how, 1.0)
    assert not read.error.any()
    assert read.correct_rt.tolist() == sample.correct_rt.tolist()
    if how == "miss":
        t = np.linspace(0, 0.59, 20)
        assert Empirical.of([read]).cdf(t) == pytest.approx((sample.correct_rt <= t[:, None]).sum(1) / 60)


def test_timeouts_of_a_task_with_errors_do_not_swell_the_tail_of_its_correct_responses():
    rng = np.random.default_rng(1)
    rt, correct = rng.exponential(1, 20_000), rng.random(20_000) < 0.7
    read = treated(Sample.of(rt.clip(max=1), correct & (rt < 1), rt >= 1), "omit", 1.0)
    assert read.timeout.mean() == pytest.approx(np.exp(-1), abs=0.01)
    assert limit_of(read) == 1


@pytest.mark.parametrize("limit", [0.55, 0.7, 3.0])
def test_a_centre_follows_the_truth_up_to_a_limit_and_on_a_plateau(limit):
    truth, rng = SYSTEMS["parallel_or"].truth((1, 0)), np.random.default_rng(1)
    rt = np.sort(np.where(rng.random(5000) < 0.15, np.inf, truth.sample(5000, rng)))
    centre, t = fit_centre(rt[rt < limit], np.full((rt >= limit).sum(), limit)), np.linspace(0.3, limit, 30)
    assert centre.cdf(t) == pytest.approx(0.85 * truth.cdf(t), abs=0.025)


@pytest.mark.parametrize("origin", [0, 0.2])
def test_sessions_are_brought_back_to_one_speed_in_spite_of_a_limit(origin):
    rng, stretch = np.random.default_rng(1), np.array([1.4, 1.0, 1 / 1.4])
    session = np.arange(6000) % 3
    cells = {
        cell: Sample.of(origin + (own.rt[rng.permutation(6000)] - origin) * stretch[session], session=session)
        for cell, own in SYSTEMS["serial_and"].experiment(6000, rng).items()
    }
    found = practice.estimate({cell: sample.censored_at(1.2) for cell, sample in cells.items()})
    for sample in found.undone(cells).values():
        first, last = (np.quantile(sample.rt[sample.session == each], [0.1, 0.5, 0.9]) for each in (0, 2))
        assert first == pytest.approx(last, rel=0.035)


def test_a_split_of_trials_that_do_not_change_is_seldom_adjusted():
    rng = np.random.default_rng(1)
    found = (
        practice.estimate(
            {(2, i): Sample.of(rng.gamma(5, 0.1, 80), session=np.arange(80) % 8) for i in range(3)}
        )
        for _ in range(200)
    )
    assert sum(each.adjusts for each in found) <= 8


def test_a_certain_event_in_single_precision_leaves_the_other_its_chance():
    assert both_happen(np.float32([1]), np.float32([0.3])) == pytest.approx(0.3, abs=1e-6)


@given(st.floats(0.02, 0.98), st.floats(0.02, 0.98), st.integers(1, len(CORRELATIONS) - 2))
def test_the_copula_is_scipys_bivariate_normal(first, second, place):
    r = CORRELATIONS[place]
    expected = multivariate_normal(cov=[[1, r], [r, 1]]).cdf(norm.ppf([first, second]))
    assert both_happen(np.array([first]), np.array([second]))[place, 0] == pytest.approx(expected, abs=5e-4)
