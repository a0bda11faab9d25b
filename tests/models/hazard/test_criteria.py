from functools import partial

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.special import logsumexp

from sftlab.analysis.participant.deviance import deviance
from sftlab.core.cells import Sample
from sftlab.core.piecewise import PiecewiseHazard, Shift, counts_and_exposures
from sftlab.models.hazard import criteria


@pytest.mark.parametrize("trials", [20, 300])
def test_the_shortcuts_agree_with_arviz_on_every_trial(trials):
    rng = np.random.default_rng(trials)
    times = np.sort([*0.2 + rng.gamma(2, 0.1, trials), 0.1, 1.5])
    event = (times > 0.2) & (rng.random(len(times)) < 0.9)
    edges = np.array([0, 0.1, 0.2, 0.3, 1.5])
    count, exposure = counts_and_exposures(edges, (times - 0.2).clip(min=0), event)
    draws = PiecewiseHazard(edges, rng.gamma(count + 1, 1 / exposure, (2000, 4)), Shift(0.2))
    found = criteria.pointwise(draws, times, event, criteria.waic_and_loo)

    assert found[0, :2] == pytest.approx(0, abs=1e-6)
    log_likelihood = (event[1:] * np.log(draws.hazard(times[1:])) - draws.cumulative_hazard(times[1:])).T
    waic = logsumexp(log_likelihood, axis=1, b=1 / 2000) - log_likelihood.var(axis=1, ddof=1)
    loo, k, _ = array_stats.loo(log_likelihood[:, None])
    assert found[1:, 0] == pytest.approx(waic, abs=0.002)
    assert found[1:, 1] == pytest.approx(loo, abs=0.01)
    assert found[:, 1].sum() == pytest.approx(loo.sum(), abs=0.05)
    assert np.nanmax(found[:, 2]) == pytest.approx(k.max())


def test_only_responses_have_a_density_that_depends_on_the_unit():
    rt = np.array([0.3, 0.4, 0.9])
    draws = PiecewiseHazard(np.array([0, 1.0]), np.linspace(1, 2, 50)[:, None], Shift())
    pointwise = partial(criteria.pointwise, draws, criterion=criteria.waic)
    in_s, in_ms = (
        deviance(pointwise, Sample.of(rt * scale, None, rt > 0.5), "omit", scale) for scale in (1, 1000)
    )
    assert (in_ms - in_s).ravel() == pytest.approx(2 * np.log(1000) * np.array([1, 1, 0]))
