"""The population's curves, from participants aligned at the quantiles of their own RTs.

Each participant gives their empirical curve, whose noise averages out over people as a smooth fit's bias
would not. The band is the posterior of the mean, and holds that noise as well as the differences between
people.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sftlab.analysis.observed import Observed
from sftlab.analysis.participant.race import Race
from sftlab.analysis.population.mixed_model import mean_draws
from sftlab.analysis.records.curve import Band, Curve
from sftlab.analysis.records.study import MIN_PARTICIPANTS
from sftlab.core import support
from sftlab.core.bands import BANDS
from sftlab.core.cells import Array, Mask
from sftlab.core.classical.pooling import Estimates
from sftlab.core.formulas import capacity_sides
from sftlab.core.functionals import FUNCTIONALS
from sftlab.core.terms import POOLED, Term

SHARES = np.arange(1, 50) / 50
EXCESS = "race_excess"

_REACHED = 0.8
"""A point is drawn if this share of the participants' data reach it. The others count with their nearest."""


_BORROWED, _REACH = 4, 8
"""The variation between people at one point is also judged from points up to `_REACH` away, which count as
`_BORROWED` more people. A few people's curves can cross anywhere, and would there seem not to vary."""


class _Aligned(NamedTuple):
    """At each of `SHARES`. A ratio has its numerator in `value`, and a `denominator`."""

    time: Array
    reached: Mask
    value: Array
    denominator: Array


def _of_term(observed: Observed, term: Term, time: Array) -> _Aligned | None:
    reading, functional = observed.readings(term.function)[0], FUNCTIONALS[term.function]
    estimates = Estimates(reading.cells, reading.guesses)
    if not len(span := support.times(term, reading.cells) if functional.ratio else time):
        return None
    start = span[0] if functional.needs == "responses" else 0
    t = time.clip(
        start, min(span[-1] if functional.needs == "survivors" else np.inf, estimates.limit(term.pools))
    )
    parts = estimates.of(term.pools, weighted=True)
    if not functional.ratio:
        return _Aligned(time, t == time, functional.at(t, parts), np.ones(len(t)))
    sides = capacity_sides(term.function, t, *parts, guesses=estimates.guesses)
    return _Aligned(time, t == time, *sides)


def _aligned(observed: Observed, function: str) -> dict[str, _Aligned]:
    """By cell. All of one participant's cells share their times, so every law between them is kept."""
    if function == EXCESS:
        if not (race := Race.of(observed)):
            return {}
        t = race.times(SHARES)
        return {POOLED: _Aligned(t, t < race.estimates.limit(race.pools), race.at(t).excess, np.ones(len(t)))}
    terms = [term for term in observed.terms if term.function == function]
    terms = [term for term in terms if term.cell == POOLED] or terms
    cells = dict.fromkeys(cell for term in terms for pool in term.pools for cell in pool)
    if not cells:
        return {}
    time = support.quantile_times([observed.to_fit[cell] for cell in cells], SHARES)
    return {term.cell: found for term in terms if (found := _of_term(observed, term, time))}


def _mean_draws(values: Array, rng: Generator) -> Array:
    mean, last = values.mean(axis=0), values.shape[1] - 1
    own, others = (mean_draws(values, rng) - mean for _ in range(2))
    nearby = np.abs(np.arange(last + 1) + rng.integers(-_REACH, _REACH + 1, (len(own), 1)))
    borrowed = np.take_along_axis(others, (last - np.abs(last - nearby)).clip(min=0), axis=1)
    share = _BORROWED / (_BORROWED + len(values) - 1)
    return np.asarray(mean + (1 - share) ** 0.5 * own + share**0.5 * borrowed)


def population_curves(people: Sequence[Observed], function: str, level: float, band: Band) -> list[Curve]:
    """Time is the mean of the participants' quantiles. Capacity is the ratio of the mean of each side."""
    by_cell: dict[str, list[_Aligned]] = {}
    for observed in (each for each in people if not each.at_chance):
        for cell, own in _aligned(observed, function).items():
            by_cell.setdefault(cell, []).append(own)
    found = []
    for cell, members in by_cell.items():
        time, reached, top, bottom = np.array(members, float).transpose(1, 0, 2)
        ratio = function != EXCESS and FUNCTIONALS[function].ratio
        shown = (
            (reached.mean(axis=0) >= _REACHED)
            & (bottom.mean(axis=0) > 0)
            & ((top.mean(axis=0) > 0) | (not ratio))
        )
        if len(members) < MIN_PARTICIPANTS or not shown.any():
            continue
        top, bottom, rng = top[:, shown], bottom[:, shown], np.random.default_rng(people[0].seed)
        mean = top.mean(axis=0) / bottom.mean(axis=0)
        if ratio:
            draws = mean * np.exp(
                _mean_draws(top / top.mean(axis=0) - bottom / bottom.mean(axis=0), rng).clip(-50, 50)
            )
        else:
            draws = _mean_draws(top, rng).clip(
                *((0, 1) if function in ("cdf", "survivor") else (-np.inf, np.inf))
            )
        found.append(Curve(function, cell, time.mean(axis=0)[shown], mean, *BANDS[band](draws, level)[1:]))
    return found
