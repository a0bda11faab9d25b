"""Data frames as CSV and xlsx files in which users' text stays text."""

import io
from collections.abc import Mapping

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_NUMBER = r"^[+-]?\d*\.?\d+$"


def _inert(text: pa.Array) -> pa.Array:
    """A leading apostrophe stops a spreadsheet from running a cell as a formula."""
    risky = pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _NUMBER))
    return pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)


def csv(frame: pd.DataFrame) -> bytes:
    """UTF-8, with missing values left empty and quotes only in a file that needs them."""
    columns, quoted = [], False
    for column in pa.Table.from_pandas(frame, preserve_index=False).columns:
        if pa.types.is_dictionary(column.type) or pd.api.types.is_object_dtype(column.type.to_pandas_dtype()):
            # Text repeats over a million rows of curves, so each distinct value is looked at once.
            coded = column.cast(pa.string()).combine_chunks().dictionary_encode()
            quoted |= bool(pc.any(pc.match_substring_regex(coded.dictionary, r'[",\r\n]')).as_py())
            column = pa.DictionaryArray.from_arrays(coded.indices, _inert(coded.dictionary))
        columns.append(column)
    stream = io.BytesIO()
    header = _inert(pa.array(list(map(str, frame.columns)), pa.string())).to_pylist()
    stream.write(frame.head(0).to_csv(index=False, header=header, lineterminator="\n").encode())
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="needed" if quoted else "none")
    pyarrow.csv.write_csv(pa.table(columns, names=list(map(str, frame.columns))), stream, options)
    return stream.getvalue()


def xlsx(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    """One sheet for each frame, with numbers as numbers."""
    stream = io.BytesIO()
    options = {"strings_to_formulas": False, "strings_to_urls": False}
    with pd.ExcelWriter(stream, engine="xlsxwriter", engine_kwargs={"options": options}) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, freeze_panes=(1, 0))
            # xlsxwriter takes "{=...}" for an array formula whatever its options say.
            for column, (title, values) in enumerate(frame.items()):
                for row, value in enumerate([title, *values]):
                    if isinstance(value, str) and value.startswith("{="):
                        writer.sheets[name].write_string(row, column, value)
            writer.sheets[name].autofit()
    return stream.getvalue()
