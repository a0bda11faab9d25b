"""A condition's verdicts on architecture and capacity."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import TypeVar

import numpy as np
from scipy.special import chdtr, softmax

from sftlab.analysis.participant.verdicts import weighing
from sftlab.analysis.participant.verdicts.capacity import verdict_of
from sftlab.analysis.participant.verdicts.shape import Hypothesis
from sftlab.analysis.participant.verdicts.weighing import BLENDS, CLEAR, LOG_ODDS, RULED_OUT, Clues, Weighed
from sftlab.analysis.records.findings import ArchitectureVerdict, Capacity
from sftlab.core.architectures import ARCHITECTURES
from sftlab.core.cells import Array

OUTLIERS = 0.05
"""The share of people who may be unlike the rest, or be misjudged, in a group that is still called alike."""

MINORITY = 0.2
"""A capacity verdict counts against another if it holds for this share of people, and for at least two."""

Own = TypeVar("Own")

_SPLITS = np.array([0.25, 0.5, 0.75])[:, None]


def by_reading(people: Sequence[Sequence[Own]]) -> list[list[Own]]:
    """Everyone's under each reading of the errors. For someone who made none, one reading stands for all."""
    return [[own[min(i, len(own) - 1)] for own in people] for i in range(max(map(len, people)))]


def _of_individuals(people: Sequence[Sequence[Weighed]]) -> dict[Hypothesis, Array]:
    """Each candidate's support in each person, who may be an outlier."""
    weighed = [[each.support for each in readings] for readings in people]
    own = np.array([np.mean([softmax(list(each.values())) for each in found], axis=0) for found in weighed]).T
    return dict(zip(weighed[0][0], (1 - OUTLIERS) * own + OUTLIERS / len(own), strict=True))


def architecture(people: Sequence[Sequence[Weighed]]) -> tuple[ArchitectureVerdict, bool]:
    """The verdict on the average of each person's clues under each reading, and whether the group is mixed.

    It is mixed if a split between two architectures explains the individuals far better than any one
    candidate. If the average is a blend, the individuals say whether they differ or each switches.
    """
    averages = [Clues.average([each.clues for each in reading]) for reading in by_reading(people)]
    found = weighing.verdict([weighing.weigh(each, of_group=True) for each in averages])

    support, margin = _of_individuals(people), np.log(RULED_OUT)
    alike = {each: np.log(own).sum() for each, own in support.items()}
    split: dict[Hypothesis, float] = {
        (a, b): np.log(_SPLITS * support[a,] + (1 - _SPLITS) * support[b,]).sum(axis=1).max()
        for a, b in combinations(ARCHITECTURES, 2)
    }
    lead = max(split.values()) - max(alike.values())
    if lead > (margin if found.compatible == ["mixture"] else LOG_ODDS):
        return ArchitectureVerdict(), True
    if found.compatible == ["mixture"]:
        found.compatible += [name for name in ARCHITECTURES if alike[name,] > max(alike.values()) - margin]
    elif (best := found.best) and best != "mixture" and "mixture" not in found.compatible:
        # Serial AND and parallel OR people together have the average SIC of coactive ones.
        others = max(split[each] for each in BLENDS if best not in each)
        found.compatible += ["mixture"] if others > alike[best,] - margin else []
    return found, False


def capacity(verdicts: Sequence[Capacity], value: Array, error: Array, mean: Array) -> Capacity:
    """From each person's verdict and log summary with its error, and draws of the population's average."""
    counts, average = Counter(verdicts), verdict_of(mean)
    least = max(2, MINORITY * len(verdicts))
    kinds = [kind for kind in ("limited", "unlimited", "super") if counts[kind] >= least or kind == average]
    cochran = np.sum(((value - np.average(value, weights=error**-2)) / error) ** 2)
    differ = len(kinds) > 1 and chdtr(len(value) - 1, cochran) > CLEAR
    return "mixed" if differ or counts["mixed"] > len(verdicts) / 2 else average
