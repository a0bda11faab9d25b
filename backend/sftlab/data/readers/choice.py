"""Which of the tables that were found hold trials."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from sftlab.data.design import Layout
from sftlab.data.mapping.standard import is_standard
from sftlab.data.readers.table import RawTable
from sftlab.data.rows import fold
from sftlab.errors import InputError, Problem
from sftlab.wording import shortlist


def _columns(table: RawTable) -> frozenset[str]:
    return frozenset(map(fold, table.names))


def _is_like(table: RawTable, columns: frozenset[str]) -> bool:
    return len(columns & _columns(table)) >= 0.75 * len(columns)


def is_like(table: RawTable, other: RawTable) -> bool:
    return _is_like(table, _columns(other))


def chosen_sheets(tables: list[RawTable], layout: Layout) -> tuple[list[RawTable], list[str]]:
    """The sheets that are asked for, or the visible ones with the columns of the main one; and notes."""
    notes = []
    if not any(table.names for table in tables):
        cause = "The file is empty, or has no table in it."
        raise InputError([Problem(cause, "Leave it out, or export it again.")])
    if layout.sheets and len(tables) > 1:
        chosen = [table for table in tables if table.sheet in layout.sheets]
        if not chosen:
            cause = f"There is no sheet or variable {shortlist(layout.sheets, 'or')}."
            raise InputError([Problem(cause, f"It has {shortlist(table.sheet for table in tables)}.")])
    else:
        main = max(tables, key=lambda table: (is_standard(table.names) and len(table) > 0, len(table)))
        chosen = [table for table in tables if is_like(table, main)]
        if left := [table.sheet for table in tables if len(table) and not any(table is t for t in chosen)]:
            notes.append(f"{shortlist(left)} not read, having other columns than {main.sheet}.")
        if hidden := [table.sheet for table in tables if table.hidden]:
            notes.append(f"{shortlist(hidden)} not read, being hidden. You can choose the sheets to read.")
    if not any(map(len, chosen)):
        notes.append("There is a header and no rows.")
    notes += [note for table in chosen for note in table.notes]
    return chosen if len(chosen) > 1 or layout.sheets else [replace(chosen[0], sheet="")], notes


def holding_trials(doubtful: Sequence[RawTable], usual: Sequence[RawTable]) -> list[bool]:
    """Whether each table from a file with an unusual ending is like those of the other files.

    With no others, they are held against the columns that most of them have.
    """
    known = {_columns(table) for table in usual if len(table) and len(table.names) > 1}
    if not known:
        kinds = Counter(_columns(table) for table in doubtful if len(table.names) > 1)
        known = {columns for columns, _ in kinds.most_common(1)}
    return [is_standard(table.names) or any(_is_like(table, own) for own in known) for table in doubtful]
