"""Curves as figures: a panel for each participant, or all of them in one."""

import zlib
from collections import Counter
from dataclasses import replace

import numpy as np

from sftlab.analysis.participant.curves import empirical
from sftlab.analysis.records.curve import Curve, Source
from sftlab.analysis.result import Result
from sftlab.core.functionals import FUNCTIONALS
from sftlab.core.keys import Key
from sftlab.core.terms import POOLED, Term
from sftlab.errors import InputError
from sftlab.models.hazard.paper.model import PaperModel
from sftlab.report import view as views
from sftlab.report.drawing.figure import (
    DASHES,
    INK,
    MAX_LEGEND,
    MUTED,
    PALETTE,
    Dash,
    Figure,
    Panel,
    Series,
    finite,
    style,
    with_common_y,
    x_limits,
    y_limits,
)
from sftlab.report.figures.processes import predicted_sics
from sftlab.report.figures.recipes import CURVES, Recipe
from sftlab.report.text import notation as w
from sftlab.report.text import omissions
from sftlab.report.text.names import Names
from sftlab.report.view import View

MAX_OVERLAID_BANDS = 4
MAIN_COLOUR = "#1d4f7c"

_CELLS: dict[str, tuple[str, Dash]] = {
    "HH": (PALETTE[0], "solid"),
    "HL": (PALETTE[2], "solid"),
    "LH": (PALETTE[4], "solid"),
    "LL": (PALETTE[1], "solid"),
    "H_": (PALETTE[5], "dash"),
    "L_": (PALETTE[6], "dash"),
    "_H": (PALETTE[3], "dot"),
    "_L": (PALETTE[7], "dot"),
    "__": (MUTED, "dashdot"),
    POOLED: (MAIN_COLOUR, "solid"),
    "": (MAIN_COLOUR, "solid"),
}


class Unsupported(InputError):
    """A well-formed request for curves that the trials cannot give."""


def cell_style(cell: str) -> tuple[str, Dash]:
    """A cell has the same colour in every figure of every analysis."""
    return _CELLS.get(cell) or (PALETTE[zlib.crc32(cell.encode()) % len(PALETTE)], "dashdot")


def cell_order(cell: str) -> int:
    """Redundant targets, then single ones, then the rest."""
    return list(_CELLS).index(cell) if cell in _CELLS else len(_CELLS)


def time_title(unit: str) -> str:
    return f"Time ({unit})"


def applies(
    recipe: Recipe, result: Result, key: Key, terms: list[Term], source: str = "posterior"
) -> list[str]:
    """The functions for which `recipe` gives a panel to the participant with these `terms`."""
    functions = {term.function for term in terms}
    if classical := [name for name in recipe.functions if name in CURVES and name not in FUNCTIONALS]:
        functions = set(empirical.functions(result.observed(*key), classical))
    elif result.posterior is None or source == "empirical":
        functions &= set(empirical.EMPIRICAL)
    if (recipe.against and result.posterior is None) or (
        recipe.guides and not functions & set(recipe.guides)
    ):
        return []
    if isinstance(recipe.cells, tuple) and "sic" not in functions:
        return []
    found = recipe.resolve(result.observed(*key).capacities, functions)
    if recipe.cells == "salience" and not any(
        term.function in found and term.cell != POOLED for term in terms
    ):
        return []
    return found


def _picked(curves: list[Curve], recipe: Recipe) -> list[Curve]:
    curves = sorted(curves, key=lambda curve: cell_order(curve.cell))
    if isinstance(recipe.cells, tuple):
        return [curve for curve in curves if curve.cell in recipe.cells]
    pooled = [curve for curve in curves if curve.cell == POOLED]
    return [c for c in curves if c.cell != POOLED] if recipe.cells == "salience" else pooled or curves


def series_of(curve: Curve, view: View, source: Source, names: Names) -> Series:
    shown = (
        np.isfinite(curve.median) & (curve.time >= (view.start or 0)) & (curve.time <= (view.end or np.inf))
    )
    lower = upper = None
    if curve.lower is not None and curve.upper is not None:
        # An infinite limit would break the band's outline; this one lies beyond any axis.
        lower, upper = (edge[shown].clip(-1e6, 1e6) for edge in (curve.lower, curve.upper))
    name = "" if curve.cell == POOLED else w.capital(names.labelled(curve.cell))
    kind = "step" if source == "empirical" else "line"
    return Series(name, curve.time[shown], curve.median[shown], lower, upper, *cell_style(curve.cell), kind)  # type: ignore[arg-type]


def _predicted(result: Result, key: Key, view: View, drawn: list[Series]) -> list[Series]:
    """The SICs of the process models, over the times of the `drawn` one."""
    found, times = result.finding(*key).architecture, finite(*(each.x for each in drawn))
    if not found or view.overlay or view.predictions == "none" or not len(times):
        return []
    return predicted_sics(found, times[0], times[-1])


def _panel(result: Result, key: Key, function: str, recipe: Recipe, view: View) -> Panel:
    source, functional = view.source_of(result, function), CURVES[function]
    unit, names = result.dataset.unit, Names.of(result.dataset)

    def series(source: Source, name: str, banded: bool) -> list[Series]:
        curves = (view if banded else view.model_copy(update={"band": "none"})).curves(
            result, key, source, name, pooled=recipe.cells == "usual"
        )
        return [series_of(curve, view, source, names) for curve in _picked(curves, recipe)]

    main = series(source, function, True)
    scaled, drawn = list(main), list(main)
    if recipe.against == "empirical":
        observed = series("empirical", function, False)
        drawn = [replace(s, name=s.name or "Posterior") for s in main]
        drawn += [
            replace(s, dash="solid") if s.name else replace(s, name="Observed", colour=PALETTE[1])
            for s in observed
        ]
    elif recipe.against == "prior":
        prior = [replace(s, name="Prior", colour=MUTED, dash="dash") for s in series("prior", function, True)]
        scaled = drawn = prior + [replace(s, name="Posterior") for s in main]
    elif recipe.guides:
        drawn = [replace(s, name=functional.title) for s in main]
        for index, guide in enumerate(recipe.guides):
            look = {"name": CURVES[guide].title, "colour": INK, "dash": DASHES[1 + index % 3]}
            drawn += [replace(s, **look) for s in series(source, guide, False)]  # type: ignore[arg-type]
    elif function == "sic" and (lines := _predicted(result, key, view, main)):
        scaled = drawn = [
            replace(s, name="Observed" if source == "empirical" else "Posterior") for s in main
        ] + lines
    unstable = functional.ratio or functional.rate
    y_range = y_limits(scaled, functional.baseline, unstable=unstable)
    if function in ("survivor", "cdf") or functional.family == "redundant":
        y_range = (-0.03, 1.03)
    y_title = "Assessment, A(t)" if functional.family == "assessment" else functional.title
    y_title += f", per {unit}" if functional.rate else ""
    return Panel(functional.title, drawn, time_title(unit), y_title, functional.baseline, y_range=y_range)


def _overlaid(
    panels: dict[tuple[Key, str], Panel], labels: dict[Key, str], order: list[Key], guided: bool
) -> list[Panel]:
    """The participants become the series. A function with several cells gets a panel for each cell.

    A curve that is `guided` keeps its bounds beside it, as thin lines of its colour.
    """
    grouped: dict[str, list[Panel]] = {}
    one_function_each = len(panels) == len({key for key, _ in panels})
    for (key, _), panel in panels.items():
        colour, dash = style(order.index(key))
        for place, series in enumerate(panel.series):
            title = series.name if one_function_each else f"{panel.title} {series.name}".strip()
            line = replace(series, name=labels[key], colour=colour, dash=dash)
            if guided:
                title, line = "", replace(line, dash=series.dash, kind="thin" if place else line.kind)
            if len(order) > MAX_LEGEND:
                line = replace(line, colour=PALETTE[0], dash=series.dash if guided else "solid", kind="thin")
            grouped.setdefault(title, []).append(replace(panel, title=title, series=[line]))
    overlaid = []
    for parts in grouped.values():
        titles = {part.y_title for part in parts}
        y_title = titles.pop() if len(titles) == 1 else "Capacity, C(t)"
        series_of_all = [part.series[0] for part in parts]
        overlaid.append(replace(with_common_y(parts)[0], series=series_of_all, y_title=y_title))
    return overlaid


def _caption(source: Source, view: View, series: list[Series]) -> str:
    estimate, band = (
        ("Classical estimate", "bootstrap") if source == "empirical" else ("Posterior median", "credible")
    )
    banded = any(each.lower is not None for each in series)
    caption = estimate + (f" with a {100 * view.level:g}% {view.kind_of_band} {band} band" if banded else "")
    caption += ", at the times that the data support."
    return caption


def _apart(panels: dict[tuple[Key, str], Panel], labels: dict[Key, str]) -> list[Panel]:
    """A panel for each participant and function, on axes that all of a function share."""
    places = views.places(list(labels))
    several = {key.condition for key, count in Counter(key for key, _ in panels).items() if count > 1}
    drawn = {}
    for (key, function), panel in panels.items():
        which = [panel.title] * (key.condition in several)
        title = ": ".join([labels[key]] * (len(labels) > 1) + which)
        place = (key.subject, ": ".join([key.condition, *which])) if places[key] else None
        drawn[key, function] = replace(panel, title=title, place=place)
    for scale in {function for _, function in drawn}:
        same = [each for each in drawn if each[1] == scale]
        drawn.update(zip(same, with_common_y([drawn[each] for each in same]), strict=True))
    return list(drawn.values())


def _cause(result: Result, recipe: Recipe, view: View, keys: list[Key]) -> str:
    """Why no participant has any of a recipe's curves."""
    if result.posterior is None and recipe.against:
        return "it needs a Bayesian model, and this analysis has none"
    named = [name for name in recipe.functions if name in CURVES]
    if cause := omissions.no_classical_estimate(result, named, view.source):
        return cause
    channels = len(next(iter(result.dataset.groups[keys[0]])))
    if channels != 2 and ("sic" in named or isinstance(recipe.cells, tuple)):
        return f"it needs a design with two channels, and this one has {channels}"
    if any(
        name in empirical.missing(result.observed(*key))
        for key in keys
        for name in named
        if name in empirical.ASSESSMENTS
    ):
        return "its cells have too few responses of each kind"
    return "no participant has the cells that it needs"


def figure(result: Result, recipe: Recipe, view: View, order: list[Key] | None = None) -> Figure:
    """Colours are shared out among the participants in `order`, so that two figures can match."""
    keys = view.keys(result)
    order = order or keys
    if view.overlay and len(order) > MAX_OVERLAID_BANDS:
        view = view.model_copy(update={"band": "none"})
    if recipe.against:
        view = view.model_copy(update={"source": "posterior"})
    panels = {
        (key, function): _panel(result, key, function, recipe, view)
        for key in keys
        for function in applies(recipe, result, key, result.terms(*key), view.source)
    }
    if not any(len(series.x) for panel in panels.values() for series in panel.series):
        if not panels:
            cause = _cause(result, recipe, view, keys)
        elif view.start is None and view.end is None:
            cause = "the cells' RTs overlap too little"
        else:
            cause = "it has no points in this time range"
        raise Unsupported(f"These trials do not support the figure “{recipe.title}”: {cause}.")
    labels, one_scale = dict(zip(keys, views.names(keys), strict=True)), len(recipe.functions) == 1
    if view.overlay:
        drawn = _overlaid(panels, labels, order, bool(recipe.guides))
        drawn = with_common_y(drawn) if one_scale else drawn
    else:
        drawn = _apart(panels, labels)
    everything = [series for panel in panels.values() for series in panel.series]
    limits = (
        [x_limits(everything)] * len(drawn) if len(keys) > 1 else [x_limits(each.series) for each in drawn]
    )
    drawn = [
        replace(panel, x_range=(low if view.start is None else view.start, view.end or high))
        for panel, (low, high) in zip(drawn, limits, strict=True)
    ]
    function = next(iter(panels))[1]
    shown = {key for (key, _), panel in panels.items() if any(len(series.x) for series in panel.series)}
    caption = _caption(view.source_of(result, function), view, everything)
    if view.overlay and recipe.guides:
        caption += " Each one's bounds are the broken lines of the same colour."
    if CURVES[function].rate and result.posterior and result.posterior.model == PaperModel.name:
        caption += " The steps are the paper's model's own: its hazard is constant within each bin."
    if lacking := [labels[key] for key in keys if key not in shown]:
        caption += f" Not drawn, for lack of this curve: {omissions.some_of(lacking)}."
    return Figure(recipe.title, drawn, caption, recipe.reading)
