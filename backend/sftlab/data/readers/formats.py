"""The formats that sftlab reads. Each is known by its content, since labs name files freely."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import AnyStr

import chardet

from sftlab.data.design import Layout
from sftlab.data.readers import (
    compression,
    delimited,
    eprime,
    json_records,
    matlab,
    r_data,
    spreadsheet,
    spss,
)
from sftlab.data.readers.table import RawTable
from sftlab.errors import InputError, Problem
from sftlab.wording import listing, quoted


@dataclass(frozen=True)
class Format[AnyStr: (bytes, str)]:
    """`start` is a regular expression for how such a file begins; `endings` are those of its usual names."""

    name: str
    endings: str
    start: AnyStr
    read: Callable[[AnyStr, Layout], list[RawTable]]


BINARY: list[Format[bytes]] = [
    Format("a spreadsheet", ".xlsx .xlsm .xlsb .xls .ods", rb"PK\x03\x04|\xd0\xcf\x11\xe0", spreadsheet.read),
    Format("sav", ".sav .zsav", rb"\$FL[23]", spss.read),
    Format(
        "rda, rds",
        ".rda .rdata .rds",
        rb"RD[XAB][23]\r?\n|X\n\0\0\0|B\n[\2\3]\0\0\0|A\r?\n[23]\r?\n\d{5}",
        r_data.read,
    ),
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

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "ascii"]
"""Other code pages cannot be told apart by the few names in a file of numbers, so a design names them."""
_NAME_IT = "name its encoding, such as cp1251, or save it as UTF-8."
_UNKNOWN = Problem(
    "This is not a kind of file that sftlab reads, or is text in another encoding.",
    f"Save it as {FORMATS}. If it is text already, {_NAME_IT}",
    setting="layout.encoding",
)


def _encoding(data: bytes) -> str | None:
    # Old programs pad a file, or mark its end, with characters that text does not have.
    data = data.rstrip(b"\0\x1a")
    return chardet.detect(data, max_bytes=len(data) or 1, include_encodings=_ENCODINGS)["encoding"]


def _decoded(data: bytes, encoding: str) -> str:
    try:
        text = data.decode(encoding).lstrip("\ufeff").rstrip("\0\x1a")
    except UnicodeError:
        cause = f"The text is not in the encoding {encoding}."
        raise InputError(
            [Problem(cause, f"To have it read, {_NAME_IT}", setting="layout.encoding")]
        ) from None
    if (place := text.find("\0")) >= 0 and "\n" in text[:place] and text.count("\0") < len(text) / 1000:
        cause = "There is a NUL character here, which is a sign of a damaged file."
        raise InputError(
            [Problem(cause, "Remove it, or export the file again.", row=text.count("\n", 0, place) + 1)]
        )
    if place >= 0 or re.match(r"(?i)\s*(%PDF|<!doctype|<html|<\?xml|\{\\rtf)", text):
        raise InputError([_UNKNOWN])
    return text


def _binary(data: bytes) -> Format[bytes] | None:
    head = compression.opened(data).read(64)
    return next((each for each in BINARY if re.match(each.start, head)), None)


def is_binary(data: bytes) -> bool:
    return _binary(data) is not None


@contextmanager
def damage_explained() -> Iterator[None]:
    """Each format's library has its own exceptions for a damaged file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = f"The file is damaged, or is not {FORMATS} ({str(error)[:100] or type(error).__name__})."
        raise InputError([Problem(cause, "Save or export it again.")]) from error


@damage_explained()
def read_tables(data: bytes, layout: Layout) -> list[RawTable]:
    if binary := _binary(data):
        return binary.read(compression.opened(data).read(), layout)
    encoding = layout.encoding or _encoding(data)
    if not encoding:
        raise InputError([_UNKNOWN])
    text = _decoded(data, encoding)
    tables = next(each for each in TEXT if re.match(each.start, text)).read(text, layout)
    if not layout.encoding and encoding == "Windows-1252" and (letters := re.search(r"[^\0-\x7f]+", text)):
        note = f"Read as Western European text, with letters such as {quoted(letters[0])}."
        return [replace(table, notes=(f"{note} If those are wrong, {_NAME_IT}",)) for table in tables]
    return tables
