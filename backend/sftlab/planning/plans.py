"""What a planner is asked, and the plan that it stores. Times are in ms."""

import json
from typing import Annotated, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field
from scipy.special import ndtri

from sftlab.analysis.records.findings import Capacity
from sftlab.analysis.remarks import Remark, Verbatim
from sftlab.core.architectures import Architecture, Candidate
from sftlab.core.cells import Rule
from sftlab.core.simulation.effects import Effects
from sftlab.core.tasks import Task
from sftlab.errors import InputError
from sftlab.wording import quoted, shortlist

Verdict = Literal["architecture", "capacity"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

Question = Literal[Verdict, "race", "capacity_effect", "mic_effect"]
QUESTIONS: tuple[Question, ...] = get_args(Question)

Caveat = Literal[
    "first_condition", "four_cells_alone", "open_task", "small_pilot", "all_alike", "same_effect", "no_effect"
]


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
    def compares(self) -> bool:
        return self.second_condition is not None or self.second_capacity is not None

    def settled(self, conditions: list[str] | None) -> Self:
        """With its defaults filled in, given the `conditions` that can serve if there is a pilot."""
        named = [name for name in (self.condition, self.second_condition) if name is not None]
        if self.compares and not self.participants:
            raise InputError("A difference between conditions is tested in a group. Give some group sizes.")
        if conditions is None:
            if named:
                raise InputError("Conditions are those of a pilot, and no pilot was given.")
            return self.model_copy(update={"architecture": self.architecture or "parallel_or"})
        if not conditions:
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
        return self.model_copy(update={"condition": first})


class Rate(BaseModel):
    """A share of the simulated cases, with a 95% Wilson interval for the simulation's error."""

    share: float
    lower: float
    upper: float

    @classmethod
    def of(cls, share: float, cases: float) -> Rate:
        """`cases` is the number of independent ones that the share is worth, which need not be whole."""
        pull = float(ndtri(0.975)) ** 2 / cases
        centre, reach = share + pull / 2, (pull * share * (1 - share) + pull**2 / 4) ** 0.5
        lower, upper = (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)
        return cls(share=share, lower=max(min(lower, share), 0), upper=min(max(upper, share), 1))


class Outcome(BaseModel):
    """How often a verdict is conclusive and `right`, or conclusive and `wrong`. The rest are inconclusive."""

    right: Rate
    wrong: Rate

    @classmethod
    def of(cls, scores: list[bool | None], cases: float | None = None) -> Outcome:
        """From whether each verdict was right, with None for an inconclusive one."""
        right, wrong = (Rate.of(scores.count(s) / len(scores), cases or len(scores)) for s in (True, False))
        return cls(right=right, wrong=wrong)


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
    """A simulated participant's true curve."""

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
    """The true effects: the first condition's capacity over the second's, and its MIC less the second's."""

    within: bool
    capacity: float | None
    mic: float | None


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
    """

    version: Literal[2] = 2
    request: PlanRequest
    pilot: PilotSummary | None = None
    wanted: Effects | None
    simulated: Effects | None
    rule: Rule | None
    true_capacity: Capacity | None
    population: Population | None = None
    difference: Difference | None = None
    curves: list[ExpectedCurve]
    rows: list[PlanRow]
    stronger: list[PlanRow] = []
    groups: list[GroupRow] = []
    remarks: list[Remark] = []
    caveats: list[Caveat] = []

    @property
    def race_excess(self) -> float | None:
        return self.population.race_excess if self.population else None

    @classmethod
    def loads(cls, data: bytes) -> Plan:
        """Version 1 kept its remarks as sentences."""
        stored = json.loads(data)
        if stored["version"] == 1:
            stored |= {"version": 2, "remarks": [Verbatim(text=text) for text in stored["notes"]]}
        return cls.model_validate(stored)
