"""The group model's means at each level, and along each covariate."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from sftlab.analysis.group.measures import ON_LOG_SCALE, PREVALENCE
from sftlab.analysis.records.study import GroupModel, Marginal
from sftlab.analysis.result import Result
from sftlab.core.cells import Array
from sftlab.report.drawing.figure import MUTED, Figure, Panel, Series, style, with_common_y, y_limits
from sftlab.report.figures.curves import MAIN_COLOUR
from sftlab.report.text import notation as w
from sftlab.report.text.measures import MEASURES, own_heading
from sftlab.report.view import View


def _limits(marginals: list[Marginal]) -> Array:
    return np.transpose([list(dict(each.estimate).values()) for each in marginals])


def _of_factors(marginals: list[Marginal]) -> Panel:
    """The first factor runs along the axis, and the others make the lines."""
    first, *others = marginals[0].levels
    ticks = tuple(dict.fromkeys(each.levels[first] for each in marginals))
    lines: dict[str, list[Marginal]] = {}
    for each in marginals:
        lines.setdefault(", ".join(each.levels[name] for name in others), []).append(each)
    series = []
    for i, (name, own) in enumerate(lines.items()):
        x = np.arange(len(own)) + 0.25 * ((i + 0.5) / len(lines) - 0.5)
        median, lower, upper = _limits(own)
        colour, dash = style(i) if others else (MAIN_COLOUR, style(0)[1])
        series += [Series(name, x, median, colour=colour, dash=dash, kind="thin")] if others else []
        series.append(Series(name, x, median, lower, upper, colour, kind="points", labels=ticks))
    return Panel(w.term([first, *others]), series, first, "", x_range=(-0.5, len(ticks) - 0.5), ticks=ticks)


def _of_covariate(name: str, marginals: list[Marginal], model: GroupModel, result: Result) -> Panel:
    x = np.array([each.covariate[1] for each in marginals if each.covariate])
    median, lower, upper = _limits(marginals)
    series = [Series("", x, median, lower, upper, MAIN_COLOUR)]
    known, values = result.own_values.covariates.get(name, {}), dict[str, list[float]]()
    for key, value in model.values:
        if key.subject in known and not model.measure.startswith(PREVALENCE):
            values.setdefault(key.subject, []).append(value)
    if values:
        means = np.array([np.mean(own) for own in values.values()])
        places, heights = (
            np.array([known[each] for each in values]),
            np.exp(means) if model.measure in ON_LOG_SCALE else means,
        )
        series.append(Series("", places, heights, colour=MUTED, kind="points", labels=tuple(values)))
    return Panel(name, series, name, "")


def _panels(model: GroupModel, result: Result) -> Iterator[Panel]:
    y_title = own_heading(model.measure).replace("(ms)", f"({result.dataset.unit})")
    baseline = MEASURES[model.measure].baseline
    for names, same in groupby(
        model.marginals, lambda each: each.covariate[0] if each.covariate else tuple(each.levels)
    ):
        own = list(same)
        panel = _of_covariate(names, own, model, result) if isinstance(names, str) else _of_factors(own)
        yield replace(panel, y_title=y_title, baseline=baseline, y_range=y_limits(panel.series, baseline))


def title(measure: str) -> str:
    return f"Effects on {MEASURES[measure].title}"


def figure(measure: str, result: Result, view: View) -> Figure:
    panels = [
        panel for model in result.study.models if model.measure == measure for panel in _panels(model, result)
    ]
    caption = (
        "The group model's means with 95% credible intervals, averaged over whatever a panel does not show."
    )
    panels = [replace(panel, title=panel.title * (len(panels) > 1)) for panel in panels]
    if any(series.labels and series.lower is None for panel in panels for series in panel.series):
        caption += " Grey points are the participants' own means."
    return Figure(title(measure), with_common_y(panels), caption)
