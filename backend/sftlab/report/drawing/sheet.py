"""One sheet of a printed figure: where its panels go, and how large they must be to be read."""

import math
from dataclasses import dataclass, field
from itertools import batched, groupby

from sftlab.report.drawing.figure import Figure, Panel

MILLIMETRES = {"single": 85, "medium": 140, "double": 180}
ROWS_ON_A_PAGE, ROWS_OF_A_SECTION = 6, 9
MARGIN = 14
"""What the vertical axis takes of the width, in mm."""

TICK_ROOM = 2.8
"""What a category's name needs along its axis when it is turned upright, in mm."""

_COLUMNS = {"single": 2, "medium": 3, "double": 4}
_CROSSED_COLUMNS = {"single": 3, "medium": 5, "double": 6}
"""Panels that share their axes can be narrower."""


@dataclass(frozen=True)
class Sheet:
    """`rows` has None where there is no panel.

    If `row_names` are given, they and `column_names` are the titles.
    """

    rows: list[list[Panel | None]]
    row_names: list[str] = field(default_factory=list)
    column_names: list[str] = field(default_factory=list)
    rows_of_first_page: int = 0

    @property
    def tallest(self) -> int:
        """The rows that share a page's height, so that a last page has panels like the others'."""
        return self.rows_of_first_page or len(self.rows)

    @property
    def panels(self) -> list[Panel]:
        return [panel for row in self.rows for panel in row if panel]

    def _part(self, rows: list[int], tallest: int) -> Sheet:
        """These rows, without the columns in which they have nothing."""
        kept = [
            i
            for i in range(len(self.rows[0]))
            if not self.row_names or any(self.rows[row][i] for row in rows)
        ]
        return Sheet(
            [[self.rows[row][i] for i in kept] for row in rows],
            [self.row_names[row] for row in rows if self.row_names],
            [self.column_names[i] for i in kept if self.column_names],
            tallest,
        )

    def pages(self) -> list[Sheet]:
        sections = [next((panel.section for panel in row if panel), "") for row in self.rows]
        most = ROWS_OF_A_SECTION if any(sections) else ROWS_ON_A_PAGE
        found = []
        for _, same in groupby(range(len(self.rows)), sections.__getitem__):
            rows = list(same)
            each = math.ceil(len(rows) / math.ceil(len(rows) / most)) if any(sections) else most
            found += [
                self._part(list(own), min(len(rows), each)) for own in batched(rows, each, strict=False)
            ]
        return found


def _crossed(figure: Figure, width: str) -> Sheet | None:
    """A row for each participant, or where there are too many conditions for that, a column."""
    if not (crossing := figure.crossing()):
        return None
    found = {panel.place: panel for panel in figure.panels}
    rows, columns = crossing.rows, crossing.columns
    if len(columns) <= _CROSSED_COLUMNS[width]:
        return Sheet([[found.get((row, column)) for column in columns] for row in rows], rows, columns)
    if len(rows) <= _CROSSED_COLUMNS[width]:
        return Sheet([[found.get((row, column)) for row in rows] for column in columns], columns, rows)
    return None


def arranged(figure: Figure, width: str) -> Sheet:
    if crossed := _crossed(figure, width):
        return crossed
    panels = figure.panels
    named = max(len(panel.ticks) * (sum(map(bool, panel.ticks)) > 1) for panel in panels)
    fitting = int((MILLIMETRES[width] - MARGIN) / (TICK_ROOM * named + 3))
    most = max(1, min(2 if len(panels) == 4 else _COLUMNS[width], len(panels), fitting))
    # Of the two widest grids, the one that leaves fewer gaps.
    columns = min((most, max(most - 1, min(most, 2))), key=lambda count: -len(panels) % count)
    filled: list[Panel | None] = [*panels, *[None] * (-len(panels) % columns)]
    return Sheet([filled[i * columns : (i + 1) * columns] for i in range(math.ceil(len(panels) / columns))])
