import json

import pandas as pd
import pytest

import sftlab
from benchmarks.verdicts import planner as checked
from sftlab.cli import main
from sftlab.core.architectures import ARCHITECTURES
from sftlab.core.cells import SIC_CELLS
from sftlab.core.simulation.effects import with_capacity_times
from sftlab.core.simulation.systems import SYSTEMS, System
from sftlab.errors import InputError
from sftlab.planning.demos import DEMOS
from sftlab.planning.planner import duration, plan
from sftlab.planning.plans import Plan, PlanRequest
from sftlab.planning.simulation import simulate
from sftlab.report.exports import bundle
from sftlab.report.text.plans import notes

RACE = SYSTEMS["parallel_or"]
THREE_CELLS = System({cell: RACE.truth(cell) for cell in ((2, 2), (2, 0), (0, 2))}, "or")


def analysed(frame, **options):
    return sftlab.analyze(frame, model="none", unit="s", **options)


@pytest.mark.slow
def test_more_trials_and_stronger_salience_make_a_plan_more_conclusive():
    planned = plan(
        PlanRequest(architecture="parallel_and", capacity=0.7, trials=[1000, 40], salience=3, simulations=20)
    )
    few, many = planned.rows
    assert planned.true_capacity == "limited"
    assert few.architecture.right.upper < many.architecture.right.lower
    assert few.architecture.right.upper < planned.stronger[0].architecture.right.lower
    assert few.capacity.right.share < many.capacity.right.share == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("architecture", "truth"),
    [*zip(ARCHITECTURES, ("limited", "limited", "unlimited", "unlimited", "super"), strict=True)],
)
def test_every_architecture_can_get_a_right_capacity_verdict(architecture, truth):
    made = plan(PlanRequest(architecture=architecture, trials=[400], simulations=20))
    assert made.true_capacity == truth
    assert made.rows[0].capacity.right.share >= 0.6


def test_a_pilots_people_have_the_architecture_asked_for():
    pilot = analysed(simulate(trials=300))
    (row,) = sftlab.plan("serial_and", pilot=pilot, trials=[2000], simulations=20).plan.rows
    assert row.architecture.right.share > 0.7


@pytest.mark.slow
def test_plans_for_the_multisensory_demo_agree_with_new_studies():
    case = checked.CASES["Multisensory, everyone"]
    found = checked.compared(case, checked.really(case, 1, people=400, studies=400), pilots=6, seed=1)
    assert found.index.tolist() == ["Capacity", "Group capacity", "Race-model test"]
    assert found["plan"].tolist() == pytest.approx(found["real"].tolist(), abs=0.15)
    assert (found["holds"] >= 0.8).all()


@pytest.mark.slow
def test_a_plan_is_for_a_chosen_group_or_for_the_difference_between_two():
    frame, table = DEMOS["multisensory"].study()
    pilot = analysed(frame, participant_table=table, task="detection")
    sizes = {"pilot": pilot, "trials": [80], "participants": [10], "simulations": 20}
    everyone, children, both = (
        sftlab.plan(**sizes, **named)
        for named in ({}, {"group": "Children"}, {"group": "Age=adults", "second_group": "children"})
    )
    race = [each.group_table.set_index("question")["right"]["race"] for each in (children, everyone, both)]
    assert race[0] < 15 < race[1] < 85 < race[2]
    assert "mixes them as the pilot did" in repr(everyone)
    assert "group “Age=children”: 12 participants" in repr(children)
    assert "With 10 participants in each group and 80 trials a cell, the difference in the excess" in repr(
        both
    )
    for named, cause in (({"group": "teens"}, "'Age=adults' or"), ({"second_group": "adults"}, "two levels")):
        with pytest.raises(InputError, match=cause):
            sftlab.plan(**sizes, **named)


@pytest.mark.slow
def test_a_plan_says_how_long_it_will_take_and_how_far_it_is(capsys):
    small, large = PlanRequest(trials=[50], simulations=20), PlanRequest(participants=[100], salience=2)
    assert 100 * duration(small) < duration(large)
    shares = []
    plan(
        small.model_copy(update={"participants": [3], "salience": 2}),
        progress=lambda _, done: shares.append(done),
    )
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)
    assert main(["plan", "--trials", "20", "--simulations", "20"]) == 0
    assert capsys.readouterr().err.startswith("This plan should take under a minute.")


def test_a_stored_plan_from_a_pilot_is_called_too_hopeful():
    made = sftlab.plan(pilot=analysed(simulate(THREE_CELLS)), trials=[20], simulations=20).plan
    old = made.model_dump(mode="json", exclude={"populations"}) | {
        "version": 2,
        "caveats": ["four_cells_alone"],
    }
    opened = Plan.loads(json.dumps(old).encode())
    assert opened.rows == made.rows
    assert ["too hopeful" in each for each in notes(opened)] == [True, False]


def test_someone_whose_cells_are_out_of_order_never_gets_a_right_architecture():
    swapped = dict(zip(SIC_CELLS, map(RACE.truth, SIC_CELLS[::-1]), strict=True))
    pilot = analysed(simulate([RACE, System(swapped, "or")], trials=300))
    made = sftlab.plan(pilot=pilot, trials=[600], simulations=20)
    assert made.plan.population.architectures["parallel_or"] == pytest.approx(0.5, abs=0.15)
    assert made.table["architecture_right"].item() < 75
    assert "No number of trials gives them a right verdict" in repr(made)


@pytest.mark.slow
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
    assert right[6].index.tolist() == ["capacity", "race", "capacity_effect", "race_effect"]
    assert (right[6] > 80).all()
    # Four people have only 16 sign flips, so no p is below .05.
    assert right[4, "race"] == 0
    assert "Race-model test: With 6 participants and 60 trials" in capsys.readouterr().out

    null = sftlab.plan(capacity=0.6, second_capacity=0.6, trials=[40], participants=[5], simulations=20)
    rows = null.group_table.set_index("question").loc[["race", "capacity_effect"]]
    assert (rows["right"] == 0).all()
    assert (rows["wrong_lower"] <= 5).all()
    assert repr(null).count("nothing to find") == 2


@pytest.mark.slow
def test_a_plan_does_not_depend_on_the_cores():
    request = PlanRequest(architecture="serial_and", trials=[100], simulations=20)
    assert plan(request, cores=1).rows == plan(request, cores=2).rows


def test_the_command_explains_its_options(capsys):
    with pytest.raises(SystemExit):
        main(["plan", "--help"])
    text = capsys.readouterr().out
    assert all(f"--{name.replace('_', '-')}" in text for name in PlanRequest.model_fields)
