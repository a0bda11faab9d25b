"""The Laplace approximation of the smooth model.

It whitens the posterior for Stan, estimates the population's roughness, and replaces Stan in the planner.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from sftlab.core.cells import Array
from sftlab.models.smooth import basis as prior
from sftlab.models.smooth.basis import BASIS, TRENDS, CentredCounts

LOG_ROUGHNESS = np.linspace(-6, 3, 61)
_WIGGLE = np.arange(BASIS.shape[1]) >= TRENDS


@dataclass(frozen=True)
class Laplace:
    """Given roughness r, a cell's coefficients are about `rotation` @ g, where the elements of g are
    independent normals with precision p = `information` + `penalty` / r^2 and mean `score` / p.

    The first axis of each array is the cell.
    """

    rotation: Array
    information: Array
    penalty: Array
    score: Array

    def precision(self, log_roughness: Array) -> Array:
        """Shape (cells, n, terms), from shape (cells, n) or (n,)."""
        return self.information[:, None] + self.penalty[:, None] * np.exp(-2 * log_roughness)[..., None]

    def likelihood(self) -> Array:
        """Each cell's marginal likelihood over `LOG_ROUGHNESS`, scaled to a maximum of 1."""
        precision = self.precision(LOG_ROUGHNESS)
        log = 0.5 * (self.score[:, None] ** 2 / precision - np.log(precision)).sum(axis=2)
        log -= _WIGGLE.sum() * LOG_ROUGHNESS
        return np.exp(log - log.max(axis=1, keepdims=True))

    def roughness(self, population: float) -> Array:
        """Each cell's posterior over `LOG_ROUGHNESS`, given the population's and the other cells."""
        likelihood, cell = self.likelihood(), _normal(LOG_ROUGHNESS[:, None], prior.CELL_SD)
        of_participant = np.log(likelihood @ cell + 1e-300)
        others = of_participant.sum(axis=0) - of_participant
        others = np.exp(others - others.max(axis=1, keepdims=True)) * _normal(
            population, prior.PARTICIPANT_SD
        )
        posterior = likelihood * (others @ cell)
        return posterior / posterior.sum(axis=1, keepdims=True)

    def draw(self, population: float, draws: int, rng: np.random.Generator) -> Array:
        """Coefficients, shape (cells, draws, terms)."""
        log_roughness = np.array([rng.choice(LOG_ROUGHNESS, draws, p=p) for p in self.roughness(population)])
        return self.coefficients(log_roughness, rng.standard_normal((*log_roughness.shape, len(_WIGGLE))))

    def coefficients(self, log_roughness: Array, z: Array) -> Array:
        """From whitened values `z`, both of shape (cells, draws, terms)."""
        precision = self.precision(log_roughness)
        return (self.score[:, None] + np.sqrt(precision) * z) / precision @ self.rotation.mT


def _normal(mean: Array | float, sd: float) -> Array:
    return np.exp(-0.5 * ((LOG_ROUGHNESS - mean) / sd) ** 2)


def _around_mode(data: CentredCounts, trend_sd: Array, roughness: Array) -> Laplace:
    trend = np.concatenate([trend_sd**-2, np.zeros(_WIGGLE.sum())])
    precision = trend + _WIGGLE / roughness[:, None] ** 2
    mode = np.zeros_like(precision)
    for _ in range(50):
        expected = data.exposure * np.exp(mode @ BASIS.T)
        curvature = (BASIS.T * expected[:, None]) @ BASIS + precision[:, None] * np.eye(len(trend))
        gradient = (data.count - expected) @ BASIS - precision * mode
        step = np.linalg.solve(curvature, gradient[..., None])[..., 0]
        size = np.abs(step @ BASIS.T).max(axis=1, keepdims=True)
        mode += step / np.maximum(size, 1)
        if size.max() < 1e-3:
            break
    # One rotation makes both the curvature and the roughness penalty diagonal, whatever the roughness.
    root = np.linalg.inv(np.linalg.cholesky(curvature))
    penalty, vectors = np.linalg.eigh((root * _WIGGLE) @ root.mT)
    rotation, penalty = root.mT @ vectors, penalty.clip(min=0)
    score = (rotation.mT @ curvature @ mode[..., None])[..., 0]
    return Laplace(rotation, (1 - penalty / roughness[:, None] ** 2).clip(min=0), penalty, score)


def approximate(data: CentredCounts, prior_scale: float) -> Laplace:
    """Expanded about each cell's mode at its likely roughness."""
    trend_sd, usual = prior.TREND_SD * prior_scale, prior.ROUGHNESS * prior_scale
    first = _around_mode(data, trend_sd, np.full(len(data.count), usual))
    return _around_mode(data, trend_sd, np.exp(first.roughness(np.log(usual)) @ LOG_ROUGHNESS))


def population_roughness(fits: Sequence[Laplace], prior_scale: float) -> float:
    """The posterior mean of the population's log roughness, with participants and cells integrated out.

    The data would undo a wider or narrower hyperprior in any large study, so `prior_scale` is applied to
    the estimate: a sensitivity refit then really changes the prior of every cell.
    """
    cell, participant = (_normal(LOG_ROUGHNESS[:, None], sd) for sd in (prior.CELL_SD, prior.PARTICIPANT_SD))
    log = np.log(_normal(np.log(prior.ROUGHNESS), prior.POPULATION_SD))
    for fit in fits:
        cells = np.log(fit.likelihood() @ cell + 1e-300).sum(axis=0)
        log += np.log(np.exp(cells - cells.max()) @ participant + 1e-300)
    allowed = np.log(prior.ROUGHNESS) <= LOG_ROUGHNESS
    return float(softmax(log[allowed]) @ LOG_ROUGHNESS[allowed] + np.log(prior_scale))
