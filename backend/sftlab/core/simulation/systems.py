"""Simulated participants with known curves: the five architectures and the models of Houpt et al. (2016)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from numpy.random import Generator

from sftlab.core.architectures import ARCHITECTURES, Architecture
from sftlab.core.cells import SIC_CELLS, Array, Cell, Rule, Sample
from sftlab.core.simulation.processes import (
    Either,
    First,
    Gamma,
    Last,
    LogNormal,
    Normal,
    Process,
    Sum,
    Wald,
    Weibull,
)
from sftlab.errors import InputError

Channel = tuple[Process, Process]
"""A channel's finishing time at low and at high salience."""


@dataclass(frozen=True)
class System:
    """The true RT distribution of each cell, in seconds."""

    cells: Mapping[Cell, Process]
    rule: Rule | None

    def truth(self, cell: Cell) -> Process:
        return self.cells[cell]

    def sample(self, cell: Cell, n: int, rng: Generator) -> Array:
        return self.cells[cell].sample(n, rng)

    def experiment(self, trials: int, rng: Generator) -> dict[Cell, Sample]:
        return {cell: Sample.of(self.sample(cell, trials, rng)) for cell in self.cells}

    def map(self, change: Callable[[Cell, Process], Process]) -> System:
        return System({cell: change(cell, process) for cell, process in self.cells.items()}, self.rule)

    def after(self, base: Process) -> System:
        """The same with time for encoding and responding added to each trial."""
        return self.map(lambda _, process: Sum(process, base))


def coactivation(a: Process, b: Process) -> Process:
    """Two channels feeding one threshold: diffusions add drifts and variances, and counters add rates."""
    if isinstance(a, Wald) and isinstance(b, Wald):
        return Wald(a.threshold, a.drift + b.drift, (a.noise**2 + b.noise**2) ** 0.5)
    if isinstance(a, Gamma) and isinstance(b, Gamma):
        return Gamma(a.shape, a.rate + b.rate)
    raise TypeError("Coactivation needs two Wald or two gamma channels.")


_COMBINE: dict[Architecture, tuple[Callable[[Process, Process], Process], Rule]] = {
    "serial_or": (Either, "or"),
    "serial_and": (Sum, "and"),
    "parallel_or": (First, "or"),
    "parallel_and": (Last, "and"),
    "coactive": (coactivation, "or"),
}


def factorial(architecture: Architecture, first: Channel, second: Channel, singles: bool = True) -> System:
    """The four redundant-target cells, and with `singles` each channel alone at both saliences."""
    combine, rule = _COMBINE[architecture]
    cells: dict[Cell, Process] = {(i, j): combine(first[i - 1], second[j - 1]) for i, j in SIC_CELLS}
    if singles:
        cells |= {(1, 0): first[0], (2, 0): first[1], (0, 1): second[0], (0, 2): second[1]}
    return System(cells, rule)


BATTERY_CHANNEL = (Wald(1, 3, 0.8), Wald(1, 6, 0.8))
BASE_TIME = Normal(0.25, 0.02)


def _study1(u: Process, v: Process, both: Process, rule: Rule = "or") -> System:
    return System({(1, 0): u, (0, 1): v, (1, 1): both}, rule)


def _study2(architecture: Architecture, first: Channel, second: Channel | None = None) -> System:
    return factorial(architecture, first, second or first, singles=False)


SYSTEMS: dict[str, System] = {
    **{name: factorial(name, BATTERY_CHANNEL, BATTERY_CHANNEL).after(BASE_TIME) for name in ARCHITECTURES},
    # Table 3.
    "study1_model1": _study1(Gamma(2, 1), Gamma(2, 1), First(Gamma(2, 1), Gamma(2, 1))),
    "study1_model2": _study1(LogNormal(0, 1), LogNormal(0, 1), LogNormal(0, 2**0.5)),
    "study1_model3": _study1(Wald(20, 1.5), Wald(20, 1.5), Wald(20, 3, 2**0.5)),
    "study1_model4": _study1(Gamma(1, 0.5), Gamma(1, 0.4), Last(Gamma(1, 0.5), Gamma(1, 0.4)), "and"),
    # Table 4.
    "study2_serial_and": _study2("serial_and", (Gamma(4, 1.5), Gamma(1, 1.5))),
    "study2_serial_or": _study2(
        "serial_or", (LogNormal(0.5, 1), LogNormal(-1.5, 1)), (LogNormal(1, 1), LogNormal(-0.5, 1))
    ),
    "study2_parallel_or": _study2("parallel_or", (Weibull(3, 6), Weibull(3, 3))),
    "study2_parallel_and": _study2("parallel_and", (Gamma(3, 0.5), Gamma(3, 1.5))),
    "study2_coactive": _study2("coactive", (Wald(20, 1.5), Wald(20, 3))),
}


def system(name: str) -> System:
    if name not in SYSTEMS:
        raise InputError(f"There is no simulated system {name!r}. Choose from {', '.join(SYSTEMS)}.")
    return SYSTEMS[name]
