"""When a verdict is right: when what it claims is true of the simulated people."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from sftlab.analysis.group.verdicts import by_reading
from sftlab.analysis.participant.verdicts.capacity import EQUIVALENCE, verdict_of
from sftlab.analysis.records.architecture import RULE
from sftlab.analysis.records.findings import Capacity, Finding, GroupFinding
from sftlab.planning.people import Person
from sftlab.planning.plans import Population, Verdict

MAJORITY = 2 / 3
"""It is right to name a group's architecture if more than this share of those who follow any follow it."""


def said(found: Finding | GroupFinding, verdict: Verdict) -> str | None:
    """None unless it is conclusive."""
    if verdict == "architecture":
        if isinstance(found, GroupFinding) and found.mixed:
            return "mixed"
        return found.architecture.named if found.architecture else None
    if isinstance(found, GroupFinding):
        word = found.capacity_verdict
    else:
        word = found.capacity.verdict if found.capacity else None
    return None if word == "inconclusive" else word


def score(answer: object, right: Collection[object] | None) -> bool | None:
    return None if answer is None or right is None else answer in right


def kind_of(capacity: float) -> Capacity:
    return verdict_of(np.array([capacity]))


def _claims(capacity: float, mixed: bool) -> set[str]:
    """`limited` and `super` claim to be beyond the margin, and `unlimited` to be within the wider bounds of
    equivalence. So two verdicts can be true at once, and one always is."""
    near = 1 / EQUIVALENCE < capacity < EQUIVALENCE
    return {kind_of(capacity), *["unlimited"] * near, *["mixed"] * mixed}


def right_for(person: Person, verdict: Verdict) -> Collection[str] | None:
    if verdict == "architecture":
        return person.architectures
    each = [_claims(found.summary.median, found.verdict == "mixed") for found in person.truth.capacities]
    return set.intersection(*each) if each else None


def population_of(people: Sequence[Person]) -> Population:
    counts = Counter(name for person in people for name in person.architectures or ())
    logs = [np.log(person.truth.capacity) for person in people if person.truth.capacity]
    excess = [person.truth.excess for person in people if person.truth.excess is not None]
    return Population(
        architectures={name: count / len(people) for name, count in counts.most_common()},
        capacity=np.exp(np.mean(logs)) if logs else None,
        race_excess=np.mean(excess, axis=0).max() if excess else None,
    )


def _differ(counts: Counter[str]) -> bool:
    return max(counts.values(), default=0) < (1 - RULE.outliers) * counts.total()


def right_for_group(people: Sequence[Person], verdict: Verdict) -> Collection[str]:
    """`mixed` is right if people really differ."""
    if verdict == "architecture":
        counts = Counter[str](name for person in people for name in person.architectures or ())
        named = {name for name, count in counts.items() if count > MAJORITY * counts.total()}
        return {*named, *["mixed"] * _differ(counts)}
    each = []
    for found in by_reading([own for person in people if (own := person.truth.capacities)]):
        values = [one.summary.median for one in found]
        crossing = np.mean([one.verdict == "mixed" for one in found]) > 0.5
        mixed = bool(crossing) or _differ(Counter(map(kind_of, values)))
        each.append(_claims(float(np.exp(np.mean(np.log(values)))), mixed))
    return set.intersection(*each)
