"""What a participant table says about each participant, and whom it matches."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from sftlab.data.conditions import Factors
from sftlab.errors import InputError, Problem
from sftlab.wording import counted, shortlist


def loosely(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


_SPELLINGS: tuple[Callable[[str], str], ...] = (
    str,
    loosely,
    lambda name: re.sub(r"^0+(?=.)|(?<=\d)[.,]0+$", "", loosely(name)),
)
"""From the strictest. A spreadsheet turns the participant 007 into 7, and pandas 7 into 7.0."""


def rows_of(names: Sequence[str], subjects: Iterable[str]) -> dict[str, int]:
    """Each participant's place among the names. A looser spelling counts only where it leaves no doubt."""
    found: dict[str, int] = {}
    subjects = list(dict.fromkeys(subjects))
    for spelt in _SPELLINGS:
        free: dict[str, list[int]] = {}
        for row in set(range(len(names))) - set(found.values()):
            free.setdefault(spelt(names[row]), []).append(row)
        waiting: dict[str, list[str]] = {}
        for name in (name for name in subjects if name not in found):
            waiting.setdefault(spelt(name), []).append(name)
        found |= {
            own[0]: free[key][0] for key, own in waiting.items() if len(own) == len(free.get(key, ())) == 1
        }
    return {name: found[name] for name in subjects if name in found}


@dataclass(frozen=True)
class People:
    """Values by participant, as the trials name them.

    Those `unlisted` have no row, and the `idle` no trials.
    """

    factors: Factors = field(default_factory=dict)
    covariates: dict[str, dict[str, float]] = field(default_factory=dict)
    unlisted: list[str] = field(default_factory=list)
    idle: list[str] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        return [*self.factors, *self.covariates]

    def only(self, columns: Container[str]) -> People:
        return People(
            {name: own for name, own in self.factors.items() if name in columns},
            {name: own for name, own in self.covariates.items() if name in columns},
        )

    def known(self, subjects: Iterable[str]) -> list[str]:
        """Those who have a value in every column."""
        columns: list[Container[str]] = [*self.factors.values(), *self.covariates.values()]
        return [name for name in subjects if all(name in column for column in columns)]

    def apart_from(self, taken: Container[str]) -> People:
        """With another name for a column whose own is `taken`."""

        def renamed[Column](columns: dict[str, Column]) -> dict[str, Column]:
            return {name + " (table)" * (name in taken): own for name, own in columns.items()}

        return People(renamed(self.factors), renamed(self.covariates))


class ParticipantTable(BaseModel):
    """Each column has a value or None for each of `names`. Of the `unused` ones only the reason is kept.

    A name is empty where it has been withheld.
    """

    names: list[str]
    factors: dict[str, list[str | None]] = {}
    covariates: dict[str, list[float | None]] = {}
    unused: dict[str, str] = {}

    def rows_of(self, subjects: Iterable[str]) -> dict[str, int]:
        return rows_of(self.names, subjects)

    def with_names(self, names: Mapping[str, str]) -> ParticipantTable:
        return self.model_copy(update={"names": [names.get(name, name) for name in self.names]})

    def matched(self, subjects: list[str]) -> People:
        rows = self.rows_of(subjects)
        if not rows:
            cause = (
                f"Nobody in the participant table ({shortlist(self.names, most=4)}) is in the trials "
                f"({shortlist(subjects, most=4)})."
            )
            raise InputError(
                [Problem(cause, "One of its columns must name the participants as the trials do.")]
            )

        def by_name(columns: dict[str, list]) -> dict[str, dict]:
            return {
                title: {name: values[row] for name, row in rows.items() if values[row] is not None}
                for title, values in columns.items()
            }

        taken = set(rows.values())
        return People(
            by_name(self.factors),
            by_name(self.covariates),
            [name for name in subjects if name not in rows],
            [name for row, name in enumerate(self.names) if row not in taken],
        )

    def notes(self, subjects: list[str], named: bool = True) -> list[str]:
        """Who is missing from either side, and which columns are not used.

        Those with no trials may have withdrawn. Unless they are to be `named`, they are only counted.
        """
        found = self.matched(subjects)
        notes = [
            f"The participant table's column {name} is not used: {why}." for name, why in self.unused.items()
        ]
        if found.unlisted:
            notes.append(
                "Not in the participant table, and so in no test of its columns: "
                f"{', '.join(found.unlisted)}."
            )
        if idle := [name for name in found.idle if name and named]:
            notes.append(f"In the participant table, but with no trials: {', '.join(idle)}.")
        elif found.idle:
            notes.append(f"The participant table also had {counted(len(found.idle), 'row')} with no trials.")
        return notes

    def summary(self, subjects: list[str]) -> list[str]:
        """For whoever has just given the table: who matched, who did not, and what to do."""
        found = self.matched(subjects)
        known = len(subjects) - len(found.unlisted)
        matched = f"The table matches {known} of {counted(len(subjects), 'participant')}."
        remedy = "To bring the others in, spell their names as the trials do and give the table again."
        return [matched, *self.notes(subjects), *[remedy] * bool(found.unlisted)]
