"""The classical tests of a whole study: each participant's, and t tests over them."""

from collections.abc import Mapping

import numpy as np

from sftlab import parallel
from sftlab.analysis.observed import Observed
from sftlab.analysis.participant.classical.statistics import statistics
from sftlab.analysis.participant.classical.verdicts import judge
from sftlab.analysis.records.classical import (
    MAIN,
    MIC,
    Z_TESTS,
    Classical,
    ClassicalVerdict,
    GroupTest,
    Levels,
    ParticipantTests,
    Statistic,
    TestResult,
    Tests,
)
from sftlab.analysis.remarks import AboutCells, Plain, Remark, Without
from sftlab.core.cells import label
from sftlab.core.classical.t_tests import t_test
from sftlab.core.keys import Key
from sftlab.core.requirements import Gap
from sftlab.data.dataset import Dataset

_CONDITIONAL = ("if_exhaustive", "if_conjunction", "if_identification")


def _group_test(condition: str, statistic: Statistic, people: Mapping[Key, Tests], alpha: float) -> GroupTest:
    """It takes the weighted z where there is one: a slight bias that all share would add up over a group."""
    weighted = statistic.model_copy(update={"variant": "weighted"})
    found = {key.subject: own.get(weighted, own[statistic]) for key, own in people.items()}
    known = [each for each in found.values() if not np.isnan(each.value)]
    values = np.array([each.value for each in known])
    remarks: list[Remark] = []
    if absent := [subject for subject, each in found.items() if np.isnan(each.value)]:
        remarks.append(Without(subjects=absent))
    t = p_value = np.nan
    if any(remark.kind == "cut_at" for each in known for remark in each.remarks):
        remarks.append(Plain(kind="group_mic_cut"))
    elif len(values) > 1 and np.ptp(values) > 0:
        _, t, _, p_value = t_test(values)
    else:
        remarks.append(Plain(kind="too_few_participants"))
    if any(weighted in own for own in people.values()):
        remarks.append(Plain(kind="group_weighted"))
    remarks += list({r.kind: r for each in known for r in each.remarks if r.kind in _CONDITIONAL}.values())
    return GroupTest(
        condition=condition,
        statistic=statistic,
        participants=len(values),
        mean=values.mean() if known else np.nan,
        t=t,
        p_value=p_value,
        below=sum(each.value < 0 and each.p_value < alpha for each in known),
        above=sum(each.value > 0 and each.p_value < alpha for each in known),
        remarks=remarks,
    )


def _by_condition(found: Mapping[Key, Tests]) -> dict[str, dict[Key, Tests]]:
    conditions: dict[str, dict[Key, Tests]] = {}
    for key, tests in found.items():
        conditions.setdefault(key.condition, {})[key] = tests
    return conditions


def _read(people: list[ParticipantTests], levels: Levels) -> Classical:
    found = {own.key: own.tests for own in people}
    groups = [
        _group_test(condition, statistic, members, levels.alpha)
        for condition, members in _by_condition(found).items()
        for statistic in (*Z_TESTS, MIC)
        if all(statistic in tests for tests in members.values())
    ]
    judged = [
        own.model_copy(update={"verdict": judge(found[own.key], own.capacities, levels)}) for own in people
    ]
    return Classical(levels=levels, participants=judged, groups=groups)


def run(dataset: Dataset, observations: Mapping[Key, Observed], levels: Levels, cores: int = 1) -> Classical:
    """A participant who lacks a test that others in the condition have gets an empty one with the reason."""
    groups = dataset.groups
    tested = parallel.each(lambda key: statistics(observations[key], groups[key]), list(observations), cores)
    found = dict(zip(observations, tested, strict=True))
    for people in _by_condition(found).values():
        designed = {cell for key in people for cell in dataset.groups[key]}
        expected = [statistic for statistic in MAIN if any(statistic in own for own in people.values())]
        for key, tests in people.items():
            lacking = reversed(Gap.among(designed, dataset.groups[key]).cells)
            why: list[Remark] = [AboutCells(kind="not_computed", cells=list(map(label, lacking)))]
            for each in expected:
                tests.setdefault(each, TestResult(statistic=each, value=np.nan, p_value=np.nan, remarks=why))
    unread = [
        ParticipantTests(
            **key._asdict(),
            rule=observations[key].rule,
            capacities=observations[key].capacities,
            results=sorted(tests.values(), key=lambda each: not each.statistic.is_main),
            verdict=ClassicalVerdict(),
        )
        for key, tests in found.items()
    ]
    return _read(unread, levels)


def at_levels(classical: Classical, levels: Levels) -> Classical:
    """The same tests, read at other levels."""
    return classical if levels == classical.levels else _read(classical.participants, levels)
