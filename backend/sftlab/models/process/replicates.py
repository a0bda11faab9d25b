"""New trials from a fitted process model with flexible channels."""

import numpy as np
from numpy.random import Generator
from scipy.special import softmax

from sftlab.core.cells import Array, Cells, Sample
from sftlab.models.process.evidence import MIXED
from sftlab.models.process.fitting import Fit

_PROPOSALS = 24
_TIMES = 120


def posterior_draw(fit: Fit, rng: Generator) -> Array:
    """One of several draws of the normal approximation, chosen by its importance weight."""
    likelihood, scores = fit.likelihood, rng.standard_normal((_PROPOSALS, len(fit.point)))
    points, terms = fit.point + scores @ fit.root.T, likelihood.terms
    if fit.model.kind == "mixture":
        place = terms.names.index("parallel")
        points[:, place] = points[:, place].clip(*MIXED)
    with np.errstate(all="ignore"):
        heights = likelihood.counts.log_likelihood(likelihood.chances(points)) + terms.log_prior(points)
    weights = softmax(np.nan_to_num(heights, nan=-np.inf) + (scores**2).sum(axis=1) / 2)
    return np.asarray(rng.choice(points, p=weights))


def with_salience(fit: Fit, point: Array, factor: float) -> Array:
    """Low salience slows a channel `factor` times as much, and high salience stays as it is."""
    values = dict(zip(fit.likelihood.terms.names, point, strict=True))
    slowing = np.exp(values["salience"])
    more = np.log1p(factor * np.expm1(slowing)) - slowing
    values["salience"] = np.log(slowing + more)
    values["time"] += more / 2
    values["spread"] += values["spread slope"] * more / 2
    return np.array(list(values.values()))


def _sample(like: Sample, times: Array, responded: Array, count: int, rng: Generator) -> Sample:
    """What outlasts the model's last time falls off as its last responses did."""
    correct, wrong = np.maximum.accumulate(responded.clip(min=0), axis=1)
    chance, ended = rng.random(count), correct + wrong
    erred, late = chance < wrong[-1], chance > ended[-1]
    rt = np.where(erred, np.interp(chance, wrong, times), np.interp(chance - wrong[-1], correct, times))
    left = (1 - ended).clip(min=1e-4)
    tail = (times[-1] - np.interp(-2 * left[-1], -left, times)) / np.log(2)
    rt[late] += rng.exponential(tail + 1e-9, late.sum())
    limit = np.median(like.rt[like.timeout]) if like.timeout.any() else np.inf
    timeout, cut = rt > limit, 2 * like.cut.sum() > like.timeout.sum()
    return Sample.of(np.minimum(rt, limit), ~erred & (~timeout | cut), timeout)


def replicate(fit: Fit, point: Array, like: Cells, scale: float, rng: Generator, reach: float = 1) -> Cells:
    """Each modelled cell has the limit of the one that it is `like`, and `scale` times its trials.

    The model is followed `reach` times as far as the fitted trials went.
    """
    counts = fit.likelihood.counts
    start, end = max(counts.edges[0] - 0.5, -0.9 * counts.origin / counts.unit), reach * counts.edges[-1]
    edges = start - 1 + np.geomspace(1, 1 + end - start, _TIMES)
    responded, times = (
        fit.likelihood.up_to(end).responded(point[None], edges)[0],
        counts.origin + counts.unit * edges,
    )
    return {
        cell: _sample(like[cell], times, own, max(round(scale * len(like[cell].rt)), 1), rng)
        for cell, own in zip(counts.cells, responded, strict=True)
    }
