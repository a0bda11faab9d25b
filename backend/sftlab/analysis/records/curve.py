"""A curve with its band, as every figure and file takes it."""

from dataclasses import dataclass
from typing import Literal

from sftlab.core.cells import Array

Source = Literal["posterior", "empirical", "prior"]
Band = Literal["pointwise", "simultaneous"]


@dataclass(frozen=True)
class Curve:
    """Arrays of shape (T,) in the input's unit, only at times that the data support.

    `cell` is that of the `Term`. For an empirical curve `median` is the estimate, and the band, if it was
    asked for, is a bootstrap one.
    """

    function: str
    cell: str
    time: Array
    median: Array
    lower: Array | None = None
    upper: Array | None = None

    def thinned(self, step: int) -> Curve:
        """At every `step`-th time, in arrays of its own."""
        lower, upper = (each if each is None else each[::step].copy() for each in (self.lower, self.upper))
        return Curve(
            self.function, self.cell, self.time[::step].copy(), self.median[::step].copy(), lower, upper
        )
