"""A manuscript as a Word file in APA style: text, references, tables and then figures."""

import io
import re
from collections.abc import Iterable
from copy import deepcopy
from datetime import UTC, datetime
from typing import Any

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Length, Pt, RGBColor
from docx.text.paragraph import Paragraph

from sftlab import parallel
from sftlab.parallel import available_cores
from sftlab.report import markup
from sftlab.report.drawing import printed
from sftlab.report.drawing.figure import Figure
from sftlab.report.manuscript.document import Manuscript
from sftlab.report.tables.table import Table, TableColumn
from sftlab.report.text.exhibits import Heading

_SHORT_SIDE, _LONG_SIDE, _MARGIN = 8.5, 11, 1
_FIGURE_HEIGHT = Inches(7.4)
_WIDEST_TEXT, _UPRIGHT = 34, 100
"""In characters: a column beyond which text wraps, and a table beyond which its page is turned."""

_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_STYLES: dict[str, tuple[int, dict[str, Any]]] = {
    "Normal": (12, {"line_spacing": 2}),
    "Body Text": (12, {"line_spacing": 2, "first_line_indent": Inches(0.5)}),
    "Heading 1": (12, {"alignment": WD_ALIGN_PARAGRAPH.CENTER}),
    "Heading 2": (12, {}),
    "Reference": (12, {"line_spacing": 2, "left_indent": Inches(0.5), "first_line_indent": Inches(-0.5)}),
    "Exhibit Title": (12, {"line_spacing": 1, "space_after": Pt(8), "keep_with_next": True}),
    "Exhibit Note": (10, {"line_spacing": 1, "space_before": Pt(6), "space_after": Pt(24)}),
    "Table Text": (9, {"line_spacing": 1, "space_before": Pt(2), "space_after": Pt(2)}),
}


def _element(tag: str, **attributes: object) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


def _blank(title: str) -> Document:
    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = title, "", ""
    properties.created = properties.modified = datetime.now(UTC)
    for name, (size, layout) in _STYLES.items():
        styles = document.styles
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        # A heading's font would otherwise be the theme's.
        style.element.get_or_add_rPr()._remove_rFonts()
        style.font.name, style.font.size, style.font.color.rgb = (
            "Times New Roman",
            Pt(size),
            RGBColor(0, 0, 0),
        )
        for key, value in ({"space_before": 0, "space_after": 0} | layout).items():
            setattr(style.paragraph_format, key, value)
    _turn(document.sections[0], False)
    number = document.sections[0].header.paragraphs[0]
    number.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    number._p.append(_element("fldSimple", instr="PAGE"))
    return document


def _turn(section: Any, turned: bool) -> None:
    sides = Inches(_SHORT_SIDE), Inches(_LONG_SIDE)
    section.orientation = WD_ORIENT.LANDSCAPE if turned else WD_ORIENT.PORTRAIT
    section.page_width, section.page_height = sides[::-1] if turned else sides
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Inches(_MARGIN)


def _room(document: Document, turned: bool) -> Length:
    """The width of the text on a page that lies this way, which is begun if need be."""
    if turned != (document.sections[-1].orientation == WD_ORIENT.LANDSCAPE):
        _turn(document.add_section(), turned)
    return Inches((_LONG_SIDE if turned else _SHORT_SIDE) - 2 * _MARGIN)


def _write(paragraph: Paragraph, parts: Iterable[str]) -> None:
    """Every second part is in italics."""
    for place, part in enumerate(parts):
        paragraph.add_run(_NOT_XML.sub(" ", part)).italic = bool(place % 2) or None


def _title(document: Document, label: str, title: str, new_page: bool) -> None:
    first = document.add_paragraph(style="Exhibit Title")
    first.add_run(label).bold = True
    first.paragraph_format.page_break_before = new_page
    _write(document.add_paragraph(style="Exhibit Title"), ["", title])


def _note(document: Document, note: str) -> None:
    parts = ["", "Note.", *markup.prose_parts(f" {note}")] if note else []
    _write(document.add_paragraph(style="Exhibit Note"), parts)


def _rules(tag: str, *sides: str) -> Any:
    borders = _element(tag)
    borders.extend(_element(side, val="single", sz=6, color="000000") for side in sides)
    return borders


def _characters(column: TableColumn) -> int:
    longest = max(map(len, column.written))
    word = max(map(len, column.header.replace("*", "").split()), default=0)
    return max(min(longest, _WIDEST_TEXT), word) + 3


def _table(document: Document, label: str, table: Table, first: bool) -> None:
    columns, sections = table.shown, len(document.sections)
    widths = list(map(_characters, columns))
    room = _room(document, sum(widths) > _UPRIGHT)
    _title(document, label, table.title, first and sections == len(document.sections))
    grid = document.add_table(2, len(columns))
    grid.autofit = False
    grid._tbl.tblPr.find(qn("w:tblLayout")).addprevious(_rules("tblBorders", "top", "bottom"))
    for column, width, place in zip(columns, widths, grid.columns, strict=True):
        place.width = Length(room * width // sum(widths))
        for cell, parts in zip(place.cells, (markup.header_parts(column.header), ["-"]), strict=True):
            cell.width, own = place.width, cell.paragraphs[0]
            own.style = "Table Text"
            own.alignment = WD_ALIGN_PARAGRAPH.RIGHT if column.numeric else WD_ALIGN_PARAGRAPH.LEFT
            _write(own, parts)
        place.cells[0]._tc.get_or_add_tcPr().append(_rules("tcBorders", "bottom"))
        place.cells[0].paragraphs[0].paragraph_format.keep_with_next = True
    head, pattern = (row._tr for row in grid.rows)
    pattern.get_or_add_trPr().append(_element("cantSplit"))
    head.get_or_add_trPr().append(_element("tblHeader"))
    # Copying a row is far quicker than making one, and a table may have thousands.
    for row in table.rows():
        pattern.addprevious(copy := deepcopy(pattern))
        for node, text in zip(copy.iter(qn("w:t")), row, strict=True):
            node.text = _NOT_XML.sub(" ", text)
    grid._tbl.remove(pattern)
    grid.rows[-1].cells[0].paragraphs[0].paragraph_format.keep_with_next = bool(table.note)
    _note(document, table.note)


def _figure(document: Document, label: str, figure: Figure, pages: list[bytes]) -> None:
    sections, room = len(document.sections), _room(document, False)
    for place, page in enumerate(pages):
        new_page = bool(place) or sections == len(document.sections)
        _title(document, label + " (continued)" * bool(place), figure.title, new_page)
        holder = document.add_paragraph(style="Exhibit Title")
        picture = holder.add_run().add_picture(io.BytesIO(page))
        scale = min(1, room / picture.width, _FIGURE_HEIGHT / picture.height)
        picture.width, picture.height = (
            Length(int(scale * side)) for side in (picture.width, picture.height)
        )
        picture._inline.docPr.set("descr", _NOT_XML.sub(" ", figure.title))
        _note(document, "" if place else figure.caption)


def dumps(manuscript: Manuscript) -> bytes:
    document = _blank(manuscript.title)
    for heading, paragraphs in manuscript.sections.items():
        document.add_heading(heading, 1)
        for text in paragraphs:
            style = "Heading 2" if isinstance(text, Heading) else "Body Text"
            _write(document.add_paragraph(style=style), markup.prose_parts(text))
    document.add_heading("References", 1).paragraph_format.page_break_before = True
    for reference in manuscript.references.values():
        _write(document.add_paragraph(style="Reference"), reference.parts)
    for number, table in enumerate(manuscript.tables.values(), 1):
        _table(document, f"Table {manuscript.prefix}{number}", table, number == 1)
    figures = list(manuscript.figures.values())
    for place, pages in enumerate(parallel.each(printed.pages, figures, available_cores())):
        _figure(document, f"Figure {manuscript.prefix}{place + 1}", figures[place], pages)
    document.save(stream := io.BytesIO())
    return stream.getvalue()
