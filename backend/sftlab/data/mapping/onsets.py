"""The asynchrony between the two channels' onsets on each row."""

from dataclasses import dataclass

import numpy as np

from sftlab.core.cells import Array
from sftlab.data import limits
from sftlab.data.design import PER_SECOND, Asynchrony, Design, Unit
from sftlab.data.ledger import Ledger
from sftlab.data.mapping import columns, numbers
from sftlab.data.mapping.standard import is_standard, unread_onsets
from sftlab.data.mapping.times import UNIT_NAMES
from sftlab.data.rows import Codes
from sftlab.errors import InputError, Problem

_PLAUSIBLE = (0.001, 5)
"""The longest and the shortest asynchrony, as multiples of the median RT, lie above and below these."""


@dataclass(frozen=True)
class Onsets:
    """`written` has shape (rows,), and is 0 where there is only one stimulus, or none."""

    source: Asynchrony
    written: Array

    def soa(self, unit: Unit) -> Array:
        return (self.written * PER_SECOND[unit] / PER_SECOND[self.source.unit or unit]).round(9) + 0.0

    def lead(self, unit: Unit) -> Array:
        """The time from the first onset to the start of the clock."""
        soa = self.soa(unit)
        leads = {"first onset": 0 * soa, "second onset": np.abs(soa), "channel 1": -soa, "channel 2": soa}
        return leads[self.source.rt_from].clip(min=0)

    def check(self, ledger: Ledger, rt: Array, unit: Unit) -> None:
        """Asynchronies in another unit than the RTs would pass for a violation of every bound."""
        kept, name = ledger.kept, " and ".join(self.source.columns)
        sizes = np.abs(soa := self.soa(unit)[kept])
        if not sizes.any() or not (rt[kept] > 0).any():
            return
        row, typical = int(np.flatnonzero(kept)[sizes.argmax()]), np.median(rt[kept][rt[kept] > 0])
        if sizes.max() < _PLAUSIBLE[0] * typical or sizes[sizes > 0].min() > _PLAUSIBLE[1] * typical:
            cause = f"{name} is {self.written[row]:g}, beside RTs of about {typical:.3g} {UNIT_NAMES[unit]}."
            ledger.problems.append(ledger.rows.problem(row, cause, "Give the unit of the SOA.", "soa.unit"))
        elif (count := len(np.unique(soa))) > limits.CONDITIONS:
            cause = f"{name} has {count:,} values, and each would be a condition."
            remedy = "Use the intended asynchronies, not measured ones, or use no SOA."
            raise InputError([ledger.rows.problem(row, cause, remedy, "soa")])


def ask_about_onsets(ledger: Ledger, design: Design) -> None:
    """About a column named SOA that the six-column layout could not take for granted."""
    rows = ledger.rows
    if is_standard(rows.names) and (onsets := unread_onsets(design, rows)):
        column, name = rows.column(onsets.columns[0]), onsets.columns[0]
        if (delayed := ledger.kept & column.where((np.abs(numbers.parse(column.values)) > 0).tolist())).any():
            cause = f"What does {name} mean? It may be the delay between the two stimuli, or a cue's."
            remedy = "Choose “asynchrony” if it is channel 2's onset minus channel 1's, and “ignore” if not."
            ledger.problems.append(rows.problem(int(delayed.argmax()), cause, remedy, "soa"))


def read_onsets(ledger: Ledger, source: Asynchrony | None, levels: list[Codes]) -> Onsets | None:
    """What a file has as the asynchrony of a single stimulus is not read."""
    if not source or not source.columns:
        return None
    if len(levels) > 2:
        remedy = "Make it a condition, and use no SOA."
        raise InputError([Problem("An onset asynchrony needs exactly two channels.", remedy, setting="soa")])
    column = columns.text(ledger.rows, source)
    if source.values:
        meanings = {numbers.key(code): value for code, value in source.values.items()}
        values: Array = np.array([meanings.get(numbers.key(code), np.nan) for code in column.texts])
    else:
        values = numbers.parse(column.values)
    written = np.where(np.all(levels, axis=0), values[column.codes], 0)
    ledger.ask(
        np.isnan(written),
        column,
        lambda value: f"{' and '.join(source.columns)} is {value}, which is not an onset asynchrony.",
        "Correct it, or give its asynchrony.",
        "soa.values",
    )
    return Onsets(source, np.nan_to_num(written))
