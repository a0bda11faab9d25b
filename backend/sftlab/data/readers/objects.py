"""Tables inside nested objects: data frames, matrices, lists of records and structures of columns."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sftlab.data.design import Layout
from sftlab.data.readers.grid import from_rows
from sftlab.data.readers.table import RawTable, require_size, text


def from_frame(frame: pd.DataFrame, sheet: str = "") -> RawTable:
    require_size(*frame.shape)
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    return RawTable.of(map(str, frame.columns), [_column(values) for _, values in frame.items()], sheet)


def _column(values: pd.Series) -> pa.Array:
    if values.dtype.kind == "m":
        values = values.dt.total_seconds()
    try:
        column = pa.chunked_array(pa.array(values, from_pandas=True)).combine_chunks()
        if pa.types.is_floating(column.type) and pc.all(pc.equal(pc.floor(column), column)).as_py():
            column = column.cast(pa.int64())
        return column.cast(pa.string())
    except pa.ArrowException, TypeError, OverflowError:
        return pa.array(
            [text(value) for value in values.astype(object).where(values.notna(), None)], pa.string()
        )


def from_records(records: Sequence[Mapping[str, Any]], sheet: str = "") -> RawTable:
    flat = [dict(_flatten(record)) for record in records]
    names = list(dict.fromkeys(name for record in flat for name in record))
    require_size(len(flat), len(names))
    return RawTable.of(
        names, [pa.array([row.get(name) for row in flat], pa.string()) for name in names], sheet
    )


def _flatten(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, str):
            yield prefix + name, value
        elif isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        elif isinstance(value, list | np.ndarray) and len(value) < 2:
            yield prefix + name, text(value[0]) if len(value) else ""
        else:
            yield prefix + name, json.dumps(value, default=str) if isinstance(value, list) else text(value)


def tables_in(item: Any, layout: Layout, path: str = "", shared: Mapping[str, Any] = {}) -> list[RawTable]:
    """Every table in an object. Single values beside a table, such as a participant's ID, become columns."""
    if isinstance(item, pd.DataFrame):
        return [from_frame(item, path)]
    if hasattr(item, "to_pandas") and item.ndim == 2:
        return [from_frame(item.to_pandas().rename_axis(index=None), path)]
    if isinstance(item, Mapping):
        return _in_mapping(item, layout, path, shared)
    if isinstance(item, np.ndarray) and item.ndim == 2 and item.dtype != object:
        table = from_frame(
            pd.DataFrame(item, columns=[*layout.names, *[""] * item.shape[1]][: item.shape[1]]), path
        )
        return [_with(replace(table, headed=False), shared)]
    if not _is_list(item) or not len(item):
        return []
    if all(isinstance(each, Mapping) for each in item) and not all(map(_holds_records, item)):
        return [_with(from_records(item, path), shared)]
    if all(map(_is_vector, item)) and len(set(map(len, item))) == 1:
        require_size(len(item), len(item[0]))
        return [_with(from_rows(item, layout, path), shared)]
    return [
        table
        for place, each in enumerate(item, 1)
        if not _is_single(each)
        for table in tables_in(each, layout, f"{path}.{place}".lstrip("."), shared)
    ]


def _in_mapping(
    item: Mapping[str, Any], layout: Layout, path: str, shared: Mapping[str, Any]
) -> list[RawTable]:
    if _is_vector(item.get("columns")) and _is_list(item.get("data")):
        return [from_frame(pd.DataFrame(item["data"], columns=item["columns"], dtype=object), path)]
    if len(item) > 2 and all(isinstance(each, Mapping) and "0" in each for each in item.values()):
        return [from_frame(pd.DataFrame(item, dtype=object), path)]
    shared = {**shared, **{str(name): value for name, value in item.items() if _is_single(value)}}
    vectors = {str(name): value for name, value in item.items() if _is_vector(value)}
    length = max(map(len, vectors.values()), default=0)
    columns = {name: pd.Series(value) for name, value in vectors.items() if len(value) == length}
    tables = [_with(from_frame(pd.DataFrame(columns), path), shared)] if len(columns) > 1 else []
    for name, value in item.items():
        if name not in shared and name not in vectors:
            tables += tables_in(value, layout, f"{path}.{name}".lstrip("."), shared)
    return tables


def _with(table: RawTable, shared: Mapping[str, Any]) -> RawTable:
    added = {name: text(value) for name, value in shared.items() if name not in table.names}
    if not added:
        return table
    require_size(len(table), len(table.names) + len(added))
    columns = [pa.repeat(value[:1000], len(table)) for value in added.values()]
    wider = RawTable.of([*table.names, *added], [*table.columns, *columns])
    return replace(table, names=wider.names, columns=wider.columns)


def _is_list(item: Any) -> bool:
    return isinstance(item, list) or (isinstance(item, np.ndarray) and item.ndim > 0)


def _is_single(item: Any) -> bool:
    return item is None or np.isscalar(item)


def _is_vector(item: Any) -> bool:
    if isinstance(item, np.ndarray) and item.dtype != object:
        return item.ndim == 1
    return _is_list(item) and not any(map(_nested, item[:100]))


def _nested(item: Any) -> bool:
    return isinstance(item, Mapping | pd.DataFrame) or (_is_list(item) and len(item) > 0)


def _holds_records(record: Mapping[str, Any]) -> bool:
    return any(
        _is_list(value) and len(value) > 1 and isinstance(value[0], Mapping) for value in record.values()
    )
