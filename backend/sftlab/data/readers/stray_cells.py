"""A sheet is loaded as a full rectangle, so one value far from the others could take all the memory."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from xml.etree import ElementTree

import xlrd
from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from sftlab.data import limits
from sftlab.errors import Problem

Block = tuple[int, int, int, int]
"""Cells that have values: the first row and column, from 0, and the numbers of rows and of columns."""
Sheets = Iterator[tuple[str, Iterable[Block]]]

_HARMLESS_CELLS = 1_000_000
_SPARSE = 4
_FILLED = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def require_compact(data: bytes) -> None:
    for sheet, blocks in _sheets(data):
        _require_compact(sheet, blocks)


def _require_compact(sheet: str, blocks: Iterable[Block]) -> None:
    rows: dict[tuple[int, int], int] = {}
    columns: dict[tuple[int, int], int] = {}
    for row, column, height, width in blocks:
        rows[row, height], columns[column, width] = column, row
    if not rows:
        return
    bottom, right = max(rows, key=sum), max(columns, key=sum)
    height, width = (sum(size for _, size in used) for used in (rows, columns))
    if sum(bottom) * sum(right) > max(_HARMLESS_CELLS, _SPARSE * height * width):
        is_below = sum(bottom) / height > sum(right) / width
        cell = xl_rowcol_to_cell(*((bottom[0], rows[bottom]) if is_below else (columns[right], right[0])))
        cause = f"Cell {cell} of sheet {sheet} has a value, far from the rest of the sheet."
        raise limits.LimitError([Problem(cause, "Delete it, or save the trials as a CSV file.")])


def _sheets(data: bytes) -> Sheets:
    if not data.startswith(b"PK"):
        return _xls(data)
    book = zipfile.ZipFile(io.BytesIO(data))
    if "content.xml" in book.namelist():
        return _ods(book)
    return _xlsx(book) if "xl/workbook.xml" in book.namelist() else iter(())


def _xls(data: bytes) -> Sheets:
    # This library keeps each row only as long as its values, but reads fewer files than the main one.
    with suppress(Exception):
        for sheet in xlrd.open_workbook(file_contents=data, ragged_rows=True, logfile=io.StringIO()):
            kinds = map(sheet.row_types, range(sheet.nrows))
            yield sheet.name, [(r, c, 1, 1) for r, row in enumerate(kinds) for c, k in enumerate(row) if k]


def _xlsx(book: zipfile.ZipFile) -> Sheets:
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    files = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
    names = {
        files.get(value): sheet.get("name", "")
        for sheet in ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }
    for path in map(PurePosixPath, book.namelist()):
        if path.parent.name == "worksheets" and path.name in names:
            yield names[path.name], _xlsx_blocks(book.read(str(path)))


def _xlsx_blocks(xml: bytes) -> Iterator[Block]:
    places: dict[bytes, int] = {}
    for cell in _FILLED.finditer(xml):
        letters, row = cell.groups()
        if letters not in places:
            places[letters] = xl_cell_to_rowcol(f"{letters.decode()}1")[1]
        yield int(row) - 1, places[letters], 1, 1


def _ods(book: zipfile.ZipFile) -> Sheets:
    blocks: list[Block] = []
    row = 0
    for _, element in ElementTree.iterparse(book.open("content.xml")):
        if element.tag == f"{_TABLE}table-row":
            column, height = 0, int(element.get(f"{_TABLE}number-rows-repeated", 1))
            for cell in element:
                width = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                if any(key.endswith("}value-type") for key in cell.attrib):
                    blocks.append((row, column, height, width))
                column += width
            row += height
            element.clear()
        elif element.tag == f"{_TABLE}table":
            yield element.get(f"{_TABLE}name", ""), blocks
            blocks, row = [], 0
