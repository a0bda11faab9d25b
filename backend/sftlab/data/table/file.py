"""A participant table as its file has it, which can be understood only once the participants are known."""

from collections.abc import Mapping

from pydantic import BaseModel

from sftlab.data.declarations import TableAnswers
from sftlab.data.people import ParticipantTable
from sftlab.errors import Problem


class TableFile(BaseModel):
    """`cells` has a list for each row, and `rows` their places in the file.

    `titles` are given if the format has them. Otherwise the header is among the rows.
    """

    file: str
    rows: list[int]
    cells: list[list[str]]
    titles: list[str] | None = None
    answers: TableAnswers = TableAnswers()

    def column(self, place: int) -> list[str]:
        return [row[place] for row in self.cells]

    def below(self, place: int, titles: list[str]) -> TableFile:
        return self.model_copy(
            update={"rows": self.rows[place:], "cells": self.cells[place:], "titles": titles}
        )

    def with_names(self, names: Mapping[str, str]) -> TableFile:
        """Only a column in which no value repeats can be that of the names."""
        columns = (
            [names.get(cell, cell) for cell in own] if len(set(own)) == len(own) else own
            for own in zip(*self.cells, strict=True)
        )
        return (
            self.model_copy(update={"cells": list(map(list, zip(*columns, strict=True)))}) if names else self
        )

    def problem(self, place: int | None, cause: str, remedy: str, setting: str | None = None) -> Problem:
        return Problem(cause, remedy, self.file, None if place is None else self.rows[place], setting)


type Table = TableFile | ParticipantTable
