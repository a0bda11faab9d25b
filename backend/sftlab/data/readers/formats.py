"""The formats that sftlab reads. Each is known by its content, since labs name files freely."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import AnyStr, Generic

from charset_normalizer import from_bytes

from sftlab.data.design import Layout
from sftlab.data.readers import delimited, eprime, json_records, matlab, r_data, spreadsheet, spss
from sftlab.data.readers.table import RawTable
from sftlab.errors import InputError, Problem
from sftlab.wording import listing


@dataclass(frozen=True)
class Format(Generic[AnyStr]):
    """`start` is a regular expression for how such a file begins; `endings` are those of its usual names."""

    name: str
    endings: str
    start: AnyStr
    read: Callable[[AnyStr, Layout], list[RawTable]]


BINARY: list[Format[bytes]] = [
    Format("a spreadsheet", ".xlsx .xlsm .xlsb .xls .ods", rb"PK\x03\x04|\xd0\xcf\x11\xe0", spreadsheet.read),
    Format("sav", ".sav .zsav", rb"\$FL[23]", spss.read),
    Format("rda, rds", ".rda .rdata .rds", rb"RD[XA][23]\r?\n|X\n\0\0\0|A\r?\n[23]\r?\n\d{5}", r_data.read),
    Format("mat", ".mat", rb"MATLAB \d\.\d MAT-file", matlab.read),
]
TEXT: list[Format[str]] = [
    Format("an E-Prime text log", ".txt", r"\s*\*\*\* Header Start", eprime.read),
    Format("JSON", ".json .jsonl .ndjson", r'\s*(\{\s*["}]|\[\s*[\[{\]])', json_records.read),
    Format(
        "delimited text",
        ".csv .tsv .tab .txt .dat .iqdat .asc .out .prn",
        "",
        lambda text, layout: [delimited.read(text, layout)],
    ),
]
"""The first that matches reads the file, so delimited text, which matches any, comes last."""

FORMATS = listing([*(each.name for each in BINARY), *(each.name for each in TEXT)], "or")
ENDINGS = {*" ".join([*(each.endings for each in BINARY), *(each.endings for each in TEXT)]).split()}


def _decoded(data: bytes) -> str:
    decoded = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    text = "" if decoded is None else str(decoded).lstrip("\ufeff").rstrip("\0\x1a")
    if (place := text.find("\0")) >= 0 and "\n" in text[:place] and text.count("\0") < len(text) / 1000:
        cause = "There is a NUL character here, which is a sign of a damaged file."
        raise InputError(
            [Problem(cause, "Remove it, or export the file again.", row=text.count("\n", 0, place) + 1)]
        )
    if decoded is None or place >= 0 or re.match(r"(?i)\s*(%PDF|<!doctype|<html|<\?xml|\{\\rtf)", text):
        raise InputError([Problem("This is not a kind of file that sftlab reads.", f"Save it as {FORMATS}.")])
    return text


def read_tables(data: bytes, layout: Layout) -> list[RawTable]:
    for each in BINARY:
        if re.match(each.start, data):
            return each.read(data, layout)
    text = _decoded(data)
    return next(each for each in TEXT if re.match(each.start, text)).read(text, layout)
