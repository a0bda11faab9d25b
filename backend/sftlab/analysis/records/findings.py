"""What an analysis concludes. Times are in the input's unit, and intervals are central 95% ones."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field, computed_field

from sftlab.analysis.records.answers import Answer, Question
from sftlab.analysis.records.architecture import (
    ArchitectureFinding,
    ArchitectureVerdict,
    NamingRule,
)
from sftlab.analysis.records.estimate import Capacity, Estimate
from sftlab.analysis.records.study import Subgroup
from sftlab.analysis.remarks import Remark
from sftlab.core.architectures import Candidate
from sftlab.core.cells import Rule
from sftlab.core.drift import Drift
from sftlab.core.keys import Key
from sftlab.core.practice import Practice
from sftlab.core.tasks import Task


class Departure(BaseModel):
    """A stretch of time over which the simultaneous band of pooled capacity excludes 1."""

    direction: Literal["below", "above"]
    start: float
    end: float


class Correlation(BaseModel):
    """That between two unlimited channels which would give the observed capacity. None where none would."""

    median: float | None
    lower: float | None
    upper: float | None
    possible: bool


class CapacityFinding(BaseModel):
    """`summary` is the average coefficient over the central RTs; 1 is unlimited capacity.

    `function` is the coefficient, and `task` the one under which errors were read. `saliences` are the
    redundant cells whose own summary clearly departs from 1. `allowance` is the summary that unlimited
    channels would have with the drift that could not be removed.
    """

    verdict: Capacity
    summary: Estimate
    departures: list[Departure]
    saliences: dict[str, Literal["below", "above"]] = {}
    function: str
    task: Task | None = None
    correlation: Correlation | None = None
    allowance: float = 1


def nearest_to_unlimited(found: Iterable[CapacityFinding]) -> CapacityFinding:
    return min(found, key=lambda each: abs(np.log(each.summary.median)))


Choice = Literal[
    "narrower_priors", "wider_priors", "rt_limits", "other_sessions", "later_sessions", "lba", "wald"
]


class Refit(BaseModel):
    """The verdicts that another `choice` changes, each with its new answer. Another seed would not."""

    choice: Choice
    converged: bool = True
    changes: dict[Question, Answer | None] = {}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def moved(self) -> bool:
        return bool(self.changes)


class Finding(BaseModel):
    """One participant in one condition. `cautions` weaken a verdict; `omissions` could not be computed.

    With no `task` declared, `capacities` has a finding for each possible one, and `capacity` is the most
    cautious of them if their verdicts agree. Otherwise it is None, and `open_tasks` are those to choose from.
    `miller` is the probability that Miller's bound is violated, where the race model applies. If it is,
    `miller_in_repeats` is the same among the trials that repeat the one before.
    `violated` has each bound of a known rule and task, pooled over salience.
    `early_architecture` stands in for `architecture` until there are draws.
    """

    subject: str
    condition: str
    rule: Rule | None
    task: Task | None = None
    trials: int
    accuracy: float
    practice: Practice | None = None
    drift: Drift | None = None
    converged: bool | None = None
    architecture: ArchitectureFinding | None = None
    early_architecture: Answer | None = Field(None, exclude_if=lambda own: own is None)
    capacity: CapacityFinding | None = None
    capacities: list[CapacityFinding] = []
    open_tasks: list[Task] = []
    miller: float | None = None
    miller_in_repeats: float | None = None
    violated: dict[str, bool] = {}
    refits: list[Refit] = []
    cautions: list[Remark] = []
    omissions: list[Remark] = []

    @property
    def key(self) -> Key:
        return Key(self.subject, self.condition)

    @property
    def at_chance(self) -> bool:
        return any(remark.kind == "at_chance" for remark in self.cautions)

    @property
    def every_capacity(self) -> list[CapacityFinding]:
        """One for each task that is possible."""
        return self.capacities or list(filter(None, [self.capacity]))

    @property
    def cautious_capacity(self) -> CapacityFinding | None:
        """The estimate nearest to 1, verdict or not, unless it is open which coefficient applies."""
        if not self.capacities:
            return self.capacity
        if "conjunction" in self.open_tasks or len({each.function for each in self.capacities}) > 1:
            return None
        return nearest_to_unlimited(self.capacities)

    @property
    def capacity_summary(self) -> Estimate | None:
        """The number that stands beside the verdict."""
        return self.capacity.summary if self.capacity and self.cautious_capacity else None


class Population(BaseModel):
    """The population's `mean`, and the range in which a `new_participant` would fall."""

    participants: int
    mean: Estimate
    new_participant: Estimate


class Prevalence(BaseModel):
    """An architecture's `share` of the population, and the participants for whom it is named."""

    architecture: Candidate
    share: Estimate
    conclusive: int


class GroupFinding(BaseModel):
    """One condition, or a `subgroup` in it. If it is `mixed`, its people differ, and no architecture is
    named.

    `capacity_verdict` is None where it depends on a task that was not declared. `allowance` is the mean of
    its people's.
    """

    condition: str
    subgroup: Subgroup = Subgroup()
    participants: int
    capacity: Population | None = None
    mic: Population | None = None
    prevalence: list[Prevalence] = []
    mixed: bool = False
    architecture: ArchitectureVerdict | None = None
    capacity_verdict: Capacity | None = None
    allowance: float = 1
    refits: list[Refit] = []

    @property
    def probability(self) -> float | None:
        """Of the architecture that is named."""
        named = self.architecture and self.architecture.named
        return self.architecture.weights.get(named) if self.architecture and named else None


class ConditionContrast(BaseModel):
    """Condition `first` against `second`: a ratio for capacity and a difference for the MIC.

    If they come from the group model, the intervals of one measure hold for all pairs at once.
    """

    measure: Literal["capacity", "mic"]
    first: str
    second: str
    design: Literal["within", "between"]
    participants: int
    estimate: Estimate
    first_greater: float
    remarks: list[Remark] = []


class Findings(BaseModel):
    """`cautions` stand above the whole result; a failure to converge comes first.

    `rule` named the architectures. `method` has, by topic, the passages of a Method that were stored with the
    result and that stand in place of those that would be made today.
    """

    cautions: list[Remark] = []
    rule: NamingRule | None = None
    method: dict[str, str] = {}
    participants: list[Finding]
    groups: list[GroupFinding] = []
    subgroups: list[GroupFinding] = []
    contrasts: list[ConditionContrast] = []

    @property
    def populations(self) -> list[GroupFinding]:
        """Each condition's subgroups, and then everyone in it."""
        return [
            each
            for group in self.groups
            for each in (*self.subgroups, group)
            if each.condition == group.condition
        ]


def by_condition[AnyFinding: Finding](findings: Iterable[AnyFinding]) -> dict[str, list[AnyFinding]]:
    people: dict[str, list[AnyFinding]] = {}
    for found in findings:
        people.setdefault(found.condition, []).append(found)
    return people
