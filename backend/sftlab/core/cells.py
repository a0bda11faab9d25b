"""Cells of a factorial design and the trials in them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]
Mask = NDArray[np.bool_]

Cell = tuple[int, ...]
"""One level for each channel: 0 absent, 1 low and 2 high salience, -1 a weak and -2 a strong distractor."""

Rule = Literal["or", "and", "stst"]
"""The task's stopping rule: first-terminating, exhaustive, or single-target self-terminating."""

LL, LH, HL, HH = SIC_CELLS = ((1, 1), (1, 2), (2, 1), (2, 2))

ORDERINGS = ((HH, HL), (HH, LH), (HL, LL), (LH, LL))
"""The pairs of cells whose first is the faster under selective influence."""

MIN_TRIALS = 10
"""A cell with fewer correct responses is counted and reported, but no curve is estimated for it."""

_LETTERS = {2: "H", 1: "L", 0: "_", -1: "w", -2: "s"}
_WORDS = {2: "high", 1: "low", 0: "absent", -1: "weak distractor", -2: "strong distractor"}


def label(cell: Cell) -> str:
    """A letter for each channel, such as `HL`, or `H_` for a single target."""
    return "".join(_LETTERS[level] for level in cell)


def from_label(text: str) -> Cell:
    """Empty for text that is no cell's label."""
    levels = {letter: level for level, letter in _LETTERS.items()}
    return tuple(map(levels.__getitem__, text)) if levels.keys() >= set(text) else ()


def describe(cell: Cell) -> str:
    return " + ".join(_WORDS[level] for level in cell)


@dataclass(frozen=True)
class Sample:
    """The trials of one cell, shape (trials,), in ascending order of RT.

    A `timeout` is censored: its RT is only a time that it outlasted, and it is never `correct`. Those that
    are `cut` ended correctly, past a limit on RT. A trial that is neither correct nor a timeout is an error.
    `trial` is its place among the participant's rows, from 1, or 0 where that is not kept.
    """

    rt: Array
    correct: Mask
    timeout: Mask
    cut: Mask
    session: NDArray[np.integer]
    trial: NDArray[np.integer]

    @classmethod
    def of(
        cls,
        rt: Array,
        correct: Mask | None = None,
        timeout: Mask | None = None,
        session: NDArray[np.integer] | None = None,
        trial: NDArray[np.integer] | None = None,
    ) -> Sample:
        """Sort trials given in any order; by default all are correct. A correct timeout is `cut`."""
        timeout = np.zeros(len(rt), bool) if timeout is None else timeout
        correct = ~timeout if correct is None else correct
        session = np.ones(len(rt), np.int32) if session is None else session
        trial = np.zeros(len(rt), np.int32) if trial is None else trial
        unsorted = cls(np.asarray(rt, float), correct & ~timeout, timeout, correct & timeout, session, trial)
        return unsorted.only(np.lexsort((session, ~correct, timeout, rt)))

    @classmethod
    def join(cls, samples: Iterable[Sample]) -> Sample:
        columns = zip(*((s.rt, s.right, s.timeout, s.session, s.trial) for s in samples), strict=True)
        return cls.of(*map(np.concatenate, columns))

    def only(self, kept: Mask | NDArray[np.intp]) -> Sample:
        return Sample(*(getattr(self, field.name)[kept] for field in fields(self)))

    def stretched(self, factor: Array, origin: float) -> Sample:
        """Each RT - `origin` times its `factor`. An anticipation keeps a positive time."""
        rt = np.maximum(origin + (self.rt - origin) * factor, self.rt / 10)
        return Sample.of(rt, self.right, self.timeout, self.session, self.trial)

    def censored_at(self, limit: float) -> Sample:
        """The same trials if the clock had stopped at `limit`."""
        late = self.rt > limit
        if not late.any():
            return self
        timeout = self.timeout | (late & self.correct)
        return Sample.of(np.minimum(self.rt, limit), self.right, timeout, self.session, self.trial)

    @property
    def right(self) -> Mask:
        """The trials that are known to have ended correctly, in time or not."""
        return self.correct | self.cut

    @property
    def error(self) -> Mask:
        return ~(self.correct | self.timeout)

    @property
    def correct_rt(self) -> Array:
        return self.rt[self.correct]

    @property
    def accuracy(self) -> float:
        return float(self.right.mean())


Cells = Mapping[Cell, Sample]
"""One participant's trials in one condition."""


def estimable(cells: Cells) -> dict[Cell, Sample]:
    """The cells with enough correct responses for a curve."""
    return {cell: sample for cell, sample in cells.items() if sample.correct.sum() >= MIN_TRIALS}
