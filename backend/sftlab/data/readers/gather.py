"""Many files, in any formats, as one set of rows."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.csv import write_csv

from sftlab.data import limits
from sftlab.data.dataset import natural
from sftlab.data.design import Layout
from sftlab.data.mapping.standard import is_standard
from sftlab.data.readers.archive import Unpacker
from sftlab.data.readers.copies import find_copies, fingerprints
from sftlab.data.readers.formats import FORMATS, read_tables
from sftlab.data.readers.objects import from_frame
from sftlab.data.readers.table import RawTable, require_size
from sftlab.data.rows import FINGERPRINT, NOT_TRIAL, PART, RAGGED, ROW, Part, Rows, Source, fold
from sftlab.errors import InputError, Problem
from sftlab.wording import shortlist


@dataclass(frozen=True)
class Upload:
    """A file in memory."""

    name: str
    data: bytes


def gather(inputs: Sequence[Upload | pd.DataFrame], layout: Layout) -> Rows:
    """Read every file that can be read, and keep a problem for each of the others. Only a limit raises."""
    limits.require(len(inputs), limits.FILES, "files")
    limits.require(sum(len(i.data) for i in inputs if isinstance(i, Upload)), limits.UPLOAD_BYTES, "in all")
    unread: list[Problem] = []
    notes: list[str] = []
    sheets: dict[str, None] = {}
    found: list[tuple[Source, list[RawTable]]] = []
    names: Counter[str] = Counter()
    unpacker, total = Unpacker(), 0
    for name, content in _files(inputs, unpacker, unread):
        names[name] += 1
        name = name if names[name] == 1 else f"copy {names[name]}/{name}"
        with _explained(name, unread):
            tables = read_tables(content, layout) if isinstance(content, bytes) else [content]
            sheets |= dict.fromkeys(table.sheet for table in tables if len(tables) > 1)
            tables = _chosen(name, tables, layout, notes)
            rows = sum(map(len, tables))
            limits.require(total := total + rows, limits.TRIALS, "trials")
            found.append((Source(name, _digest(content), rows), tables))
    if unpacker.skipped:
        notes.append(f"Not read, since they are not data files: {shortlist(unpacker.skipped)}.")
    found.sort(key=lambda item: natural(item[0].name))
    table, parts = _stack([(source.name, table) for source, tables in found for table in tables])
    return Rows(table, parts, [source for source, _ in found], notes, unread, list(sheets))


def _files(
    inputs: Iterable[Upload | pd.DataFrame], unpacker: Unpacker, unread: list[Problem]
) -> list[tuple[str, bytes | RawTable]]:
    files: list[tuple[str, bytes | RawTable]] = []
    for item in inputs:
        if isinstance(item, pd.DataFrame):
            files.append(("DataFrame", from_frame(item)))
        else:
            with _explained(item.name, unread):
                files += list(unpacker.open(item.name, item.data))
    return files


@contextmanager
def _explained(name: str, unread: list[Problem]) -> Iterator[None]:
    try:
        yield
    except limits.LimitError as error:
        raise limits.LimitError(replace(problem, file=name) for problem in error.problems) from None
    except InputError as error:
        unread += [replace(problem, file=name) for problem in error.problems]
    except Exception as error:
        # Each format's library has its own exceptions for a damaged file.
        cause = f"The file is damaged, or is not {FORMATS} ({str(error)[:100] or type(error).__name__})."
        unread.append(Problem(cause, "Save or export it again.", name))


def _digest(content: bytes | RawTable) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    sink = pa.BufferOutputStream()
    write_csv(pa.table(content.columns, content.names), sink)
    return hashlib.sha256(sink.getvalue()).hexdigest()


def _chosen(name: str, tables: list[RawTable], layout: Layout, notes: list[str]) -> list[RawTable]:
    """The sheets that hold trials: those asked for, or those with the columns of the main one."""
    if not any(table.names for table in tables):
        raise InputError(
            [Problem("The file is empty, or has no table in it.", "Leave it out, or export it again.")]
        )
    if layout.sheets and len(tables) > 1:
        chosen = [table for table in tables if table.sheet in layout.sheets]
        if not chosen:
            remedy = f"It has {shortlist(table.sheet for table in tables)}."
            raise InputError(
                [Problem(f"There is no sheet or variable {shortlist(layout.sheets, 'or')}.", remedy)]
            )
    else:
        main = max(tables, key=lambda table: (is_standard(table.names) and len(table) > 0, len(table)))
        columns = set(map(fold, main.names))
        chosen = [t for t in tables if len(columns & set(map(fold, t.names))) >= 0.75 * len(columns)]
        if left := [table.sheet for table in tables if len(table) and not any(table is t for t in chosen)]:
            notes.append(f"{name}: {shortlist(left)} not read, having other columns than {main.sheet}.")
    if not any(map(len, chosen)):
        notes.append(f"{name} has a header and no rows.")
    return chosen if len(chosen) > 1 or layout.sheets else [replace(chosen[0], sheet="")]


def _stack(tables: list[tuple[str, RawTable]]) -> tuple[pa.Table, list[Part]]:
    """One table with the columns of all, which are matched by name in any case."""
    spelling: dict[str, str] = {}
    for _, table in sorted(tables, key=lambda item: not len(item[1])):
        for name in table.names:
            spelling.setdefault(fold(name), name)
    sizes = [len(table) for _, table in tables]
    require_size(sum(sizes), len(spelling))
    named = [dict(zip(map(fold, table.names), table.columns, strict=True)) for _, table in tables]
    columns = {
        name: pa.concat_arrays(
            [own[key] if key in own else pa.repeat("", n) for own, n in zip(named, sizes, strict=True)]
        )
        for key, name in spelling.items()
    }
    prints = fingerprints(list(columns.values()) if len(tables) > 1 else [], sum(sizes))
    parts = [
        Part(file, t.sheet, [spelling[fold(n)] for n in t.names], len(t), t.headed) for file, t in tables
    ]
    for part, original in find_copies(prints, sizes)[1].items():
        parts[part] = replace(parts[part], repeats=str(parts[original]))
    columns[PART] = np.repeat(np.arange(len(tables), dtype=np.int32), sizes)
    columns[ROW] = np.concatenate([np.zeros(0, int), *(table.numbers for _, table in tables)]).astype(
        np.int32
    )
    columns[NOT_TRIAL] = np.concatenate([np.zeros(0, bool), *(table.aside for _, table in tables)])
    columns[FINGERPRINT] = prints
    ragged = (np.zeros(len(table)) if table.ragged is None else table.ragged for _, table in tables)
    columns[RAGGED] = np.concatenate([np.zeros(0), *ragged]).astype(np.int16)
    return pa.table(columns), parts
