import numpy as np
import pytest

from sftlab.analysis.group.population import judge_groups, population_draws, prevalence_draws
from sftlab.analysis.verdicts.findings import Finding
from sftlab.analysis.verdicts.participant import Judgement
from sftlab.core.keys import Key
from sftlab.core.simulation.effects import with_capacity_times
from sftlab.core.simulation.systems import SYSTEMS
from tests.analysis.simulated import judgement


def test_population_intervals_cover_at_their_level():
    rng, covered = np.random.default_rng(1), []
    for _ in range(200):
        error = rng.uniform(0.5, 2, 9)
        people = rng.normal(3, 1.5, 10)
        draws = population_draws(rng.normal(people[:9], error), error, rng)
        covered.append(
            [0.025 < (each < truth).mean() < 0.975 for each, truth in zip(draws, (3, people[9]), strict=True)]
        )
    np.testing.assert_allclose(np.mean(covered, axis=0), 0.94, atol=0.05)


def test_certain_verdicts_give_the_dirichlet_posterior():
    shares = prevalence_draws(np.eye(5)[[0] * 6 + [3] * 2], np.random.default_rng(1))
    np.testing.assert_allclose(shares.mean(axis=0), (np.array([6, 0, 0, 2, 0]) + 0.5) / 10.5, atol=0.02)


def people(systems, condition, first=0):
    return [
        judgement(
            system.experiment(300, np.random.default_rng(i + len(condition))),
            "or",
            key=Key(f"P{i}", condition),
        )
        for i, system in enumerate(systems, first)
    ]


def test_a_mixed_group_looks_mixed_and_a_uniform_one_does_not():
    findings = people([SYSTEMS["serial_and"], SYSTEMS["parallel_or"]] * 4, "mixed")
    findings += people([SYSTEMS["parallel_or"]] * 8, "uniform")
    (mixed, uniform), _, _ = judge_groups(findings, 1)
    assert (mixed.mixed, uniform.mixed) == (True, False)
    shares = {each.architecture: each.share.median for each in mixed.prevalence}
    assert min(shares["serial_and"], shares["parallel_or"]) > 0.3
    assert mixed.mic.new_participant.lower < 0 < uniform.mic.new_participant.lower


@pytest.mark.parametrize(("first", "design"), [(0, "within"), (10, "between")])
def test_conditions_are_contrasted(first, design):
    race = SYSTEMS["parallel_or"]
    findings = people([with_capacity_times(race, 0.5)] * 5, "load") + people([race] * 5, "alone", first)
    capacity, mic = judge_groups(findings, 1)[1]
    assert capacity.design == design
    assert capacity.estimate.lower < 0.5 < capacity.estimate.upper < 1
    assert mic.estimate.lower < 0 < mic.estimate.upper


def test_two_people_are_no_population():
    findings = [Finding(subject=name, condition="OR", rule="or", trials=1, accuracy=1) for name in "ab"]
    (group,), contrasts, _ = judge_groups([Judgement(each, []) for each in findings], 1)
    assert (group.capacity, group.prevalence, contrasts) == (None, [], [])
