"""A figure in milliseconds. An axis says its unit at the end of its title."""

from dataclasses import replace

from sftlab.report.drawing.figure import Figure, Limits, Panel, Series

_UNITS = {"(s)": ("(ms)", 1000), ", per s": (", per ms", 0.001)}


def _converted(title: str) -> tuple[str, float]:
    """The title of an axis, and what its values are multiplied by."""
    for old, (new, factor) in _UNITS.items():
        if title.endswith(old):
            return title.removesuffix(old) + new, factor
    return title, 1


def _limits(limits: Limits | None, factor: float) -> Limits | None:
    return limits and (limits[0] * factor, limits[1] * factor)


def _series(series: Series, across: float, up: float) -> Series:
    lower, upper = (each if each is None else each * up for each in (series.lower, series.upper))
    return replace(series, x=series.x * across, y=series.y * up, lower=lower, upper=upper)


def _panel(panel: Panel) -> Panel:
    (x_title, across), (y_title, up) = _converted(panel.x_title), _converted(panel.y_title)
    return replace(
        panel,
        series=[_series(each, across, up) for each in panel.series],
        x_title=x_title,
        y_title=y_title,
        x_range=_limits(panel.x_range, across),
        y_range=_limits(panel.y_range, up),
    )


def in_ms(figure: Figure) -> Figure:
    return replace(figure, panels=list(map(_panel, figure.panels)))
