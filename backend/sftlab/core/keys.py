"""Whose trials are meant."""

from typing import NamedTuple

from sftlab.core.cells import Cell


class Key(NamedTuple):
    """A participant in a condition."""

    subject: str
    condition: str


class CellKey(NamedTuple):
    """One cell of a participant in a condition."""

    subject: str
    condition: str
    cell: Cell

    @property
    def owner(self) -> Key:
        return Key(self.subject, self.condition)
