"""The guesses that upset each law, as the displays with no target measure them.

A guess is one more runner in the race, on every trial alike. What a law needs is the distribution of those
guesses that its two sides do not hold equally often.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np
from scipy.special import ndtri

from sftlab.core.cells import Cell, Cells, Sample
from sftlab.core.tasks import Task

Law = Literal["race", "resilience", "exhaustive", "stst"]

LURES_LEVEL = 0.01

_TELLING = 5
"""Cells that should have this many wrong guesses and have no error at all do not have wrong guesses."""


def _pooled(cells: Cells, wanted: Callable[[Cell], bool]) -> Sample | None:
    own = [sample for cell, sample in cells.items() if wanted(cell)]
    return Sample.join(own) if own else None


def _share_in_choice(cells: Cells, rate: float) -> float:
    """A guess between two responses is right half the time, so A + B - AB holds half of all guesses.

    It holds none if either response is right for both targets, and all if no response to a target is wrong.
    """

    def right(own: Sample | None) -> float:
        return 1 if own and not own.error.any() and len(own.rt) * rate / 2 >= _TELLING else 0.5

    single = right(_pooled(cells, lambda cell: max(cell) > 0 >= min(cell)))
    return 2 * single - max(right(_pooled(cells, lambda cell: min(cell) > 0)), single)


def _as_responses(source: Sample, horizon: float | None, share: float = 1) -> Sample:
    """The errors as the responses that count. Other trials end at their RTs, or outlast a `horizon`.

    Half of the errors are all of them among twice the trials, which has the right variance too.
    """
    copies = round(1 / share)
    rt, counted = np.tile(source.rt, copies), np.pad(source.error, (0, (copies - 1) * len(source.rt)))
    return Sample.of(rt if horizon is None else np.where(counted, rt, horizon), counted, ~counted)


def _lures(crowded: Sample, blank: Sample, horizon: float | None) -> Sample | None:
    """The false alarms that distractors clearly add to those of a blank display."""
    rate, sizes = np.append(crowded.error, blank.error).mean(), 1 / len(crowded.rt) + 1 / len(blank.rt)
    if not crowded.error.mean() - blank.error.mean() > ndtri(1 - LURES_LEVEL) * np.sqrt(
        rate * (1 - rate) * sizes
    ):
        return None
    return without_twins(_as_responses(crowded, horizon), _as_responses(blank, horizon))


def false_alarms(cells: Cells, task: Task | None, law: Law, horizon: float | None) -> Sample | None:
    """Trials whose responses are the guesses that the law has to allow for.

    A distractor can raise a false alarm of its own, so the display that matches the law's cells is preferred.
    A target among distractors and the same target alone differ only by those. With no `horizon`, other
    trials are censored at their RTs.
    """
    blank = _pooled(cells, lambda cell: not any(cell))
    crowded = _pooled(cells, lambda cell: max(cell) <= 0 and any(cell))
    if task == "identification":
        return None
    if law == "stst":
        return _lures(crowded, blank, horizon) if blank and crowded else None
    source = (crowded or blank) if law == "resilience" else (blank or crowded)
    if task == "conjunction":
        # The race is to say "no", which is wrong when every target is there.
        source = _pooled(cells, lambda cell: min(cell) > 0)
    if not (source and source.error.any() and (task or law == "exhaustive")):
        return None
    share = _share_in_choice(cells, float(source.error.mean())) if task == "choice" else 1
    return _as_responses(source, horizon, share) if share else None


def without_twins(sample: Sample, guesses: Sample) -> Sample:
    """For each guess that the cell should hold, a response at that time is censored (after Eriksen, 1988).

    By chance a cell has some more early guesses than that. Those would mislead most, so they are taken first.
    """
    times, responses = guesses.correct_rt, np.flatnonzero(sample.correct)
    steps = 1 / np.arange(len(guesses.rt), 0, -1)[guesses.correct]
    expected = np.cumsum(steps * (len(sample.rt) - sample.rt.searchsorted(times)))
    count = np.arange(min(round(expected.max(initial=0)), len(responses) - 1))
    wanted = sample.correct_rt.searchsorted(
        times[expected.searchsorted(count + 0.5).clip(max=len(times) - 1)]
    )
    passed = np.maximum.accumulate(wanted - count - 3 * np.sqrt(count + 1).astype(int))
    places = passed.clip(0, len(responses) - len(count)) + count
    twins = np.isin(np.arange(len(sample.rt)), responses[places])
    return Sample.of(sample.rt, sample.right, sample.timeout | twins, sample.session)
