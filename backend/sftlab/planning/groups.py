"""Whole studies, drawn from a pool of simulated participants and analysed as real groups are."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd
from numpy.random import Generator

from sftlab.analysis.group import effects, measures, race
from sftlab.analysis.group.estimates import judge_groups
from sftlab.analysis.records.architecture import RULE
from sftlab.analysis.records.findings import Finding
from sftlab.analysis.records.study import CREDIBLE, RaceParticipant, Subgroup
from sftlab.core.keys import Key
from sftlab.data.dataset import Dataset
from sftlab.planning import scoring
from sftlab.planning.people import Person
from sftlab.planning.plans import Difference, Outcome, Question, Verdict

NEGLIGIBLE: dict[Question, float] = {"race": 0.005, "capacity_effect": 0.01, "mic_effect": 1}
"""A true excess over Miller's bound, log ratio of capacities, or MIC difference in ms that counts as none."""

_CONDITIONS = ("first", "second")

Scores = dict[Question, bool | None]


@dataclass(frozen=True)
class Pool[Member]:
    """Each of `members` is one sitting of the person at the same place in `people`."""

    people: Sequence[Person]
    members: Sequence[Member]

    @cached_property
    def _of_subject(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, person in enumerate(self.people):
            places.setdefault(person.subject, []).append(place)
        return places

    @property
    def subjects(self) -> list[str]:
        return list(self._of_subject)

    def like(self, subjects: Sequence[str], rng: Generator) -> list[Member]:
        """A sitting for each, in sorted order. None is used twice while another is left."""
        return [
            self.members[place]
            for subject, count in sorted(Counter(subjects).items())
            for place in np.resize(rng.permutation(self._of_subject[subject]), count).tolist()
        ]

    def group(self, size: int, rng: Generator) -> list[Member]:
        return self.like(_drawn(self.subjects, size, rng), rng)


def _drawn(subjects: Sequence[str], size: int, rng: Generator) -> list[str]:
    return [subjects[i] for i in rng.integers(len(subjects), size=size).tolist()]


def outcomes(found: Sequence[Scores], size: int, pool: int) -> dict[Question, Outcome]:
    """Studies share sittings, so they are worth fewer independent ones.

    The variance of a share over all groups of a pool is at most that of `pool / size` independent groups
    (it is a U-statistic), and drawing only some of the groups adds its own.
    """
    worth = 1 / (size / pool + 1 / len(found))
    return {question: Outcome.of([each[question] for each in found], worth) for question in found[0]}


def verdicts(
    pool: Pool[Finding], asked: Sequence[Verdict], size: int, rng: Generator
) -> Callable[[], Scores]:
    right = {verdict: scoring.right_for_group(pool.people, verdict) for verdict in asked}

    def study() -> Scores:
        group = [each.model_copy(update={"subject": str(i)}) for i, each in enumerate(pool.group(size, rng))]
        (found,) = judge_groups(group, RULE, int(rng.integers(2**31)))
        return {verdict: scoring.score(scoring.said(found, verdict), right[verdict]) for verdict in asked}

    return study


def race_test(
    pool: Pool[list[RaceParticipant]], excess: float, alpha: float, size: int, rng: Generator
) -> Callable[[], Scores]:
    """A member of the pool is empty if that sitting lacked the cells."""

    def study() -> Scores:
        group = [own for member in pool.group(size, rng) for own in member]
        seed = int(rng.integers(2**31))
        found = len(group) > 1 and race.test(group, Subgroup(), False, seed).p_value < alpha
        return {"race": excess > NEGLIGIBLE["race"] if found else None}

    return study


def _shared(first: Sequence[Person], second: Sequence[Person]) -> list[str]:
    """The participants of both conditions, if they are most of the smaller one's."""
    own, other = ({person.subject for person in people} for people in (first, second))
    return sorted(own & other) if 2 * len(own & other) > min(len(own), len(other)) else []


def difference(first: Sequence[Person], second: Sequence[Person], *, same_people: bool) -> Difference:
    """Coefficients of different stopping rules are not compared."""
    shared = _shared(first, second) if same_people else []
    both = [[p.truth for p in people if not shared or p.subject in shared] for people in (first, second)]
    logs = [[np.log(truth.capacity) for truth in own if truth.capacity] for own in both]
    mics = [[1000 * truth.mic for truth in own if truth.mic is not None] for own in both]
    alike = len({found.function for own in both for truth in own for found in truth.capacities}) == 1
    return Difference(
        within=bool(shared),
        capacity=np.exp(np.mean(logs[0]) - np.mean(logs[1])) if alike and all(logs) else None,
        mic=np.mean(mics[0]) - np.mean(mics[1]) if same_people and all(mics) else None,
    )


def true_effects(found: Difference) -> dict[Question, float]:
    """On the scale of the group model, with zero for a negligible one."""
    sizes: dict[Question, float | None] = {
        "capacity_effect": found.capacity and float(np.log(found.capacity)),
        "mic_effect": found.mic,
    }
    return {q: size * (abs(size) > NEGLIGIBLE[q]) for q, size in sizes.items() if size is not None}


@cache
def _layout(size: int, within: bool) -> Dataset:
    """Who is in which condition, which is all that the group model reads of the trials."""
    keys = [
        Key(f"{number}" if within else f"{number} {name}", name)
        for name in _CONDITIONS
        for number in range(size)
    ]
    trials = pd.DataFrame(keys).assign(
        rt=1.0, correct=True, timeout=False, channel1=2, channel2=2, session=1, trial=0
    )
    return Dataset(trials, "s", dict.fromkeys(_CONDITIONS))


def _measures(findings: Sequence[Finding]) -> Iterator[tuple[Question, measures.Measure]]:
    yield from (("capacity_effect", measure) for measure in measures.capacity(findings))
    yield "mic_effect", measures.mic(findings)


def effect_test(
    pools: Sequence[Pool[Finding]], true: Difference, size: int, rng: Generator
) -> Callable[[], Scores]:
    """`size` people in both conditions, or in each. An effect is found if its 95% interval excludes none."""
    dataset, sizes = _layout(size, true.within), true_effects(true)
    keys = list(map(Key._make, dataset.trials[list(Key._fields)].to_numpy()))
    shared = _shared(*(pool.people for pool in pools))

    def study() -> Scores:
        subjects = _drawn(shared, size, rng) if true.within else None
        members = [
            each for p in pools for each in (p.like(subjects, rng) if subjects else p.group(size, rng))
        ]
        findings = [m.model_copy(update=key._asdict()) for m, key in zip(members, keys, strict=True)]
        scores: Scores = dict.fromkeys(sizes)
        for question, measure in _measures(findings):
            found = effects.model(measure, dataset, True, rng) if question in sizes else None
            for contrast in found[1] if found else ():
                if abs(lead := 2 * contrast.first_greater - 1) >= CREDIBLE:
                    scores[question] = lead * sizes[question] > 0
        return scores

    return study
