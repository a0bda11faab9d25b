"""The parts of the result page. The server makes each when it is asked for; report.html holds them all."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from markupsafe import Markup

from sftlab.analysis.records.answers import Question
from sftlab.analysis.records.findings import Finding, by_condition
from sftlab.analysis.result import Result
from sftlab.analysis.views.means import means_of
from sftlab.core.keys import Key
from sftlab.errors import InputError
from sftlab.report import figures, markup, tables
from sftlab.report.drawing import thumbnail
from sftlab.report.drawing.figure import Figure, Panel
from sftlab.report.figures.signatures import signatures
from sftlab.report.manuscript import write_up
from sftlab.report.page import excerpts
from sftlab.report.tables.table import Table
from sftlab.report.text import (
    agreement,
    classical,
    effects,
    headline,
    labels,
    means,
    multisensory,
    omissions,
    race,
    sampler,
    sensitivity,
    sentences,
)
from sftlab.report.text.labels import Statement
from sftlab.report.text.names import Names
from sftlab.report.text.remarks import WordedFinding, WordedFindings, worded
from sftlab.report.view import TableView, View

TABS = {
    "overview": "Overview",
    "participant": "Participants",
    "overlay": "Overlay",
    "group": "Group",
    "tables": "Tables",
    "text": "Write-up",
    "files": "Files",
}
_OWN_TABLES = (
    "models",
    "parameters",
    "predictions",
    "evidence",
    "no_side",
    "anova",
    "comparisons",
    "classical_full",
    "classical_salience",
    "bounds",
    "percentiles",
    "switch_costs",
    "otto",
    "accuracy_capacity",
    "null_model",
    "paper_waic",
    "extremes",
    "cells",
)


@dataclass
class ResultPage:
    """What the templates ask of a result. `files` are the downloads on offer, with their descriptions.

    `manual` is the manual's address, if a server is behind the page.
    """

    result: Result
    files: dict[str, str] = field(default_factory=dict)
    manual: str | None = None
    offline = False
    MOST_IN_FULL = 2
    """With more conditions, the overview sums them up and shows one at a time."""

    @property
    def unit(self) -> str:
        return self.result.dataset.unit

    @cached_property
    def names(self) -> Names:
        return Names.of(self.result.dataset)

    @cached_property
    def findings(self) -> WordedFindings:
        return worded(self.result)

    @property
    def people(self) -> list[WordedFinding]:
        return self.findings.participants

    @cached_property
    def conditions(self) -> dict[str, list[WordedFinding]]:
        """A study of the race model is not told that it lacks an SIC."""
        if not self.opens_on_race:
            return by_condition(self.people)
        return by_condition(
            [
                found.model_copy(
                    update={"omissions": [r for r in found.omissions if r.kind != "no_sic_cells"]}
                )
                for found in self.people
            ]
        )

    @cached_property
    def numbers(self) -> dict[Key, int]:
        """Each participant's place in the result, from 1, by which the page's address names them."""
        return {found.key: i for i, found in enumerate(self.people, 1)}

    @cached_property
    def table_titles(self) -> dict[str, str]:
        return tables.catalogue(self.result)

    @cached_property
    def own_tables(self) -> dict[str, str]:
        """Those that a participant's own page folds away."""
        return {name: self.table_titles[name] for name in _OWN_TABLES if name in self.table_titles}

    @cached_property
    def verdicts(self) -> dict[Key, labels.Verdicts]:
        return labels.verdicts(self.result)

    def verdicts_in(self, condition: str) -> list[labels.Verdicts]:
        return [self.verdicts[found.key] for found in self.conditions[condition]]

    def _alike(self, said: dict[str, Statement]) -> list[tuple[str, Statement]]:
        """Each statement once, after the conditions for which it holds."""
        where: dict[Statement, list[str]] = {}
        for condition, statement in said.items():
            where.setdefault(statement, []).append(condition)
        every = len(self.conditions)
        everywhere = {1: "", 2: "Both conditions"}.get(every, f"All {every} conditions")
        return [(everywhere if len(own) == every else "; ".join(own), each) for each, own in where.items()]

    def main_figure(self, asked: Question) -> str:
        """The address of the figure that goes with an answer: the population's, or everyone's own."""
        name = {"architecture": "sic", "miller": "race_model"}.get(asked, asked)
        if f"group_{name}" in self.group_figures:
            return self.address("plots", f"group_{name}")
        return self.address("plots", name, **{"overlay": True} if asked != "miller" else {})

    @cached_property
    def mean_answers(self) -> list[tuple[str, Statement]]:
        found, alpha = self.result.study.means, self.result.options.alpha
        return self._alike(
            {condition: means.statement(own, alpha, self.names) for condition, own in found.items()}
        )

    @property
    def subjects(self) -> Counter[str]:
        """How many conditions each took part in."""
        return Counter(found.subject for found in self.people)

    def topics(self, condition: str) -> list[tuple[str, str]]:
        """The main questions for which someone in a condition has the cells, each with its figure."""
        keys = [found.key for found in self.conditions[condition]]
        named = (("Architecture", "sic"), ("Capacity", "capacity"))
        return [
            (topic, name)
            for topic, name in named
            if any(figures.of_participant(self.result, key, [name]) for key in keys)
        ]

    @cached_property
    def opens_on_race(self) -> bool:
        return headline.is_about_race(self.result)

    @cached_property
    def group_figures(self) -> dict[str, str]:
        return figures.of_group(self.result, components=False)

    def among(self, names: Iterable[str]) -> dict[str, str]:
        """Those of these figures of the group that the study supports."""
        return self.choices(
            "plots", {name: self.group_figures[name] for name in names if name in self.group_figures}
        )

    @property
    def clearest_effect(self) -> str | None:
        """The figure of the first measure that depends on anything."""
        alpha = self.result.options.alpha
        clear = (each for each in self.result.study.models if effects.clear_terms(each, alpha))
        return next((f"effects_{each.measure}" for each in clear), None)

    @cached_property
    def notes(self) -> dict[str, dict[str, list[str]]]:
        """What could not be computed, by condition and participant."""
        return {name: sentences.notes(list(people), self.names) for name, people in self.conditions.items()}

    @property
    def tabs(self) -> dict[str, str]:
        left_out = {"overlay", "group"} if len(self.people) == 1 else set()
        if self.offline:
            left_out |= {"files", "participant", "overlay"} if self.result.is_large else {"files"}
        return {name: title for name, title in TABS.items() if name not in left_out}

    def address(self, kind: str, name: str, **query: Any) -> str:
        """Where the script finds a figure or a part. In `name`, `{x}` is the value of the control x."""
        return f"{kind}/{name}?{urlencode(query, doseq=True)}"

    def choices(self, kind: str, titles: dict[str, str], **query: Any) -> dict[str, str]:
        """Those of several figures or parts that this page can show."""
        return titles

    def figures_of(self, found: Finding) -> figures.Catalogue:
        return figures.of_participant(self.result, found.key)

    def figure(self, name: str, view: View) -> Figure:
        return excerpts.figure(self.result, name, view)

    def small(self, name: str, found: Finding, view: View | None = None) -> list[tuple[Panel, Markup]]:
        """A figure's panels as thumbnails; none if this participant lacks it."""
        view = view or View()
        own = {"subject": [found.subject], "condition": [found.condition], "overlay": False}
        if view.source_of(self.result, "sic") == "empirical":
            # A bootstrap for every tile would hold up the page, and the fit that may still be running.
            own["band"] = "none"
        try:
            panels = self.figure(name, view.model_copy(update=own)).panels
        except InputError:
            return []
        # A tile is too small for the models' predictions.
        plain = (replace(each, series=each.series[:1]) if name == "sic" else each for each in panels)
        return [(panel, thumbnail.draw(panel)) for panel in plain]

    def smalls(self, found: Finding, view: View | None = None) -> list[tuple[str, Panel, Markup]]:
        """The thumbnails of a participant's tile, each with its title."""
        first = ("race_model", race.TITLE) if self.opens_on_race else ("sic", "SIC")
        return [
            (title or panel.y_title.split(",")[0], panel, picture)
            for name, title in (first, ("capacity", ""))
            for panel, picture in self.small(name, found, view)
        ]

    def render(self, template: str, **values: Any) -> Markup:
        helpers = {"sentences": sentences, "figures": figures, "sampler": sampler}
        helpers |= {
            "race": race,
            "headline": headline,
            "labels": labels,
            "sensitivity": sensitivity,
            "means": means,
            "multisensory": multisensory,
            "effects": effects,
            "tables": tables,
        }
        return markup.render(
            f"result/{template}.html", self.manual, page=self, result=self.result, **helpers, **values
        )

    def shell(self) -> Markup:
        """The warnings, the tabs and the overview; the script fetches the rest."""
        return self.render("shell")

    def _numbered(self, number: str) -> Finding:
        if number not in map(str, range(1, len(self.people) + 1)):
            raise InputError(f"This analysis has no participant number {number}.")
        return self.people[int(number) - 1]

    def participant(self, number: str) -> Markup:
        found = self._numbered(number)
        key = found.key
        return self.render(
            "participant",
            found=found,
            own_means=means_of(self.result, *key),
            reading=classical.reading(self.result.tests[key]),
            said=sentences.statements(found, self.unit, self.names),
            disagreements=agreement.disagreements(self.result, *key) if self.result.posterior else [],
            missing=[] if self.offline else omissions.of_curves(self.result.observed(*key)),
            signatures={name: thumbnail.draw(panel) for name, panel in signatures().items()},
        )

    def tile(self, number: str, view: View) -> Markup:
        return self.render("tile", found=self._numbered(number), view=view)

    def find_table(self, name: str, view: TableView) -> Table | None:
        """One participant's table drops the columns that would only repeat who it is."""
        table = excerpts.table(self.result, name, view)
        if table and len(view.subject) == len(view.condition) == 1:
            return table.split().get(Key(view.subject[0], view.condition[0]), table)
        return table

    def table(self, name: str, view: TableView) -> Markup:
        query = urlencode(
            view.model_dump(include=set(TableView.model_fields), exclude_defaults=True), doseq=True
        )
        download = "" if self.offline else f"tables/{name}?{query}"
        return self.render("table", table=self.find_table(name, view), download=download)

    def tab(self, name: str) -> Markup:
        if name == "participant" or name not in self.tabs:
            raise InputError(f"This page has no part {name!r}.")
        return self.render(
            name,
            **(
                {"paper": write_up.paper(self.result), "supplement": write_up.supplement(self.result)}
                if name == "text"
                else {}
            ),
        )
