"""Checks of a fitted model (Houpt et al., 2016, Figures 3 to 6 and 13), as arrays in the input's unit."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sftlab.analysis.result import Result
from sftlab.core.cells import Array, label
from sftlab.core.distribution import Distribution
from sftlab.core.keys import CellKey, Key
from sftlab.errors import InputError
from sftlab.models.hazard.posterior import Posterior, observed
from sftlab.models.hazard.registry import MODELS
from sftlab.models.stan.diagnostics import rhat_and_ess

QUANTILES = 30
RANK_BINS = 20
BOX = (0.025, 0.25, 0.5, 0.75, 0.975)
_REPLICATES = 1000
_HAZARD_POINTS = np.arange(0.05, 1, 0.1)


@dataclass(frozen=True)
class Quantiles:
    """Observed RTs, (Q,), with the median and 95% band of the same order statistics in replicated samples."""

    cell: str
    probability: Array
    observed: Array
    median: Array
    lower: Array
    upper: Array


@dataclass(frozen=True)
class Spread:
    """The `BOX` quantiles of a parameter, (5, P). `position` has the times of a hazard, or else one zero."""

    parameter: str
    cell: str
    position: Array
    prior: Array
    posterior: Array


@dataclass(frozen=True)
class Trace:
    """One parameter's `draws` (chain, draw), and `ranks` (chain, RANK_BINS): counts of its pooled ranks."""

    name: str
    draws: Array
    ranks: NDArray[np.intp]
    rhat: float
    ess: float


def replicated_quantiles(
    cell: str, draws: Distribution, times: Array, event: NDArray[np.bool_], rng: np.random.Generator
) -> Quantiles:
    """The posterior predictive check of one cell's ascending `times`, of which `event` marks the responses.

    Under any model, H at the k-th response is a sum of k exponentials, each divided by the number of trials
    then at risk. A gamma variable with that mean and variance goes through each draw's inverse of H.
    """
    steps = 1 / np.arange(len(times), 0, -1)[event]
    chosen = np.unique(np.linspace(0, len(steps) - 1, QUANTILES).round().astype(int))
    mean, variance = np.cumsum(steps)[chosen], np.cumsum(steps**2)[chosen]
    seen = times[event][chosen]
    knots = np.concatenate([[0], seen])
    within = np.interp(np.linspace(0, len(seen), 10 * len(seen) + 1), np.arange(len(knots)), knots)
    grid = np.unique([*within, *seen[0] * np.linspace(0.5, 1, 30), *seen[-1] * np.geomspace(1, 20, 60)])
    cumulative = draws.cumulative_hazard(grid)
    cumulative = cumulative[:: -(-len(cumulative) // _REPLICATES)]
    targets = rng.gamma(mean**2 / variance, variance / mean, (len(cumulative), len(seen)))
    replicates = [np.interp(target, own, grid) for target, own in zip(targets, cumulative, strict=True)]
    return Quantiles(cell, -np.expm1(-mean), seen, *np.quantile(replicates, [0.5, 0.025, 0.975], axis=0))


def quantiles(result: Result, subject: str, condition: str) -> list[Quantiles]:
    """A posterior predictive Q-Q plot for each cell."""
    cells, rng = result.cells(subject, condition), np.random.default_rng(result.options.seed)
    return [
        replicated_quantiles(label(cell), draws, *observed(cells[cell], result.options.errors), rng)
        for cell, draws in result.distributions(subject, condition).items()
    ]


def _cell_variables(posterior: Posterior) -> list[str]:
    return [name for name, dims in posterior.dims.items() if dims[:1] == ("cell",)]


def prior_against_posterior(result: Result, subject: str, condition: str) -> list[Spread]:
    """Each cell's hazard midway through each tenth of its responses, then its scalar parameters.

    The parameters are the model's own, which it fits in seconds.
    """
    cells, posterior = result.cells(subject, condition), result.posterior
    if posterior is None or not cells:
        return []
    before, after = (result.distributions(subject, condition, prior=prior) for prior in (True, False))
    spreads = []
    for cell, sample in cells.items():
        t = np.unique(np.quantile(sample.correct_rt, _HAZARD_POINTS))
        boxes = (np.quantile(each[cell].hazard(t), BOX, axis=0) for each in (before, after))
        spreads.append(Spread("hazard", label(cell), t, *boxes))
    rng = np.random.default_rng(result.options.seed)
    both = MODELS[posterior.model].prior(posterior, Key(subject, condition), rng), posterior
    for name in _cell_variables(posterior):
        for cell in cells if len(posterior.dims[name]) == 1 else ():
            draws = (each.of_cell(name, each.index[CellKey(subject, condition, cell)]) for each in both)
            boxes = (np.quantile(own, BOX)[:, None] for own in draws)
            spreads.append(Spread(name, label(cell), np.zeros(1), *boxes))
    return spreads


def rank_counts(draws: Array) -> NDArray[np.intp]:
    """How many of each chain's draws fall in each of `RANK_BINS` equal parts of the pooled ranks."""
    parts = draws.argsort(axis=None).argsort().reshape(draws.shape) * RANK_BINS // draws.size
    return np.array([np.bincount(chain, minlength=RANK_BINS) for chain in parts])


def traces(result: Result, subject: str, condition: str, count: int = 4) -> list[Trace]:
    """The `count` parameters of a participant's cells with the highest R-hat.

    Where only some draws were stored, R-hat and the effective sample size are those found for all of them.
    """
    cells, posterior = result.cells(subject, condition), result.posterior
    if posterior is None or not cells:
        return []
    if not posterior.has_chains(Key(subject, condition)):
        raise InputError("This participant was fitted by the direct sampler, which has no chains to plot.")
    indices = [posterior.index[CellKey(subject, condition, cell)] for cell in cells]
    names, columns = [], []
    for cell, index in zip(cells, indices, strict=True):
        for name in _cell_variables(posterior):
            draws = posterior.by_chain(name, index)
            columns.append(draws.reshape(*draws.shape[:2], -1))
            places = ([label(cell), *(str(i + 1) for i in place)] for place in np.ndindex(draws.shape[2:]))
            names += [f"{name}[{', '.join(place)}]" for place in places]
    every = np.concatenate(columns, axis=2).astype(float)
    if "rhat" in posterior.constants:
        rhat, ess = (posterior.constants[name][indices].ravel() for name in ("rhat", "ess_bulk"))
    else:
        rhat, ess = rhat_and_ess(every)
    return [
        Trace(names[i], every[..., i], rank_counts(every[..., i]), float(rhat[i]), float(ess[i]))
        for i in np.argsort(-rhat)[:count]
    ]
