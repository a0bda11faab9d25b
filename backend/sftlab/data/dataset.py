"""Checked trials, ready to analyse."""

import io
import json
import re
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from sftlab.core.cells import Cell, Cells, Rule, Sample
from sftlab.core.keys import Key
from sftlab.core.tasks import Task
from sftlab.data import first_datasets, parquet
from sftlab.data.design import PER_SECOND, Design, Unit
from sftlab.data.rows import Rows, Source
from sftlab.errors import InputError

__all__ = ["PER_SECOND", "USED", "Dataset", "Source", "Unit", "natural"]

USED = "used"
LEDGER_COLUMNS = ["subject", "condition", "cell", "reason", "trials"]


def natural(name: str) -> tuple[list[tuple[int, str]], str]:
    """A sort key under which S2 comes before S10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [(len(p.lstrip("0")), p.lstrip("0")) if i % 2 else (0, p) for i, p in enumerate(parts)], name


def _cells(trials: pd.DataFrame) -> dict[Key, Cells]:
    keys = ["subject", "condition", *(name for name in trials if name.startswith("channel"))]
    columns = [trials[name].to_numpy() for name in ("rt", "correct", "timeout", "session")]
    number = trials.groupby(keys, observed=True, sort=False).ngroup().to_numpy()
    order = np.argsort(number, kind="stable")
    starts = np.flatnonzero(np.diff(number[order], prepend=-1))
    labels = trials[keys].iloc[order[starts]].itertuples(index=False)
    found: dict[Key, dict[Cell, Sample]] = {}
    for (subject, condition, *cell), rows in zip(labels, np.split(order, starts)[1:], strict=True):
        sample = Sample.of(*(column[rows] for column in columns))
        found.setdefault(Key(subject, condition), {})[tuple(map(int, cell))] = sample
    ordered = sorted(found, key=lambda key: (natural(key.subject), natural(key.condition)))
    return {key: dict(sorted(found[key].items())) for key in ordered}


@dataclass(frozen=True)
class Dataset:
    """`trials` has the columns subject, condition, rt, correct, timeout, channel1, channel2 ... and session.

    `rt` is in `unit`. `ledger` counts every input row, by cell, as used or under the reason for its removal.
    `rows` holds the design's columns of every input row, so that they can be read with another design.
    `slow` has, as censored, the trials that the design removes for being slow: no verdict may ignore them.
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

    @cached_property
    def groups(self) -> dict[Key, Cells]:
        """The cells of each participant in each condition, in an order that does not depend on the rows'."""
        return _cells(self.trials)

    @cached_property
    def with_slow(self) -> dict[Key, Cells]:
        """`groups` with the `slow` trials back in, as censored."""
        return self.groups if self.slow is None else _cells(pd.concat([self.trials, self.slow]))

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
        return buffer.getvalue()

    @classmethod
    def loads(cls, data: bytes) -> "Dataset":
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
    def from_files(cls, files: Mapping[str, bytes]) -> "Dataset":
        try:
            about = json.loads(files["dataset.json"])
            tables = {
                name: parquet.loads(files[f"{name}.parquet"]).to_pandas()
                for name in ("trials", "ledger", *(["slow"] if "slow.parquet" in files else []))
            }
            if "tasks" not in about:
                tables = first_datasets.upgraded(tables["trials"], tables["ledger"])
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
            )
        except (KeyError, TypeError, ValueError, OSError) as error:
            raise InputError(f"The stored trials are damaged: {error}") from error
