"""Tables that do not have a row for each trial: a column of RTs for each cell, or a log of events."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from sftlab.data.design import EVENT, RESPONSE, RT, STACKED, VALUE, Events, Layout
from sftlab.data.mapping import numbers
from sftlab.data.readers.table import RawTable, require_size, text
from sftlab.data.rows import Codes, Column, Mask, fold
from sftlab.errors import InputError, Problem
from sftlab.wording import shortlist


def _places(table: RawTable, names: list[str], setting: str) -> list[int]:
    known = list(map(fold, table.names))
    if absent := [name for name in names if fold(name) not in known]:
        remedy = f"The columns are {shortlist(table.names, most=12)}."
        raise InputError([Problem(f"There is no column {shortlist(absent, 'or')}.", remedy, setting=setting)])
    return list(dict.fromkeys(known.index(fold(name)) for name in names))


def _blocks(columns: list[pa.Array], rows: int) -> Codes:
    """Numbers the runs of rows that share their labels. A column that counts the rows is no label."""
    starts = np.zeros(rows, bool)
    for column in columns:
        changes = np.diff(Column.of(column).codes, prepend=-1) != 0
        starts |= changes & (2 * changes.sum() <= rows)
    return starts.cumsum()


def _before_padding(column: pa.Array, block: Codes) -> Codes:
    """Blanks after a block's last RT only make the columns equally long. One before it is a trial."""
    filled, last = np.flatnonzero(~numbers.missing(column)), np.full(block.max(initial=0) + 1, -1)
    last[block[filled]] = filled
    return np.flatnonzero(np.arange(len(block)) <= last[block])


def _stacked(table: RawTable, names: list[str]) -> RawTable:
    """Column after column, so that neighbours in a row are not taken for successive trials."""
    places = _places(table, names, "layout.stack")
    others = [i for i in range(len(table.names)) if i not in places]
    block = _blocks([table.columns[i] for i in others], len(table))
    own = {i: _before_padding(table.columns[i], block) for i in places}
    rows = np.concatenate(list(own.values()))
    require_size(len(rows), len(others) + 2)
    return replace(
        table,
        names=[*(table.names[i] for i in others), STACKED, VALUE],
        columns=[
            *(table.columns[i].take(rows) for i in others),
            pa.concat_arrays([pa.repeat(table.names[i], len(kept)) for i, kept in own.items()]),
            pa.concat_arrays([table.columns[i].take(kept) for i, kept in own.items()]),
        ],
        numbers=table.numbers[rows],
        aside=table.aside[rows],
        ragged=None if table.ragged is None else table.ragged[rows],
    )


def _among(column: Column, values: list[str]) -> Mask:
    wanted = set(map(numbers.key, values))
    return column.where([numbers.key(each) in wanted for each in column.texts])


def _paired(table: RawTable, events: Events) -> RawTable:
    """The first response after a stimulus is its answer. Every row stays, so that each is counted."""
    kind, clock = (
        table.columns[_places(table, [name], "layout.events")[0]] for name in (events.column, events.time)
    )
    column, time = Column.of(kind), numbers.parse(clock)
    response = _among(column, events.responses) & ~table.aside
    other = _among(column, events.ignore) & ~response
    stimulus = ~(response | other | table.aside)
    latest = np.maximum.accumulate(np.where(stimulus, np.arange(len(table)), -1))
    # A clock that has gone back has started another run.
    following = np.flatnonzero(response & (latest >= 0) & ~(time < time[latest]))
    asked, first = np.unique(latest[following], return_index=True)
    answers = following[first]
    if 20 * len(answers) < min(stimulus.sum(), response.sum()) or not response.any():
        cause = f"Hardly any stimulus is followed by a row whose {events.column} is a response."
        remedy = (
            f"Keep the rows in the order of time, and choose the responses among {shortlist(column.texts)}."
        )
        raise InputError([Problem(cause, remedy, setting="layout.events")])
    rt, given, event = np.full((3, len(table)), "", object)
    rt[asked] = [
        text(gap) or f"{clock[end]} less {clock[start]}"
        for gap, start, end in zip((time[answers] - time[asked]).round(9), asked, answers, strict=True)
    ]
    given[asked] = kind.take(answers).to_pylist()
    event[other], event[response] = "event, not a stimulus", "extra response"
    event[answers] = "response, joined to its stimulus"
    added = [pa.array(each, pa.string()) for each in (rt, given, event)]
    return replace(table, names=[*table.names, RT, RESPONSE, EVENT], columns=[*table.columns, *added])


def reshaped(table: RawTable, layout: Layout) -> RawTable:
    if layout.stack:
        return _stacked(table, layout.stack)
    return (
        _paired(table, layout.events) if layout.events and layout.events.responses and len(table) else table
    )
