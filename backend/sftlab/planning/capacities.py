"""New people's capacity in the populations that a pilot leaves open, and the verdicts on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from sftlab.analysis.group.measures import as_normal
from sftlab.analysis.group.verdicts import by_reading
from sftlab.analysis.participant.verdicts.capacity import verdict_of
from sftlab.analysis.participant.verdicts.judge import on_capacity
from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.records.findings import Finding
from sftlab.core.cells import Array, Mask
from sftlab.planning.pilots import Member
from sftlab.planning.traits import Places, Trait

_SCORES = ndtri((np.arange(200) + 0.5) / 200)
_LIMITS = ndtri([0.5, 0.025, 0.975])


@dataclass(frozen=True)
class Capacities:
    """`trait` is log capacity. With no task declared, each possible task has its `offsets` from it.

    People like one whose capacity was found `crossing` 1 are found so too, unless they have fewer trials.
    """

    members: list[Member]
    trait: Trait
    offsets: Array
    crossing: Mask

    @classmethod
    def of(cls, members: Sequence[Member], rng: Generator) -> Capacities | None:
        if not (members := [each for each in members if each.finding.every_capacity]):
            return None
        found = list(zip(*by_reading([each.finding.every_capacity for each in members]), strict=True))
        logs = np.log([[each.summary.median for each in own] for own in found])
        main = [each.finding.cautious_capacity or own[0] for each, own in zip(members, found, strict=True)]
        values, errors = np.transpose([as_normal(each.summary, log=True) for each in main])
        trait = Trait.of(values, errors, np.array([each.trials for each in members]), rng)
        crossing = np.array([[each.verdict == "mixed" for each in own] for own in found])
        return cls(members, trait, logs - values[:, None], crossing)

    def true(self, world: int, like: Places, rng: Generator) -> Array:
        """Shape (people, possible tasks)."""
        return np.exp(self.trait.true(world, like, rng)[:, None] + self.offsets[like])

    def _found(self, member: Member, estimates: Array, error: float, trials: int) -> Finding:
        readings = []
        for own, estimate in zip(member.finding.every_capacity, estimates, strict=False):
            sides = ("below", "above") * (own.verdict == "mixed" and trials >= member.trials)
            summary = dict(zip(Estimate.model_fields, estimate * np.exp(error * _LIMITS), strict=True))
            verdict = verdict_of(estimate * np.exp(error * _SCORES), sides, own.allowance)
            readings.append(own.model_copy(update={"verdict": verdict, "summary": Estimate(**summary)}))
        blank: dict[str, object] = {"capacity": None, "capacities": [], "open_tasks": []}
        return member.finding.model_copy(update=blank | on_capacity(readings, member.observed.tasks))

    def findings(self, true: Array, like: Places, trials: int, rng: Generator) -> list[Finding]:
        errors = self.trait.error(like, trials)
        estimates = true * np.exp(rng.normal(0, errors))[:, None]
        return [
            self._found(self.members[i], own, error, trials)
            for i, own, error in zip(like, estimates, errors, strict=True)
        ]
