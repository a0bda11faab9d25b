"""The population's curves, by factor level."""

from dataclasses import replace

from sftlab.analysis.group.curves import EXCESS, population_curves
from sftlab.analysis.records.curve import Curve
from sftlab.analysis.records.study import MIN_PARTICIPANTS
from sftlab.analysis.result import Result
from sftlab.core.keys import Key
from sftlab.report.drawing.figure import (
    Figure,
    Panel,
    style,
    with_common_x,
    with_common_y,
    x_limits,
    y_limits,
)
from sftlab.report.figures import levels
from sftlab.report.figures.curves import Unsupported, cell_order, series_of
from sftlab.report.figures.recipes import CAPACITY
from sftlab.report.text import guides
from sftlab.report.text.names import Names
from sftlab.report.view import View

CURVES = {
    "sic": ("The population's SIC", "SIC(t)", 0),
    CAPACITY: ("The population's capacity", "Capacity, C(t)", 1),
    "cdf": ("The population's distribution functions", "Distribution, F(t)", None),
    "survivor": ("The population's survivor functions", "Survivor, S(t)", None),
    EXCESS: ("The population's excess over Miller's bound", "Excess over the bound", 0),
}
"""Each one's title, that of its axis, and its baseline."""

_MOST_BANDS = 3


def _curves(result: Result, keys: list[Key], name: str, view: View) -> list[Curve]:
    people = [result.observed(*key) for key in keys]
    functions = {function for each in people for function in each.capacities} if name == CAPACITY else {name}
    if len(functions) != 1:
        return []
    found = population_curves(people, functions.pop(), view.level, view.kind_of_band)
    return [replace(curve, lower=None, upper=None) for curve in found] if view.band == "none" else found


def figure(name: str, result: Result, view: View) -> Figure:
    """A function of each cell gets a panel for each level, and any other a line for each, if they are few."""
    (title, y_title, baseline), split = CURVES[name], levels.split(result, view)
    order = list(dict.fromkeys(level for own in split.values() for level in own))
    few = [heading for heading, keys in levels.apart(split).items() if len(keys) < MIN_PARTICIPANTS]
    if baseline is None or (len(order) > _MOST_BANDS and view.band != "none"):
        split = {heading: {"": keys} for heading, keys in levels.apart(split).items()}
    panels = []
    for heading, own in split.items():
        series = []
        for level, keys in own.items():
            for curve in sorted(_curves(result, keys, name, view), key=lambda curve: cell_order(curve.cell)):
                line = series_of(curve, view, "posterior", Names.of(result.dataset))
                if level:
                    colour, dash = style(order.index(level))
                    line = replace(line, name=level, colour=colour, dash=dash)
                series += [line] if len(line.x) else []
        if series:
            ranges = x_limits(series), y_limits(series, baseline, unstable=name == CAPACITY)
            panels.append(
                Panel(
                    heading,
                    series,
                    f"Aligned time ({result.dataset.unit})",
                    y_title,
                    baseline,
                    False,
                    *ranges,
                )
            )
    if not panels:
        raise Unsupported(
            f"These trials do not support the figure “{title}”: it needs three participants at a level."
        )
    band = f", with a {100 * view.level:g}% {view.kind_of_band} credible band" * (view.band != "none")
    caption = (
        f"The mean over participants{band}. Each is read at the quantiles of their own RTs, and drawn at the "
        "mean of those times."
    ) + f" There are too few people to draw {'; '.join(few)}." * bool(few)
    return Figure(
        title,
        with_common_y(panels) if len(order) <= _MOST_BANDS else with_common_x(with_common_y(panels)),
        caption,
        guides.CURVES.get(name, ""),
    )
