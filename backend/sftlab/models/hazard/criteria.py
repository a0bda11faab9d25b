"""Each trial's expected log predictive density (elpd).

WAIC is that of Watanabe (2010), with the variance penalty of Gelman, Hwang & Vehtari (2014). Leave-one-out
cross-validation is by Pareto-smoothed importance sampling (PSIS), from arviz-stats.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from sftlab.core.cells import Array
from sftlab.core.piecewise import PiecewiseHazard, bin_of

Criterion = Callable[[Array], Array]
"""From log-likelihoods (trials, draws) to (trials, K), as elpds but for a third column, the Pareto k."""

_NODES = (1 - np.cos(np.pi * np.array([1, 3, 5]) / 6)) / 2
_SMOOTH_UP_TO = 0.3
_EVEN_RATIOS_SD = 0.5
_BLOCK = 1000


def _log_mean_exp(values: Array) -> Array:
    top = values.max(axis=1, keepdims=True)
    return top + np.log(np.exp(values - top).mean(axis=1, keepdims=True))


def waic(log_likelihood: Array) -> Array:
    """The log of the mean likelihood, minus the variance of the log-likelihood."""
    return _log_mean_exp(log_likelihood) - log_likelihood.var(axis=1, ddof=1, keepdims=True)


def waic_and_loo(log_likelihood: Array) -> Array:
    """The elpd by WAIC and by PSIS-LOO, and the Pareto k.

    Smoothing is slow, and leaves nearly equal importance ratios as they are. Those skip it and have no k.
    """
    loo = np.hstack([-_log_mean_exp(-log_likelihood), np.full((len(log_likelihood), 1), np.nan)])
    uneven = log_likelihood.std(axis=1) > _EVEN_RATIOS_SD
    if uneven.any():
        from arviz_stats.base import array_stats

        loo[uneven] = np.column_stack(array_stats.loo(log_likelihood[uneven, None])[:2])
    return np.hstack([waic(log_likelihood), loo])


def _in_bin(start: Array, rate: Array, elapsed: Array, criterion: Criterion) -> Array:
    """The criterion of trials whose log-likelihood is `start` - `rate` x `elapsed`.

    It is close to a parabola in the time elapsed, so three points serve all the trials up to where the
    uncertain rate has added `_SMOOTH_UP_TO` to the log-likelihood's SD. Later trials are computed singly.
    """

    def exact(times: Array) -> Array:
        blocks = np.array_split(times, -(-len(times) // _BLOCK))
        return np.concatenate([criterion(start - np.outer(block, rate)) for block in blocks])

    times, back = np.unique(elapsed, return_inverse=True)
    near = np.searchsorted(times, _SMOOTH_UP_TO / rate.std())
    if near <= len(_NODES):
        return exact(times)[back]
    reach = times[near - 1]
    values = exact(np.concatenate([_NODES * reach, times[near:]]))
    parabola = np.linalg.solve(np.vander(_NODES), values[: len(_NODES)])
    return np.concatenate([np.vander(times[:near] / reach, len(_NODES)) @ parabola, values[len(_NODES) :]])[
        back
    ]


def pointwise(draws: PiecewiseHazard, times: Array, event: NDArray[np.bool_], criterion: Criterion) -> Array:
    """The criterion of each trial, (trials, K). A response has ln h - H, and a censored trial -H."""
    x = draws.clock.cumulative_hazard(times)
    index = bin_of(draws.edges, x)
    places, values = [], []
    for j in np.unique(index):
        rate = draws.rates[:, j]
        survived = -draws.rates[:, :j] @ np.diff(draws.edges)[:j]
        for responded, start in ((True, survived + np.log(rate)), (False, survived)):
            if len(rows := np.flatnonzero((index == j) & (event == responded))):
                places.append(rows)
                values.append(_in_bin(start, rate, x[rows] - draws.edges[j], criterion))
    return np.concatenate(values)[np.argsort(np.concatenate(places))]
