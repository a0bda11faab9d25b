"""The populations that a pilot leaves open, one measure at a time, and new people from them.

A pilot's estimates differ because its people do, and by chance. Only the first part is passed on, and a new
person is then measured with the error that the planned number of trials would leave.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import chdtri, ndtri

from sftlab.analysis.population import mixed_model
from sftlab.analysis.records.study import MIN_PARTICIPANTS
from sftlab.core.cells import Array

WORLDS = 20
"""How many populations stand for what a pilot leaves open."""

_BORROWED = 2
"""In the covariance of the excess, that of chance alone counts as this many people."""

Places = NDArray[np.integer]


def _shares(rng: Generator) -> Array:
    """Evenly spaced, in a random order that is mirrored halfway, so that differences are balanced too."""
    half = (rng.permutation(WORLDS // 2) + 0.5) / WORLDS
    half = np.where(rng.random(len(half)) < 0.5, half, 1 - half)
    return np.append(half, 1 - half)


@dataclass(frozen=True)
class Trait:
    """One measure's mean and SD in each population, and for each of the pilot's people a standard `score`, an
    `error` and the `trials` that it came from."""

    means: Array
    sds: Array
    scores: Array
    errors: Array
    trials: Array

    @classmethod
    def of(cls, values: Array, errors: Array, trials: Array, rng: Generator) -> Trait:
        """Too few people for a population stand only for themselves."""
        if (count := len(values)) < MIN_PARTICIPANTS:
            means: Array = rng.normal(values.mean(), np.linalg.norm(errors) / count, mixed_model.DRAWS)
            sds: Array = np.full(len(means), values.std())
        else:
            means, sds = mixed_model.population(values, errors, rng)
        chosen = means.argsort()[(_shares(rng) * len(means)).astype(int)]
        return cls(means[chosen], sds[chosen], (values - values.mean()) / (values.std() or 1), errors, trials)

    @property
    def mean(self) -> float:
        return float(np.median(self.means))

    def around(self, mean: float) -> Trait:
        return replace(self, means=np.full(WORLDS, mean))

    def people(self, size: int, rng: Generator) -> Places:
        """The pilot's participants whom some new people are like."""
        return rng.integers(len(self.scores), size=size)

    def true(self, world: int, like: Places, rng: Generator) -> Array:
        """They keep as much of those participants' scores as was not chance."""
        sd = self.sds[world]
        real = sd**2 / (sd**2 + self.errors[like] ** 2 + 1e-300)
        scores = real**0.5 * self.scores[like] + (1 - real) ** 0.5 * rng.standard_normal(len(like))
        return np.asarray(self.means[world] + sd * scores)

    def error(self, like: Places, trials: int) -> Array:
        return np.asarray(self.errors[like] * np.sqrt(self.trials[like] / trials))


@dataclass(frozen=True)
class Excess:
    """The excess over Miller's bound at each early quantile: its `means` in each population, and the
    `covariance` of the pilot's people, which `scales` multiply. `errors` are from that many `trials`."""

    means: Array
    scales: Array
    covariance: Array
    errors: Array
    trials: float

    @classmethod
    def of(cls, values: Array, errors: Array, trials: float, rng: Generator) -> Excess:
        """`errors` end with that of the mean over quantiles."""
        count, usual = len(values), np.sqrt((errors**2).mean(axis=0)) + 1e-9
        # The counts up to each quantile are nested, so two share the variance of the earlier.
        chance, away = np.minimum.outer(usual[:-1], usual[:-1]) ** 2, values - values.mean(axis=0)
        df = count - 1 + _BORROWED
        covariance = (away.T @ away + _BORROWED * chance) / df
        shifts = (
            ndtri([_shares(rng) for _ in covariance]).T
            @ np.linalg.cholesky(covariance + 1e-12 * np.eye(len(chance))).T
        )
        scales = np.sqrt(df / chdtri(df, _shares(rng)))
        return cls(
            values.mean(axis=0) + scales[:, None] * shifts / count**0.5, scales, covariance, usual, trials
        )

    def observed(self, world: int, size: int, trials: int, rng: Generator) -> tuple[Array, Array]:
        """New people's values, and their errors."""
        errors, variance = self.errors * (self.trials / trials) ** 0.5, self.covariance.diagonal()
        real = (self.scales[world] ** 2 * variance - self.errors[:-1] ** 2).clip(min=0)
        noise = rng.multivariate_normal(0 * variance, self.covariance, size, method="eigh")
        return self.means[world] + noise * np.sqrt((real + errors[:-1] ** 2) / variance), errors
