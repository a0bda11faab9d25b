"""Whether files that were read as they stand have a column of RTs for each cell, or a row for each event."""

import re

import numpy as np

from sftlab.data.design import Events, Layout
from sftlab.data.mapping import numbers
from sftlab.data.mapping.modalities import targets_in
from sftlab.data.mapping.standard import is_standard
from sftlab.data.rows import Column, Rows, fold

_RESPONSE = r"(?i)^(resp(onse)?|button|key|press|click)"
_NO_STIMULUS = r"(?i)fix|feedback|block|rest|break|pause|cue|offset|start|end$|scanner|pulse|instruct|iti$"
_CLOCK = r"onset|time|timestamp|latency|clock|sample|(onset|time)\W?(ms|s|secs?)\W?"
_MOST_KINDS = 40


def rt_likeness(column: Column) -> float:
    """Above 0 for many positive values, in no order, with a floor and a long right tail."""
    values = numbers.parse(column.values.take(column.codes[:5000]))
    values = values[values > 0]
    if len(np.unique(values)) < max(8, min(30, len(values) // 4)) or np.mean(np.diff(values) > 0) > 0.8:
        return 0
    low, median, high = np.percentile(values, [2, 50, 98])
    if not (0.15 <= median <= 10 or 150 <= median <= 10_000) or low < median / 8:
        return 0
    return float((high - median) / max(median - low, median / 100) * np.sqrt(len(values)))


def _events(rows: Rows) -> Events | None:
    """A column in which responses take turns with other rows, beside a clock."""
    if not (time := next((name for name in rows.names if re.fullmatch(_CLOCK, fold(name))), None)):
        return None
    for name in (name for name in rows.names if len(rows.column(name).values) <= _MOST_KINDS):
        column = rows.column(name)
        marked = numbers.matches(column.values, _RESPONSE)
        answer = column.where(marked)
        if 0.1 < answer.mean() < 0.7 and (answer[1:] & ~answer[:-1]).sum() > 0.7 * answer.sum():
            ignored = numbers.matches(column.values, _NO_STIMULUS) & ~marked
            responses, ignore = (column.values.filter(each).to_pylist() for each in (marked, ignored))
            return Events(column=name, responses=responses, time=time, ignore=ignore)
    return None


def _stack(rows: Rows) -> list[str]:
    """Columns of RTs that are named as cells are, or that are all that the files have."""
    timed = [name for name in rows.names if rt_likeness(rows.column(name))]
    factorial = {"hh", "hl", "lh", "ll"} <= set(map(fold, timed))
    alone = len(timed) == len(rows.names) > 2 and rows.parts[0].headed
    return timed if targets_in(timed) or factorial or alone else []


def recognised(rows: Rows) -> Layout | None:
    if not len(rows) or is_standard(rows.names):
        return None
    if events := _events(rows):
        return Layout(events=events)
    return Layout(stack=stack) if (stack := _stack(rows)) else None
