"""One participant's binned trials, under the paper's model or under its null."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sftlab.core.cells import Array
from sftlab.models.hazard.paper.bins import Binned, padded


def _log1m_exp(x: Array) -> Array:
    """ln(1 - e^x) for negative x."""
    with np.errstate(divide="ignore"):
        return np.where(x > -1, np.log(-np.expm1(x)), np.log1p(-np.exp(x)))


@dataclass(frozen=True)
class Observer:
    """The C `free` cells have hazards of their own, in J = `bins` bins with padding.

    Under a null model the D `joint` cells share those bins and follow from the free cells that `channels`
    (D, C) marks with a 1: by a race, or if `exhaustive` by waiting for all of them.
    """

    bins: int
    free: Sequence[Binned]
    joint: Sequence[Binned] = ()
    channels: Array | None = None
    exhaustive: bool = False

    @cached_property
    def count(self) -> Array:
        """(C + D, J), as is `exposure`."""
        return padded([cell.count for cell in (*self.free, *self.joint)], self.bins)

    @cached_property
    def exposure(self) -> Array:
        return padded([cell.exposure for cell in (*self.free, *self.joint)], self.bins)

    @cached_property
    def width(self) -> Array:
        """The time over which the AND null averages the hazard in each bin, (J,).

        The last bin has no end. Its trials see the hazard at about their mean time in it, which is the
        average over twice that time.
        """
        width = np.diff(self.free[0].edges)
        last = len(width) - 1
        width[last] = 2 * self.exposure[:, last].sum() / self.count[:, last].sum()
        return padded([width], self.bins, float(width.min()))[0]

    def log_hazards(self, free: Array) -> Array:
        """Those of every cell (..., C + D, J), from those of the free cells (..., C, J).

        The OR null is h_AB = h_A + h_B. The AND null is the piecewise-constant hazard with F_AB = F_A F_B
        at the end of each bin, so that either null is a special case of the full model.
        """
        if self.channels is None:
            return free
        hazard = np.exp(free, dtype=float)
        joint: Array
        if self.exhaustive:
            log_cdf = self.channels @ _log1m_exp(-np.cumsum(hazard * self.width, axis=-1))
            joint = np.diff(-_log1m_exp(log_cdf), prepend=0, axis=-1) / self.width
        else:
            joint = self.channels @ hazard
        return np.concatenate([free, np.log(joint)], axis=-2)


def trimmed[K](observers: Mapping[K, Observer]) -> dict[K, Observer]:
    """The same without the padding that all their cells have, which would only slow the sampler."""
    bins = max(2, *(len(cell.count) for each in observers.values() for cell in each.free))
    return {key: replace(each, bins=bins) for key, each in observers.items()}
