"""Mean RT and accuracy by cell: the interaction plot."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from sftlab.analysis.group.means import cell_means, usual_cells
from sftlab.analysis.participant.comparisons import mean_of, values_of
from sftlab.analysis.records.study import Outcome
from sftlab.analysis.result import Result
from sftlab.core.cells import SIC_CELLS, Array, Cell, Cells, label
from sftlab.report import view as views
from sftlab.report.drawing.figure import Figure, Panel, Series, style, with_common_y, y_limits
from sftlab.report.figures import levels
from sftlab.report.figures.curves import Unsupported, cell_order, cell_style
from sftlab.report.text import guides
from sftlab.report.text.means import OUTCOMES

Points = Mapping[Cell, tuple[float, float]]
"""Each cell's mean, and half the width of its interval."""


def _half_width(sd: float, n: int, level: float) -> float:
    return float(stdtrit(n - 1, (1 + level) / 2) * sd / np.sqrt(n))


def _of_participant(cells: Cells, outcome: Outcome, level: float) -> Points:
    known = {
        cell: values_of(each, outcome) for cell, each in cells.items() if np.isfinite(mean_of(each, outcome))
    }
    return {
        cell: (float(own.mean()), _half_width(float(own.std(ddof=1)), len(own), level))
        for cell, own in known.items()
    }


def _of_group(people: list[Cells], outcome: Outcome, level: float) -> Points:
    """The four salience cells are a panel of their own, whose intervals no other cell may widen."""
    cells = usual_cells(people)
    crossed: list[Cell] = list(SIC_CELLS) if set(SIC_CELLS) <= set(cells) else []
    others = [cell for cell in cells if cell not in crossed]
    return {
        **_within(people, cells if len(others) < 2 else others, outcome, level),
        **(_within(people, crossed, outcome, level) if crossed else {}),
    }


def _within(people: list[Cells], cells: list[Cell], outcome: Outcome, level: float) -> Points:
    """The intervals leave out each participant's own level, as a comparison of cells does (Morey, 2008)."""
    means = cell_means(people, cells, outcome)
    usable = np.isfinite(means).sum(axis=0) > 1
    means = means[np.isfinite(means[:, usable]).any(axis=1)][:, usable]
    if (count := means.shape[1]) < 2:
        return {}
    centres = np.nanmean(means, axis=0)
    left = (means - centres - np.nanmean(means - centres, axis=1, keepdims=True)) * np.sqrt(
        count / (count - 1)
    )
    sizes, kept = np.isfinite(means).sum(axis=0), (cell for cell, ok in zip(cells, usable, strict=True) if ok)
    rows = zip(kept, centres, np.nanstd(left, axis=0, ddof=1), sizes, strict=True)
    return {cell: (mean, _half_width(sd, n, level)) for cell, mean, sd, n in rows}


def _series(name: str, x: Array, points: Points, cells: list[Cell], colour: str) -> Series:
    mean, half = np.transpose([points[cell] for cell in cells])
    return Series(
        name, x, mean, mean - half, mean + half, colour, kind="points", labels=tuple(map(label, cells))
    )


def _interaction(points: Points) -> list[Series]:
    series = []
    for level, word in ((1, "low"), (2, "high")):
        cells: list[Cell] = [(1, level), (2, level)]
        own = _series(
            f"Channel 2 {word}", np.arange(2.0), points, cells, cell_style(label((level, level)))[0]
        )
        series += [
            Series(own.name, own.x, own.y, colour=own.colour, dash="solid" if level == 2 else "dash"),
            own,
        ]
    return series


def _dodge(place: int, count: int) -> float:
    """Sets a level's points a little apart from the others', and still clearly at their cell."""
    return min(0.08, 0.5 / count) * (place - (count - 1) / 2)


def _panels(title: str, by_level: Mapping[str, Points], y_title: str, every_cell: bool) -> list[Panel]:
    """The interaction of the saliences at each level, and one panel of whatever other cells are wanted."""
    panels = []
    for level, points in by_level.items():
        if set(SIC_CELLS) <= set(points):
            heading = ", ".join(filter(None, (title, level)))
            panels.append(Panel(heading, _interaction(points), "Channel 1", y_title, ticks=("Low", "High")))
    cells = {cell for points in by_level.values() for cell in points if not panels or cell not in SIC_CELLS}
    if cells and (every_cell or not panels):
        order, series = sorted(cells, key=lambda cell: (cell_order(label(cell)), [-v for v in cell])), []
        for i, (level, points) in enumerate(by_level.items()):
            if own := [cell for cell in order if cell in points]:
                x = np.array(list(map(order.index, own))) + _dodge(i, len(by_level))
                series.append(_series(level, x, points, own, style(i + 2 * bool(panels))[0]))
        heading = f"{title}, other cells" if title and panels else "Other cells" if panels else title
        panels = [replace(panel, title=panel.title or "Both targets") for panel in panels]
        panels.append(Panel(heading, series, "Cell", y_title, ticks=tuple(map(label, order))))
    return [replace(p, x_range=(-0.4, len(p.ticks) - 0.6), y_range=y_limits(p.series, None)) for p in panels]


def _figure(
    result: Result, found: Mapping[str, Mapping[str, Points]], outcome: Outcome, caption: str
) -> Figure:
    y_title = f"Mean correct RT ({result.dataset.unit})" if outcome == "rt" else "Proportion correct"
    panels = [
        panel for title, own in found.items() for panel in _panels(title, own, y_title, len(found) == 1)
    ]
    if not panels:
        raise Unsupported(
            f"These trials do not support the figure “{OUTCOMES[outcome]}”: the cells are too thin."
        )
    crossed = any(panel.x_title != "Cell" for panel in panels)
    reading = guides.CURVES["accuracy"] if outcome == "accuracy" else guides.CURVES["mean_rt"] * crossed
    if cells := [tick for panel in panels if panel.x_title == "Cell" for tick in panel.ticks]:
        caption += f" {guides.cells(cells)}"
    if outcome == "rt" and any(each.part.soa for each in result.dataset.conditions.values()):
        caption += f" {guides.DELAYS}"
    return Figure(OUTCOMES[outcome], with_common_y(panels), caption, reading)


def of_participants(outcome: Outcome, result: Result, view: views.View) -> Figure:
    keys = view.keys(result)
    found = {
        name * (len(keys) > 1): {"": _of_participant(result.dataset.groups[key], outcome, view.level)}
        for key, name in zip(keys, views.names(keys), strict=True)
    }
    figure = _figure(result, found, outcome, f"Means with {100 * view.level:g}% confidence intervals.")
    places = dict(zip(found, views.places(keys).values(), strict=False))
    return replace(figure, panels=[replace(each, place=places.get(each.title)) for each in figure.panels])


def of_group(outcome: Outcome, result: Result, view: views.View) -> Figure:
    groups = result.dataset.groups
    found = {
        title: {
            level: _of_group([groups[key] for key in keys], outcome, view.level)
            for level, keys in own.items()
        }
        for title, own in levels.split(result, view).items()
    }
    caption = f"Means over participants, with {100 * view.level:g}% within-participant confidence intervals."
    caption += " They are for comparing cells, not groups or conditions." * (
        sum(map(len, found.values())) > 1
    )
    return _figure(result, found, outcome, caption)
