"""Whether responses depend on the display at all. The times of guesses say nothing about processing."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import ndtri

from sftlab.core.cells import MIN_TRIALS, Cell, Cells
from sftlab.core.tasks import Task
from sftlab.core.terms import targets_of

LEVEL = 0.001
LEAST_LEAD = 0.1
"""The share of the way from chance to perfect that accuracy must cover, however many trials there are."""


def _counts(cells: Cells, wanted: Callable[[Cell], bool]) -> tuple[int, int, int]:
    """Of correct trials, of errors, and of all."""
    own = [sample for cell, sample in cells.items() if wanted(cell)]
    return (
        sum(int(s.right.sum()) for s in own),
        sum(int(s.error.sum()) for s in own),
        sum(len(s.rt) for s in own),
    )


def _leads(lead: float, variance: float) -> bool:
    return bool(lead > max(LEAST_LEAD, ndtri(1 - LEVEL) * np.sqrt(variance)))


def _more_often(first: int, among_first: int, second: int, among_second: int) -> bool:
    share = (first + second) / (among_first + among_second)
    variance = share * (1 - share) * (1 / among_first + 1 / among_second)
    return _leads(first / among_first - second / among_second, variance)


def _identifies(cells: Cells) -> bool:
    """A guesser's accuracies for the displays add up to 1, whatever their bias."""
    displays = {tuple(map(bool, targets_of(cell))) for cell in cells}
    counts = [_counts(cells, lambda cell: tuple(map(bool, targets_of(cell))) == each) for each in displays]  # noqa: B023
    right, wrong, _ = np.transpose(counts)
    answered, guess = np.maximum(right + wrong, 1), 1 / max(len(displays), 2)
    lead = (np.mean(right / answered) - guess) / (1 - guess)
    return _leads(lead, guess / (1 - guess) * np.mean(1 / answered) / len(displays))


def _exceeds(cells: Cells, task: Task) -> bool:
    if task == "identification":
        return _identifies(cells)
    says_yes = min if task == "conjunction" else max
    hits, wrong, trials = _counts(cells, lambda cell: says_yes(cell) > 0)
    _, alarms, others = _counts(cells, lambda cell: says_yes(cell) <= 0)
    if task != "choice" and min(trials, others) >= MIN_TRIALS:
        return _more_often(hits, trials, alarms, others)
    both, _, doubles = _counts(cells, lambda cell: min(cell) > 0)
    # With no catch trials, a gain from the second target shows that faint ones were seen.
    gains = (
        task == "detection"
        and 0 < doubles < trials
        and _more_often(both, doubles, hits - both, trials - doubles)
    )
    return gains or not wrong or _leads((hits - wrong) / (hits + wrong), 1 / (hits + wrong))


def is_exceeded(cells: Cells, tasks: Sequence[Task]) -> bool:
    """Under any of the `tasks` that are possible. With under a tenth of errors it needs no test."""
    unstated: list[Task] = ["detection", "choice", "conjunction"]
    rarely_wrong = all(sample.error.mean() < LEAST_LEAD for sample in cells.values())
    return rarely_wrong or any(_exceeds(cells, task) for task in tasks or unstated)
