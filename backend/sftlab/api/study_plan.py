"""A study plan as Python users hold it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from markupsafe import Markup

from sftlab.api.analysis import Analysis
from sftlab.errors import InputError
from sftlab.planning import planner
from sftlab.planning.plans import PlanRequest
from sftlab.progress import Progress
from sftlab.report import markup
from sftlab.report.drawing import interactive
from sftlab.report.plans import FigureName, figure, table, tables
from sftlab.report.text.plans import WordedPlan
from sftlab.validation import checked
from sftlab.wording import shortlist

if TYPE_CHECKING:
    from plotly.graph_objects import Figure as PlotlyFigure


@dataclass(frozen=True, repr=False)
class StudyPlan:
    plan: WordedPlan

    @classmethod
    def of(
        cls, request: dict[str, Any], pilot: Analysis | Path | str | None, progress: Progress
    ) -> StudyPlan:
        """A pilot is named after the path that it is loaded from, or else after its trial files."""
        wanted, name = checked(PlanRequest, request), ""
        if isinstance(pilot, Path | str):
            pilot, name = Analysis.load(pilot), str(pilot)
        elif isinstance(pilot, Analysis):
            name = shortlist((source.name for source in pilot.result.dataset.sources), most=3)
        elif pilot is not None:
            raise InputError(
                "A pilot is what `analyze` returned, or the path of a bundle or a result folder."
            )
        made = planner.plan(wanted, pilot.result if pilot else None, name=name, progress=progress)
        return cls(WordedPlan.of(made))

    @property
    def sentences(self) -> list[str]:
        return self.plan.sentences

    def __repr__(self) -> str:
        return "\n".join(self.sentences)

    def _repr_html_(self) -> str:
        return Markup("").join(
            Markup("<p>{}</p>").format(markup.html_prose(s)) for s in self.sentences
        ) + Markup("").join(Markup(each.html()) for each in tables(self.plan).values())

    @property
    def table(self) -> pd.DataFrame:
        """One row for each number of trials."""
        return table(self.plan).frame()

    @property
    def group_table(self) -> pd.DataFrame:
        """One row for each question, number of participants and number of trials."""
        return table(self.plan, "groups").frame()

    def figure(self, name: FigureName = "rates") -> PlotlyFigure:
        return interactive.for_notebook(figure(self.plan, name))
