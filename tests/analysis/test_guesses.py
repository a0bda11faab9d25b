"""Guesses and misses, as each task and each law has to count them."""

import numpy as np
import pytest

import sftlab
from benchmarks.verdicts import guesses, people, race
from sftlab.core.cells import Sample
from sftlab.core.guessing import false_alarms
from tests.analysis.simulated import RACE
from tests.support import case_file


def case(name, task):
    return sftlab.analyze(case_file(name), task=task, sampler="direct")


def holds_one(estimate):
    return estimate.lower < 1 < estimate.upper


@pytest.mark.parametrize("task", ["choice", None])
def test_guesses_in_a_choice_task_do_not_violate_millers_bound(task):
    analysis = case("choice-with-guesses", task)
    assert analysis.race_model["p_value"].item() > 0.2
    if task:
        assert holds_one(analysis.findings.groups[0].capacity.mean)
        assert "usually half" in analysis.text


def test_a_choice_on_the_bound_has_no_excess_on_average():
    pool = race.Case(guesses=0.2, trials=300, redundant=300, task="choice").pool(60, np.random.default_rng(1))
    assert abs(np.mean([each.excess for each in pool])) < 0.008


def test_catch_trials_that_hold_only_distractors_measure_guessing():
    assert case("distractor-catch", "detection").findings.groups[0].capacity.mean.median == pytest.approx(
        1, abs=0.05
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", guesses.CASES)
def test_unlimited_channels_stay_so_when_people_guess(name):
    own = guesses.CASES[name]
    result = own.result(6, 2000, 1)
    assert abs(np.mean(own.z(result))) < 3 / np.sqrt(6)
    if summaries := [
        found.capacity.summary.median for found in result.findings.participants if found.capacity
    ]:
        assert np.mean(summaries) == pytest.approx(1, abs=0.04)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Detection", "Exhaustive"])
def test_the_null_model_is_not_rejected_for_guesses(name):
    own = guesses.Case(**vars(guesses.CASES[name]) | {"guesses": 0.25})
    table = own.result(3, 600, 1, sampler="stan", null=True).comparison
    assert not (table["clear"] & (table["favoured"] == "full")).any()


@pytest.mark.parametrize(("single", "both", "share"), [(10, 10, 0.5), (10, 0, 0), (0, 0, 1)])
def test_the_share_of_guesses_follows_which_responses_can_be_wrong(single, both, share):
    errors = {(0, 0): 40, (2, 0): single, (0, 2): single, (2, 2): both}
    cells = {cell: Sample.of(np.linspace(0.2, 1, 200), np.arange(200) >= n) for cell, n in errors.items()}
    found = false_alarms(cells, "choice", "race", 1)
    assert (found.correct.mean() if found else 0) == pytest.approx(share * 0.2)


def test_misses_leave_a_race_a_gain_and_one_participant_a_result():
    analysis = case("misses-and-gain", "detection")
    row = analysis.race_model.iloc[0]
    assert (row["participants"], row["raab_gain"] >= 0, 0 < row["probability"] < 0.95) == (1, True, True)
    assert "almost perfectly" not in analysis.text


@pytest.mark.parametrize("task", ["detection", "choice"])
def test_an_independent_race_with_errors_gains_what_raab_predicts(task):
    rng = np.random.default_rng(1)
    person = people.Person(task, RACE, np.full((2, 3), 0.15) * [0, 1, 1])
    trials = person.frame([(2, 2), (2, 0), (0, 2)], 20_000, rng).assign(Subject="P", Condition="task")
    row = sftlab.analyze(trials, unit="s", task=task, model="none").race_model.iloc[0]
    assert row["gain"] == pytest.approx(row["raab_gain"], rel=0.07)
    assert row["gain"] > 0.01
