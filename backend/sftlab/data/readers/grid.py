"""Finding the table of trials in a grid of cells, among titles, comments, summaries and empty rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import median_low

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sftlab.data.design import Layout
from sftlab.data.mapping.numbers import NUMBER, matches
from sftlab.data.mapping.standard import is_standard
from sftlab.data.readers.table import RawTable, distinct, filled, text, trim
from sftlab.data.rows import Mask
from sftlab.errors import InputError, Problem
from sftlab.wording import counted

SAMPLE = 200
COMMENT = r"^(#|%|//)([#% \t]|$)"
_TOTAL = r"(?i)^((grand )?totals?|sum|means?|averages?|avg|median|sd|stdev|std|count|min|max|n)\b[^\d]*$"


def from_rows(rows: Sequence[Sequence[object]], layout: Layout, sheet: str = "") -> RawTable:
    columns = [pa.array(map(text, column), pa.string(), size=len(rows)) for column in zip(*rows, strict=True)]
    return find_table(columns, layout, sheet)


def find_table(columns: list[pa.Array], layout: Layout, sheet: str = "") -> RawTable:
    """The table in a grid whose rows are those of the file."""
    columns = [_unwrapped(trim(column)) for column in columns]
    count = filled(columns)
    if not count.any():
        return RawTable.of([], [], sheet)
    comment = matches(columns[0], COMMENT)
    head = _head(count, comment)
    sample = dict(
        zip(head.tolist(), zip(*(c.take(head).to_pylist() for c in columns), strict=True), strict=True)
    )
    if layout.header_row is None:
        header = _header(sample)
    else:
        header = min(layout.header_row, len(count)) - 1 if layout.header_row else None

    # A comment as wide as the table may be a trial that was commented out, so it is counted.
    kept = (count > 0) & (~comment | (count >= max(3, np.median(count))))
    notes: tuple[str, ...] = ()
    if header is None:
        names = [*layout.names, *[""] * len(columns)][: len(columns)]
        width = 0.7 * _width(sample)
        trials = _like_others(sample)
        first = next((row for row, cells in sample.items() if row in trials or _is_trial(cells, width)), 0)
    else:
        names = [column[header].as_py() for column in columns]
        kept &= ~_repeats(columns, names)
        names[0] = names[0].lstrip("#% ")
        if layout.header_row is None:
            _require_header_first(sample, header)
        elif above := (count[:header] > 0).sum():
            notes = (f"{counted(above, 'row')} above the header {'were' if above > 1 else 'was'} not read.",)
        first = header + 1
        kept[:first] = False
    columns = [column.filter(kept) for column in columns]
    used = [i for i, column in enumerate(columns) if names[i] or filled([column]).any()]
    names, columns = distinct(names), [columns[i] for i in used]
    aside = _remarks(columns, count[kept]) | comment[kept] | (np.flatnonzero(kept) < first)
    return RawTable(
        [names[i] for i in used],
        columns,
        np.flatnonzero(kept) + 1,
        aside,
        sheet,
        header is not None,
        notes=notes,
    )


def _unwrapped(column: pa.Array) -> pa.Array:
    """Text without MATLAB's single quotes, or the `="01"` that keeps Excel from dropping a zero."""
    if not any(pc.any(pc.starts_with(column, mark)).as_py() for mark in ("'", '="')):
        return column
    return pc.replace_substring_regex(column, """^'(.*)'$|^="(.*)"$""", r"\1\2")


def _head(count: np.ndarray, comment: Mask) -> np.ndarray:
    """The first rows after any titles, with a comment only if it may be the header."""
    body = np.flatnonzero((count > 0) & ~comment)
    if len(body):
        body = body[np.argmax(count[body] > np.median(count[body]) / 2) :][:SAMPLE]
    above = np.flatnonzero(comment[: body[0] if len(body) else None])[-1:]
    return np.concatenate([above, body])


def _size(cells: Iterable[object]) -> int:
    return sum(map(bool, cells))


def _width(sample: dict[int, tuple[str, ...]]) -> int:
    """How many cells a trial usually fills."""
    sizes = [_size(cells) for cells in sample.values()]
    return median_low(sizes[len(sizes) // 2 :])


def _is_trial(cells: Sequence[str], width: float) -> bool:
    return _size(cells) >= width and any(map(NUMBER.fullmatch, cells)) and not re.match(COMMENT, cells[0])


def _like_others(sample: dict[int, tuple[str, ...]]) -> set[int]:
    """The rows most of whose cells are found in the same columns of different rows.

    A trial with no RT may be all words, but so it shows that it is a trial. A header's words are its own.
    """
    kinds = set(sample.values())
    seen = Counter(each for cells in kinds for each in enumerate(cells))
    return {
        row
        for row, cells in sample.items()
        if 2 * sum(seen[each] > 1 for each in enumerate(cells) if each[1]) > _size(cells) >= 3
    }


def _header(sample: dict[int, tuple[str, ...]]) -> int | None:
    """The row of words, as wide as the trials, that has the most rows under it before another such row."""
    width = _width(sample)
    words = {
        row: cells
        for row, cells in sample.items()
        if _size(cells) >= 2 and _size(map(NUMBER.fullmatch, cells)) <= _size(cells) // 10
    }
    for row, cells in words.items():
        if is_standard(cells):
            return row
    mostly_words, trials = len(words) > 0.8 * len(sample), _like_others(sample)
    words = {row: cells for row, cells in words.items() if row not in trials}
    if mostly_words:
        # In a wide export nearly every row is mostly words, so only the lack of any number marks a header.
        words = {row: cells for row, cells in words.items() if not any(map(NUMBER.fullmatch, cells))}
    words = {
        row: cells
        for row, cells in words.items()
        if (_size(cells) == width if re.match(COMMENT, cells[0]) else _size(cells) >= 0.7 * width)
    }
    under: dict[int | None, int] = {None: 0}
    current = None
    for row, cells in sample.items():
        if row in words and (current is None or _displaces(cells, words[current], under[current])):
            current = row
            under[row] = 0
        elif current is not None or row in trials or _is_trial(cells, width):
            under[current] += 1
    return max(reversed(under), key=lambda row: under[row])


def _require_header_first(sample: dict[int, tuple[str, ...]], header: int) -> None:
    """Sorting a whole sheet leaves its header among the trials, and those above it must not be lost."""
    kinds = {
        row: [bool(NUMBER.fullmatch(cell)) if cell else None for cell in cells]
        for row, cells in sample.items()
        if abs(row - header) == 1 and not re.match(COMMENT, cells[0])
    }
    below = {each for row, cells in sample.items() if row > header for each in enumerate(cells) if each[1]}
    above = (cells for row, cells in sample.items() if row < header and cells != sample[header])
    if (len(kinds) == 2 and kinds[header - 1] == kinds[header + 1]) or any(
        2 * len(below.intersection(enumerate(cells))) > _size(sample[header]) for cells in above
    ):
        remedy = "Move the header to the top, or give the header row to leave them out."
        cause = "The rows above this header look like trials."
        raise InputError([Problem(cause, remedy, row=header + 1, setting="layout.header_row")])


def _displaces(cells: Sequence[str], header: Sequence[str], rows: int) -> bool:
    """Whether a row of words starts a new table, and is not the header again or a wordy trial."""
    return cells != header and _size(cells) >= _size(header) + (rows > 0 and len(set(cells)) < _size(cells))


def _repeats(columns: list[pa.Array], names: list[str]) -> Mask:
    """The header again, as in files that were joined end to end."""
    same = np.ones(len(columns[0]), bool)
    for column, name in zip(columns, names, strict=True):
        if name and (rows := np.flatnonzero(same)).size:
            same[rows] = pc.equal(column.take(rows), name).to_numpy(zero_copy_only=False)
    return same


def _remarks(columns: list[pa.Array], count: np.ndarray) -> Mask:
    """Rows with one cell, such as `END OF FILE`, and part-filled rows of totals."""
    aside = np.zeros(len(count), bool)
    if not len(count) or (width := np.median(count)) < 3:
        return aside
    short = np.flatnonzero(count < width)
    first = pa.array([""] * len(short), pa.string())
    for column in reversed(columns):
        cells = column.take(short)
        first = pc.if_else(pc.equal(cells, ""), first, cells)
    lone = (count[short] == 1) & ~matches(first, f"^{NUMBER.pattern}$")
    total = matches(first, _TOTAL)
    if total.any():
        # A participant may be called Max or SD, and then has whole rows too.
        total &= ~np.asarray(pc.is_in(first, columns[0].filter(count >= width).unique()))
    aside[short] = lone | total
    return aside
