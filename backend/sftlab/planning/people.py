"""Simulated participants: their trials, and what is true of them. Times are in seconds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
from numpy.random import Generator

from sftlab.analysis.observed import Fitted, Observed
from sftlab.analysis.participant.race import QUANTILES, Race
from sftlab.analysis.participant.verdicts.architecture import judge_architecture
from sftlab.analysis.participant.verdicts.capacity import judge_capacity
from sftlab.analysis.participant.verdicts.contrast import sic_draws
from sftlab.analysis.participant.verdicts.judge import judge
from sftlab.analysis.records.architecture import RULE
from sftlab.analysis.records.findings import CapacityFinding, Finding, nearest_to_unlimited
from sftlab.core import outcomes, support
from sftlab.core.architectures import Candidate
from sftlab.core.cells import SIC_CELLS, Array, Cell, Sample
from sftlab.core.distribution import Distribution, mix
from sftlab.core.keys import Key
from sftlab.core.simulation.effects import Effects, effects_of, with_capacity_times
from sftlab.core.simulation.processes import Process
from sftlab.core.simulation.systems import System
from sftlab.core.tasks import Task
from sftlab.core.terms import POOLED
from sftlab.models.hazard.smooth.model import approximate_fit
from sftlab.planning.plans import ExpectedCurve
from sftlab.planning.reshaping import Tabulated

DRAWS = 400
_MANY = 20_000


def judged(key: Key, observed: Observed, rng: Generator, four_alone: bool = False) -> tuple[Finding, Fitted]:
    """With `four_alone`, the task and the other cells are no evidence on architecture."""
    fitted = approximate_fit(observed.to_fit, DRAWS, rng) if observed.to_fit else {}
    verdict = judge_architecture(replace(observed, task=None) if four_alone else observed, RULE)
    return judge(key, observed, fitted, verdict), fitted


@dataclass(frozen=True, eq=False)
class Habits:
    """What a pilot's cell has besides correct RTs.

    `size` is its trials for each one in a cell with both targets. A trial is stopped at one of `limits`, or
    never, with `chances`; it is `cut` if it is still known to have been correct.
    """

    size: float
    error_rate: float
    error_rts: Array
    limits: Array
    chances: Array
    cut: bool

    @classmethod
    def of(cls, sample: Sample, size: float) -> Habits:
        """The limits have the Kaplan-Meier distribution in which responses are what censors."""
        sample = outcomes.settled(sample)
        rest = sample.only(~sample.error)
        running = np.cumprod(1 - 1 / np.arange(len(rest.rt), 0, -1)[rest.timeout])
        return cls(
            size,
            float(sample.error.mean()),
            sample.rt[sample.error],
            np.append(rest.rt[rest.timeout], np.inf),
            -np.diff(running, prepend=1, append=0),
            bool(2 * rest.cut.sum() > rest.timeout.sum()),
        )

    def sample(self, correct: Process, trials: int, rng: Generator) -> Sample:
        n = max(round(trials * self.size), 1)
        rt, limit = correct.sample(n, rng), rng.choice(self.limits, n, p=self.chances)
        error = rng.random(n) < self.error_rate
        timeout, rt = (rt > limit) & ~error, np.minimum(rt, limit)
        rt[error] = rng.choice(self.error_rts, error.sum())
        return Sample.of(rt, ~error & (~timeout | self.cut), timeout)


class _Known(Distribution):
    """A true distribution as a posterior of one draw."""

    def __init__(self, truth: Distribution) -> None:
        self._truth = truth

    def cumulative_hazard(self, t: Array) -> Array:
        return self._truth.cumulative_hazard(t)[None]


@dataclass(frozen=True)
class Truth:
    """`capacities` has the exact coefficient under each task that is possible. `curves` are in ms.

    `excess` is over Miller's bound at each early quantile. Each is None where the cells do not give it.
    """

    capacities: list[CapacityFinding]
    effects: Effects | None
    mic: float | None
    excess: Array | None
    curves: list[ExpectedCurve]

    @property
    def capacity(self) -> float | None:
        """None if it is open which coefficient applies."""
        if len({each.function for each in self.capacities}) != 1:
            return None
        return nearest_to_unlimited(self.capacities).summary.median


@dataclass(frozen=True, eq=False)
class Person:
    """Someone like the pilot's participant `subject`. `system` has their correct RTs.

    `architectures` holds the right verdict, is empty if they follow none, and is None if that is unknown.
    With `four_alone`, their task and other cells are no evidence on it.
    """

    subject: str
    system: System
    architectures: frozenset[Candidate] | None
    task: Task | None = None
    habits: Mapping[Cell, Habits] = field(default_factory=dict)
    four_alone: bool = False

    def observe(self, trials: int, rng: Generator) -> Observed:
        system = self.system
        cells = {cell: own.sample(system.truth(cell), trials, rng) for cell, own in self.habits.items()}
        seed = int(rng.integers(2**31))
        return Observed(cells or system.experiment(trials, rng), system.rule, self.task, seed=seed)

    def run(self, key: Key, trials: int, rng: Generator) -> Finding:
        """One sitting, judged as a real one is."""
        return judged(key, self.observe(trials, rng), rng, self.four_alone)[0]

    @cached_property
    def truth(self) -> Truth:
        """The exact distributions, measured at the times that a very long sitting would choose."""
        size = len(self.system.cells) / sum(own.size for own in self.habits.values()) if self.habits else 1
        observed = self.observe(round(_MANY * min(size, 1)), np.random.default_rng(0))
        known = {cell: _Known(self.system.truth(cell)) for cell in observed.to_fit}
        capacities = [
            found
            for function in observed.capacities
            for reading in observed.readings(function)
            if (found := judge_capacity(reading, observed.drawn(reading, known), function))
        ]
        effects = mic = None
        if set(SIC_CELLS) <= set(known):
            effects = effects_of([observed.cells[cell].correct_rt for cell in SIC_CELLS])
            t, curve = sic_draws(observed.to_fit, known)
            mic = float(np.trapezoid(curve[0], t))
        race = Race.of(observed)
        excess = race.at(race.times(QUANTILES)).excess if race else None
        return Truth(capacities, effects, mic, excess, _curves(observed, known))

    def with_capacity_times(self, factor: float, function: str) -> Person:
        def tabulated(cell: Cell, process: Process) -> Process:
            was = self.system.truth(cell)
            return (
                Tabulated(was.times, process.tails(was.times)[0]) if isinstance(was, Tabulated) else process
            )

        return replace(self, system=with_capacity_times(self.system, factor, function).map(tabulated))

    def with_capacity(self, capacity: float) -> Person:
        if not (found := self.truth.capacities):
            return self
        return self.with_capacity_times(capacity / found[0].summary.median, found[0].function)


def _curves(observed: Observed, known: Fitted) -> list[ExpectedCurve]:
    curves = []
    for term in observed.terms:
        if term.function == "sic" or (term.function in observed.capacities and term.cell == POOLED):
            reading = observed.readings(term.function)[0]
            drawn, t = observed.drawn(reading, known), support.times(term, reading.cells)
            # A few lapses must not stretch the axis.
            start, end = support.trusted_range([reading.cells[c] for pool in term.pools for c in pool])
            t = np.linspace(max(start, t[0]), min(end, t[-1]), len(t)) if len(t) else t
            value = term.evaluate(t, partial(_pooled, drawn.cells), drawn.guesses)[0]
            kept = np.isfinite(value)
            curves.append(
                ExpectedCurve(
                    function=term.function, time=(1000 * t[kept]).tolist(), value=value[kept].tolist()
                )
            )
    return curves


def _pooled(cells: Fitted, pool: Sequence[Cell]) -> Distribution:
    return mix([cells[cell] for cell in pool])
