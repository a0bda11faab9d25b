"""People who err, simulated trial by trial, against the truth that they were simulated from."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import sftlab
from benchmarks.verdicts import people
from sftlab.analysis.observed import CAPACITY_IN
from sftlab.analysis.views.curves import curves_of
from sftlab.core.simulation.systems import SYSTEMS
from sftlab.core.tasks import RULE_OF
from tests.support import shared

ERRORS = np.array([[0.08, 0.2, 0.15], [0.08, 0.18, 0.2]])


def trials(task, n, count=1, capacity=1.0, levels=(0, 1)):
    person, rng = people.Person(task, SYSTEMS["parallel_or"], ERRORS, capacity), np.random.default_rng(1)
    cells = [cell for cell in product(levels, repeat=2) if any(cell) or task in ("detection", "conjunction")]
    return pd.concat(person.frame(cells, n, rng).assign(Subject=i, Condition="task") for i in range(count))


@pytest.mark.slow
@pytest.mark.parametrize("task", people.TASKS)
@pytest.mark.parametrize(("capacity", "verdict"), [(1, "unlimited"), (0.7, "limited")])
def test_posterior_and_classical_curves_find_the_true_capacity(task, capacity, verdict):
    analysis = sftlab.analyze(trials(task, 4000, capacity=capacity), task=task, unit="s")
    row = analysis.participants.iloc[0]
    assert (row["capacity"], row["capacity_summary"]) == (verdict, pytest.approx(capacity, abs=0.06))
    for source in ("posterior", "empirical"):
        curve = analysis.curves(CAPACITY_IN[task], source=source, band="none")["median"]
        assert curve[10:40].median() == pytest.approx(capacity, abs=0.08)
    assert capacity != 1 or not analysis.table("bounds")["violated"].any()


@pytest.mark.slow
@pytest.mark.parametrize("practice", [False, True])
@pytest.mark.parametrize("task", people.TASKS)
def test_the_z_of_unlimited_capacity_is_centred_on_zero(task, practice):
    frame = trials(task, 200, count=40)
    frame = people.practised(frame, 0.18, np.random.default_rng(2)) if practice else frame
    tests = sftlab.analyze(frame, task=task, unit="s", model="none").classical
    z = tests["value"][tests["statistic"] == CAPACITY_IN[task].replace("c_", "cz_")]
    assert len(z) == 40
    assert abs(z.mean()) < 0.45
    assert 0.7 < z.std() < 1.3


@pytest.mark.slow
@pytest.mark.parametrize("task", people.TASKS)
def test_observed_survivors_lie_on_the_bands(task):
    result = sftlab.analyze(trials(task, 500), task=task, unit="s").result
    bands = curves_of(result, "0", "task", "survivor", level=0.99)
    for band, seen in zip(bands, curves_of(result, "0", "task", "survivor", source="empirical"), strict=True):
        assert ((band.lower - 0.01 < seen.median) & (seen.median < band.upper + 0.01)).all(), band.cell


@pytest.mark.parametrize(("task", "question"), [("choice", "missed target"), ("conjunction", "or say “no”")])
def test_a_verdict_that_depends_on_the_task_is_withheld_with_the_question(task, question):
    analysis = sftlab.analyze(trials(task, 3000), rule=RULE_OF[task], unit="s")
    row = analysis.participants.iloc[0]
    assert row[["capacity", "capacity_summary"]].isna().all()
    assert question in row["notes"]
    assert f"unlimited if the task was {task}" in analysis.text


def test_a_verdict_that_holds_under_every_task_is_given():
    analysis = sftlab.analyze(trials("choice", 1000, capacity=0.5), rule="or", unit="s")
    assert analysis.participants["capacity"][0] == "limited"


def test_sessions_that_share_no_cell_are_said_to_be_confounded():
    frame = trials("choice", 100)
    frame = frame.assign(Session=frame["Channel1"] + frame["Channel2"])
    found = sftlab.analyze(frame, task="choice", unit="s", model="none").findings.participants[0]
    assert any("confounded" in warning for warning in found.warnings)
    assert not found.practice.adjusts


def test_the_null_model_of_a_conjunction_task_is_about_its_no_side():
    analysis = sftlab.analyze(
        trials("conjunction", 300, capacity=0.4), task="conjunction", unit="s", null=True
    )
    assert analysis.result.comparison[["rule", "trials", "favoured"]].to_numpy().tolist() == [
        ["or", 900, "full"]
    ]


@pytest.mark.slow
def test_the_and_task_of_dots_is_never_judged_across_two_responses():
    frame = pd.read_csv(shared("dots/dots.csv")).query("Condition == 'AND'")
    assert "mean AND capacity z" not in sftlab.analyze(frame, model="none").text
    analysis = sftlab.analyze(frame, task="conjunction")
    z = analysis.classical.query("statistic == 'cz_no'")["value"].to_numpy()
    assert not set(analysis.classical["statistic"]) & {"cz_and", "cz_or", "cz_id"}
    assert np.corrcoef(z, analysis.participants["capacity_summary"])[0, 1] > 0.8
