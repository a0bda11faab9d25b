"""The race model's figure: the single targets, the bound, and where the redundant targets pass it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sftlab.analysis.participant.race import Curves, Race
from sftlab.analysis.result import Result
from sftlab.analysis.views import percentiles
from sftlab.core.cells import Array
from sftlab.core.classical.percentiles import SHARES
from sftlab.core.keys import Key
from sftlab.report import view as views
from sftlab.report.drawing.figure import INK, MUTED, PALETTE, Figure, Panel, Series, with_common_x, x_limits
from sftlab.report.figures import levels
from sftlab.report.figures.curves import Unsupported, time_title
from sftlab.report.text import guides
from sftlab.report.text.names import Names
from sftlab.report.text.notation import capital
from sftlab.report.text.race import TITLE

_SHARES = np.arange(1, 96) / 100
_SINGLES = (PALETTE[2], PALETTE[3], *PALETTE[4:])


def _alone(result: Result, channel: int) -> str:
    return f"{capital(Names.of(result.dataset).channels[channel])} alone"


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
            Series(_alone(result, i), t, single, colour=_SINGLES[i % len(_SINGLES)], kind="thin")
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


def _by_percentiles(title: str, result: Result, keys: list[Key], view: views.View) -> Panel | None:
    if not len(people := percentiles.of_people(result, keys)):
        return None
    *singles, both, bound = people.mean(axis=0)
    lines = [
        *(
            Series(_alone(result, i), t, SHARES, colour=_SINGLES[i % len(_SINGLES)])
            for i, t in enumerate(singles)
        ),
        Series("Miller's bound", bound, SHARES, colour=INK, dash="dash"),
        Series("Redundant targets", both, SHARES),
    ]
    series = [replace(line, kind=kind) for line in lines for kind in ("thin", "points")]
    low, high = x_limits(lines)
    span = (
        low - 0.03 * (high - low) if view.start is None else view.start,
        view.end or high + 0.03 * (high - low),
    )
    return Panel(
        title, series, time_title(result.dataset.unit), "Share of responses", x_range=span, y_range=(0, 1)
    )


class Kind(NamedTuple):
    title: str
    panel: Callable[[str, Result, list[Key], views.View], Panel | None]
    caption: str
    averaging: str


CURVES = Kind(
    TITLE, _panel, "Observed distribution functions of correct responses", "at the quantiles of their own RTs"
)
PERCENTILES = Kind(
    f"{TITLE} by percentiles",
    _by_percentiles,
    "The 5th to 95th percentiles of correct RTs",
    "at each percentile",
)


def _figure(kind: Kind, result: Result, found: Iterable[Panel | None], caption: str) -> Figure:
    if not (panels := [panel for panel in found if panel]):
        raise Unsupported(
            f"These trials do not support the figure “{kind.title}”: it needs each target alone and both."
        )
    if any(each.part.soa for each in result.dataset.conditions.values()):
        caption += f" Time runs from the first onset. {guides.DELAYS}"
    return Figure(kind.title, panels, caption, guides.CURVES["race_model"] * (kind is CURVES))


def of_participants(kind: Kind, result: Result, view: views.View) -> Figure:
    keys = view.keys(result)
    found = {
        key: kind.panel(name * (len(keys) > 1), result, [key], view)
        for key, name in zip(keys, views.names(keys), strict=True)
    }
    places = views.places(keys)
    panels = with_common_x([replace(panel, place=places[key]) for key, panel in found.items() if panel])
    return _figure(kind, result, panels, f"{kind.caption}.")


def of_group(kind: Kind, result: Result, view: views.View) -> Figure:
    """Each level has its own axis, since children may take three times as long as adults."""
    found = levels.apart(levels.split(result, view))
    panels = (kind.panel(title, result, keys, view) for title, keys in found.items())
    return _figure(kind, result, panels, f"{kind.caption}, averaged over participants {kind.averaging}.")
