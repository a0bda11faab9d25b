import numpy as np
import pytest
from scipy.special import ndtr, ndtri
from scipy.stats import binomtest

from sftlab.planning.rates import Rate
from sftlab.planning.traits import WORLDS, Excess, Trait


@pytest.mark.parametrize("count", [0, 7, 20])
def test_a_rate_has_wilsons_interval(count):
    rate = Rate.of(count / 20, 20)
    assert (rate.lower, rate.upper) == pytest.approx(binomtest(count, 20).proportion_ci(method="wilson"))


@pytest.mark.parametrize(("mean", "sd"), [(0, 0.05), (0.8, 0.5), (-1, 1)])
def test_a_rate_over_populations_has_their_median_and_their_range(mean, sd):
    true = ndtr(mean + sd * ndtri((np.arange(WORLDS) + 0.5) / WORLDS))
    rate = Rate.among([(round(100 * each), 100) for each in true])
    assert list(dict(rate).values()) == pytest.approx(ndtr(mean + sd * np.array([0, -1.96, 1.96])), abs=0.07)


@pytest.mark.parametrize("sd", [0, 0.3])
def test_new_people_differ_as_the_pilots_do_and_not_as_their_estimates_do(sd):
    rng = np.random.default_rng(1)
    trait = Trait.of(rng.normal(1, np.hypot(sd, 0.3), 200), np.full(200, 0.3), np.full(200, 50), rng)
    like = trait.people(2000, rng)
    assert np.median([trait.true(world, like, rng).std() for world in range(WORLDS)]) == pytest.approx(
        sd, abs=0.08
    )
    assert trait.means.std() == pytest.approx(np.hypot(sd, 0.3) / 200**0.5, rel=0.2)
    assert trait.error(like, 200) == pytest.approx(0.15)


def test_two_kinds_of_people_stay_two_kinds():
    rng = np.random.default_rng(1)
    trait = Trait.of(rng.normal([-1, 1] * 20, 0.1), np.full(40, 0.1), np.full(40, 50), rng)
    new = trait.true(0, trait.people(1000, rng), rng) - trait.means[0]
    assert (np.abs(new) < 0.4).mean() < 0.01


def test_more_trials_take_away_only_the_chance_part_of_the_excess():
    rng, errors = np.random.default_rng(1), np.full((400, 7), 0.04)
    excess = Excess.of(rng.normal(0.02, np.hypot(0.03, 0.04), (400, 6)), errors, 50, rng)
    for trials, sd in ((50, 0.05), (5000, 0.03)):
        values, _ = excess.observed(0, 2000, trials, rng)
        assert (values.mean(), values.std()) == pytest.approx((0.02, sd), abs=0.006)
