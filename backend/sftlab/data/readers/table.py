"""What every reader gives: named columns of text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CellError

from sftlab.data import limits
from sftlab.data.design import EVENT, PLACES, RESPONSE, RT, STACKED, VALUE
from sftlab.data.rows import BOOKKEEPING, Codes, Mask, fold

_BLANKS = " \t\r\n\xa0\u2009\u202f\u200b\ufeff"


@dataclass(frozen=True)
class RawTable:
    """`numbers` has each row's place in its file; `aside` marks remarks and totals among the trials.

    `ragged` has the number of cells of each row that has too many, and 0 for the others. `notes` are for the
    user, on how the file was read. A `hidden` sheet is read only if a design names it.
    """

    names: list[str]
    columns: list[pa.Array]
    numbers: Codes
    aside: Mask
    sheet: str = ""
    headed: bool = True
    ragged: Codes | None = None
    notes: tuple[str, ...] = ()
    hidden: bool = False

    @classmethod
    def of(cls, names: Iterable[str], columns: Sequence[pa.Array], sheet: str = "") -> RawTable:
        """A table from a format that names its columns, less its empty rows."""
        columns = [trim(column) for column in columns]
        kept = filled(columns) > 0
        columns = [column.filter(kept) for column in columns]
        return cls(distinct(names), columns, np.flatnonzero(kept) + 1, np.zeros(kept.sum(), bool), sheet)

    def __len__(self) -> int:
        return len(self.numbers)


def require_size(rows: int, columns: int) -> None:
    limits.require(rows, limits.TRIALS, "trials")
    limits.require(columns, limits.COLUMNS, "columns")
    limits.require(rows * columns, limits.VALUES, "values (rows times columns)")


def text(value: object) -> str:
    """One cell of a typed format, as a person would write it."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        return "" if value != value else str(int(value)) if float(value).is_integer() else str(value)
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, CellError):
        return value.value
    return "" if value is None else str(value)


def trim(column: pa.Array) -> pa.Array:
    return pc.utf8_trim(pc.fill_null(column, ""), _BLANKS)


def filled(columns: Sequence[pa.Array]) -> Codes:
    """The number of cells in each row that are not empty."""
    count = np.zeros(len(columns[0]) if columns else 0, np.int32)
    for column in columns:
        count += pc.binary_length(column).to_numpy() > 0
    return count


def distinct(names: Iterable[str]) -> list[str]:
    """Name the columns that have no name, and number those that share one."""
    found: list[str] = []
    seen = dict.fromkeys((*PLACES, *BOOKKEEPING, STACKED, VALUE, RT, RESPONSE, EVENT), 1)
    for place, written in enumerate(names, 1):
        first = name = " ".join(written.split()).strip(_BLANKS)[: limits.NAME_LENGTH] or f"Column {place}"
        while fold(name) in seen:
            seen[fold(first)] += 1
            name = f"{first} ({seen[fold(first)]})"
        seen[fold(name)] = 1
        found.append(name)
    return found
