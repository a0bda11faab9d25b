"""The participants that a table covers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from sftlab.analysis.records.classical import Classical, Levels, ParticipantTests
from sftlab.analysis.records.findings import Finding, GroupFinding
from sftlab.analysis.records.study import Average, RaceGroup, SubgroupMeans
from sftlab.analysis.result import Result
from sftlab.core.keys import Key
from sftlab.models.hazard.registry import MODELS
from sftlab.report.tables.table import TableColumn, text
from sftlab.report.text import guides
from sftlab.report.text import notation as w
from sftlab.report.text.names import Names


def is_papers(result: Result) -> bool:
    """Whether the model is that of Houpt et al. (2016), whose own summaries are then given too."""
    return bool(result.posterior and MODELS[result.posterior.model].reports_waic)


def whose(rows: Sequence[Average | GroupFinding | RaceGroup | SubgroupMeans]) -> list[TableColumn]:
    """The condition of each row, and its subgroup if any row has one."""
    columns = [
        text("Condition", "condition", (row.condition for row in rows)),
        text("Group", "group", (w.subgroup(row.subgroup) for row in rows)),
    ]
    return columns[: 1 + any(row.subgroup.factor for row in rows)]


@dataclass(frozen=True)
class Scope:
    result: Result
    keys: list[Key]

    @property
    def levels(self) -> Levels:
        return self.classical.levels

    @property
    def unit(self) -> str:
        return self.result.dataset.unit

    @property
    def digits(self) -> w.Places:
        """Of a time."""
        return w.in_ms(self.unit)

    @property
    def finer(self) -> w.Places:
        return w.in_ms(self.unit, 1)

    @property
    def names(self) -> Names:
        return Names.of(self.result.dataset)

    @property
    def delays(self) -> str:
        """For the note of a table of RTs by cell."""
        conditions = self.result.dataset.conditions
        delayed = any(conditions[name].part.soa for name in self.conditions)
        return f" {guides.DELAYS}" * delayed

    @property
    def findings(self) -> list[Finding]:
        return [self.result.finding(*key) for key in self.keys]

    @cached_property
    def conditions(self) -> set[str]:
        return {condition for _, condition in self.keys}

    @property
    def groups(self) -> list[GroupFinding]:
        return [group for group in self.result.findings.populations if group.condition in self.conditions]

    @property
    def classical(self) -> Classical:
        return self.result.classical

    @property
    def tests(self) -> list[ParticipantTests]:
        return [self.result.tests[key] for key in self.keys]

    def own(self, table: pd.DataFrame | None) -> tuple[pd.DataFrame, list[Key]]:
        """These participants' rows, in their order, with the key of each row."""
        if table is None:
            return pd.DataFrame(), []
        place = {key: i for i, key in enumerate(self.keys)}
        keys = list(map(Key, table["subject"], table["condition"], strict=True))
        rows = sorted((i for i, key in enumerate(keys) if key in place), key=lambda i: place[keys[i]])
        return table.iloc[rows], [keys[i] for i in rows]
