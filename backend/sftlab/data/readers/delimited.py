"""Text with commas, semicolons, tabs, bars or spaces between its cells."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow

from sftlab.data import limits
from sftlab.data.design import Layout
from sftlab.data.mapping.numbers import matches
from sftlab.data.mapping.standard import is_standard
from sftlab.data.readers.grid import COMMENT, SAMPLE, find_table
from sftlab.data.readers.table import RawTable, distinct, filled, require_size
from sftlab.errors import InputError, Problem

_HEAD_CHARACTERS = 1_000_000
_SPARE_COLUMNS = 50
_DECIMAL_COMMA = re.compile(r"(?<![^\s;|])(-?[\d.]+),(\d+(?:[eE][-+]?\d+)?)(?![^\s;|])")


def read(text: str, layout: Layout) -> RawTable:
    if "\r" in text:
        text = (
            re.sub("\r+\n|\r", "\n", text)
            if "\r\r" in text
            else text.replace("\r\n", "\n").replace("\r", "\n")
        )
    limits.require(text.count("\n") - text.count("\n\n"), limits.TRIALS + SAMPLE + limits.FILES, "lines")
    if "#" in text or "%" in text:
        # A quotation mark in a comment would open a cell.
        text = re.sub(r'(?m)^[#%][#% \t].*".*$', lambda line: line[0].replace('"', ""), text)
    delimiter, width = _dialect(text[:_HEAD_CHARACTERS])
    if width == 1 and re.match(r'"[^"\n]', text):
        # A spreadsheet that opened the file as one column has quoted each line whole.
        text = "\n".join(delimiter.join(row) for row in _split(text, delimiter))
        delimiter, width = _dialect(text[:_HEAD_CHARACTERS])
    if delimiter == " ":
        text, delimiter = _tabbed(text), "\t"
    elif delimiter != "\t" and f'{delimiter} "' in text:
        text = text.replace(f'{delimiter} "', f'{delimiter}"')
    columns, widths = _cells(text, delimiter, width)
    if len(widths) < text.count("\n") + (not text.endswith("\n")) or '"' in text[-_HEAD_CHARACTERS:]:
        _require_closed_quotes(columns, delimiter, width)
    return _aligned(find_table(columns, layout), columns, widths)


def _dialect(head: str) -> tuple[str, int]:
    """The delimiter and the usual number of cells in a row, looking past a long list of settings."""
    lines = (line for line in io.StringIO(head) if line.strip() and not re.match(COMMENT, line))
    found = [_dialect_of("".join(islice(lines, SAMPLE)))]
    while found[-1][1] < 3 and len(found) < 10 and (sample := "".join(islice(lines, SAMPLE))):
        found.append(_dialect_of(sample))
    return max(found, key=lambda dialect: dialect[1])


def _dialect_of(sample: str) -> tuple[str, int]:
    """Of the marks that split most lines into three cells or more, the one whose table starts first."""
    if "\t" in sample and is_standard(sample.partition("\n")[0].split()):
        # A typed table is lined up with any mix of tabs and spaces.
        even = {len(line.split()) for line in sample.splitlines()}
        if len(even) == 1 and {line.count("\t") + 1 for line in sample.splitlines()} != even:
            return " ", even.pop()
    found = []
    for rank, delimiter in enumerate(mark for mark in "\t;|, " if mark in sample):
        text = _DECIMAL_COMMA.sub(r"\1.\2", sample) if delimiter == "," else sample
        rows = _split(_tabbed(text), "\t") if delimiter == " " else _split(text, delimiter)
        if widths := [len(row) for row in rows if any(row)]:
            width = Counter(widths[len(widths) // 2 :]).most_common(1)[0][0]
            start = next(row for row, cells in enumerate(widths) if cells >= max(width - 1, min(width, 2)))
            found.append((-min(width, 3), delimiter == " ", start, rank, delimiter, width))
    return min(found)[-2:] if found else (",", 1)


def _split(text: str, delimiter: str) -> list[list[str]]:
    csv.field_size_limit(limits.UNPACKED_BYTES)
    return list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))


def _tabbed(text: str) -> str:
    """Runs of spaces outside quotation marks as single tabs."""
    lines = pc.utf8_trim_whitespace(pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten())
    if '"' not in text:
        return "\n".join(pc.binary_join(pc.ascii_split_whitespace(lines.cast(pa.string())), "\t").to_pylist())
    tabbed = pc.replace_substring_regex(lines, r'("(?:[^"]|"")*"|[^ \t]+)[ \t]*', "\\1\t")
    return "\n".join(pc.utf8_rtrim(tabbed, "\t").to_pylist())


def _cells(text: str, delimiter: str, width: int) -> tuple[list[pa.Array], np.ndarray]:
    """The grid, and how many cells each row was written with."""
    require_size(0, width)
    uneven: dict[int, list[str]] = {}

    def set_aside(row: arrow.InvalidRow) -> str:
        uneven[row.number - 1] = next(iter(_split(row.text, delimiter)), [])
        return "skip"

    names = [str(place) for place in range(width)]
    data = text.encode() + (b"" if text.endswith("\n") else b"\n")
    table = arrow.read_csv(
        pa.BufferReader(data),
        arrow.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        arrow.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    columns = [column.combine_chunks() for column in table.columns]
    widths = np.full(table.num_rows + len(uneven), width)
    if not uneven:
        return columns, widths
    widths[list(uneven)] = [len(cells) for cells in uneven.values()]
    require_size(0, widths.max())
    # The empty columns on the way to a stray value would take memory in every row.
    used = {place for cells in uneven.values() for place in range(width, len(cells)) if cells[place]}
    places = sorted({*range(np.clip(widths.max(), width, width + _SPARE_COLUMNS)), *used})
    limits.require(len(widths) * len(places), limits.VALUES, "values (rows times columns)")
    order = np.argsort(np.argsort(widths != width, kind="stable"))
    columns += [pa.nulls(table.num_rows, pa.string())] * (len(places) - width)
    for index, (place, column) in enumerate(zip(places, columns, strict=True)):
        rest = pa.array(
            [cells[place] if place < len(cells) else "" for cells in uneven.values()], pa.string()
        )
        columns[index] = pc.fill_null(pa.concat_arrays([column, rest]).take(order), "")
    return columns, widths


def _require_closed_quotes(columns: list[pa.Array], delimiter: str, width: int) -> None:
    """A quotation mark that is never closed takes the trials after it into one cell."""
    cell, number = rf"[^\n{delimiter}]*", rf"[{delimiter}] *-?[\d.,]+[{delimiter}\n]"
    for column in columns if 3 < width <= 1000 else ():
        # Instructions have line breaks and commas too, but no line of just this width, with numbers.
        swallowed = matches(column, rf"\n({cell}[{delimiter}]){{{width - 1}}}{cell}(\n|$)")
        if swallowed.any() and (swallowed := swallowed & matches(column, number)).any():
            row = int(swallowed.argmax())
            cause = "A quotation mark is opened and not closed, so the rows after it are read as one cell."
            raise InputError([Problem(cause, "Remove it or close it.", row=row + 1)])


def _aligned(table: RawTable, grid: list[pa.Array], widths: np.ndarray) -> RawTable:
    """Mark rows with a cell too many, since their values would be read from the wrong columns."""
    if not len(table):
        return table
    rows = table.numbers - 1
    if table.headed:
        named = [place for place, name in enumerate(table.names) if not name.startswith("Column ")]
        if not named or named[-1] == len(table.names) - 1:
            return table
        expected = int(widths[np.flatnonzero(filled(grid)[: rows[0]] >= len(named))[-1]])
    else:
        expected = int(np.median(widths[rows]))
    extra = [pc.utf8_trim_whitespace(column.take(rows)) for column in grid[expected:]]
    long = np.flatnonzero((filled(extra) > 0) & ~table.aside) if extra else rows[:0]
    if table.headed and len(extra) == 1 and len(long) == len(table) == len(table.columns[0].unique()):
        # R's write.table gives its row names no heading.
        return replace(table, names=distinct(["", *table.names[:-1]]))
    if len(long) > len(table) / 2:
        more = f" So do {len(long) - 1:,} more rows." if len(long) > 1 else ""
        cause = f"The row has {widths[rows[long[0]]]} cells, where the table has {expected} columns.{more}"
        remedy = "Put quotation marks around values that hold the delimiter, or add a heading to the header."
        raise InputError([Problem(cause, remedy, row=int(table.numbers[long[0]]))])
    ragged = np.zeros(len(table), int)
    ragged[long] = widths[rows[long]]
    return replace(table, ragged=ragged)
