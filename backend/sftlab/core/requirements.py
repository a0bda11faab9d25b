"""Which analyses a participant's cells support, and what each of the others lacks."""

from collections.abc import Iterable
from itertools import combinations
from typing import Literal, NamedTuple

from sftlab.core.cells import SIC_CELLS, Cell, Cells, Rule, estimable
from sftlab.core.tasks import Task
from sftlab.core.terms import (
    capacity_pools,
    conflict_pools,
    identification_pools,
    no_side_conflict_pools,
    no_side_pools,
    resilience_pools,
    singles_of,
    stst_pools,
)

Question = Literal["architecture", "capacity", "stst", "resilience", "conflict", "no_side", "identification"]


class Gap(NamedTuple):
    """The needed cells with no trials, and those with too few. Both are empty if no one set would do."""

    absent: tuple[Cell, ...] = ()
    thin: tuple[Cell, ...] = ()

    @classmethod
    def among(cls, needed: Iterable[Cell], cells: Cells) -> Gap:
        enough, needed = estimable(cells), list(needed)
        return cls(
            tuple(cell for cell in needed if cell not in cells),
            tuple(cell for cell in needed if cell in cells and cell not in enough),
        )

    @property
    def cells(self) -> list[Cell]:
        return sorted(self.absent + self.thin)


def factorial_pairs(cells: Cells) -> list[tuple[int, int]]:
    """The pairs of channels, from 1, that have the four cells of an SIC with all other channels absent."""
    enough, channels = set(estimable(cells)), range(max(map(len, cells), default=0))

    def with_others_absent(pair: tuple[int, int], cell: Cell) -> Cell:
        return tuple(cell[pair.index(i)] if i in pair else 0 for i in channels)

    return [
        (pair[0] + 1, pair[1] + 1)
        for pair in combinations(channels, 2)
        if all(with_others_absent(pair, cell) in enough for cell in SIC_CELLS)
    ]


def gaps(cells: Cells, rule: Rule | None, task: Task | None = None) -> dict[Question, Gap | None]:
    """Each question that the design raises, with None if the cells can answer it."""
    enough = set(estimable(cells))
    lacking = Gap.among(SIC_CELLS, cells) if all(len(cell) == 2 for cell in cells) else Gap()
    found: dict[Question, Gap | None] = {"architecture": None if enough >= set(SIC_CELLS) else lacking}
    if task == "conjunction":
        found["no_side"] = None if no_side_pools(enough) else Gap()
        found["conflict"] = None if no_side_conflict_pools(enough) else Gap()
        return found
    if task == "identification":
        return found | {"identification": None if identification_pools(enough) else Gap()}
    if capacity_pools(enough):
        found["capacity"] = None
    elif rule != "stst":
        redundant = (c for c in sorted(cells, reverse=True) if min(c) >= 0 and len(singles_of(c)) > 1)
        options = (Gap.among((both, *singles_of(both)), cells) for both in redundant)
        found["capacity"] = min(options, key=lambda gap: len(gap.cells), default=Gap())
    if rule == "stst" or any(min(cell) < 0 for cell in cells):
        found["stst"] = None if stst_pools(enough) else Gap()
        found["resilience"] = None if resilience_pools(enough) else Gap()
        found["conflict"] = None if conflict_pools(enough) else Gap()
    return found
