"""The normal mixed model of estimates whose standard errors are known.

The coefficients have a flat prior and are integrated out exactly. Each SD has a half-Cauchy prior scaled to
the spread of the data, so the unit does not matter, and is integrated by importance sampling.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import softmax

from sftlab.core.cells import Array

DRAWS = 4000

_GRID, _SWEEPS, _FINE = 13, 3, 200
_NEGLIGIBLE = 10
_AT_ONCE = 2_000_000


class Fit(NamedTuple):
    """Draws of the coefficients, shape (DRAWS, P), and of the SDs, shape (DRAWS, K)."""

    coefficients: Array
    sds: Array


@dataclass(frozen=True)
class _Data:
    """`columns` (N, C, P + 1) are the design and then the values, with zeros where a value is missing.

    A participant's covariance is `noise` (N, C, C), plus each of `parts` (K, N, C, C) times its variance.
    """

    columns: Array
    noise: Array
    parts: Array

    def _at(self, log_sds: Array) -> tuple[Array, Array]:
        covariance = self.noise + np.tensordot(np.exp(2 * log_sds), self.parts, 1)
        if covariance.shape[-1] == 1:
            weighted, log_determinant = self.columns / covariance, np.log(covariance[..., 0, 0])
        else:
            weighted, log_determinant = (
                np.linalg.inv(covariance) @ self.columns,
                np.linalg.slogdet(covariance)[1],
            )
        size = self.columns.shape[-1]
        products = self.columns.reshape(-1, size).T @ weighted.reshape(len(log_sds), -1, size)
        root = np.linalg.cholesky(products + 1e-12 * np.eye(size) * (products + 1))
        diagonal = root.diagonal(axis1=1, axis2=2)
        prior = (log_sds - np.logaddexp(0, 2 * log_sds)).sum(axis=1)
        restricted = (
            log_determinant.sum(axis=1) + diagonal[:, -1] ** 2 + 2 * np.log(diagonal[:, :-1]).sum(axis=1)
        )
        return prior - restricted / 2, root

    def at(self, log_sds: Array) -> tuple[Array, Array]:
        """For M sets of log SDs, the log posterior and the Cholesky root of the weighted cross products."""
        pieces = min(1 + len(log_sds) * (self.columns.size + self.noise.size) // _AT_ONCE, len(log_sds))
        log, root = zip(*map(self._at, np.array_split(log_sds, pieces)), strict=True)
        return np.concatenate(log), np.concatenate(root)


def _proposals(data: _Data, count: int, rng: Generator) -> tuple[Array, Array]:
    """Log SDs, shape (count, K), with their log density.

    The SDs belong to orthogonal strata, so each is drawn from its own posterior given the others' modes.
    """
    modes = np.full(len(data.parts), -1.0)
    grids, logs = np.tile(np.linspace(-8, 6, _GRID), (len(modes), 1)), np.zeros((len(modes), _GRID))
    for sweep in range(_SWEEPS):
        for k in range(len(modes)):
            if sweep:
                near, step = grids[k][logs[k] > logs[k].max() - _NEGLIGIBLE], grids[k][1] - grids[k][0]
                grids[k] = np.linspace(near[0] - step, near[-1] + step, _GRID)
            logs[k] = data.at(np.where(np.arange(len(modes)) == k, grids[k][:, None], modes))[0]
            modes[k] = grids[k][logs[k].argmax()]
    points, density = [], np.zeros(count)
    for grid, log in zip(grids, logs, strict=True):
        fine = np.linspace(grid[0], grid[-1], _FINE)
        # A little flatter than the posterior, as importance sampling needs.
        chances = softmax(0.8 * np.interp(fine, grid, log))
        pick = np.cumsum(chances).searchsorted((rng.permutation(count) + 0.5) / count)
        points.append(fine[pick])
        density += np.log(chances[pick])
    return np.transpose(points), density


def fit(values: Array, errors: Array, design: Array, strata: list[Array], rng: Generator) -> Fit:
    """`values` and `errors` have shape (N, C), with NaN for a missing cell, and `design` (N, C, P).

    Each of the K `strata` (C, df) holds contrasts over the cells on which participants differ at random.
    """
    present = np.isfinite(values)
    start = np.linalg.lstsq(design[present], values[present])[0]
    left = np.where(present, values - design @ start, 0)
    scale = (
        np.sqrt((left**2).sum() / max(present.sum() - len(start), 1) + np.mean(errors[present] ** 2)) or 1.0
    )
    pairs = present[:, :, None] & present[:, None]
    data = _Data(
        np.dstack([design, left / scale]) * present[..., None],
        np.where(present, (errors / scale) ** 2 + 1e-12, 1)[..., None] * np.eye(values.shape[1]),
        np.array([pairs * (each @ each.T) / each.shape[1] for each in strata]),
    )
    log_sds, proposed = _proposals(data, int(np.clip(8000 / len(values), 30, 400)), rng)
    log, root = data.at(log_sds)
    counts = rng.multinomial(DRAWS, softmax(log - proposed))
    inverse = np.linalg.inv(root[:, :-1, :-1])
    draws = [
        (root[i, -1, :-1] + rng.standard_normal((counts[i], len(start)))) @ inverse[i]
        for i in np.flatnonzero(counts)
    ]
    order = rng.permutation(DRAWS)
    return Fit(
        start + scale * np.concatenate(draws)[order], scale * np.exp(log_sds).repeat(counts, axis=0)[order]
    )


def population(value: Array, error: Array, rng: Generator) -> tuple[Array, Array]:
    """Draws of the population's mean and SD, from one estimate of each participant."""
    found = fit(value[:, None], error[:, None], np.ones((len(value), 1, 1)), [np.ones((1, 1))], rng)
    return found.coefficients[:, 0], found.sds[:, 0]


def population_draws(value: Array, error: Array, rng: Generator) -> tuple[Array, Array]:
    """Draws of the population's mean and of a new participant."""
    means, sds = population(value, error, rng)
    return means, rng.normal(means, sds)


def mean_draws(values: Array, rng: Generator, draws: int = DRAWS) -> Array:
    """Draws (draws, T) of the mean of noisy curves (N, T): a multivariate t, as under flat priors."""
    n, mean = len(values), values.mean(axis=0)
    root = np.linalg.qr(values - mean, mode="r")
    noise = rng.standard_normal((draws, len(root))) @ root
    return mean + noise / np.sqrt(n * rng.chisquare(n - 1, (draws, 1)))
