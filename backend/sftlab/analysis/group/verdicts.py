"""A condition's verdicts on architecture and capacity."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.special import chdtr, logit, softmax

from sftlab.analysis.participant.verdicts.architecture import compatible
from sftlab.analysis.participant.verdicts.capacity import verdict_of
from sftlab.analysis.population.prevalence import usual_shares
from sftlab.analysis.records.architecture import ArchitectureVerdict, NamingRule, ProcessVerdict
from sftlab.analysis.records.estimate import Capacity
from sftlab.analysis.records.findings import CapacityFinding
from sftlab.analysis.records.study import MIN_PARTICIPANTS
from sftlab.core.architectures import CANDIDATES
from sftlab.core.cells import Array

DIFFER = 0.99
"""The level at which people's capacities differ."""

MINORITY = 0.2
"""A capacity verdict counts against another if it holds for this share of people, and for at least two."""


def by_reading[Own](people: Sequence[Sequence[Own]]) -> list[list[Own]]:
    """Everyone's under each reading of the errors. For someone who made none, one reading stands for all."""
    return [[own[min(i, len(own) - 1)] for own in people] for i in range(max(map(len, people)))]


def supports(people: Sequence[ProcessVerdict], rule: NamingRule) -> Array:
    """Each one's support for `CANDIDATES`, summing to 1."""
    support = np.array([each.likelihoods for each in people]) * list(map(rule.prior, CANDIDATES))
    return np.asarray(support / support.sum(axis=1, keepdims=True))


def with_outliers(support: Array, rule: NamingRule) -> Array:
    return (1 - rule.outliers) * support + rule.outliers / len(CANDIDATES)


def architecture(
    people: Sequence[ProcessVerdict], rule: NamingRule
) -> tuple[ArchitectureVerdict | None, bool]:
    """The verdict from everyone's likelihoods, and whether the group is mixed.

    One architecture must beat the others, and must not lose to people who differ. Small biases add up in a
    large group, so it is mixed only if some of its people are themselves named as a second architecture.
    """
    judged = [each for each in people if each.weights]
    # Those few to whom the models happen to apply do not stand for the rest.
    if (
        len(judged) < max(MIN_PARTICIPANTS, len(people) / 2)
        or sum(each.fits for each in judged) <= len(judged) / 2
    ):
        return None, False
    allowing = with_outliers(supports(judged, rule), rule)
    alike = np.log(allowing).sum(axis=0)
    weights = dict(
        zip(CANDIDATES, softmax(alike * min(rule.most_people / len(judged), 1)).tolist(), strict=True)
    )
    shares = usual_shares(allowing, 0)
    split = np.log(allowing @ shares).sum() - alike.max()
    counts = sorted(Counter(each.named for each in judged if each.named).values())
    if split > logit(rule.clear) and sum(counts[:-1]) > rule.outliers * len(judged):
        return ArchitectureVerdict(), True
    left = compatible(weights, rule.group_named, rule.group_named)
    if split > logit(rule.group_named):
        left = list(
            dict.fromkeys(
                left + compatible(dict(zip(CANDIDATES, shares, strict=True)), rule.named, rule.kept)
            )
        )
    return ArchitectureVerdict(best=left[0], compatible=left, weights=weights), False


def capacity(people: Sequence[CapacityFinding], value: Array, error: Array, mean: Array) -> Capacity:
    """From each person's finding and log summary with its error, and draws of the population's average."""
    verdicts, allowance = [each.verdict for each in people], np.mean([each.allowance for each in people])
    counts, average = Counter(verdicts), verdict_of(mean, allowance=float(allowance))
    least = max(2, MINORITY * len(verdicts))
    kinds = [kind for kind in ("limited", "unlimited", "super") if counts[kind] >= least or kind == average]
    cochran = np.sum(((value - np.average(value, weights=error**-2)) / error) ** 2)
    differ = len(kinds) > 1 and chdtr(len(value) - 1, cochran) > DIFFER
    return "mixed" if differ or counts["mixed"] > len(verdicts) / 2 else average
