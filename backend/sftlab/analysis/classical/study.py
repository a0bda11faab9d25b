"""The classical tests of a whole study: each participant's, and t tests over them."""

from collections.abc import Mapping

import numpy as np

from sftlab.analysis.classical.records import (
    MAIN,
    MIC,
    Z_TESTS,
    Classical,
    GroupTest,
    ParticipantTests,
    Statistic,
    TestResult,
    Tests,
)
from sftlab.analysis.classical.statistics import statistics
from sftlab.analysis.classical.verdicts import judge
from sftlab.analysis.remarks import AboutCells, Plain, Remark, Without
from sftlab.core.cells import label
from sftlab.core.keys import Key
from sftlab.core.requirements import Gap
from sftlab.data.dataset import Dataset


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
    if len(values) > 1 and np.ptp(values) > 0:
        from scipy.stats import ttest_1samp

        t, p_value = ttest_1samp(values, 0)
    else:
        remarks.append(Plain(kind="too_few_participants"))
    if any(weighted in own for own in people.values()):
        remarks.append(Plain(kind="group_weighted"))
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


def _read(found: Mapping[Key, Tests], dataset: Dataset, alpha: float) -> Classical:
    participants = [
        ParticipantTests(
            **key._asdict(),
            rule=(rule := dataset.rules.get(key.condition)),
            results=sorted(tests.values(), key=lambda each: not each.statistic.is_main),
            verdict=judge(tests, dataset.groups[key], rule, alpha),
        )
        for key, tests in found.items()
    ]
    groups = [
        _group_test(condition, statistic, people, alpha)
        for condition, people in _by_condition(found).items()
        for statistic in (*Z_TESTS, MIC)
        if all(statistic in tests for tests in people.values())
    ]
    return Classical(alpha=alpha, participants=participants, groups=groups)


def run(dataset: Dataset, alpha: float) -> Classical:
    """A participant who lacks a test that others in the condition have gets an empty one with the reason."""
    found = {key: statistics(cells) for key, cells in dataset.groups.items()}
    for people in _by_condition(found).values():
        designed = {cell for key in people for cell in dataset.groups[key]}
        expected = [statistic for statistic in MAIN if any(statistic in own for own in people.values())]
        for key, tests in people.items():
            lacking = reversed(Gap.among(designed, dataset.groups[key]).cells)
            why: list[Remark] = [AboutCells(kind="not_computed", cells=list(map(label, lacking)))]
            for each in expected:
                tests.setdefault(each, TestResult(statistic=each, value=np.nan, p_value=np.nan, remarks=why))
    return _read(found, dataset, alpha)


def at_level(classical: Classical, dataset: Dataset, alpha: float) -> Classical:
    """The same tests, read at another level."""
    if alpha == classical.alpha:
        return classical
    return _read({own.key: own.tests for own in classical.participants}, dataset, alpha)
