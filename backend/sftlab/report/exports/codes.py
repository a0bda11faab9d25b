"""Codes in place of participants' names that were taken from the names of files, folders or sheets."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
from pydantic import BaseModel

from sftlab.analysis.remarks import Verbatim
from sftlab.analysis.result import Result
from sftlab.core.keys import CellKey, Key
from sftlab.data.dataset import Dataset
from sftlab.data.design import PLACES

_NUMBERED = re.compile(r"(\D{0,12}?)\d+[a-z]?", re.IGNORECASE)
_USUAL = re.compile(r"(s|p|pp|vp|id|sub|subj|subject|participant|obs)?[\W_]?", re.IGNORECASE)


def _are_codes(names: list[str]) -> bool:
    """Numbers are, after a word that everyone shares or that labs use for it."""
    found = list(map(_NUMBERED.fullmatch, names))
    starts = {each[1].casefold() for each in found if each}
    return all(found) and ((len(starts) == 1 and len(names) > 2) or all(map(_USUAL.fullmatch, starts)))


def codes(dataset: Dataset) -> dict[str, str]:
    """By name. There are none if the names are in the data, were typed in the design, or are codes
    already."""
    source = dataset.design.participant
    if not source or not set(source.columns) & set(PLACES):
        return {}
    taken = [
        name
        for name in dataset.subjects
        if name not in {new for old, new in source.values.items() if old != new}
    ]
    return {} if _are_codes(taken) else {name: f"P{i}" for i, name in enumerate(dataset.subjects, 1)}


def rewritten(record: Any, change: Callable[[Any], Any]) -> Any:
    """A copy in which `change` has been applied to every record and key, from the inside out."""
    if isinstance(record, BaseModel):
        return change(record.model_copy(update={name: rewritten(value, change) for name, value in record}))
    if isinstance(record, Key | CellKey):
        return change(record)
    if type(record) in (list, tuple) and not isinstance(next(iter(record), None), float):
        return type(record)(rewritten(each, change) for each in record)
    if isinstance(record, dict):
        return {name: rewritten(value, change) for name, value in record.items()}
    return record


def coded(result: Result, names: Mapping[str, str]) -> Result:
    """The same result with these new names for the old ones."""
    quoted = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})(?!\w)")

    def change(record: Any) -> Any:
        if isinstance(record, Key | CellKey):
            return record._replace(subject=names[record.subject])
        if isinstance(record, Verbatim):
            return Verbatim(text=quoted.sub(lambda found: names[found[1]], record.text))
        if hasattr(record, "subjects"):
            return record.model_copy(update={"subjects": [names.get(name, "") for name in record.subjects]})
        return (
            record.model_copy(update={"subject": names[record.subject]})
            if hasattr(record, "subject")
            else record
        )

    def renamed(frame: pd.DataFrame | None) -> Any:
        return (
            None
            if frame is None
            else frame.assign(subject=frame["subject"].map(lambda name: names.get(name, name)))
        )

    dataset, posterior = result.dataset, result.posterior
    if table := dataset.participant_table:
        rows = table.rows_of(dataset.subjects)
        table = table.with_names({table.names[row]: names[name] for name, row in rows.items()})
    frames = {name: renamed(getattr(dataset, name)) for name in ("trials", "slow", "ledger")}
    if posterior:
        failed = None if posterior.failed is None else set(map(change, posterior.failed))
        posterior = replace(posterior, cells=list(map(change, posterior.cells)), failed=failed)
    return replace(
        result,
        dataset=replace(dataset, participant_table=table, **frames),
        posterior=posterior,
        comparison=renamed(result.comparison),
        **{name: rewritten(getattr(result, name), change) for name in ("findings", "classical", "study")},
    )
