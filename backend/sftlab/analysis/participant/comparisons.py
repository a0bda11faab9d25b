"""Which cells a design crosses and compares, and what is measured in them."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple, get_args

import numpy as np

from sftlab.analysis.records.study import Comparison, Means, Outcome
from sftlab.core.cells import ORDERINGS, SIC_CELLS, Array, Cell, Sample, label
from sftlab.core.classical.anova import holm
from sftlab.core.classical.t_tests import TTest
from sftlab.core.tasks import Task
from sftlab.core.terms import POOLED, capacity_pools, no_side_conflict_pools, no_side_pools, singles_of

OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
CHANNELS, CELL, SESSION = ("Channel 1", "Channel 2"), "Cell", "Session"

Pair = tuple[Cell, Cell]


class Crossing(NamedTuple):
    """The `cells` of an analysis of variance, with the last of its `factors` changing fastest."""

    cells: list[Cell]
    factors: dict[str, list[str]]


def values_of(sample: Sample, outcome: Outcome) -> Array:
    """The RTs of correct responses within any limit, or 1 for each correct trial and 0 for any other."""
    return sample.correct_rt if outcome == "rt" else sample.right.astype(float)


def mean_of(sample: Sample, outcome: Outcome) -> float:
    """NaN for one value, which would be a trial and not a mean."""
    return float(values.mean()) if len(values := values_of(sample, outcome)) > 1 else np.nan


def crossing(cells: Collection[Cell]) -> Crossing | None:
    """The two channels' saliences, or in a design without them, every cell that has a target."""
    if set(SIC_CELLS) <= set(cells):
        return Crossing(list(SIC_CELLS), {name: ["low", "high"] for name in CHANNELS})
    targets = sorted((cell for cell in cells if max(cell) > 0), reverse=True)
    return Crossing(targets, {CELL: list(map(label, targets))}) if len(targets) > 1 else None


def _pairs(cells: Collection[Cell], tasks: list[Task]) -> Iterator[Pair]:
    yield from ORDERINGS
    if tasks == ["conjunction"] and (pools := no_side_conflict_pools(cells).get(POOLED)):
        yield from zip(pools[0] + pools[1], pools[2] + pools[3], strict=True)
    if tasks == ["conjunction"] and (pools := no_side_pools(cells).get(POOLED)):
        yield from ((pools[0][0], cell) for pool in pools[1:] for cell in pool)
    if not {"conjunction", "identification"} & set(tasks):
        for both in capacity_pools(cells).get(POOLED, [()])[0]:
            yield from ((both, single) for single in singles_of(both))
        yield from (
            (cell, tuple(max(v, 0) for v in cell))
            for cell in sorted(cells, reverse=True)
            if min(cell) < 0 < max(cell)
        )


def planned(cells: Collection[Cell], tasks: list[Task]) -> list[Pair]:
    """Neighbouring saliences, and then pairs that call for the same response.

    Those are interior against exterior items and no target against one, in a conjunction task. In any other
    they are redundant targets against single ones, and a target with a distractor against the target alone.
    """
    return [pair for pair in _pairs(cells, tasks) if all(cell in cells for cell in pair)]


def compared(tests: Mapping[Pair, TTest]) -> list[Comparison]:
    """With Holm's correction. Those that cannot be tested are left out."""
    tested = {pair: test for pair, test in tests.items() if np.isfinite([test.t, test.p_value]).all()}
    corrected = holm(np.array([test.p_value for test in tested.values()]))
    return [
        Comparison(first=first, second=second, difference=test.mean, t=test.t, df=test.df, p_value=p)
        for ((first, second), test), p in zip(tested.items(), corrected, strict=True)
    ]


def trade_offs(found: Mapping[Outcome, Means], alpha: float) -> list[Pair]:
    """The pairs whose first cell is significantly faster than the second, and significantly less accurate."""
    rt, accuracy = (
        {
            (each.first, each.second): each.difference
            for each in found[outcome].comparisons
            if each.p_value < alpha
        }
        for outcome in OUTCOMES
    )
    return [
        pair if gap < 0 else (pair[1], pair[0]) for pair, gap in rt.items() if gap * accuracy.get(pair, 0) > 0
    ]
