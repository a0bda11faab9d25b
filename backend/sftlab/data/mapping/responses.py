"""Each row's response: its time, its unit, and whether it was correct, an error or a timeout."""

from dataclasses import dataclass, replace

import numpy as np

from sftlab.core.cells import Array
from sftlab.data.design import PER_SECOND, Accuracy, Design, Unit
from sftlab.data.ledger import Ledger
from sftlab.data.mapping import columns, numbers
from sftlab.data.mapping.groups import Groups
from sftlab.data.mapping.onsets import Onsets
from sftlab.data.mapping.times import LIST, UNIT_NAMES, Times, in_ms, read_times
from sftlab.data.mapping.unanswered import settle_missing, withheld
from sftlab.data.mapping.units import MOST_CUT, ask_about_scale, settle_unit, wrong_limit
from sftlab.data.rows import Codes, Mask
from sftlab.errors import InputError

__all__ = ["UNIT_NAMES", "Responses", "read_responses"]


@dataclass(frozen=True)
class Responses:
    """Arrays of shape (rows,). A timeout has its deadline as its RT.

    A trial that is both correct and a timeout is known to have ended correctly after its RT, or is a
    catch trial on which the response was rightly `withheld`.
    """

    rt: Array
    correct: Mask
    timeout: Mask
    withheld: Mask
    unit: Unit

    @property
    def ms(self) -> Array:
        return in_ms(self.rt, self.unit)

    def censored_at(self, ms: Array) -> Responses:
        """The same with each row's clock stopped at its limit, in milliseconds."""
        late = self.ms > ms
        rt = np.where(late, ms / (1000 / PER_SECOND[self.unit]), self.rt)
        return replace(self, rt=rt, timeout=self.timeout | (late & self.correct))

    def raised_to(self, ms: Array) -> Responses:
        """The same with no RT below its row's limit, in milliseconds."""
        return replace(self, rt=np.where(self.ms < ms, ms / (1000 / PER_SECOND[self.unit]), self.rt))

    def lasting(self, kept: Mask, group: Codes) -> Responses:
        """A timeout of unknown length is taken to have outlasted the kept trials of its group."""
        if not (unknown := self.timeout & ~(self.rt > 0)).any():
            return self
        longest = np.zeros(group.max() + 1)
        timed = kept & ~self.withheld
        np.fmax.at(longest, group[timed], self.rt[timed])
        longest[longest == 0] = longest.max()
        return replace(self, rt=np.where(unknown, longest[group], self.rt))


def read_responses(ledger: Ledger, design: Design, groups: Groups, onsets: Onsets | None) -> Responses:
    rows, timeouts, accuracy = ledger.rows, design.cleaning.timeouts, design.accuracy or Accuracy()
    times = read_times(rows, design)
    rt = times.rt
    codes = columns.accuracy_codes(rows, accuracy)
    outcomes = columns.outcomes(codes, accuracy)
    correct, wrong, timeout, unwanted, unknown = (
        codes.where([outcome == kind for outcome in outcomes])
        for kind in ("correct", "error", "timeout", "remove", None)
    )
    ledger.remove(unwanted, "accuracy code marked for removal")
    if design.layout.events and not accuracy.columns:
        # With nothing to say which answer it was, a response where there is no target is a false alarm.
        correct = correct & ~(groups.catch & (rt > 0))
    # In a detection task, to let a catch trial run out is the right thing to do.
    right = correct | (timeout & groups.detection)
    for test in timeouts.codes:
        timeout = timeout | columns.passes(rows, test)

    timed = ledger.kept & ~timeout & (rt > 0)
    targets = timed & ~groups.catch
    unit = settle_unit(ledger, design, times.unit, rt[targets if targets.any() else timed])
    if deadline := timeouts.deadline_ms:
        late = in_ms(rt, unit) >= deadline
        if timed.any() and late[timed].mean() > MOST_CUT and not ledger.problems:
            raise InputError(
                [wrong_limit("deadline", "cleaning.timeouts.deadline_ms", deadline, in_ms(rt[timed], unit))]
            )
        timeout = timeout | late
        # A late error, or the highest value of all, may be a code that the deadline is there to catch.
        timed &= ~(late & (~correct | (rt == rt[timed].max(initial=0))))
    held = withheld(ledger, times, right, timeout, groups)
    ask_about_scale(ledger, design, times, unit, timed & ~held, groups)

    no_rt = (times.blank | (times.coded & wrong)) & ~timeout & ~held
    ledger.ask(
        unknown & ~timeout & ~(no_rt & codes.where(numbers.missing(codes.values))),
        codes,
        lambda value: f"{' and '.join(accuracy.columns)} is {value}, which is not a known accuracy code.",
        "Say whether it means correct, error, timeout or remove.",
        "accuracy.values",
    )
    missed = wrong if accuracy.columns and not design.layout.events else groups.detection
    declared = timeout & ~held
    timeout = timeout | held | settle_missing(ledger, design, no_rt, missed, groups)
    if deadline:
        rt = np.where(timeout, deadline / (1000 / PER_SECOND[unit]), rt)
    if timeouts.action == "remove":
        ledger.remove_slow(timeout & ~held, "timeout")
    if design.cleaning.missing_rt != "timeout":
        ledger.ask(
            declared & ~(rt > 0) & ~groups.detection,
            times.written,
            lambda value: (
                f"The trial is a timeout, and {design.rt} is {value}, so how long it lasted is not known."
            ),
            "Give the deadline, or choose to remove timeouts.",
        )
    if onsets:
        onsets.check(ledger, rt, unit)
        lead = np.where(times.coded & ~(rt > 0), 0, onsets.lead(unit))
        rt, times = (rt + lead).round(9), replace(times, rt=times.rt + lead)
    _ask_about_times(ledger, design, times, ~timeout)
    return Responses(rt, (correct & ~timeout) | held, timeout, held, unit)


def _ask_about_times(ledger: Ledger, design: Design, times: Times, answered: Mask) -> None:
    name, written = design.rt, times.written
    if (unread := np.isnan(times.rt) & answered & ~times.unstarted & ledger.kept).any():
        listed = unread & written.where(numbers.matches(written.values, LIST)) & (design.rt_pick is None)
        ledger.ask_once(
            listed,
            lambda row, rows: f"{name} is a list of times, such as {written.at(row)[:60]}, in {rows}.",
            "Say whether the first or the last is the response.",
            setting="rt_pick",
        )
        ledger.ask(
            unread & ~listed,
            written,
            lambda value: f"{name} is {value}, which is not a number.",
            "Correct it, declare it as a timeout code, or remove such rows with a filter.",
        )
    if design.rt_start:
        ledger.ask(
            times.unstarted & answered,
            ledger.rows.column(design.rt_start),
            lambda value: f"{design.rt_start} is {value}, so the start of the trial is not known.",
            "Correct it, or remove such rows with a filter.",
        )
    if design.cleaning.min_rt_ms is None:
        less = f", less {design.rt_start}" if design.rt_start else ""
        ledger.ask(
            (times.rt <= 0) & answered,
            written,
            lambda value: f"{name} is {value}{less}, but a response time cannot be zero or negative.",
            "Correct it, declare it as a timeout code, or set a shortest RT.",
        )
