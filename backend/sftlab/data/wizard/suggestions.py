"""Cleaning that the data seem to call for. None of it is applied until the user asks."""

from collections.abc import Iterator, Set
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from sftlab.core.cells import Array, Mask
from sftlab.data.build import Built
from sftlab.data.dataset import Dataset
from sftlab.data.design import Asynchrony, Cleaning, Design, Filter, Label, RowTest
from sftlab.data.mapping import gorilla, numbers
from sftlab.data.mapping.standard import unread_onsets
from sftlab.data.mapping.times import in_ms
from sftlab.data.rows import Rows
from sftlab.wording import counted, quoted, shortlist

_ANTICIPATION_MS = 100
_ACCURACY_FLOOR = 0.7
_JITTER_MS = 35
_JITTERED_TRIALS = 5
_PRACTICE = r"(?i)(^|[^a-z])(pra[ck]|training|warm.?up)"


class Suggestion(BaseModel):
    finding: str
    action: str
    cleaning: Cleaning = Field(description="The design's cleaning, with the action taken.")
    changes: dict[str, Any] = Field(
        {},
        description="What the action sets outside the cleaning: keys of the design, with their new values.",
    )


_Found = Iterator[tuple[str, str, dict[str, Any]]]
"""A finding, an action, and the keys of the cleaning or of the design that it sets."""


def suggest(rows: Rows, design: Design, built: Built) -> list[Suggestion]:
    found = list(_remedies(rows, design, built.asked))
    if len(rows):
        found += _from_rows(rows, design.cleaning)
    if built.dataset is not None and len(built.dataset.trials):
        found += _from_trials(built.dataset, design.cleaning)
    return [
        Suggestion(
            finding=finding,
            action=action,
            cleaning=design.cleaning.model_copy(
                update={key: value for key, value in change.items() if key in Cleaning.model_fields}
            ),
            changes={key: value for key, value in change.items() if key in Design.model_fields},
        )
        for finding, action, change in found
    ]


def _remedies(rows: Rows, design: Design, asked: Set[str | None]) -> _Found:
    """For the problems that one setting settles."""
    if "layout.ragged_rows" in asked:
        layout = design.layout.model_dump() | {"ragged_rows": "remove"}
        yield "Some rows have more cells than the table has columns.", "Remove them", {"layout": layout}
    if "cleaning.filters" in asked:
        cleaning = gorilla.without_events(rows, design.cleaning)
        change = {"filters": cleaning.filters, "timeouts": cleaning.timeouts}
        yield "Some rows are Gorilla's events, and not responses.", "Remove them", change
    if "participant" in asked:
        private = Label(columns=[gorilla.PRIVATE_ID]).model_dump()
        yield "The participants' public IDs are hidden.", "Use their private IDs", {"participant": private}
    if "soa" in asked and (onsets := unread_onsets(design, rows)):
        name = onsets.columns[0]
        yield (
            f"{name} may be channel 2's onset minus channel 1's.",
            "Use it as the asynchrony",
            {"soa": onsets.model_dump()},
        )
        yield (
            f"{name} may be another delay, such as a cue's.",
            "Ignore it",
            {"soa": Asynchrony().model_dump()},
        )
    if "rt_pick" in asked:
        yield "The first of several RTs is usually the response.", "Take the first", {"rt_pick": "first"}
        yield "If a response could be changed, the last RT counts.", "Take the last", {"rt_pick": "last"}
    if "cleaning.missing_rt" in asked:
        finding = "If the trials with no RT ran out of time, they are the slowest and should count."
        yield finding, "Treat them as timeouts", {"missing_rt": "timeout"}
        finding = "If their RTs were lost for another reason, they can be left out."
        yield finding, "Remove them", {"missing_rt": "remove"}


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


def _late(ms: Array, failed: Mask) -> Array:
    """The slowest RTs, if they are errors that are bunched within a screen's refresh or two."""
    if len(ms) < _JITTERED_TRIALS:
        return ms[:0]
    # Not measured from the very slowest, since a busy computer may overrun a deadline now and then.
    top = np.partition(ms, -_JITTERED_TRIALS)[-_JITTERED_TRIALS]
    near = np.flatnonzero(ms >= top - _JITTER_MS)
    near = near[np.lexsort((failed[near], -ms[near]))]
    # The deadline is where errors most outweigh the correct responses that it would take with them.
    lowest = ms[near[np.argmax(np.cumsum(np.where(failed[near], 1, -3)))]]
    # Programs are given round deadlines, and an error just before one is a real response.
    rounded = np.median(ms[ms >= lowest]) // 50 * 50
    is_round = np.sum(ms >= rounded) > 0.75 * np.sum(ms >= lowest)
    late = ms >= (max(lowest, rounded) if is_round else lowest)
    is_bunched = np.sum(late & (ms <= lowest + _JITTER_MS)) >= max(_JITTERED_TRIALS, late.sum() / 2)
    if not is_bunched:
        late = ms == ms.max()
    return ms[late] if late.sum() >= 3 and failed[late].mean() > 0.9 else ms[:0]


def _from_trials(dataset: Dataset, cleaning: Cleaning) -> _Found:
    trials = dataset.trials
    ms = in_ms(trials["rt"].to_numpy(), dataset.unit)
    answered = ~trials["timeout"].to_numpy()
    late = _late(ms[answered], ~trials["correct"].to_numpy()[answered])
    if cleaning.timeouts.deadline_ms is None and len(late):
        low, high = late.min(), late.max()
        timeouts = cleaning.timeouts.model_copy(
            update={"deadline_ms": float(low if low == high else low // 1)}
        )
        when = f"exactly {low:g}" if low == high else f"{low:g} to {high:g}"
        finding = f"{counted(len(late), 'trial')} end at {when} ms, which looks like a deadline."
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
