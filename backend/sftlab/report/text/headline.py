"""A study's question and its answer, for the first screen and the first paragraph."""

from collections.abc import Iterator
from typing import NamedTuple

from sftlab.analysis.records.answers import Question
from sftlab.analysis.records.findings import Finding, GroupFinding, by_condition
from sftlab.analysis.records.study import Subgroup
from sftlab.analysis.result import Result
from sftlab.report.text import labels
from sftlab.report.text import notation as w
from sftlab.report.text.names import Names
from sftlab.report.text.subgroups import level_of


class Unit(NamedTuple):
    """Those of whom one thing is said: a condition, or a level of the participant table in it.

    `whom` is empty if it is the only one.
    """

    whom: str
    condition: str
    subgroup: Subgroup
    people: list[Finding]
    group: GroupFinding | None


def units(result: Result) -> list[Unit]:
    """The levels of the table's first factor replace everyone, if they have results of their own."""
    groups = {(each.condition, each.subgroup): each for each in result.findings.populations}
    known = [each.subgroup for each in result.findings.subgroups if each.architecture or each.capacity]
    known += [each.subgroup for each in result.study.race if each.subgroup.factor]
    levels = list(dict.fromkeys(each for each in known if each.factor == known[0].factor))
    found = []
    for condition, people in by_condition(result.findings.participants).items():
        where = f"in condition {condition}" * (len(result.dataset.conditions) > 1)
        for level in levels if levels[1:] else [Subgroup()]:
            whom = " ".join(filter(None, [level.factor and f"for {level_of(level, levels)}", where]))
            own = (
                [result.finding(*key) for key in result.members(condition, level)] if level.factor else people
            )
            found += [Unit(whom, condition, level, own, groups.get((condition, level)))] * bool(own)
    return found


def is_about_race(result: Result) -> bool:
    """A study with one salience has no SIC, and the race model is its first question."""
    return bool(result.racers) and not any(
        term.function == "sic" for key in result.racers for term in result.terms(*key)
    )


def questions(result: Result) -> list[Question]:
    """Those that are answered, the main one first."""
    given = {question for own in result.answers.values() for question in own}
    first: list[Question] = (
        ["miller"] if is_about_race(result) else ["architecture"] * ("architecture" in given)
    )
    return first + ["capacity"] * ("capacity" in given)


def question(result: Result) -> str:
    """As it follows "We asked". It is empty if none is answered."""
    names, asked = Names.of(result.dataset), questions(result)
    both = w.listing(names.channels) if names.are_given else "the channels"
    words = {
        "architecture": f"whether {both} are processed serially, in parallel or coactively",
        "miller": f"whether {both} together are answered sooner than a race between them allows",
        "capacity": "at what capacity"
        if "architecture" in asked
        else f"at what capacity {'they' if asked[1:] else both} are processed",
    }
    columns = w.listing(result.dataset.people.columns)
    return ", and ".join(words[each] for each in asked) + f", as a function of {columns}" * bool(
        columns and asked
    )


def _of_group(result: Result, unit: Unit, asked: Question) -> str | None:
    """The group's own verdict."""
    group = unit.group or GroupFinding(condition=unit.condition, subgroup=unit.subgroup, participants=0)
    answer = result.answers_of(group).get(asked)
    return labels.label(asked, answer).word if answer else None


def counts(result: Result, unit: Unit, asked: Question, named: bool = False) -> str:
    own = ((each.subject, result.answers[each.key].get(asked)) for each in unit.people)
    words = [(name, labels.label(asked, answer).word) for name, answer in own if answer]
    return w.tally(words, named) if words else ""


def verdict(result: Result, unit: Unit, asked: Question) -> str:
    """The group's in a word or two, or without one the participants'."""
    return _of_group(result, unit, asked) or counts(result, unit, asked).removesuffix(
        " for the one participant"
    )


class Line(NamedTuple):
    whom: str
    verdict: str
    size: str


def size(result: Result, unit: Unit, asked: Question) -> str:
    """The number that stands beside a verdict."""
    group, alone = unit.group, unit.people[0] if len(unit.people) == 1 else None
    if asked == "capacity":
        value = alone.capacity_summary if alone else group and group.capacity and group.capacity.mean
        return f"C = {w.estimate(value)}" if value else ""
    if asked == "architecture":
        own = alone.architecture if alone else group and group.architecture
        chance = own.weights.get(own.named) if own and own.named and result.findings.rule else None
        return f"P {w.equals(w.probability(chance))}" if chance else ""
    test = result.study.race_of(unit.condition, unit.subgroup)
    return (
        f"tmax = {w.number(test.tmax)}, {w.tested(test.p_corrected)}"
        if test and test.least_p < result.options.alpha
        else ""
    )


def lines(result: Result, asked: Question, most: int = 4) -> Iterator[Line]:
    """One for each unit. With more than the `most`, those that have the same verdict share one."""
    found = [(unit, said) for unit in units(result) if (said := verdict(result, unit, asked))]
    if len(found) <= most:
        for unit, said in found:
            beside = counts if said == "mixed" and len(unit.people) > 1 else size
            yield Line(unit.whom, said, beside(result, unit, asked))
        return
    alike: dict[tuple[str, str], list[str]] = {}
    for unit, said in found:
        alike.setdefault((unit.whom.removesuffix(f"in condition {unit.condition}"), said), []).append(
            unit.condition
        )
    if len(alike) > 1 and len({said for _, said in alike}) == 1 == len(result.dataset.conditions):
        alike = {(f"for {w.listing(level.removeprefix('for ') for level, _ in alike)}", found[0][1]): []}
    for (level, said), conditions in alike.items():
        where = f"in {w.conditions(conditions, result.dataset.conditions)}" * (
            len(result.dataset.conditions) > 1
        )
        yield Line(f"{level}{where}", said, "")


_FRAMES: dict[Question, str] = {
    "architecture": "The architecture was",
    "capacity": "Capacity was",
    "miller": "Miller's bound was",
}


def answer_to(result: Result, asked: Question) -> str:
    clauses = [
        f"{each.verdict.replace('no violation shown', 'not shown to be violated')} {each.whom}".strip()
        for each in lines(result, asked, most=1)
    ]
    is_long = any("," in each or " and " in each for each in clauses)
    return f"{_FRAMES[asked]} {'; '.join(clauses) if is_long else w.listing(clauses)}." * bool(clauses)


def summary(result: Result) -> str:
    answers = [answer_to(result, asked) for asked in questions(result)]
    return " ".join([f"We asked {question(result)}.", *answers]) * bool(answers)
