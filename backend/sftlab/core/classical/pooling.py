"""Pooling trials over salience, which is valid only where every pool mixes saliences in the same shares."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import chdtrc

from sftlab.core.cells import Array, Cell, Cells, Sample
from sftlab.core.classical.contrasts import HazardContrast
from sftlab.core.classical.estimators import Empirical
from sftlab.core.outcomes import limit_of
from sftlab.core.terms import Pools, singles_of, targets_of

Balance = Literal["exact", "chance", "unbalanced"]

BALANCE_LEVEL = 0.1
"""Generous, because weighting a design that did not need it does no harm."""

MAX_SHIFT = 0.5
"""The most that unequal shares may move a z before the cells are weighted."""


def balance(pools: Pools, cells: Cells) -> Balance:
    """Whether the pools mix their targets in the same shares exactly, within chance, or not.

    They do if each count is the product of a factor for its pool and one for each of its targets. That
    log-linear model is fitted by weighted least squares, whose residual is a chi-squared statistic.
    """
    if all(len({len(cells[cell].rt) / pool.count(cell) for cell in pool}) == 1 for pool in pools):
        return "exact"
    counts: Counter[tuple[int, Cell]] = Counter()
    for i, pool in enumerate(pools):
        for cell in set(pool):
            counts[i, targets_of(cell)] += len(cells[cell].rt)
    rows = [(i, *singles_of(cell)) for i, cell in counts]
    factors = dict.fromkeys(factor for row in rows for factor in row)
    root = np.sqrt(list(counts.values()))
    design = np.array([[factor in row for factor in factors] for row in rows]) * root[:, None]
    observed = 2 * np.log(root) * root
    solution, _, rank, _ = np.linalg.lstsq(design, observed, rcond=1e-10)
    misfit = np.sum((observed - design @ solution) ** 2)
    if misfit < 1e-12:
        return "exact"
    return "chance" if chdtrc(len(rows) - rank, misfit) >= BALANCE_LEVEL else "unbalanced"


@dataclass
class Estimates:
    """One participant's empirical distributions, each made once.

    A pool is made of its trials as they come or, if `weighted`, of equal shares of its cells. Cells that are
    used together all stop at the earliest of their limits: a pool would otherwise lose its fast cells first.
    """

    cells: Cells
    wrong: Sample | None = None
    _made: dict[tuple[tuple[Cell, ...], bool, float], Empirical] = field(default_factory=dict)

    @cached_property
    def guesses(self) -> Empirical | None:
        """The false alarms, which are the responses of `wrong`."""
        return Empirical.of([self.wrong]) if self.wrong else None

    @cached_property
    def _limits(self) -> dict[Cell, float]:
        return {cell: limit_of(sample) for cell, sample in self.cells.items()}

    def limit(self, pools: Pools) -> float:
        return min(self._limits[cell] for pool in pools for cell in pool)

    def cell(self, cell: Cell) -> Empirical:
        return self.of(((cell,),), weighted=False)[0]

    def of(self, pools: Pools, *, weighted: bool) -> list[Empirical]:
        keys = [(pool, weighted and len(pool) > 1, self.limit(pools)) for pool in pools]
        self._made |= {key: Empirical.of(*self._parts(*key)) for key in keys if key not in self._made}
        return [self._made[key] for key in keys]

    def resampled(
        self, pools: Pools, t: Array, count: int, seed: int, *, weighted: bool
    ) -> tuple[list[Empirical], Empirical | None]:
        """The pools and the false alarms.

        Seeded by the cells too, so that a band does not depend on which other curves are asked for.
        """
        rng = np.random.default_rng([seed, *(level + 2 for pool in pools for cell in pool for level in cell)])
        parts = (self._parts(pool, weighted, self.limit(pools)) for pool in pools)
        made = [Empirical.resampled(*each, t, count, rng) for each in parts]
        return made, Empirical.resampled([self.wrong], None, t, count, rng) if self.wrong else None

    def needs_weights(self, pools: Pools, contrasts: Iterable[HazardContrast]) -> bool:
        """Trials are pooled as they come, as is usual, unless the shares differ enough to matter."""
        mix = balance(pools, self.cells)
        if mix != "chance":
            return mix == "unbalanced"
        plain, weighted = self.of(pools, weighted=False), self.of(pools, weighted=True)
        return max((abs(c.z(*plain) - c.z(*weighted)) for c in contrasts), default=np.inf) > MAX_SHIFT

    def _parts(
        self, pool: tuple[Cell, ...], weighted: bool, limit: float
    ) -> tuple[list[Sample], list[float] | None]:
        shares = Counter(pool)
        samples = [self.cells[cell].censored_at(limit) for cell in shares]
        if not weighted or len(samples) == 1:
            return samples, None
        each = sum(len(sample.rt) for sample in samples) / len(pool)
        return samples, [share * each / len(self.cells[cell].rt) for cell, share in shares.items()]
