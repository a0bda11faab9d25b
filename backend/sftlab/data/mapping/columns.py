"""What a design says about each row: its participant, condition, levels, outcome and time."""

import operator
import re
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sftlab.data.design import Accuracy, Channel, Label, Level, Outcome, RowTest, Text
from sftlab.data.mapping import numbers
from sftlab.data.mapping.numbers import key
from sftlab.data.mapping.standard import LEVEL_CODES, OUTCOME_CODES
from sftlab.data.rows import PART, Codes, Column, Mask, Rows
from sftlab.errors import InputError, Problem

_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def combine(codes: Sequence[Codes]) -> tuple[Codes, Codes]:
    """Number the distinct combinations: each row's number, and a row for each number."""
    joint = np.zeros(len(codes[0]), np.int64)
    for each in codes:
        low = int(each.min(initial=0))
        size = int(each.max(initial=0)) - low + 1
        if int(joint.max(initial=0)) * size > 2**61:
            joint = Column.of(pa.array(joint)).codes.astype(np.int64)
        joint = joint * size + each - low
    distinct = Column.of(pa.array(joint))
    first = np.zeros(len(distinct.values), np.int64)
    first[distinct.codes[::-1]] = np.arange(len(joint))[::-1]
    return distinct.codes, first


def text(rows: Rows, source: Text) -> Column:
    columns = [rows.column(name) for name in source.columns]
    if source.fill:
        columns = [_filled(column, rows.record(PART)) for column in columns]
    column = columns[0]
    if len(columns) > 1:
        codes, first = combine([each.codes for each in columns])
        pieces = [each.values.take(each.codes[first]) for each in columns]
        joined = pc.replace_substring_regex(pc.binary_join_element_wise(*pieces, "_"), "^_+$", "")
        column = Column(codes, joined).recode(joined)
    return column.recode(_extract(column.values, source.pattern)) if source.pattern else column


def _filled(column: Column, part: Codes) -> Column:
    known = ~column.where(pc.equal(column.values, "")) | (np.diff(part, prepend=-1) != 0)
    return Column(
        column.codes[np.maximum.accumulate(np.where(known, np.arange(len(part)), 0))], column.values
    )


def _extract(values: pa.Array, pattern: str) -> pa.Array:
    """Matched with RE2, whose time is linear whatever the pattern."""
    try:
        grouped = f"(?:{pattern})" if re.compile(pattern).groups else f"({pattern})"
        found = pc.replace_substring_regex(values, f"(?s)^.*?{grouped}.*$", r"\1", max_replacements=1)
        return pc.if_else(numbers.matches(values, pattern), found, "")
    except (re.error, pa.ArrowInvalid, OverflowError) as error:
        remedy = "Use a regular expression without look-arounds or back-references, such as ^([^_]+)."
        raise InputError([Problem(f"The pattern '{pattern}' is not valid: {error}.", remedy)]) from None


def label(rows: Rows, source: Label) -> Column:
    if not source.columns:
        return Column.constant((source.name or "").strip(), len(rows))
    column = text(rows, source)
    column = column.recode(pc.utf8_normalize(column.values, "NFC"))
    return column.recode([source.values.get(v, v).strip() for v in column.texts]) if source.values else column


def _look_up[Meaning](
    column: Column, given: Mapping[str, Meaning], known: Mapping[str, Meaning]
) -> list[Meaning | None]:
    loose = {**known, **{key(value): meaning for value, meaning in given.items()}}
    return [given.get(value) or loose.get(key(value)) for value in column.texts]


def levels(column: Column, channel: Channel) -> list[Level | None]:
    """The level of each value. A design's own codes replace the standard ones, as they may clash.

    Among codes that are mostly others, a -1 or a 2 is not the standard one either.
    """
    written = [key(value) for value in column.texts if value]
    own = channel.values or channel.other or 2 * sum(code in LEVEL_CODES for code in written) <= len(written)
    known = {} if own else LEVEL_CODES
    found = _look_up(column, channel.values, known)
    # A pattern that fails to match leaves an empty value.
    return [
        level or (channel.other if value or channel.pattern else None)
        for level, value in zip(found, column.texts, strict=True)
    ]


def accuracy_codes(rows: Rows, accuracy: Accuracy) -> Column:
    if not accuracy.columns:
        return Column.constant("correct", len(rows))
    given = text(rows, accuracy)
    if not accuracy.answer:
        return given
    answer = rows.column(accuracy.answer)
    codes, first = combine([given.codes, answer.codes])
    pairs = [(given.texts[given.codes[row]], answer.texts[answer.codes[row]]) for row in first]
    names = [
        a if a in accuracy.values or not a else "correct" if key(a) == key(b) else "error" for a, b in pairs
    ]
    return Column(codes, pa.array(names)).recode(names)


def outcomes(column: Column, accuracy: Accuracy) -> list[Outcome | None]:
    return _look_up(column, accuracy.values, OUTCOME_CODES)


def passes(rows: Rows, test: RowTest) -> Mask:
    column = rows.column(test.column)
    if test.operator in _COMPARE:
        bound = float(test.values[0].replace(",", "."))
        return column.where(_COMPARE[test.operator](numbers.parse(column.values), bound))
    if test.operator == "contains":
        found = [pc.match_substring(column.values, value, ignore_case=True) for value in test.values]
        return column.where(np.any([np.asarray(each) for each in found], axis=0))
    wanted = set(map(key, test.values))
    # Only values that could match are spelled out, since an RT column has a million of them.
    stems = [re.escape(value.lstrip("-").split(".")[0]) for value in wanted if value]
    near = np.flatnonzero(
        numbers.matches(column.values, rf"(?i)^$|[^\x00-\x7f]|^[-+]?({'|'.join(stems)})([.,]|$)")
    )
    chosen = np.zeros(len(column.values), bool)
    chosen[near] = [key(value) in wanted for value in column.values.take(near).to_pylist()]
    return column.where(chosen if test.operator == "is" else ~chosen)
