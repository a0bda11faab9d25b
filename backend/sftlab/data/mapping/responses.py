"""Each row's response: its time, its unit, and whether it was correct, an error or a timeout."""

from dataclasses import dataclass, replace

import numpy as np

from sftlab.core.cells import Array
from sftlab.data.design import PER_SECOND, Accuracy, Design, Unit
from sftlab.data.ledger import Ledger
from sftlab.data.mapping import columns, numbers
from sftlab.data.mapping.standard import unit_in
from sftlab.data.rows import Codes, Column, Mask
from sftlab.errors import Problem

UNIT_NAMES: dict[Unit, str] = {"s": "seconds", "ms": "milliseconds"}


@dataclass(frozen=True)
class Responses:
    """Arrays of shape (rows,). A timeout has its deadline as its RT.

    A trial that is both correct and a timeout is known to have ended correctly after its RT.
    """

    rt: Array
    correct: Mask
    timeout: Mask
    unit: Unit

    @property
    def ms(self) -> Array:
        return in_ms(self.rt, self.unit)

    def censored_at(self, ms: Array) -> "Responses":
        """The same with each row's clock stopped at its limit, in milliseconds."""
        late = self.ms > ms
        rt = np.where(late, ms / (1000 / PER_SECOND[self.unit]), self.rt)
        return replace(self, rt=rt, timeout=self.timeout | (late & self.correct))

    def lasting(self, kept: Mask, group: Codes) -> "Responses":
        """A timeout of unknown length is taken to have outlasted the kept trials of its group."""
        if not (unknown := self.timeout & ~(self.rt > 0)).any():
            return self
        longest = np.zeros(group.max() + 1)
        np.fmax.at(longest, group[kept], self.rt[kept])
        return replace(self, rt=np.where(unknown, longest[group], self.rt))


def in_ms(rt: Array, unit: Unit) -> Array:
    """Rounded, so that a limit falls on the same trials whichever unit the file has."""
    with np.errstate(over="ignore"):
        return np.round(rt * (1000 / PER_SECOND[unit]), 6)


def plain_unit(median: float) -> Unit | None:
    """No task has a median RT under 30 ms, and hardly any has one over 100 s."""
    return "s" if median <= 30 else "ms" if median >= 100 else None


def read_responses(ledger: Ledger, design: Design, rt_name: str, accuracy: Accuracy) -> Responses:
    rows, timeouts = ledger.rows, design.cleaning.timeouts
    written = rows.column(rt_name)
    rt, unit = columns.times(written, design.unit or unit_in(rt_name))
    codes = columns.accuracy_codes(rows, accuracy)
    outcomes = columns.outcomes(codes, accuracy)
    correct, timeout, unwanted, unknown = (
        codes.where([outcome == kind for outcome in outcomes])
        for kind in ("correct", "timeout", "remove", None)
    )
    ledger.remove(unwanted, "accuracy code marked for removal")
    for test in timeouts.codes:
        timeout = timeout | columns.passes(rows, test)
    unit = _unit(ledger, design, unit, rt[ledger.kept & ~timeout & (rt > 0)])
    if deadline := timeouts.deadline_ms:
        timeout = timeout | (in_ms(rt, unit) >= deadline)
        rt = np.where(timeout, deadline / (1000 / PER_SECOND[unit]), rt)
    if timeouts.action == "remove":
        ledger.remove_slow(timeout, "timeout")

    name = " and ".join(accuracy.columns)
    no_rt = written.where(numbers.missing(written.values)) & ~timeout
    blank = codes.where(numbers.missing(codes.values))
    ledger.ask(
        unknown & ~timeout & ~(no_rt & blank),
        codes,
        lambda value: f"{name} is {value}, which is not a known accuracy code.",
        "Say in the design whether it means correct, error, timeout or remove.",
    )
    ledger.tell(
        no_rt,
        lambda n: (
            f"{rt_name} is missing, so the row is left out ({n} in all). "
            "If these are timeouts, declare them so that they count as slow trials."
        ),
    )
    ledger.remove(no_rt, "no response time")
    _ask_about_times(ledger, design, rt_name, written, rt, timeout)
    return Responses(rt, correct & ~timeout, timeout, unit)


def _ask_about_times(
    ledger: Ledger, design: Design, name: str, written: Column, rt: Array, timeout: Mask
) -> None:
    ledger.ask(
        timeout & ~(rt > 0),
        written,
        lambda value: f"The trial is a timeout, and {name} is {value}, so how long it lasted is not known.",
        "Give the deadline, or choose to remove timeouts.",
    )
    ledger.ask(
        np.isnan(rt) & ~timeout,
        written,
        lambda value: f"{name} is {value}, which is not a number.",
        "Correct it, declare it as a timeout code, or remove such rows with a filter.",
    )
    if design.cleaning.min_rt_ms is None:
        ledger.ask(
            (rt <= 0) & ~timeout,
            written,
            lambda value: f"{name} is {value}, but a response time cannot be zero or negative.",
            "Correct it, declare it as a timeout code, or set a shortest RT.",
        )


def _unit(ledger: Ledger, design: Design, given: Unit | None, times: Array) -> Unit:
    if not len(times):
        return given or "ms"
    median = float(np.median(times))
    plain = plain_unit(median)
    if given and plain and plain != given:
        ledger.notes.append(
            f"The median RT is {median:,.4g} {UNIT_NAMES[given]}. Check that the unit is right."
        )
    elif (unit := given or plain) and not design.unit:
        ledger.notes.append(f"RTs were taken to be in {UNIT_NAMES[unit]}: their median is {median:,.4g}.")
    elif not unit:
        cause = f"The unit of the RTs is not plain: their median is {median:.4g}."
        remedy = "Give the unit, s or ms (--unit on the command line)."
        ledger.problems.append(Problem(cause, remedy, str(ledger.rows.parts[0])))
    return given or plain or "ms"
