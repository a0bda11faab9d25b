"""Every row of every file, as text, with the place that it came from."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sftlab.data import parquet
from sftlab.data.design import EVENT, FILE, FOLDER, PLACES, SHEET
from sftlab.errors import Problem

Mask = NDArray[np.bool_]
Codes = NDArray[np.integer]

BOOKKEEPING = ("(part)", "(row)", "(aside)", "(print)", "(ragged)")
PART, ROW, NOT_TRIAL, FINGERPRINT, RAGGED = BOOKKEEPING
"""Each row's part, its number there, whether it is a remark or total, its fingerprint, and its number of
cells if that is too many (or else 0)."""


def fold(name: str) -> str:
    """A column's name without the case and spacing that vary from file to file."""
    return re.sub(r"[\s_]+", "", name).casefold()


@dataclass(frozen=True)
class Source:
    """One input file."""

    name: str
    sha256: str
    rows: int


@dataclass(frozen=True)
class Part:
    """One table: a file, or one sheet or variable of it. `repeats` names the part that it has rows of."""

    file: str
    sheet: str
    columns: list[str]
    rows: int
    headed: bool = True
    repeats: str | None = None

    @property
    def places(self) -> dict[str, str]:
        path = PurePosixPath(self.file)
        return {FILE: path.name, FOLDER: path.parent.name, SHEET: self.sheet}

    def __str__(self) -> str:
        return f"{self.file} [{self.sheet}]" if self.sheet else self.file


@dataclass(frozen=True)
class Column:
    """Text as distinct `values` and an index into them for each row, so that work is done once a value."""

    codes: Codes
    values: pa.Array

    @classmethod
    def of(cls, text: pa.Array | pa.ChunkedArray) -> Column:
        encoded = pc.dictionary_encode(text)
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        return cls(encoded.indices.to_numpy(), encoded.dictionary)

    @classmethod
    def constant(cls, value: str, rows: int) -> Column:
        return cls(np.zeros(rows, np.int32), pa.array([value]))

    @cached_property
    def texts(self) -> list[str]:
        return self.values.to_pylist()

    def recode(self, values: pa.Array | list[str]) -> Column:
        """Replace each value, merging those that become equal."""
        merged = Column.of(pa.array(values, pa.string()))
        return Column(merged.codes[self.codes], merged.values)

    def where(self, chosen: pa.Array | list[bool] | Mask) -> Mask:
        """The rows that have one of the chosen values."""
        return np.asarray(chosen, bool)[self.codes]

    def counts(self, rows: Mask | None = None) -> Codes:
        return np.bincount(self.codes if rows is None else self.codes[rows], minlength=len(self.values))

    def at(self, row: int) -> str:
        return self.values[self.codes[row]].as_py()


@dataclass(frozen=True)
class Rows:
    """`unread` has a problem for each file that could not be read; `sheets` names all that were found.

    `table_file` is the name and the content of a participant table that came with the trials. It is not
    stored.
    """

    table: pa.Table
    parts: list[Part]
    sources: list[Source]
    notes: list[str] = field(default_factory=list)
    unread: list[Problem] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    table_file: tuple[str, bytes] | None = None
    _columns: dict[str, Column] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __len__(self) -> int:
        return self.table.num_rows

    @cached_property
    def names(self) -> list[str]:
        return [name for name in self.table.column_names if name not in BOOKKEEPING]

    @cached_property
    def _by_fold(self) -> dict[str, str]:
        return {fold(name): name for name in (*self.names, *PLACES)}

    def find(self, name: str) -> str | None:
        """The column of this name, in any case."""
        return self._by_fold.get(fold(name))

    def record(self, name: str) -> NDArray:
        """One of the `BOOKKEEPING` columns."""
        return self.table[name].to_numpy()

    @cached_property
    def sound(self) -> Mask:
        """The rows whose cells are those of a trial, each under its own heading."""
        sound = ~self.record(NOT_TRIAL) & (self.record(RAGGED) == 0)
        return sound & (self.record(EVENT) == "") if self.find(EVENT) else sound

    def column(self, name: str) -> Column:
        name = self._by_fold[fold(name)]
        if name not in self._columns:
            if name in PLACES:
                texts = [part.places[name] for part in self.parts]
                self._columns[name] = Column(self.record(PART), pa.array(texts)).recode(texts)
            else:
                self._columns[name] = Column.of(self.table[name])
        return self._columns[name]

    def problem(self, row: int, cause: str, remedy: str = "", setting: str | None = None) -> Problem:
        part = self.parts[self.table[PART][row].as_py()]
        return Problem(cause, remedy, str(part), self.table[ROW][row].as_py(), setting)

    def narrow(self, names: Iterable[str]) -> Rows:
        """Forget every column but these."""
        wanted = set(map(fold, names))
        kept = [name for name in self.names if fold(name) in wanted]
        parts = [replace(p, columns=[c for c in p.columns if fold(c) in wanted]) for p in self.parts]
        return replace(self, table=self.table.select([*kept, *BOOKKEEPING]), parts=parts)

    def dumps(self) -> bytes:
        records = {
            key: [asdict(item) for item in getattr(self, key)] for key in ("parts", "sources", "unread")
        }
        about = json.dumps(records | {"notes": self.notes, "sheets": self.sheets})
        return parquet.dumps(self.table.replace_schema_metadata({"sftlab": about}))

    @classmethod
    def loads(cls, data: bytes) -> Rows:
        table = parquet.loads(data)
        about = json.loads(table.schema.metadata[b"sftlab"])
        if RAGGED not in table.column_names:
            # Release 1.0.0 refused a file that had such a row.
            table = table.append_column(RAGGED, pa.array(np.zeros(len(table), np.int16)))
        return cls(
            table.replace_schema_metadata(),
            [Part(**part) for part in about["parts"]],
            [Source(**source) for source in about["sources"]],
            about["notes"],
            [Problem(**problem) for problem in about["unread"]],
            about["sheets"],
        )
