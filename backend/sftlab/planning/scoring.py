"""When a verdict is right: when what it claims is true of the simulated people."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from sftlab.analysis.participant.verdicts.capacity import EQUIVALENCE, verdict_of
from sftlab.analysis.records.architecture import RULE
from sftlab.analysis.records.estimate import Capacity
from sftlab.analysis.records.findings import Finding
from sftlab.core.cells import Array, Mask
from sftlab.planning.plans import Question, Verdict

MAJORITY = 2 / 3
"""It is right to name a group's architecture if more than this share of those who follow any follow it."""

NEGLIGIBLE: dict[Question, float] = {
    "race": 0.005,
    "capacity_effect": 0.01,
    "mic_effect": 1,
    "race_effect": 0.002,
}
"""What counts as no excess over Miller's bound, and as no difference in log capacity, the MIC in ms or the
excess."""


def said(found: Finding, verdict: Verdict) -> str | None:
    if verdict == "architecture":
        return found.architecture.named if found.architecture else None
    return found.capacity.verdict if found.capacity and found.capacity.verdict != "inconclusive" else None


def score(answer: str | None, right: Collection[str]) -> bool | None:
    return None if answer in (None, "inconclusive") else answer in right


def kind_of(capacity: float) -> Capacity:
    return verdict_of(np.array([capacity]))


def _claims(capacity: float, mixed: bool) -> set[str]:
    """`limited` and `super` claim to be beyond the margin, and `unlimited` to be within the wider bounds of
    equivalence. So two verdicts can be true at once, and one always is."""
    near = 1 / EQUIVALENCE < capacity < EQUIVALENCE
    return {kind_of(capacity), *["unlimited"] * near, *["mixed"] * mixed}


def _differ(shares: Iterable[float]) -> bool:
    shares = list(shares)
    return max(shares, default=0) < (1 - RULE.outliers) * sum(shares)


def right_capacities(capacities: Array, crossing: Mask) -> set[str]:
    """For one person or a group, from the true coefficients, shape (people, possible tasks), and whether each
    is limited at some times and super at others. `mixed` is also right if people really differ."""
    return set.intersection(
        *(
            _claims(
                float(np.exp(np.log(own).mean())),
                bool(crosses.mean() > 0.5) or _differ(Counter(map(kind_of, own)).values()),
            )
            for own, crosses in zip(capacities.T, crossing.T, strict=True)
        )
    )


def right_architectures(shares: Mapping[str, float]) -> set[str]:
    """For a group."""
    named = {name for name, share in shares.items() if share > MAJORITY * sum(shares.values())}
    return {*named, *["mixed"] * _differ(shares.values())}


def true_effects(sizes: Mapping[Question, float]) -> dict[Question, float]:
    """With zero for a negligible one."""
    return {q: size * (abs(size) > NEGLIGIBLE[q]) for q, size in sizes.items()}
