"""A result's findings, figures, tables and text."""

import json
from collections.abc import Callable
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel, Field

from sftlab.analysis.result import Result
from sftlab.report import figures, spreadsheets, tables
from sftlab.report.drawing import MEDIA_TYPES, Format, Paper, draw, interactive
from sftlab.report.drawing.figure import Figure
from sftlab.report.exports import curve_frames
from sftlab.report.exports.files import BUNDLE, JSON, REPORT, TRIAL_LEVEL, available, workbook
from sftlab.report.manuscript import write_up
from sftlab.report.page import excerpts, side_by_side
from sftlab.report.page.result_page import ResultPage
from sftlab.report.tables import table
from sftlab.report.text.remarks import WordedFindings, worded
from sftlab.report.view import Level, Significance, TableView, View
from sftlab.services.refusals import Forbidden
from sftlab.web.access import Service, Services, Viewer, Viewing, view_as_member
from sftlab.web.templating import manual_address

router = APIRouter(prefix="/analyses/{analysis_id}", tags=["results"])

FILE: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"*/*": {}}}}}


class FigureQuery(View, Paper):
    beside: str | None = Field(
        None, description="Another analysis, whose unit, colours and ranges it then shares."
    )
    format: Format = Field("pdf", description="A file for print, or json for Plotly.")


class CurveQuery(View):
    function: list[str] = Field(
        [], description="Such as sic or bound_or_upper; by default those of curves.csv."
    )


class TableQuery(TableView):
    format: table.Format = Field(
        "json", description="html and tex are in APA style; the others are unrounded."
    )


class Listed(BaseModel):
    name: str
    title: str
    section: str = ""


def _levels(alpha: Level = None, sic_alpha: Level = None) -> Significance:
    return Significance(alpha=alpha, sic_alpha=sic_alpha)


Levels = Annotated[Significance, Depends(_levels)]


def download(data: bytes, media_type: str, name: str) -> Response:
    """`name` holds no quotation mark. One that is not ASCII is given a second time, encoded (RFC 6266)."""
    disposition = f'attachment; filename="{name.encode("ascii", "replace").decode().replace("?", "_")}"'
    disposition += "" if name.isascii() else f"; filename*=UTF-8''{quote(name)}"
    return Response(data, media_type=media_type, headers={"Content-Disposition": disposition})


def _builder(viewer: Viewing, service: Service, beside: str | None) -> Callable[[Result, str, View], Figure]:
    if not beside:
        return figures.build
    if viewer.share or not viewer.user:
        raise Forbidden("Only a member of the lab can compare analyses.")
    other = view_as_member(service, viewer.db, viewer.user, beside).result
    return lambda own, name, view: side_by_side.figure(own, other, name, view)


@router.get("/findings")
def get_findings(viewer: Viewer) -> WordedFindings:
    """Every verdict with its evidence."""
    return worded(viewer.result)


@router.get("/curves", **FILE)
def get_curves(viewer: Viewer, query: Annotated[CurveQuery, Query()]) -> Response:
    """Any curves with any band, in the layout of curves.csv."""
    key = ("curves", query.model_dump_json())
    data = viewer.cached(
        key, lambda: spreadsheets.csv(curve_frames.chosen(viewer.result, query.function, query))
    )
    return download(data, table.MEDIA_TYPES["csv"], "curves.csv")


@router.get("/figures")
def list_figures(viewer: Viewer) -> list[Listed]:
    """The figures that these trials support."""
    sections = figures.catalogue(viewer.result).items()
    return [
        Listed(name=name, title=title, section=section)
        for section, own in sections
        for name, title in own.items()
    ]


@router.get("/figures/{name}", **FILE)
def get_figure(
    viewer: Viewer, service: Services, name: str, query: Annotated[FigureQuery, Query()]
) -> Response:
    """One figure, with a panel for each chosen participant or with all of them overlaid."""

    def drawn() -> bytes:
        return draw(_builder(viewer, service, query.beside)(viewer.result, name, query), query.format, query)

    # The other analysis can change, or be withdrawn.
    data = drawn() if query.beside else viewer.cached(("figure", name, query.model_dump_json()), drawn)
    stem = query.file_stem(name) + f"_{viewer.analysis.id[:8]}" * bool(query.beside)
    return download(data, MEDIA_TYPES[query.format], f"{stem}.{query.format}")


@router.get("/tables")
def list_tables(viewer: Viewer) -> list[Listed]:
    """The tables that these trials support."""
    titles = tables.catalogue(viewer.result) | tables.of_components(viewer.result)
    return [Listed(name=name, title=title) for name, title in titles.items()]


@router.get("/tables/{name}", **FILE)
def get_table(viewer: Viewer, name: str, query: Annotated[TableQuery, Query()]) -> Response:
    """One table."""
    key = ("table", name, query.model_dump_json())
    data = viewer.cached(key, lambda: tables.build(viewer.outward, name, query).dumps(query.format))
    return download(data, table.MEDIA_TYPES[query.format], f"{query.file_stem(name)}.{query.format}")


@router.get("/workbook", **FILE)
def get_workbook(viewer: Viewer, levels: Levels) -> Response:
    """All tables in one xlsx file."""
    key = ("workbook", levels.model_dump_json())
    data = viewer.cached(key, lambda: workbook(levels.applied(viewer.outward)))
    return download(data, spreadsheets.XLSX, "tables.xlsx")


@router.get("/text", **FILE)
def get_text(
    viewer: Viewer,
    levels: Levels,
    file_format: Annotated[write_up.Format, Query(alias="format")] = "txt",
    part: write_up.Part | None = None,
) -> Response:
    """The write-up with its tables.

    `docx` is a Word file that also has the figures, and `bib` the references. By default a Word file is the
    short `paper`, and any other its `supplement`, which has everything.
    """
    key = ("text", file_format, part, levels.model_dump_json())
    data = viewer.cached(key, lambda: write_up.dumps(levels.applied(viewer.outward), file_format, part))
    return download(data, write_up.MEDIA_TYPES[file_format], write_up.file_name(file_format, part))


def page_of(request: Request, viewer: Viewing, levels: Significance) -> ResultPage:
    offered = available(viewer.result).items()
    finished = viewer.analysis.state == "succeeded"
    withheld = frozenset() if viewer.can_see_trials and finished else TRIAL_LEVEL
    files = {name: file.description for name, file in offered if name not in withheld}
    if finished and viewer.can_see_names:
        with_names = "As above, with all names and the participant table's values"
        files |= {f"{name}?names=true": with_names for name in (REPORT, BUNDLE) if name in files}
    return ResultPage(levels.applied(viewer.result), files, manual_address(request))


class PartQuery(View, TableView):
    """Whatever the page's controls may send. A figure `beside` another analysis's is drawn to match it."""

    beside: str | None = None


@router.get("/page/{kind}/{name}", include_in_schema=False)
def get_page_part(
    request: Request,
    viewer: Viewer,
    service: Services,
    kind: Literal["plots", "table", "tile", "participant", "tab"],
    name: str,
    query: Annotated[PartQuery, Query()],
) -> Response:
    """A piece of the result page, for its script."""
    if kind == "plots" and query.beside:
        figure = excerpts.figure(viewer.result, name, query, _builder(viewer, service, query.beside))
        return Response(json.dumps(interactive.for_page(figure)), media_type=JSON)
    parts: dict[str, Callable[[], Any]] = {
        "plots": lambda: interactive.for_page(excerpts.figure(viewer.result, name, query)),
        "table": lambda: {"html": page_of(request, viewer, query).table(name, query)},
        "tile": lambda: {"html": page_of(request, viewer, query).tile(name, query)},
        "participant": lambda: {"html": page_of(request, viewer, query).participant(name)},
        "tab": lambda: {"html": page_of(request, viewer, query).tab(name)},
    }
    data = viewer.cached(("page", kind, name, query.model_dump_json()), lambda: json.dumps(parts[kind]()))
    return Response(data, media_type=JSON)
