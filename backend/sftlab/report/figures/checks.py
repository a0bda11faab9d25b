"""The figures that check one participant's fit."""

from collections.abc import Callable

import numpy as np

from sftlab.analysis.result import Result
from sftlab.analysis.views import extremes, model_checks
from sftlab.analysis.views.blurring import BlurredResult
from sftlab.core.keys import Key
from sftlab.errors import InputError
from sftlab.report.drawing.figure import MUTED, PALETTE, Figure, Panel, Series, finite, style
from sftlab.report.figures import processes
from sftlab.report.figures.curves import MAIN_COLOUR, cell_order, cell_style, time_title
from sftlab.report.text import guides
from sftlab.report.text import notation as w

_TRACE_POINTS = 500


def _quantiles(result: Result, key: Key) -> list[Panel]:
    unit, panels = result.dataset.unit, []
    observed = "Observed RT, smoothed" if isinstance(result, BlurredResult) else "Observed RT"
    for cell in sorted(model_checks.quantiles(result, *key), key=lambda each: cell_order(each.cell)):
        points = Series(
            "", cell.observed, cell.median, cell.lower, cell.upper, cell_style(cell.cell)[0], kind="points"
        )
        values = finite(cell.observed)
        margin = 0.08 * float(np.ptp(values) or values.max())
        limits = (float(values.min()) - margin, float(values.max()) + margin)
        titles = (f"{observed} ({unit})", f"Predicted RT ({unit})")
        panels.append(Panel(cell.cell, [points], *titles, diagonal=True, x_range=limits, y_range=limits))
    return panels


def _spreads(result: Result, key: Key) -> list[model_checks.Spread]:
    return sorted(model_checks.prior_against_posterior(result, *key), key=lambda each: cell_order(each.cell))


def _prior_hazards(result: Result, key: Key) -> list[Panel]:
    unit, panels = result.dataset.unit, []
    for spread in _spreads(result, key):
        if spread.parameter == "hazard":
            with np.errstate(divide="ignore"):
                prior, posterior = np.log10(spread.prior), np.log10(spread.posterior)
            series = [
                Series("Prior", spread.position, prior[2], prior[0], prior[4], MUTED, "dash"),
                Series("Posterior", spread.position, posterior[2], posterior[0], posterior[4], MAIN_COLOUR),
            ]
            panels.append(Panel(spread.cell, series, time_title(unit), f"log10 hazard, per {unit}"))
    return panels


def _prior_parameters(result: Result, key: Key) -> list[Panel]:
    spreads: dict[str, list[model_checks.Spread]] = {}
    for spread in _spreads(result, key):
        if spread.parameter != "hazard":
            spreads.setdefault(spread.parameter, []).append(spread)
    panels = []
    for parameter, cells in spreads.items():
        series = []
        for name, colour, offset in (("Prior", PALETTE[4], -0.12), ("Posterior", MAIN_COLOUR, 0.12)):
            points = np.concatenate([getattr(cell, name.lower())[:, :1] for cell in cells], axis=1)
            place = np.arange(len(cells)) + offset
            series.append(Series(name, place, points[2], points[0], points[4], colour, kind="points"))
        panels.append(Panel(parameter, series, "Cell", parameter, ticks=tuple(cell.cell for cell in cells)))
    return panels


def _trace_title(trace: model_checks.Trace) -> str:
    return f"{trace.name} (R-hat {w.number(trace.rhat, 3)}, ESS {w.count(trace.ess)})"


def _traces(result: Result, key: Key) -> list[Panel]:
    panels = []
    for trace in model_checks.traces(result, *key):
        draw = np.arange(0, trace.draws.shape[1], -(-trace.draws.shape[1] // _TRACE_POINTS))
        series = [
            Series(f"Chain {i + 1}", draw + 1.0, chain[draw], colour=style(i)[0], kind="thin")
            for i, chain in enumerate(trace.draws)
        ]
        panels.append(Panel(_trace_title(trace), series, "Draw", "Value"))
    return panels


def _histogram(name: str, edges: np.ndarray, heights: np.ndarray, colour: str) -> Series:
    return Series(name, edges, np.append(heights, heights[-1]).astype(float), colour=colour, kind="step")


def _ranks(result: Result, key: Key) -> list[Panel]:
    panels = []
    for trace in model_checks.traces(result, *key):
        edges, even = np.linspace(0, 100, trace.ranks.shape[1] + 1), float(trace.ranks.mean())
        series = [_histogram(f"Chain {i + 1}", edges, row, style(i)[0]) for i, row in enumerate(trace.ranks)]
        top = max(2 * even, 1.05 * float(trace.ranks.max()))
        panels.append(
            Panel(_trace_title(trace), series, "Rank among all draws (%)", "Draws", even, y_range=(0, top))
        )
    return panels


def _extremes(result: Result, key: Key) -> list[Panel]:
    found = extremes.extremes(result, *key)
    if found is None:
        raise InputError("D+ and D− need the four cells of the SIC.")
    edges = np.linspace(0, 1.05 * max(found.d_plus.max(), found.d_minus.max()), 61)
    series = [
        _histogram(name, edges, np.histogram(draws, edges, density=True)[0], colour)
        for name, draws, colour in (("D+", found.d_plus, PALETTE[0]), ("D−", found.d_minus, PALETTE[1]))
    ]
    return [Panel("", series, "Size of the SIC's extreme", "Posterior density")]


_SPREAD = "Medians with central 95% intervals."
CHECKS: dict[str, tuple[Figure, Callable[[Result, Key], list[Panel]]]] = {
    "process_fit": (
        Figure(
            "The best process model against the data",
            [],
            "The shares of each cell's trials that have ended in a correct and in a wrong response.",
            "A line that follows its points has the right RTs, and one that levels off with them the right "
            "accuracy.",
        ),
        processes.cell_panels,
    ),
    "qq": (Figure("Predicted against observed RTs (Q-Q)", [], _SPREAD, guides.CHECKS["qq"]), _quantiles),
    "prior_hazard": (
        Figure("Prior against posterior: hazards", [], _SPREAD, guides.CHECKS["prior_posterior"]),
        _prior_hazards,
    ),
    "prior_parameters": (
        Figure("Prior against posterior: parameters", [], _SPREAD, guides.CHECKS["prior_posterior"]),
        _prior_parameters,
    ),
    "trace": (Figure("Trace plots", [], "The parameters that mixed worst.", guides.CHECKS["trace"]), _traces),
    "rank": (Figure("Rank plots", [], "The parameters that mixed worst.", guides.CHECKS["rank"]), _ranks),
    "extremes": (Figure("Posteriors of D+ and D−", [], "", guides.EXTREMES), _extremes),
}
"""Each figure's words, and what makes its panels."""
