"""The results section, by topic. Each number is also in a table that its topic cites."""

from collections.abc import Callable, Collection, Iterable, Iterator
from math import isnan
from typing import NamedTuple

from sftlab.analysis.participant import null_comparison
from sftlab.analysis.records.classical import D_MINUS, D_PLUS, MIC, Statistic
from sftlab.analysis.records.findings import Finding, by_condition
from sftlab.analysis.result import Result
from sftlab.report.text import (
    agreement,
    bounds,
    classical,
    distractors,
    effects,
    means,
    multisensory,
    race,
    sensitivity,
    sentences,
)
from sftlab.report.text import notation as w
from sftlab.report.text.exhibits import Exhibits, Heading
from sftlab.report.text.names import Names

MAX_DESCRIBED = 4
"""A study of up to this many participants has a paragraph on each."""

MAX_DETAILED = 2
"""With more conditions than this, the tests of each are left to the tables."""

People = list[Finding]


class Topic(NamedTuple):
    """`tables` and `figures` say what each holds, by its name."""

    heading: str
    paragraphs: list[str]
    tables: dict[str, str]
    figures: dict[str, str]


def _is_brief(result: Result) -> bool:
    return len(result.dataset.conditions) > MAX_DETAILED


def _is_described(result: Result) -> bool:
    people = result.findings.participants
    return len({found.subject for found in people}) <= MAX_DESCRIBED and not _is_brief(result)


def _each_condition(result: Result, say: Callable[[Result, People], Iterable[str]]) -> list[str]:
    """Conditions of which the same is said share a paragraph."""
    found: dict[str, list[str]] = {}
    for name, people in by_condition(result.findings.participants).items():
        found.setdefault(" ".join(filter(None, say(result, people))), []).append(name)
    every = list(result.dataset.conditions)
    return [
        f"{w.capital(w.conditions(names, every))}. " * (len(every) > 1) + text
        for text, names in found.items()
        if text
    ]


def _each_participant(result: Result, say: Callable[[Result, Finding], str]) -> Iterator[str]:
    several = len(result.dataset.conditions) > 1
    for found in result.findings.participants if _is_described(result) else ():
        if text := say(result, found):
            yield f"Participant {found.subject}{f', condition {found.condition}' * several}. {text}"


def _verdicts(result: Result, people: People, label: str) -> Iterator[str]:
    if len(people) > 1 or not _is_described(result):
        said = sentences.condition(result, people[0].condition, named=True)
        yield from (str(each) for each in said if each.label == label)


def _unjudged(result: Result, people: People, function: str, names: Collection[str]) -> Iterator[str]:
    lacking = [found for found in people if all(t.function not in names for t in result.terms(*found.key))]
    if 0 < len(lacking) < len(people):
        yield f"There were too few correct responses to estimate {function} for {sentences.names(lacking)}."


def _group_test(result: Result, people: People, statistic: Statistic) -> Iterator[str]:
    unit = result.dataset.unit
    for row in result.classical.groups:
        if (row.condition, row.statistic) == (people[0].condition, statistic) and not isnan(row.t):
            title = "observed MIC" if statistic == MIC else classical.title(statistic)
            title = title if statistic == MIC or title.split()[0].isupper() else title.lower()
            mean = f"{w.number(row.mean, w.in_ms(unit))} ms" if statistic == MIC else w.number(row.mean)
            yield f"The mean {title} was {mean}, t({row.df}) = {w.number(row.t)}, {w.tested(row.p_value)}."


def _coefficient(result: Result, people: People) -> str | None:
    """The capacity coefficient of a condition, unless that is open."""
    names = {name for found in people for name in result.tests[found.key].capacities}
    return names.pop() if len(names) == 1 else None


def _null_model(result: Result, people: People) -> Iterator[str]:
    condition = people[0].condition
    open_task = result.dataset.rule(condition) and not _coefficient(result, people)
    if result.comparison is None or result.comparison["favoured"].isna().any() or open_task:
        return
    table = null_comparison.group(result.comparison)
    for row in table[table["condition"] == condition].itertuples():
        models = ["the full model", f"the unlimited-capacity {row.rule.upper()} null"]
        yield (
            f"{'Summed over participants, ' * (len(people) > 1)}WAIC favoured "
            f"{' over '.join(models if row.favoured == 'full' else models[::-1])}"
            f"{'' if row.clear else ', though not clearly'} (ΔWAIC = {w.number(row.waic_difference, 1)}, SE "
            f"= {w.number(row.waic_se, 1)})."
        )


def _significant(result: Result, people: People) -> Iterator[str]:
    """Who showed what in the classical tests of the SIC and the MIC."""
    said, tested = [], [(found, result.tests[found.key].tests) for found in people]
    for title, statistic, sign in (
        ("D+", D_PLUS, 0),
        ("D−", D_MINUS, 0),
        ("a positive MIC", MIC, 1),
        ("a negative MIC", MIC, -1),
    ):
        own = [(found, tests[statistic]) for found, tests in tested if statistic in tests]
        levels = result.classical.levels
        if who := [found for found, test in own if test.is_significant(levels) and test.value * sign >= 0]:
            said.append(f"{title} for {sentences.some(who, len(own))}")
    if said:
        yield f"The classical tests were significant as follows: {'; '.join(said)}."
    elif any(D_PLUS in tests and not isnan(tests[D_PLUS].p_value) for _, tests in tested):
        yield "No classical test of the SIC or the MIC was significant."


def _architecture(result: Result, people: People) -> Iterator[str]:
    yield from _verdicts(result, people, "Architecture")
    yield from _unjudged(result, people, "the SIC", ["sic"])
    for group in result.findings.subgroups or result.findings.groups:
        whose = f" for {w.subgroup(group.subgroup)}" * bool(group.subgroup.factor)
        for each in group.prevalence if group.condition == people[0].condition else ():
            if each.share.median > 0.5:
                name = w.CANDIDATES[each.architecture]
                yield f"The prevalence of {name}{whose} is {w.estimate(each.share)}."
    yield from _significant(result, people)
    yield from _group_test(result, people, MIC)


def _own_architecture(result: Result, found: Finding) -> str:
    if result.posterior is None:
        verdict = result.tests[found.key].verdict
        return classical.on_architecture(verdict) if verdict.selective_influence else ""
    said = sentences.statements(found, result.dataset.unit, Names.of(result.dataset))
    return " ".join(str(said[topic]) for topic in ("architecture", "influence") if topic in said)


def _capacity(result: Result, people: People) -> Iterator[str]:
    yield from _verdicts(result, people, "Capacity")
    yield from _unjudged(result, people, "capacity", w.COEFFICIENTS)
    if len(people) > 1 and any(found.open_tasks for found in people):
        yield "A verdict is withheld where it depends on the task, which was not declared."
    if judged := _coefficient(result, people):
        yield from _group_test(result, people, Statistic.z(judged))
    if opposed := [found for found in people if agreement.opposed(result, found)]:
        yield f"The capacity z and the average C point in opposite directions for {sentences.names(opposed)}."
        yield agreement.OPPOSED
    yield from _null_model(result, people)


def _own_capacity(result: Result, found: Finding) -> str:
    if result.posterior is None:
        own = result.tests[found.key]
        return classical.on_capacity(own) if own.verdict.capacity or own.verdict.withheld else ""
    return str(sentences.statements(found, result.dataset.unit, Names.of(result.dataset)).get("capacity", ""))


def _race(result: Result, people: People) -> Iterator[str]:
    yield race.results(result, people[0].condition, _is_brief(result))
    yield from bounds.results(result, people)


def _distractors(result: Result, people: People) -> Iterator[str]:
    yield from distractors.results(result, people)
    for statistic in distractors.TESTS:
        yield from _group_test(result, people, statistic)


def _topics(result: Result) -> Iterator[Topic]:
    group = any(len(people) > 1 for people in by_condition(result.findings.participants).values())
    own_tests = {"classical": "each participant's classical statistics"}
    pooled = {"population": "the population's estimates", "classical_group": "the tests over participants"}
    # Nothing is reported whose method the Method does not give.
    ungrouped = any(name not in result.study.means for name in result.dataset.conditions)
    drifted = any(each.allowance != 1 for each in result.findings.populations)
    described = result.findings.method.get("means") != ""
    yield Topic("", _each_condition(result, lambda _, people: sentences.shared_cautions(people)), {}, {})
    yield Topic(
        means.TITLE,
        _each_condition(result, lambda r, people: [means.results(r, people, _is_brief(r))])
        if described
        else [],
        {
            "means" if result.study.means else "cells": "the means",
            "anova_group" if result.study.means else "anova": "the analyses of variance",
            "comparisons_group": "the planned comparisons",
            **({"comparisons": "each participant's comparisons"} if ungrouped else {}),
        },
        {"group_mean_rt" if group else "mean_rt": "mean RT by cell"},
    )
    yield Topic(
        "Architecture",
        [*_each_condition(result, _architecture), *_each_participant(result, _own_architecture)],
        {
            "classical": "each participant's D+, D− and MIC",
            "architecture": "their verdicts",
            "support": "the probability of each architecture"
            if result.findings.rule
            else "the support for each",
            **(
                {"models": "each model's evidence and fit", "predictions": "the best one's predictions"}
                if _is_described(result)
                else {}
            ),
            "no_side": "the “no” responses",
            **({"groups": "the verdicts for each group"} if result.findings.subgroups else {}),
            "prevalence": "the prevalences",
            **pooled,
        },
        {
            "sic": "each participant's SIC",
            "architectures": "the probabilities",
            "group_sic": "the population's SIC",
        },
    )
    yield Topic(
        "Workload capacity",
        [*_each_condition(result, _capacity), *_each_participant(result, _own_capacity)],
        {
            "capacity": "each participant's capacity",
            **({"groups": "what drift alone could give a group"} if drifted else {}),
            **own_tests,
            **pooled,
            "null_model_group": "the comparison with the null model",
        },
        {"capacity": "each participant's C(t)", "group_capacity": "the population's C(t)"},
    )
    yield Topic(
        f"{race.TITLE} and other bounds" if result.racers else "Bounds",
        _each_condition(result, _race),
        {
            "race_model": "the group tests",
            "race_participants": "each participant's values",
            "race_percentiles" if result.study.race else "percentiles": "the percentiles",
            "switch_costs": "the switch costs",
            "otto": "the race with added noise",
            "averages": "the population's means",
        },
        {"group_race_model" if result.study.race else "race_model": "the distributions with Miller's bound"},
    )
    yield Topic(
        multisensory.ACCURACY,
        _each_condition(
            result, lambda r, people: [str(multisensory.accuracy_of(r, people[0].condition) or "")]
        ),
        {"accuracy_capacity": "each participant's miss rates", "averages": "the population's means"},
        {},
    )
    tested = _each_condition(result, _distractors)
    yield Topic(
        "Conflicting information",
        tested and [" ".join(distractors.meanings(result)), *tested],
        {"distractors": "each participant's tests", "classical_group": pooled["classical_group"]},
        {"resilience": "the resilience functions", "conflict_contrast": "the conflict contrasts"},
    )
    yield Topic(
        effects.TITLE,
        [
            *effects.results(result),
            *(sentences.contrast(each, result.dataset.unit) for each in sentences.lone_contrasts(result)),
        ],
        {
            "effects": "the effects in the group model",
            "level_means": "its means",
            "effects_other": "the same, tested the other way",
            "effects_classical": "the classical tests of the factors",
            "contrasts": "the contrasts between conditions",
        },
        {
            f"effects_{model.measure}": f"the effects on {effects.title(model)}"
            for model in result.study.models
            if effects.clear_terms(model, result.options.alpha)
        },
    )
    yield Topic(
        sensitivity.TITLE,
        list(filter(None, [sensitivity.sentence(result)])),
        {"sensitivity": "the verdicts under each choice"},
        {},
    )


def paragraphs(result: Result, tables: Exhibits, figures: Exhibits) -> Iterator[str]:
    for topic in _topics(result):
        if topic.paragraphs:
            pointers = " ".join([*tables.pointers(topic.tables), *figures.pointers(topic.figures)])
            yield from filter(None, [Heading(topic.heading), pointers, *topic.paragraphs])
