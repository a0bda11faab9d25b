"""Two analyses compared: the settings and the verdicts that differ."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from urllib.parse import urlencode

import pandas as pd
from markupsafe import Markup

from sftlab.analysis.options import NO_MODEL
from sftlab.analysis.participant.verdicts import bounds
from sftlab.analysis.records.answers import Answers, changes
from sftlab.analysis.result import Result
from sftlab.core.keys import Key
from sftlab.data.conditions import natural
from sftlab.data.dataset import USED
from sftlab.errors import InputError
from sftlab.report import figures, markup
from sftlab.report.drawing.figure import Figure, with_common_x, with_common_y
from sftlab.report.drawing.units import in_ms
from sftlab.report.text import notation as w
from sftlab.report.text import sentences
from sftlab.report.text.labels import TITLES, Verdicts
from sftlab.report.text.remarks import said
from sftlab.report.view import View


@dataclass(frozen=True)
class Side:
    name: str
    analysis_id: str
    result: Result

    @property
    def warnings(self) -> list[str]:
        return said(self.result.findings.cautions)

    @property
    def is_unfinished(self) -> bool:
        return self.result.posterior is None and self.result.options.model != NO_MODEL

    @property
    def summary(self) -> list[str]:
        return sentences.summary(self.result)[len(self.warnings) :]


@dataclass(frozen=True)
class Pair:
    """The verdicts in the first and the second analysis; None for one that lacks this participant."""

    subject: str
    condition: str
    before: Answers | None
    after: Answers | None

    @property
    def first(self) -> Verdicts | None:
        return None if self.before is None else Verdicts.of(self.before)

    @property
    def second(self) -> Verdicts | None:
        return None if self.after is None else Verdicts.of(self.after)

    @property
    def in_both(self) -> bool:
        return self.before is not None and self.after is not None

    @property
    def differs(self) -> bool:
        return not self.in_both or bool(changes(self.before or {}, self.after or {}))


def _flattened(value: object, path: str) -> Iterator[tuple[str, str]]:
    """Every entry of a record by its path, so that no key can be missed."""
    if isinstance(value, dict):
        for key, own in value.items():
            yield from _flattened(own, f"{path}.{key}")
    elif isinstance(value, list) and any(isinstance(each, dict) for each in value):
        yield from _flattened(dict(enumerate(value, 1)), path)
    elif value not in (None, []):
        yield path, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _settings(result: Result) -> dict[str, str]:
    dataset, counts, table = result.dataset, result.dataset.reasons(), result.dataset.participant_table
    ordered = dataset.trials[["subject", "condition", "rt", "session", "trial"]]
    return {
        "Verdicts from": "the posterior" if result.posterior else "the classical tests",
        **{
            w.capital(name.replace("_", " ")): str(value)
            for name, value in result.options.model_dump().items()
        },
        **{
            f"Design: {path[1:]}": value
            for path, value in _flattened(dataset.design.model_dump(mode="json"), "")
        },
        "Participant table": ", ".join(dataset.people.columns) or "none",
        "Checksum of the participant table": _checksum(table.model_dump_json().encode())
        if table
        else w.MISSING,
        "Trials analysed": w.count(counts.pop(USED)),
        **{f"Removed: {reason}": w.count(n) for reason, n in counts.items()},
        "Checksum of the trials": result.provenance.input_sha256[:12],
        "Checksum of their sessions and order": _checksum(
            pd.util.hash_pandas_object(ordered, index=False).to_numpy().tobytes()
        ),
        "sftlab version": result.provenance.versions.get("sftlab", ""),
    }


def settings(first: Result, second: Result) -> dict[str, tuple[str, str]]:
    """Those that differ."""
    a, b = _settings(first), _settings(second)
    return {
        name: (a.get(name, w.MISSING), b.get(name, w.MISSING)) for name in a | b if a.get(name) != b.get(name)
    }


def _paired(a: Mapping[Key, Answers], b: Mapping[Key, Answers]) -> list[Pair]:
    return [Pair(*key, a.get(key), b.get(key)) for key in {**a, **b}]


def _leaves_miller_unjudged(result: Result) -> bool:
    """Whether it has no Bayesian verdict on the bound, even where there are the cells for one."""
    unjudged = (found for found in result.findings.participants if found.miller is None and found.converged)
    return result.posterior is None or any(
        "bound_or_upper" in bounds.names(result.observed(*each.key)) for each in unjudged
    )


def pairs(first: Result, second: Result) -> list[Pair]:
    """Everyone who is in either analysis."""
    sides = [first.answers, second.answers]
    if any(map(_leaves_miller_unjudged, (first, second))):
        sides = [
            {key: {q: each for q, each in own.items() if q != "miller"} for key, own in side.items()}
            for side in sides
        ]
    return _paired(*sides)


def _of_groups(result: Result) -> dict[Key, Answers]:
    found = {group.condition: result.answers_of(group) for group in result.findings.groups}
    return {Key("The group", name): found.get(name, {}) for name in result.dataset.conditions}


def group_pairs(first: Result, second: Result) -> list[Pair]:
    """Each condition for which either analysis has a verdict on the group."""
    return [pair for pair in _paired(*map(_of_groups, (first, second))) if pair.before or pair.after]


def figure(own: Result, other: Result, name: str, view: View) -> Figure:
    """A figure of `own` in the unit, colours and ranges that the same figure of `other` gets."""
    try:
        keys = {*view.keys(own), *view.keys(other)}
    except InputError:
        return figures.build(own, name, view)
    order = sorted(keys, key=lambda key: (natural(key.condition), natural(key.subject)))

    def built(result: Result) -> Figure:
        found = figures.build(result, name, view, order)
        return found if own.dataset.unit == other.dataset.unit else in_ms(found)

    drawn = built(own)
    try:
        theirs = built(other).panels
    except InputError:
        return drawn
    alone = len(drawn.panels) == len(theirs) == 1
    panels = [
        with_common_x(
            with_common_y([panel, *(each for each in theirs if alone or each.title == panel.title)])
        )[0]
        for panel in drawn.panels
    ]
    return replace(drawn, panels=panels)


def render(first: Side, second: Side, manual: str | None = None) -> Markup:
    compared = pairs(first.result, second.result)
    sets = {
        f"{pair.subject}, {pair.condition}": urlencode({"subject": pair.subject, "condition": pair.condition})
        for pair in compared
        if pair.in_both
    }
    for condition in dict.fromkeys(pair.condition for pair in compared):
        sets[f"Everyone in {condition}"] = urlencode({"condition": condition, "overlay": "true"})
    groups, catalogue = (
        group_pairs(first.result, second.result),
        figures.of_anyone(first.result, figures.RECIPES),
    )
    for section, titles in figures.of_anyone(second.result, figures.RECIPES).items():
        catalogue.setdefault(section, {}).update(titles)
    given = [own for pair in compared + groups for own in (pair.first, pair.second) if own]
    return markup.render(
        "result/side_by_side.html",
        manual,
        sides=(first, second),
        pairs=compared,
        groups=groups,
        questions={i: title for i, title in enumerate(TITLES.values()) if any(own[i] for own in given)},
        sets=sets,
        settings=settings(first.result, second.result),
        catalogue=catalogue,
    )
