"""What weakens a result, or kept it from being computed. `report.text.remarks` puts each into words."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from sftlab.models.stan.diagnostics import Diagnostics

Topic = Literal["architecture", "capacity"]

Fact = Literal[
    "no_rule",
    "no_capacity_cells",
    "no_stst_cells",
    "art_unreliable",
    "no_variation",
    "no_overlap",
    "weighted",
    "unweighted_biased",
    "slightly_weighted",
    "too_few_participants",
    "group_weighted",
    "nearest_times",
]


class Plain(BaseModel):
    """A remark with no particulars."""

    kind: Fact


class Verbatim(BaseModel):
    """A sentence as release 1.0.0 stored it."""

    kind: Literal["verbatim"] = "verbatim"
    text: str


class AboutCells(BaseModel):
    kind: Literal["thin_cells", "no_sic_cells", "partial_grid", "not_computed"]
    cells: list[str]


class LowAccuracy(BaseModel):
    kind: Literal["low_accuracy"] = "low_accuracy"
    topic: Topic
    accuracy: dict[str, float]


class FewTrials(BaseModel):
    kind: Literal["few_trials"] = "few_trials"
    topic: Topic
    cells: list[str]
    least: int


class Counted(BaseModel):
    kind: Literal["timeouts_at_deadline", "too_many_conditions"]
    count: int


class Without(BaseModel):
    """The participants whom a group test leaves out."""

    kind: Literal["without"] = "without"
    subjects: list[str]


class Unconverged(BaseModel):
    """`prior_scale` is that of a refit, relative to the main fit's."""

    kind: Literal["unconverged"] = "unconverged"
    fit: Literal["model", "refit", "comparison"]
    prior_scale: float = 1
    diagnostics: Diagnostics


class FromPilot(BaseModel):
    kind: Literal["from_pilot"] = "from_pilot"
    sets: int
    conditions: list[str]


Remark = Annotated[
    Plain | Verbatim | AboutCells | LowAccuracy | FewTrials | Counted | Without | Unconverged | FromPilot,
    Field(discriminator="kind"),
]
