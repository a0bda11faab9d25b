"""A participant table that came among the files of trials."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from sftlab.data import limits
from sftlab.data.people import rows_of
from sftlab.data.readers.table import RawTable
from sftlab.data.rows import Column

_LEAST_RUN = 20
"""A column of the trials can name participants if it stays the same for this many rows at a time."""


def possible_names(files: Sequence[str], tables: Sequence[RawTable]) -> list[set[str]]:
    """Each set may be the participants: the words of the files' names, or the values of a steady column."""
    words = {word for name in files for word in (*re.split(r"[/.]", name), *re.findall(r"[^\W_]+", name))}
    steady: dict[str, set[str]] = {}
    for table in tables:
        for name, column in zip(table.names, table.columns, strict=True):
            if len(table) >= _LEAST_RUN * (1 + np.count_nonzero(np.diff(Column.of(column).codes))):
                steady.setdefault(name, set()).update(pc.unique(column).to_pylist())
    return [words, *steady.values()]


def lists_participants(table: RawTable, names: Sequence[set[str]]) -> bool:
    """Whether it has a row for each of them: a column that hardly repeats, half of which are such names."""
    if len(table) > limits.TABLE_ROWS:
        return False
    columns = (column.to_pylist() for column in table.columns)
    return any(
        len(rows_of(column, own)) >= max(2, (len(column) - 1) / 2)
        for column in columns
        if len(set(column)) >= 0.8 * len(column)
        for own in names
    )
