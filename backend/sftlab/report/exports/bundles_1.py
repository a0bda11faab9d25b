"""Version 1 of the bundle, which kept tests under their names and remarks as sentences, as version 2."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from sftlab.analysis.records.classical import MAIN, MIC, Z_NAMES, Levels, Statistic
from sftlab.core.tasks import possible_tasks
from sftlab.core.terms import CAPACITY_OF, capacity_pools, stst_pools
from sftlab.data.dataset import Dataset

_ONE_SITTING = 1000
_MAIN = {statistic.name: statistic for statistic in MAIN} | {"mic": MIC}
_FUNCTIONS = {name: function for function, name in Z_NAMES.items()}


def _statistic(name: str) -> Statistic:
    if name in _MAIN:
        return _MAIN[name]
    prefix, test, rest = name.split("_", 2)
    which = {"variant": rest} if rest in ("weighted", "unweighted") else {"salience": rest}
    if rest.endswith(("_weak", "_strong")):
        which["salience"], which["distractor"] = rest.rsplit("_", 1)
    return Statistic.model_validate({"test": "z", "function": _FUNCTIONS[f"{prefix}_{test}"], **which})


def _verbatim(*sentences: str) -> list[dict[str, str]]:
    return [{"kind": "verbatim", "text": text} for text in sentences if text]


def _tests(table: pd.DataFrame) -> list[dict[str, Any]]:
    rows = table.to_dict("records")
    return [
        row | {"statistic": _statistic(row["statistic"]), "remarks": _verbatim(row["note"])} for row in rows
    ]


def _faults(dataset: Dataset) -> Iterator[str]:
    """The faults of release 1.0.0 that these trials are open to."""
    people = {key: set(cells) for key, cells in dataset.groups.items()}
    compared = {key: cells for key, cells in people.items() if capacity_pools(cells) or stst_pools(cells)}
    if any(s.error.mean() > 0.02 for key in compared for s in dataset.groups[key].values()):
        yield "errors"
    if dataset.slow is not None or dataset.trials["timeout"].any():
        yield "limits"
    # That release kept no Session column, so only several files, or a long run of trials, can tell.
    longest = max(sum(len(s.rt) for s in cells.values()) for cells in dataset.groups.values())
    if compared and (len(dataset.sources) > len(people) or longest > _ONE_SITTING):
        yield "sessions"
    if any(
        "conjunction" in possible_tasks(dataset.rules.get(key.condition), own) for key, own in people.items()
    ):
        yield "responses"


def upgraded(
    record: dict[str, Any], dataset: Dataset, table: Callable[[str], pd.DataFrame]
) -> dict[str, Any]:
    """The contents of `result.json`, with every number and verdict as it was stored."""
    findings = record["findings"]
    findings["cautions"] = _verbatim(*findings["warnings"])
    findings["literal"] = True
    if faults := list(_faults(dataset)):
        findings["cautions"].append({"kind": "superseded", "faults": faults})
    for found in findings["participants"]:
        if found["capacity"]:
            found["capacity"]["function"] = CAPACITY_OF[found["rule"]]
        if record["diagnostics"]:
            found["converged"] = record["diagnostics"]["converged"]
        found |= {"cautions": _verbatim(*found["warnings"]), "omissions": _verbatim(*found["notes"])}
    people = {
        (row["subject"], row["condition"]): row
        | {
            "rule": (rule := dataset.rules.get(row["condition"])),
            "capacities": [CAPACITY_OF[rule]] if rule else [],
            "results": [],
            "verdict": {
                "selective_influence": row["selective_influence"] or None,
                "compatible": row["compatible"].split("|") if row["compatible"] else [],
                "capacity": row["capacity"] or None,
            },
        }
        for row in table("classical_summary").fillna("").to_dict("records")
    }
    for row in _tests(table("classical")):
        people[row["subject"], row["condition"]]["results"].append(row)
    classical = {"participants": list(people.values()), "groups": _tests(table("classical_group"))}
    return record | {"classical": classical | {"levels": Levels.of(record["options"]["alpha"])}}
