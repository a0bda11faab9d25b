"""Cells of a factorial design and the trials in them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]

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


def describe(cell: Cell) -> str:
    return " + ".join(_WORDS[level] for level in cell)


@dataclass(frozen=True)
class Sample:
    """The trials of one cell, shape (trials,), in ascending order of RT.

    A timeout has its deadline as its RT and is never correct. A trial that is neither is an error.
    """

    rt: Array
    correct: NDArray[np.bool_]
    timeout: NDArray[np.bool_]

    @classmethod
    def of(
        cls, rt: Array, correct: NDArray[np.bool_] | None = None, timeout: NDArray[np.bool_] | None = None
    ) -> "Sample":
        """Sort trials given in any order; by default all are correct."""
        timeout = np.zeros(len(rt), bool) if timeout is None else timeout
        correct = ~timeout if correct is None else correct & ~timeout
        order = np.lexsort((timeout, ~correct, rt))
        return cls(np.asarray(rt, float)[order], correct[order], timeout[order])

    @classmethod
    def join(cls, samples: Iterable["Sample"]) -> "Sample":
        columns = zip(*((s.rt, s.correct, s.timeout) for s in samples), strict=True)
        return cls.of(*map(np.concatenate, columns))

    @property
    def correct_rt(self) -> Array:
        return self.rt[self.correct]

    @property
    def accuracy(self) -> float:
        return float(self.correct.mean())


Cells = Mapping[Cell, Sample]
"""One participant's trials in one condition."""


def estimable(cells: Cells) -> dict[Cell, Sample]:
    """The cells with enough correct responses for a curve."""
    return {cell: sample for cell, sample in cells.items() if sample.correct.sum() >= MIN_TRIALS}
