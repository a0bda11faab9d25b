"""The figures that set participants beside one another."""

import numpy as np

from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.result import Result
from sftlab.analysis.views.fpca import Fpca, fpca
from sftlab.core.keys import Key
from sftlab.errors import InputError
from sftlab.report.drawing.figure import INK, PALETTE, Figure, Panel, Series, style, with_common_y, y_limits
from sftlab.report.figures.curves import MAIN_COLOUR
from sftlab.report.figures.recipes import CURVES
from sftlab.report.text import notation as w
from sftlab.report.text import omissions
from sftlab.report.view import Components, View

ESTIMATES = {"capacity_summary": "Average capacity of each participant", "mic": "MIC of each participant"}
_NAMED_TICKS = 24
_MOST_CURVES = 300


def _points(name: str, places: np.ndarray, estimates: dict[str, Estimate], colour: str) -> Series:
    median, lower, upper = np.array([(e.median, e.lower, e.upper) for e in estimates.values()]).T
    return Series(name, places, median, lower, upper, colour, kind="points", labels=tuple(estimates))


def estimate_of(name: str, result: Result, key: Key) -> Estimate | None:
    found = result.finding(*key)
    if name != "mic":
        return found.capacity_summary
    return found.architecture.mic if found.architecture and not found.architecture.mic_limit else None


def estimates(name: str, result: Result, view: View) -> Figure:
    """Each participant's estimate in ascending order, then the population's."""
    is_mic = name == "mic"
    people: dict[str, dict[str, Estimate]] = {}
    for key in view.keys(result):
        if value := estimate_of(name, result, key):
            people.setdefault(key.condition, {})[key.subject] = value
    if not people:
        raise InputError(f"This analysis has no estimates for the figure “{ESTIMATES[name]}”.")
    populations = {
        group.condition: group.mic if is_mic else group.capacity for group in result.findings.groups
    }
    y_title, baseline = (f"MIC ({result.dataset.unit})", 0.0) if is_mic else ("Average C", 1.0)
    panels = []
    for condition, values in people.items():
        values = dict(sorted(values.items(), key=lambda item: item[1].median))
        series = [_points("Participants", np.arange(len(values), dtype=float), values, MAIN_COLOUR)]
        ticks = tuple(values) if len(values) <= _NAMED_TICKS else ("",) * len(values)
        if population := populations.get(condition):
            mean = {"Population": population.mean}
            # Among hundreds, the mean needs room of its own for its label.
            gap = ("",) * (len(values) // _NAMED_TICKS)
            series.append(_points("Population mean", np.array([float(len(ticks + gap))]), mean, PALETTE[1]))
            ticks += (*gap, "Mean", *gap)
        ranges = (-0.7, len(ticks) - 0.3), y_limits(series, baseline)
        title = condition * (len(result.dataset.conditions) > 1)
        panels.append(Panel(title, series, "Participant", y_title, baseline, False, *ranges, ticks))
    return Figure(ESTIMATES[name], with_common_y(panels), "Posterior medians with 95% credible intervals.")


def decompose(result: Result, function: str, view: Components) -> Fpca:
    conditions = {condition for _, condition in view.keys(result)}
    if view.subject or 1 < len(conditions) < len({found.condition for found in result.findings.participants}):
        raise InputError(
            "Functional PCA takes every participant of one condition, or of all conditions together."
        )
    if function not in CURVES:
        raise InputError(f"There is no function {function!r}.")
    condition = conditions.pop() if len(conditions) == 1 else None
    return fpca(
        result, condition, function, components=view.components, register=view.align, rotate=view.rotate
    )


def components(result: Result, function: str, view: View) -> Figure:
    """Functional PCA: the curves, the mean moved by each component, and the participants' scores."""
    found = decompose(result, function, view)
    functional, time = CURVES[function], found.time
    time_title = "Time" if view.align == "none" else f"Time from the {view.align} RT"
    titles = (
        f"{time_title} ({result.dataset.unit})",
        "A(t)" if functional.family == "assessment" else functional.title,
    )
    step = -(-len(found.curves) // _MOST_CURVES)
    mean = Series("Mean", time, found.mean, colour=INK)
    curves = [Series("", time, curve, colour=PALETTE[5], kind="thin") for curve in found.curves[::step]]
    panels = [Panel("Participants and their mean", [*curves, mean], *titles, functional.baseline)]
    for number, (component, explained) in enumerate(zip(found.components, found.explained, strict=True), 1):
        moved = [
            Series("Score +1 SD", time, found.mean + component, colour=PALETTE[0], dash="dash"),
            Series("Score −1 SD", time, found.mean - component, colour=PALETTE[1], dash="dot"),
        ]
        title = f"Component {number} ({w.number(100 * explained, 0)}% of variance)"
        panels.append(Panel(title, [mean, *moved], *titles, functional.baseline))
    if "pc2" in found.scores:
        points = [
            Series(
                str(name) * (found.scores["condition"].nunique() > 1),
                rows["pc1"].to_numpy(),
                rows["pc2"].to_numpy(),
                colour=style(index)[0],
                kind="points",
                labels=tuple(rows["subject"]),
            )
            for index, (name, rows) in enumerate(found.scores.groupby("condition", sort=False))
        ]
        panels.append(Panel("Scores", points, "Component 1 (SD)", "Component 2 (SD)", 0))
    registered = (
        "not registered" if view.align == "none" else f"registered at each participant's {view.align} RT"
    )
    reading = (
        "Each component is one way in which the participants' curves differ; a score says how far one goes "
        "that way."
    )
    return Figure(
        f"Functional PCA: {functional.title}",
        panels,
        " ".join(
            [
                f"Curves are {registered}.",
                *[f"One in {step} is drawn."] * (step > 1),
                *omissions.of_components(found),
            ]
        ),
        reading,
    )
