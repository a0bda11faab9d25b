"""A participant table's column of names and its header, found by matching it against the participants."""

import re
from collections.abc import Sequence

from sftlab.data.mapping.numbers import NUMBER
from sftlab.data.people import rows_of
from sftlab.data.readers.table import distinct
from sftlab.data.rows import fold
from sftlab.data.table.file import TableFile
from sftlab.errors import InputError
from sftlab.wording import listing, quoted, shortlist

_NAMES = re.compile(r"(subject|participant|subj|sub|person|pp|vp)\W?(id|nr|no|number|code|name)?|p?id|name")
_NEARLY = 0.8
"""A column could be the names if it matches this share of those that the best one matches."""


def _is_like(row: Sequence[str], people: Sequence[Sequence[str]], names: int) -> bool:
    """Whether a row has a value, or a number, where the participants' rows do."""
    return any(
        cell in column or (NUMBER.fullmatch(cell) and any(map(NUMBER.fullmatch, column)))
        for place, (cell, column) in enumerate(zip(row, zip(*people, strict=True), strict=True))
        if cell and place != names
    )


def _with_header(table: TableFile, subjects: Sequence[str]) -> TableFile:
    """The header is above the first participant, and below any title."""
    if table.titles:
        return table
    matches = [rows_of(table.column(place), subjects) for place in range(len(table.cells[0]))]
    names = max(range(len(matches)), key=lambda place: len(matches[place]))
    matched = sorted(matches[names].values()) or [len(table.cells) - 1]
    people = [table.cells[row] for row in matched]
    above = [(i, row) for i, row in enumerate(table.cells[: matched[0]]) if sum(map(bool, row)) > 1]
    headers = [i for i, row in above if not _is_like(row, people, names)]
    titled = [i for i, row in above if any(_NAMES.fullmatch(fold(cell)) for cell in row)]
    if headers or titled:
        header = titled[-1] if titled else headers[-1] if matches[names] else headers[0]
        return table.below(header + 1, distinct(table.cells[header]))
    first = above[0][0] if above else matched[0]
    if not table.answers.table_is_right:
        remedy = "Add one, or say that the table is right to have its columns numbered."
        raise InputError(
            [table.problem(first, "The participant table has no header.", remedy, "table_is_right")]
        )
    return table.below(first, distinct([""] * len(table.cells[0])))


def numbers_rows(title: str, texts: list[str]) -> bool:
    """As R and pandas write them, with no heading or with one that they made up."""
    counted = (list(map(str, range(start, start + len(texts)))) for start in (0, 1))
    return bool(re.fullmatch(r"Column \d+|X|V1|\.\.\.1|Unnamed: 0|index", title)) and texts in counted


def located(table: TableFile, subjects: Sequence[str]) -> tuple[TableFile, str]:
    """The table below its header, and the title of its column of names."""
    table = _with_header(table, subjects)
    columns = {title: table.column(place) for place, title in enumerate(table.titles or ())}
    if chosen := table.answers.table_names:
        if found := next((title for title in columns if fold(title) == fold(chosen)), None):
            return table, found
        cause = f"The participant table has no column {quoted(chosen)}."
        raise InputError(
            [table.problem(None, cause, f"It has {shortlist(columns, most=12)}.", "table_names")]
        )
    titled = [title for title in columns if _NAMES.fullmatch(fold(title))]
    usable = [title for title in columns if not (titled and numbers_rows(title, columns[title]))]
    matches = {title: rows_of(columns[title], subjects) for title in usable}
    most = max(map(len, matches.values()))
    likely = [title for title in usable if len(matches[title]) >= _NEARLY * most]
    likely = [title for title in likely if title in titled] or likely
    if most and any(matches[title] != matches[likely[0]] for title in likely):
        cause = f"The participants' names could be in the column {listing(map(quoted, likely), 'or')}."
        raise InputError([table.problem(None, cause, "Say which is the column of names.", "table_names")])
    return table, likely[0]
