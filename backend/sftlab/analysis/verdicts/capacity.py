"""Capacity under the task's stopping rule, from the posterior of matched cells."""

import numpy as np

from sftlab.analysis.observed import Drawn, Reading
from sftlab.analysis.verdicts.findings import Capacity, CapacityFinding, Correlation, Departure, Estimate
from sftlab.core import support
from sftlab.core.bands import simultaneous
from sftlab.core.cells import Array, Cells
from sftlab.core.dependence import CORRELATIONS, both_happen
from sftlab.core.distribution import Remembered, mix
from sftlab.core.functionals import FUNCTIONALS, exhaustive_log_cdf, race_hazard, race_observed
from sftlab.core.terms import POOLED, Term, terms

MARGIN = 1.1
"""A coefficient must differ from 1 by more than this factor. Variation in base time alone moves an
unlimited-capacity system by 3 to 7%."""

CERTAINTY = 0.95
"""The posterior probability of being beyond the margin that `limited` and `super` need."""

EQUIVALENCE = 1.25
"""`unlimited` needs the same `CERTAINTY` of not passing this factor, on each side of 1."""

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


def _summary(matched: list[Term], cells: Cells, drawn: Drawn) -> tuple[Array, Array | None]:
    """The coefficient's numerator over its denominator, each summed over saliences and `SUMMARY_TIMES`.

    Summing first weights each time by what is known there. For two channels it also gives the summary that
    unlimited ones would have at each of `CORRELATIONS`.
    """
    race = FUNCTIONALS[matched[0].function].rule == "or"
    two = all(len(term.pools) == 3 for term in matched)
    observed = predicted = dependent = np.zeros(())
    for term in matched:
        t = _times(term, cells)
        both, *singles = (Remembered(mix([drawn.cells[cell] for cell in pool])) for pool in term.pools)
        if race:
            observed = observed + _total(race_observed(t, both, len(singles), drawn.guesses))
            predicted = predicted + _total(race_hazard(t, *singles))
        else:
            observed = observed + _total(exhaustive_log_cdf(t, both))
            predicted = predicted + _total(exhaustive_log_cdf(t, *singles))
        if two:
            chances = (np.median(each.survivor(t) if race else each.cdf(t), axis=0) for each in singles)
            dependent = dependent + _total(np.log(both_happen(*chances)))
    power = 1 if race else -1
    return (observed / predicted) ** power, (
        dependent / dependent[len(dependent) // 2]
    ) ** power if two else None


def _correlation(summary: Estimate, dependent: Array) -> Correlation:
    """Where the summary and its limits fall among those of dependent channels."""
    order = np.argsort(dependent, kind="stable")
    values = np.array([summary.median, summary.lower, summary.upper])
    median, *ends = np.interp(values, dependent[order], CORRELATIONS[order]).tolist()
    if summary.upper < dependent.min() or summary.lower > dependent.max():
        return Correlation(median=None, lower=None, upper=None, possible=False)
    inside = dependent.min() <= summary.median <= dependent.max()
    return Correlation(median=median if inside else None, lower=min(ends), upper=max(ends), possible=True)


def _departures(t: Array, lower: Array, upper: Array) -> list[Departure]:
    found = []
    for direction, outside in (("below", upper < 1), ("above", lower > 1)):
        runs = np.flatnonzero(np.diff(outside, prepend=False, append=False)).reshape(-1, 2)
        found += [Departure(direction=direction, start=t[first], end=t[past - 1]) for first, past in runs]
    return sorted(found, key=lambda departure: departure.start)


def judge_capacity(reading: Reading, drawn: Drawn, function: str) -> CapacityFinding | None:
    """None if the cells lack this coefficient."""
    cells = reading.cells
    coefficients = [term for term in terms(cells) if term.function == function]
    if not coefficients:
        return None
    pooled = next(term for term in coefficients if term.cell == POOLED)
    draws, dependent = _summary(
        [term for term in coefficients if term is not pooled] or [pooled], cells, drawn
    )
    summary = Estimate.of(draws)

    t = support.times(pooled, cells)
    lower = upper = t
    if len(t):
        curve = pooled.evaluate(t, lambda pool: mix([drawn.cells[cell] for cell in pool]), drawn.guesses)
        _, lower, upper = simultaneous(curve, 0.95)
    dips, peaks = (upper < 1 / MARGIN).any(), (lower > MARGIN).any()
    limited, above = (draws < 1 / MARGIN).mean() >= CERTAINTY, (draws > MARGIN).mean() >= CERTAINTY

    near = min((draws > 1 / EQUIVALENCE).mean(), (draws < EQUIVALENCE).mean()) >= CERTAINTY

    verdict: Capacity = "inconclusive"
    if (limited or dips) and (above or peaks):
        verdict = "mixed"
    elif limited or above:
        verdict = "limited" if limited else "super"
    elif not (dips or peaks) and near:
        verdict = "unlimited"
    return CapacityFinding(
        verdict=verdict,
        summary=summary,
        departures=_departures(t, lower, upper),
        function=function,
        task=reading.task,
        correlation=None if dependent is None else _correlation(summary, dependent),
    )
