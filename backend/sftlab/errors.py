"""Failures that are explained to the user instead of being shown as a traceback."""

from collections.abc import Iterable
from dataclasses import dataclass


class SftlabError(Exception):
    """A failure whose message names the cause and, where there is one, the remedy."""


class ConvergenceWarning(UserWarning):
    """A fit did not converge, so it gives no verdict."""


@dataclass(frozen=True)
class Problem:
    """One thing wrong with the input. `row` counts from 1, as an editor or spreadsheet shows it.

    `setting` is the design's key, or the option, that settles it. The pages have a control in its place.
    """

    cause: str
    remedy: str = ""
    file: str | None = None
    row: int | None = None
    setting: str | None = None

    def __str__(self) -> str:
        place = ", ".join(part for part in (self.file, self.row and f"row {self.row}") if part)
        remedy = f"{self.remedy.removesuffix('.')} ({self.setting})." if self.setting else self.remedy
        return f"{place + ': ' if place else ''}{self.cause} {remedy}".strip()


class InputError(SftlabError, ValueError):
    """Input that cannot be analysed, with every problem found in it."""

    def __init__(self, problems: str | Iterable[Problem]) -> None:
        self.problems = [Problem(problems)] if isinstance(problems, str) else list(problems)
        super().__init__("\n".join(map(str, self.problems)))
