"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from dataclasses import replace

from python_calamine import CalamineWorkbook, SheetTypeEnum

from sftlab.data import limits
from sftlab.data.design import Layout
from sftlab.data.readers import delimited
from sftlab.data.readers.grid import from_rows
from sftlab.data.readers.table import RawTable, require_size


def read(data: bytes, layout: Layout) -> list[RawTable]:
    has_merges = True
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        _require_compact(archive)
        # The library cannot list an OpenDocument sheet's merged cells, which therefore stay empty.
        has_merges = "content.xml" not in archive.namelist()
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    tables = []
    for about in book.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=has_merges)
        if sheet.end is None:
            continue
        require_size(sheet.end[0] + 1, sheet.end[1] + 1)
        rows = sheet.to_python(skip_empty_area=False)
        for (top, left), (bottom, _) in (has_merges and sheet.merged_cell_ranges) or ():
            for row in rows[top + 1 : bottom + 1] if left < len(rows[0]) else ():
                row[left] = rows[top][left]
        if len(rows[0]) == 1 and all(isinstance(cell, str) for (cell,) in rows):
            # Delimited text that was opened as one column.
            table = delimited.read("\n".join(str(cell) for (cell,) in rows), layout)
            tables.append(replace(table, sheet=about.name))
        else:
            tables.append(from_rows(rows, layout, about.name))
    return tables


def _require_compact(book: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one stray value in a far corner could take all the memory."""
    for name in book.namelist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            continue
        xml = book.read(name)
        far = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>', xml))
        last = re.match(rb'<c r="[A-Z]+(\d+)"', xml[xml.rfind(b'<c r="', 0, xml.rfind(b"</c>")) :][:30])
        if far and last:
            letters = max(far, key=lambda column: (len(column), column))
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
            limits.require(int(last[1]) * columns, limits.VALUES, "values (rows times columns)")
