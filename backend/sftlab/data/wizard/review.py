"""The check before fitting: what each participant has in each cell, and what that will support."""

import numpy as np
from pydantic import BaseModel, Field

from sftlab.core.cells import MIN_TRIALS, Cell, Cells, Rule, Sample, estimable, label
from sftlab.core.requirements import Gap, Question, gaps
from sftlab.core.tasks import Task, possible_tasks
from sftlab.data.build import attempt
from sftlab.data.cleaning.doubts import doubts
from sftlab.data.dataset import USED, Dataset
from sftlab.data.design import Design, Unit
from sftlab.data.rows import Rows
from sftlab.data.table.columns import attached
from sftlab.data.table.file import Table
from sftlab.data.wizard.suggestions import Suggestion, suggest
from sftlab.errors import InputError, Problem
from sftlab.wording import shortlist

_QUESTIONS: dict[Question, tuple[str, str]] = {
    "architecture": ("Architecture (SIC, MIC)", "the SIC needs exactly two channels"),
    "capacity": ("Capacity", "no trials with two targets"),
    "stst": ("STST capacity", "no target both alone and among distractors"),
    "resilience": ("Resilience", "needs both targets, and each with a distractor"),
    "conflict": ("Conflict contrast", "needs distractors of two strengths"),
    "no_side": ("Capacity of “no” responses", "needs trials with no target, and with each target alone"),
    "identification": ("Identification capacity", "needs trials with both targets, each alone, and neither"),
}
_SHARES = np.linspace(0, 1, 101)


class CellSummary(BaseModel):
    cell: str
    levels: list[int]
    trials: int
    correct: int
    timeouts: int
    accuracy: float = Field(description="The share of all trials that are known to have ended correctly.")
    mean_rt: float | None = Field(description="Of correct responses.")


class Support(BaseModel):
    analysis: str
    missing: str | None = Field(description="Why it cannot be done, or null if it can.")


class GroupSummary(BaseModel):
    participant: str
    condition: str
    cells: list[CellSummary]
    analyses: list[Support]


class Removal(BaseModel):
    cell: str
    reason: str
    trials: int


class Detail(BaseModel):
    """One participant in one condition."""

    group: int = Field(description="Its place in `groups`.")
    percentiles: dict[str, list[float]] = Field(description="0 to 100, of each cell's correct RTs.")
    removed: list[Removal]


class Review(BaseModel):
    """While there are `problems`, the rest describes the rows that they do not touch."""

    problems: list[Problem]
    warnings: list[str] = []
    notes: list[str] = []
    suggestions: list[Suggestion] = []
    unit: Unit | None = None
    rules: dict[str, Rule | None] = {}
    tasks: dict[str, Task | None] = {}
    factors: list[str] = []
    table: list[str] | None = Field(None, description="Whom the participant table matches, and whom not.")
    columns: dict[str, str] = Field({}, description="Whether each of its columns is a factor or a covariate.")
    censored: int = Field(0, description="Used trials that only count as slower than a limit or deadline.")
    ledger: dict[str, int] = Field(
        {}, description="Every input row, as `used` or by the reason for its removal."
    )
    groups: list[GroupSummary] = []
    detail: Detail | None = None


def review(rows: Rows, design: Design, group: int = 0, table: Table | None = None) -> Review:
    found = attempt(rows, design)
    dataset = found.dataset
    suggestions = suggest(rows, design, found)
    if dataset is None:
        return Review(problems=found.problems, notes=rows.notes, suggestions=suggestions)
    problems = found.problems
    try:
        dataset = attached(dataset, table if dataset.groups else None)
    except InputError as error:
        problems = problems + error.problems
    totals = dataset.ledger.groupby("reason")["trials"].sum().sort_values(ascending=False)
    return Review(
        problems=problems,
        warnings=doubts(dataset) + _unstated(dataset) + dataset.table_notes,
        table=dataset.participant_table and dataset.participant_table.summary(dataset.subjects),
        columns=dict.fromkeys(dataset.people.factors, "factor")
        | dict.fromkeys(dataset.people.covariates, "covariate"),
        factors=list(dataset.factors),
        notes=list(dataset.notes),
        suggestions=suggestions,
        unit=None if "unit" in found.asked else dataset.unit,
        rules=dataset.rules,
        tasks=dataset.tasks,
        censored=dataset.trials["timeout"].sum(),
        ledger={USED: 0} | totals.to_dict(),
        groups=[
            GroupSummary(
                participant=subject,
                condition=condition,
                cells=[_summary(cell, sample) for cell, sample in reversed(list(cells.items()))],
                analyses=_supported(cells, dataset.rule(condition), dataset.task(condition)),
            )
            for (subject, condition), cells in dataset.groups.items()
        ],
        detail=_detail(dataset, group) if dataset.groups else None,
    )


def _summary(cell: Cell, sample: Sample) -> CellSummary:
    rt = sample.correct_rt
    return CellSummary(
        cell=label(cell),
        levels=list(cell),
        trials=len(sample.rt),
        correct=len(rt),
        timeouts=sample.timeout.sum(),
        accuracy=sample.accuracy,
        mean_rt=rt.mean() if len(rt) else None,
    )


def _detail(dataset: Dataset, group: int) -> Detail:
    group = group if group < len(dataset.groups) else 0
    (subject, condition), cells = list(dataset.groups.items())[group]
    ledger = dataset.ledger
    removed = ledger[
        (ledger["subject"] == subject)
        & (ledger["condition"] == dataset.conditions[condition].part.recorded)
        & (ledger["reason"] != USED)
    ]
    return Detail(
        group=group,
        percentiles={
            label(cell): np.quantile(sample.correct_rt, _SHARES, method="inverted_cdf").tolist()
            for cell, sample in estimable(cells).items()
        },
        removed=removed.to_dict("records"),
    )


def _lacking(gap: Gap) -> str:
    reasons = {"no trials in": gap.absent, f"fewer than {MIN_TRIALS} correct in": gap.thin}
    return "; ".join(f"{words} {shortlist(map(label, own))}" for words, own in reasons.items() if own)


def _supported(cells: Cells, rule: Rule | None, task: Task | None) -> list[Support]:
    found = []
    for question, gap in gaps(cells, rule, task).items():
        title, needs = _QUESTIONS[question]
        lacking = gap and (question != "architecture" or len(next(iter(cells))) == 2) and _lacking(gap)
        found.append(Support(analysis=title, missing=None if gap is None else lacking or needs))
    return found


def _unstated(dataset: Dataset) -> list[str]:
    found = []
    if unruled := [name for name in dataset.conditions if dataset.rule(name) is None]:
        found.append(f"With no task for {shortlist(unruled)}, capacity is shown both ways and not judged.")
    open_tasks = dict.fromkeys(
        key.condition
        for key, cells in dataset.groups.items()
        if not dataset.task(key.condition)
        and len(possible := possible_tasks(dataset.rule(key.condition), cells)) > 1
        and ("conjunction" in possible or any(sample.error.any() for sample in cells.values()))
    )
    if open_tasks:
        found.append(
            f"With no task for {shortlist(open_tasks)}, a verdict must hold under every possible one."
        )
    return found
