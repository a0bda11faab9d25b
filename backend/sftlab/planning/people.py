"""Described participants: their trials, and what is true of them. Times are in seconds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from numpy.random import Generator

from sftlab.analysis.observed import Fitted, Kept, Observed
from sftlab.analysis.participant.race import QUANTILES, Race
from sftlab.analysis.participant.verdicts.judge import capacities
from sftlab.analysis.records.findings import CapacityFinding
from sftlab.core import support
from sftlab.core.cells import SIC_CELLS, Array, Cell
from sftlab.core.distribution import Distribution, mix
from sftlab.core.simulation.effects import Effects, effects_of, with_capacity_times
from sftlab.core.simulation.systems import System
from sftlab.core.terms import POOLED
from sftlab.models.hazard.smooth.model import approximate_fit
from sftlab.planning.plans import ExpectedCurve

DRAWS = 400
_MANY = 20_000


def quick_fit(observed: Observed, rng: Generator) -> Fitted:
    return Kept(approximate_fit(observed.to_fit, DRAWS, rng) if observed.to_fit else {})


class _Known(Distribution):
    """A true distribution as a posterior of one draw."""

    def __init__(self, truth: Distribution) -> None:
        self._truth = truth

    def cumulative_hazard(self, t: Array) -> Array:
        return self._truth.cumulative_hazard(t)[None]


@dataclass(frozen=True)
class Truth:
    """`capacity` has the exact coefficient, and `excess` is over Miller's bound at each early quantile."""

    capacity: CapacityFinding
    effects: Effects
    excess: Array | None
    curves: list[ExpectedCurve]


@dataclass(frozen=True, eq=False)
class Person:
    """`system` has their RTs in eight cells. They never err."""

    system: System

    def observe(self, trials: int, rng: Generator) -> Observed:
        return Observed(self.system.experiment(trials, rng), self.system.rule, seed=int(rng.integers(2**31)))

    @cached_property
    def truth(self) -> Truth:
        """The exact distributions, measured at the times that a very long sitting would choose."""
        observed = self.observe(_MANY, np.random.default_rng(0))
        known = {cell: _Known(self.system.truth(cell)) for cell in observed.to_fit}
        (capacity,), race = filter(None, capacities(observed, known)), Race.of(observed)
        return Truth(
            capacity,
            effects_of([observed.cells[cell].correct_rt for cell in SIC_CELLS]),
            race.at(race.times(QUANTILES)).excess if race else None,
            expected_curves(observed, known),
        )

    def with_capacity_times(self, factor: float) -> Person:
        return replace(self, system=with_capacity_times(self.system, factor))


def expected_curves(observed: Observed, fitted: Fitted) -> list[ExpectedCurve]:
    """The median SIC and pooled capacity, in ms."""
    curves = []
    for term in observed.terms:
        if term.function == "sic" or (term.function in observed.capacities and term.cell == POOLED):
            reading = observed.readings(term.function)[0]
            drawn, t = observed.drawn(reading, fitted), support.times(term, reading.cells)
            # A few lapses must not stretch the axis.
            start, end = support.trusted_range([reading.cells[c] for pool in term.pools for c in pool])
            t = np.linspace(max(start, t[0]), min(end, t[-1]), len(t)) if len(t) else t
            value = np.median(term.evaluate(t, partial(_pooled, drawn.cells), drawn.guesses), axis=0)
            kept = np.isfinite(value)
            curves.append(
                ExpectedCurve(
                    function=term.function, time=(1000 * t[kept]).tolist(), value=value[kept].tolist()
                )
            )
    return curves


def _pooled(cells: Fitted, pool: Sequence[Cell]) -> Distribution:
    return mix([cells[cell] for cell in pool])
