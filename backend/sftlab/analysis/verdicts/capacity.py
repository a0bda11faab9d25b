"""Capacity under the task's stopping rule, from the posterior of matched cells."""

from collections.abc import Mapping

import numpy as np

from sftlab.analysis.verdicts.findings import Capacity, CapacityFinding, Departure, Estimate
from sftlab.core import support
from sftlab.core.bands import simultaneous
from sftlab.core.cells import Array, Cell, Cells, Rule
from sftlab.core.distribution import Distribution, mix
from sftlab.core.functionals import exhaustive_log_cdf, race_hazard
from sftlab.core.terms import CAPACITY_OF, POOLED, Term, terms

MARGIN = 1.1
"""A coefficient must differ from 1 by more than this factor. Variation in base time alone moves an
unlimited-capacity system by 3 to 7%."""

CERTAINTY = 0.95
"""The posterior probability of being beyond the margin that `limited` and `super` need."""

EQUIVALENCE = 1.25
"""`unlimited` needs the summary's whole 95% interval within this factor of 1."""

SUMMARY_TIMES = "the third to ninth deciles of the redundant-target RTs"
"""The fastest responses are left out because variation in base time distorts them most."""

_DECILES = np.linspace(0.3, 0.9, 7)


def _summary(matched: list[Term], rule: Rule, cells: Cells, posterior: Mapping[Cell, Distribution]) -> Array:
    """The coefficient's numerator over its denominator, each summed over saliences and `SUMMARY_TIMES`.

    Summing first weights each time by what is known there.
    """
    accumulate = race_hazard if rule == "or" else exhaustive_log_cdf
    observed = predicted = np.zeros(())
    for term in matched:
        t = support.quantile_times([cells[cell] for cell in term.pools[0]], _DECILES)
        if len(supported := support.times(term, cells)):
            t = t.clip(supported[0], supported[-1])
        both, *singles = (mix([posterior[cell] for cell in pool]) for pool in term.pools)
        # Where the cells do not overlap, the paper's model has an H of zero and an infinite K.
        observed = observed + np.abs(accumulate(t, both)).clip(1e-6, 30).sum(axis=1)
        predicted = predicted + np.abs(accumulate(t, *singles)).clip(1e-6, 30).sum(axis=1)
    return observed / predicted if rule == "or" else predicted / observed


def _departures(t: Array, lower: Array, upper: Array) -> list[Departure]:
    found = []
    for direction, outside in (("below", upper < 1), ("above", lower > 1)):
        runs = np.flatnonzero(np.diff(outside, prepend=False, append=False)).reshape(-1, 2)
        found += [Departure(direction=direction, start=t[first], end=t[past - 1]) for first, past in runs]
    return sorted(found, key=lambda departure: departure.start)


def judge_capacity(
    cells: Cells, posterior: Mapping[Cell, Distribution], rule: Rule
) -> CapacityFinding | None:
    """None if no redundant-target cell has its matched single targets."""
    coefficients = [term for term in terms(cells) if term.function == CAPACITY_OF[rule]]
    if not coefficients:
        return None
    pooled = next(term for term in coefficients if term.cell == POOLED)
    draws = _summary(
        [term for term in coefficients if term is not pooled] or [pooled], rule, cells, posterior
    )
    summary = Estimate.of(draws)

    t = support.times(pooled, cells)
    lower = upper = t
    if len(t):
        curve = pooled.evaluate(t, lambda pool: mix([posterior[cell] for cell in pool]))
        _, lower, upper = simultaneous(curve, 0.95)
    dips, peaks = (upper < 1 / MARGIN).any(), (lower > MARGIN).any()
    limited, above = (draws < 1 / MARGIN).mean() >= CERTAINTY, (draws > MARGIN).mean() >= CERTAINTY

    verdict: Capacity = "inconclusive"
    if (limited or dips) and (above or peaks):
        verdict = "mixed"
    elif limited or above:
        verdict = "limited" if limited else "super"
    elif not (dips or peaks) and summary.lower > 1 / EQUIVALENCE and summary.upper < EQUIVALENCE:
        verdict = "unlimited"
    return CapacityFinding(verdict=verdict, summary=summary, departures=_departures(t, lower, upper))
