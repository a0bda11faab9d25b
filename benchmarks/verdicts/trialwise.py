"""Families that are simulated trial by trial, and whose true curves are not known."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from sftlab.core.architectures import Architecture
from sftlab.core.cells import SIC_CELLS, Array, Cell
from sftlab.core.simulation.processes import Process
from sftlab.core.simulation.systems import SYSTEMS, System

Channels = Callable[[Cell, int, Generator], tuple[Array, Array, Array]]
"""For a cell and a number of trials: when each channel would finish alone, and when their sum would."""

Base = Callable[[int, Generator], Array]


@dataclass(frozen=True)
class Sampled(Process):
    draw: Callable[[int, Generator], Array]

    def tails(self, t: Array) -> tuple[Array, Array]:
        raise TypeError("This family has no known distribution.")

    def sample(self, n: int, rng: Generator) -> Array:
        return self.draw(n, rng)


def _system(architecture: Architecture, channels: Channels, base: Base, rng: Generator) -> System:
    order = rng.uniform(0.3, 0.7)

    def draw(cell: Cell, n: int, rng: Generator) -> Array:
        a, b, together = channels((cell[0] or 1, cell[1] or 1), n, rng)
        decisions = {
            "serial_or": np.where(rng.random(n) < order, a, b),
            "serial_and": a + b,
            "parallel_or": np.minimum(a, b),
            "parallel_and": np.maximum(a, b),
            "coactive": together,
        }
        return (decisions[architecture] if all(cell) else a if cell[0] else b) + base(n, rng)

    cells = (*SIC_CELLS, (1, 0), (2, 0), (0, 1), (0, 2))
    return System({cell: Sampled(partial(draw, cell)) for cell in cells}, SYSTEMS[architecture].rule)


def _rates(rng: Generator, low: tuple[float, float], gain: tuple[float, float]) -> Callable[[Cell], Array]:
    """Each channel's rate in a cell, shape (2, 1)."""
    table = rng.uniform(*low, (2, 1)) * np.column_stack([np.ones(2), rng.uniform(*gain, 2)])
    return lambda cell: table[[0, 1], np.array(cell) - 1][:, None]


def _normal(mean: float, sd: float) -> Base:
    return lambda n, rng: np.abs(rng.normal(mean, sd, n))


def _diffusions(drifts: Array, noise: float, rng: Generator) -> tuple[Array, Array, Array]:
    a, b = rng.wald(1 / drifts, noise**-2)
    return a, b, rng.wald(1 / drifts.sum(axis=0), 0.5 * noise**-2)


def attention(architecture: Architecture, rng: Generator) -> System:
    """Wald channels whose drifts share a factor that varies over trials by 10 to 20%."""
    rates, spread = _rates(rng, (2.5, 3.5), (1.7, 2.4)), rng.uniform(0.1, 0.2)

    def channels(cell: Cell, n: int, rng: Generator) -> tuple[Array, Array, Array]:
        return _diffusions(rates(cell) * rng.lognormal(0, spread, n), 0.7, rng)

    return _system(architecture, channels, _normal(0.25, 0.025), rng)


def slow_hands(architecture: Architecture, rng: Generator) -> System:
    """Wald channels, and a skewed base time with an SD of 50 to 80 ms."""
    rates, sd = _rates(rng, (2, 3), (1.8, 2.6)), rng.uniform(0.05, 0.08)

    def channels(cell: Cell, n: int, rng: Generator) -> tuple[Array, Array, Array]:
        return _diffusions(np.repeat(rates(cell), n, axis=1), 0.8, rng)

    return _system(architecture, channels, lambda n, rng: 0.15 + rng.gamma(4, sd / 2, n), rng)


def log_normal(architecture: Architecture, rng: Generator) -> System:
    """Log-normal channels with an SD of 0.3 to 0.6 on the log scale, whose speeds add when coactive."""
    rates, sd = _rates(rng, (2, 4), (1.6, 2.4)), rng.uniform(0.3, 0.6)

    def channels(cell: Cell, n: int, rng: Generator) -> tuple[Array, Array, Array]:
        speeds = rates(cell) * rng.lognormal(0, sd, (2, n))
        return 1 / speeds[0], 1 / speeds[1], 1 / speeds.sum(axis=0)

    return _system(architecture, channels, _normal(0.2, 0.03), rng)


def linear_ballistic(architecture: Architecture, rng: Generator) -> System:
    """Linear ballistic accumulators with uniform starts and normal drifts, and a uniform base time."""
    rates, start = _rates(rng, (2.2, 3.2), (1.6, 2.1)), rng.uniform(0.2, 0.5)

    def channels(cell: Cell, n: int, rng: Generator) -> tuple[Array, Array, Array]:
        drifts, left = (
            np.maximum(rng.normal(rates(cell), 0.7, (2, n)), 0.3),
            1 - rng.uniform(0, start, (3, n)),
        )
        return left[0] / drifts[0], left[1] / drifts[1], left[2] / drifts.sum(axis=0)

    return _system(architecture, channels, lambda n, rng: rng.uniform(0.2, 0.3, n), rng)


def wavering_counters(architecture: Architecture, rng: Generator) -> System:
    """Poisson counters whose criterion varies from trial to trial, and an ex-Gaussian base time."""
    rates, counts = _rates(rng, (2.2, 3.5), (1.7, 2.4)), rng.integers(4, 12)

    def channels(cell: Cell, n: int, rng: Generator) -> tuple[Array, Array, Array]:
        speeds = counts * np.append(rates(cell), rates(cell).sum())[:, None]
        a, b, together = rng.gamma(counts + rng.integers(-2, 3, (3, n))) / speeds
        return a, b, together

    return _system(
        architecture, channels, lambda n, rng: rng.normal(0.22, 0.02, n) + rng.exponential(0.025, n), rng
    )


def switching(
    family: Callable[[Architecture, Generator], System], rule: str, share: float, rng: Generator
) -> System:
    """One person's channels, in parallel on a `share` of trials and in series on the rest."""
    seed = rng.integers(2**32)
    serial, parallel = (
        family(f"{kind}_{rule}", np.random.default_rng(seed)) for kind in ("serial", "parallel")
    )

    def draw(cell: Cell, n: int, rng: Generator) -> Array:
        return np.where(rng.random(n) < share, parallel.sample(cell, n, rng), serial.sample(cell, n, rng))

    return System({cell: Sampled(partial(draw, cell)) for cell in SIC_CELLS}, serial.rule)
