"""The race model's figure: the single targets, the bound, and where the redundant targets pass it."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from sftlab.analysis.participant.race import Curves, Race
from sftlab.analysis.result import Result
from sftlab.core.cells import Array
from sftlab.core.keys import Key
from sftlab.report import view as views
from sftlab.report.drawing.figure import INK, MUTED, PALETTE, Figure, Panel, Series, with_common_x
from sftlab.report.figures import levels
from sftlab.report.figures.curves import Unsupported, time_title
from sftlab.report.text import guides
from sftlab.report.text.race import TITLE

_SHARES = np.arange(1, 96) / 100
_SINGLES = (PALETTE[2], PALETTE[3], *PALETTE[4:])


def _panel(title: str, result: Result, keys: list[Key], view: views.View) -> Panel | None:
    """Several participants are averaged at the quantiles of their own RTs, as the group test takes them."""
    races = [race for key in keys if (race := Race.of(result.observed(*key)))]
    if not (races := [race for race in races if len(race.pools) == len(races[0].pools)]):
        return None
    times = [race.times(_SHARES) for race in races]
    own = (race.at(t) for race, t in zip(races, times, strict=True))
    t, found = np.mean(times, axis=0), Curves(*(np.mean(each, axis=0) for each in zip(*own, strict=True)))
    above: Array = np.maximum(found.both, found.miller)
    series = [
        Series("Above the bound", t, above, found.miller, above, PALETTE[1], kind="area"),
        *(
            Series(f"Channel {i + 1} alone", t, single, colour=_SINGLES[i % len(_SINGLES)], kind="thin")
            for i, single in enumerate(found.singles)
        ),
        Series("Raab's race", t, found.raab, colour=MUTED, dash="dot", kind="thin"),
        Series("Miller's bound", t, found.miller, colour=INK, dash="dash", kind="thin"),
        Series("Redundant targets", t, found.both),
    ]
    span = (float(t[0]) if view.start is None else view.start, view.end or float(t[-1]))
    return Panel(
        title,
        series,
        time_title(result.dataset.unit),
        "Share of trials answered",
        x_range=span,
        y_range=(-0.03, 1.03),
    )


def _figure(result: Result, found: Iterable[Panel | None], caption: str) -> Figure:
    if not (panels := with_common_x([panel for panel in found if panel])):
        raise Unsupported(
            f"These trials do not support the figure “{TITLE}”: it needs each target alone and both."
        )
    if any(each.part.soa for each in result.dataset.conditions.values()):
        caption += f" Time runs from the first onset. {guides.DELAYS}"
    return Figure(TITLE, panels, caption, guides.CURVES["race_model"])


def of_participants(result: Result, view: views.View) -> Figure:
    keys = view.keys(result)
    found = {
        key: _panel(name * (len(keys) > 1), result, [key], view)
        for key, name in zip(keys, views.names(keys), strict=True)
    }
    places = views.places(keys)
    panels = (replace(panel, place=places[key]) for key, panel in found.items() if panel)
    return _figure(result, panels, "Observed distribution functions of correct responses.")


def of_group(result: Result, view: views.View) -> Figure:
    caption = "Observed distribution functions, averaged over participants at the quantiles of their own RTs."
    found = levels.apart(levels.split(result, view))
    return _figure(result, (_panel(title, result, keys, view) for title, keys in found.items()), caption)
