"""The named factors that the conditions are made of."""

import numpy as np

from sftlab.data import limits
from sftlab.data.conditions import CONDITION, Factors
from sftlab.data.design import ANY, MAX_FACTORS, PLACES, Design, Label, Text
from sftlab.data.ledger import Ledger
from sftlab.data.mapping import columns
from sftlab.data.rows import Column
from sftlab.errors import Problem
from sftlab.wording import quoted, shortlist


def _tell_apart(factors: Factors, conditions: list[str]) -> bool:
    return len({tuple(own[name] for own in factors.values()) for name in conditions}) == len(conditions)


def _of_columns(ledger: Ledger, source: Label, condition: Column, names: list[str]) -> Factors:
    """A factor for each column, unless a pattern or new names have mixed them up."""
    whole = not source.pattern and not set(source.columns) & set(PLACES)
    found: Factors = {}
    for name in source.columns if whole and 1 < len(source.columns) <= MAX_FACTORS else ():
        column, kept = (
            columns.text(ledger.rows, Text(columns=[name], fill=source.fill)),
            np.flatnonzero(ledger.kept),
        )
        pairs = kept[columns.combine([condition.codes[kept], column.codes[kept]])[1]]
        if len(pairs) == len(names):
            found[name] = {condition.at(row): column.at(row) or "none" for row in pairs}
    if found and _tell_apart(found, names):
        return found
    title = source.columns[0] if whole and len(source.columns) == 1 else CONDITION
    return {title: {name: name for name in names}}


def factors(ledger: Ledger, design: Design, condition: Column, names: list[str]) -> Factors:
    """Each factor's level in each of the conditions with these `names`."""
    found = usual = _of_columns(ledger, design.condition or Label(), condition, names)
    faults = [
        f"The factor {quoted(factor)} has no level for {shortlist(lacking)}."
        for factor, levels in design.factors.items()
        if (lacking := [name for name in names if not levels.get(name, "").strip()])
    ]
    faults += [
        f"A level of {quoted(factor)} is longer than {limits.LEVEL_LENGTH} characters."
        for factor, levels in design.factors.items()
        if max(map(len, levels.values()), default=0) > limits.LEVEL_LENGTH
    ]
    if design.factors and not faults:
        found = {
            factor: {name: own[name].strip() for name in names} for factor, own in design.factors.items()
        }
        if not _tell_apart(found, names):
            faults.append("Two conditions have the same level of every factor.")
    ledger.problems += [
        Problem(cause, "Give each condition its own levels.", setting="factors") for cause in faults
    ]
    if unknown := [name for name in design.share_singles if name not in (ANY, *found)]:
        cause = f"Single targets are to be shared over {shortlist(map(quoted, unknown))}, which is no factor."
        ledger.problems.append(Problem(cause, f"The factors are {shortlist(found)}."))
    return usual if faults else found
