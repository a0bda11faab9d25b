"""The Laplace approximation of the smooth model.

It whitens the posterior for Stan, estimates the population's roughness, and proposes direct draws.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from sftlab.core.cells import Array
from sftlab.models.hazard.smooth import basis as prior
from sftlab.models.hazard.smooth.basis import BASIS, TRENDS, CentredCounts

LOG_ROUGHNESS = np.linspace(-6, 3, 61)
WIGGLE = np.arange(BASIS.shape[1]) >= TRENDS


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
        log -= WIGGLE.sum() * LOG_ROUGHNESS
        return _from_log(log)

    def roughness(self, population: float) -> Array:
        """Each cell's posterior over `LOG_ROUGHNESS`, given the population's and the other cells."""
        likelihood = self.likelihood()
        return _normalised(likelihood * Hierarchy.of(likelihood, population).given_others)

    def coefficients(self, log_roughness: Array, z: Array) -> Array:
        """From whitened values `z`, both of shape (cells, draws, terms)."""
        precision = self.precision(log_roughness)
        return (self.score[:, None] + np.sqrt(precision) * z) / precision @ self.rotation.mT


def _normal(mean: Array | float, sd: float) -> Array:
    return np.exp(-0.5 * ((LOG_ROUGHNESS - mean) / sd) ** 2)


def _normalised(weights: Array) -> Array:
    return weights / weights.sum(axis=-1, keepdims=True)


def _from_log(log: Array) -> Array:
    return np.exp(log - log.max(axis=-1, keepdims=True))


CELL_GIVEN_PARTICIPANT = _normal(LOG_ROUGHNESS[:, None], prior.CELL_SD)


@dataclass(frozen=True)
class Hierarchy:
    """Over `LOG_ROUGHNESS`: the posterior of the `participant`, and each cell's prior `given_others`."""

    participant: Array
    given_others: Array

    @classmethod
    def of(cls, likelihood: Array, population: float) -> Hierarchy:
        """From each cell's marginal likelihood."""
        each = np.log(likelihood @ CELL_GIVEN_PARTICIPANT + 1e-300)
        every, before = each.sum(axis=0), _normal(population, prior.PARTICIPANT_SD)
        others = _from_log(every - each) * before
        return cls(_normalised(_from_log(every) * before), others @ CELL_GIVEN_PARTICIPANT)


def _around_mode(data: CentredCounts, trend_sd: Array, roughness: Array) -> Laplace:
    trend = np.concatenate([trend_sd**-2, np.zeros(WIGGLE.sum())])
    precision = trend + WIGGLE / roughness[:, None] ** 2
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
    penalty, vectors = np.linalg.eigh((root * WIGGLE) @ root.mT)
    rotation, penalty = root.mT @ vectors, penalty.clip(min=0)
    score = (rotation.mT @ curvature @ mode[..., None])[..., 0]
    return Laplace(rotation, (1 - penalty / roughness[:, None] ** 2).clip(min=0), penalty, score)


def approximate(data: CentredCounts, prior_scale: float) -> Laplace:
    """Expanded about each cell's mode at its likely roughness."""
    trend_sd, usual = prior.TREND_SD * prior_scale, prior.ROUGHNESS * prior_scale
    first = _around_mode(data, trend_sd, np.full(len(data.count), usual))
    return _around_mode(data, trend_sd, np.exp(first.roughness(np.log(usual)) @ LOG_ROUGHNESS))


def recentred(data: CentredCounts, fit: Laplace, population: float, prior_scale: float) -> Laplace:
    """Nearer the posterior's mean than its mode, which matters in bins with few responses.

    A log hazard with variance v has a hazard that is on average exp(v / 2) times that at its mean. So the
    exposures are raised by that factor, which is a step towards the best Gaussian in the variational sense.
    """
    log_roughness = fit.roughness(population) @ LOG_ROUGHNESS
    variance = ((BASIS @ fit.rotation) ** 2 / fit.precision(log_roughness[:, None])).sum(axis=2)
    raised = replace(data, exposure=data.exposure * np.exp(np.minimum(variance, 4) / 2))
    return _around_mode(raised, prior.TREND_SD * prior_scale, np.exp(log_roughness))


def population_roughness(fits: Sequence[Laplace], prior_scale: float) -> float:
    """The posterior mean of the population's log roughness, with participants and cells integrated out.

    The data would undo a wider or narrower hyperprior in any large study, so `prior_scale` is applied to
    the estimate: a sensitivity refit then really changes the prior of every cell.
    """
    participant = _normal(LOG_ROUGHNESS[:, None], prior.PARTICIPANT_SD)
    log = np.log(_normal(np.log(prior.ROUGHNESS), prior.POPULATION_SD))
    for fit in fits:
        cells = np.log(fit.likelihood() @ CELL_GIVEN_PARTICIPANT + 1e-300).sum(axis=0)
        log += np.log(_from_log(cells) @ participant + 1e-300)
    allowed = np.log(prior.ROUGHNESS) <= LOG_ROUGHNESS
    return float(softmax(log[allowed]) @ LOG_ROUGHNESS[allowed] + np.log(prior_scale))
