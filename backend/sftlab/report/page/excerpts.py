"""What a page shows of a figure or table that has too many participants to be read, or made, at once."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sftlab.analysis.result import Result
from sftlab.report import figures, tables
from sftlab.report.drawing.figure import Figure
from sftlab.report.tables.table import Table
from sftlab.report.view import Selection, TableView, View

MOST_SHOWN = 40
_MOST_FROM_DRAWS = 8


def _excerpt[Chosen: Selection](result: Result, view: Chosen, most: int) -> tuple[Chosen, str]:
    """Participants at even steps through the list, so that no result decides who is shown."""
    keys = view.keys(result)
    if not result.is_large or len(keys) <= most:
        return view, ""
    everyone = list(dict.fromkeys(key.subject for key in keys))
    count = max(most * len(everyone) // len(keys), 1)
    shown = [everyone[i] for i in np.linspace(0, len(everyone) - 1, count).round().astype(int)]
    note = (
        f" Only {count} of the {len(everyone):,} participants are shown here, at even steps through the "
        "list. A download or an export has them all."
    )
    return view.model_copy(update={"subject": shown}), note * (count < len(everyone))


def figure(
    result: Result, name: str, view: View, build: Callable[[Result, str, View], Figure] = figures.build
) -> Figure:
    if name in figures.drawings.OF_GROUP or name.startswith(figures.FPCA):
        return build(result, name, view)
    view, note = _excerpt(result, view, MOST_SHOWN)
    found = build(result, name, view)
    return replace(found, caption=found.caption + note)


def table(result: Result, name: str, view: TableView) -> Table | None:
    if name in tables.OF_GROUP or name not in tables.TABLES:
        return tables.find(result, name, view)
    view, note = _excerpt(result, view, _MOST_FROM_DRAWS if tables.TABLES[name].from_draws else MOST_SHOWN)
    found = tables.find(result, name, view)
    return found and replace(found, note=(found.note + note).strip())
