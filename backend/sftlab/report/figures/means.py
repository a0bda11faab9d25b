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
from sftlab.core.keys import Key
from sftlab.core.terms import POOLED, no_side_conflict_pools, no_side_pools
from sftlab.report import view as views
from sftlab.report.drawing.figure import MUTED, Figure, Panel, Series, style, with_common_y, y_limits
from sftlab.report.figures import levels
from sftlab.report.figures.curves import Unsupported, cell_order, cell_style
from sftlab.report.text import guides
from sftlab.report.text.means import OUTCOMES
from sftlab.report.text.names import Names
from sftlab.report.text.notation import capital

DISPLAY = "Display"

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


def _series(name: str, x: Array, points: Points, cells: list[Cell], colour: str, names: Names) -> Series:
    mean, half = np.transpose([points[cell] for cell in cells])
    return Series(
        name, x, mean, mean - half, mean + half, colour, kind="points", labels=tuple(map(names.cell, cells))
    )


def _interaction(points: Points, names: Names) -> list[Series]:
    series = []
    for level in (1, 2):
        cells: list[Cell] = [(1, level), (2, level)]
        own = _series(
            capital(names.state(1, level)),
            np.arange(2.0),
            points,
            cells,
            cell_style(label((level, level)))[0],
            names,
        )
        series += [
            Series(own.name, own.x, own.y, colour=own.colour, dash="solid" if level == 2 else "dash"),
            own,
        ]
    return series


def _dodge(place: int, count: int) -> float:
    """Sets a level's points a little apart from the others', and still clearly at their cell."""
    return min(0.08, 0.5 / count) * (place - (count - 1) / 2)


def _panels(
    title: str, by_level: Mapping[str, Points], y_title: str, every_cell: bool, names: Names
) -> list[Panel]:
    """The interaction of the saliences at each level, and one panel of whatever other cells are wanted."""
    panels = []
    for level, points in by_level.items():
        if set(SIC_CELLS) <= set(points):
            heading = ", ".join(filter(None, (title, level)))
            panels.append(
                Panel(
                    heading,
                    _interaction(points, names),
                    capital(names.channels[0]),
                    y_title,
                    ticks=tuple(map(capital, names.saliences[0])),
                )
            )
    cells = {cell for points in by_level.values() for cell in points if not panels or cell not in SIC_CELLS}
    if cells and (every_cell or not panels):
        order, series = sorted(cells, key=lambda cell: (cell_order(label(cell)), [-v for v in cell])), []
        for i, (level, points) in enumerate(by_level.items()):
            if own := [cell for cell in order if cell in points]:
                x = np.array(list(map(order.index, own))) + _dodge(i, len(by_level))
                series.append(_series(level, x, points, own, style(i + 2 * bool(panels))[0], names))
        heading = f"{title}, other cells" if title and panels else "Other cells" if panels else title
        panels = [replace(panel, title=panel.title or "Both targets") for panel in panels]
        panels.append(
            Panel(heading, series, DISPLAY, y_title, ticks=tuple(capital(names.cell(cell)) for cell in order))
        )
    return [replace(p, x_range=(-0.4, len(p.ticks) - 0.6), y_range=y_limits(p.series, None)) for p in panels]


def _figure(
    result: Result, found: Mapping[str, Mapping[str, Points]], outcome: Outcome, caption: str
) -> Figure:
    y_title = f"Mean correct RT ({result.dataset.unit})" if outcome == "rt" else "Proportion correct"
    panels = [
        panel
        for title, own in found.items()
        for panel in _panels(title, own, y_title, len(found) == 1, Names.of(result.dataset))
    ]
    if not panels:
        raise Unsupported(
            f"These trials do not support the figure “{OUTCOMES[outcome]}”: the cells are too thin."
        )
    crossed = any(panel.x_title != DISPLAY for panel in panels)
    reading = guides.CURVES["accuracy"] if outcome == "accuracy" else guides.CURVES["mean_rt"] * crossed
    if outcome == "rt" and any(each.part.soa for each in result.dataset.conditions.values()):
        caption += f" {guides.DELAYS}"
    return Figure(OUTCOMES[outcome], with_common_y(panels), caption, reading)


def _no_items(points: Points, names: Names) -> list[Series]:
    """For each channel that calls for "no", the other's target at low and at high salience."""
    pools = no_side_conflict_pools(points).get(POOLED, ())
    series = []
    for channel in range(len(pools) // 2):
        cells = [pools[channel][0], pools[channel + 2][0]]
        own = _series(
            f"No {names.channels[channel]}", np.arange(2.0), points, cells, style(2 + channel)[0], names
        )
        series += [Series(own.name, own.x, own.y, colour=own.colour), own]
    if series and (none := no_side_pools(points).get(POOLED)):
        series.append(_series("No target", np.array([2.0]), points, list(none[0]), MUTED, names))
    return series


def of_row(result: Result, key: Key, level: float) -> tuple[list[Panel], list[Panel]]:
    """One participant's main panel, and that of the "no" items of a conjunction task. Each may be lacking."""
    points, names = _of_participant(result.dataset.groups[key], "rt", level), Names.of(result.dataset)
    y_title = f"Mean RT ({result.dataset.unit})"
    series = _no_items(points, names) if result.dataset.task(key.condition) == "conjunction" else []
    ticks = ("Low", "High", "None")[: 2 + len(series) % 2]
    other = Panel(
        "",
        series,
        "The other target",
        y_title,
        x_range=(-0.4, len(ticks) - 0.6),
        y_range=y_limits(series, None),
        ticks=ticks,
    )
    return _panels("", {"": points}, y_title, False, names), [other] * bool(series)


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
