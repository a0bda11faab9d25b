"""The verdicts for each level of the participant table in words. Where there are any, they lead."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from sftlab.analysis.records.findings import GroupFinding
from sftlab.analysis.records.study import MIN_PARTICIPANTS, Subgroup
from sftlab.report.text import labels
from sftlab.report.text import notation as w
from sftlab.report.text.labels import Statement, VerdictLabel

MOST_DETAILED = 4
"""With more levels than this, their estimates are left to the tables."""


def level_of(subgroup: Subgroup, among: Iterable[Subgroup]) -> str:
    """With its factor, if there is another that it could belong to."""
    alone = len({each.factor for each in among} - {""}) == 1
    return w.level(subgroup.factor, subgroup.level) if alone else w.subgroup(subgroup)


def _level(group: GroupFinding, among: Sequence[GroupFinding]) -> str:
    return level_of(group.subgroup, (each.subgroup for each in among))


def _led(
    overall: Statement,
    groups: Sequence[GroupFinding],
    label: Callable[[GroupFinding], VerdictLabel | None],
    numbers: Callable[[GroupFinding], Iterator[str]],
) -> Statement:
    """Levels with the same verdict share a sentence."""
    if not any(map(label, groups)):
        return overall
    levels: dict[str, list[str]] = {}
    for group in groups:
        lacking = "too few people for a verdict" if group.participants < MIN_PARTICIPANTS else "no verdict"
        levels.setdefault(found.word if (found := label(group)) else lacking, []).append(
            _level(group, groups)
        )
    details = [
        f"For {_level(group, groups)} (n = {group.participants}), {own}."
        for group in groups
        if len(groups) <= MOST_DETAILED and (own := "; ".join(numbers(group)))
    ]
    return replace(
        overall,
        answer=" ".join(f"{w.capital(w.listing(own))}: {word}." for word, own in levels.items()),
        evidence=" ".join(
            [*details, overall.answer.replace("The group's", "Over everyone, the", 1), overall.evidence]
        ),
    )


def on_architecture(overall: Statement, groups: Sequence[GroupFinding], unit: str) -> Statement:
    def numbers(group: GroupFinding) -> Iterator[str]:
        if group.probability is not None:
            yield f"its probability is {w.probability(group.probability)}"
        elif group.architecture and group.architecture.compatible:
            yield f"{w.architectures(group.architecture.compatible)} remain compatible"
        if group.mic:
            yield f"MIC = {w.time(group.mic.mean, unit)}"

    return _led(overall, groups, lambda group: labels.of_group(group).architecture, numbers)


def on_capacity(overall: Statement, groups: Sequence[GroupFinding]) -> Statement:
    def numbers(group: GroupFinding) -> Iterator[str]:
        if group.capacity:
            yield f"average C = {w.estimate(group.capacity.mean)}"

    return _led(overall, groups, lambda group: labels.of_group(group).capacity, numbers)
