"""Verdicts as bare answers, and what it is for one to change."""

from collections.abc import Sequence
from typing import Literal, get_args

from pydantic import BaseModel

from sftlab.core.architectures import Candidate

Question = Literal["architecture", "influence", "capacity", "miller"]
QUESTIONS: tuple[Question, ...] = get_args(Question)


class Answer(BaseModel, frozen=True):
    """`verdict` is an architecture's name or another code. `among` are the architectures that remain."""

    verdict: str
    among: tuple[Candidate, ...] = ()

    @classmethod
    def leaving(cls, names: Sequence[Candidate]) -> Answer:
        return cls(verdict=names[0] if len(names) == 1 else "inconclusive", among=tuple(names))


Answers = dict[Question, Answer]
"""A question with no verdict is left out."""


def changes(before: Answers, after: Answers) -> dict[Question, Answer | None]:
    """The new answer to each question whose verdict differs, or is given by only one side.

    An inconclusive verdict is the same whichever architectures it leaves.
    """

    def verdict(answers: Answers, question: Question) -> str | None:
        return answers[question].verdict if question in answers else None

    return {each: after.get(each) for each in QUESTIONS if verdict(before, each) != verdict(after, each)}
