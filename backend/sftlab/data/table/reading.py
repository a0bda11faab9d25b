"""The cells of a participant table, from a file in any format that trials can have."""

import pandas as pd

from sftlab.data import limits
from sftlab.data.design import Layout
from sftlab.data.readers.gather import Upload, gather
from sftlab.data.rows import RAGGED, ROW
from sftlab.data.table.file import TableFile
from sftlab.errors import InputError, Problem

_SHAPE = "Give it a header, a row for each participant, and a column of their names."


def read_table_file(source: Upload | pd.DataFrame) -> TableFile:
    rows = gather([source], Layout(header_row=0))
    if rows.unread or not rows.parts:
        raise InputError(rows.unread or "The participant table cannot be read.")
    file, headed = rows.parts[0].file, rows.parts[0].headed
    if len(rows.parts) > 1:
        raise InputError([Problem("The participant table has several sheets or files.", "Keep one.", file)])
    limits.require(len(rows), limits.TABLE_ROWS, "rows in a participant table", file)
    places = rows.record(ROW).tolist()
    if (ragged := rows.record(RAGGED)).any():
        cause = "The row has more cells than the table has columns."
        raise InputError([Problem(cause, "Correct it.", file, places[ragged.argmax()])])
    if len(rows.names) < 2 or len(rows) < 2 - headed:
        lack = "only one column" if len(rows.names) < 2 else "no rows"
        raise InputError([Problem(f"The participant table has {lack}.", _SHAPE, file)])
    cells = zip(*(rows.table[name].to_pylist() for name in rows.names), strict=True)
    return TableFile(
        file=file, rows=places, cells=list(map(list, cells)), titles=rows.names if headed else None
    )
