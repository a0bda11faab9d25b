"""Whether, when and by how much a participant violates the race-model bounds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import numpy as np

from sftlab.analysis.observed import Fitted, Observed, Reading, once
from sftlab.core.cells import Array, Cells
from sftlab.core.classical.exceedance import Exceedance, exceedance
from sftlab.core.classical.pooling import Estimates
from sftlab.core.distribution import Distribution, Remembered, mix
from sftlab.core.functionals import BOUNDS, FUNCTIONALS, SUBSET_BOUNDS
from sftlab.core.support import limits
from sftlab.core.terms import (
    POOLED,
    Matcher,
    Pools,
    capacity_pools,
    no_side_pools,
    stst_bound_pools,
    subset_pools,
)

LEVEL = 0.95

_POINTS = 120
_FIRST_RESAMPLES, _RESAMPLES = 100, 1000
_PLAINLY_KEPT = 0.8
"""A bound that the first resamples put below this probability of a violation gets no more of them."""
_CELLS: dict[str, Matcher] = {
    **dict.fromkeys(BOUNDS, capacity_pools),
    **dict.fromkeys(SUBSET_BOUNDS, subset_pools),
    **dict.fromkeys(("bound_stst_upper", "bound_stst_lower"), stst_bound_pools),
    **{name: no_side_pools for name, each in FUNCTIONALS.items() if each.of_no and each.family == "bound"},
}


@dataclass(frozen=True)
class Violation:
    """How one `bound` stands for the cells of one salience, or pooled. Times are in the input's unit."""

    bound: str
    cell: str
    found: Exceedance

    @property
    def violated(self) -> bool:
        return not np.isnan(self.found.start)


def _times(pools: Pools, cells: Cells, limit: float) -> Array:
    """Quantiles of all the RTs, which put the points where distribution functions change."""
    rt = np.sort(np.concatenate([cells[cell].correct_rt for pool in pools for cell in pool]))
    start, end = limits(rt)
    inside = rt[(rt >= start) & (rt <= max(min(end, limit), start))]
    return np.unique(np.quantile(inside, np.linspace(0, 1, _POINTS)))


def _excess(name: str, t: Array, parts: Sequence[Distribution], guesses: Distribution | None) -> Array:
    """How far F of the redundant targets is on the wrong side of the bound."""
    above = parts[0].cdf(t) - FUNCTIONALS[name].at(t, parts, guesses)
    return above if FUNCTIONALS[name].side == "upper" else -above


def _judge(
    names: Sequence[str], pools: Pools, observed: Observed, reading: Reading, fitted: Fitted
) -> list[Exceedance]:
    """Without a posterior, bootstrap resamples stand in for its draws. Pooled cells have equal weight."""
    cells, estimates = reading.cells, Estimates(reading.cells, reading.guesses)
    t = _times(pools, cells, estimates.limit(pools))
    resolution = float(np.linalg.norm([1 / sum(cells[c].correct.sum() for c in pool) for pool in pools]))

    def drawn(count: int) -> tuple[Sequence[Distribution], Distribution | None]:
        if not fitted:
            return estimates.resampled(pools, t, count, observed.seed, weighted=True)
        own = observed.drawn(reading, fitted)
        return [Remembered(mix([own.cells[cell] for cell in pool])) for pool in pools], own.guesses

    def judged(name: str, count: int) -> Exceedance:
        draws = _excess(name, t, *once(fitted, (pools, reading.name, count), partial(drawn, count)))
        if fitted:
            estimate = np.median(draws, axis=0)
        else:
            estimate = _excess(name, t, estimates.of(pools, weighted=True), estimates.guesses)
        return exceedance(t, draws, estimate, resolution, LEVEL)

    first = {name: judged(name, _FIRST_RESAMPLES) for name in names}
    return [
        own if fitted or own.probability < _PLAINLY_KEPT else judged(name, _RESAMPLES)
        for name, own in first.items()
    ]


def past_miller(observed: Observed, reading: Reading, fitted: Fitted) -> float:
    """The probability that the table of bounds gives for a violation of the pooled Miller bound."""
    if not (pools := capacity_pools(reading.cells).get(POOLED)):
        return 0
    judge = partial(_judge, ["bound_or_upper"], pools, observed, reading, fitted)
    return once(fitted, ("miller", reading.task), judge)[0].probability


def miller(observed: Observed, fitted: Fitted) -> float | None:
    """The same under the possible task that violates it least; None where the bound does not apply."""
    if "bound_or_upper" not in names(observed):
        return None
    readings = observed.readings("bound_or_upper")[: 1 if observed.is_errorless else None]
    return min(past_miller(observed, each, fitted) for each in readings)


def miller_in_repeats(observed: Observed, overall: float | None) -> float | None:
    """That of a violated bound among the trials that repeat the one before, by the bootstrap."""
    return miller(observed.repeated, {}) if (overall or 0) >= LEVEL and observed.repeated else None


def names(observed: Observed) -> list[str]:
    """The bounds of the stopping rule, or of both without one, for which there are cells."""
    functions = {term.function for term in observed.terms if not observed.at_chance}
    return [
        name
        for name in _CELLS
        if name in functions and (FUNCTIONALS[name].of_no or observed.rule in (None, FUNCTIONALS[name].rule))
    ]


def violated(observed: Observed, fitted: Fitted) -> dict[str, bool]:
    """Of a known rule and task: under any other, passing a bound means nothing."""
    rows = violations(observed, fitted, pooled=True) if len(observed.capacities) == 1 else []
    return {row.bound: row.violated for row in rows}


def violations(observed: Observed, fitted: Fitted, pooled: bool = False) -> list[Violation]:
    """Each bound, `pooled` alone or then by salience, under the possible task that violates it least."""
    rows = []
    for _, same in groupby(names(observed), lambda name: (_CELLS[name], FUNCTIONALS[name].rule)):
        own = list(same)
        readings = observed.readings(own[0])[: 1 if observed.is_errorless else None]
        matched = list(_CELLS[own[0]](readings[0].cells).items())
        for cell, pools in matched[: 1 if pooled else None]:
            by_task = (_judge(own, pools, observed, each, fitted) for each in readings)
            for name, *found in zip(own, *by_task, strict=True):
                rows.append(Violation(name, cell, min(found, key=lambda each: each.probability)))
    return rows
