"""One participant's posterior by importance sampling from the Laplace approximation, with no Markov chain.

Given the participant's roughness the cells are independent. So each is weighed by itself, in ten dimensions,
and roughness is summed over on a grid from the weighted draws of all of them.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from sftlab.core.cells import Array
from sftlab.models import psis
from sftlab.models.hazard.smooth.basis import BASIS, TREND_SD, TRENDS, CentredCounts
from sftlab.models.hazard.smooth.laplace import (
    CELL_GIVEN_PARTICIPANT,
    LOG_ROUGHNESS,
    WIGGLE,
    Hierarchy,
    Laplace,
    recentred,
)
from sftlab.models.stan.diagnostics import MAX_PARETO_K

ATTEMPTS = ((2, 8), (4, 4), (8, 4), (8, 4), (32, 4))
"""Proposals for each draw that is kept, and the degrees of freedom of their t distribution. The posterior's
tails are no heavier than its normal prior's, so under a t the weights are bounded."""

_LEAST_DRAWS = 500
_GOOD_SHARE = 2 / 3
"""Another attempt is made if repeats leave the draws worth less than this share of their number."""

_TRUST = 10
"""When a proposal is adapted, the Laplace approximation counts as this many draws."""

_WIDER = 1.2
"""A proposal that is too wide only wastes draws, but one that is too narrow misses the tails."""

_BASIS = BASIS.astype(np.float32)
_STEP = LOG_ROUGHNESS[1] - LOG_ROUGHNESS[0]


@dataclass(frozen=True)
class Resampled:
    """Draws of `coefficient` (draws, cells, terms) and `log_roughness` (draws, cells).

    Each cell has a `pareto_k`, and an effective sample size `ess`, which counts repeated draws as one.
    """

    coefficient: Array
    log_roughness: Array
    pareto_k: Array
    ess: Array
    proposals: int


@dataclass(frozen=True)
class _Proposals:
    """One cell's `coefficients` (terms, n) at ascending `places` on the grid of roughness.

    `ratios` are the exact density over the proposal's, all but the prior of the roughness.
    `whitened` are the coefficients in the approximation's SDs from its mean.
    """

    coefficients: Array
    whitened: Array
    places: NDArray[np.intp]
    ratios: Array

    @property
    def likelihood(self) -> Array:
        """The exact marginal likelihood over the grid, as far as these draws reach."""
        return np.bincount(self.places, self.ratios, len(LOG_ROUGHNESS)).astype(float)


class _Proposer:
    def __init__(self, data: CentredCounts, fit: Laplace, population: float, prior_scale: float) -> None:
        fit = recentred(data, fit, population, prior_scale)
        self._roughness = fit.roughness(population)
        precision = fit.precision(LOG_ROUGHNESS)
        means = fit.score[:, None] / precision @ fit.rotation.mT
        centre = (self._roughness[..., None] * means).sum(axis=1)
        # Single precision is twice as quick, and exact enough for departures from the centre.
        self._centre, self._rotation, self._offsets, self._sds, self._expected, self._count = (
            each.astype(np.float32)
            for each in (
                centre[..., None],
                fit.rotation,
                (means - centre[:, None]).mT,
                precision.mT**-0.5,
                data.exposure * np.exp(centre @ BASIS.T),
                data.count,
            )
        )
        self._adapted: dict[int, tuple[Array, Array]] = {}
        self._trend_precision = (TREND_SD * prior_scale) ** -2
        self._log_constants = (
            -WIGGLE.sum() * LOG_ROUGHNESS
            - 0.5 * np.log(precision).sum(axis=2)
            - np.log(self._roughness + 1e-300)
        )

    def adapt(self, cell: int, whitened: Array, weights: Array) -> None:
        """Give the cell's next proposals the mean and covariance of these, as far as their number allows."""
        mean, ess = whitened @ weights, 1 / (weights @ weights)
        covariance = np.cov(whitened, aweights=weights, bias=True)
        covariance = (ess * covariance + _TRUST * np.eye(len(mean))) / (ess + _TRUST)
        root = _WIDER * np.linalg.cholesky(covariance)
        self._adapted[cell] = mean[:, None].astype(np.float32), root.astype(np.float32)

    def __call__(self, cell: int, count: int, freedom: float, rng: Generator) -> _Proposals:
        repeats = psis.systematic(self._roughness[[cell]], count, rng)[0]
        places = np.arange(len(repeats)).repeat(repeats)
        z = rng.standard_normal((len(WIGGLE), count), np.float32)
        z *= np.sqrt(freedom / 2 / rng.standard_gamma(freedom / 2, count, np.float32))
        log = (freedom + len(z)) / 2 * np.log1p(np.einsum("ij,ij->j", z, z) / freedom, dtype=float)
        if cell in self._adapted:
            mean, root = self._adapted[cell]
            z[:] = mean + root @ z

        rotated = z * self._sds[cell].repeat(repeats, axis=1)
        departure = self._rotation[cell] @ rotated + self._offsets[cell].repeat(repeats, axis=1)
        log_hazard = _BASIS @ departure
        log += self._count[cell] @ log_hazard
        # No hazard that is e^50 times too high has any weight, and a higher one would overflow.
        log -= self._expected[cell] @ (np.exp(np.minimum(log_hazard, 50, out=log_hazard), out=log_hazard) - 1)

        coefficients = departure + self._centre[cell]
        squares = coefficients**2
        log -= 0.5 * self._trend_precision @ squares[:TRENDS]
        log -= 0.5 * np.exp(-2 * LOG_ROUGHNESS)[places] * squares[TRENDS:].sum(axis=0)
        log += self._log_constants[cell, places]
        return _Proposals(coefficients, z, places, np.exp(log - log.max()))


def _ranks(likelihood: Array, participant: Array, draws: int, rng: Generator) -> NDArray[np.intp]:
    """The rank of each cell's roughness in joint draws, (cells, draws), by which the cells are paired."""
    own = np.arange(len(participant)).repeat(psis.systematic(participant[None], draws, rng)[0])
    own = rng.permutation(own)
    given = np.cumsum(likelihood[:, None] * CELL_GIVEN_PARTICIPANT, axis=2)
    # With row i raised by i, one ascending table holds every conditional distribution of a cell.
    rows = np.arange(len(participant))[:, None]
    tables = (given / (given[..., -1:] + 1e-300) + rows).reshape(len(given), -1)
    places = [np.searchsorted(table, own + rng.random(draws)) % len(participant) for table in tables]
    order = np.argsort(places + rng.random((len(places), draws)), axis=1)
    ranks = np.empty_like(order)
    np.put_along_axis(ranks, order, np.arange(draws), axis=1)
    return ranks


def sample(
    data: CentredCounts, fit: Laplace, population: float, prior_scale: float, draws: int, rng: Generator
) -> Resampled:
    """Equally weighted draws. A cell with uneven weights is tried again, from a proposal adapted to them."""
    propose, cells = _Proposer(data, fit, population, prior_scale), len(data.count)
    coefficient, places = np.empty((cells, len(WIGGLE), draws), np.float32), np.empty((cells, draws), np.intp)
    likelihood, pareto_k, ess = np.empty((cells, len(LOG_ROUGHNESS))), np.empty(cells), np.empty(cells)
    waiting, size = list(range(cells)), max(draws, _LEAST_DRAWS)
    for multiple, freedom in ATTEMPTS:
        proposed = [propose(cell, multiple * size, freedom, rng) for cell in waiting]
        likelihood[waiting] = [each.likelihood for each in proposed]
        hierarchy = Hierarchy.of(likelihood, population)
        priors = hierarchy.given_others[waiting]
        weights, pareto_k[waiting] = psis.smoothed(
            np.array([each.ratios * prior[each.places] for each, prior in zip(proposed, priors, strict=True)])
        )
        kept = psis.systematic(weights, draws, rng)
        ess[waiting] = draws**2 / (kept**2).sum(axis=1)
        for cell, each, repeats in zip(waiting, proposed, kept, strict=True):
            chosen = np.arange(len(repeats)).repeat(repeats)
            coefficient[cell], places[cell] = each.coefficients.take(chosen, axis=1), each.places[chosen]
        uneven = (pareto_k > MAX_PARETO_K) | (ess < _GOOD_SHARE * draws)
        for cell, each, own in zip(waiting, proposed, weights, strict=True):
            if uneven[cell]:
                propose.adapt(cell, each.whitened, own)
        waiting = np.flatnonzero(uneven).tolist()
        if not waiting:
            break

    ranks, every = _ranks(likelihood, hierarchy.participant, draws, rng).T, np.arange(cells)
    log_roughness = LOG_ROUGHNESS[places[every, ranks]] + _STEP * (rng.random(ranks.shape) - 0.5)
    return Resampled(coefficient[every, :, ranks], log_roughness, pareto_k, ess, ATTEMPTS[0][0] * size)
