"""Each verdict in a word or two, for a table or a tile."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from sftlab.analysis.participant.verdicts import answers
from sftlab.analysis.records.answers import Answer, Answers, Question
from sftlab.analysis.records.architecture import ArchitectureFinding
from sftlab.analysis.records.findings import GroupFinding
from sftlab.analysis.result import Result
from sftlab.core.keys import Key
from sftlab.report.text import notation as w

Tone = Literal["clear", "open", "problem"]

NOT_NAMED = "not named"
INTERPLAY = "coactive, or channels that interact"
WITHHELD = "withheld"


_WORDS: dict[str, tuple[str, Tone]] = {
    "inconclusive": ("inconclusive", "open"),
    "not_named": (NOT_NAMED, "problem"),
    "interplay": (INTERPLAY, "open"),
    "withheld": (WITHHELD, "open"),
    "at_chance": ("at chance", "problem"),
    "unconverged": ("not converged", "problem"),
    "not_shown": ("no violation shown", "open"),
    "not_in_repeats": ("violated, but not on repeat trials", "open"),
    "not_contradicted": (w.INFLUENCE["not_contradicted"], "clear"),
}

TITLES: dict[Question, str] = {
    "architecture": "Architecture",
    "influence": "Selective influence",
    "capacity": "Capacity",
    "miller": "Miller's bound",
}


@dataclass(frozen=True)
class VerdictLabel:
    word: str
    tone: Tone = "clear"
    detail: str = ""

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


def label(question: Question, answer: Answer) -> VerdictLabel:
    word, tone = _WORDS.get(answer.verdict, (w.CANDIDATES.get(answer.verdict, answer.verdict), "clear"))
    if question == "architecture" and answer.verdict == "inconclusive":
        return VerdictLabel(word, tone, ", ".join(w.CANDIDATES[name] for name in answer.among) or "none fits")
    return VerdictLabel(word, "problem" if (question, word) == ("influence", "violated") else tone)


class Verdicts(NamedTuple):
    """One participant's or one group's; None where there is none."""

    architecture: VerdictLabel | None = None
    influence: VerdictLabel | None = None
    capacity: VerdictLabel | None = None
    miller: VerdictLabel | None = None

    @classmethod
    def of(cls, found: Answers) -> Verdicts:
        return cls(**{question: label(question, answer) for question, answer in found.items()})


def architecture(found: ArchitectureFinding) -> VerdictLabel:
    return label("architecture", answers.on_architecture(found))


def of_group(group: GroupFinding) -> Verdicts:
    return Verdicts.of(answers.of_group(group))


def verdicts(result: Result) -> dict[Key, Verdicts]:
    return {key: Verdicts.of(own) for key, own in result.answers.items()}
