import numpy as np

from sftlab.analysis.group.estimates import judge_groups
from sftlab.analysis.population.mixed_model import population_draws
from sftlab.analysis.population.prevalence import prevalence_draws
from sftlab.analysis.records.architecture import RULE
from sftlab.analysis.records.findings import Finding
from sftlab.core.keys import Key
from sftlab.core.simulation.systems import SYSTEMS
from tests.analysis.simulated import finding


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
    np.testing.assert_allclose(shares.mean(axis=0), (np.array([6, 0, 0, 2, 0]) + 1 / 5) / 9, atol=0.02)


def people(systems, condition):
    return [
        finding(
            system.experiment(300, np.random.default_rng(i + len(condition))),
            "or",
            key=Key(f"P{i}", condition),
        )
        for i, system in enumerate(systems)
    ]


def test_a_mixed_group_looks_mixed_and_a_uniform_one_does_not():
    findings = people([SYSTEMS["serial_and"], SYSTEMS["parallel_or"]] * 4, "mixed")
    findings += people([SYSTEMS["parallel_or"]] * 8, "uniform")
    mixed, uniform = judge_groups(findings, RULE, 1)
    assert (mixed.mixed, uniform.mixed) == (True, False)
    shares = {each.architecture: each.share.median for each in mixed.prevalence}
    assert min(shares["serial_and"], shares["parallel_or"]) > 0.3
    assert mixed.mic.new_participant.lower < 0 < uniform.mic.new_participant.lower


def test_two_people_are_no_population():
    findings = [Finding(subject=name, condition="OR", rule="or", trials=1, accuracy=1) for name in "ab"]
    (group,) = judge_groups(findings, RULE, 1)
    assert (group.capacity, group.prevalence) == (None, [])
