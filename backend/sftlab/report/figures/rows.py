"""The figure that gives each participant a row: their means, SIC or race, capacity and "no" items."""

from collections.abc import Iterator
from dataclasses import replace

from sftlab.analysis.result import Result
from sftlab.core.keys import Key
from sftlab.report.drawing.figure import Figure, Panel, with_common_y
from sftlab.report.figures import curves, means, race
from sftlab.report.figures.recipes import CAPACITY, RECIPES
from sftlab.report.text import labels
from sftlab.report.view import View, names

TITLE = "Each participant's results"


def _curve(result: Result, name: str, view: View) -> list[Panel]:
    try:
        return curves.figure(result, RECIPES[name], view).panels[:1]
    except curves.Unsupported:
        return []


def _panels(result: Result, key: Key, view: View) -> Iterator[tuple[str, Panel]]:
    band = "none" if result.posterior is None else "simultaneous" if view.band == "auto" else view.band
    view = view.model_copy(
        update={"subject": [key.subject], "condition": [key.condition], "overlay": False, "band": band}
    )
    main, no_items = means.of_row(result, key, view.level)
    yield from (("Mean RT", panel) for panel in main)
    for panel in (sic := _curve(result, "sic", view)):
        yield "SIC", replace(panel, series=[replace(panel.series[0], name=""), *panel.series[1:2]])
    if not sic and key in result.racers and (drawn := race.CURVES.panel("", result, [key], view)):
        yield (
            "Race model",
            replace(drawn, series=[each for each in drawn.series if not each.name.endswith("alone")]),
        )
    yield from (("Capacity", replace(panel, y_title="C(t)")) for panel in _curve(result, CAPACITY, view))
    yield from (("“No” items", panel) for panel in no_items)


def figure(result: Result, view: View) -> Figure:
    keys, panels, modelled = view.keys(result), list[Panel](), False
    for key, name in zip(keys, names(keys), strict=True):
        verdict = result.answers[key].get("architecture")
        row = f"{name}: {labels.label('architecture', verdict).word}" if verdict else name
        for column, panel in _panels(result, key, view):
            panels.append(
                replace(panel, title=f"{name}: {column}", place=(row, column), section=key.condition)
            )
            modelled |= column == "SIC" and len(panel.series) > 1
    sics = iter(with_common_y([each for each in panels if each.place and each.place[1] == "SIC"]))
    panels = [next(sics) if each.place and each.place[1] == "SIC" else each for each in panels]
    caption = "Mean correct RTs with 95% confidence intervals."
    caption += " Curves are posterior medians with 95% simultaneous bands." * (result.posterior is not None)
    caption += (
        " A broken line over the survivor interaction contrast (SIC) is the leading model's." * modelled
    )
    return Figure(TITLE, panels, caption)
