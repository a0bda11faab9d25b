from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import sftlab
from sftlab.cli import main
from sftlab.core.architectures import ARCHITECTURES
from sftlab.core.cells import SIC_CELLS
from sftlab.core.keys import Key
from sftlab.core.simulation.effects import with_capacity_times
from sftlab.core.simulation.systems import SYSTEMS, System
from sftlab.planning import groups, scoring
from sftlab.planning.described import described
from sftlab.planning.pilots import Pilot
from sftlab.planning.planner import plan
from sftlab.planning.plans import Plan, PlanRequest, Rate
from sftlab.planning.simulation import simulate
from sftlab.progress import silent
from sftlab.report.exports import bundle

RACE = SYSTEMS["parallel_or"]
THREE_CELLS = System({cell: RACE.truth(cell) for cell in ((2, 2), (2, 0), (0, 2))}, "or")


def analysed(frame, **options):
    return sftlab.analyze(frame, model="none", unit="s", **options)


def pilot_of(frame, **options):
    result = analysed(frame, **options).result
    return Pilot.of(result, next(iter(result.dataset.conditions)), 1, silent)


@cache
def racer():
    return pilot_of(simulate(trials=300))


def test_more_trials_and_stronger_salience_make_a_plan_more_conclusive():
    planned = plan(
        PlanRequest(architecture="parallel_and", capacity=0.7, trials=[1000, 40], salience=3, simulations=20)
    )
    few, many = planned.rows
    assert planned.true_capacity == "limited"
    assert few.architecture.right.upper < many.architecture.right.lower
    assert few.architecture.right.upper < planned.stronger[0].architecture.right.lower
    assert few.capacity.right.share < many.capacity.right.share == 1


@pytest.mark.parametrize(
    ("architecture", "truth"),
    [*zip(ARCHITECTURES, ("limited", "limited", "unlimited", "unlimited", "super"), strict=True)],
)
def test_every_architecture_can_get_a_right_capacity_verdict(architecture, truth):
    (person,), rng = described(PlanRequest(architecture=architecture), None), np.random.default_rng(1)
    assert scoring.right_for(person, "capacity") == {truth}
    said = [scoring.said(person.run(Key("", ""), 400, rng), "capacity") for _ in range(5)]
    assert said.count(truth) >= 3


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_pilots_person_has_the_architecture_asked_for_however_long_the_study(architecture):
    person = racer().people(architecture, None, 1)[0]
    found = person.run(Key("", ""), 3000, np.random.default_rng(1))
    assert found.architecture.compatible == [architecture]


def test_stronger_salience_multiplies_a_pilots_effects():
    usual, stronger = (racer().people(None, None, 1, factor)[0].truth.effects for factor in (1, 2))
    assert usual[2:] == pytest.approx(racer().effects[0][2:], rel=0.1)
    assert stronger[2:] == pytest.approx(2 * np.array(usual[2:]), rel=0.15)


def test_a_pilots_errors_limit_proportions_and_task_are_simulated():
    frame, rng = simulate(trials=600), np.random.default_rng(1)
    frame = frame[(frame["Channel1"] * frame["Channel2"] == 0) | (frame.index % 2 == 0)]
    frame = frame.assign(Correct=1 * (rng.random(len(frame)) > 0.2 * (frame["Channel2"] == 0)))
    pilot = pilot_of(frame, task="detection", design={"cleaning": {"timeouts": {"deadline_ms": 650}}})
    real, made = pilot.models[0].observed, pilot.people(None, None, 1)[0].observe(3000, rng)
    assert made.task == "detection"
    assert real.cells[1, 0].timeout.mean() > 0.1
    for cell, own in real.cells.items():
        sample = made.cells[cell]
        assert len(sample.rt) == 10 * len(own.rt)
        assert sample.accuracy == pytest.approx(own.accuracy, abs=0.03)
        assert np.median(sample.correct_rt) == pytest.approx(np.median(own.correct_rt), rel=0.03)
        assert not own.timeout.any() or sample.rt.max() == own.rt.max()


def test_a_pilots_noise_is_not_taken_for_differences_between_people():
    pilot = pilot_of(simulate(THREE_CELLS, participants=16, trials=50))
    fitted = [model.finding.cautious_capacity.summary for model in pilot.models]
    true = [person.truth.capacity for person in pilot.people(None, None, 1)]
    assert np.log(true).std() < 0.6 * np.log([each.median for each in fitted]).std()


def test_someone_whose_cells_are_out_of_order_never_gets_a_right_architecture():
    swapped = dict(zip(SIC_CELLS, map(RACE.truth, SIC_CELLS[::-1]), strict=True))
    pilot = analysed(simulate([RACE, System(swapped, "or")], trials=300))
    made = sftlab.plan(pilot=pilot, trials=[600], simulations=20)
    assert made.plan.population.architectures == {"parallel_or": 0.5}
    assert made.table["architecture_right"].item() == 50
    assert "The other 50%" in repr(made)


def test_groups_find_a_violation_and_an_effect_that_are_there_and_no_others(tmp_path, capsys):
    frames = {
        name: simulate(with_capacity_times(THREE_CELLS, factor), participants=4, trials=200, seed=seed)
        for seed, (name, factor) in enumerate({"both OR": 2.5, "load OR": 0.6}.items())
    }
    pilot = analysed(pd.concat(frame.assign(Condition=name) for name, frame in frames.items()), rule="or")
    (tmp_path / "pilot").write_bytes(bundle.dumps(pilot.result))
    sizes = ["--trials", "60", "--participants", "4", "6", "--simulations", "20"]
    conditions = ["--condition", "both OR", "--second-condition", "load OR"]
    assert (
        main(["plan", "--pilot", str(tmp_path / "pilot"), *conditions, *sizes, "--out", str(tmp_path)]) == 0
    )
    made = Plan.loads((tmp_path / "plan.json").read_bytes())
    assert made.difference.within
    assert made.difference.capacity == pytest.approx(2.5 / 0.6, rel=0.15)
    right = pd.read_csv(tmp_path / "plan_groups.csv").set_index(["participants", "question"])["right"]
    assert right[6].index.tolist() == ["capacity", "race", "capacity_effect"]
    assert (right[6] > 80).all()
    # Four people have only 16 sign flips, so no p is below .05.
    assert right[4, "race"] == 0
    assert "Race-model test: With 6 participants and 60 trials" in capsys.readouterr().out

    null = sftlab.plan(capacity=0.6, second_capacity=0.6, trials=[40], participants=[5], simulations=20)
    rows = null.group_table.set_index("question").loc[["race", "capacity_effect"]]
    assert (rows["right"] == 0).all()
    assert (rows["wrong"] <= 10).all()
    assert repr(null).count("nothing to find") == 2


def test_a_plan_does_not_depend_on_the_cores():
    request = PlanRequest(architecture="serial_and", trials=[100], simulations=20)
    assert plan(request, cores=1).rows == plan(request, cores=2).rows


def test_the_command_explains_its_options(capsys):
    with pytest.raises(SystemExit):
        main(["plan", "--help"])
    text = capsys.readouterr().out
    assert all(f"--{name.replace('_', '-')}" in text for name in PlanRequest.model_fields)


def test_a_groups_interval_allows_for_the_pool_that_its_studies_share():
    """Each study tests whether the mean of ten normal values is positive, which it is half of the time."""
    rng, held = np.random.default_rng(1), []
    for _ in range(100):
        pool = rng.standard_normal(100)
        studies = [{"race": bool(rng.choice(pool, 10, replace=False).mean() > 0)} for _ in range(100)]
        rate = groups.outcomes(studies, 10, 100)["race"].right
        held.append(rate.lower <= 0.5 <= rate.upper)
    assert np.mean(held) >= 0.93


@pytest.mark.parametrize("count", [0, 7, 20])
def test_a_rate_has_wilsons_interval(count):
    rate = Rate.of(count / 20, 20)
    assert (rate.lower, rate.upper) == pytest.approx(binomtest(count, 20).proportion_ci(method="wilson"))


def test_a_sic_as_large_as_it_can_be_keeps_its_size():
    """One high salience is as good as two, as in perfectly correlated channels."""
    cells = {cell: RACE.truth((1, 1) if cell == (1, 1) else (2, 2)) for cell in SIC_CELLS}
    pilot = pilot_of(simulate(System(cells, "or"), participants=3, trials=200))
    for model, person in zip(pilot.models, pilot.people(None, None, 1), strict=False):
        assert person.truth.mic == pytest.approx(model.finding.architecture.mic.median, rel=0.15)


@pytest.mark.parametrize("architecture", ["parallel_or", "parallel_and"])
def test_a_small_pilots_noise_does_not_spoil_a_larger_studys_capacity_verdicts(architecture):
    """The average capacity is given, since a plan takes the pilot's own as true, with its sampling error."""
    people = pilot_of(simulate(architecture, participants=10, trials=80)).people(None, 1.0, 1)[:10]
    rng = np.random.default_rng(1)
    said = [scoring.said(person.run(Key("", ""), 400, rng), "capacity") for person in people]
    assert said.count("unlimited") >= 7
