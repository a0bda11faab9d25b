"""Numbers as people and spreadsheets write them."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sftlab.core.cells import Array
from sftlab.data.rows import Mask

NUMBER = re.compile(r"[-+−]?(\d+([.,' ]\d+)*[.,]?|[.,]\d+)([eE][-+]?\d+)?")
MISSING = {
    "",
    "na",
    "n/a",
    "nan",
    "<na>",
    "#n/a",
    "#null!",
    "null",
    "none",
    "undefined",
    ".",
    "-",
    "--",
    "[]",
}

_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def matches(text: pa.Array, pattern: str) -> Mask:
    return pc.match_substring_regex(text, pattern).to_numpy(zero_copy_only=False)


def missing(text: pa.Array) -> Mask:
    return pc.is_in(pc.ascii_lower(text), pa.array(sorted(MISSING))).to_numpy(zero_copy_only=False)


def key(value: str) -> str:
    """One spelling for 1, 1.0 and 1,00, and for a word in any case. `01` is a name and stays apart from 1."""
    if not (found := re.fullmatch(r"\+?(-?(?:0|[1-9]\d*))(?:[.,](\d*?)0*)?", value.replace("−", "-"))):
        return value.casefold()
    number = f"{found[1]}.{found[2]}" if found[2] else found[1]
    return "0" if number == "-0" else number


def parse(text: pa.Array, *, milliseconds: bool = False) -> Array:
    """The values of one column as floats, with NaN for what is not a finite number.

    Whether `1,234` and `1.234` have a decimal mark or a thousands mark is settled by the other values.
    """
    with suppress(pa.ArrowInvalid):
        values = _finite(pc.cast(text, pa.float64()))
        point = pc.find_substring(text, ".").to_numpy()
        decimals = (pc.binary_length(text).to_numpy() - point - 1)[point >= 0]
        if not len(decimals) or (decimals != 3).any():
            return values
    if matches(text, r"[^-\d.,]").any():
        text = pc.replace_substring(text, "−", "-")
        text = pc.replace_substring_regex(text, r"(\d)[ '’\x{a0}\x{202f}](\d{3})", r"\1\2")
        # jsPsych and PsychoPy can write one response as a list.
        text = pc.replace_substring_regex(text, r"^\[([\d.]+)\]$|^'([\d.,]+)$", r"\1\2")
    if not pc.any(pc.match_substring(text, ",")).as_py():
        marks = "."
    else:
        marks = ",." if pc.any(pc.match_substring(text, ".")).as_py() else ","
    for mark, grouped in [(mark, _grouped(text, mark, milliseconds)) for mark in marks]:
        if grouped.any():
            text = pc.if_else(grouped, pc.replace_substring(text, mark, ""), text)
    return _floats(text)


def _floats(text: pa.Array) -> Array:
    text = pc.replace_substring(text, ",", ".")
    return _finite(pc.cast(pc.if_else(matches(text, _PLAIN), text, "nan"), pa.float64()))


def _finite(column: pa.Array) -> Array:
    values = column.to_numpy()
    return np.where(np.isfinite(values), values, np.nan)


def _grouped(text: pa.Array, mark: str, milliseconds: bool) -> Mask:
    """The values in which `mark` separates thousands."""
    other = "." if mark == "," else ","
    grouped = matches(text, rf"^-?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{other}]\d*)?$")
    if not grouped.any():
        return grouped
    doubtful = grouped & matches(text, rf"^-?\d+[{mark}]\d{{3}}$")
    if not doubtful.any() or (matches(text, rf"^-?\d*[{mark}]\d+$") & ~grouped).any():
        return grouped & ~doubtful
    values = _floats(text)
    typical, certain = float(np.median(np.abs(values[doubtful]))), values[~grouped & (values > 0)]
    if len(certain) >= 3:
        thousands = bool(np.median(certain) / typical > np.sqrt(1000))
    else:
        # With nothing to compare, both readings are the same time: 1.234 s or 1,234 ms.
        thousands = bool((grouped & ~doubtful).any()) or (milliseconds and typical < 100)
    return grouped if thousands else grouped & ~doubtful
