"""The unit of the RTs, and RTs that no participant can have taken in that unit."""

import numpy as np

from sftlab.core.cells import Array
from sftlab.data.design import PER_SECOND, Design, Unit
from sftlab.data.ledger import Ledger
from sftlab.data.mapping.groups import Groups
from sftlab.data.mapping.times import UNIT_NAMES, Times, plain_unit
from sftlab.data.rows import Mask
from sftlab.errors import Problem

MOST_CUT = 0.9
"""A limit that takes more than this share of the trials is a slip."""

_FASTEST_MEDIAN_S = 0.03
_SLOWEST_MEDIAN_S = 150
_DAY_S = 86_400
_APART = 100
"""RTs in the wrong unit are 1,000 times off, and real ones are hardly ever this many times off."""
_CLOCK_RUN = 30
_SHORTEST_TRIAL = 0.3
_CLOCK = "If the column is a clock, name the column that holds each trial's start."


def settle_unit(ledger: Ledger, design: Design, given: Unit | None, times: Array) -> Unit:
    """The unit that is given, or else the plain one. It must make the median a possible RT."""
    if not len(times):
        return given or "ms"
    median = float(np.quantile(times, 0.5, method="lower"))
    unit = given or plain_unit(median)
    file = str(ledger.rows.parts[0])
    if not unit:
        cause = f"The unit of the RTs is not plain: their median is {median:.4g}."
        ledger.problems.append(Problem(cause, "Give the unit, s or ms.", file, setting="unit"))
    elif not _FASTEST_MEDIAN_S < median / PER_SECOND[unit] < _SLOWEST_MEDIAN_S:
        cause = (
            f"The median of {design.rt} is {median:,.6g} {UNIT_NAMES[unit]}, which is not a response time."
        )
        ledger.problems.append(
            Problem(cause, f"Check the unit and the column. {_CLOCK}", file, setting="rt_start")
        )
    elif not design.unit:
        ledger.notes.append(f"RTs were taken to be in {UNIT_NAMES[unit]}: their median is {median:,.4g}.")
    return unit or "ms"


def wrong_limit(title: str, setting: str, limit: float, ms: Array) -> Problem:
    cause = f"The {title} is {limit:g} ms, which takes nearly all: the median RT is {np.median(ms):,.0f} ms."
    return Problem(cause, "Give it in milliseconds, whatever the RTs' unit.", setting=setting)


def ask_about_scale(
    ledger: Ledger, design: Design, times: Times, unit: Unit, judged: Mask, groups: Groups
) -> None:
    """Clock readings, and RTs in another unit or without their decimal mark, among the `judged` rows."""
    if not judged.any():
        return
    rt, name = times.rt, design.rt
    clock = _clock_readings(rt, judged, groups)
    ledger.ask_once(
        clock,
        lambda _, rows: f"{name} rises steadily from trial to trial, as a clock does, in {rows}.",
        f"Choose the column of the response times. {_CLOCK}",
        "rt_start",
    )
    judged = judged & ~clock
    if not judged.any():
        return
    usual = _usual(rt[judged])
    high, low = judged & (rt > _APART * usual), judged & (rt < usual / _APART)
    if design.cleaning.min_rt_ms and low.any():
        # A shortest RT is there to remove anticipations, and must not swallow a session in seconds.
        low &= (plain_unit(usual) == "ms") & (rt % 1 != 0)
    impossible = high & (rt > _DAY_S * PER_SECOND[unit])
    if not (high.any() or low.any()):
        return
    # Sorting by RT puts the extremes side by side, and then a run of them means nothing.
    steps = np.diff(rt[judged])
    in_order = bool(min(np.mean(steps > 0), np.mean(steps < 0)) > 0.1)
    for far, odd in (
        (high, impossible | groups.crowded(high, judged, share=0.02, least=3, span=5 if in_order else 0)),
        (low, groups.crowded(low, judged, share=0.05, least=5, span=8 if in_order else 0)),
    ):
        ledger.ask_once(
            far & odd.any(),
            lambda row, rows: (
                f"{name} is {times.written.at(row)} where most RTs are near {usual:.3g}, and is that far off "
                f"in {rows}. Seconds and milliseconds may be mixed, or a spreadsheet may have moved the "
                "decimal mark."
            ),
            "Correct these RTs in the file, declare a code among them as a timeout, or remove the rows "
            "with a filter.",
        )
        if far is low and not odd.any() and not design.cleaning.min_rt_ms:
            ledger.tell(low, lambda n: f"{name} is too short for a response ({n} in all). Set a shortest RT.")


def _usual(rt: Array) -> float:
    """The median of the fullest power of ten. The median of all may lie between two units."""
    some = rt[:: len(rt) // 10_000 + 1]
    power = np.floor(np.log10(some)).astype(int)
    return float(np.median(some[power == np.bincount(power - power.min()).argmax() + power.min()]))


def _clock_readings(rt: Array, judged: Mask, groups: Groups) -> Mask:
    """Long runs that rise through several cells, by steps that are never small.

    RTs that were sorted rise too, but many of their steps are next to nothing.
    """
    rows = np.flatnonzero(judged)
    steps = np.diff(rt[rows])
    ends = np.concatenate([[-1], np.flatnonzero(steps <= 0), [len(steps)]])
    found = np.zeros(len(rt), bool)
    for run in np.flatnonzero(np.diff(ends) >= _CLOCK_RUN):
        first, last = ends[run] + 1, ends[run + 1]
        small, usual = np.quantile(steps[first:last], [0.05, 0.5])
        own = rows[first : last + 1]
        found[own] = small >= max(0.4 * usual, _SHORTEST_TRIAL) and len(np.unique(groups.cell[own])) > 2
    return found
