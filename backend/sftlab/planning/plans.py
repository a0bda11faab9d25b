"""What a planner is asked, and the plan that it stores. Times are in ms."""

import json
from math import log
from typing import Annotated, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field

from sftlab.analysis.records.estimate import Capacity
from sftlab.analysis.remarks import Remark, Verbatim
from sftlab.core.architectures import Architecture, Candidate
from sftlab.core.cells import Rule
from sftlab.core.simulation.effects import Effects
from sftlab.core.tasks import Task
from sftlab.errors import InputError
from sftlab.planning.rates import Outcome
from sftlab.wording import quoted, shortlist

Verdict = Literal["architecture", "capacity"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

Question = Literal[Verdict, "race", "capacity_effect", "mic_effect", "race_effect"]
QUESTIONS: tuple[Question, ...] = get_args(Question)

Caveat = Literal[
    "first_condition",
    "all_groups",
    "open_task",
    "small_pilot",
    "all_alike",
    "same_effect",
    "no_effect",
    "no_race",
]

_FOUR_CELLS = (
    "The pilot's task or its other cells speak against the chosen architecture. Where they do, architecture "
    "was judged from the four cells with both targets alone."
)
_TOO_HOPEFUL = (
    "An earlier release made this plan. It took the pilot's people for more alike, and its effects for "
    "better known, than they are, so it can be far too hopeful. Plan again."
)


class Choices(BaseModel):
    """What a pilot offers. A group is a level of its participant table, written as `Age=adults`."""

    conditions: list[str]
    groups: list[str]

    def group(self, name: str | None) -> str | None:
        """A level alone will do, unless two factors have it."""
        if name is None or name in self.groups:
            return name
        wanted = name.casefold()
        found = [
            each for each in self.groups if wanted in (each.casefold(), each.partition("=")[2].casefold())
        ]
        if len(found) != 1:
            offer = (
                f"Choose {shortlist(map(quoted, self.groups), 'or')}." if self.groups else "It has no groups."
            )
            raise InputError(f"The pilot has no one group {quoted(name)}. {offer}")
        return found[0]


class PlanRequest(BaseModel):
    """The study to plan. Times are in ms; a pilot's own distributions replace them and `capacity_sd`."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    architecture: Architecture | None = Field(
        None, description="The true architecture: by default the pilot's own, or else parallel OR."
    )
    capacity: float | None = Field(
        None,
        ge=0.25,
        le=4,
        description="The true capacity coefficient, if not what the pilot or the architecture gives.",
    )
    condition: str | None = Field(None, max_length=1000, description="The pilot's condition to plan for.")
    second_condition: str | None = Field(
        None, max_length=1000, description="Another condition of the pilot, to plan for a difference from it."
    )
    group: str | None = Field(
        None, max_length=1000, description="The level of the pilot's participant table to plan for."
    )
    second_group: str | None = Field(
        None, max_length=1000, description="Another level, to plan for a difference from it."
    )
    mean_rt: float = Field(500, ge=100, le=60_000, description="Mean RT with both targets present, in ms.")
    sd: float = Field(100, ge=5, le=30_000, description="SD of the RTs within such a cell, in ms.")
    effect1: float = Field(
        80, ge=1, le=30_000, description="How much low salience in channel 1 slows it, in ms."
    )
    effect2: float = Field(80, ge=1, le=30_000, description="The same for channel 2, in ms.")
    capacity_sd: float = Field(
        0, ge=0, le=0.5, description="How much capacity varies between people: 0.2 is an SD of about a fifth."
    )
    second_capacity: float | None = Field(
        None,
        ge=0.25,
        le=4,
        description="The true capacity in a second condition, to plan for a difference from it.",
    )
    trials: list[Annotated[int, Field(ge=20, le=5000)]] = Field(
        [50, 100, 200, 400, 800],
        min_length=1,
        max_length=8,
        description="Trials to try in each cell with both targets.",
    )
    participants: list[Annotated[int, Field(ge=3, le=100)]] = Field(
        [], max_length=6, description="Group sizes to try."
    )
    salience: float | None = Field(
        None, gt=1, le=4, description="Also try salience effects that are this many times as large."
    )
    simulations: int = Field(
        200, ge=20, le=1000, description="Simulated participants for each number of trials."
    )
    seed: int = Field(1, ge=0, lt=2**31, description="The same request and seed give the same plan.")

    @property
    def has_second(self) -> bool:
        """Whether a second part of the pilot is named."""
        return self.second_condition is not None or self.second_group is not None

    @property
    def compares(self) -> bool:
        return self.has_second or self.second_capacity is not None

    def left_open(self, offered: Choices) -> list[Caveat]:
        caveats: list[Caveat] = (
            ["first_condition"] if self.condition is None and offered.conditions[1:] else []
        )
        return [*caveats, "all_groups"] if self.group is None and offered.groups else caveats

    def _with_groups(self, offered: Choices) -> Self:
        group, second = offered.group(self.group), offered.group(self.second_group)
        if second and self.second_condition is not None:
            raise InputError("A plan compares two conditions or two groups. Choose one of these.")
        if second and (not group or group == second or group.partition("=")[0] != second.partition("=")[0]):
            raise InputError("The group and the second group must be two levels of one factor.")
        return self.model_copy(update={"group": group, "second_group": second})

    def settled(self, offered: Choices | None) -> Self:
        """With its defaults filled in, given what is `offered` if there is a pilot."""
        named = [name for name in (self.condition, self.second_condition) if name is not None]
        if self.compares and not self.participants:
            raise InputError("A difference is tested in a group. Give some group sizes.")
        if offered is None:
            if named or self.group or self.second_group:
                raise InputError("Conditions and groups are those of a pilot, and no pilot was given.")
            return self.model_copy(update={"architecture": self.architecture or "parallel_or"})
        if not (conditions := offered.conditions):
            raise InputError(
                "This analysis cannot serve as a pilot. No participant has the four cells of the SIC "
                "(HH, HL, LH, LL), or redundant targets with their single ones."
            )
        for name in named:
            if name not in conditions:
                choices = shortlist(map(quoted, conditions), "or")
                raise InputError(f"The pilot has no usable condition {quoted(name)}. Choose {choices}.")
        first = conditions[0] if self.condition is None else self.condition
        if first == self.second_condition:
            raise InputError("The second condition must be another than the first.")
        return self._with_groups(offered).model_copy(update={"condition": first})


class PlanRow(BaseModel):
    """Single participants' verdicts. One is None if the pilot lacks its cells."""

    trials: int
    architecture: Outcome | None = None
    capacity: Outcome | None = None


class GroupRow(BaseModel):
    """Whole studies' answers to one question."""

    question: Question
    trials: int
    participants: int
    outcome: Outcome


class ExpectedCurve(BaseModel):
    """A described person's true curve, or the fitted one of a pilot's participant."""

    function: str
    time: list[float]
    value: list[float]


class Population(BaseModel):
    """What is true of the simulated people, against which their verdicts are scored.

    `architectures` are shares, and leave out those who follow none. `capacity` is the geometric mean of
    their coefficients. `race_excess` is the most by which their average passes Miller's bound.
    """

    architectures: dict[Candidate, float]
    capacity: float | None
    race_excess: float | None


class Difference(BaseModel):
    """The true effects: the first's capacity over the second's, and its MIC and excess less the second's."""

    within: bool
    capacity: float | None
    mic: float | None = None
    excess: float | None = None


class PilotSummary(BaseModel):
    """`trials` is the median in a cell with both targets. `conclusive` counts the pilot's own verdicts."""

    name: str
    participants: int
    trials: int
    accuracy: float
    task: Task | None
    conclusive: dict[Verdict, int]


class Plan(BaseModel):
    """`simulated` are the effects simulated, as near to `wanted` as the architecture allows.

    With a pilot both are medians, and None if it has no SIC. `true_capacity` is that of the average person.
    `stronger` has the rows with the larger salience effects. Release 1.0.0 kept no `population` or `pilot`.
    With several `populations`, a rate is their median and its interval has the pilot's uncertainty too.
    """

    version: Literal[3] = 3
    request: PlanRequest
    pilot: PilotSummary | None = None
    populations: int = 1
    wanted: Effects | None
    simulated: Effects | None
    rule: Rule | None
    true_capacity: Capacity | None
    population: Population | None = None
    difference: Difference | None = None
    curves: list[ExpectedCurve]
    rows: list[PlanRow] = []
    stronger: list[PlanRow] = []
    groups: list[GroupRow] = []
    remarks: list[Remark] = []
    caveats: list[Caveat] = []

    @property
    def race_excess(self) -> float | None:
        return self.population.race_excess if self.population else None

    @property
    def effects(self) -> dict[Question, float]:
        """The true differences, on the scales of the group model."""
        if not (found := self.difference):
            return {}
        sizes = found.capacity and log(found.capacity), found.mic, found.excess
        return {q: size for q, size in zip(QUESTIONS[-3:], sizes, strict=True) if size is not None}

    @classmethod
    def loads(cls, data: bytes) -> Plan:
        """Version 1 kept its remarks as sentences, and version 2 had a caveat that is no longer needed."""
        stored = json.loads(data)
        if stored["version"] == 1:
            stored |= {"version": 2, "remarks": [Verbatim(text=text) for text in stored["notes"]]}
        if stored["version"] == 2:
            caveats = stored.get("caveats", [])
            said = [_TOO_HOPEFUL] * bool(stored.get("pilot")) + [_FOUR_CELLS] * (
                "four_cells_alone" in caveats
            )
            stored["remarks"] += [Verbatim(text=text) for text in said]
            stored |= {"version": 3, "caveats": [each for each in caveats if each != "four_cells_alone"]}
        return cls.model_validate(stored)
