"""Figures for print, drawn by matplotlib at a journal's column width."""

import io
import math
import re
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from sftlab.errors import InputError
from sftlab.report.drawing.figure import MUTED, Figure, Panel, Series
from sftlab.report.drawing.sheet import MARGIN, MILLIMETRES, TICK_ROOM, Sheet, arranged

if TYPE_CHECKING:
    import matplotlib.figure
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

    from sftlab.report.drawing.lettering import Lettering

Format = Literal["pdf", "svg", "png"]

MAX_ROWS = 15
"""Of an SVG or PNG figure, which cannot go on to a second page."""

NO_FONT = (
    "No font on this machine has some characters of these names, so their Unicode numbers stand in. Install "
    "the Noto fonts and restart sftlab, or choose SVG."
)

_SIZE, _SMALL = 8, 7
"""Of titles, and of ticks and legends, in points. Nothing is printed smaller."""

_LONGEST_TICK, _PAGE_HEIGHT = 32, 160
"""In mm. The second leaves a journal's page room for titles and the caption."""
_ROW_NAME = 22
_INCH = 25.4
_DASHES = {"solid": "-", "dash": (0, (4, 1.6)), "dot": (0, (1, 1.3)), "dashdot": (0, (4, 1.3, 1, 1.3))}
_GREYS = ("#000000", "#808080", "#b5b5b5")
_MARKERS = "os^Dv"
_STYLE: dict[Any, Any] = {
    "font.size": _SIZE,
    "axes.titlesize": _SIZE,
    "figure.titlesize": _SIZE,
    "axes.titlepad": 3,
    "axes.titlelocation": "left",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.labelsize": _SMALL,
    "ytick.labelsize": _SMALL,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "figure.labelsize": _SIZE,
    "legend.fontsize": _SMALL,
    "legend.columnspacing": 1,
    "legend.handletextpad": 0.4,
    "legend.frameon": False,
    "text.parse_math": False,
    # Journals ask for text that can still be edited.
    "svg.fonttype": "none",
}
# matplotlib's settings are global, and requests are answered on several threads.
_LOCK = threading.Lock()


class Paper(BaseModel):
    """How a figure is printed."""

    width: Literal["single", "medium", "double"] | None = Field(
        None, description="85, 140 or 180 mm; by default 85 for one panel and 180 for several."
    )
    grey: bool = Field(False, description="Greyscale, with lines told apart by their dashes.")
    dpi: int = Field(300, ge=72, le=600, description="The resolution of a PNG file.")


def _plot(axes: Axes, series: Series, grey: int | None) -> Artist:
    """`grey` is the series' place in the legend, which gives its look when there is no colour."""
    colour, dash, marker = series.colour, _DASHES[series.dash], "o"
    if grey is not None:
        colour, dash = _GREYS[grey // len(_DASHES) % len(_GREYS)], list(_DASHES.values())[grey % len(_DASHES)]
        marker = _MARKERS[grey % len(_MARKERS)]
    if series.kind == "points":
        if series.lower is not None and series.upper is not None:
            axes.vlines(series.x, series.lower, series.upper, colors=colour, linewidth=0.6)
        return axes.plot(series.x, series.y, marker, color=colour, markersize=2.5, markeredgewidth=0)[0]
    stepped = series.kind == "step"
    if series.lower is not None and series.upper is not None:
        lower, upper = (np.clip(edge, -1e9, 1e9) for edge in (series.lower, series.upper))
        step: Literal["post"] | None = "post" if stepped else None
        band = axes.fill_between(
            series.x, lower, upper, color=colour, alpha=series.opacity, linewidth=0, step=step
        )
        if series.kind == "area":
            return band
    look = {
        "linewidth": 1.1 if series.kind == "line" else 0.7,
        "drawstyle": "steps-post" if stepped else None,
    }
    return axes.plot(series.x, series.y, color=colour, linestyle=dash, **look)[0]  # type: ignore[arg-type]


def _frame(axes: Axes, panel: Panel, grey: bool, room: float, height: float) -> None:
    colour = _GREYS[1] if grey else MUTED
    if panel.baseline is not None:
        axes.axhline(panel.baseline, color=colour, linewidth=0.5, zorder=0)
    if panel.diagonal:
        axes.axline((0, 0), slope=1, color=colour, linewidth=0.5, zorder=0)
    if panel.x_range:
        axes.set_xlim(panel.x_range)
    if panel.y_range:
        axes.set_ylim(panel.y_range)
    axes.locator_params("x", nbins=max(3, min(int(room / 9), 6)))
    axes.locator_params("y", nbins=max(3, min(int(height / 6), 6)))


def _texts(figure: Figure) -> Iterator[str]:
    yield figure.whose
    yield from (series.name for series in figure.legend())
    for panel in figure.panels:
        yield from (panel.title, panel.x_title, panel.y_title, *panel.ticks, *(panel.place or ()))


def _name_ticks(axes: Axes, panel: Panel, room: float, letters: Lettering) -> None:
    """Level if every name fits on two lines without a word being broken, and otherwise upright."""
    named = {place: letters.printable(tick) for place, tick in enumerate(panel.ticks) if tick}
    each = room / len(panel.ticks) if len(named) > 1 else room
    level = [letters.wrapped(tick, _SMALL, each - 0.8) for tick in named.values()]
    if all(
        text.count("\n") < 2 and text.split() == tick.split()
        for text, tick in zip(level, named.values(), strict=True)
    ):
        axes.set_xticks(list(named), level)
        return
    places = list(named)[:: -max(math.ceil(TICK_ROOM / each - 0.1), 1)]
    lines = max(1, min(int(each / TICK_ROOM), 3))
    axes.set_xticks(
        places, [letters.wrapped(named[i], _SMALL, _LONGEST_TICK, lines) for i in places], rotation=90
    )


def _legend(
    page: matplotlib.figure.Figure, lines: dict[str, Artist], width: float, letters: Lettering
) -> None:
    names = [letters.wrapped(name, _SMALL, width - 14, 3) for name in lines]
    widest = max(letters.width(name, _SMALL) for name in names)
    across = max(1, int((width - 2) / (widest + 8.5)))
    legend = page.legend(
        list(lines.values()),
        ["."] * len(names),
        loc="outside lower center" if page.get_suptitle() else "outside upper center",
        ncols=math.ceil(len(names) / math.ceil(len(names) / across)),
    )
    # Set afterwards, since matplotlib hides a label that starts with an underscore, as the cell _H does.
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)


def _sized(page: matplotlib.figure.Figure, rows: int, height: float) -> None:
    """Make the page as tall as its text needs beside panels of this height, in mm."""
    engine = page.get_layout_engine()
    assert engine
    for _ in range(2):
        engine.execute(page)
        found = page.axes[0].get_position().height * page.get_figheight()
        page.set_figheight(page.get_figheight() + rows * (height / _INCH - found))


def _page(
    figure: Figure, sheet: Sheet, width: int, grey: bool, letters: Lettering, note: str
) -> matplotlib.figure.Figure:
    import matplotlib.figure

    names, panels = [series.name for series in figure.legend()], sheet.panels
    rows, columns = len(sheet.rows), len(sheet.rows[0])
    # In a section every column has its own quantity, which is named once.
    by_column = any(each.section for each in panels)
    one_y = len({(each.y_title, each.y_range or id(each)) for each in panels}) == 1
    room = (width - MARGIN - (_ROW_NAME if by_column else 6) * bool(sheet.row_names)) / columns - (
        columns > 1
    ) * (2 if one_y else 9)
    height = max(min(0.72 * room, 60, _PAGE_HEIGHT / sheet.tallest - 6 * by_column), 11 if by_column else 18)
    # Begun far too tall, so that the text cannot squeeze the panels away before they are measured.
    page = matplotlib.figure.Figure(
        (width / _INCH, (rows * (height + 60) + 12 * len(names) + 40) / _INCH), layout="constrained"
    )
    page.set_layout_engine("constrained", hspace=0, wspace=0.02)
    grid = page.add_gridspec(rows, columns)
    lines: dict[str, Artist] = {}
    for row, own in enumerate(sheet.rows):
        for column, panel in enumerate(own):
            if not (panel or sheet.row_names):
                continue
            axes = page.add_subplot(grid[row, column])
            title = (
                panel.title if panel and not sheet.row_names else "" if row else sheet.column_names[column]
            )
            alike = list(filter(None, [each[column] for each in sheet.rows])) if by_column else panels
            one_x = len({(each.x_title, each.x_range or id(each), each.ticks) for each in alike}) == 1
            if by_column and title and alike:
                title += "".join(re.findall(r" \(m?s\)$", alike[0].y_title))
            axes.set_title(letters.wrapped(title, _SIZE, room))
            if sheet.row_names and column == columns - 1:
                name = letters.wrapped(sheet.row_names[row], _SIZE, _ROW_NAME if by_column else height, 3)
                turned = 0 if by_column else -90
                axes.annotate(
                    name, (1, 0.5), (3, 0), "axes fraction", "offset points", rotation=turned, va="center"
                )
            if not panel:
                axes.set_axis_off()
                continue
            for series in panel.series:
                place = names.index(series.name) if series.name in names else 0
                lines.setdefault(series.name, _plot(axes, series, place if grey else None))
            _frame(axes, panel, grey, room, height)
            if any(panel.ticks):
                _name_ticks(axes, panel, room, letters)
            lowest, first = not any(below[column] for below in sheet.rows[row + 1 :]), not any(own[:column])
            axes.tick_params(labelbottom=lowest or not one_x, labelleft=first or not one_y)
            if lowest or len({each.x_title for each in alike}) > 1:
                axes.set_xlabel(letters.wrapped(panel.x_title, _SIZE, room + 2))
            if len(panels) == 1 or (len({each.y_title for each in panels}) > 1 and not by_column):
                axes.set_ylabel(letters.wrapped(panel.y_title, _SIZE, height + 4))
    if len(panels) > 1 and len({each.y_title for each in panels}) == 1:
        page.supylabel(letters.wrapped(panels[0].y_title, _SIZE, rows * height + 8))
    heading = [letters.wrapped(text, _SIZE, width - 4, 6) for text in (figure.whose, note) if text]
    if heading:
        page.suptitle("\n".join(heading), x=0.02, ha="left")
    if listed := {name: lines[name] for name in names if name in lines}:
        _legend(page, listed, width, letters)
    _sized(page, rows, height)
    return page


@contextmanager
def _press(
    figure: Figure, file_format: Format, width: str, grey: bool
) -> Iterator[Callable[[Sheet], matplotlib.figure.Figure]]:
    """Gives what draws a sheet. The fonts and the style hold only within this context."""
    import matplotlib

    from sftlab.report.drawing.lettering import Lettering

    with _LOCK, warnings.catch_warnings():
        letters = Lettering(_texts(figure))
        if file_format == "svg":
            # Its text stays text, for the fonts of whoever opens it.
            letters.lacking.clear()
            warnings.filterwarnings("ignore", "Glyph .* missing")
        note = NO_FONT * bool(letters.lacking)
        fonts: dict[Any, Any] = {
            "font.family": [*letters.families, "sans-serif"],
            "pdf.fonttype": 42 if letters.all_truetype else 3,
        }
        with matplotlib.rc_context(_STYLE | fonts):
            yield partial(_page, figure, width=MILLIMETRES[width], grey=grey, letters=letters, note=note)


def _usual_width(figure: Figure) -> str:
    return "single" if len(figure.panels) == 1 else "double"


def pages(figure: Figure) -> list[bytes]:
    """A PNG file for each page that the figure takes."""
    width, found = _usual_width(figure), []
    with _press(figure, "png", width, False) as page:
        for sheet in arranged(figure, width).pages():
            page(sheet).savefig(stream := io.BytesIO(), format="png", dpi=Paper().dpi)
            found.append(stream.getvalue())
    return found


def draw(figure: Figure, file_format: Format, paper: Paper) -> bytes:
    """The figure as a file. A PDF of many panels runs over several pages."""
    from matplotlib.backends.backend_pdf import PdfPages

    width = paper.width or _usual_width(figure)
    sheet, stream = arranged(figure, width), io.BytesIO()
    if file_format != "pdf" and len(sheet.rows) > MAX_ROWS:
        # As many panels as the width takes, even if the participants then lose their rows.
        sheet = arranged(replace(figure, panels=[replace(each, place=None) for each in figure.panels]), width)
    if file_format != "pdf" and len(sheet.rows) > MAX_ROWS:
        raise InputError(
            f"{len(figure.panels)} panels do not fit one {file_format.upper()} figure of this width, which "
            f"takes {MAX_ROWS} rows. Choose fewer participants, or PDF, which runs over several pages."
        )
    with _press(figure, file_format, width, paper.grey) as page:
        if file_format == "pdf":
            title = ": ".join(filter(None, (figure.title, figure.whose)))
            with PdfPages(stream, metadata={"Title": title, "CreationDate": None}) as file:
                for each in sheet.pages():
                    file.savefig(page(each))
        else:
            page(sheet).savefig(stream, format=file_format, dpi=paper.dpi)
    return stream.getvalue()
