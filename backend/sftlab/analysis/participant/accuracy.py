"""Capacity from accuracy: misses with both targets against the product of those with each alone.

With m the share of trials on which nothing is detected, and m₀ that with no target, independent channels give
m_AB / m₀ = (m_A / m₀) (m_B / m₀) (Mulligan & Shaw, 1980). The coefficient is the log of the left side over
that of the right, so 1 is unlimited capacity. In a choice between two responses, m₀ is one half.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from sftlab.analysis.observed import Observed
from sftlab.analysis.participant.verdicts.capacity import verdict_of
from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.records.study import AccuracyCapacity
from sftlab.core.cells import MIN_TRIALS, Array, Sample
from sftlab.core.keys import Key
from sftlab.core.terms import POOLED, capacity_pools

LEAST_MISSES = 0.1
"""With fewer misses of a single target, errors are mostly slips, and obey no product."""

LEAST_EXPECTED = 3
"""The misses with both targets that the product must predict."""

LAPSES, UNSEEN_GUESSES = 0.02, 0.1
"""The verdict allows for this share of lost trials, and with no catch trials for this share of guesses."""

_DRAWS = 2000


def _missed(samples: Sequence[Sample], rng: Generator) -> Array:
    """Draws of the mean miss rate. The cells share one Jeffreys prior."""
    prior = 0.5 / len(samples)
    return np.asarray(
        np.mean([rng.beta((~s.right).sum() + prior, s.right.sum() + prior, _DRAWS) for s in samples], axis=0)
    )


def _coefficient(both: Array | float, singles: Array, none: Array | float) -> Array:
    return np.asarray(
        (np.log(both / none) / np.minimum(np.log(singles / none).sum(axis=0), -1e-6)).clip(0.01, 100)
    )


def _allowance(singles: Array, none: float, *, choice: bool, measured: bool) -> float:
    """The lowest coefficient that unlimited channels could show."""
    if choice:
        # If the first channel to finish decides, two targets may be no more accurate than the worse one.
        return float(_coefficient(float(singles.max()), singles, none))
    unguessed = (none if measured else 1 - UNSEEN_GUESSES) - LAPSES
    both = LAPSES + unguessed * float(np.prod((singles - LAPSES) / unguessed))
    return min(float(_coefficient(both, singles, none)), 1)


def capacity(key: Key, observed: Observed) -> AccuracyCapacity | None:
    """None unless either target settles the response, misses are many, and it is known what an error is."""
    cells = {cell: each for cell, each in observed.recorded.items() if len(each.rt) >= MIN_TRIALS}
    blank, choice = [each for cell, each in cells.items() if not any(cell)], observed.task == "choice"
    known = observed.task or blank or observed.is_errorless
    if (
        observed.rule != "or"
        or observed.at_chance
        or not known
        or not (pools := capacity_pools(cells).get(POOLED))
    ):
        return None
    rng = np.random.default_rng(observed.seed)
    both, *alone = (_missed([cells[cell] for cell in pool], rng) for pool in pools)
    singles, catch = np.array(alone), bool(blank) and not choice
    none = 1 - _missed(blank, rng) if catch else np.full(_DRAWS, 0.5 if choice else 1.0)
    usual, usual_none = np.median(singles, axis=1), float(np.median(none))
    predicted = usual_none * np.prod(usual / usual_none)
    if usual.min() < LEAST_MISSES or predicted * sum(len(cells[c].rt) for c in pools[0]) < LEAST_EXPECTED:
        return None
    draws, allowance = (
        _coefficient(both, singles, none),
        _allowance(usual, usual_none, choice=choice, measured=catch),
    )
    return AccuracyCapacity(
        **key._asdict(),
        missed=float(np.mean([1 - cells[cell].accuracy for cell in pools[0]])),
        predicted=predicted,
        guesses=1 - usual_none if catch or choice else None,
        coefficient=Estimate.of(draws),
        allowance=allowance,
        verdict=verdict_of(draws, allowance=allowance),
    )
