"""Curves with bands from posterior draws, in the input's unit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial

import numpy as np

from sftlab.analysis.observed import Drawn
from sftlab.analysis.records.curve import Band, Curve
from sftlab.core import support
from sftlab.core.bands import BANDS
from sftlab.core.cells import Array, Cell, Cells
from sftlab.core.distribution import Distribution, Remembered, Tabulated, mix
from sftlab.core.keys import CellKey, Key
from sftlab.core.piecewise import for_drawing
from sftlab.core.terms import Term
from sftlab.models.hazard.posterior import Posterior, seconds
from sftlab.models.hazard.registry import MODELS

_MONOTONE_IN_H = ("survivor", "cdf", "cumulative_hazard", "cumulative_reverse_hazard")
"""One band of H gives the bands of all these."""


@dataclass(frozen=True)
class _InUnit(Distribution):
    """A distribution fitted in seconds, read in another unit."""

    fitted: Distribution
    per_second: float

    def cumulative_hazard(self, t: Array) -> Array:
        return self.fitted.cumulative_hazard(seconds(t, self.per_second))

    def hazard(self, t: Array) -> Array:
        return self.fitted.hazard(seconds(t, self.per_second)) / self.per_second


def distributions(
    posterior: Posterior, key: Key, cells: Iterable[Cell], per_second: float
) -> dict[Cell, Distribution]:
    model = MODELS[posterior.model]
    places = {cell: posterior.index[CellKey(*key, cell)] for cell in cells}
    return {
        c: _InUnit(for_drawing(model.distribution(posterior, i).lightened()), per_second)
        for c, i in places.items()
    }


def posterior_curves(
    cells: Cells, drawn: Drawn, wanted: Iterable[tuple[Term, Band]], level: float | None
) -> dict[tuple[Term, Band], Curve | None]:
    """None for a term that the data support at no time. Neighbours in `wanted` share what they can."""
    remembered = {cell: Remembered(draws) for cell, draws in drawn.cells.items()}
    times = cache(partial(support.times, cells=cells))
    limits_of_h: dict[tuple[Cell, Band], Tabulated] = {}

    @lru_cache(1)
    def draws(term: Term) -> Array:
        return term.evaluate(times(term), lambda pool: mix([remembered[c] for c in pool]), drawn.guesses)

    def summarise(term: Term, band: Band, t: Array) -> Sequence[Array]:
        if term.function not in _MONOTONE_IN_H:
            return BANDS[band](draws(term), level or 0.95)
        ((cell,),) = term.pools
        if (cell, band) not in limits_of_h:
            limits = BANDS[band](remembered[cell].cumulative_hazard(t), level or 0.95)
            limits_of_h[cell, band] = Tabulated(np.array(limits))
        median, *ends = term.evaluate(t, lambda _: limits_of_h[cell, band])
        return median, np.minimum(*ends), np.maximum(*ends)

    curves: dict[tuple[Term, Band], Curve | None] = dict.fromkeys(wanted)
    for term, band in curves:
        if not len(t := times(term)):
            continue
        median, lower, upper = summarise(term, band, t)
        if (known := np.isfinite(median)).any():
            limits = (lower[known], upper[known]) if level else (None, None)
            curves[term, band] = Curve(term.function, term.cell, t[known], median[known], *limits)
    return curves
