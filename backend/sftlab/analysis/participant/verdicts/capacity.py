"""Capacity under the task's stopping rule, from the posterior of matched cells."""

from collections.abc import Collection
from itertools import combinations
from typing import NamedTuple

import numpy as np

from sftlab.analysis.observed import Drawn, Reading
from sftlab.analysis.records.estimate import Capacity, Estimate
from sftlab.analysis.records.findings import CapacityFinding, Correlation, Departure
from sftlab.core import support
from sftlab.core.bands import simultaneous
from sftlab.core.cells import Array, Cells
from sftlab.core.dependence import CORRELATIONS, both_happen
from sftlab.core.distribution import Remembered, mix
from sftlab.core.formulas import capacity_sides
from sftlab.core.functionals import FUNCTIONALS
from sftlab.core.terms import POOLED, Term, terms

MARGIN = 1.1
"""A coefficient must differ from 1 by more than this factor. Variation in base time alone moves an
unlimited-capacity system by 3 to 7%."""

CERTAINTY = 0.95
"""The posterior probability of being beyond the margin that `limited` and `super` need."""

EQUIVALENCE = 1.25
"""`unlimited` needs the same `CERTAINTY` of not passing this factor, on each side of 1."""

LEAST_POINTS = 4
"""A band departs only where it does so at this many neighbouring times of its grid."""

SUMMARY_TIMES = "the third to ninth deciles of the redundant-target RTs"
"""The fastest responses are left out because variation in base time distorts them most."""

_DECILES = np.linspace(0.3, 0.9, 7)


def _times(term: Term, cells: Cells) -> Array:
    t = support.quantile_times([cells[cell] for cell in term.pools[0]], _DECILES)
    supported = support.times(term, cells)
    return t.clip(supported[0], supported[-1]) if len(supported) else t


def _total(values: Array) -> Array:
    # Where the cells do not overlap, the paper's model has an H of zero and an infinite K.
    return np.abs(values).clip(1e-6, 30).sum(axis=-1)


class _Sums(NamedTuple):
    """The coefficient's two parts for one salience, shape (draws,), summed over `SUMMARY_TIMES`.

    `dependent` is what two unlimited channels would predict at each of `CORRELATIONS`.
    """

    numerator: Array
    denominator: Array
    dependent: Array


def _sums(term: Term, cells: Cells, drawn: Drawn) -> _Sums:
    """Summing before dividing weights each time by what is known there."""
    t, rule = _times(term, cells), FUNCTIONALS[term.function].rule
    both, *singles = (Remembered(mix([drawn.cells[cell] for cell in pool])) for pool in term.pools)
    sides = capacity_sides(term.function, t, both, *singles, guesses=drawn.guesses)
    chances = [np.median(each.survivor(t) if rule == "or" else each.cdf(t), axis=0) for each in singles]
    # A correlation enters both sides of these two alike.
    if term.function in ("c_stst", "c_id"):
        return _Sums(_total(sides[0]), _total(sides[1]), np.ones(len(CORRELATIONS)))
    pairs = [_total(np.log(both_happen(*pair))) for pair in combinations(chances, 2)]
    return _Sums(_total(sides[0]), _total(sides[1]), np.sum(pairs, axis=0))


def _correlation(summary: Estimate, dependent: Array) -> Correlation:
    """Where the summary and its limits fall among those of dependent channels."""
    order = np.argsort(dependent, kind="stable")
    values = np.array([summary.median, summary.lower, summary.upper])
    median, *ends = np.interp(values, dependent[order], CORRELATIONS[order]).tolist()
    if summary.upper < dependent.min() or summary.lower > dependent.max():
        return Correlation(median=None, lower=None, upper=None, possible=False)
    inside = dependent.min() <= summary.median <= dependent.max()
    return Correlation(median=median if inside else None, lower=min(ends), upper=max(ends), possible=True)


def _margins(allowance: float) -> tuple[float, float]:
    """Below and above 1. Drift can pass for a capacity of `allowance`, so the margin starts from there."""
    return min(allowance, 1) / MARGIN, max(allowance, 1) * MARGIN


def _departures(t: Array, lower: Array, upper: Array, margins: tuple[float, float]) -> list[Departure]:
    found = []
    for direction, outside in (("below", upper < margins[0]), ("above", lower > margins[1])):
        runs = np.flatnonzero(np.diff(outside, prepend=False, append=False)).reshape(-1, 2)
        found += [
            Departure(direction=direction, start=t[i], end=t[j - 1]) for i, j in runs if j - i >= LEAST_POINTS
        ]
    return sorted(found, key=lambda departure: departure.start)


def _direction(draws: Array, allowance: float) -> set[str]:
    """The side of the margin on which a summary lies with `CERTAINTY`, if either."""
    low, high = _margins(allowance)
    sides = {"below": draws < low, "above": draws > high}
    return {side for side, beyond in sides.items() if beyond.mean() >= CERTAINTY}


def verdict_of(summary: Array, elsewhere: Collection[str] = (), allowance: float = 1) -> Capacity:
    """From a summary's draws, and the sides on which a part of the coefficient passes the margin."""
    overall = _direction(summary, allowance)
    if len(overall.union(elsewhere)) > 1:
        return "mixed"
    if overall:
        return "limited" if "below" in overall else "super"
    near = min((summary > 1 / EQUIVALENCE).mean(), (summary < EQUIVALENCE).mean()) >= CERTAINTY
    return "unlimited" if near and not elsewhere else "inconclusive"


def judge_capacity(
    reading: Reading, drawn: Drawn, function: str, shared: float = 0
) -> CapacityFinding | None:
    """None if the cells lack this coefficient. `shared` is the channels' correlation that is due to drift."""
    cells = reading.cells
    coefficients = {term.cell: term for term in terms(cells) if term.function == function}
    if not (pooled := coefficients.pop(POOLED, None)):
        return None
    power = 1 if FUNCTIONALS[function].rule == "or" else -1
    sums = {name: _sums(term, cells, drawn) for name, term in (coefficients or {POOLED: pooled}).items()}
    numerator, denominator, dependent = (np.sum(each, axis=0) for each in zip(*sums.values(), strict=True))
    draws, dependent = numerator / denominator, (dependent / dependent[len(dependent) // 2]) ** power
    summary, allowance = Estimate.of(draws), float(np.interp(shared, CORRELATIONS, dependent))
    saliences = {
        name: _direction(each.numerator / each.denominator, allowance) for name, each in sums.items()
    }

    t = lower = upper = support.times(pooled, cells)
    if len(t):
        curve = pooled.evaluate(t, lambda pool: mix([drawn.cells[cell] for cell in pool]), drawn.guesses)
        _, lower, upper = simultaneous(curve, 0.95)
    anywhere = set[str]().union(
        *saliences.values(), (d.direction for d in _departures(t, lower, upper, _margins(allowance)))
    )
    return CapacityFinding(
        verdict=verdict_of(draws, anywhere, allowance),
        summary=summary,
        departures=_departures(t, lower, upper, (1, 1)),
        saliences={name: side for name, sides in saliences.items() for side in sides if name != POOLED},
        function=function,
        task=reading.task,
        correlation=_correlation(summary, dependent) if len(pooled.pools) == 3 else None,
        allowance=round(allowance, 4),
    )
