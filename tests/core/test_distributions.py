import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.integrate import cumulative_trapezoid

from sftlab.core import bands, formulas, functionals, signatures
from sftlab.core.architectures import ARCHITECTURES
from sftlab.core.cells import SIC_CELLS
from sftlab.core.centre import fit_centre, resolution, spread_ties
from sftlab.core.distribution import mix
from sftlab.core.piecewise import PiecewiseHazard, Shift, counts_and_exposures
from sftlab.core.simulation.effects import Effects, effects_of, system_with
from sftlab.core.simulation.processes import Gamma, LogNormal, Powered, Sum, Wald, Weibull
from sftlab.core.simulation.systems import BATTERY_CHANNEL, SYSTEMS, factorial

seeds = st.integers(0, 10_000)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Wald(2, 3, 0.8), stats.invgauss(2 / 3 / 6.25, scale=6.25)),
        (Gamma(3, 2), stats.gamma(3, scale=0.5)),
        (LogNormal(0.2, 0.7), stats.lognorm(0.7, scale=np.exp(0.2))),
        (Weibull(3, 2), stats.weibull_min(3, scale=2)),
        (Sum(Gamma(2, 2), Gamma(3, 2)), stats.gamma(5, scale=0.5)),
        (Powered(Gamma(1, 2), 1.5), stats.expon(scale=1 / 3)),
    ],
)
def test_the_seven_functions_match_scipy(ours, theirs):
    t = theirs.ppf([0.01, 0.2, 0.5, 0.9, 0.9995])
    expected = {
        "density": theirs.pdf(t),
        "cdf": theirs.cdf(t),
        "survivor": theirs.sf(t),
        "hazard": theirs.pdf(t) / theirs.sf(t),
        "cumulative_hazard": -theirs.logsf(t),
        "reverse_hazard": theirs.pdf(t) / theirs.cdf(t),
        "cumulative_reverse_hazard": theirs.logcdf(t),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(getattr(ours, name)(t), values, rtol=0.01, err_msg=name)


@pytest.mark.parametrize("name", SYSTEMS)
def test_samples_follow_the_true_curves(name):
    system, rng = SYSTEMS[name], np.random.default_rng(1)
    for cell in system.cells:
        assert stats.kstest(system.sample(cell, 5000, rng), system.truth(cell).cdf).pvalue > 1e-4


@pytest.mark.parametrize(
    ("architecture", "coefficient"), [("parallel_or", "c_or"), ("parallel_and", "c_and")]
)
def test_independent_channels_have_unit_capacity_when_pooled(architecture, coefficient):
    cells = factorial(architecture, BATTERY_CHANNEL, (Gamma(3, 9), Gamma(3, 20))).cells
    pools = (SIC_CELLS, [(1, 0), (2, 0)], [(0, 1), (0, 2)])
    curve = getattr(functionals, coefficient)(
        np.linspace(0.06, 0.9), *(mix([cells[c] for c in p]) for p in pools)
    )
    np.testing.assert_allclose(curve, 1, rtol=1e-6)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_only_its_own_architecture_obeys_each_law(architecture):
    system = factorial(architecture, BATTERY_CHANNEL, (Wald(1, 2.5, 0.8), Wald(1, 5, 0.8)))
    four, t = [system.truth(cell) for cell in SIC_CELLS], np.linspace(0.05, 1.2)
    sic = formulas.sic(t, *four)
    race, exhaustive = signatures.parallel(t, four)
    misfits = {
        "serial_or": sic,
        "serial_and": signatures.serial_and_misfit(t, four, 0, 3),
        "parallel_or": sic - race,
        "parallel_and": sic - exhaustive,
    }
    for law, misfit in misfits.items():
        assert (np.abs(misfit).max() < 0.01) == (law == architecture), law
    assert (np.abs(sic) <= signatures.largest(t, four) + 1e-6).all()


@given(seeds)
def test_counts_and_exposures_give_the_likelihood_of_the_trials(seed):
    rng = np.random.default_rng(seed)
    edges = np.concatenate([[0], np.sort(rng.uniform(0, 3, 6))])
    rates, t, event = rng.gamma(2, 1, 6), rng.gamma(2, 0.7, 40), rng.random(40) < 0.8
    truth = PiecewiseHazard(edges, rates, Shift())
    counts, exposures = counts_and_exposures(edges, t, event)
    each = np.where(event, np.log(truth.density(t)), np.log(truth.survivor(t)))
    assert counts @ np.log(rates) - exposures @ rates == pytest.approx(each.sum())


@given(seeds)
def test_a_centre_is_a_distribution_that_wild_trials_do_not_move(seed):
    rt = 0.3 + np.random.default_rng(seed).lognormal(-1.5, 0.5, 200)
    clean, spoilt = fit_centre(np.sort(rt)), fit_centre(np.sort([*rt, 0.008, 1357]))
    t = np.linspace(0, 1.5, 3000)
    assert np.abs(clean.cdf(t) - spoilt.cdf(t)).max() < 0.5 / np.sqrt(200)
    np.testing.assert_allclose(cumulative_trapezoid(spoilt.density(t), t), spoilt.cdf(t[1:]), atol=1e-3)


def test_ties_are_spread_over_their_frame_and_no_further():
    rt = np.sort(np.round(np.random.default_rng(1).normal(0.4, 0.05, 500) * 60) / 60)
    spread = spread_ties(rt, resolution(rt))
    assert len(np.unique(spread)) == len(rt)
    assert np.abs(spread - rt).max() < 1 / 120
    assert spread.mean() == pytest.approx(rt.mean())


def test_bands_hold_their_share_of_draws():
    rng = np.random.default_rng(1)
    draws, fresh = np.exp(0.2 * rng.standard_normal((2, 4000, 30)).cumsum(axis=2))
    _, lower, upper = bands.pointwise(draws, 0.9)
    assert ((lower <= fresh) & (fresh <= upper)).mean() == pytest.approx(0.9, abs=0.02)
    _, lower, upper = bands.simultaneous(draws, 0.9)
    assert ((lower <= fresh) & (fresh <= upper)).all(axis=1).mean() == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_planned_participant_has_the_effects_asked_for(architecture):
    wanted = Effects(0.7, 0.15, 0.1, 0.06)
    cells = system_with(architecture, wanted).experiment(40_000, np.random.default_rng(1))
    np.testing.assert_allclose(effects_of([cells[cell].rt for cell in SIC_CELLS]), wanted, rtol=0.06)
