"""Finishing times with known distributions, and the ways in which an architecture combines them."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator
from scipy.special import gammainc, gammaincc, log_ndtr, ndtr

from sftlab.core.cells import Array
from sftlab.core.distribution import Distribution

_GRID = 4096
_TINY = 1e-300


class Process(Distribution):
    """A true distribution of positive times, in seconds, that can also be sampled."""

    @abstractmethod
    def tails(self, t: Array) -> tuple[Array, Array]:
        """F and S at positive times, each accurate where it is small."""

    @abstractmethod
    def sample(self, n: int, rng: Generator) -> Array:
        """Independent finishing times, shape (n,)."""

    def cumulative_hazard(self, t: Array) -> Array:
        cdf, survivor = self.tails(np.maximum(t, 1e-12))
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(cdf < 0.5, -np.log1p(-cdf), -np.log(np.maximum(survivor, _TINY)))

    def hazard(self, t: Array) -> Array:
        step = 1e-3 * np.maximum(t, 1e-6)
        return (self.cumulative_hazard(t + step) - self.cumulative_hazard(t - step)) / (2 * step)

    @cached_property
    def end(self) -> float:
        """A time by which all but one in ten million have finished."""
        t = np.geomspace(1e-3, 1e6, 200)
        return float(t[np.argmax(self.tails(t)[1] < 1e-7)])


@dataclass(frozen=True)
class Wald(Process):
    """First passage of a diffusion with `drift` and noise SD `noise` through `threshold`."""

    threshold: float
    drift: float
    noise: float = 1.0

    def tails(self, t: Array) -> tuple[Array, Array]:
        spread = self.noise * np.sqrt(t)
        direct = (self.drift * t - self.threshold) / spread
        weight = 2 * self.drift * self.threshold / self.noise**2
        mirrored = np.exp(weight + log_ndtr(-(self.drift * t + self.threshold) / spread))
        return ndtr(direct) + mirrored, ndtr(-direct) - mirrored

    def sample(self, n: int, rng: Generator) -> Array:
        return rng.wald(self.threshold / self.drift, (self.threshold / self.noise) ** 2, n)


@dataclass(frozen=True)
class Gamma(Process):
    shape: float
    rate: float

    def tails(self, t: Array) -> tuple[Array, Array]:
        return gammainc(self.shape, self.rate * t), gammaincc(self.shape, self.rate * t)

    def sample(self, n: int, rng: Generator) -> Array:
        return rng.gamma(self.shape, 1 / self.rate, n)


@dataclass(frozen=True)
class Normal(Process):
    """For times whose `mean` is many `sd` above zero."""

    mean: float
    sd: float

    def tails(self, t: Array) -> tuple[Array, Array]:
        z = (t - self.mean) / self.sd
        return ndtr(z), ndtr(-z)

    def sample(self, n: int, rng: Generator) -> Array:
        return np.abs(rng.normal(self.mean, self.sd, n))


@dataclass(frozen=True)
class LogNormal(Process):
    """`mean` and `sd` are those of the logarithm."""

    mean: float
    sd: float

    def tails(self, t: Array) -> tuple[Array, Array]:
        return Normal(self.mean, self.sd).tails(np.log(t))

    def sample(self, n: int, rng: Generator) -> Array:
        return rng.lognormal(self.mean, self.sd, n)


@dataclass(frozen=True)
class Weibull(Process):
    shape: float
    scale: float

    def tails(self, t: Array) -> tuple[Array, Array]:
        cumulative = (t / self.scale) ** self.shape
        return -np.expm1(-cumulative), np.exp(-cumulative)

    def sample(self, n: int, rng: Generator) -> Array:
        return self.scale * rng.weibull(self.shape, n)


@dataclass(frozen=True)
class _Pair(Process):
    a: Process
    b: Process


class First(_Pair):
    """The faster of two independent processes."""

    def tails(self, t: Array) -> tuple[Array, Array]:
        (cdf_a, survivor_a), (cdf_b, survivor_b) = self.a.tails(t), self.b.tails(t)
        return cdf_a + survivor_a * cdf_b, survivor_a * survivor_b

    def sample(self, n: int, rng: Generator) -> Array:
        return np.minimum(self.a.sample(n, rng), self.b.sample(n, rng))


class Last(_Pair):
    """The slower of two independent processes."""

    def tails(self, t: Array) -> tuple[Array, Array]:
        (cdf_a, survivor_a), (cdf_b, survivor_b) = self.a.tails(t), self.b.tails(t)
        return cdf_a * cdf_b, survivor_a + cdf_a * survivor_b

    def sample(self, n: int, rng: Generator) -> Array:
        return np.maximum(self.a.sample(n, rng), self.b.sample(n, rng))


@dataclass(frozen=True)
class Either(_Pair):
    """`a` on a `share` of trials, and otherwise `b`."""

    share: float = 0.5

    def tails(self, t: Array) -> tuple[Array, Array]:
        cdf, survivor = self.share * np.array(self.a.tails(t)) + (1 - self.share) * np.array(self.b.tails(t))
        return cdf, survivor

    def sample(self, n: int, rng: Generator) -> Array:
        return np.where(rng.random(n) < self.share, self.a.sample(n, rng), self.b.sample(n, rng))


class Sum(_Pair):
    """One process after the other. The distribution is a numerical convolution."""

    @cached_property
    def _table(self) -> tuple[Array, Array, Array]:
        edges = np.linspace(1e-12, self.a.end + self.b.end, _GRID + 1)

        def masses(process: Process) -> Array:
            cdf, survivor = process.tails(edges)
            return np.where(cdf[1:] < 0.5, np.diff(cdf), -np.diff(survivor)).clip(min=0)

        mass = np.convolve(masses(self.a), masses(self.b))[:_GRID]
        cdf, survivor = np.cumsum(mass), np.cumsum(mass[::-1])[::-1] - mass
        # Two bins' midpoints add up to an edge, so each mass ends half a step after that edge.
        return edges[1:] + edges[1] / 2, np.log(cdf + _TINY), np.log(survivor.clip(min=_TINY))

    def tails(self, t: Array) -> tuple[Array, Array]:
        grid, log_cdf, log_survivor = self._table
        return np.exp(np.interp(t, grid, log_cdf)), np.exp(np.interp(t, grid, log_survivor))

    def sample(self, n: int, rng: Generator) -> Array:
        return self.a.sample(n, rng) + self.b.sample(n, rng)


@dataclass(frozen=True)
class Powered(Process):
    """A process with its H, or with `reverse` its K, multiplied by `power`."""

    process: Process
    power: float
    reverse: bool = False

    def tails(self, t: Array) -> tuple[Array, Array]:
        if self.reverse:
            log = self.power * self.process.cumulative_reverse_hazard(t)
            return np.exp(log), -np.expm1(log)
        log = -self.power * self.process.cumulative_hazard(t)
        return -np.expm1(log), np.exp(log)

    def sample(self, n: int, rng: Generator) -> Array:
        grid = np.linspace(1e-12, self.end, _GRID)
        return np.interp(rng.random(n), self.tails(grid)[0], grid)
