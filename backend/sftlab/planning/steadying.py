"""A pilot's capacity curves without their sampling noise.

Left in, the noise would be a real departure from 1 at some time or salience, which a larger study would find.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sftlab.analysis.observed import Fitted, Observed
from sftlab.core.cells import Array, Cell
from sftlab.core.distribution import Distribution, mix
from sftlab.core.functionals import FUNCTIONALS
from sftlab.core.support import quantile_times
from sftlab.core.terms import POOLED, Term
from sftlab.planning.reshaping import Tables, Tabulated, beyond_noise

_SHARES = np.array([0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95])
_SWEEPS = 8
_ALIKE = 3
"""A smooth curve errs alike at about this many neighbouring times."""


@dataclass(frozen=True)
class LogCapacity:
    """One participant's coefficient: `times`, `mean` and `variance` have a row for each of `terms`."""

    terms: list[Term]
    times: Array
    mean: Array
    variance: Array

    @classmethod
    def of(cls, observed: Observed, fitted: Fitted, function: str) -> LogCapacity:
        every = [term for term in observed.terms if term.function == function]
        terms = [term for term in every if term.cell != POOLED] or every
        reading = observed.readings(function)[0]
        drawn = observed.drawn(reading, fitted)
        times = np.array(
            [quantile_times([reading.cells[c] for c in term.pools[0]], _SHARES) for term in terms]
        )
        draws = np.array(
            [
                term.evaluate(t, lambda pool: mix([drawn.cells[c] for c in pool]), drawn.guesses)
                for term, t in zip(terms, times, strict=True)
            ]
        )
        logs = np.log(np.nan_to_num(draws, nan=1).clip(1e-3, 1e3))
        return cls(terms, times, logs.mean(axis=1), logs.var(axis=1) + 1e-6)


def _kept(departures: Array, variances: Array) -> float:
    return beyond_noise(float(np.mean(departures**2 / variances)), departures.size / _ALIKE)


def corrections(people: Sequence[LogCapacity]) -> Array:
    """What to add to each one's log coefficient. All must have the same terms.

    Each curve is a level, the group's course over time and salience, and a course of the person's own. Both
    courses are drawn towards flat.
    """
    n, logs = len(people), np.array([each.mean for each in people])
    variances = np.array([each.variance for each in people])
    weights = 1 / variances.mean(axis=0)
    weights /= weights.sum()
    levels = (logs * weights).sum(axis=(1, 2), keepdims=True)
    common = (logs - levels).mean(axis=0)
    change = (_kept(common, variances.mean(axis=0) / n) - 1) * common + np.zeros_like(logs)
    if n > 1:
        own = logs - levels - common
        change += (_kept(own, variances * (n - 1) / n) - 1) * own
    return np.asarray(change)


def _amount(cell: Distribution, t: Array, race: bool) -> Array:
    """H for a race, and otherwise -K."""
    return cell.cumulative_hazard(t) if race else -cell.cumulative_reverse_hazard(t)


def steadied(cells: Tables, was: Tables, own: LogCapacity, change: Array) -> dict[Cell, Tabulated]:
    """`cells` with the coefficient that they had when they were `was`, after this `change` to its log.

    Only the cells that the first one is compared with are changed, so the SIC stays as it is. They are
    scaled in turn until their sum is what each term needs.
    """
    from scipy.optimize import isotonic_regression

    race = FUNCTIONALS[own.terms[0].function].rule == "or"
    compared = [[cell for pool in term.pools[1:] for cell in pool] for term in own.terms]
    t = was[compared[0][0]].times
    amounts = {cell: _amount(cells[cell], t, race) for each in compared for cell in each}
    wanted, weights = [], []
    for term, singles, times, log in zip(own.terms, compared, own.times, change, strict=True):
        new, old = (mix([each[cell] for cell in term.pools[0]]) for each in (cells, was))
        moved = np.log(_amount(new, times, race) / _amount(old, times, race))
        factor = np.exp(np.interp(t, times, moved + (-log if race else log)))
        wanted.append(factor * sum(amounts[cell] for cell in singles))
        weights.append(new.cdf(t) * new.survivor(t) + 1e-6)
    for cell in [*amounts] * _SWEEPS:
        places = [i for i, singles in enumerate(compared) if cell in singles]
        logs = [np.log(wanted[i] / sum(amounts[each] for each in compared[i])) for i in places]
        mean = np.average(logs, axis=0, weights=[weights[i] for i in places])
        amounts[cell] = amounts[cell] * np.exp(mean / 2)
    cdfs = {cell: -np.expm1(-amount) if race else np.exp(-amount) for cell, amount in amounts.items()}
    return {**cells, **{cell: Tabulated(t, isotonic_regression(cdf).x) for cell, cdf in cdfs.items()}}
