"""The fate of each row: still in, removed for a reason, or in need of a decision."""

from collections.abc import Callable

import numpy as np

from sftlab.data.dataset import USED
from sftlab.data.rows import PART, ROW, Column, Mask, Rows
from sftlab.errors import Problem
from sftlab.wording import counted, quoted, spans

UNDECIDED = "needs a decision"
_SHOWN = 20


class Ledger:
    """A row keeps the first reason for which it is removed, so the reasons add up to the input.

    `slow` marks the rows that were removed only for being slow.
    """

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.reasons = [USED]
        self.reason_index = np.zeros(len(rows), np.int16)
        self.slow = np.zeros(len(rows), bool)
        self.problems: list[Problem] = []
        self.notes: list[str] = []
        self._doubted = np.zeros(len(rows), bool)

    @property
    def kept(self) -> Mask:
        return self.reason_index == 0

    def remove(self, rows: Mask, reason: str) -> None:
        reason = f"removed: {reason}" if reason == USED else reason
        if (rows := rows & self.kept).any():
            if reason not in self.reasons:
                self.reasons.append(reason)
            self.reason_index[rows] = self.reasons.index(reason)

    def remove_slow(self, rows: Mask, reason: str) -> None:
        self.slow |= rows & self.kept
        self.remove(rows, reason)

    def ask(
        self, rows: Mask, column: Column, cause: Callable[[str], str], remedy: str, setting: str | None = None
    ) -> None:
        """Report each value that these rows have in a column, at the first row that has it."""
        if not (rows := rows & self.kept).any():
            return
        self._doubted |= rows
        places = np.flatnonzero(rows)
        _, first, counts = np.unique(column.codes[places], return_index=True, return_counts=True)
        order = np.argsort(first)
        for index in order[:_SHOWN]:
            row = int(places[first[index]])
            more = (
                f" The same holds in {counted(counts[index] - 1, 'later row')}." if counts[index] > 1 else ""
            )
            self.problems.append(
                self.rows.problem(row, cause(quoted(column.at(row))) + more, remedy, setting)
            )
        if len(rest := order[_SHOWN:]):
            more = f"The same kind of problem is in {counted(counts[rest].sum(), 'more row')}, from here on."
            self.problems.append(self.rows.problem(int(places[first[rest[0]]]), more))

    def ask_once(
        self, rows: Mask, cause: Callable[[int, str], str], remedy: str, setting: str | None = None
    ) -> None:
        """Report these rows file by file. `cause` is given the first of a file's, and words for them all."""
        if not (rows := rows & self.kept).any():
            return
        self._doubted |= rows
        places, numbers = np.flatnonzero(rows), self.rows.record(ROW)
        parts = np.split(places, np.flatnonzero(np.diff(self.rows.record(PART)[places])) + 1)
        for own in parts[:_SHOWN]:
            named = f"{counted(len(own), 'row')} ({spans(numbers[own].tolist())})"
            self.problems.append(self.rows.problem(int(own[0]), cause(int(own[0]), named), remedy, setting))
        if rest := parts[_SHOWN:]:
            more = f"The same kind of problem is in {counted(len(rest), 'more file')}, from here on."
            self.problems.append(self.rows.problem(int(rest[0][0]), more))

    def set_aside(self, rows: Mask) -> None:
        """Ask nothing more about these rows."""
        self.remove(rows, UNDECIDED)

    def set_doubts_aside(self) -> None:
        """Called after every question has been asked, so that a row with two problems reports both."""
        self.set_aside(self._doubted)

    def tell(self, rows: Mask, sentence: Callable[[str], str]) -> None:
        """Add a note on these rows, at the first of them."""
        if (rows := rows & self.kept).any():
            self.notes.append(
                str(self.rows.problem(int(rows.argmax()), sentence(counted(rows.sum(), "row"))))
            )
