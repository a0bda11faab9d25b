"""Checked trials, ready to analyse."""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd
import pyarrow as pa

from sftlab.core.cells import Cells, Rule
from sftlab.core.keys import Key
from sftlab.core.tasks import Task
from sftlab.data import first_datasets, parquet
from sftlab.data.conditions import CONDITION, Arrangement, Condition, Factors, arrange
from sftlab.data.design import PER_SECOND, Design, Unit
from sftlab.data.people import ParticipantTable, People
from sftlab.data.rows import Rows, Source
from sftlab.errors import InputError

__all__ = ["PER_SECOND", "USED", "Dataset", "Source", "Unit"]

USED = "used"
LEDGER_COLUMNS = ["subject", "condition", "cell", "reason", "trials"]


@dataclass(frozen=True)
class Dataset:
    """`trials` has the columns subject, condition, rt, correct, timeout, channel1, channel2 ... and session.

    Its column trial has each one's place among the participant's. It has soa and previous too if the design
    does. `rules`, `tasks` and `factors` are by the conditions of the trials; `conditions` are those that are
    analysed. `rt` is in `unit`, from the first onset. `ledger` counts every input row, by cell, as used or
    under the reason for its removal. `rows` holds the design's columns of every input row, so that they can
    be read with another design. `slow` has, as censored, the trials that the design removes for being slow:
    no verdict may ignore them.
    """

    trials: pd.DataFrame
    unit: Unit
    rules: dict[str, Rule | None]
    design: Design = field(default_factory=Design)
    sources: tuple[Source, ...] = ()
    ledger: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=LEDGER_COLUMNS))
    notes: tuple[str, ...] = ()
    rows: Rows | None = field(default=None, repr=False)
    tasks: dict[str, Task | None] = field(default_factory=dict)
    slow: pd.DataFrame | None = field(default=None, repr=False)
    factors: Factors = field(default_factory=dict)
    participant_table: ParticipantTable | None = None

    def _arranged(self, trials: pd.DataFrame) -> Arrangement:
        factors = self.factors or {CONDITION: {name: name for name in trials["condition"].unique()}}
        return arrange(trials, factors, self.design.share_singles)

    @cached_property
    def _arrangement(self) -> Arrangement:
        return self._arranged(self.trials)

    @property
    def conditions(self) -> dict[str, Condition]:
        return self._arrangement.conditions

    @property
    def groups(self) -> dict[Key, Cells]:
        """The cells of each participant in each of `conditions`."""
        return self._arrangement.groups

    @cached_property
    def with_slow(self) -> dict[Key, Cells]:
        """`groups` with the `slow` trials back in, as censored."""
        return (
            self.groups if self.slow is None else self._arranged(pd.concat([self.trials, self.slow])).groups
        )

    def rule(self, condition: str) -> Rule | None:
        return self.rules.get(self.conditions[condition].part.recorded)

    def task(self, condition: str) -> Task | None:
        return self.tasks.get(self.conditions[condition].part.recorded)

    @cached_property
    def subjects(self) -> list[str]:
        return list(dict.fromkeys(key.subject for key in self.groups))

    @cached_property
    def levels(self) -> list[set[int]]:
        """Those that each channel takes."""
        return [
            set(own) for own in zip(*{cell for cells in self.groups.values() for cell in cells}, strict=True)
        ]

    @cached_property
    def people(self) -> People:
        return self.participant_table.matched(self.subjects) if self.participant_table else People()

    @property
    def table_notes(self) -> list[str]:
        return self.participant_table.notes(self.subjects) if self.participant_table else []

    def with_table(self, table: ParticipantTable | None) -> Dataset:
        """Raises `InputError` if the table has nobody of these trials."""
        if table:
            table.matched(self.subjects)
        return self.with_same_trials(participant_table=table)

    def with_same_trials(self, **changes: Any) -> Dataset:
        """A copy that need not sort them into cells again."""
        changed = replace(self, **changes)
        vars(changed).update(_arrangement=self._arrangement, with_slow=self.with_slow)
        return changed

    def reasons(self) -> dict[str, int]:
        """The input's rows by what became of them, the used ones first."""
        counts = self.ledger.groupby("reason", sort=False, observed=True)["trials"].sum()
        return {USED: len(self.trials)} | {str(k): int(n) for k, n in counts.items() if k != USED and n}

    def dumps(self) -> bytes:
        """A zip of `to_files` with the input's rows, as the service stores an analysis's input."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, data in self.to_files(rows=True).items():
                archive.writestr(name, data)
        # The reading is over, and Arrow would keep its working memory for as long as the service runs.
        pa.default_memory_pool().release_unused()
        return buffer.getvalue()

    @classmethod
    def loads(cls, data: bytes) -> Dataset:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return cls.from_files({name: archive.read(name) for name in archive.namelist()})

    def to_files(self, *, rows: bool = False) -> dict[str, bytes]:
        """The dataset in open formats. Removed rows are left out unless `rows` asks for them."""
        about = {
            "unit": self.unit,
            "rules": self.rules,
            "tasks": self.tasks,
            "sources": [asdict(source) for source in self.sources],
            "notes": self.notes,
            "factors": self.factors,
            "participant_table": self.participant_table and self.participant_table.model_dump(),
        }
        files = {
            "dataset.json": json.dumps(about, indent=2).encode(),
            "design.json": self.design.dumps().encode(),
            "trials.parquet": parquet.dumps(pa.Table.from_pandas(self.trials, preserve_index=False)),
            "ledger.parquet": parquet.dumps(pa.Table.from_pandas(self.ledger, preserve_index=False)),
        }
        if self.slow is not None:
            files["slow.parquet"] = parquet.dumps(pa.Table.from_pandas(self.slow, preserve_index=False))
        if rows and self.rows is not None:
            files["rows.parquet"] = self.rows.dumps()
        return files

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Dataset:
        try:
            about = json.loads(files["dataset.json"])
            tables = {
                name: parquet.loads(files[f"{name}.parquet"]).to_pandas()
                for name in ("trials", "ledger", *(["slow"] if "slow.parquet" in files else []))
            }
            if "tasks" not in about:
                tables = first_datasets.upgraded(tables["trials"], tables["ledger"])
            if "trial" not in tables["trials"]:
                tables = first_datasets.numbered(tables)
            return cls(
                tables["trials"],
                about["unit"],
                about["rules"],
                Design.load(files["design.json"]),
                tuple(Source(**source) for source in about["sources"]),
                tables["ledger"],
                tuple(about["notes"]),
                Rows.loads(files["rows.parquet"]) if "rows.parquet" in files else None,
                about.get("tasks", {}),
                tables.get("slow"),
                about.get("factors", {}),
                ParticipantTable(**table) if (table := about.get("participant_table")) else None,
            )
        except (KeyError, TypeError, ValueError, OSError) as error:
            raise InputError(f"The stored trials are damaged: {error}") from error
