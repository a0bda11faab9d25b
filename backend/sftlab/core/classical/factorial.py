"""Tests on the four cells of a double factorial design, given in the order LL, LH, HL, HH."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sftlab.core.cells import Array
from sftlab.core.classical.anova import f_tests
from sftlab.core.classical.estimators import Empirical
from sftlab.core.formulas import sic
from sftlab.core.outcomes import CUT_SHARE

_SIGNS = np.array([1, -1, -1, 1])


class Significance(NamedTuple):
    value: float
    p_value: float


def _extremes(contrast: Array, cells: Sequence[Empirical]) -> tuple[Significance, Significance]:
    """The maximum D of a contrast of survivors and of its negative, each with p = exp(-2 N D²)."""
    n = 1 / sum(1 / float(cell.correct.sum() + cell.timeouts.sum()) for cell in cells)
    above, below = max(0.0, float(contrast.max())), max(0.0, -float(contrast.min()))
    return Significance(above, np.exp(-2 * n * above**2)), Significance(below, np.exp(-2 * n * below**2))


def _times(cells: Sequence[Empirical]) -> Array:
    """Every trial's time, up to where the first survivor function is cut off by timeouts."""
    ends = [cell.times[-1] for cell in cells if cell.survivor(cell.times[-1:])[0] > CUT_SHARE]
    times = np.concatenate([cell.times for cell in cells])
    return times[times <= min(ends, default=np.inf)]


def sic_tests(cells: Sequence[Empirical]) -> tuple[Significance, Significance]:
    """D+ and D-, with N = 1 / sum(1 / n) (Houpt & Townsend, 2010)."""
    return _extremes(sic(_times(cells), *cells), cells)


def sic_area(cells: Sequence[Empirical], limit: float) -> float:
    """The area under the SIC up to `limit`: the MIC of RTs that stop there."""
    t = np.unique(np.concatenate([cell.times for cell in cells]).clip(max=limit))
    return float(sic(t[:-1], *cells) @ np.diff(t))


def dominance_tests(first: Empirical, second: Empirical) -> tuple[Significance, Significance]:
    """One-sided asymptotic Kolmogorov-Smirnov tests that `first` is faster, and that it is slower."""
    t = _times([first, second])
    return _extremes(second.survivor(t) - first.survivor(t), [first, second])


def _interaction(cells: Sequence[Array]) -> Significance:
    return Significance(float(_SIGNS @ [cell.mean() for cell in cells]), f_tests(cells, (2, 2))[0, 1].p_value)


def _ranks(values: Array) -> Array:
    """Mean ranks. Values that differ by rounding error alone are tied, so the unit does not matter."""
    order = np.argsort(values)
    starts = np.diff(values[order], prepend=-np.inf) > 1e-12 * np.abs(values).max()
    group = np.cumsum(starts) - 1
    counts = np.bincount(group)
    ranks = np.empty(len(values))
    ranks[order] = (np.cumsum(counts) - (counts - 1) / 2)[group]
    return ranks


def mic_tests(rts: Sequence[Array]) -> tuple[Significance, Significance]:
    """The MIC with the ANOVA's p for the interaction, and with that of the adjusted rank transform (ART).

    ART subtracts the mean RT of each trial's row and column, and runs the ANOVA on the ranks of what is left.
    """
    rows = [np.concatenate(rts[:2]).mean(), np.concatenate(rts[2:]).mean()]
    columns = [np.concatenate(rts[::2]).mean(), np.concatenate(rts[1::2]).mean()]
    aligned = np.concatenate([rt - rows[i // 2] - columns[i % 2] for i, rt in enumerate(rts)])
    ranks = np.split(_ranks(aligned), np.cumsum([len(rt) for rt in rts])[:-1])
    anova = _interaction(rts)
    return anova, Significance(anova.value, _interaction(ranks).p_value)
