"""One participant's trials as every analysis sees them: at one speed, with errors read as the task asks."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np

from sftlab.core import chance, guessing, outcomes, sequence
from sftlab.core.cells import Cell, Cells, Rule, Sample, estimable
from sftlab.core.distribution import Distribution
from sftlab.core.drift import Drift
from sftlab.core.functionals import FUNCTIONALS
from sftlab.core.guessing import Law
from sftlab.core.outcomes import Treatment
from sftlab.core.practice import Practice
from sftlab.core.tasks import RULE_OF, Task, possible_tasks
from sftlab.core.terms import CAPACITY_OF, Term, terms
from sftlab.core.unfinished import rare_responses, with_errors, with_open_tail

CAPACITY_IN: dict[Task, str] = {
    "detection": "c_or",
    "choice": "c_or",
    "exhaustive": "c_and",
    "conjunction": "c_no",
    "identification": "c_id",
}

_LAWS: dict[Rule | None, Law] = {"and": "exhaustive", "stst": "stst"}


Fitted = Mapping[Cell, Distribution]
"""Posterior draws for each cell that has enough correct responses."""


class Kept(dict[Cell, Distribution]):
    """Draws that keep what one `Observed` derives from them, for a piece of work that asks many times."""

    def __init__(self, fitted: Fitted) -> None:
        super().__init__(fitted)
        self.derived: dict[Hashable, Any] = fitted.derived if isinstance(fitted, Kept) else {}


def once[Value](fitted: Fitted, name: Hashable, derive: Callable[[], Value]) -> Value:
    known: dict[Hashable, Value] = fitted.derived if isinstance(fitted, Kept) else {}
    if name not in known:
        known[name] = derive()
    return known[name]


def _law(function: str) -> Law:
    return (
        "resilience" if function.startswith("resilience") else _LAWS.get(FUNCTIONALS[function].rule, "race")
    )


@dataclass(frozen=True)
class Reading:
    """The cells under one `task`, each by its treatment.

    The responses of `guesses` are the false alarms that the `law` has to allow for.
    """

    task: Task | None
    treatments: dict[Cell, Treatment]
    cells: Cells
    law: Law = "race"
    guesses: Sample | None = None

    @property
    def name(self) -> tuple[Task | None, Law]:
        return self.task, self.law


@dataclass(frozen=True)
class Drawn:
    """The posterior of a reading."""

    cells: Fitted
    guesses: Distribution | None = None


@dataclass(frozen=True)
class Observed:
    """`recorded` are the trials as they were read. `errors` says how a model is fitted to them.

    Of the tasks that are possible, curves are shown under the `preferred` one.
    """

    recorded: Cells
    rule: Rule | None = None
    task: Task | None = None
    practice: Practice | None = None
    errors: Literal["omit", "censor"] = "omit"
    seed: int = 1
    preferred: Task | None = None
    drift: Drift | None = None
    _readings: dict[Hashable, Reading] = field(default_factory=dict, init=False, repr=False, compare=False)

    @cached_property
    def by_session(self) -> Cells:
        """Every cell, at the speed of the average session."""
        return self.practice.undone(self.recorded) if self.practice else self.recorded

    @cached_property
    def cells(self) -> Cells:
        """The same, with drift divided out too."""
        return self.drift.undone(self.by_session) if self.drift else self.by_session

    @property
    def is_adjusted(self) -> bool:
        return bool(self.drift or (self.practice and self.practice.adjusts))

    @cached_property
    def tasks(self) -> list[Task]:
        """The one declared, or those that the design may have had."""
        if self.rule == "stst":
            return []
        return [self.task] if self.task else possible_tasks(self.rule, self.recorded)

    @property
    def capacities(self) -> list[str]:
        """The coefficient to judge, or two if the task is open and decides between them."""
        if self.tasks:
            return list(dict.fromkeys(CAPACITY_IN[task] for task in self.tasks))
        return [CAPACITY_OF[self.rule]] if self.rule else []

    def allows(self, function: str) -> bool:
        """False if the function would compare cells that call for different responses under every task."""
        functional = FUNCTIONALS[function]
        base = functional.base or function
        if functional.of_no:
            return "conjunction" in self.tasks
        if self.task == "identification":
            return functional.rule is None or base == "c_id"
        if functional.rule is None or base == "conflict_contrast":
            return True
        if "conjunction" in self.tasks:
            return functional.rule == "and" and "exhaustive" in self.tasks
        return base != "c_id" or self.task in (None, "exhaustive")

    @cached_property
    def terms(self) -> list[Term]:
        return [term for term in terms(estimable(self.cells), self.task) if self.allows(term.function)]

    def readings(self, function: str = "survivor") -> list[Reading]:
        """Those under which a function has to be judged; it is shown under the first.

        A cell's own curves, and the SIC, are those of correct responses unless a task is declared.
        """
        functional = FUNCTIONALS[function]
        tasks: list[Task | None] = [None]
        if self.rule == "stst":
            pass
        elif functional.of_no or (functional.rule == "or" and "conjunction" in self.tasks):
            tasks = ["conjunction"]
        elif functional.rule is None or (self.task and RULE_OF[self.task] == functional.rule):
            tasks = [self.task]
        elif functional.rule == "or":
            tasks = [*sorted(possible_tasks("or", ()), key=lambda task: task != self.preferred)]
        return [self.reading(task, _law(function)) for task in tasks]

    def reading(self, task: Task | None, law: Law = "race") -> Reading:
        if task not in self._readings:
            self._readings[task] = self._read(task)
        if (task, law) not in self._readings:
            guesses = self.false_alarms(task, law, None if task == "choice" else self.horizon)
            self._readings[task, law] = replace(self._readings[task], law=law, guesses=guesses)
        return self._readings[task, law]

    @cached_property
    def horizon(self) -> float:
        """A time that no trial outlasts."""
        return max(float(sample.rt[-1]) for sample in self.cells.values())

    def false_alarms(self, task: Task | None, law: Law, horizon: float | None) -> Sample | None:
        return guessing.false_alarms(self.cells, task, law, horizon)

    def _read(self, task: Task | None) -> Reading:
        usable = estimable(self.cells)
        how: dict[Cell, Treatment] = {
            cell: "censor" if self.errors == "censor" else outcomes.treatment(task, cell) for cell in usable
        }
        return Reading(
            task, how, {c: outcomes.treated(each, how[c], self.horizon) for c, each in usable.items()}
        )

    @property
    def to_fit(self) -> Cells:
        """What a model is given. One fit serves every task, since errors can be brought in afterwards."""
        return self.reading(None).cells

    def _treated(self, cell: Cell, how: Treatment, draws: Distribution) -> Distribution:
        rng = np.random.default_rng([self.seed, *(level + 2 for level in cell)])
        draws = with_open_tail(draws, self.to_fit[cell], rng)
        return with_errors(draws, self.cells[cell], how, rng) if self.errors == "omit" else draws

    def drawn(self, reading: Reading, fitted: Fitted) -> Drawn:
        if not fitted:
            return Drawn(fitted)
        cells = {}
        for cell, draws in fitted.items():
            how = reading.treatments[cell]
            cells[cell] = once(fitted, (cell, how), partial(self._treated, cell, how, draws))
        if reading.guesses is None:
            return Drawn(cells)
        guesses = partial(rare_responses, reading.guesses, draws, np.random.default_rng(self.seed))
        return Drawn(cells, once(fitted, ("guesses", reading.name), guesses))

    @cached_property
    def at_chance(self) -> bool:
        return not chance.is_exceeded(self.recorded, self.tasks)

    @cached_property
    def repeated(self) -> Observed | None:
        """The trials that had the targets of the trial before, if the order is known and they are enough."""
        cells = sequence.repeats(self.cells)
        return replace(self, recorded=cells, practice=None, drift=None) if cells else None

    @property
    def is_errorless(self) -> bool:
        """Then all readings are the same."""
        return not any(sample.error.any() for sample in self.recorded.values())
