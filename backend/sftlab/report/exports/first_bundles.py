"""Version 1 of the bundle, which kept tests under their names and remarks as sentences."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from sftlab.analysis.classical.records import MAIN, MIC, Z_NAMES, Statistic
from sftlab.data.dataset import Dataset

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


def upgraded(
    record: dict[str, Any], dataset: Dataset, table: Callable[[str], pd.DataFrame]
) -> dict[str, Any]:
    """The contents of today's `result.json`, with every number and verdict as it was stored."""
    findings = record["findings"]
    findings["cautions"] = _verbatim(*findings["warnings"])
    for found in findings["participants"]:
        found |= {"cautions": _verbatim(*found["warnings"]), "omissions": _verbatim(*found["notes"])}
    people = {
        (row["subject"], row["condition"]): row
        | {
            "rule": dataset.rules.get(row["condition"]),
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
    return record | {"classical": classical | {"alpha": record["options"]["alpha"]}}
