"""What weakens a result, or kept it from being computed. `report.text.remarks` puts each into words."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from sftlab.core.architectures import Candidate
from sftlab.core.tasks import Task
from sftlab.models.stan.diagnostics import Diagnostics

Topic = Literal["architecture", "capacity"]

Fact = Literal[
    "no_rule",
    "no_capacity_cells",
    "no_stst_cells",
    "art_unreliable",
    "no_variation",
    "no_overlap",
    "at_quantiles",
    "weighted",
    "unweighted_biased",
    "slightly_weighted",
    "too_few_participants",
    "group_weighted",
    "nearest_times",
    "no_no_side_cells",
    "own_fit_unconverged",
    "taken_as_exhaustive",
    "errors_censored",
    "sft_convention",
    "sft_across_responses",
    "smallest_of_tasks",
    "if_exhaustive",
    "if_conjunction",
    "if_identification",
    "no_identification_cells",
    "at_chance",
    "group_mic_cut",
    "means_cut",
    "sessions_pooled",
    "switch_costs",
    "too_few_complete",
    "own_coefficient",
    "prevalence_unsettled",
]


class Plain(BaseModel):
    """A remark with no particulars."""

    kind: Fact


class Verbatim(BaseModel):
    """A sentence from the import, or one that was stored with the result."""

    kind: Literal["verbatim"] = "verbatim"
    text: str


class AboutCells(BaseModel):
    kind: Literal["thin_cells", "partial_grid", "not_computed"]
    cells: list[str]


class NoSic(BaseModel):
    """With two `channels`, the `cells` that have no trials and those that are `thin`.

    With more, the `pairs` of channels that have all four cells while the others are absent.
    """

    kind: Literal["no_sic_cells"] = "no_sic_cells"
    cells: list[str]
    thin: list[str] = []
    channels: int = 2
    pairs: list[tuple[int, int]] = []


class LowAccuracy(BaseModel):
    kind: Literal["low_accuracy"] = "low_accuracy"
    accuracy: dict[str, float]


class FewTrials(BaseModel):
    kind: Literal["few_trials"] = "few_trials"
    cells: list[str]
    least: int


Reason = Literal["no_value", "not_in_table", "alone_in_level", "incomplete", "neither"]


class LeftOut(BaseModel):
    """The participants whom a test over factors leaves out, or only the tests of these `columns`.

    Names that are withheld are empty.
    """

    kind: Literal["left_out"] = "left_out"
    why: Reason
    subjects: list[str]
    columns: list[str] = []


class Untested(BaseModel):
    """The terms of a model, or the sessions of a participant, that the data cannot bear."""

    kind: Literal["untested_terms", "unadjusted_terms", "untested_sessions"]
    names: list[str]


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


class CutAt(BaseModel):
    """A MIC that stops at a `limit`, in the input's unit."""

    kind: Literal["cut_at"] = "cut_at"
    limit: float


class WhichTask(BaseModel):
    """A verdict that is withheld, because it differs between these tasks."""

    kind: Literal["which_task"] = "which_task"
    tasks: list[Task]


class Confounded(BaseModel):
    """No session has cells from two of these `blocks`."""

    kind: Literal["confounded"] = "confounded"
    topic: Topic
    blocks: list[list[str]]


class Objection(BaseModel):
    """Why no architecture is named, though one is the `best`. Some cells may be for an `other`."""

    kind: Literal["misfit", "against_mic", "against_sic", "no_dip", "cells_disagree"]
    best: Candidate
    other: Candidate | None = None


class Superseded(BaseModel):
    """A stored result that a rerun could mend, and the sentence that says why."""

    kind: Literal["superseded"] = "superseded"
    text: str


Remark = Annotated[
    Plain
    | Verbatim
    | CutAt
    | WhichTask
    | Confounded
    | Objection
    | Superseded
    | AboutCells
    | NoSic
    | LowAccuracy
    | FewTrials
    | LeftOut
    | Untested
    | Without
    | Unconverged,
    Field(discriminator="kind"),
]
