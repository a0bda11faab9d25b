import numpy as np
import pytest

from sftlab.analysis.group.estimates import judge_groups
from sftlab.analysis.records.architecture import RULE
from sftlab.core.architectures import ARCHITECTURES
from sftlab.core.cells import SIC_CELLS
from sftlab.core.keys import Key
from sftlab.core.simulation.effects import with_capacity_times
from sftlab.core.simulation.systems import SYSTEMS, System
from sftlab.report.text import notation as w
from sftlab.report.text.architecture import of_group
from tests.analysis.simulated import RACE, finding, switching


def sic_only(name):
    return System({cell: SYSTEMS[name].truth(cell) for cell in SIC_CELLS}, SYSTEMS[name].rule)


def group(systems, trials, rule=None):
    rng = np.random.default_rng(1)
    people = [
        finding(system.experiment(trials, rng), rule, key=Key(f"P{i}", "task"))
        for i, system in enumerate(systems)
    ]
    return judge_groups(people, RULE, 1)[0], people


@pytest.mark.slow
def test_most_groups_are_conclusive_where_few_of_their_people_are():
    named, individuals = [], []
    for name in ARCHITECTURES:
        found, people = group([sic_only(name)] * 24, 50)
        assert name in found.architecture.compatible
        individuals += [len(each.architecture.compatible) == 1 for each in people]
        said = of_group({each.subject: each.architecture for each in people}, found, "s", False)
        named.append(said.answer == f"The group's architecture is {w.ARCHITECTURES[name]}.")
    assert sum(named) >= 4
    assert np.mean(individuals) < 0.4


@pytest.mark.slow
@pytest.mark.parametrize("serial", ["serial_or", "serial_and"])
@pytest.mark.parametrize("parallel", ["parallel_or", "parallel_and"])
def test_half_serial_and_half_parallel_people_are_mixed(serial, parallel):
    found, _ = group([sic_only(serial), sic_only(parallel)] * 10, 200)
    assert (found.mixed, found.architecture.best) == (True, None)


@pytest.mark.slow
def test_like_people_are_not_mixed_when_their_average_strays_between_two_architectures():
    found, _ = group([sic_only("parallel_and")] * 40, 50)
    assert not found.mixed
    assert "parallel_and" in found.architecture.compatible


def test_five_people_with_five_architectures_are_mixed():
    assert group([sic_only(name) for name in ARCHITECTURES], 800)[0].mixed


def test_people_who_all_switch_are_a_mixture_and_do_not_differ():
    found, _ = group([switching("or", 0.45)] * 8, 1000)
    assert (found.architecture.compatible, found.mixed) == (["mixture"], False)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("factors", "trials", "verdict"),
    [
        ([0.75], 30, "limited"),
        ([1], 40, "unlimited"),
        ([0.85], 400, "limited"),
        ([0.6, 1.6], 100, "mixed"),
        ([0.5, 1], 400, "mixed"),
    ],
)
def test_the_groups_capacity(factors, trials, verdict):
    systems = [with_capacity_times(RACE, factor) for factor in factors] * (12 // len(factors))
    assert group(systems, trials, "or")[0].capacity_verdict == verdict
