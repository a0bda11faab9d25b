"""Figures for Plotly, as plain dicts: its Python classes take longer to import than a report to write."""

import base64
import html
import math
import re
import textwrap
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sftlab.core.cells import Array
from sftlab.report.drawing.figure import GRID, INK, MUTED, Figure, Panel, Series

if TYPE_CHECKING:
    from plotly.graph_objects import Figure as PlotlyFigure

Json = dict[str, Any]

_FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, 'Helvetica Neue', Arial, sans-serif"
_TITLE_LINE, _TICK_LINE, _WRAPPED_TICKS = 26, 12, 9
_MOST_COLUMNS = 5
_FEW_TICKS = 6
"""So few categories would be lost in a plot as wide as the page."""

_REFERENCE = {"type": "line", "layer": "below", "line": {"color": MUTED, "width": 1, "dash": "dot"}}


def library() -> Path:
    """The plotly.js that ships in the Python package."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"


def _text(text: str) -> str:
    """Plotly reads tags in labels, and mathematics between dollar signs."""
    return html.escape(text, quote=False).replace("$", "&#36;")


def _wrapped(text: str, line: int) -> str:
    """Plotly cuts off a label that is too long for its place."""
    return "<br>".join(map(_text, textwrap.wrap(text, line, break_long_words=False)))


def _numbers(values: Array) -> Json:
    """Plotly's typed array, a third of the size of a list and far quicker to write."""
    single = np.where(np.abs(values) < 1e30, values, np.nan).astype("<f4")
    return {"dtype": "f4", "bdata": base64.b64encode(single.tobytes()).decode()}


def _translucent(series: Series) -> str:
    red, green, blue = bytes.fromhex(series.colour[1:])
    return f"rgba({red},{green},{blue},{series.opacity})"


def _traces(series: Series, in_legend: bool) -> list[Json]:
    name = _text(series.name)
    shared = {"type": "scatter", "legendgroup": name, "mode": "lines", "x": _numbers(series.x)}
    main: Json = shared | {"y": _numbers(series.y), "name": name, "showlegend": in_legend}
    banded = series.lower is not None and series.upper is not None
    if series.kind == "points":
        main |= {"mode": "markers", "marker": {"color": series.colour, "size": 7 if series.labels else 5}}
        if series.labels:
            main["text"] = [_text(label) for label in series.labels]
        if series.lower is not None and series.upper is not None:
            above, below = _numbers(series.upper - series.y), _numbers(series.y - series.lower)
            main["error_y"] = {"array": above, "arrayminus": below, "color": series.colour}
            main["error_y"] |= {"width": 0, "thickness": 1}
        return [main]
    shape = "hv" if series.kind == "step" else "linear"
    width = {"line": 2, "area": 0}.get(series.kind, 1.25)
    main["line"] = {"color": series.colour, "dash": series.dash, "width": width, "shape": shape}
    if not banded:
        return [main]
    edge = shared | {"line": {"width": 0, "shape": shape}, "showlegend": False, "hoverinfo": "skip"}
    lower, upper = (edge | {"y": _numbers(y)} for y in (series.lower, series.upper) if y is not None)
    return [lower, upper | {"fill": "tonexty", "fillcolor": _translucent(series)}, main]


def _axis(title: str, limits: tuple[float, float] | None, line: int = 200) -> Json:
    axis = {
        "title": {"text": _wrapped(title, line), "standoff": 8},
        "gridcolor": GRID,
        "zeroline": False,
        "automargin": True,
        "hoverformat": ".4~g",
        "exponentformat": "power",
    }
    return axis | {"range": list(limits)} if limits else axis


def _references(panel: Panel, x: str, y: str) -> list[Json]:
    if panel.diagonal and panel.x_range:
        low, high = panel.x_range
        return [_REFERENCE | {"xref": x, "yref": y, "x0": low, "x1": high, "y0": low, "y1": high}]
    if panel.baseline is None:
        return []
    level = {"y0": panel.baseline, "y1": panel.baseline}
    return [_REFERENCE | {"xref": f"{x} domain", "yref": y, "x0": 0, "x1": 1} | level]


def draw(figure: Figure, columns: int = 3) -> Json:
    """A Plotly figure, `data` and `layout`, with the panels in a grid."""
    count = len(figure.panels)
    columns = max(min(columns, count), 1)
    rows, places = math.ceil(count / columns), list(range(count))
    if (crossing := figure.crossing()) and len(crossing.columns) <= _MOST_COLUMNS:
        rows, columns = len(crossing.rows), len(crossing.columns)
        places = [row * columns + column for row, column in map(crossing.index, figure.panels)]
    layout: Json = {
        "font": {"family": _FONT, "size": 12, "color": INK},
        "margin": {"l": 52, "r": 12, "t": 28 if count > 1 else 12, "b": 44},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "paper_bgcolor": "#fff",
        "plot_bgcolor": "#fff",
        "hovermode": "closest",
        "shapes": [],
        "annotations": [],
    }
    if heading := figure.whose or (figure.panels[0].title if count == 1 else ""):
        layout["title"] = {"text": _text(heading), "x": 0.01, "y": 1, "yanchor": "top", "pad": {"t": 8}}
        layout["margin"]["t"] += 52
    if count > 1:
        layout["grid"] = {
            "rows": rows,
            "columns": columns,
            "pattern": "independent",
            "ygap": 0.4,
            "xgap": 0.28,
        }
        layout["height"] = 80 + 250 * rows
        layout["legend"] |= {"y": 1 + 0.14 / rows}
    unlisted = {series.name for series in figure.legend()}
    data: list[Json] = []
    for index, panel in zip(places, figure.panels, strict=True):
        suffix = str(index + 1) if index else ""
        x, y = f"x{suffix}", f"y{suffix}"
        for series in panel.series:
            traces = _traces(series, series.name in unlisted)
            data += [trace | {"xaxis": x, "yaxis": y} for trace in traces] if index else traces
            unlisted.discard(series.name)
        layout[f"xaxis{suffix}"] = _axis(panel.x_title, panel.x_range)
        if panel.ticks:
            named = {
                place: _wrapped(tick, _TICK_LINE) if len(panel.ticks) <= _WRAPPED_TICKS else _text(tick)
                for place, tick in enumerate(panel.ticks)
                if tick
            }
            ticks = {"tickvals": list(named), "ticktext": list(named.values()), "showgrid": False}
            layout[f"xaxis{suffix}"] |= ticks | {"autotickangles": [0, 90]}
        layout[f"yaxis{suffix}"] = _axis(panel.y_title, panel.y_range, _TITLE_LINE)
        layout["shapes"] += _references(panel, x, y)
        if count > 1:
            place = {"xref": f"{x} domain", "yref": f"{y} domain", "x": 0, "y": 1, "yanchor": "bottom"}
            layout["annotations"].append(place | {"text": _text(panel.title), "showarrow": False})
    return {"data": data, "layout": layout}


def for_page(figure: Figure) -> Json:
    """Each panel as a plot of its own, so that the page can reflow them and draw only those in view.

    The page draws one legend for all of them.
    """
    plots: list[Json] = [
        {
            "title": panel.title,
            "narrow": 0 < len(panel.ticks) <= _FEW_TICKS,
            "timed": bool(re.search(r"[Tt]ime \(m?s\)$", panel.x_title)),
        }
        | draw(Figure("", [replace(panel, title="")]))
        for panel in figure.panels
    ]
    for plot in plots:
        plot["layout"]["showlegend"] = False
    crossing = figure.crossing()
    columns = len(crossing.columns) if crossing and len(crossing.columns) <= _MOST_COLUMNS else 0
    if crossing and columns:
        for plot, panel in zip(plots, figure.panels, strict=True):
            plot["row"], plot["column"] = crossing.index(panel)
    legend = [
        {
            "name": s.name,
            "group": _text(s.name),
            "colour": s.colour,
            "look": s.kind if s.kind in ("points", "area") else s.dash,
        }
        for s in figure.legend()
    ]
    words = {"title": figure.title, "caption": figure.caption, "reading": figure.reading}
    return words | {"legend": legend, "plots": plots, "columns": columns}


def for_notebook(figure: Figure) -> PlotlyFigure:
    from sftlab.report.drawing.notebook import PrivateFigure

    return PrivateFigure(draw(figure), layout_template="none")
