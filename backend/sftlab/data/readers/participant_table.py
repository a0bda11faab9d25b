"""A participant table, from a file in any format that trials can have."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd
import pyarrow as pa

from sftlab.data import limits
from sftlab.data.design import Layout
from sftlab.data.mapping import numbers
from sftlab.data.people import ParticipantTable, loosely
from sftlab.data.readers.gather import Upload, gather
from sftlab.data.readers.table import distinct
from sftlab.data.rows import RAGGED, ROW
from sftlab.errors import InputError, Problem
from sftlab.wording import quoted

MAX_ROWS = 10 * limits.PARTICIPANTS
MAX_VARIABLES = 12
MAX_LEVELS = 12

_SHOWN = 20
_SHAPE = "Give it a header, a row for each participant, and their names in the first column."


@dataclass(frozen=True)
class _Grid:
    file: str
    rows: list[int]
    columns: dict[str, list[str]]

    def problem(self, place: int, cause: str, remedy: str) -> Problem:
        return Problem(cause, remedy, self.file, self.rows[place])


def _grid(source: Upload | pd.DataFrame) -> _Grid:
    """The header is found here: it may be the only row that has no number, or one of many."""
    rows = gather([source], Layout(header_row=0))
    if rows.unread or not rows.parts:
        raise InputError(rows.unread or "The participant table cannot be read.")
    file = rows.parts[0].file
    if len(rows.parts) > 1:
        raise InputError([Problem("The participant table has several sheets or files.", "Keep one.", file)])
    limits.require(len(rows), MAX_ROWS, "rows in a participant table", file)
    places, titles = rows.record(ROW).tolist(), rows.names
    if (ragged := rows.record(RAGGED)).any():
        cause = "The row has more cells than the table has columns."
        raise InputError([Problem(cause, "Correct it.", file, places[ragged.argmax()])])
    cells = list(zip(*(rows.table[name].to_pylist() for name in titles), strict=True))
    if not rows.parts[0].headed:
        header = next((i for i, row in enumerate(cells) if sum(map(bool, row)) > 1), None)
        if header is None or any(map(numbers.NUMBER.fullmatch, cells[header])):
            cause = "The participant table has " + ("only one column." if header is None else "no header.")
            raise InputError([Problem(cause, _SHAPE, file, places[header or 0])])
        titles, cells, places = distinct(cells[header]), cells[header + 1 :], places[header + 1 :]
    if not cells or len(titles) < 2:
        raise InputError(
            [Problem(f"The participant table has {'only one column' if cells else 'no rows'}.", _SHAPE, file)]
        )
    return _Grid(file, places, dict(zip(titles, map(list, zip(*cells, strict=True)), strict=True)))


def _name_problems(grid: _Grid, names: list[str]) -> Iterator[Problem]:
    first: dict[str, int] = {}
    for place, name in enumerate(names):
        if not name:
            yield grid.problem(place, "The participant's name is empty.", "Fill in the first column.")
        elif first.setdefault(name, place) != place:
            cause = f"The participant {quoted(name)} is in row {grid.rows[first[name]]} too."
            yield grid.problem(place, cause, "Give each participant one row.")


def _levels(written: list[str | None]) -> list[str | None]:
    """Each level in its commonest spelling."""
    usual = {loosely(text): text for text, _ in reversed(Counter(filter(None, written)).most_common())}
    return [text and usual[loosely(text)] for text in written]


def _misspellings(grid: _Grid, title: str, levels: list[str | None]) -> Iterator[Problem]:
    counts = Counter(filter(None, levels))
    common = [level for level, count in counts.items() if count > 1]
    for level in (level for level, count in counts.items() if count == 1 and not level[-1].isdigit()):
        if alike := get_close_matches(level, common, 1, 0.8):
            cause = f"{title} is {quoted(level)} in this row alone, and {quoted(alike[0])} in others."
            yield grid.problem(levels.index(level), cause, "Correct it, or leave the cell empty.")


def _why_unused(values: list, is_factor: bool) -> str | None:
    known = Counter(value for value in values if value is not None)
    if len(known) < 2:
        return "it does not vary"
    if is_factor and (len(known) > MAX_LEVELS or max(known.values()) < 2):
        return "it has too many different values to be a factor"
    return "it is empty for over half the participants" if 2 * known.total() < len(values) else None


def read_participant_table(source: Upload | pd.DataFrame) -> ParticipantTable:
    """Text columns are factors and numbers covariates. Raises `InputError` with the row of each mistake."""
    grid = _grid(source)
    (_, names), *columns = grid.columns.items()
    table, problems = ParticipantTable(names=names), list(_name_problems(grid, names))
    for title, texts in columns:
        column = pa.array(texts, pa.string())
        values = numbers.parse(column)
        is_number = ~np.isnan(values)
        # "None" is a level of a factor such as medication, and a gap among numbers.
        is_word = ~is_number & ~numbers.missing(column)
        is_factor = is_word.sum() > is_number.sum()
        if is_factor:
            kept = is_word | is_number | np.array([text.lower() == "none" for text in texts])
            own: list = _levels([text if keep else None for text, keep in zip(texts, kept, strict=True)])
        else:
            own = [float(value) if known else None for value, known in zip(values, is_number, strict=True)]
            for place in np.flatnonzero(is_word).tolist():
                cause = f"{title} is {quoted(texts[place])}, which is not a number as in the other rows."
                problems.append(grid.problem(place, cause, "Correct it, or leave the cell empty."))
        if why := _why_unused(own, bool(is_factor)):
            table.unused |= {title: why} if any(texts) else {}
        elif is_factor:
            table.factors[title] = own
            problems += _misspellings(grid, title, own)
        else:
            table.covariates[title] = own
    if not 0 < (count := len(table.factors) + len(table.covariates)) <= MAX_VARIABLES:
        reasons = "".join(f" {title}: {why}." for title, why in table.unused.items() if not count)
        cause = (
            f"The participant table has {count} columns that can be used, and it needs 1 to {MAX_VARIABLES}."
        )
        problems.append(Problem(cause + reasons, "Keep those that you want to test.", grid.file))
    if problems:
        raise InputError(sorted(problems, key=lambda each: each.row or 0)[:_SHOWN])
    return table
