from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sftlab.core import signatures
from sftlab.core.architectures import ARCHITECTURES, SERIAL
from sftlab.core.cells import HH, HL, LL, SIC_CELLS, Sample
from sftlab.core.functionals import sic
from sftlab.core.simulation.processes import Either, Gamma, Normal
from sftlab.core.simulation.systems import SYSTEMS, System, factorial
from sftlab.report.text.architecture import of_participant
from tests.analysis.simulated import finding, judged, switching


@pytest.mark.parametrize("family", ["", "study2_"])
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_many_trials_leave_only_the_true_architecture(family, architecture):
    found = judged(SYSTEMS[family + architecture], 3000).architecture
    assert found.compatible == [architecture]
    assert found.selective_influence == "supported"


def test_the_mic_is_the_contrast_of_means():
    cells = SYSTEMS["parallel_or"].experiment(2000, np.random.default_rng(1))
    ll, lh, hl, hh = (cells[cell].rt.mean() for cell in SIC_CELLS)
    assert finding(cells).architecture.mic.median == pytest.approx(ll - lh - hl + hh, abs=0.002)


def test_without_effects_nothing_is_concluded():
    system = System(dict.fromkeys(SIC_CELLS, Gamma(8, 20)), "or")
    found = [judged(system, 200, seed).architecture for seed in range(20)]
    unsigned = [each for each in found if 0.01 < each.mic_positive < 0.99]
    assert len(unsigned) >= 19
    assert sum(len(each.compatible) < 3 for each in unsigned) <= 1
    assert not any(len(each.compatible) == 1 for each in found)
    assert sum(each.best == "serial_or" for each in found) < 10


def test_no_architecture_is_named_when_high_salience_is_slower():
    cells = SYSTEMS["serial_and"].cells
    found = judged(System({**cells, HH: cells[HL], HL: cells[HH]}, "and"), 100).architecture
    assert (found.selective_influence, found.best, found.compatible) == ("violated", None, [])


def test_an_sic_that_no_architecture_predicts_fits_none():
    cells = {cell: Normal(0.5, 0.05) for cell in SIC_CELLS} | {HH: Normal(0.35, 0.05), LL: Normal(0.9, 0.3)}
    found = judged(System(cells, "or"), 1000).architecture
    assert (found.selective_influence, found.fits) == ("supported", False)
    assert (found.best, found.compatible, found.parallel_share) == (None, [], None)


def test_correlated_parallel_channels_are_still_parallel():
    rng = np.random.default_rng(1)
    cells = {
        (i, j): Sample.of(
            0.2 + rng.gamma(5, 0.05, 2000) * np.minimum(*rng.normal([[2 / i], [2 / j]], 0.1, (2, 2000)))
        )
        for i, j in SIC_CELLS
    }
    assert finding(cells).architecture.compatible == ["parallel_or"]


def test_a_dozen_trials_rarely_lose_the_truth():
    found = [judged(SYSTEMS["serial_and"], 12, seed).architecture for seed in range(40)]
    assert sum("serial_and" in each.compatible for each in found) >= 38


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sampled_from(ARCHITECTURES), st.integers(15, 300), st.integers(0, 1000))
def test_no_verdict_stands_against_the_sign_of_the_mic(architecture, trials, seed):
    found = judged(SYSTEMS[architecture], trials, seed).architecture
    if found.mic_positive > 0.99:
        assert set(found.compatible) <= {"parallel_or", "coactive", "mixture"}
    if found.mic_positive < 0.01:
        assert set(found.compatible) <= {"parallel_and", "mixture"}
    assert found.best == next(iter(found.compatible), None)


def test_an_and_task_rules_out_stopping_early_only_in_those_who_are_accurate():
    cells = SYSTEMS["serial_or"].experiment(600, np.random.default_rng(1))
    accurate = finding(cells, "and").architecture
    assert accurate.compatible == []
    assert "contradict the declared task" in of_participant(accurate, "s").answer
    guessed = {c: Sample.of(s.rt, np.arange(600) % 2 > 0) if 0 in c else s for c, s in cells.items()}
    assert finding(guessed, "and").architecture.compatible == ["serial_or"]


def test_millers_bound_settles_what_the_sic_leaves_open():
    people = [SYSTEMS["coactive"].experiment(80, np.random.default_rng(seed)) for seed in range(10)]
    with_singles = [finding(cells, "or").architecture for cells in people]
    without = [finding({c: cells[c] for c in SIC_CELLS}, "or").architecture for cells in people]
    assert sum(each.compatible == ["coactive"] for each in with_singles) >= 8
    assert sum(each.compatible == ["coactive"] for each in without) <= 5
    assert all("single_targets" in each.remedies for each in without if len(each.compatible) > 1)
    assert any("Miller's bound rules out" in of_participant(each, "s").evidence for each in with_singles)


def test_an_inconclusive_verdict_says_why():
    faint = {cell: Gamma(8, 20 + sum(cell)) for cell in SIC_CELLS}
    assert judged(System(faint, "or"), 300).architecture.remedies == ["stronger_salience", "task"]
    assert judged(SYSTEMS["serial_or"], 25).architecture.remedies[0] == "more_trials"


def test_the_law_of_switching_between_a_race_and_one_channel_is_exact():
    t, channels = np.linspace(0.1, 2, 30), ((Gamma(4, 4), Gamma(4, 8)), (Gamma(2, 3), Gamma(2, 5)))
    race, serial = (factorial(name, *channels) for name in ("parallel_or", "serial_or"))
    four = [Either(race.truth(cell), serial.truth(cell), 0.3) for cell in SIC_CELLS]
    np.testing.assert_allclose(signatures.switching_or(t, four, np.array([0.3]))[0], sic(t, *four), atol=1e-6)


@pytest.mark.parametrize(("rule", "share"), list(product(("or", "and"), (0.35, 0.6))))
def test_many_trials_name_a_mixture_and_its_share(rule, share):
    found = judged(switching(rule, share), 5000).architecture
    assert found.compatible == ["mixture"]
    assert found.parallel_share.lower < share < found.parallel_share.upper
    assert found.parallel_share.upper - found.parallel_share.lower < 0.4


@pytest.mark.parametrize("architecture", ["serial_or", "serial_and", "parallel_and"])
def test_a_pure_system_has_a_share_at_its_own_end(architecture):
    share = judged(SYSTEMS[architecture], 3000).architecture.parallel_share
    assert share.upper < 0.3 if architecture in SERIAL else share.lower > 0.7


def test_strongly_correlated_exhaustive_channels_are_no_mixture():
    rng = np.random.default_rng(1)
    cells = {
        (i, j): Sample.of(
            0.2
            + rng.gamma(9, 0.03, 2000)
            * np.maximum(*rng.normal([[1.6 - i * 0.3], [1.6 - j * 0.3]], 0.1, (2, 2000)))
        )
        for i, j in SIC_CELLS
    }
    assert finding(cells).architecture.compatible == ["parallel_and"]
