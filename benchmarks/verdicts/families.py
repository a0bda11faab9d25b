"""Families of simulated participants. Each gives a new participant of the named architecture."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from scipy.special import gammainc, gammaincc

from benchmarks.verdicts import trialwise
from sftlab.core.architectures import Architecture
from sftlab.core.cells import SIC_CELLS, Array
from sftlab.core.simulation.processes import Either, Gamma, Normal, Process, Sum, Wald
from sftlab.core.simulation.systems import SYSTEMS, System, factorial

Family = Callable[[Architecture, Generator], System]


@dataclass(frozen=True)
class Framed(Process):
    """RTs recorded to the nearest frame of a 60 Hz screen. The truth is the unrounded distribution."""

    process: Process

    def tails(self, t: Array) -> tuple[Array, Array]:
        return self.process.tails(t)

    def sample(self, n: int, rng: Generator) -> Array:
        return np.round(self.process.sample(n, rng) * 60) / 60


@dataclass(frozen=True)
class Ballistic(Process):
    """The time to reach `threshold` at a steady rate that is gamma, with this `shape`, over trials."""

    threshold: float
    shape: float

    def tails(self, t: Array) -> tuple[Array, Array]:
        return gammaincc(self.shape, self.threshold / t), gammainc(self.shape, self.threshold / t)

    def sample(self, n: int, rng: Generator) -> Array:
        return self.threshold / rng.gamma(self.shape, 1, n)


def battery(architecture: Architecture, rng: Generator) -> System:
    """Wald channels (threshold 1, noise SD 0.8, drift 3 or 6) and a base time of 250 ± 20 ms."""
    return SYSTEMS[architecture]


def _wald(
    rng: Generator, low: tuple[float, float], gain: tuple[float, float], noise: float
) -> tuple[Wald, Wald]:
    drift = rng.uniform(*low)
    return Wald(1, drift, noise), Wald(1, drift * rng.uniform(*gain), noise)


def unequal(architecture: Architecture, rng: Generator) -> System:
    """Wald channels of different speeds, an uneven serial OR choice, and a base time SD of 20 to 50 ms."""
    noise, share = rng.uniform(0.6, 1.1), rng.uniform(0.25, 0.75)
    system = factorial(
        architecture, _wald(rng, (2, 3), (1.7, 2.5), noise), _wald(rng, (3, 4.5), (1.4, 2), noise)
    )
    system = system.map(lambda _, cell: replace(cell, share=share) if isinstance(cell, Either) else cell)
    return system.after(Normal(0.3, rng.uniform(0.02, 0.05)))


def weak(architecture: Architecture, rng: Generator) -> System:
    """High salience raises a Wald channel's drift by only 20 to 45%."""
    channels = (_wald(rng, (3, 4), (1.2, 1.45), 0.8) for _ in range(2))
    return factorial(architecture, next(channels), next(channels)).after(Normal(0.25, 0.03))


def _counters(architecture: Architecture, rng: Generator) -> System:
    counts, rate, gain = int(rng.integers(3, 9)), rng.uniform(2.5, 4), rng.uniform(1.7, 2.4)
    channel = Gamma(counts, counts * rate), Gamma(counts, counts * rate * gain)
    return factorial(architecture, channel, channel).after(Normal(0.22, 0.025))


def contaminated(architecture: Architecture, rng: Generator) -> System:
    """Poisson counters, with 0.5 to 3% of trials replaced by guesses and lapses (exponential, mean 1 s)."""
    share = rng.uniform(0.005, 0.03)
    return _counters(architecture, rng).map(lambda _, cell: Either(Gamma(1, 1), cell, share))


def framed(architecture: Architecture, rng: Generator) -> System:
    """Wald channels, with RTs rounded to 16.7 ms."""
    channel = _wald(rng, (2.5, 3.5), (1.7, 2.2), 0.8)
    return (
        factorial(architecture, channel, channel).after(Normal(0.25, 0.02)).map(lambda _, cell: Framed(cell))
    )


def ballistic(architecture: Architecture, rng: Generator) -> System:
    """Ballistic accumulators and an ex-Gaussian base time."""
    low = rng.uniform(7, 12, 2)
    rates = np.column_stack([low, low * rng.uniform(1.5, 2, 2)])
    threshold = 0.3 * low.mean()
    first, second = (tuple(Ballistic(threshold, rate) for rate in channel) for channel in rates)
    system = factorial("parallel_or" if architecture == "coactive" else architecture, first, second)
    if architecture == "coactive":
        summed = {(i, j): Ballistic(threshold, rates[0, i - 1] + rates[1, j - 1]) for i, j in SIC_CELLS}
        system = system.map(summed.get)
    return system.after(Sum(Normal(0.2, 0.015), Gamma(1, 50)))


FAMILIES: dict[str, Family] = {
    "open battery": battery,
    "unequal channels": unequal,
    "weak manipulation": weak,
    "contaminants": contaminated,
    "frame-rounded": framed,
    "ballistic": ballistic,
}
"""Those whose true curves are known."""

DEVELOPED = FAMILIES | {
    "shared attention": trialwise.attention,
    "variable base time": trialwise.slow_hands,
    "log-normal": trialwise.log_normal,
    "linear ballistic": trialwise.linear_ballistic,
    "wavering counters": trialwise.wavering_counters,
}
"""Those that the process models were developed on, with the `deciders` of that name."""
