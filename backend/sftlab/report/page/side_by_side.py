"""Two analyses compared: the settings and the verdicts that differ."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from urllib.parse import urlencode

from markupsafe import Markup

from sftlab.analysis.participant.verdicts import bounds
from sftlab.analysis.result import Result
from sftlab.core.keys import Key
from sftlab.data.conditions import natural
from sftlab.data.dataset import USED
from sftlab.errors import InputError
from sftlab.report import figures, markup
from sftlab.report.drawing.figure import Figure, with_common_x, with_common_y
from sftlab.report.figures.curves import Setting
from sftlab.report.text import notation as w
from sftlab.report.text import sentences
from sftlab.report.text.labels import QUESTIONS, Verdicts, group_verdicts, verdicts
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
    def summary(self) -> list[str]:
        return sentences.summary(self.result)[len(self.warnings) :]


@dataclass(frozen=True)
class Pair:
    """The verdicts in the first and the second analysis; None for one that lacks this participant."""

    subject: str
    condition: str
    first: Verdicts | None
    second: Verdicts | None

    @property
    def in_both(self) -> bool:
        return self.first is not None and self.second is not None

    @property
    def differs(self) -> bool:
        """A verdict that only one of them gives differs too."""
        return self.first != self.second


def _settings(result: Result) -> dict[str, str]:
    counts, people = result.dataset.reasons(), result.dataset.people
    rules = (f"{name}: {rule.upper() if rule else 'none'}" for name, rule in result.dataset.rules.items())
    return {
        **{
            w.capital(name.replace("_", " ")): str(value)
            for name, value in result.options.model_dump().items()
        },
        "Stopping rules": ", ".join(rules),
        "Tasks": ", ".join(
            f"{name}: {result.dataset.task(name) or 'none'}" for name in result.dataset.conditions
        ),
        "Participant table": ", ".join([*people.factors, *people.covariates]) or "none",
        "Time unit": result.dataset.unit,
        "Trials analysed": w.count(counts.pop(USED)),
        **{f"Removed: {reason}": w.count(n) for reason, n in counts.items()},
        "Checksum of the trials": result.provenance.input_sha256[:12],
        "sftlab version": result.provenance.versions.get("sftlab", ""),
    }


def settings(first: Result, second: Result) -> dict[str, tuple[str, str]]:
    """Those that differ."""
    a, b = _settings(first), _settings(second)
    return {
        name: (a.get(name, w.MISSING), b.get(name, w.MISSING)) for name in a | b if a.get(name) != b.get(name)
    }


def _paired(a: Mapping[Key, Verdicts], b: Mapping[Key, Verdicts]) -> list[Pair]:
    return [Pair(*key, a.get(key), b.get(key)) for key in {**a, **b}]


def _leaves_miller_unjudged(result: Result) -> bool:
    """Whether it has no Bayesian verdict on the bound, even where there are the cells for one."""
    unjudged = (found for found in result.findings.participants if found.miller is None and found.converged)
    return result.posterior is None or any(
        "bound_or_upper" in bounds.names(result.observed(*each.key)) for each in unjudged
    )


def pairs(first: Result, second: Result) -> list[Pair]:
    """Everyone who is in either analysis."""
    sides = [verdicts(result) for result in (first, second)]
    if any(map(_leaves_miller_unjudged, (first, second))):
        sides = [{key: own._replace(miller=None) for key, own in side.items()} for side in sides]
    return _paired(*sides)


def _of_groups(result: Result) -> dict[Key, Verdicts]:
    found = {group.condition: group_verdicts(group) for group in result.findings.groups}
    return {Key("The group", name): found.get(name, Verdicts()) for name in result.dataset.conditions}


def group_pairs(first: Result, second: Result) -> list[Pair]:
    """Each condition for which either analysis has a verdict on the group."""
    return [
        pair
        for pair in _paired(*map(_of_groups, (first, second)))
        if any(pair.first or ()) or any(pair.second or ())
    ]


def figure(own: Result, other: Result, name: str, view: View) -> Figure:
    """A figure of `own` in the unit, colours and ranges that the same figure of `other` gets."""
    try:
        keys = {*view.keys(own), *view.keys(other)}
    except InputError:
        return figures.build(own, name, view)
    unit = own.dataset.unit if own.dataset.unit == other.dataset.unit else "ms"
    setting = Setting(unit, sorted(keys, key=lambda key: (natural(key.condition), natural(key.subject))))
    drawn = figures.build(own, name, view, setting)
    try:
        theirs = figures.build(other, name, view, setting).panels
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
        questions={i: title for i, title in enumerate(QUESTIONS) if any(own[i] for own in given)},
        sets=sets,
        settings=settings(first.result, second.result),
        catalogue=catalogue,
    )
