"""The rda and rds files of R. Their library is slow to import, so it is imported on use."""

import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from sftlab.data.design import Layout
from sftlab.data.readers.objects import tables_in
from sftlab.data.readers.table import RawTable

_CODE = ("CLO", "ENV", "PROM", "LANG", "BCODE", "EXPR", "S4", "EXTPTR", "WEAKREF")
"""The types of a workspace's functions, formulas and the like, which hold no trials."""


def read(data: bytes, layout: Layout) -> list[RawTable]:
    import rdata

    class DataOnly(rdata.conversion.SimpleConverter):
        def _convert_next(self, data: Any) -> Any:
            item = getattr(data, "object", data)
            return None if item.info.type.name in _CODE else super()._convert_next(data)

    classes: dict[str | bytes, Any] = {
        "data.frame": _frame,
        "factor": _factor,
        "integer64": _integer64,
        "haven_labelled_spss": _without_declared_missing,
    }
    with warnings.catch_warnings(action="ignore"):
        parsed = rdata.parser.parse_data(data, extension=".rda" if data.startswith(b"RD") else ".rds")
        return tables_in(DataOnly(classes, default_encoding="utf-8").convert(parsed), layout)


def _frame(columns: Any, attributes: Mapping[str, Any]) -> pd.DataFrame:
    named = columns.items() if isinstance(columns, Mapping) else enumerate(columns, 1)
    return pd.DataFrame(dict(pair for name, values in named for pair in _flat(str(name), values)))


def _flat(name: str, values: Any) -> Iterator[tuple[str, pd.Series]]:
    """A column may be a matrix, as `scale` gives, or a data frame, or a list."""
    if isinstance(values, Mapping):
        values = list(values.values())
    if isinstance(values, list):
        lists: list[Any] = [
            np.ravel(each).tolist() if isinstance(each, np.ndarray) else [] for each in values
        ]
        yield name, pd.Series([each[0] if len(each) == 1 else str(each) for each in lists], dtype=object)
    elif np.ndim(values) == 2:
        table = (
            values if isinstance(values, pd.DataFrame) else pd.DataFrame(getattr(values, "values", values))
        )
        for part, column in table.items():
            yield name if table.shape[1] == 1 else f"{name}.{part}", column
    elif np.ndim(values) == 1:
        yield name, pd.Series(getattr(values, "values", values))


def _factor(codes: Any, attributes: Mapping[str, Any]) -> np.ndarray:
    """A level may itself be NA."""
    return np.array([None, *attributes["levels"]], object)[np.ma.filled(getattr(codes, "values", codes), 0)]


def _integer64(values: Any, attributes: Mapping[str, Any]) -> np.ndarray:
    """Whole numbers in the bits of a double, as data.table reads long IDs and clock readings."""
    whole = np.asarray(values, float).view(np.int64)
    return np.where(whole == np.iinfo(np.int64).min, np.array(None), whole)


def _without_declared_missing(values: Any, attributes: Mapping[str, Any]) -> np.ndarray:
    missing = np.isin(values, attributes.get("na_values", []))
    if "na_range" in attributes:
        missing |= (values >= attributes["na_range"][0]) & (values <= attributes["na_range"][1])
    return np.where(missing, np.array(None), values)
