"""Many files, in any formats, as one set of rows."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.csv import write_csv

from sftlab.data import limits
from sftlab.data.conditions import natural
from sftlab.data.design import Layout
from sftlab.data.readers.archive import File, Unpacker
from sftlab.data.readers.beside import lists_participants, possible_names
from sftlab.data.readers.choice import chosen_sheets, holding_trials, is_like
from sftlab.data.readers.copies import find_copies, fingerprints
from sftlab.data.readers.endings import is_worth_opening
from sftlab.data.readers.formats import damage_explained, is_binary, read_tables
from sftlab.data.readers.isolation import IsolatedReader
from sftlab.data.readers.objects import from_frame
from sftlab.data.readers.reshape import reshaped
from sftlab.data.readers.table import RawTable, require_size
from sftlab.data.rows import FINGERPRINT, NOT_TRIAL, PART, RAGGED, ROW, Part, Rows, Source, fold
from sftlab.errors import InputError, Problem
from sftlab.wording import shortlist

_MOST_OTHERS = 5


@dataclass(frozen=True)
class Upload:
    """A file in memory. It is `doubtful` if it was only found in a folder, and has an unusual ending."""

    name: str
    data: bytes
    doubtful: bool = False


@dataclass(frozen=True)
class _Found:
    source: Source
    tables: list[RawTable]
    notes: list[str]
    sheets: list[str]
    doubtful: bool


def gather(inputs: Sequence[Upload | pd.DataFrame], layout: Layout, skipped: Iterable[str] = ()) -> Rows:
    """Read every file that can be read, and keep a problem for each of the others. Only a limit raises.

    `skipped` names the files that were beside the inputs, and were not worth opening.
    """
    limits.require(len(inputs), limits.FILES, "files")
    uploaded = sum(len(item.data) for item in inputs if isinstance(item, Upload))
    limits.require(uploaded, limits.UPLOAD_BYTES, "in all")
    unread: list[Problem] = []
    found: list[_Found] = []
    names: Counter[str] = Counter()
    items: dict[str, File] = {}
    unpacker, total = Unpacker(uploaded, list(skipped)), 0
    with IsolatedReader() as isolated:
        for item in _files(inputs, unpacker, unread):
            name, doubtful = (item.name, item.doubtful) if isinstance(item, File) else ("DataFrame", False)
            names[name] += 1
            name = name if names[name] == 1 else f"copy {names[name]}/{name}"
            with _explained(name, unread, unpacker.skipped if doubtful else None):
                tables = _tables(item, layout, isolated)
                chosen, notes = chosen_sheets(tables, layout)
                chosen = [reshaped(table, layout) for table in chosen]
                source = Source(name, _digest(item), sum(map(len, chosen)))
                sheets = [table.sheet for table in tables if len(tables) > 1]
                found.append(_Found(source, chosen, notes, sheets, doubtful))
                limits.require(total := total + source.rows, limits.TRIALS, "trials")
            if isinstance(item, File) and not doubtful:
                items[name] = item
        listed = _participant_table(items, found, isolated)
    found = [each for each in found if each.source.name != listed]
    unread = [problem for problem in unread if not listed or problem.file != listed]
    found = sorted(_with_trials(found, unpacker.skipped), key=lambda each: natural(each.source.name))
    table, parts = _stack([(each.source.name, table) for each in found for table in each.tables])
    sheets = list(dict.fromkeys(sheet for each in found for sheet in each.sheets))
    notes = _notes(found, unpacker.skipped) + [f"{listed} is a participant table, and has no trials."] * bool(
        listed
    )
    table_file = (listed, items[listed].data) if listed else None
    return Rows(table, parts, [each.source for each in found], notes, unread, sheets, table_file)


def _participant_table(items: dict[str, File], found: list[_Found], isolated: IsolatedReader) -> str | None:
    """Only the few files that are unlike the largest one are read again to see."""
    if len(items) < 2 or not found:
        return None
    main = max(found, key=lambda each: each.source.rows).tables[0]
    alike = {each.source.name: each.tables for each in found if is_like(each.tables[0], main)}
    if not (others := [name for name in items if name not in alike]) or len(others) > _MOST_OTHERS:
        return None
    names = possible_names(list(alike), [table for own in alike.values() for table in own])
    for name in others:
        with _explained(name, [], []):
            if lists_participants(_tables(items[name], Layout(header_row=0), isolated)[0], names):
                return name
    return None


def _files(
    inputs: Iterable[Upload | pd.DataFrame], unpacker: Unpacker, unread: list[Problem]
) -> list[File | RawTable]:
    files: list[File | RawTable] = []
    for item in inputs:
        if isinstance(item, pd.DataFrame):
            files.append(from_frame(item))
        else:
            with _explained(item.name, unread, unpacker.skipped if item.doubtful else None):
                files += list(unpacker.open(File(item.name, item.data, len(item.data), item.doubtful)))
    return files


def _tables(item: File | RawTable, layout: Layout, isolated: IsolatedReader) -> list[RawTable]:
    if isinstance(item, RawTable):
        return [item]
    if is_binary(item.data):
        return isolated.read(item.data, layout, limits.memory_for(item.packed))
    return read_tables(item.data, layout)


@contextmanager
def _explained(name: str, unread: list[Problem], skipped: list[str] | None) -> Iterator[None]:
    """A file that fails is added to `skipped` if that is given, since it may never have been data."""
    try:
        with damage_explained():
            yield
    except limits.LimitError as error:
        raise limits.LimitError(replace(problem, file=name) for problem in error.problems) from None
    except InputError as error:
        if skipped is None:
            unread += [replace(problem, file=name) for problem in error.problems]
        else:
            skipped.append(name)


def _with_trials(found: list[_Found], skipped: list[str]) -> list[_Found]:
    usual, doubtful = ([each for each in found if each.doubtful == kind] for kind in (False, True))
    verdicts = holding_trials(*([each.tables[0] for each in files] for files in (doubtful, usual)))
    skipped += [each.source.name for each, holds in zip(doubtful, verdicts, strict=True) if not holds]
    return [*usual, *compress(doubtful, verdicts)]


def _notes(found: list[_Found], skipped: list[str]) -> list[str]:
    files: dict[str, list[str]] = {}
    for each in found:
        for note in dict.fromkeys(each.notes):
            files.setdefault(note, []).append(each.source.name)
    notes = [f"{shortlist(names)}: {note}" for note, names in files.items()]
    if skipped:
        # The files that might hold trials come first, where a long list does not cut them off.
        names = sorted(skipped, key=lambda name: (not is_worth_opening(name, 0), natural(name)))
        notes.append(
            f"Not read, since they do not seem to hold trials: {shortlist(names, most=20)}. "
            "A file that is given by itself, and not in a folder or zip, is always read."
        )
    return notes


def _digest(content: File | RawTable) -> str:
    if isinstance(content, File):
        return hashlib.sha256(content.data).hexdigest()
    sink = pa.BufferOutputStream()
    write_csv(pa.table(content.columns, content.names), sink)
    return hashlib.sha256(sink.getvalue()).hexdigest()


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
