"""The paper that a result makes, and its supplement, in each format."""

from functools import partial
from typing import Literal

from sftlab.analysis.result import Result
from sftlab.report import figures, markup, tables
from sftlab.report.drawing.figure import Figure
from sftlab.report.drawing.units import in_ms
from sftlab.report.manuscript.document import Manuscript
from sftlab.report.tables.scope import Scope
from sftlab.report.tables.table import Table
from sftlab.report.text import headline, methods, results, short_method, short_results
from sftlab.report.text.exhibits import Exhibits
from sftlab.report.text.references import cited_in
from sftlab.report.text.remarks import said
from sftlab.report.view import TableView, View

Format = Literal["txt", "html", "tex", "bib", "docx"]
MEDIA_TYPES: dict[Format, str] = {
    "txt": "text/plain; charset=utf-8",
    "html": "text/html; charset=utf-8",
    "tex": "application/x-tex",
    "bib": "application/x-bibtex",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}

MAX_PANELS = 48
"""With more pairs of participant and condition than this, only the group's figures are included."""


Part = Literal["paper", "supplement"]


def usual_part(file_format: Format) -> Part:
    """A Word file is for submitting. The other forms are for taking from, and so hold everything."""
    return "paper" if file_format == "docx" else "supplement"


def file_name(file_format: Format, part: Part | None = None) -> str:
    if file_format == "bib":
        return "references.bib"
    whole = "supplement" if file_format == "docx" else "methods"
    return f"{'manuscript' if (part or usual_part(file_format)) == 'paper' else whole}.{file_format}"


def _table(result: Result, name: str) -> Table | None:
    if name == "classical_group":
        return tables.classical.group(Scope(result, list(result.dataset.groups)), every=False)
    return tables.find(result, name, TableView()) if tables.TABLES[name].has(result) else None


def _figure(result: Result, name: str) -> Figure | None:
    offered = set(figures.of_group(result, components=False))
    if len(result.dataset.groups) <= MAX_PANELS:
        offered.update(*figures.of_anyone(result, [name]).values())
    try:
        return in_ms(figures.build(result, name, View())) if name in offered else None
    except figures.curves.Unsupported:
        return None


def _exhibits(
    result: Result, illustrated: bool, prefix: str = ""
) -> tuple[Exhibits[Table], Exhibits[Figure]]:
    return (
        Exhibits("Table", "gives", partial(_table, result), prefix),
        Exhibits("Figure", "shows", partial(_figure, result) if illustrated else lambda _: None, prefix),
    )


def _made(
    result: Result,
    sections: dict[str, list[str]],
    cited: Exhibits[Table],
    drawn: Exhibits[Figure],
    title: str,
) -> Manuscript:
    sections = {heading: text for heading, text in sections.items() if any(text)}
    warnings = {"Warnings": said(result.findings.cautions)} if result.findings.cautions else {}
    return Manuscript(
        warnings | sections,
        cited_in(" ".join(sections["Method"])),
        cited.cited,
        drawn.cited,
        title,
        cited.prefix,
    )


def _papers_figures(result: Result) -> dict[str, str]:
    """With what each shows. There are at most four, and the main question's is first."""
    own = {"participants": "each participant", "group_capacity": "the population's capacity"}
    if headline.is_about_race(result):
        return {"group_race_model": "the group's race model", "group_percentiles": "its percentiles"} | own
    return {"group_sic": "the population's survivor interaction contrast (SIC)"} | own


def paper(result: Result, *, illustrated: bool = False) -> Manuscript:
    cited, drawn = _exhibits(result, illustrated)
    few = len(result.dataset.groups) <= MAX_PANELS
    people = {"verdicts": "each participant's results"} if few else {"counts": "the participants' verdicts"}
    start = [
        *cited.pointers({"summary": "the groups' results", **people}),
        *drawn.pointers(_papers_figures(result)),
    ]
    averages = {"means": "the means"} if result.study.means else {"cells": "the means"} if few else {}
    pointers = {"start": " ".join(start), "means": " ".join(cited.pointers(averages))}
    sections = {
        "Summary": [headline.summary(result)],
        "Method": short_method.paragraphs(result),
        "Results": list(short_results.paragraphs(result, pointers)),
    }
    return _made(result, sections, cited, drawn, "Method and Results")


def supplement(result: Result, *, illustrated: bool = False) -> Manuscript:
    """The method and results in full. If `illustrated`, with the tables that it does not cite too."""
    cited, drawn = _exhibits(result, illustrated, "S")
    sections = {
        "Method": methods.paragraphs(result),
        "Results": list(results.paragraphs(result, cited, drawn)),
    }
    few = len(result.dataset.groups) <= MAX_PANELS
    rest = {
        name: each.title
        for name, each in tables.TABLES.items()
        if name not in (*cited.cited, "summary", "verdicts") and (few or name in tables.OF_GROUP)
    }
    numbered = ((cited.number(name), title) for name, title in rest.items() if illustrated)
    sections["Further tables"] = [
        " ".join(f"Table S{number}: {title}." for number, title in numbered if number)
    ]
    return _made(result, sections, cited, drawn, "Supplement")


def dumps(result: Result, file_format: Format, part: Part | None = None) -> bytes:
    if file_format == "bib":
        text = " ".join([*methods.paragraphs(result), *short_method.paragraphs(result)])
        return Manuscript({}, cited_in(text)).bibtex().encode()
    make = paper if (part or usual_part(file_format)) == "paper" else supplement
    found = make(result, illustrated=file_format == "docx")
    if file_format == "docx":
        from sftlab.report.manuscript import word

        return word.dumps(found)
    if file_format == "html":
        return markup.document(found.title, found.html()).encode()
    return (found.plain() if file_format == "txt" else found.latex()).encode()
