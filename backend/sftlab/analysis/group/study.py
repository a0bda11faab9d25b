"""Everything that is found over a study's factors.

It needs no posterior draws, so it can be redone at once.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from sftlab.analysis.group import effects, measures, race
from sftlab.analysis.group.estimates import averages
from sftlab.analysis.group.means import of_condition, of_subgroups
from sftlab.analysis.observed import Observed
from sftlab.analysis.records.classical import Classical
from sftlab.analysis.records.findings import ConditionContrast, Finding, by_condition
from sftlab.analysis.records.study import MIN_PARTICIPANTS, AccuracyCapacity, RaceParticipant, Study
from sftlab.analysis.remarks import Plain
from sftlab.core.keys import Key
from sftlab.data.dataset import Dataset


def _measures(
    dataset: Dataset, people: list[Finding], classical: Classical | None, racers: list[RaceParticipant]
) -> Iterator[measures.Measure]:
    if classical:
        yield from measures.classical(classical)
    else:
        yield from measures.capacity(people)
        yield measures.mic(people)
        yield from measures.prevalences(people)
    yield from measures.race(racers)
    yield from measures.speed_and_accuracy(dataset)


def study_of(
    dataset: Dataset,
    observations: Mapping[Key, Observed],
    people: list[Finding],
    classical: Classical | None,
    racers: list[RaceParticipant],
    accuracies: list[AccuracyCapacity],
    seed: int,
) -> tuple[Study, list[ConditionContrast]]:
    """The `classical` tests are given in place of the Bayesian findings, where there are none."""
    bayesian = classical is None
    study, contrasts = Study(race_participants=racers, race=race.tests(racers, dataset, bayesian, seed)), []
    study.accuracies, further = accuracies, list(measures.further(racers, accuracies))
    allowances = {own.key: own.allowance for own in accuracies}
    study.averages = [
        each for measure in further for each in averages(measure, dataset.people, allowances, seed)
    ]
    for name, own in by_condition(people).items():
        if len(own) >= MIN_PARTICIPANTS:
            keys = [found.key for found in own]
            tasks = observations[keys[0]].tasks
            study.means[name] = of_condition(dataset, keys, tasks)
            study.subgroup_means += of_subgroups(dataset, keys, tasks)
    wanted = [*_measures(dataset, people, classical, racers), *further]
    for measure in wanted:
        if found := effects.model(measure, dataset, bayesian, np.random.default_rng(seed)):
            study.models.append(found[0])
            contrasts += found[1]
            found[0].remarks += [Plain(kind="own_coefficient")] * (
                sum(m.name == measure.name for m in wanted) > 1
            )
    return study, contrasts
