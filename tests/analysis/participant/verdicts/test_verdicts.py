import numpy as np
import pytest

from sftlab.analysis.participant.verdicts.capacity import _departures
from sftlab.core.cells import HH, LL, Sample
from sftlab.core.simulation.effects import with_capacity_times
from sftlab.core.simulation.processes import Normal, Powered
from sftlab.core.simulation.systems import SYSTEMS, System
from sftlab.report.text.remarks import said
from tests.analysis.simulated import finding, judged


@pytest.mark.parametrize("architecture", ["parallel_or", "parallel_and"])
@pytest.mark.parametrize(
    ("factor", "trials", "verdict"),
    [(0.6, 200, "limited"), (1.7, 200, "super"), (1, 2000, "unlimited"), (1, 20, "inconclusive")],
)
def test_capacity_verdicts(architecture, factor, trials, verdict):
    system = with_capacity_times(SYSTEMS[architecture], factor)
    found = judged(system, trials, rule=system.rule).capacity
    assert found.verdict == verdict
    assert found.summary.lower < 1.05 * factor
    assert found.summary.upper > factor / 1.05
    if factor != 1:
        assert {each.direction for each in found.departures} >= {"below" if factor < 1 else "above"}


def test_capacity_that_crosses_one_is_mixed():
    system = System({(1, 0): Normal(0.5, 0.05), (0, 1): Normal(0.5, 0.05), LL: Normal(0.48, 0.1)}, "or")
    found = judged(system, 1000, rule="or").capacity
    assert found.verdict == "mixed"
    assert [each.direction for each in found.departures] == ["above", "below"]


def test_capacity_that_differs_in_direction_between_saliences_is_mixed():
    race = SYSTEMS["parallel_or"]
    powers = {HH: 1.6, LL: 0.6}
    found = judged(race.map(lambda cell, own: Powered(own, powers.get(cell, 1))), 400, rule="or").capacity
    assert (found.verdict, found.saliences) == ("mixed", {"HH": "above", "LL": "below"})


def test_a_departure_at_a_single_time_is_none():
    t, upper = np.arange(10.0), np.array([2, 0.5, 2, 2, 0.5, 0.5, 0.5, 0.5, 2, 2])
    assert [(each.start, each.end) for each in _departures(t, upper / 10, upper, (1, 1))] == [(4, 7)]


@pytest.mark.parametrize(("rule", "combine"), [("or", np.minimum), ("and", np.maximum)])
def test_the_implied_correlation_is_that_of_the_channels(rule, combine):
    rng = np.random.default_rng(1)
    a, b, *both = np.exp(
        rng.multivariate_normal([-0.7] * 4, 0.04 * np.kron(np.eye(2), [[1, 0.5], [0.5, 1]]), 5000).T
    )
    cells = {(1, 0): Sample.of(a), (0, 1): Sample.of(rng.permutation(b)), LL: Sample.of(combine(*both))}
    found = finding(cells, rule).capacity.correlation
    assert found.median == pytest.approx(0.5, abs=0.07)
    assert found.lower < found.median < found.upper
    cells[LL] = Sample.of(a * (1.2 if rule == "or" else 0.8))
    assert not finding(cells, rule).capacity.correlation.possible


def test_what_weakens_or_prevents_a_verdict_is_said():
    cells = SYSTEMS["study2_serial_and"].experiment(100, np.random.default_rng(1))
    cells[HH] = Sample.of(cells[HH].rt, np.arange(100) % 3 > 0)
    found = finding(cells | {(2, 0): Sample.of(np.ones(3))}, "and")
    assert "66% for high channel 1 + high channel 2" in said(found.cautions)[0]
    assert "high channel 1 alone" in said(found.omissions)[0]
    assert "no capacity coefficient" in said(found.omissions)[1]
