from dataclasses import replace

import numpy as np
import pytest

from sftlab.core.cells import HH, Sample
from sftlab.core.keys import Key
from sftlab.core.simulation.systems import SYSTEMS
from sftlab.models.hazard.options import FitOptions
from sftlab.models.hazard.smooth import basis, model, samplers
from sftlab.models.hazard.smooth.laplace import Laplace, approximate
from sftlab.models.stan.runner import Schedule, sample, sample_until_converged
from sftlab.progress import silent

TRUTH = SYSTEMS["parallel_and"].truth(HH)
RUN = {"variables": samplers.VARIABLES, "derive": samplers.unwhiten, "seed": 1, "cores": 2}
T = np.array([0.4, 0.44, 0.5])


def rts(n, seed=1):
    return TRUTH.sample(n, np.random.default_rng(seed))


def survivor(trials, **settings):
    posterior = model.SmoothModel().fit({Key("P", "AND"): {HH: trials}}, FitOptions(**settings), 1, silent)
    assert posterior.diagnostics.converged
    return model.SmoothModel().distribution(posterior, 0).survivor(T)


def assert_recovers(draws):
    assert (np.abs(draws.mean(axis=0) - TRUTH.survivor(T)) < 3 * draws.std(axis=0)).all()


@pytest.mark.parametrize(
    "rt",
    [rts(20), rts(20_000), np.append(rts(300), [0.008, 1357]), np.round(rts(1000) * 60) / 60],
    ids=["20 trials", "20,000 trials", "wild trials", "frames"],
)
def test_the_truth_is_recovered(rt):
    draws = survivor(Sample.of(rt))
    assert_recovers(draws)
    binomial = np.sqrt(TRUTH.survivor(T) * TRUTH.cdf(T) / len(rt))
    np.testing.assert_allclose(draws.std(axis=0), binomial, rtol=0.4)


def test_timeouts_are_censored():
    rt = rts(2000)
    assert_recovers(survivor(Sample.of(np.minimum(rt, 0.51), timeout=rt > 0.51)))


def test_errors_are_censored_only_on_request():
    rt, guess = rts(2000), np.random.default_rng(2).uniform(0.3, 0.7, 2000)
    trials = Sample.of(np.minimum(rt, guess), correct=rt < guess)
    assert_recovers(survivor(trials, errors="censor"))
    assert (survivor(trials).mean(axis=0) < TRUTH.survivor(T) - 0.03).all()


def stan_data(laplace=None):
    data = basis.binned({HH: Sample.of(rts(40))}, FitOptions())
    return samplers.stan_data(data, laplace or approximate(data, 1), np.log(0.3), 1)


def test_whitening_does_not_change_the_posterior():
    terms = basis.BASIS.shape[1]
    plain = Laplace(np.eye(terms)[None], np.ones((1, terms)), np.zeros((1, terms)), np.zeros((1, terms)))
    runs = [
        sample("smooth", stan_data(each), Schedule(4, 500, 2000, adapt_delta=0.95), **RUN)
        for each in (None, plain)
    ]
    for name in ("coefficient", "log_roughness"):
        whitened, unwhitened = (run.draws[name].reshape(8000, -1) for run in runs)
        spread = whitened.std(axis=0)
        assert (np.abs(whitened.mean(axis=0) - unwhitened.mean(axis=0)) < 0.15 * spread).all()
        np.testing.assert_allclose(unwhitened.std(axis=0), spread, rtol=0.15)


def test_a_short_run_is_extended_and_a_hopeless_one_is_reported():
    plan = Schedule(4, 50, 250, whitened=True, max_depth=1)
    extended = sample_until_converged("smooth", stan_data(), plan, **RUN).diagnostics
    assert extended.converged
    assert extended.attempts > 1
    assert not sample_until_converged(
        "smooth", stan_data(), replace(plan, draws=10), **RUN
    ).diagnostics.converged


def test_the_approximation_agrees_with_stan():
    trials = Sample.of(rts(100))
    exact = survivor(trials)
    quick = model.approximate_fit({HH: trials}, 4000, np.random.default_rng(1))[HH].survivor(T)
    assert (np.abs(quick.mean(axis=0) - exact.mean(axis=0)) < 0.3 * exact.std(axis=0)).all()
    np.testing.assert_allclose(quick.std(axis=0), exact.std(axis=0), rtol=0.15)
