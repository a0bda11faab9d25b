"""Selective influence: whether the four redundant-target cells are in order."""

from collections.abc import Iterable

import numpy as np

from sftlab.analysis.observed import Fitted
from sftlab.analysis.records.findings import Influence, Ordering
from sftlab.core.cells import ORDERINGS, Cell, Cells, label
from sftlab.core.support import quantile_times

REVERSAL_SDS = 3.2
"""Selective influence is violated if a cell that should be faster is slower by this many posterior SDs."""

SUPPORT_SDS = 2.5
"""It is supported if every cell that should be faster is so, somewhere, by this many."""

WORST_FIRST: tuple[Influence, ...] = ("violated", "not_contradicted", "supported")
_DECILES = np.linspace(0.1, 0.9, 9)


def _ordering(faster: Cell, slower: Cell, cells: Cells, posterior: Fitted) -> Ordering:
    t = quantile_times([cells[faster], cells[slower]], _DECILES)
    lead = posterior[slower].survivor(t) - posterior[faster].survivor(t)
    # The floor keeps a reversal of no practical size from counting, however many trials there are.
    sds = lead.mean(axis=0) / np.hypot(lead.std(axis=0), 0.005)
    verdict = WORST_FIRST[0 if sds.min() < -REVERSAL_SDS else 2 if sds.max() > SUPPORT_SDS else 1]
    return Ordering(faster=label(faster), slower=label(slower), verdict=verdict)


def orderings(cells: Cells, posterior: Fitted) -> list[Ordering]:
    return [_ordering(*pair, cells, posterior) for pair in ORDERINGS]


def overall(found: Iterable[Ordering]) -> Influence:
    return min((ordering.verdict for ordering in found), key=WORST_FIRST.index)
