"""Draws from a fitted process model's posterior, by Hamiltonian Monte Carlo.

An accumulator's start range and a base time's spread are often known only to be small, and importance
sampling from a normal approximation fails on such shoulders. That approximation serves as the chain's first
metric.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from sftlab.core.cells import Array
from sftlab.models.process.fitting import Fit
from sftlab.models.process.likelihood import Likelihood
from sftlab.models.stan.diagnostics import rhat_and_ess

LEAST_ESS, MOST_RHAT = 150, 1.05

_WARMUP, _BLOCK, _MOST_DRAWS = 60, 50, 3000
_ACCEPTED, _PATH, _MOST_LEAPS = 0.75, 2.6, 14


def _log_posterior(likelihood: Likelihood, point: Array) -> tuple[float, Array]:
    """And its gradient. A mixture's share has a flat prior."""
    counts, terms = likelihood.counts, likelihood.terms
    share = np.array(terms.names) == "parallel"
    if not np.isfinite(point).all() or (np.abs(point[share] - 0.5) > 0.5).any():
        return -np.inf, 0 * point
    chances, slopes = likelihood.with_slopes(point)
    pulled = np.where(share, terms.mean, point)
    gradient = np.einsum("cpb,cb->p", slopes, counts.observed / chances) - (pulled - terms.mean) / terms.sd**2
    return float(counts.log_likelihood(chances) + terms.log_prior(pulled)), gradient


@dataclass
class _Chain:
    """`root` root' is the covariance that the metric assumes."""

    likelihood: Likelihood
    point: Array
    root: Array
    rng: Generator
    step: float = 0.4

    def __post_init__(self) -> None:
        self.height, self.gradient = _log_posterior(self.likelihood, self.point)

    def move(self) -> float:
        """One transition. Returns the chance with which it was accepted."""
        first = self.rng.standard_normal(len(self.point))
        step = self.step * self.rng.uniform(0.5, 1.2)
        point, momentum, gradient = self.point, first, self.gradient
        for _ in range(min(int(_PATH / self.step) + 1, _MOST_LEAPS)):
            momentum = momentum + step / 2 * gradient @ self.root
            point = point + step * self.root @ momentum
            height, gradient = _log_posterior(self.likelihood, point)
            momentum = momentum + step / 2 * gradient @ self.root
            if not (gain := height - self.height + (first @ first - momentum @ momentum) / 2) > -50:
                return 0
        if self.rng.random() < (chance := float(np.exp(np.minimum(gain, 0)))):
            self.point, self.height, self.gradient = point, height, gradient
        return chance

    def learn(self, draws: Array, approximation: Array) -> None:
        self.root = np.linalg.cholesky(0.8 * np.cov(draws.T) + 0.3 * approximation @ approximation.T)

    def run(self, count: int, tuning: float = 0) -> Array:
        draws = np.empty((count, len(self.point)))
        for i in range(count):
            self.step *= np.exp(tuning * (self.move() - _ACCEPTED) / np.sqrt(1 + i / 10))
            draws[i] = self.point
        return draws


def sample(fit: Fit, seed: int) -> Array | None:
    """Rows of parameters, or None if the chain does not converge in time."""
    terms = fit.likelihood.terms
    start = np.where(np.array(terms.names) == "parallel", fit.point.clip(0.01, 0.99), fit.point)
    with np.errstate(all="ignore"):
        chain = _Chain(fit.likelihood, start, fit.root, np.random.default_rng(seed))
        draws: Array = np.empty((0, len(start)))
        for _ in range(2):
            draws = np.vstack([draws, chain.run(_WARMUP, tuning=0.5)])
            chain.learn(draws, fit.root)
        chain.run(_WARMUP // 2, tuning=0.3)
        early, draws = draws, chain.run(5 * _BLOCK)
        # The warm-up is too short to have seen every shoulder. Any metric leaves the posterior as it is.
        chain.learn(np.vstack([early, draws]), fit.root)
        while len(draws) < _MOST_DRAWS:
            draws = np.vstack([draws, chain.run(_BLOCK)])
            rhat, ess = rhat_and_ess(draws.reshape(2, len(draws) // 2, -1))
            if rhat.max() <= MOST_RHAT and ess.min() >= LEAST_ESS:
                return draws
    return None
