"""Which functionals a set of cells supports, and which cells each one takes."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, product
from typing import Literal

from sftlab.core.cells import SIC_CELLS, Array, Cell, Rule, label
from sftlab.core.distribution import Distribution
from sftlab.core.functionals import (
    BOUNDS,
    CAPACITY_BOUNDS,
    CELL_FUNCTIONS,
    FUNCTIONALS,
    STST_BOUNDS,
    SUBSET_BOUNDS,
)
from sftlab.core.tasks import Task

POOLED = "pooled"

Pools = tuple[tuple[Cell, ...], ...]
"""For each argument of a functional, the cells that are pooled to make it, in equal shares."""

CAPACITY_OF: dict[Rule, str] = {"or": "c_or", "and": "c_and", "stst": "c_stst"}

Distractor = Literal["weak", "strong"]
_WEAK, _STRONG = -1, -2


@dataclass(frozen=True)
class Term:
    """One curve. `cell` is a cell's label, `pooled` for a curve over all saliences, or empty for the SIC."""

    function: str
    cell: str
    pools: Pools

    def evaluate(
        self, t: Array, pool: Callable[[Sequence[Cell]], Distribution], guesses: Distribution | None = None
    ) -> Array:
        """The curve at times `t`, given the estimator's way to make one distribution of several cells."""
        return FUNCTIONALS[self.function].at(t, map(pool, self.pools), guesses)


def targets_of(cell: Cell) -> Cell:
    """The cell with its distractors taken away."""
    return tuple(max(level, 0) for level in cell)


def singles_of(both: Cell, others: int = 0) -> tuple[Cell, ...]:
    """A cell for each target of `both`, at the same salience, with the other channels at level `others`."""
    channels = range(len(both))
    return tuple(tuple(both[i] if i == j else others for j in channels) for i in channels if both[i] > 0)


def _count_targets(cell: Cell) -> int:
    return sum(level > 0 for level in cell)


def _largest_grid(cells: Sequence[Cell]) -> tuple[Cell, ...]:
    """The largest complete grid of saliences among the cells with most targets; high salience wins a tie."""
    most = max(map(_count_targets, cells))
    have = {cell for cell in cells if _count_targets(cell) == most}
    grids: list[tuple[Cell, ...]] = [(cell,) for cell in sorted(have, reverse=True)]
    # Each grid is found once, from its cell of highest salience, by adding the low level channel by channel.
    for i in range(len(cells[0])):
        wider = [(*grid, *((*c[:i], 1, *c[i + 1 :]) for c in grid)) for grid in grids if grid[0][i] == 2]
        grids += [grid for grid in wider if have.issuperset(grid)]
    largest = max(grids, key=len)
    return tuple(sorted(largest, reverse=True))


def capacity_pools(cells: Collection[Cell], others: int = 0) -> dict[str, Pools]:
    """Redundant-target cells with their matched single targets: first pooled, then for each salience.

    Pooling keeps an unlimited-capacity coefficient at 1 only over a complete grid of saliences, so the
    pooled curve takes the largest grid that the cells fill.
    """
    return dict(_capacity_pools(frozenset(cells), others))


@lru_cache(maxsize=64)
def _capacity_pools(have: frozenset[Cell], others: int) -> dict[str, Pools]:
    redundant = (c for c in sorted(have, reverse=True) if min(c) >= 0 and _count_targets(c) > 1)
    matched = [both for both in redundant if have.issuperset(singles_of(both, others))]
    if not matched:
        return {}
    grid = _largest_grid(matched)
    channels = zip(*(singles_of(both, others) for both in grid), strict=True)
    pools: dict[str, Pools] = {POOLED: (grid, *(tuple(dict.fromkeys(channel)) for channel in channels))}
    if len(matched) > 1:
        pools |= {label(both): tuple((c,) for c in (both, *singles_of(both, others))) for both in matched}
    return pools


def no_side_pools(cells: Collection[Cell]) -> dict[str, Pools]:
    """The cell in which every channel calls for "no", then for each channel those in which only it does."""
    ordered = sorted(cells, reverse=True)
    for level, channels in product((0, _WEAK, _STRONG), {len(cell) for cell in cells}):
        one_no = [cell for cell in ordered if _count_targets(cell) == channels - 1]
        singles = tuple(tuple(cell for cell in one_no if cell[i] == level) for i in range(channels))
        if (none := (level,) * channels) in cells and all(singles):
            return {POOLED: ((none,), *singles)}
    return {}


def stst_pools(cells: Collection[Cell]) -> dict[str, Pools]:
    """A target among distractors with the same target alone, which is repeated for each cell it matches."""
    crowded = (c for c in sorted(cells, reverse=True) if min(c) < 0 and _count_targets(c) == 1)
    matched = tuple(cell for cell in crowded if targets_of(cell) in cells)
    if not matched:
        return {}
    pools: dict[str, Pools] = {POOLED: (matched, tuple(map(targets_of, matched)))}
    if len(matched) > 1:
        pools |= {label(cell): ((cell,), (targets_of(cell),)) for cell in matched}
    return pools


def stst_bound_pools(cells: Collection[Cell]) -> dict[str, Pools]:
    """The pooled ones of STST, then each channel's target alone at the same saliences."""
    if not (pools := stst_pools(cells).get(POOLED)):
        return {}
    each = [singles_of((max(cell),) * len(cell)) for cell in pools[0]]
    complete = all(cell in cells for own in each for cell in own) and all(map(all, pools[0]))
    return {POOLED: (*pools, *zip(*each, strict=True))} if complete else {}


def stst_discrimination_pools(cells: Collection[Cell]) -> dict[str, Pools]:
    """Each target among distractors, the target alone, and the distractors alone."""
    crowded = stst_pools(cells).get(POOLED, [()])[0]
    trios = ((cell, targets_of(cell), tuple(min(level, 0) for level in cell)) for cell in crowded)
    found: dict[str, Pools] = {
        label(trio[0]): tuple((cell,) for cell in trio) for trio in trios if trio[2] in cells
    }
    return {POOLED: found.popitem()[1]} if len(found) == 1 else found


def identification_pools(cells: Collection[Cell]) -> dict[str, Pools]:
    """Those of capacity, with the cell that has no target in second place. It may hold distractors."""
    for level, channels in product((0, _WEAK, _STRONG), {len(cell) for cell in cells}):
        if (neither := (level,) * channels) in cells and (pools := capacity_pools(cells, level)):
            return {name: (both, (neither,), *singles) for name, (both, *singles) in pools.items()}
    return {}


def resilience_by_distractor(cells: Collection[Cell]) -> dict[Distractor, dict[str, Pools]]:
    """Those of capacity with each kind of distractor for absences, if the cells have both kinds."""
    weak, strong = capacity_pools(cells, _WEAK), capacity_pools(cells, _STRONG)
    return {"weak": weak, "strong": strong} if weak and strong else {}


def resilience_over_distractors(cells: Collection[Cell]) -> dict[str, Pools]:
    """The same for the only kind of distractor, or pooled over the two kinds."""
    weak, strong = capacity_pools(cells, _WEAK), capacity_pools(cells, _STRONG)
    if not (weak and strong):
        return weak or strong
    pooled = max(weak[POOLED], strong[POOLED], key=lambda pools: len(pools[0]))
    if weak[POOLED][0] == strong[POOLED][0]:
        pooled = (pooled[0], *(a + b for a, b in zip(weak[POOLED][1:], strong[POOLED][1:], strict=True)))
    return {POOLED: pooled}


def resilience_pools(cells: Collection[Cell]) -> dict[str, Pools]:
    kinds = resilience_by_distractor(cells).items()
    each = {f"{name}_{kind}": pools for kind, own in kinds for name, pools in own.items()}
    return resilience_over_distractors(cells) | each


def resilience_contrast_pools(cells: Collection[Cell]) -> dict[str, Pools]:
    weak, strong = capacity_pools(cells, _WEAK), capacity_pools(cells, _STRONG)
    alike = (name for name in weak if name in strong and weak[name][0] == strong[name][0])
    return {name: (*weak[name], *strong[name][1:]) for name in alike}


def conflict_pools(cells: Collection[Cell]) -> dict[str, Pools]:
    """Each of two channels' targets beside a weak distractor, then the same targets beside a strong one."""
    first = [level for level in (2, 1) if (level, _WEAK) in cells and (level, _STRONG) in cells]
    second = [level for level in (2, 1) if (_WEAK, level) in cells and (_STRONG, level) in cells]
    if not (first and second):
        return {}

    def pools(a: Sequence[int], b: Sequence[int]) -> Pools:
        pairs = ((product(a, [level]), product([level], b)) for level in (_WEAK, _STRONG))
        return tuple(tuple(pool) for pair in pairs for pool in pair)

    found = {POOLED: pools(first, second)}
    if len(first) * len(second) > 1:
        found |= {label((a, b)): pools([a], [b]) for a, b in product(first, second)}
    return found


def no_side_conflict_pools(cells: Collection[Cell]) -> dict[str, Pools]:
    """The same where one channel calls for "no". The other's target is then the distractor: weak at low
    salience (an interior item), and strong at high (an exterior one)."""
    first = [level for level in (0, _WEAK, _STRONG) if (level, 1) in cells and (level, 2) in cells]
    second = [level for level in (0, _WEAK, _STRONG) if (1, level) in cells and (2, level) in cells]
    pairs = ((product(first, [level]), product([level], second)) for level in (1, 2))
    return {POOLED: tuple(tuple(pool) for pair in pairs for pool in pair)} if first and second else {}


def subset_pools(cells: Collection[Cell]) -> dict[str, Pools]:
    """For three or more targets: their cell, those that lack one of them, then those that lack two."""
    found = {}
    for name, (grid, *singles) in capacity_pools(cells).items():
        channels = [i for i, level in enumerate(grid[0]) if level]
        pools = tuple(
            tuple(dict.fromkeys(tuple(0 if i in gone else v for i, v in enumerate(cell)) for cell in grid))
            for count in range(3)
            for gone in combinations(channels, count)
        )
        if len(singles) > 2 and all(cell in cells for pool in pools for cell in pool):
            found[name] = pools
    return found


def sic_pools(cells: Collection[Cell]) -> dict[str, Pools]:
    return {"": tuple((cell,) for cell in SIC_CELLS)} if set(SIC_CELLS) <= set(cells) else {}


Matcher = Callable[[Collection[Cell]], dict[str, Pools]]


def _pooled_only(find: Matcher) -> Matcher:
    return lambda cells: {name: pools for name, pools in find(cells).items() if name == POOLED}


POOLS: dict[str, Matcher] = {
    **dict.fromkeys(CELL_FUNCTIONS, lambda cells: {label(c): ((c,),) for c in sorted(cells, reverse=True)}),
    "sic": sic_pools,
    "c_or": capacity_pools,
    "c_and": capacity_pools,
    **dict.fromkeys(("c_no", "no_target_cdf", "bound_no_upper", "bound_no_lower"), no_side_pools),
    "c_stst": stst_pools,
    "c_id": identification_pools,
    "resilience": resilience_pools,
    "resilience_contrast": resilience_contrast_pools,
    "conflict_contrast": conflict_pools,
    **dict.fromkeys(STST_BOUNDS, stst_bound_pools),
    **dict.fromkeys(
        ("redundant_cdf", "redundant_and_cdf", "raab", *BOUNDS, *CAPACITY_BOUNDS),
        _pooled_only(capacity_pools),
    ),
    **dict.fromkeys(SUBSET_BOUNDS, _pooled_only(subset_pools)),
}
"""The cells of each functional that has no `base`."""


def pools_of(function: str, cells: Collection[Cell], task: Task | None = None) -> dict[str, Pools]:
    base = FUNCTIONALS[function].base or function
    return (no_side_conflict_pools if (base, task) == ("conflict_contrast", "conjunction") else POOLS[base])(
        cells
    )


def terms(cells: Collection[Cell], task: Task | None = None) -> list[Term]:
    """Every curve that these cells support. Bounds are drawn for the pooled cells only."""
    return list(_terms(frozenset(cells), task))


@lru_cache(maxsize=64)
def _terms(cells: frozenset[Cell], task: Task | None) -> list[Term]:
    return [Term(name, *match) for name in FUNCTIONALS for match in pools_of(name, cells, task).items()]
