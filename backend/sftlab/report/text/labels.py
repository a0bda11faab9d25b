"""Each verdict in a word or two, for a table or a tile."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sftlab.analysis.participant.verdicts.bounds import LEVEL
from sftlab.analysis.records.architecture import ArchitectureFinding, Influence
from sftlab.analysis.records.classical import ClassicalVerdict
from sftlab.analysis.records.estimate import Capacity
from sftlab.analysis.records.findings import Finding, GroupFinding
from sftlab.analysis.result import Result
from sftlab.core.architectures import Candidate
from sftlab.core.keys import Key
from sftlab.report.text import notation as w

Tone = Literal["clear", "open", "problem"]

NOT_NAMED = "not named"
INTERPLAY = "coactive, or channels that interact"
WITHHELD = "withheld"


@dataclass(frozen=True)
class VerdictLabel:
    """Two are equal if they say the same, in whatever order `detail` lists the `architectures`."""

    word: str
    tone: Tone = "clear"
    detail: str = field(default="", compare=False)
    architectures: frozenset[Candidate] = frozenset()

    def __str__(self) -> str:
        return f"{self.word}: {self.detail}" if self.detail else self.word


@dataclass(frozen=True)
class Statement:
    """`label` is the verdict in a word or two, for a table or a tile."""

    label: str
    tone: Tone
    answer: str
    evidence: str = ""

    def __str__(self) -> str:
        return f"{self.answer} {self.evidence}".strip()

    @property
    def alone(self) -> str:
        """The answer, for a place with no heading to say what it is about."""
        return (
            self.answer if self.label.casefold() in self.answer.casefold() else f"{self.label}. {self.answer}"
        )


AT_CHANCE = VerdictLabel("at chance", "problem")


def _remaining(names: Sequence[Candidate]) -> VerdictLabel:
    listed = ", ".join(w.CANDIDATES[name] for name in names)
    if len(names) == 1:
        return VerdictLabel(listed, architectures=frozenset(names))
    return VerdictLabel("inconclusive", "open", listed or "none fits", frozenset(names))


def architecture(found: ArchitectureFinding) -> VerdictLabel:
    """The architectures that remain, the best first."""
    if found.selective_influence == "violated":
        return VerdictLabel(NOT_NAMED, "problem")
    if found.interplay:
        return VerdictLabel(INTERPLAY, "open", architectures=frozenset(found.compatible))
    return _remaining(found.compatible if found.fits else [])


def group_architecture(group: GroupFinding) -> VerdictLabel | None:
    if group.architecture is None:
        return None
    return VerdictLabel("mixed") if group.mixed else _remaining(group.architecture.compatible)


def classical_architecture(found: ClassicalVerdict) -> VerdictLabel | None:
    if found.selective_influence == "violated":
        return VerdictLabel(NOT_NAMED, "problem")
    return _remaining(found.compatible) if found.selective_influence else None


def _influence(verdict: Influence | None) -> VerdictLabel | None:
    tone: Tone = "problem" if verdict == "violated" else "clear"
    return VerdictLabel(w.INFLUENCE[verdict], tone) if verdict else None


def _capacity(verdict: Capacity | None) -> VerdictLabel | None:
    return VerdictLabel(verdict, "open" if verdict == "inconclusive" else "clear") if verdict else None


def capacity(found: Finding) -> VerdictLabel | None:
    if found.open_tasks:
        return VerdictLabel(WITHHELD, "open")
    return _capacity(found.capacity.verdict) if found.capacity else None


def classical_capacity(found: ClassicalVerdict) -> VerdictLabel | None:
    return VerdictLabel(WITHHELD, "open") if found.withheld else _capacity(found.capacity)


QUESTIONS = ("Architecture", "Selective influence", "Capacity", "Miller's bound")
"""What each of `Verdicts` answers."""


class Verdicts(NamedTuple):
    """One participant's; None where there is none."""

    architecture: VerdictLabel | None = None
    influence: VerdictLabel | None = None
    capacity: VerdictLabel | None = None
    miller: VerdictLabel | None = None


def miller(found: Finding) -> VerdictLabel | None:
    if found.miller is None:
        return None
    if found.miller < LEVEL:
        return VerdictLabel("no violation shown", "open")
    fails = found.miller_in_repeats is not None and found.miller_in_repeats < LEVEL
    return (
        VerdictLabel("violated", "open", "not shown on repeat trials") if fails else VerdictLabel("violated")
    )


def _classical(found: ClassicalVerdict) -> Verdicts:
    return Verdicts(
        classical_architecture(found), _influence(found.selective_influence), classical_capacity(found)
    )


def group_verdicts(group: GroupFinding) -> Verdicts:
    return Verdicts(group_architecture(group), capacity=_capacity(group.capacity_verdict))


def _bayesian(found: Finding) -> Verdicts:
    if found.converged is False and not found.architecture:
        failed = VerdictLabel("not converged", "problem")
        return Verdicts(failed, None, failed)
    if found.architecture is None:
        return Verdicts(capacity=capacity(found))
    return Verdicts(
        architecture(found.architecture), _influence(found.architecture.selective_influence), capacity(found)
    )


def of(found: Finding, classical: ClassicalVerdict | None) -> Verdicts:
    """The Bayesian verdicts, or the `classical` ones if those are given in their place."""
    if found.at_chance:
        return Verdicts(AT_CHANCE, capacity=AT_CHANCE)
    return (_classical(classical) if classical else _bayesian(found))._replace(miller=miller(found))


def verdicts(result: Result) -> dict[Key, Verdicts]:
    return {
        own.key: of(own, None if result.posterior else result.tests[own.key].verdict)
        for own in result.findings.participants
    }
