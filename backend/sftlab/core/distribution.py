"""The interface that posterior draws, empirical estimators and true distributions share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from sftlab.core.cells import Array


class Distribution(ABC):
    """A response-time distribution, or a batch of them (Houpt et al., 2016, Table 1).

    Each method takes times of shape (T,) and returns (..., T), where the leading axes are draws or
    resamples. A subclass defines H, and overrides whatever it estimates in another way.
    """

    @abstractmethod
    def cumulative_hazard(self, t: Array) -> Array:
        """H = -ln S."""

    def hazard(self, t: Array) -> Array:
        """h = dH/dt, per unit of time. Step-function estimators have none."""
        raise TypeError(f"{type(self).__name__} has no hazard function.")

    def survivor(self, t: Array) -> Array:
        """S = P(T > t)."""
        return np.exp(-self.cumulative_hazard(t))

    def cdf(self, t: Array) -> Array:
        """F = 1 - S."""
        log_survivor = -self.cumulative_hazard(t)
        # expm1 is several times slower than exp, and matters only where F is small.
        change = np.asarray(np.exp(log_survivor) - 1)
        return -np.expm1(log_survivor, out=change, where=log_survivor > -0.002)

    def cumulative_reverse_hazard(self, t: Array) -> Array:
        """K = ln F, accurate in both tails."""
        cdf = self.cdf(t)
        with np.errstate(divide="ignore"):
            log = np.log(cdf)
        # Near F = 1 the rounding of F matters, and the series of ln(1 - S) does not.
        if (late := cdf > 0.999).any():
            survivor = self.survivor(t)[late]
            log[late] = -survivor * (1 + survivor * (1 / 2 + survivor / 3))
        return log

    def density(self, t: Array) -> Array:
        """f = h S."""
        return self.hazard(t) * self.survivor(t)

    def reverse_hazard(self, t: Array) -> Array:
        """k = f / F."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.density(t) / self.cdf(t)

    def lightened(self) -> Distribution:
        """A batch that gives nearly the same bands for less work, if there is one."""
        return self


class Mixture(Distribution):
    """Equal shares of several distributions: cells pooled as a balanced design would pool them."""

    def __init__(self, parts: Sequence[Distribution]) -> None:
        self.parts = parts

    def _mean(self, values: Iterable[Array]) -> Array:
        return reduce(np.add, values) / len(self.parts)

    def survivor(self, t: Array) -> Array:
        return self._mean(part.survivor(t) for part in self.parts)

    def cdf(self, t: Array) -> Array:
        return self._mean(part.cdf(t) for part in self.parts)

    def density(self, t: Array) -> Array:
        return self._mean(part.density(t) for part in self.parts)

    def cumulative_hazard(self, t: Array) -> Array:
        with np.errstate(divide="ignore"):
            cumulative = -np.log(self.survivor(t))
        if (early := cumulative < 0.001).any():
            cumulative[early] = -np.log1p(-self.cdf(t)[early])
        return cumulative

    def hazard(self, t: Array) -> Array:
        return self.density(t) / self.survivor(t)


class Remembered(Distribution):
    """A distribution that keeps its values at the latest times, since several functionals ask in turn."""

    def __init__(self, source: Distribution) -> None:
        self._source = source
        self._times = b""
        self._values: dict[str, Array] = {}

    def _get(self, function: Callable[[Array], Array], t: Array) -> Array:
        if t.tobytes() != self._times:
            self._times, self._values = t.tobytes(), {}
        if function.__name__ not in self._values:
            self._values[function.__name__] = function(t)
        return self._values[function.__name__]

    def cumulative_hazard(self, t: Array) -> Array:
        return self._get(self._source.cumulative_hazard, t)

    def hazard(self, t: Array) -> Array:
        return self._get(self._source.hazard, t)

    def survivor(self, t: Array) -> Array:
        return self._get(super().survivor, t)


def mix(parts: Sequence[Distribution]) -> Distribution:
    return parts[0] if len(parts) == 1 else Mixture(parts)


@dataclass(frozen=True)
class Tabulated(Distribution):
    """H, shape (..., T), which is good only for the T times at which it was found."""

    values: Array

    def cumulative_hazard(self, t: Array) -> Array:
        return self.values
