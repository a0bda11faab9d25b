"""Each row's response time, as the design says to take it from its columns."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from sftlab.core.cells import Array
from sftlab.data.design import PER_SECOND, Design, Pick, Unit
from sftlab.data.mapping import numbers
from sftlab.data.mapping.standard import unit_in
from sftlab.data.rows import Column, Mask, Rows

UNIT_NAMES: dict[Unit, str] = {"s": "seconds", "ms": "milliseconds"}
LIST = r"^[\[(]\s*'?([^\s,;']+)'?[\s,;]+(?:.*[\s,;])?'?([^\s,;']+)'?\s*[\])]$"
"""Two values or more in brackets. The groups are the first and the last."""

_SUFFIXES: dict[Unit, str] = {"ms": r"(?i)(\d)[\s\x{a0}]*(ms|msec)$", "s": r"(?i)(\d)[\s\x{a0}]*(s|sec)$"}
_NO_RESPONSE = (0, -1)


@dataclass(frozen=True)
class Times:
    """Arrays of shape (rows,). `rt` is NaN where there is no number; `unit` is None if nothing states it.

    `blank` marks an empty cell, and `coded` the 0 or -1 that E-Prime and many scripts write for no response.
    `unstarted` marks a response whose start is not a number.
    """

    rt: Array
    unit: Unit | None
    written: Column
    blank: Mask
    coded: Mask
    unstarted: Mask


def read_times(rows: Rows, design: Design) -> Times:
    written = rows.column(design.rt or "")
    end, unit = _parsed(written, design.unit or unit_in(design.rt or ""), design.rt_pick)
    rt = end
    if design.rt_start:
        rt = np.round(end - _parsed(rows.column(design.rt_start), unit, None)[0], 9)
    blank = written.where(numbers.missing(written.values))
    return Times(rt, unit, written, blank, np.isin(end, _NO_RESPONSE), np.isnan(rt) & ~np.isnan(end))


def _parsed(column: Column, unit: Unit | None, pick: Pick | None) -> tuple[Array, Unit | None]:
    """The numbers, and the unit if they are written with one."""
    values = column.values
    if pick:
        values = pc.replace_substring_regex(values, LIST, r"\1" if pick == "first" else r"\2")
    if any(pc.any(pc.ends_with(values, letter)).as_py() for letter in "sScC"):
        written = {each: numbers.matches(values, suffix).sum() for each, suffix in _SUFFIXES.items()}
        if any(written.values()):
            unit = unit or max(written, key=lambda each: written[each])
            values = pc.replace_substring_regex(values, _SUFFIXES[unit], r"\1")
    return numbers.parse(values, milliseconds=unit == "ms")[column.codes], unit


def in_ms(rt: Array, unit: Unit) -> Array:
    """Rounded, so that a limit falls on the same trials whichever unit the file has."""
    with np.errstate(over="ignore"):
        return np.round(rt * (1000 / PER_SECOND[unit]), 6)


def plain_unit(median: float) -> Unit | None:
    """No task has a median RT under 30 ms, and hardly any has one over 100 s."""
    return "s" if median <= 30 else "ms" if median >= 100 else None
