"""The race of Otto and Mamassian (2012), for two single targets and both together.

A channel's rate 1 / RT is normal, with mean μ and SD σ. With both targets the larger rate wins; the two rates
then have the correlation ρ, and each SD grows by the noise η. Rates are per second.

The likelihood is that of counts in bins of RT, given a response by the last edge. So misses and limits need
no model, and the cost is flat in trials. A share of responses are strays, spread evenly up to that edge.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import chdtrc, expit, ndtr, owens_t, softmax, xlogy

from sftlab.core.cells import Array, Sample
from sftlab.core.outcomes import limit_of

NOISE_SD = 0.5
"""That of the normal prior of η, as a share of the smaller σ. The prior of ρ is flat."""

LEAST_ESS = 100
_SHARES = ndtr(np.linspace(-2.4, 2.4, 16))
_STEPS, _DRAWS, _ROUNDS, _TAILS = 25, 400, 12, 8
_LEAST = 1e-12

_PRIOR = {
    "mean 1": (0, 2),
    "mean 2": (0, 2),
    "log sd 1": (0, 1),
    "log sd 2": (0, 1),
    "correlation": (0, 1),
    "noise": (0, NOISE_SD),
    "stray": (-6, 1.5),
}
"""Means and SDs. The channels are measured from their quartiles, and ρ is 2 Φ(correlation) − 1."""

_MEAN, _SD = np.transpose(list(_PRIOR.values()))


class Fit(NamedTuple):
    """Draws of each parameter by its name, and the test of the absolute fit."""

    draws: dict[str, Array]
    g_squared: float
    df: int
    p_value: float


def _both_below(h: Array, k: Array, rho: Array) -> Array:
    """The bivariate normal distribution function (Owen, 1956)."""
    root = np.sqrt(1 - rho**2)
    wedges = owens_t(h, (k - rho * h) / (h * root)) + owens_t(k, (h - rho * k) / (k * root))
    return np.asarray((ndtr(h) + ndtr(k) - (h * k < 0)) / 2 - wedges)


@dataclass(frozen=True)
class _Counts:
    """`observed` (3, E) are the responses up to each of the `edges`: to each single target, then to both.

    `centre` and `spread` (2,) are first guesses of μ and σ.
    """

    edges: Array
    observed: Array
    centre: Array
    spread: Array

    def parameters(self, points: Array) -> dict[str, Array]:
        own = dict(zip(_PRIOR, points.T, strict=True))
        found = {f"mean_{i + 1}": self.centre[i] + self.spread[i] * own[f"mean {i + 1}"] for i in range(2)}
        found |= {f"sd_{i + 1}": self.spread[i] * np.exp(own[f"log sd {i + 1}"]) for i in range(2)}
        return found | {
            "correlation": (2 * ndtr(own["correlation"]) - 1).clip(-0.9999, 0.9999),
            "noise": own["noise"].clip(min=-0.9) * np.minimum(found["sd_1"], found["sd_2"]),
            "stray_share": expit(own["stray"]),
        }

    def chances(self, points: Array) -> Array:
        """Shape (N, 3, E)."""
        own = {name: each[:, None] for name, each in self.parameters(points).items()}
        gaps = [(1 / self.edges - own[f"mean_{i}"] + _LEAST, own[f"sd_{i}"]) for i in (1, 2)]
        h, k = (gap / (sd + own["noise"]) for gap, sd in gaps)
        ended = np.stack(
            [*(ndtr(-gap / sd) for gap, sd in gaps), 1 - _both_below(h, k, own["correlation"])], 1
        )
        stray = own["stray_share"][..., None]
        ended = (1 - stray) * ended + stray * self.edges / self.edges[-1]
        return np.maximum(np.diff(ended, prepend=0) / ended[..., -1:], _LEAST)

    def height(self, points: Array) -> Array:
        """The log posterior."""
        prior = (((points - _MEAN) / _SD) ** 2).sum(axis=-1) / 2
        return np.asarray((self.observed * np.log(self.chances(points))).sum(axis=(1, 2)) - prior)

    def mode(self) -> tuple[Array, Array]:
        """And the covariance there, by Fisher scoring with the best of several lengths of step."""
        point, trials = _MEAN, self.observed.sum(axis=1, keepdims=True)
        for _ in range(_STEPS):
            chances, *moved = self.chances(point + 1e-5 * np.eye(len(point) + 1, len(point), -1))
            slopes = (moved - chances).reshape(len(point), -1) / 1e-5
            information = (slopes * (trials / chances).ravel()) @ slopes.T + np.diag(_SD**-2)
            score = slopes @ (self.observed / chances).ravel() - (point - _MEAN) / _SD**2
            tried = point + np.outer([0, 0.03, 0.1, 0.3, 1], np.linalg.solve(information, score))
            heights = self.height(tried)
            point = tried[np.nanargmax(heights)]
            if np.nanmax(heights) - heights[0] < 0.02:
                break
        return point, np.linalg.inv(information)


def _counted(samples: Sequence[Sample], per_second: float) -> _Counts | None:
    times = [sample.correct_rt / per_second for sample in samples]
    every, limit = np.concatenate(times), min(map(limit_of, samples)) / per_second
    distinct = np.unique(every)
    # Halfway between recorded times, so that a clock's ticks fall on neither side by luck.
    above = np.unique(
        distinct.searchsorted(np.quantile(every, _SHARES).clip(max=limit)).clip(1, len(distinct) - 1)
    )
    edges = (distinct[above - 1] + distinct[above]) / 2
    low, centre, high = np.transpose([np.quantile(1 / rt, [0.25, 0.5, 0.75]) for rt in times[:2]])
    if len(edges) < len(_PRIOR) or not (high > low).all():
        return None
    observed = np.diff([rt.searchsorted(edges) for rt in times], prepend=0).astype(float)
    return _Counts(edges, observed, centre, (high - low) / 1.349)


def _sampled(counts: _Counts, centre: Array, covariance: Array, rng: Generator) -> Array | None:
    """By importance sampling from a t, which is moved to the weighted draws until enough of them count."""
    points, logs = np.empty((0, len(centre))), np.empty(0)
    for _ in range(_ROUNDS):
        scores = rng.standard_normal((_DRAWS, len(centre))) * np.sqrt(
            _TAILS / rng.chisquare(_TAILS, (_DRAWS, 1))
        )
        root = np.linalg.cholesky(covariance)
        new = centre + scores @ root.T
        density = -(_TAILS + len(centre)) / 2 * np.log1p((scores**2).sum(axis=1) / _TAILS)
        own = np.nan_to_num(counts.height(new), nan=-np.inf) - density + np.log(root.diagonal()).sum()
        points, logs = np.vstack([points, new]), np.append(logs, own)
        weights = softmax(logs)
        if 1 / (weights**2).sum() >= LEAST_ESS:
            return points[np.cumsum(weights).searchsorted((np.arange(2 * _DRAWS) + 0.5) / (2 * _DRAWS))]
        centre = weights @ points
        covariance = 0.3 * covariance + (weights * (points - centre).T) @ (points - centre)
    return None


def fit(first: Sample, second: Sample, both: Sample, per_second: float, rng: Generator) -> Fit | None:
    """None if the RTs hardly vary, or the posterior cannot be drawn."""
    if not (counts := _counted([first, second, both], per_second)):
        return None
    with np.errstate(all="ignore"):
        point, covariance = counts.mode()
        if (draws := _sampled(counts, point, covariance, rng)) is None:
            return None
    expected = counts.chances(point[None])[0] * counts.observed.sum(axis=1, keepdims=True)
    g_squared = float(2 * xlogy(counts.observed, counts.observed / expected.clip(min=_LEAST)).sum())
    df = max(int((expected > 0.5).sum()) - len(expected) - len(point) + 1, 1)
    return Fit(counts.parameters(draws), g_squared, df, float(chdtrc(df, g_squared)))
