"""People like those of a pilot: each has one participant's fitted distributions, errors, limits and task.

Fitted curves carry the pilot's noise, which a larger study would take for real. So a person obeys one
architecture, but for the misfit that noise cannot explain, and capacities are drawn together until they vary
only as much as the true ones do.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from sftlab.analysis.group import measures
from sftlab.analysis.group.estimates import judge_groups
from sftlab.analysis.observed import Fitted, Observed
from sftlab.analysis.participant.race import Race
from sftlab.analysis.records.architecture import RULE
from sftlab.analysis.records.findings import Finding
from sftlab.analysis.records.study import MIN_PARTICIPANTS
from sftlab.analysis.result import Result
from sftlab.core import practice
from sftlab.core.architectures import ARCHITECTURES, CANDIDATES, Architecture, Candidate
from sftlab.core.cells import SIC_CELLS, Array, Cell, Cells, Sample
from sftlab.core.keys import Key
from sftlab.core.simulation.effects import Effects, effects_of
from sftlab.core.simulation.systems import System
from sftlab.core.support import quantile_times, trusted_range
from sftlab.core.terms import Term
from sftlab.data.dataset import PER_SECOND, Dataset
from sftlab.models.hazard.posterior import seconds
from sftlab.planning import scoring
from sftlab.planning.people import Habits, Person, judged
from sftlab.planning.plans import VERDICTS, PilotSummary
from sftlab.planning.reshaping import (
    SHARES,
    Tables,
    Tabulated,
    beyond_noise,
    misfit_draws,
    obeying,
    real_part,
    with_salience,
)
from sftlab.planning.steadying import LogCapacity, corrections, steadied
from sftlab.progress import Progress

MOST_PEOPLE = 100
"""Of a larger pilot, a random sample of this many stands for the rest."""


def _has_sic(observed: Observed) -> bool:
    return set(SIC_CELLS) <= set(observed.to_fit)


def _can_serve(observed: Observed) -> bool:
    judgeable = ("sic", *observed.capacities)
    return any(term.function in judgeable for term in observed.terms) or Race.of(observed) is not None


def usable_conditions(dataset: Dataset) -> list[str]:
    """Those in which somebody has the cells for a verdict or for the race model; those with an SIC first."""
    with_sic: dict[str, bool] = {}
    for (_, name), cells in dataset.with_slow.items():
        observed = Observed(cells, dataset.rule(name), dataset.task(name))
        if not with_sic.get(name) and _can_serve(observed):
            with_sic[name] = _has_sic(observed)
    return sorted((name for name in dataset.conditions if name in with_sic), key=lambda n: not with_sic[n])


def _trials(cells: Cells) -> float:
    """The mean number in the cells with most targets."""
    targets = {cell: sum(level > 0 for level in cell) for cell in cells}
    return float(np.mean([len(cells[cell].rt) for cell in cells if targets[cell] == max(targets.values())]))


def _without_strays(fitted: Tabulated, sample: Sample) -> Tabulated:
    """Every fit allows for a few anticipations and lapses. Those far beyond the cell's own trials are not
    simulated: they would be the same in every cell, and so look like limited capacity at the ends."""
    first, median, last = np.quantile(sample.correct_rt, [0, 0.5, 1])
    start, end = fitted.tails(np.array([first - (median - first) / 3, last + (last - median)]))[0]
    end = 1 if sample.timeout.any() else end
    return Tabulated(fitted.times, ((fitted.shares - start) / (end - start)).clip(0, 1))


@dataclass(frozen=True)
class _Model:
    """One participant of the pilot, in seconds and at the speed of their average session."""

    observed: Observed
    finding: Finding
    fitted: Fitted

    @property
    def best(self) -> Candidate | None:
        return self.finding.architecture.best if self.finding.architecture else None

    @cached_property
    def _times(self) -> Array:
        samples = list(self.observed.to_fit.values())
        last = max(sample.rt[-1] for sample in self.observed.cells.values())
        start, end = trusted_range(samples)
        early, late = np.linspace(start / 10, start, 10), np.geomspace(end, 2 * max(last, end), 40)
        return np.unique([*early, *np.linspace(start, end, 200), *quantile_times(samples, SHARES), *late])

    def _cdfs(self, *, with_errors: bool) -> dict[Cell, Array]:
        observed = self.observed
        reading = observed.readings("sic")[0] if with_errors else observed.reading(None)
        drawn = observed.drawn(reading, self.fitted).cells
        return {
            cell: np.median(draws.cdf(self._times), axis=0).astype(float) for cell, draws in drawn.items()
        }

    @cached_property
    def _correct(self) -> dict[Cell, Tabulated]:
        """A cell with too few correct responses for a fit keeps its own times."""
        cells = {
            cell: _without_strays(Tabulated(self._times, cdf), self.observed.to_fit[cell])
            for cell, cdf in self._cdfs(with_errors=False).items()
        }
        for cell, sample in self.observed.cells.items():
            if cell not in cells:
                rt = np.where(sample.timeout, 2 * sample.rt[-1], sample.rt)
                rt = rt if sample.error.all() else rt[~sample.error]
                cells[cell] = Tabulated(np.quantile(rt, SHARES), SHARES)
        return cells

    @cached_property
    def _seen(self) -> dict[Cell, Tabulated]:
        correct = self._cdfs(with_errors=False)
        return {
            cell: Tabulated(self._times, (cdf + 1e-9) / (correct[cell] + 1e-9))
            for cell, cdf in self._cdfs(with_errors=True).items()
        }

    @cached_property
    def _habits(self) -> dict[Cell, Habits]:
        cells = self.observed.cells
        return {cell: Habits.of(sample, len(sample.rt) / _trials(cells)) for cell, sample in cells.items()}

    def _is_contradicted(self, architecture: Architecture) -> bool:
        """By cells other than the four, which a change to those four would not mend."""
        found = self.finding.architecture
        return bool(self.observed.task and found and architecture not in found.compatible)

    @cached_property
    def misfit(self) -> Array:
        """Under their best architecture, which must be one of the five."""
        assert self.best and self.best != "mixture"
        reading = self.observed.readings("sic")[0]
        return misfit_draws(self.best, reading.cells, self.observed.drawn(reading, self.fitted).cells)

    @cached_property
    def log_capacity(self) -> LogCapacity | None:
        found = self.finding.cautious_capacity
        return LogCapacity.of(self.observed, self.fitted, found.function) if found else None

    def person(
        self, architecture: Candidate | None, salience: float, kept: float, change: Array | None
    ) -> Person:
        """`kept` is the part of the SIC's misfit that stays, and `change` is to the log of capacity."""
        law = architecture if architecture != "mixture" and _has_sic(self.observed) else None
        alone = bool(law and self._is_contradicted(law))
        whole: Tables = dict.fromkeys(SIC_CELLS, Tabulated(np.zeros(1), np.ones(1)))

        def lawful(cells: Tables) -> Tables:
            return obeying(law, cells, whole if alone else self._seen, kept) if law else cells

        cells = lawful(self._correct)
        if self.log_capacity and change is not None:
            cells = steadied(cells, self._correct, self.log_capacity, change)
        if salience != 1:
            cells = lawful(
                with_salience(self._correct | {c: cells[c] for c in cells if c not in SIC_CELLS}, salience)
            )
        right = frozenset(filter(None, [architecture])) if _has_sic(self.observed) else None
        system = System(cells, self.observed.rule)
        return Person(self.finding.subject, system, right, self.observed.task, self._habits, alone)


@dataclass(frozen=True)
class Pilot:
    """One condition of a finished analysis.

    It is fitted again as the simulated people will be, so it may have had any model or none.
    """

    result: Result
    condition: str
    models: list[_Model]

    @classmethod
    def of(cls, result: Result, condition: str, seed: int, progress: Progress) -> Pilot:
        dataset, models = result.dataset, list[_Model]()
        # The same order in every condition, so that a sample has the same people in each.
        order = np.random.default_rng(seed).permutation(len(dataset.subjects))
        keys = [key for i in order if (key := Key(dataset.subjects[i], condition)) in dataset.with_slow]
        rng = np.random.default_rng(seed)
        for key in keys:
            progress("Fitting the pilot", len(models) / min(len(keys), MOST_PEOPLE))
            cells = dataset.with_slow[key]
            speed = practice.estimate(cells, adjust=result.options.sessions == "adjust")
            steady = Observed(cells, practice=speed).cells
            observed = Observed(
                {
                    c: replace(each, rt=seconds(each.rt, PER_SECOND[dataset.unit]))
                    for c, each in steady.items()
                },
                dataset.rule(condition),
                dataset.task(condition),
            )
            if _can_serve(observed):
                models.append(_Model(observed, *judged(key, observed, rng)))
            if len(models) == MOST_PEOPLE:
                break
        return cls(result, condition, models)

    def summary(self, name: str) -> PilotSummary:
        own = [self.result.finding(*model.finding.key) for model in self.models]
        verdicts = VERDICTS if self.result.posterior else ()
        return PilotSummary(
            name=name,
            participants=len(own),
            trials=round(np.median([_trials(model.observed.cells) for model in self.models])),
            accuracy=np.mean([model.finding.accuracy for model in self.models]),
            task=self.result.dataset.task(self.condition),
            conclusive={v: sum(scoring.said(found, v) is not None for found in own) for v in verdicts},
        )

    @property
    def effects(self) -> list[Effects]:
        usable = (model.observed for model in self.models if _has_sic(model.observed))
        return [effects_of([each.cells[cell].correct_rt for cell in SIC_CELLS]) for each in usable]

    @property
    def leaves_task_open(self) -> bool:
        return any(model.finding.open_tasks for model in self.models)

    @cached_property
    def _prevalence(self) -> dict[Candidate, float]:
        (group,) = judge_groups([model.finding for model in self.models], RULE, 1)
        return dict.fromkeys(CANDIDATES, 1.0) | {p.architecture: p.share.median for p in group.prevalence}

    def _architectures(self, model: _Model, count: int, rng: Generator) -> list[Candidate | None]:
        """Those that the pilot leaves open, as often as their support and their prevalence together say."""
        found = model.finding.architecture
        if not found or not (left := [name for name in ARCHITECTURES if name in found.compatible]):
            return [model.best] * count
        weights = np.cumsum([found.weights[name] * self._prevalence[name] + 1e-12 for name in left])
        return [
            left[i] for i in weights.searchsorted((np.arange(count) + rng.random()) / count * weights[-1])
        ]

    def _kept(self, model: _Model, architecture: Candidate | None) -> float:
        """Real people follow no law exactly.

        But a misfit stays only under the architecture that fits best.
        """
        if architecture is None or architecture == "mixture" or model.best != architecture:
            return 0
        return real_part([each.misfit for each in self.models if each.best == architecture])

    @cached_property
    def _changes(self) -> dict[Key, Array]:
        """To the course of each one's log capacity, judged among those who have the same cells."""
        alike: dict[tuple[Term, ...], dict[Key, LogCapacity]] = {}
        for model in self.models:
            if own := model.log_capacity:
                alike.setdefault(tuple(own.terms), {})[model.finding.key] = own
        return {
            key: change
            for people in alike.values()
            for key, change in zip(people, corrections(list(people.values())), strict=True)
        }

    def _without_noise(self) -> Iterator[tuple[Key, float]]:
        """The factors on capacity that take its sampling variance out of the variance between people."""
        for measure in measures.capacity([model.finding for model in self.models]):
            if len(measure.values) >= MIN_PARTICIPANTS:
                value, error = np.transpose(list(measure.values.values()))
                kept = beyond_noise(value.var(ddof=1) / np.mean(error**2), len(value) - 1)
                yield from zip(measure.values, np.exp((kept - 1) * (value - value.mean())), strict=True)

    def people(
        self, architecture: Architecture | None, capacity: float | None, seed: int, salience: float = 1
    ) -> list[Person]:
        """Equally common kinds of people, as many for each participant, who take turns."""
        rng, factors, each = np.random.default_rng(seed), dict(self._without_noise()), []
        count = max(MOST_PEOPLE // len(self.models), 1)
        for model in self.models:
            names = [architecture] * count if architecture else self._architectures(model, count, rng)
            made = {}
            for name in dict.fromkeys(names):
                person, found = (
                    model.person(
                        name, salience, self._kept(model, name), self._changes.get(model.finding.key)
                    ),
                    model.finding.cautious_capacity,
                )
                if found and model.finding.key in factors:
                    person = person.with_capacity_times(factors[model.finding.key], found.function)
                made[name] = person
            each.append([made[names[i]] for i in rng.permutation(count)])
        people = [person for turn in zip(*each, strict=True) for person in turn]
        if capacity and (own := [found[0] for person in people if (found := person.truth.capacities)]):
            factor = capacity / np.exp(np.mean([np.log(found.summary.median) for found in own]))
            moved = {person: person.with_capacity_times(factor, own[0].function) for person in people}
            return [moved[person] for person in people]
        return people
