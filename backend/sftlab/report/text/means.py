"""Mean RT and accuracy in words."""

from collections.abc import Iterator, Mapping, Sequence

from sftlab.analysis.participant.comparisons import CELL, CHANNELS, SESSION, trade_offs
from sftlab.analysis.records.findings import Finding
from sftlab.analysis.records.study import Anova, Means, Outcome, SubgroupMeans
from sftlab.analysis.result import Result
from sftlab.analysis.views.means import means_of
from sftlab.report.text import notation as w
from sftlab.report.text import sentences
from sftlab.report.text.labels import Statement
from sftlab.report.text.names import Names
from sftlab.report.text.references import cite
from sftlab.report.text.remarks import said

TITLE = "Mean RT and accuracy"
OUTCOMES: dict[Outcome, str] = {"rt": "Mean RT", "accuracy": "Accuracy"}

_OF_INTEREST = ((CHANNELS[0],), (CHANNELS[1],), CHANNELS, (CELL,))
"""These are reported with their tests even if they are not significant."""


def _anova(title: str, found: Anova, alpha: float, names: Names) -> Iterator[str]:
    shown = [each for each in found.terms if each.test.p_value < alpha]
    if shown:
        yield (
            f"{title} depended on "
            f"{'; '.join(f'{names.term(each.term)}, {w.f_test(each.test)}' for each in shown)}."
        )
    if others := [each for each in found.terms if each not in shown and each.term in _OF_INTEREST]:
        tests = "; ".join(f"{names.term(each.term)}, {w.f_test(each.test)}" for each in others)
        yield f"{'It' if shown else title} did not depend significantly on {tests}."
    yield from said(found.remarks)


def trade_off(found: Mapping[Outcome, Means], alpha: float, names: Names) -> str:
    if pairs := trade_offs(found, alpha):
        cells = w.listing(f"{names.cell(first)} than in {names.cell(second)}" for first, second in pairs)
        return f"Speed was traded for accuracy: responses were faster and less accurate in {cells}."
    if not found["accuracy"].comparisons:
        return ""
    return "No planned comparison showed a cell to be both faster and less accurate than another."


def _faster(found: Means, alpha: float, names: Names) -> str:
    if not found.comparisons:
        return ""
    faster = w.listing(
        " than in ".join(
            map(names.cell, (each.first, each.second) if each.difference < 0 else (each.second, each.first))
        )
        for each in found.comparisons
        if each.p_value < alpha
    )
    return (
        f"responses were significantly faster in {faster}" if faster else "no mean RTs differed significantly"
    )


def _comparisons(found: Means, alpha: float, names: Names, levels: Sequence[SubgroupMeans] = ()) -> str:
    """Those of the `levels` stand in place of everyone's, in which opposite effects would cancel."""
    whom: dict[str, list[str]] = {}
    for each in levels:
        whom.setdefault(_faster(each.means["rt"], alpha, names), []).append(w.subgroup(each.subgroup))
    said = {text: f" for {w.listing(own)}" for text, own in whom.items() if text} or {
        _faster(found, alpha, names): ""
    }
    return " ".join(f"In planned comparisons{own}, {text}." for text, own in said.items() if text)


def described(
    found: Mapping[Outcome, Means], alpha: float, names: Names, levels: Sequence[SubgroupMeans] = ()
) -> str:
    rt, accuracy = (
        list(_anova(title, table, alpha, names)) if (table := found[name].anova) else []
        for name, title in OUTCOMES.items()
    )
    parts = [*rt, _comparisons(found["rt"], alpha, names, levels), *accuracy, trade_off(found, alpha, names)]
    return " ".join(dict.fromkeys(filter(None, parts)))


def statement(found: Mapping[Outcome, Means], alpha: float, names: Names) -> Statement:
    """The answer names the effects, and leaves their tests to the table."""
    terms = found["rt"].anova.terms if found["rt"].anova else []
    shown = [names.term(each.term) for each in terms if each.test.p_value < alpha]
    answer = f"Mean RT depends on {w.listing(shown)}." if shown else "Mean RT shows no significant effect."
    if not terms:
        answer = (
            _comparisons(found["rt"], alpha, names)
            or "Mean RT was not tested: there are no cells to compare."
        )
    remarks = said(found["rt"].anova.remarks) if found["rt"].anova else []
    tone = "problem" if trade_offs(found, alpha) else "clear"
    return Statement(TITLE, tone, answer, " ".join(filter(None, [trade_off(found, alpha, names), *remarks])))  # type: ignore[arg-type]


def results(result: Result, people: list[Finding], brief: bool) -> str:
    """The group's tests, or those of a lone participant, and who traded speed for accuracy."""
    alpha, found = result.options.alpha, result.study.means.get(people[0].condition)
    names = Names.of(result.dataset)
    if not found:
        own = ((each.subject, described(means_of(result, *each.key), alpha, names)) for each in people)
        alone = not result.study.means and len(people) <= 2
        return " ".join(
            f"Participant {name}. " * (len(people) > 1) + text for name, text in own if text and alone
        )
    traded = [
        each
        for each in people
        if not result.is_large and each.accuracy < 1 and trade_offs(means_of(result, *each.key), alpha)
    ]
    individuals = f" Taken one by one, {sentences.names(traded)} traded speed for accuracy." * bool(traded)
    levels = [each for each in result.study.subgroup_means if each.condition == people[0].condition]
    return (
        str(statement(found, alpha, names)) if brief else described(found, alpha, names, levels)
    ) + individuals


def method(result: Result) -> Iterator[str]:
    groups = [each for own in result.study.means.values() for each in own.values()]
    # The write-up of a large study is about its groups, and each participant's tests would take long.
    people = [
        each
        for key in result.dataset.groups
        if not result.is_large
        for each in means_of(result, *key).values()
    ]
    tables = [each.anova for each in people or groups if each.anova]
    if not tables:
        return
    names = {name for table in tables for each in table.terms for name in each.term}
    words = {CHANNELS[0]: "the two channels' saliences", CELL: "cell", SESSION: "session"}
    measured = (
        "correct RTs and accuracy" if any(f.accuracy < 1 for f in result.findings.participants) else "RTs"
    )
    factors = w.listing(text for name, text in words.items() if name in names)
    over = f"with Type III sums of squares over {factors}"
    if people:
        yield f"Each participant's {measured}, as recorded, entered an analysis of variance {over}."
    if any(each.anova for each in groups):
        corrected = any(t.test.df % 1 > 1e-6 for each in groups if each.anova for t in each.anova.terms)
        yield (
            ("Their cell means" if people else f"The cell means of {measured}, as recorded,")
            + " entered a repeated-measures analysis for each condition"
            + f", {over}" * (not people)
            + ", with the participant table's columns" * bool(result.dataset.participant_table)
            + "."
            + f" Its degrees of freedom were corrected for sphericity {cite('greenhouse1959')}." * corrected
            + f" Each group had its own covariance {cite('brunner1997')}."
            * any(each.anova.own_spreads for each in groups if each.anova and result.dataset.people.factors)
        )
    kinds = (("Welch's t tests for each participant", people), ("paired t tests for the group", groups))
    if tests := [name for name, found in kinds if any(each.comparisons for each in found)]:
        yield (
            f"Planned comparisons between cells were {', and '.join(tests)}, with Holm's correction "
            f"{cite('holm1979')}."
        )
