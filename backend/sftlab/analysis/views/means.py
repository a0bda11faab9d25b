"""One participant's tests of mean RT and of accuracy."""

from sftlab.analysis.participant.means import of_participant
from sftlab.analysis.records.study import Means, Outcome
from sftlab.analysis.result import Result


def means_of(result: Result, subject: str, condition: str) -> dict[Outcome, Means]:
    key = result.finding(subject, condition).key
    if ("means", *key) not in result.cache:
        trials = result.dataset.groups[key], result.dataset.with_slow[key]
        result.cache["means", *key] = of_participant(*trials, result.observed(*key).tasks)
    return result.cache["means", *key]
