"""Cleaning that the data seem to call for. None of it is applied until the user asks."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from sftlab.data.dataset import Dataset
from sftlab.data.design import Cleaning, Design, Filter, RowTest
from sftlab.data.mapping import numbers
from sftlab.data.mapping.times import in_ms
from sftlab.data.rows import Rows
from sftlab.wording import counted, quoted, shortlist

_ANTICIPATION_MS = 100
_ACCURACY_FLOOR = 0.7
_PRACTICE = r"(?i)(^|[^a-z])(pra[ck]|training|warm.?up)"


class Suggestion(BaseModel):
    finding: str
    action: str
    cleaning: Cleaning = Field(description="The design's cleaning, with the action taken.")


_Found = Iterator[tuple[str, str, dict[str, Any]]]


def suggest(rows: Rows, design: Design, dataset: Dataset | None) -> list[Suggestion]:
    found = list(_from_rows(rows, design.cleaning)) if len(rows) else []
    if dataset is not None and len(dataset.trials):
        found += _from_trials(dataset, design.cleaning)
    return [
        Suggestion(finding=finding, action=action, cleaning=design.cleaning.model_copy(update=change))
        for finding, action, change in found
    ]


def _from_rows(rows: Rows, cleaning: Cleaning) -> _Found:
    if cleaning.duplicates is None and (copies := [str(part) for part in rows.parts if part.repeats]):
        yield (
            f"Rows of other files are repeated in {shortlist(copies, most=4)}.",
            "Remove the repeats",
            {"duplicates": "remove"},
        )
    if any(each.reason == "practice" for each in cleaning.filters):
        return
    for name in rows.names:
        column = rows.column(name)
        if not 2 <= len(column.values) <= 12:
            continue
        marked = column.values.filter(numbers.matches(column.values, _PRACTICE)).to_pylist()
        if name.lower() in ("practice", "is_practice"):
            marked = [value for value in column.texts if numbers.key(value) in ("1", "true", "yes")]
            marked = marked if len(column.values) == 2 else []
        if 0 < len(marked) < len(column.values) and all(len(value) < 60 for value in marked):
            added = Filter(where=[RowTest(column=name, values=marked)], reason="practice")
            finding = f"Rows where {name} is {shortlist(map(quoted, marked), 'or')} look like practice."
            yield finding, "Remove them", {"filters": [*cleaning.filters, added]}
            return


def _from_trials(dataset: Dataset, cleaning: Cleaning) -> _Found:
    trials = dataset.trials
    ms = in_ms(trials["rt"].to_numpy(), dataset.unit)
    longest = ms == ms.max()
    failed = ~trials["correct"].to_numpy()[longest]
    if cleaning.timeouts.deadline_ms is None and longest.sum() >= 3 and failed.mean() > 0.9:
        timeouts = cleaning.timeouts.model_copy(update={"deadline_ms": float(ms.max())})
        finding = (
            f"{counted(len(failed), 'trial')} end at exactly {ms.max():g} ms, which looks like a deadline."
        )
        yield finding, "Treat them as timeouts", {"timeouts": timeouts}
    if cleaning.min_rt_ms is None and 0 < (early := int(np.sum(ms < _ANTICIPATION_MS))) < len(ms) / 10:
        finding = (
            f"Faster than {_ANTICIPATION_MS} ms, and so probably anticipations: {counted(early, 'response')}."
        )
        yield finding, "Remove them", {"min_rt_ms": _ANTICIPATION_MS}
    accuracy = trials.groupby(["subject", "condition"])["correct"].mean()
    poor = [f"{subject} in {condition}" for subject, condition in accuracy.index[accuracy < _ACCURACY_FLOOR]]
    if cleaning.min_accuracy is None and 0 < len(poor) < len(accuracy):
        finding = f"Accuracy is below {_ACCURACY_FLOOR:.0%} for {shortlist(poor, most=4)}."
        yield finding, "Set an accuracy floor", {"min_accuracy": _ACCURACY_FLOOR}
