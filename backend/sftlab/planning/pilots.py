"""A pilot's participants, fitted again as simulated people are judged, whatever model the pilot had."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sftlab import parallel
from sftlab.analysis.observed import Observed
from sftlab.analysis.participant.processes import Comparison
from sftlab.analysis.participant.race import Race, measured
from sftlab.analysis.participant.verdicts.architecture import compared
from sftlab.analysis.participant.verdicts.judge import judge
from sftlab.analysis.population.layout import subgroups
from sftlab.analysis.records.architecture import RULE
from sftlab.analysis.records.findings import Finding
from sftlab.analysis.records.study import RaceParticipant
from sftlab.analysis.result import Result
from sftlab.analysis.steps import steadied
from sftlab.core.cells import SIC_CELLS
from sftlab.core.keys import Key
from sftlab.core.simulation.effects import Effects, effects_of
from sftlab.data.dataset import PER_SECOND, Dataset
from sftlab.errors import InputError
from sftlab.models.hazard.posterior import seconds
from sftlab.planning import scoring
from sftlab.planning.people import expected_curves, quick_fit
from sftlab.planning.plans import VERDICTS, Choices, ExpectedCurve, PilotSummary
from sftlab.progress import Progress
from sftlab.wording import quoted

MOST_PEOPLE = 100
"""Of a larger pilot, a random sample of this many stands for the rest."""


def _has_sic(observed: Observed) -> bool:
    return set(SIC_CELLS) <= set(observed.to_fit)


def _can_serve(observed: Observed) -> bool:
    judgeable = ("sic", *observed.capacities)
    return any(term.function in judgeable for term in observed.terms) or Race.of(observed) is not None


def _groups(dataset: Dataset) -> dict[str, list[str]]:
    found = subgroups(dataset.people, dataset.subjects)
    return {f"{each.factor}={each.level}": subjects for each, subjects in found.items() if each.factor}


def choices(dataset: Dataset) -> Choices:
    """The conditions in which somebody has the cells for a verdict or for the race model, those with an SIC
    first, and the levels of the participant table."""
    with_sic: dict[str, bool] = {}
    for (_, name), cells in dataset.with_slow.items():
        observed = Observed(cells, dataset.rule(name), dataset.task(name))
        if not with_sic.get(name) and _can_serve(observed):
            with_sic[name] = _has_sic(observed)
    conditions = sorted(
        (name for name in dataset.conditions if name in with_sic), key=lambda n: not with_sic[n]
    )
    return Choices(conditions=conditions, groups=list(_groups(dataset)))


class Member(NamedTuple):
    """One participant, in seconds. `trials` is their mean number in the cells with most targets."""

    observed: Observed
    finding: Finding
    models: Comparison | None
    curves: list[ExpectedCurve]
    trials: float


def _member(result: Result, key: Key, seed: int) -> Member | None:
    dataset, per_second = result.dataset, PER_SECOND[result.dataset.unit]
    cells = {
        cell: replace(each, rt=seconds(each.rt, per_second)) for cell, each in dataset.with_slow[key].items()
    }
    if not _can_serve(observed := steadied(cells, dataset, key.condition, result.options)):
        return None
    fitted, (verdict, models) = quick_fit(observed, np.random.default_rng(seed)), compared(observed, RULE)
    targets = {cell: sum(level > 0 for level in cell) for cell in cells}
    trials = np.mean([len(cells[cell].rt) for cell in cells if targets[cell] == max(targets.values())])
    found = judge(key, observed, fitted, verdict)
    return Member(observed, found, models, expected_curves(observed, fitted), float(trials))


@dataclass(frozen=True)
class Pilot:
    """The people of one condition, or of one group in it."""

    result: Result
    condition: str
    members: list[Member]
    racers: Sequence[RaceParticipant]

    @classmethod
    def of(
        cls, result: Result, condition: str, group: str | None, seed: int, cores: int, progress: Progress
    ) -> Pilot:
        dataset, members = result.dataset, list[Member]()
        chosen = set(_groups(dataset)[group] if group else dataset.subjects)
        # The same order in every condition, so that a sample has the same people in each.
        subjects = (
            dataset.subjects[i] for i in np.random.default_rng(seed).permutation(len(dataset.subjects))
        )
        keys = [
            Key(name, condition)
            for name in subjects
            if name in chosen and (name, condition) in dataset.with_slow
        ]
        for member in parallel.each(lambda key: _member(result, key, seed), keys, cores):
            members += [member] if member else []
            progress("Fitting the pilot", len(members) / min(len(keys), MOST_PEOPLE))
            if len(members) == MOST_PEOPLE:
                break
        if not members:
            raise InputError(
                f"Nobody in the group {quoted(str(group))} has the cells for a plan in condition "
                f"{quoted(condition)}."
            )
        return cls(
            result, condition, members, measured({each.finding.key: each.observed for each in members})
        )

    def summary(self, name: str) -> PilotSummary:
        own = [self.result.finding(*each.finding.key) for each in self.members]
        verdicts = VERDICTS if self.result.posterior else ()
        return PilotSummary(
            name=name,
            participants=len(own),
            trials=round(np.median([each.trials for each in self.members])),
            accuracy=np.mean([each.finding.accuracy for each in self.members]),
            task=self.result.dataset.task(self.condition),
            conclusive={v: sum(scoring.said(found, v) is not None for found in own) for v in verdicts},
        )

    @cached_property
    def effects(self) -> Effects | None:
        """The median ones, in ms."""
        usable = (each.observed for each in self.members if _has_sic(each.observed))
        own = [effects_of([each.cells[cell].correct_rt for cell in SIC_CELLS]) for each in usable]
        return Effects(*(1000 * np.median(own, axis=0)).tolist()) if own else None
