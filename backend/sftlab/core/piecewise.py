"""The piecewise-exponential distribution (Houpt et al., 2016, Eq. 2) and its sufficient statistics."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri_exp

from sftlab.core.cells import Array
from sftlab.core.distribution import Distribution


class Clock(Protocol):
    """An increasing map from time to the scale on which the hazard is piecewise constant."""

    def cumulative_hazard(self, t: Array) -> Array:
        """The clock's reading at each time."""

    def hazard(self, t: Array) -> Array:
        """The clock's speed at each time."""


@dataclass(frozen=True)
class Shift:
    """A clock that starts at `start` and then runs at a steady `speed`."""

    start: float = 0.0
    speed: float = 1.0

    def cumulative_hazard(self, t: Array) -> Array:
        return np.maximum(t - self.start, 0) * self.speed

    def hazard(self, t: Array) -> Array:
        return np.where(t >= self.start, self.speed, 0.0)


def bin_of(edges: Array, x: Array) -> NDArray[np.intp]:
    """The bin (edges[j], edges[j + 1]] of each value. The first bin includes 0 and the last has no end."""
    return np.searchsorted(edges[1:-1], x)


def counts_and_exposures(edges: Array, x: Array, event: NDArray[np.bool_]) -> tuple[Array, Array]:
    """Responses d and time at risk E in each bin; the log-likelihood is the sum of d ln h - E h.

    `edges` has shape (bins + 1,) and starts at 0. A trial that is no `event` is censored at its time.
    """
    bins = len(edges) - 1
    index = bin_of(edges, x)
    passed = len(x) - np.cumsum(np.bincount(index, minlength=bins))
    exposures = np.bincount(index, x - edges[index], bins) + passed * np.diff(edges)
    return np.bincount(index, event, bins).astype(float), exposures


@dataclass(frozen=True)
class PiecewiseHazard(Distribution):
    """Hazard `rates`, shape (..., bins), between `edges`, shape (bins + 1,), on the clock's scale."""

    edges: Array
    rates: Array
    clock: Clock

    @property
    def _precision(self) -> np.dtype:
        """Single-precision rates give single-precision curves, which are twice as quick."""
        return np.result_type(self.rates, np.float32)

    @cached_property
    def _at_edges(self) -> Array:
        areas = self.rates[..., :-1] * np.diff(self.edges)[:-1].astype(self._precision)
        return np.concatenate([np.zeros_like(self.rates[..., :1]), np.cumsum(areas, axis=-1)], axis=-1)

    def cumulative_hazard(self, t: Array) -> Array:
        x = self.clock.cumulative_hazard(t)
        index = bin_of(self.edges, x)
        elapsed = (x - self.edges[index]).astype(self._precision)
        return self._at_edges[..., index] + self.rates[..., index] * elapsed

    def lightened(self) -> PiecewiseHazard:
        """Neighbouring draws say nearly the same about a band's width, and they have only six digits."""
        with np.errstate(over="ignore"):
            return replace(self, rates=np.asfortranarray(self.rates[::2], np.float32))

    def hazard(self, t: Array) -> Array:
        index = bin_of(self.edges, self.clock.cumulative_hazard(t))
        return self.rates[..., index] * self.clock.hazard(t).astype(self._precision)


class Unstepped(PiecewiseHazard):
    """For rates that sample a smooth curve: the log hazard runs straight between the middles of the bins.

    H is unchanged, so this is for drawing and never for a likelihood. The middles are taken on the normal
    score of 1 - exp(-x), on which such bins are even.
    """

    def hazard(self, t: Array) -> Array:
        ends, scores = (-ndtri_exp(-x) for x in (self.edges[1:], self.clock.cumulative_hazard(t)))
        middles = np.append(1.5 * ends[0] - 0.5 * ends[1], (ends[1:] + ends[:-1]) / 2)
        place = np.interp(scores, middles, np.arange(len(middles)))
        below = np.minimum(place.astype(int), len(middles) - 2)
        share = (place - below).astype(self._precision)
        rates = self.rates[..., below] ** (1 - share) * self.rates[..., below + 1] ** share
        return rates * self.clock.hazard(t).astype(self._precision)


def for_drawing(fitted: Distribution) -> Distribution:
    """Without steps where the bins only approximate a smooth model. In plain time they are the model."""
    if isinstance(fitted, PiecewiseHazard) and not isinstance(fitted.clock, Shift):
        return Unstepped(fitted.edges, fitted.rates, fitted.clock)
    return fitted
