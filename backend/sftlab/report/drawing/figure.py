"""What a figure shows, apart from whatever draws it. All text is plain, and each drawer escapes it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from sftlab.core.cells import Array

Dash = Literal["solid", "dash", "dot", "dashdot"]
Limits = tuple[float, float]

INK = "#1f2933"
MUTED = "#5b6673"
GRID = "#e8ebef"
BAND_OPACITY, AREA_OPACITY = 0.18, 0.45
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6f4e9c", "#7f6a45")
"""Six of Okabe and Ito's colour-blind-safe colours, and two darker ones."""

DASHES: tuple[Dash, ...] = ("solid", "dash", "dot", "dashdot")
MAX_LEGEND = 24


@dataclass(frozen=True)
class Series:
    """A line or points, with a band (error bars, for points) if `lower` and `upper` are given.

    Series of one `name` share a legend entry, and one with no name has none. `labels` name each point. An
    `area` is its band alone.
    """

    name: str
    x: Array
    y: Array
    lower: Array | None = None
    upper: Array | None = None
    colour: str = PALETTE[0]
    dash: Dash = "solid"
    kind: Literal["line", "thin", "step", "points", "area"] = "line"
    labels: tuple[str, ...] = ()

    @property
    def opacity(self) -> float:
        return AREA_OPACITY if self.kind == "area" else BAND_OPACITY


@dataclass(frozen=True)
class Panel:
    """One pair of axes. `baseline` is a horizontal reference line and `diagonal` the line y = x.

    `ticks` name the places 0, 1, 2 and so on of a horizontal axis of categories. `place` names its row and
    column, if the panels cross participants with conditions or topics. In print, each `section` starts a
    page.
    """

    title: str
    series: list[Series]
    x_title: str
    y_title: str
    baseline: float | None = None
    diagonal: bool = False
    x_range: Limits | None = None
    y_range: Limits | None = None
    ticks: tuple[str, ...] = ()
    place: tuple[str, str] | None = None
    section: str = ""


@dataclass(frozen=True)
class Crossing:
    """The names of the rows and columns of a grid of panels."""

    rows: list[str]
    columns: list[str]

    def index(self, panel: Panel) -> tuple[int, int]:
        assert panel.place
        return self.rows.index(panel.place[0]), self.columns.index(panel.place[1])


@dataclass(frozen=True)
class Figure:
    """`caption` says what is drawn, as a paper would; `reading` says how to read it.

    `whose` names the participant or condition that all its panels share, which print must say.
    """

    title: str
    panels: list[Panel]
    caption: str = ""
    reading: str = ""
    whose: str = ""

    def crossing(self) -> Crossing | None:
        places = [panel.place for panel in self.panels if panel.place]
        if len(set(places)) < max(len(self.panels), 2):
            return None
        return Crossing(*(list(dict.fromkeys(names)) for names in zip(*places, strict=True)))

    def legend(self) -> list[Series]:
        """The first series of each name, if there are several, and few enough to tell apart."""
        named = {s.name: s for panel in self.panels[::-1] for s in panel.series[::-1] if s.name}
        order = dict.fromkeys(s.name for panel in self.panels for s in panel.series if s.name)
        return [named[name] for name in order] if 1 < len(order) <= MAX_LEGEND else []


def style(index: int) -> tuple[str, Dash]:
    """The colour and dash of the `index`th of several series that are not cells."""
    return PALETTE[index % len(PALETTE)], DASHES[index // len(PALETTE) % len(DASHES)]


def finite(*arrays: Array | None) -> Array:
    values = np.concatenate([np.empty(0), *(array for array in arrays if array is not None)])
    return values[np.isfinite(values)]


def y_limits(series: list[Series], baseline: float | None, *, unstable: bool = False) -> Limits:
    """Limits that hold the curves, their bands and the baseline.

    Ratios and hazards are `unstable`: they blow up where few trials are left, so their extremes are cut off.
    """
    lines = finite(*(s.y for s in series))
    values = finite(lines, *(s.lower for s in series), *(s.upper for s in series))
    if not len(lines):
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    if unstable:
        ordered = np.sort(lines)
        bottom, top = ordered[len(ordered) // 8], ordered[-1 - len(ordered) // 8]
        reach = max(abs(bottom), abs(top), baseline or 0)
        low, high = (0.0 if low >= 0 else max(low, bottom - reach)), min(high, top + reach)
    if baseline is not None:
        low, high = min(low, baseline), max(high, baseline * 1.2)
    margin = 0.04 * (high - low) or 1.0
    return float(0 if unstable and low == 0 else low - margin), float(high + margin)


def x_limits(series: list[Series]) -> Limits:
    values = finite(*(s.x for s in series))
    return (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)


def _spanning(ranges: Iterable[Limits | None]) -> Limits | None:
    known = [each for each in ranges if each]
    return (min(low for low, _ in known), max(high for _, high in known)) if known else None


def with_common_y(panels: list[Panel]) -> list[Panel]:
    """The panels on one vertical scale, so that they can be compared at a glance."""
    common = _spanning(panel.y_range for panel in panels)
    return [replace(panel, y_range=common) for panel in panels]


def with_common_x(panels: list[Panel]) -> list[Panel]:
    common = _spanning(panel.x_range for panel in panels)
    return [replace(panel, x_range=common) for panel in panels]
