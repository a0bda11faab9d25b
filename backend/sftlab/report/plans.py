"""A study plan as figures and tables."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Literal, get_args

import numpy as np

from sftlab.analysis.records.estimate import Estimate
from sftlab.core.functionals import FUNCTIONALS
from sftlab.errors import InputError
from sftlab.planning.plans import GroupRow, Plan, Verdict
from sftlab.planning.rates import Rate
from sftlab.report.drawing.figure import PALETTE, Figure, Panel, Series, y_limits
from sftlab.report.figures.curves import MAIN_COLOUR, time_title
from sftlab.report.tables.table import Table, TableColumn, intervals, numbers, text
from sftlab.report.text import notation as w
from sftlab.report.text import plans as words
from sftlab.report.text.plans import TARGET, TITLES, percent, rates_of
from sftlab.wording import quoted

FigureName = Literal["rates", "groups", "expected"]
TableName = Literal["trials", "groups"]

_OUTCOMES = ("right", "wrong")
_NO_GROUPS = "This plan tried no group sizes. Plan again with some numbers of participants."


def _error(plan: Plan) -> str:
    return f"CI = interval for {words.intervals(plan)}."


def _line(plan: Plan) -> str:
    return (
        f"Bars are 95% intervals for {words.intervals(plan)}; the horizontal line marks {percent(TARGET)}%."
    )


def _columns(header: str, name: str, rates: Sequence[Rate]) -> list[TableColumn]:
    errors = (Estimate(median=r.share, lower=100 * r.lower, upper=100 * r.upper) for r in rates)
    shares = numbers(f"{header} (%)", name, (100 * rate.share for rate in rates), 0)
    return [shares, intervals("95% CI", name, errors, 0)]


def _groups_table(plan: Plan) -> Table:
    if not (rows := plan.groups):
        raise InputError(_NO_GROUPS)
    questions = text("Question", "question", (TITLES[row.question] for row in rows))
    columns = [
        replace(questions, data={"question": [row.question for row in rows]}),
        numbers("Participants", "participants", (row.participants for row in rows), 0),
        numbers("Trials a cell", "trials", (row.trials for row in rows), 0),
    ]
    for outcome in _OUTCOMES:
        columns += _columns(outcome.title(), outcome, [getattr(row.outcome, outcome) for row in rows])
    note = (
        "Percentages of simulated studies whose answer was conclusive and right, or conclusive and wrong; "
        f"the rest were inconclusive. {_error(plan)}"
    )
    return Table("Group Results by Numbers of Participants and Trials", columns, note)


def table(plan: Plan, name: TableName = "trials") -> Table:
    if name == "groups":
        return _groups_table(plan)
    columns = [numbers("Trials a cell", "trials", (row.trials for row in plan.rows), 0)]
    for verdict, outcome in product(words.verdicts(plan), _OUTCOMES):
        rates = rates_of(plan.rows, verdict, outcome)
        columns += _columns(f"{verdict.title()} {outcome}", f"{verdict}_{outcome}", rates)
    note = (
        "Percentages of simulated participants whose verdict was conclusive and right, or conclusive and "
        f"wrong; the rest were inconclusive. {_error(plan)}"
    )
    if plan.stronger:
        columns += _columns(
            "Stronger salience", "stronger_right", rates_of(plan.stronger, "architecture", "right")
        )
        note += f" Stronger salience = architecture right with {words.stronger(plan)}."
    return Table(f"Verdicts by Number of {'' if plan.pilot else 'Correct '}Trials", columns, note)


def tables(plan: Plan) -> dict[TableName, Table]:
    """Those that this plan has."""
    has = {"trials": words.verdicts(plan), "groups": plan.groups}
    return {name: table(plan, name) for name in get_args(TableName) if has[name]}


def _series(name: str, rates: Sequence[Rate], colour: str, offset: float = 0) -> list[Series]:
    places = np.arange(len(rates)) + offset
    share, lower, upper = 100 * np.array([(r.share, r.lower, r.upper) for r in rates]).T
    return [
        Series(name, places, share, lower, upper, colour, kind="points"),
        Series(name, places, share, colour=colour, kind="thin"),
    ]


def _panel(title: str, series: list[Series], x_title: str, y_title: str, ticks: Sequence[int]) -> Panel:
    names = tuple(map(w.count, ticks))
    return Panel(title, series, x_title, y_title, 100 * TARGET, y_range=(-3, 103), ticks=names)


def _rate_panel(plan: Plan, verdict: Verdict) -> Panel:
    series = []
    for outcome, colour in zip(_OUTCOMES, PALETTE, strict=False):
        series += _series(f"Conclusive and {outcome}", rates_of(plan.rows, verdict, outcome), colour)
    if rates := rates_of(plan.stronger, verdict, "right"):
        series += _series(f"Right with {words.stronger(plan)}", rates, PALETTE[2], 0.06)
    x_title = "Trials in each cell" if plan.pilot else "Correct trials in each cell"
    return _panel(verdict.title(), series, x_title, "Participants (%)", [row.trials for row in plan.rows])


def _group_panel(plan: Plan, rows: Sequence[GroupRow]) -> Panel:
    """Where there is nothing to find, only false findings can be shown."""
    outcome = "wrong" if words.has_nothing_to_find(plan, rows[0].question) else "right"
    series, sizes = [], sorted({row.participants for row in rows})
    for i, size in enumerate(sizes):
        rates = [getattr(row.outcome, outcome) for row in rows if row.participants == size]
        series += _series(f"{size} participants", rates, PALETTE[i], 0.06 * (i - (len(sizes) - 1) / 2))
    trials = sorted({row.trials for row in rows})
    return _panel(TITLES[rows[0].question], series, "Trials in each cell", f"Studies {outcome} (%)", trials)


def _expected_panel(plan: Plan, function: str) -> Panel:
    functional, curves = FUNCTIONALS[function], [each for each in plan.curves if each.function == function]
    kind: Literal["line", "thin"] = "line" if len(curves) == 1 else "thin"
    series = [Series("", np.array(c.time), np.array(c.value), colour=MAIN_COLOUR, kind=kind) for c in curves]
    limits = y_limits(series, functional.baseline, unstable=functional.ratio)
    if not functional.ratio:
        # Rounding error in a flat SIC must not fill the plot.
        limits = (min(limits[0], -0.02), max(limits[1], 0.02))
    title = functional.title
    return Panel(title, series, time_title("ms"), title, functional.baseline, y_range=limits)


def figures(plan: Plan) -> list[FigureName]:
    """Those that this plan has."""
    has = {"rates": words.verdicts(plan), "groups": plan.groups, "expected": plan.curves}
    return [name for name in get_args(FigureName) if has[name]]


def figure(plan: Plan, name: FigureName) -> Figure:
    if name not in figures(plan):
        raise InputError(f"This plan has no figure {quoted(name)}. Choose from {', '.join(figures(plan))}.")
    if name == "rates":
        panels = [_rate_panel(plan, verdict) for verdict in words.verdicts(plan)]
        return Figure("Verdicts by number of trials", panels, _line(plan))
    if name == "groups":
        panels = [_group_panel(plan, rows) for rows in words.questions(plan).values()]
        caption = (
            "Simulated studies whose answer was conclusive and right, or wrong where there is nothing to "
            f"find. {_line(plan)}"
        )
        return Figure("Group results by numbers of participants and trials", panels, caption)
    panels = [_expected_panel(plan, each) for each in dict.fromkeys(c.function for c in plan.curves)]
    whose = "pilot participant's fitted" if plan.populations > 1 else "kind of simulated participant's true"
    return Figure("Expected curves", panels, f"Each {whose} curves.")
