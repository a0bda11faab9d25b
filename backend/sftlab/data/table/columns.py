"""A participant table's factors and covariates, with the values that have to be queried."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

import numpy as np
import pyarrow as pa

from sftlab.data import limits
from sftlab.data.dataset import Dataset
from sftlab.data.mapping import numbers
from sftlab.data.people import ParticipantTable, loosely
from sftlab.data.rows import fold
from sftlab.data.table.file import Table, TableFile
from sftlab.data.table.names import located, numbers_rows
from sftlab.errors import InputError, Problem
from sftlab.wording import listing, quoted

MAX_VARIABLES = 12
MAX_LEVELS = 12

_SHOWN = 20
_MOST_CODES = 6
_FAR = 3
"""A number is queried if it lies this many times the range of the others beyond them."""


def _query(table: TableFile, place: int, cause: str, remedy: str = "Correct it") -> Iterator[Problem]:
    if not table.answers.table_is_right:
        yield table.problem(place, cause, f"{remedy}, or say that the table is right.", "table_is_right")


def _of_names(table: TableFile, names: list[str]) -> Iterator[Problem]:
    first: dict[str, int] = {}
    for place, name in enumerate(names):
        earlier = first.setdefault(loosely(name), place)
        if not name:
            yield table.problem(place, "The participant's name is empty.", "Fill it in.")
        elif earlier != place and name in names[earlier:place]:
            cause = f"The participant {quoted(name)} is in row {table.rows[names.index(name)]} too."
            yield table.problem(place, cause, "Give each participant one row.")
        elif earlier != place:
            cause = (
                f"The participant {quoted(name)} is {quoted(names[earlier])} in row {table.rows[earlier]}."
            )
            yield from _query(table, place, cause, "Give each participant one row")


def _levels(written: list[str | None]) -> list[str | None]:
    """Each level in its commonest spelling."""
    usual = {loosely(text): text for text, _ in reversed(Counter(filter(None, written)).most_common())}
    return [text and usual[loosely(text)] for text in written]


def _are_kin(one: str, other: str) -> bool:
    """Such as male and female, or type I and type II, which are alike on purpose."""
    short, long = sorted(map(str.casefold, (one, other)), key=len)
    if long.endswith(short) and len(long) > len(short) + 1:
        return True
    (start, _, end), (other_start, _, other_end) = short.rpartition(" "), long.rpartition(" ")
    return one[-1].isdigit() or (bool(start) and start == other_start and max(len(end), len(other_end)) <= 3)


def _of_factor(table: TableFile, title: str, levels: list[str | None]) -> Iterator[Problem]:
    counts = Counter(filter(None, levels))
    for level, count in counts.items():
        others = [other for other in counts if counts[other] > 1 and not _are_kin(level, other)]
        if len(level) > limits.LEVEL_LENGTH:
            cause = f"{title} is {quoted(level)}, which is longer than {limits.LEVEL_LENGTH} characters."
            yield table.problem(levels.index(level), cause, "Shorten it, or take the column out.")
        elif count == 1 and (alike := get_close_matches(level, others, 1, 0.8)):
            cause = f"{title} is {quoted(level)} in this row alone, and {quoted(alike[0])} in others."
            yield from _query(table, levels.index(level), cause)


def _codes(values: Sequence[float | None]) -> list[int]:
    """The values, if they count up from 0 or 1 and are mostly shared, as the codes of groups are."""
    known = Counter(value for value in values if value is not None)
    for start in (0, 1) if len(known) <= _MOST_CODES and known.total() >= 2 * len(known) else ():
        if set(known) == set(codes := range(start, start + len(known))):
            return list(codes)
    return []


def _of_covariate(table: TableFile, title: str, values: list[float | None]) -> Iterator[Problem]:
    known = sorted({value for value in values if value is not None})
    if codes := _codes(values):
        cause = f"{title} has only the values {listing(map(str, codes))}, which may stand for groups."
        if not table.answers.table_is_right:
            remedy = "Say that its numbers are groups, or that the table is right if they are amounts."
            yield table.problem(None, cause, remedy, "table_groups")
    for value, rest in ((known[0], known[1:]), (known[-1], known[:-1])) if len(known) > 4 else ():
        if max(rest[0] - value, value - rest[-1]) > _FAR * (rest[-1] - rest[0]):
            cause = f"{title} is {value:g}, where the others run from {rest[0]:g} to {rest[-1]:g}."
            yield from _query(table, values.index(value), cause)


def _why_unused(values: Sequence[object], is_factor: bool) -> str | None:
    known = Counter(value for value in values if value is not None)
    if len(known) < 2:
        return "it does not vary"
    if is_factor and (len(known) > MAX_LEVELS or max(known.values()) < 2):
        return "it has too many different values to be a factor"
    return None


def _add(found: ParticipantTable, table: TableFile, title: str, texts: list[str]) -> Iterator[Problem]:
    """Words make a factor and numbers a covariate. So do two codes, whose slope is their difference."""
    column = pa.array([text.removesuffix("%").rstrip() or text for text in texts], pa.string())
    values = [None if np.isnan(value) else value for value in numbers.parse(column).tolist()]
    is_number = np.array([value is not None for value in values])
    is_word = ~is_number & ~numbers.missing(column)
    declared = fold(title) in map(fold, table.answers.table_groups)
    if declared or is_word.sum() > is_number.sum() or (len(_codes(values)) == 2 and not is_word.any()):
        # "None" is a level of a factor such as medication, and a gap among numbers.
        kept = is_word | is_number | [text.lower() == "none" for text in texts]
        levels = _levels(
            [
                numbers.key(t) if n else t if k else None
                for t, k, n in zip(texts, kept, is_number, strict=True)
            ]
        )
        if not (why := _why_unused(levels, True)):
            found.factors[title] = levels
            yield from _of_factor(table, title, levels)
    else:
        for place in np.flatnonzero(is_word).tolist():
            cause = f"{title} is {quoted(texts[place])}, which is not a number as in the other rows."
            yield table.problem(place, cause, "Correct it, or leave the cell empty.")
        if not (why := _why_unused(values, False)):
            found.covariates[title] = values
            yield from _of_covariate(table, title, values)
    if why and any(texts):
        found.unused[title] = why


def _read(table: TableFile, subjects: Sequence[str]) -> ParticipantTable:
    table, of_names = located(table, subjects)
    columns = {title: table.column(place) for place, title in enumerate(table.titles or ())}
    found = ParticipantTable(names=(names := columns.pop(of_names)))
    problems = list(_of_names(table, names))
    for title, texts in columns.items():
        if texts != names and not numbers_rows(title, texts):
            problems += _add(found, table, title, texts)
    if unknown := [name for name in table.answers.table_groups if fold(name) not in map(fold, columns)]:
        cause = f"The participant table has no column {listing(map(quoted, unknown), 'or')}."
        problems.append(table.problem(None, cause, "Check the name.", "table_groups"))
    if not 0 < (count := len(found.factors) + len(found.covariates)) <= MAX_VARIABLES:
        reasons = "".join(f" {title}: {why}." for title, why in found.unused.items() if not count)
        cause = (
            f"The participant table has {count} columns that can be used, and it needs 1 to {MAX_VARIABLES}."
        )
        problems.append(table.problem(None, cause + reasons, "Keep those that you want to test."))
    if problems:
        raise InputError(sorted(problems, key=lambda each: each.row or 0)[:_SHOWN])
    return found


def attached(dataset: Dataset, table: Table | None) -> Dataset:
    """The dataset with this table. Raises `InputError` with the row of each mistake and query.

    A row may have the name that its participant has in the files, before the design renames them.
    """
    if table is None:
        return dataset.with_table(None)
    subjects, renamed = (
        dataset.subjects,
        dataset.design.participant.values if dataset.design.participant else {},
    )
    former = {old: new for old, new in renamed.items() if new in subjects and old not in subjects}
    found = _read(table, [*subjects, *former]) if isinstance(table, TableFile) else table
    rows = found.rows_of([*subjects, *former])
    now = {found.names[rows[old]]: new for old, new in former.items() if old in rows and new not in rows}
    return dataset.with_table(found.with_names(now))
