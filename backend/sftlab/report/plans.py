"""A study plan as figures and a table."""

from typing import Literal

import numpy as np

from sftlab.analysis.verdicts.findings import Estimate
from sftlab.core.functionals import FUNCTIONALS
from sftlab.planning.planner import Plan
from sftlab.report.drawing.figure import PALETTE, Figure, Panel, Series, y_limits
from sftlab.report.figures.curves import MAIN_COLOUR, time_title
from sftlab.report.tables.table import Table, intervals, numbers
from sftlab.report.text import notation as w
from sftlab.report.text.plans import TARGET, VERDICTS, percent, rates_of

FigureName = Literal["rates", "expected"]


def table(plan: Plan) -> Table:
    columns = [numbers("Trials a cell", "trials", (row.trials for row in plan.rows), 0)]
    for verdict in VERDICTS:
        for outcome in ("right", "wrong"):
            rates, name = rates_of(plan, verdict, outcome), f"{verdict}_{outcome}"
            errors = (Estimate(median=r.share, lower=100 * r.lower, upper=100 * r.upper) for r in rates)
            columns += [
                numbers(f"{verdict.title()} {outcome} (%)", name, (100 * rate.share for rate in rates), 0),
                intervals("95% CI", name, errors, 0),
            ]
    note = (
        f"Percentages of {w.count(plan.request.simulations)} simulated participants whose verdict was "
        "conclusive and right, or conclusive and wrong; the rest were inconclusive. CI = Wilson interval "
        "for the simulation's error."
    )
    return Table("Verdicts by Number of Correct Trials", columns, note)


def _rate_panel(plan: Plan, verdict: str) -> Panel:
    places, series = np.arange(len(plan.rows), dtype=float), []
    for outcome, colour in (("right", PALETTE[0]), ("wrong", PALETTE[1])):
        share, lower, upper = (
            100 * np.array([(r.share, r.lower, r.upper) for r in rates_of(plan, verdict, outcome)]).T
        )
        name = f"Conclusive and {outcome}"
        series += [
            Series(name, places, share, lower, upper, colour, kind="points"),
            Series(name, places, share, colour=colour, kind="thin"),
        ]
    ticks = tuple(w.count(row.trials) for row in plan.rows)
    titles = ("Correct trials in each cell", "Participants (%)")
    return Panel(verdict.title(), series, *titles, 100 * TARGET, y_range=(-3, 103), ticks=ticks)


def figure(plan: Plan, name: FigureName) -> Figure:
    if name == "rates":
        caption = (
            "Bars are 95% intervals for the simulation's error; the horizontal line marks "
            f"{percent(TARGET)}%."
        )
        return Figure("Verdicts by number of trials", [_rate_panel(plan, each) for each in VERDICTS], caption)
    panels = []
    for curve in plan.curves:
        functional = FUNCTIONALS[curve.function]
        series = [Series("", np.array(curve.time), np.array(curve.value), colour=MAIN_COLOUR)]
        limits = y_limits(series, functional.baseline, unstable=functional.ratio)
        if not functional.ratio:
            # Rounding error in a flat SIC must not fill the plot.
            limits = (min(limits[0], -0.02), max(limits[1], 0.02))
        panels.append(
            Panel(
                functional.title,
                series,
                time_title("ms"),
                functional.title,
                functional.baseline,
                y_range=limits,
            )
        )
    return Figure(
        "Expected curves", panels, "The simulated participant's true curves, free of sampling error."
    )
