"""How a figure of the group divides its participants."""

from collections import Counter
from collections.abc import Mapping

from sftlab.analysis.records.study import MIN_PARTICIPANTS
from sftlab.analysis.result import Result
from sftlab.core.keys import Key
from sftlab.data.conditions import natural
from sftlab.errors import InputError
from sftlab.report.view import View

NONE = "none"

Split = dict[str, dict[str, list[Key]]]
"""The participants of each level, in each panel."""


def factors(result: Result) -> list[str]:
    """Those of the participant table, then those of the conditions."""
    levels = [each.levels for each in result.dataset.conditions.values()]
    varying = (name for name in levels[0] if len({own[name] for own in levels}) > 1)
    return list(dict.fromkeys([*result.dataset.people.factors, *varying]))


def offered(result: Result) -> list[str]:
    """Those at one of whose levels there are enough people for a population's curve."""
    dataset = result.dataset

    def most(levels: Mapping[str, str]) -> int:
        known = ((key.condition, levels[key.subject]) for key in dataset.groups if key.subject in levels)
        return max(Counter(known).values(), default=0)

    small = {name for name, own in dataset.people.factors.items() if most(own) < MIN_PARTICIPANTS}
    return [name for name in factors(result) if name not in small]


def split(result: Result, view: View) -> Split:
    """A panel for each condition, or if the factor is one of theirs, for each level of the others."""
    dataset, known = result.dataset, factors(result)
    if (by := view.by or next(iter(offered(result)), NONE)) not in (*known, NONE):
        raise InputError(f"This analysis has no factor {by!r}. Choose from {', '.join([*known, NONE])}.")
    found: Split = {}
    between = dataset.people.factors.get(by)
    for key in sorted(view.keys(result), key=lambda key: natural((between or {}).get(key.subject, ""))):
        levels = dataset.conditions[key.condition].levels
        if between is None and by in levels:
            others = ", ".join(
                f"{name} {level}" for name, level in levels.items() if name != by and name in known
            )
            found.setdefault(others, {}).setdefault(f"{by} {levels[by]}", []).append(key)
        elif between is None or key.subject in between:
            title = key.condition * (len(dataset.conditions) > 1)
            found.setdefault(title, {}).setdefault(between[key.subject] if between else "", []).append(key)
    return found


def apart(found: Split) -> dict[str, list[Key]]:
    """A panel for each level too."""
    return {
        ", ".join(filter(None, (title, level))): keys
        for title, own in found.items()
        for level, keys in own.items()
    }
