"""The process models: each participant's probabilities, and what the leading models predict."""

from dataclasses import replace

import numpy as np

from sftlab.analysis.records.architecture import ArchitectureFinding
from sftlab.analysis.result import Result
from sftlab.analysis.views.predictions import cell_fits
from sftlab.core.architectures import CANDIDATES, Candidate
from sftlab.core.keys import Key
from sftlab.report.drawing.figure import INK, PALETTE, Figure, Panel, Series
from sftlab.report.text import notation as w
from sftlab.report.view import View

TITLE = "Probability of each architecture"

COLOURS: dict[Candidate, str] = dict(zip(CANDIDATES, (PALETTE[i] for i in (4, 1, 2, 0, 3, 6)), strict=True))
"""An architecture has the same colour in every figure."""

_MOST_TICKS = 30
_BAR = np.array([-0.4, -0.4, 0.4, 0.4])
_RAISED = np.array([0, 1, 1, 0])


def probabilities_of(result: Result, key: Key) -> dict[Candidate, float]:
    """Empty where the models do not apply, since their probabilities then mean nothing."""
    found = result.finding(*key).architecture
    return found.weights if found and found.models and found.best else {}


def _bars(title: str, people: dict[str, dict[Candidate, float]]) -> Panel:
    heights = np.array([[own[name] for own in people.values()] for name in CANDIDATES])
    x, series = (np.arange(len(people))[:, None] + _BAR).ravel(), []
    for name, top, height in zip(CANDIDATES, heights.cumsum(axis=0), heights, strict=True):
        lower, upper = (np.outer(each, _RAISED).ravel() for each in (top - height, top))
        series.append(
            Series(w.capital(w.CANDIDATES[name]), x, upper, lower, upper, COLOURS[name], kind="area")
        )
    ticks = tuple(people) if len(people) <= _MOST_TICKS else ()
    return Panel(
        title,
        series,
        "Participant",
        "Probability",
        x_range=(-0.6, len(people) - 0.4),
        y_range=(0, 1),
        ticks=ticks,
    )


def probabilities(result: Result, view: View) -> Figure:
    conditions: dict[str, dict[str, dict[Candidate, float]]] = {}
    for key in view.keys(result):
        if own := probabilities_of(result, key):
            conditions.setdefault(key.condition, {})[key.subject] = own
    several = len(result.dataset.conditions) > 1
    caption = "Posterior probabilities of the process models, for the participants to whom they apply."
    return Figure(TITLE, [_bars(name * several, people) for name, people in conditions.items()], caption)


def predicted_sics(found: ArchitectureFinding, start: float, end: float) -> list[Series]:
    """Those of the leading models, between two times."""
    architectures, series = {each.model: each.architecture for each in found.models}, []
    for each in found.predictions:
        name, times = architectures[each.model], np.linspace(start, min(end, each.times[-1]), 100)
        family = f" ({w.FAMILIES[each.accumulator]})" * (each.accumulator != "flexible")
        line = Series(
            f"{w.capital(w.CANDIDATES[name])} predicts{family}", times, np.interp(times, each.times, each.sic)
        )
        series.append(replace(line, colour=COLOURS[name], dash="dot" if family else "dash"))
    return series


def cell_panels(result: Result, key: Key) -> list[Panel]:
    series: dict[str, list[Series]] = {}
    for each in cell_fits(result, key):
        responses = range(2 if each.by.wrong else 1)
        if each.cell not in series:
            observed = zip(
                ("Observed, correct", "Observed, wrong"),
                each.observed,
                (INK, PALETTE[1]),
                responses,
                strict=False,
            )
            series[each.cell] = [
                Series(name, each.times, y, colour=c, kind="points") for name, y, c, _ in observed
            ]
        family = each.by.accumulator
        name, colour = (
            f"{w.capital(w.model(each.by.model))} ({w.FAMILIES[family]})",
            PALETTE[0 if family == "flexible" else 2],
        )
        series[each.cell] += [Series(name, each.times, each.predicted[i], colour=colour) for i in responses]
    x_title = f"Time ({result.dataset.unit})"
    return [
        Panel(cell, own, x_title, "Share of trials ended", y_range=(-0.03, 1.03))
        for cell, own in series.items()
    ]
