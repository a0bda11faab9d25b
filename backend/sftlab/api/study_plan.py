"""A study plan as Python users hold it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd
from markupsafe import Markup

from sftlab.report import markup
from sftlab.report.drawing import interactive
from sftlab.report.plans import FigureName, figure, table
from sftlab.report.text.plans import VERDICTS, WordedPlan, answer, subject

if TYPE_CHECKING:
    from plotly.graph_objects import Figure as PlotlyFigure


@dataclass(frozen=True, repr=False)
class StudyPlan:
    plan: WordedPlan

    @property
    def sentences(self) -> list[str]:
        return [*(answer(self.plan, verdict) for verdict in VERDICTS), subject(self.plan), *self.plan.notes]

    def __repr__(self) -> str:
        return "\n".join(self.sentences)

    def _repr_html_(self) -> str:
        return (
            Markup("").join(Markup("<p>{}</p>").format(markup.html_prose(s)) for s in self.sentences)
            + table(self.plan).html()
        )

    @property
    def table(self) -> pd.DataFrame:
        """One row for each number of trials."""
        return table(self.plan).frame()

    def figure(self, name: FigureName = "rates") -> "PlotlyFigure":
        return interactive.for_notebook(figure(self.plan, name))
