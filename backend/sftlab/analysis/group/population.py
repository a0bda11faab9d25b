"""Populations and contrasts, from each participant's own posterior.

Participants are combined only after they are fitted, so a group's answer never changes an individual's.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
from numpy.random import Generator
from scipy.special import softmax

from sftlab.analysis.group import verdicts
from sftlab.analysis.remarks import Remark, TooManyConditions
from sftlab.analysis.verdicts.findings import (
    Capacity,
    ConditionContrast,
    Estimate,
    Finding,
    GroupFinding,
    Population,
    Prevalence,
    by_condition,
)
from sftlab.analysis.verdicts.participant import Judgement
from sftlab.analysis.verdicts.weighing import Clues
from sftlab.core.architectures import ARCHITECTURES
from sftlab.core.cells import Array
from sftlab.core.keys import Key

MIN_PARTICIPANTS = 3
"""Fewer say next to nothing about the variation between people."""

MAX_CONTRASTED = 12
"""With more conditions than this, pairwise contrasts are left out."""

_DRAWS = 4000
_CONCENTRATION = 0.5


def population_draws(value: Array, error: Array, rng: Generator) -> tuple[Array, Array]:
    """Draws of the population mean and of a new participant, from estimates and their standard errors.

    This is the normal hierarchical model with a flat prior on the mean, computed on a grid of the SD between
    people. That SD has a half-Cauchy prior scaled to the spread of the data, so the unit does not matter.
    """
    scale = np.sqrt(value.var(ddof=1) + np.mean(error**2))
    between = scale * np.tan(np.pi / 2 * (np.arange(400) + 0.5) / 400)
    precision = 1 / (error**2 + between[:, None] ** 2)
    total = precision.sum(axis=1)
    centre = precision @ value / total
    log = 0.5 * ((np.log(precision) - precision * (value - centre[:, None]) ** 2).sum(axis=1) - np.log(total))
    pick = rng.choice(len(between), _DRAWS, p=softmax(log))
    mean = rng.normal(centre[pick], total[pick] ** -0.5)
    return mean, rng.normal(mean, between[pick])


def prevalence_draws(weights: Array, rng: Generator) -> Array:
    """Draws of the population's shares, from each participant's support, shape (participants, architectures).

    Gibbs sampling for a mixture with a Dirichlet(1/2) prior on the shares, in many short chains at once.
    """
    chains, steps, (_, count) = 50, 80, weights.shape
    shares = np.tile(weights.mean(axis=0), (chains, 1))
    kept = []
    for _ in range(steps):
        cumulative = np.cumsum(shares[:, None] * weights, axis=2)
        labels = (rng.random((*cumulative.shape[:2], 1)) * cumulative[..., -1:] > cumulative).sum(axis=2)
        gammas = rng.gamma(_CONCENTRATION + (labels[..., None] == np.arange(count)).sum(axis=1))
        shares = gammas / gammas.sum(axis=1, keepdims=True)
        kept.append(shares)
    return np.concatenate(kept[steps // 2 :])


@dataclass(frozen=True)
class _Measure:
    """A participant-level estimate, and the scale on which it is about normal."""

    name: Literal["capacity", "mic"]
    get: Callable[[Finding], Estimate | None]
    forward: Callable[[Array], Array] = np.asarray
    back: Callable[[Array], Array] = np.asarray

    def normal(self, estimate: Estimate) -> tuple[float, float]:
        """Its value and standard error on that scale."""
        median, lower, upper = self.forward(np.array([estimate.median, estimate.lower, estimate.upper]))
        return median, (upper - lower) / 3.92

    def estimates(self, findings: Sequence[Finding]) -> dict[str, tuple[float, float]]:
        return {each.subject: self.normal(found) for each in findings if (found := self.get(each))}

    def population(self, findings: Sequence[Finding], rng: Generator) -> Population | None:
        estimates = self.estimates(findings)
        if len(estimates) < MIN_PARTICIPANTS:
            return None
        mean, new = (Estimate.of(draws, self.back) for draws in _draws(list(estimates.values()), rng))
        return Population(participants=len(estimates), mean=mean, new_participant=new)

    def contrast(
        self, first: Sequence[Finding], second: Sequence[Finding], rng: Generator
    ) -> ConditionContrast | None:
        a, b = self.estimates(first), self.estimates(second)
        shared = [subject for subject in a if subject in b]
        design: Literal["within", "between"]
        if len(shared) >= MIN_PARTICIPANTS:
            pairs = [(a[each][0] - b[each][0], np.hypot(a[each][1], b[each][1])) for each in shared]
            design, count, draws = "within", len(shared), _draws(pairs, rng)[0]
        else:
            apart = [[side[each] for each in side if each not in shared] for side in (a, b)]
            if min(map(len, apart)) < MIN_PARTICIPANTS:
                return None
            design, count = "between", sum(map(len, apart))
            draws = _draws(apart[0], rng)[0] - _draws(apart[1], rng)[0]
        return ConditionContrast(
            measure=self.name,
            first=first[0].condition,
            second=second[0].condition,
            design=design,
            participants=count,
            estimate=Estimate.of(draws, self.back),
            first_greater=float((draws > 0).mean()),
        )


def _draws(estimates: Sequence[tuple[float, float]], rng: Generator) -> tuple[Array, Array]:
    value, error = np.array(estimates).T
    return population_draws(value, error, rng)


_CAPACITY = _Measure(
    "capacity",
    lambda f: found.summary if (found := f.cautious_capacity) else None,
    np.log,
    lambda x: np.exp(x.clip(max=700)),
)
_MIC = _Measure(
    "mic", lambda f: f.architecture.mic if f.architecture and not f.architecture.mic_limit else None
)


def _prevalence(findings: Sequence[Finding], rng: Generator) -> list[Prevalence]:
    judged = [found for f in findings if (found := f.architecture) and found.best in ARCHITECTURES]
    if len(judged) < MIN_PARTICIPANTS:
        return []
    shares = prevalence_draws(np.array([[f.weights[name] for name in ARCHITECTURES] for f in judged]), rng)
    return [
        Prevalence(
            architecture=name,
            share=Estimate.of(share),
            conclusive=sum(found.compatible == [name] for found in judged),
        )
        for name, share in zip(ARCHITECTURES, shares.T, strict=True)
    ]


def _capacity_verdict(findings: Sequence[Finding], rng: Generator) -> Capacity | None:
    """With no task declared, it has to be the same under each that is possible."""
    people = [own for found in findings if (own := found.capacities or list(filter(None, [found.capacity])))]
    if len(people) < MIN_PARTICIPANTS or any(
        found.open_tasks and len(found.capacities) < 2 for found in findings
    ):
        return None
    said = set()
    for task in range(max(map(len, people))):
        found = [own[min(task, len(own) - 1)] for own in people]
        value, error = np.array([_CAPACITY.normal(each.summary) for each in found]).T
        mean = _CAPACITY.back(population_draws(value, error, rng)[0])
        said.add(verdicts.capacity([each.verdict for each in found], value, error, mean))
    return said.pop() if len(said) == 1 else None


def _group(findings: Sequence[Finding], clues: Mapping[Key, list[Clues]], rng: Generator) -> GroupFinding:
    found = GroupFinding(
        condition=findings[0].condition,
        participants=len(findings),
        prevalence=_prevalence(findings, rng),
        capacity=_CAPACITY.population(findings, rng),
        mic=_MIC.population(findings, rng),
        capacity_verdict=_capacity_verdict(findings, rng),
    )
    people = [own for each in findings if (own := clues[each.key])]
    # Those few in whom selective influence happens to hold do not stand for the rest.
    if len(people) >= max(MIN_PARTICIPANTS, sum(bool(each.architecture) for each in findings) / 2):
        found.architecture, found.mixed = verdicts.architecture(people)
    return found


def _contrasts(conditions: Sequence[Sequence[Finding]], rng: Generator) -> Iterator[ConditionContrast]:
    for first, second in combinations(conditions, 2):
        # Different coefficients have different baselines.
        functions = {found.function for f in (*first, *second) if (found := f.cautious_capacity)}
        for measure in (_CAPACITY, _MIC) if len(functions) == 1 else (_MIC,):
            if contrast := measure.contrast(first, second, rng):
                yield contrast


def judge_groups(
    judged: Sequence[Judgement], seed: int
) -> tuple[list[GroupFinding], list[ConditionContrast], list[Remark]]:
    """Each condition's population, contrasts between conditions, and a remark on anything left out."""
    rng = np.random.default_rng(seed)
    conditions = list(by_condition(each.finding for each in judged).values())
    clues = {each.finding.key: each.clues for each in judged}
    groups = [_group(members, clues, rng) for members in conditions]
    if len(conditions) > MAX_CONTRASTED:
        return groups, [], [TooManyConditions(most=MAX_CONTRASTED)]
    return groups, list(_contrasts(conditions, rng)), []
