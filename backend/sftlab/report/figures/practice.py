"""Mean RT over sessions, and the drift of speed over trials."""

from dataclasses import replace

import numpy as np

from sftlab.analysis.observed import Observed
from sftlab.analysis.result import Result
from sftlab.core.cells import Sample, label
from sftlab.core.drift import Drift
from sftlab.report import view as views
from sftlab.report.drawing.figure import Dash, Figure, Panel, Series, style, with_common_y, y_limits
from sftlab.report.figures.curves import MAIN_COLOUR, Unsupported, cell_order, cell_style
from sftlab.report.text import guides
from sftlab.report.text.names import Names
from sftlab.report.text.notation import capital

NAME, TITLE = "practice", "Practice and drift"

_LEAST = 5
"""A mean of fewer responses is not drawn."""

_MOST_POINTS = 200


def _series(name: str, sample: Sample, sessions: list[int], look: tuple[str, Dash]) -> Series:
    # A share link's result withholds the RTs of tiny cells.
    sample = sample.only(np.isfinite(sample.rt))
    place = np.searchsorted(sessions, sample.session[sample.correct])
    counts, totals = (np.bincount(place, weights, len(sessions)) for weights in (None, sample.correct_rt))
    shown = np.flatnonzero(counts >= _LEAST)
    means = totals[shown] / counts[shown]
    return Series(name, shown.astype(float), means, None, None, *look, "line" if len(shown) > 1 else "points")


def _over_sessions(result: Result, view: views.View) -> tuple[list[Panel], str]:
    """Each cell of each participant; overlaid, each participant over all cells."""
    keys = view.keys(result)
    if not (found := {key: practice for key in keys if (practice := result.finding(*key).practice)}):
        return [], ""
    groups, names = result.dataset.groups, dict(zip(keys, views.names(keys), strict=True))

    def panel(title: str, series: list[Series], sessions: list[int]) -> Panel:
        y_title, span = f"Mean correct RT ({result.dataset.unit})", (-0.3, len(sessions) - 0.7)
        return Panel(title, series, "Session", y_title, x_range=span, ticks=tuple(map(str, sessions)))

    if view.overlay:
        sessions = sorted({session for each in found.values() for session in each.sessions})
        joined = {names[key]: Sample.join(groups[key].values()) for key in found}
        panels = [
            panel("", [_series(*e, sessions, style(i)) for i, e in enumerate(joined.items())], sessions)
        ]
    else:
        panels, places = [], views.places(keys)
        for key, own in found.items():
            cells = sorted(
                ((label(c), each) for c, each in groups[key].items()), key=lambda e: cell_order(e[0])
            )
            series = [
                _series(
                    capital(Names.of(result.dataset).labelled(name)), each, own.sessions, cell_style(name)
                )
                for name, each in cells
            ]
            drawn = panel(names[key] * (len(keys) > 1), series, own.sessions)
            panels.append(replace(drawn, place=places[key], y_range=y_limits(series, None)))
        panels = with_common_y(panels)
    adjusted = sum(each.adjusts for each in found.values())
    done = (
        f"for {adjusted} of the {len(found)} shown"
        if len(found) > 1
        else "here"
        if adjusted
        else "not at all"
    )
    caption = f"RTs as they were recorded. The analysis rescales sessions that differ in speed: {done}."
    return panels, caption


def _speed(name: str, observed: Observed, drift: Drift, look: tuple[str, Dash]) -> Series:
    """The factor that was divided out, in runs of trials."""
    cells = observed.by_session
    trial = np.concatenate([sample.trial for sample in cells.values()])
    order, stretch = trial.argsort(), np.concatenate(list(drift.stretch(cells).values()))
    runs = np.array_split(order, min(len(order) // _LEAST, _MOST_POINTS))
    x, y = (np.array([each[run].mean() for run in runs]) for each in (trial, stretch))
    return Series(name, x, y, None, None, *look, "thin")


def _over_trials(result: Result, view: views.View) -> tuple[list[Panel], str]:
    keys = view.keys(result)
    lines = [
        _speed(name, result.observed(*key), drift, style(i) if view.overlay else (MAIN_COLOUR, "solid"))
        for i, (key, name) in enumerate(zip(keys, views.names(keys), strict=True))
        if (drift := result.finding(*key).drift)
    ]
    if not lines:
        return [], ""
    sets = (
        {"": lines}
        if view.overlay
        else {each.name * (len(keys) > 1): [replace(each, name="")] for each in lines}
    )
    y_range = (
        min(float(each.y.min()) for each in lines) - 0.02,
        max(float(each.y.max()) for each in lines) + 0.02,
    )
    panels = [
        Panel(title, own, "Trial", "RT over its usual value", 1, y_range=y_range)
        for title, own in sets.items()
    ]
    return (
        panels,
        "Over trials is the drift that neighbouring trials predict, which the analysis divides out.",
    )


def figure(result: Result, view: views.View) -> Figure:
    (sessions, first), (trials, second) = _over_sessions(result, view), _over_trials(result, view)
    if not sessions and not trials:
        raise Unsupported(
            f"These trials do not support the figure “{TITLE}”: there is one session, with no drift."
        )
    panels = [replace(each, place=None) for each in (*sessions, *trials)] if trials else sessions
    return Figure(TITLE, panels, f"{first} {second}".strip(), guides.CURVES[NAME] * bool(sessions))
