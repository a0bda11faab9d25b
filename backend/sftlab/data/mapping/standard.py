"""The six-column layout of the R package sft, and the codes that need no design."""

import re
from collections.abc import Iterable

import numpy as np

from sftlab.data.design import (
    Accuracy,
    Asynchrony,
    Channel,
    Design,
    Label,
    Level,
    Outcome,
    RowTest,
    Text,
    Unit,
)
from sftlab.data.mapping.numbers import key, parse
from sftlab.data.rows import Rows, fold
from sftlab.errors import Problem
from sftlab.wording import shortlist

LEVELS: dict[Level, int] = {"high": 2, "low": 1, "absent": 0, "weak distractor": -1, "strong distractor": -2}
LEVEL_CODES: dict[str, Level] = {
    **{str(code): level for level, code in LEVELS.items()},
    **{level: level for level in LEVELS},
    "h": "high",
    "l": "low",
}
TRUE = ("1", "true", "t", "yes", "y", "wahr", "vrai", "verdadero", "vero", "waar")
FALSE = ("0", "false", "f", "no", "n", "falsch", "faux", "falso", "onwaar")
OUTCOME_CODES: dict[str, Outcome] = {
    **dict.fromkeys((*TRUE, "correct"), "correct"),
    **dict.fromkeys((*FALSE, "error", "incorrect", "wrong"), "error"),
}
ONE_CONDITION = "All"

_UNIT = r"[(\[.]?(?:in)?(?:(ms|msec|millis(?:econds)?)|(s|secs?|seconds))[)\].]?"
_NAMES = {
    "Subject": "subject|participant",
    "Condition": "condition",
    "RT": f"rt(?:{_UNIT})?",
    "Correct": "correct|accuracy",
    "Channel1": r"channel[.-]?1",
    "Channel2": r"channel[.-]?2",
}


def _named(names: Iterable[str], pattern: str) -> list[str]:
    """The columns that match, those with the layout's own name alone if there are any."""
    found = [name for name in names if re.fullmatch(rf"#?(?:{pattern})(?:\(\d+\))?", fold(name))]
    return [name for name in found if fold(name).startswith(pattern.split("|")[0])] or found


def is_standard(names: Iterable[str]) -> bool:
    names = list(names)
    return all(_named(names, pattern) for pattern in _NAMES.values())


def unit_in(name: str) -> Unit | None:
    """The unit that a heading such as `RT (ms)` gives."""
    found = re.search(rf"(?i)[\s_.(\[]{_UNIT}$", name)
    return None if not found else "ms" if found[1] else "s"


def complete(design: Design, rows: Rows) -> tuple[Design, list[Problem]]:
    """Fill what a design leaves out from the six-column layout."""
    absent: list[str] = []
    problems: list[Problem] = []
    file = str(rows.parts[0])

    def column(title: str, pattern: str | None = None) -> list[str]:
        found = _named(rows.names, pattern or _NAMES[title])
        if not found:
            absent.append(title)
        elif any(not rows.table[name].equals(rows.table[found[0]]) for name in found[1:]):
            remedy = "Rename all but one, or choose one in a design."
            problems.append(
                Problem(f"More than one column could be {title}: {shortlist(found)}.", remedy, file)
            )
        return found[:1]

    added: dict[str, object] = {}
    if design.participant is None:
        added["participant"] = Label(columns=column("Subject"))
    if design.condition is None:
        one = design.channels and not _named(rows.names, _NAMES["Condition"])
        added["condition"] = Label(name=ONE_CONDITION) if one else Label(columns=column("Condition"))
    if design.session is None and (session := _session_column(rows)):
        added["session"] = Text(columns=[session])
    if design.rt is None:
        added["rt"] = design.layout.rt or next(iter(column("RT")), None)
    if design.accuracy is None:
        optional = design.layout.rt and not _named(rows.names, _NAMES["Correct"])
        added["accuracy"] = Accuracy(columns=[] if optional else column("Correct"))
    if not design.channels:
        numbered = [re.fullmatch(r"channel[.-]?([1-8])", fold(name)) for name in rows.names]
        count = max(2, *(int(found[1]) for found in numbered if found), 0)
        added["channels"] = channels = [
            Channel(columns=column(f"Channel{n}", rf"channel[.-]?{n}")) for n in range(1, count + 1)
        ]
        if (flag := _timeout_flag(rows)) and design.rt is None and not design.cleaning.timeouts.codes:
            timeouts = design.cleaning.timeouts.model_copy(update={"codes": [flag]})
            added["cleaning"] = design.cleaning.model_copy(update={"timeouts": timeouts})
        if not absent and (onsets := unread_onsets(design, rows)) and _spares_singles(rows, onsets, channels):
            added["soa"] = onsets
    if absent:
        has = (
            f"The columns are {shortlist(rows.names, most=12)}."
            if rows.parts[0].headed
            else "There is no header."
        )
        remedy = f"{has} Name them {shortlist(_NAMES)}, or map them in a design."
        problems.append(
            Problem(f"No column is named {shortlist(absent, 'or')}.", remedy, file, _header_row(rows))
        )
    return design.model_copy(update=added), problems


def unread_onsets(design: Design, rows: Rows) -> Asynchrony | None:
    """A column named SOA that the design says nothing about."""
    names = _named(rows.names, f"soa(?:{_UNIT})?")
    if design.soa is None and names and fold(names[0]) not in map(fold, design.columns):
        return Asynchrony(columns=names[:1], unit=unit_in(names[0]))
    return None


def _spares_singles(rows: Rows, onsets: Asynchrony, channels: list[Channel]) -> bool:
    """One stimulus has no asynchrony. A column that gives it one may be another delay, such as a cue's."""
    shown = (rows.column(channel.columns[0]) for channel in channels)
    lone = np.any(
        [each.where([LEVEL_CODES.get(key(text)) == "absent" for text in each.texts]) for each in shown],
        axis=0,
    )
    column = rows.column(onsets.columns[0])
    return not (lone & column.where((np.abs(parse(column.values)) > 0).tolist())).any()


def _session_column(rows: Rows) -> str | None:
    """One that every file with trials has."""
    names = _named(rows.names, r"session|(?:session|sess)\.?(?:id|nr|no|num|number)?")
    shared = (name for name in names if all(name in part.columns for part in rows.parts if part.rows))
    return next(shared, None)


def _header_row(rows: Rows) -> int | None:
    return 1 if len(rows) and rows.parts[0].headed and rows.problem(0, "").row == 2 else None


def _timeout_flag(rows: Rows) -> RowTest | None:
    """A true-or-false column named Timeout, as in the trials that sftlab exports."""
    if not (name := rows.find("timeout")):
        return None
    values = rows.column(name).texts
    true = [value for value in values if key(value) in TRUE]
    is_flag = all(key(value) in (*TRUE, *FALSE) for value in values) and 0 < len(true) < len(values)
    return RowTest(column=name, values=true) if is_flag else None
