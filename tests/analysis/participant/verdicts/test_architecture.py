from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sftlab
from benchmarks.verdicts.deciders import Person, counters, weibull
from sftlab.analysis.observed import Observed
from sftlab.analysis.participant.verdicts.architecture import judge_architecture
from sftlab.analysis.records.architecture import RULE
from sftlab.core.architectures import ARCHITECTURES, SERIAL
from sftlab.core.cells import HH, HL, LL, SIC_CELLS, Sample
from sftlab.core.simulation.effects import with_capacity_times
from sftlab.core.simulation.processes import Either, Gamma, Normal, Powered
from sftlab.core.simulation.systems import SYSTEMS, System
from sftlab.report.text.architecture import of_participant
from tests.analysis.simulated import finding, judged, switching
from tests.support import shared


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


@pytest.mark.slow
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
    """It is positive first and negative later."""
    fast, middling, slow = (Normal(mean, 0.04) for mean in (0.35, 0.6, 0.9))
    cells = dict.fromkeys(SIC_CELLS, Either(fast, slow, 0.7)) | {HH: fast, LL: Either(middling, slow, 0.6)}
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


@pytest.mark.slow
def test_a_dozen_trials_rarely_lose_the_truth():
    found = [judged(SYSTEMS["serial_and"], 12, seed).architecture for seed in range(40)]
    assert sum("serial_and" in each.compatible for each in found) >= 38


@pytest.mark.slow
@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sampled_from(ARCHITECTURES), st.integers(15, 300), st.integers(0, 1000))
def test_no_verdict_stands_against_the_sign_of_the_mic(architecture, trials, seed):
    found = judged(SYSTEMS[architecture], trials, seed).architecture
    if found.mic_positive > 0.99:
        assert set(found.compatible) <= {"parallel_or", "coactive", "mixture"}
    if found.mic_positive < 0.01:
        assert set(found.compatible) <= {"parallel_and", "mixture"}
    assert found.best == next(iter(found.compatible), None)


@pytest.mark.parametrize("task", [None, "exhaustive", "conjunction"])
@pytest.mark.parametrize("architecture", ["serial_or", "parallel_or"])
def test_an_and_rule_rules_nothing_out_and_is_said_to_be_at_odds_with_the_winner(architecture, task):
    found = judged(SYSTEMS[architecture], 1000, rule="and", task=task).architecture
    assert (found.named, found.at_odds) == (architecture, True)
    assert "at odds with the AND rule" in of_participant(found, "s").evidence


@pytest.mark.slow
def test_coactivity_that_only_the_single_targets_show_is_not_named():
    hurried = SYSTEMS["parallel_or"].map(lambda cell, own: Powered(own, 2) if min(cell) > 0 else own)
    systems = (SYSTEMS["coactive"], hurried)
    pooled, raced = (
        [judged(s, 80, seed, rule="or", task="detection").architecture for seed in range(12)] for s in systems
    )
    assert sum(each.named == "coactive" for each in raced) <= 1
    hedged = [each for each in pooled if each.interplay]
    assert hedged and all(each.compatible == ["coactive", "parallel_or"] for each in hedged)
    assert of_participant(hedged[0], "s").answer == "Processing is coactive, or channels that interact."


@pytest.mark.parametrize("factor", [0.5, 1.8])
def test_capacity_is_not_architecture(factor):
    system = with_capacity_times(SYSTEMS["parallel_or"], factor)
    assert judged(system, 1000, rule="or", task="detection").architecture.named == "parallel_or"


def test_a_serial_system_with_a_fixed_order_has_that_order():
    rng = np.random.default_rng(1)
    person = replace(Person.of(counters, "serial", True, "conjunction", rng), first=0)
    found = finding(
        {c: person.sample(c, 300, rng) for c in person.nine_cells}, "and", "conjunction"
    ).architecture
    assert (found.named, found.stopping) == ("serial_and", "self_terminating")
    assert found.leading().parameters["channel_1_first"][2] < 0.2


def test_misses_that_are_timeouts_do_not_make_a_race_a_mixture():
    rng = np.random.default_rng(1)
    person, cells = Person.of(weibull, "parallel", True, "detection", rng), {}
    for cell in person.nine_cells[1:]:
        own = person.sample(cell, 1000, rng)
        cells[cell] = Sample.of(np.where(own.correct, own.rt, 3), own.correct, ~own.correct)
    assert finding(cells, "or", "detection").architecture.named == "parallel_or"


def test_an_inconclusive_verdict_says_why():
    faint = {cell: Gamma(8, 20 + sum(cell)) for cell in SIC_CELLS}
    assert judged(System(faint, "or"), 300).architecture.remedies == ["stronger_salience"]
    assert judged(SYSTEMS["serial_or"], 25).architecture.remedies == ["more_trials", "task"]


@pytest.mark.slow
@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    st.sampled_from([None, "detection", "choice", "exhaustive", "conjunction"]),
    st.integers(25, 120),
    st.sampled_from([0.001, 0.1, 3]),
    st.sampled_from([0, 0.3]),
    st.sampled_from([1e-6, 0.05, 0.5]),
    st.integers(0, 1000),
)
def test_any_trials_give_probabilities_or_a_reason(task, trials, spread, errors, tick, seed):
    rng, cells = np.random.default_rng(seed), {}
    for cell in product((0, 1, 2), repeat=2):
        rt = np.ceil(rng.lognormal(rng.normal(0, spread), spread, trials) / tick) * tick
        own = Sample.of(rt, np.arange(trials) >= errors * trials)
        cells[cell] = own.censored_at(np.quantile(rt, rng.choice([0.85, 1])))
    found = judge_architecture(Observed(cells, task=task), RULE)
    assert found.compatible or found.objections or found.selective_influence == "violated"
    if found.models:
        assert sum(each.probability for each in found.models) == pytest.approx(1)
        assert np.isfinite([(each.log_evidence, each.dic, each.g_squared) for each in found.models]).all()
        assert np.isfinite([each.sic for each in found.predictions]).all()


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


def test_strongly_correlated_exhaustive_channels_are_named_nothing_else():
    rng = np.random.default_rng(1)
    cells = {
        (i, j): Sample.of(
            0.2
            + rng.gamma(9, 0.03, 2000)
            * np.maximum(*rng.normal([[1.6 - i * 0.3], [1.6 - j * 0.3]], 0.1, (2, 2000)))
        )
        for i, j in SIC_CELLS
    }
    assert set(finding(cells).architecture.compatible) <= {"parallel_and"}


def test_a_race_is_not_called_coactive_on_the_shape_of_its_rts_alone():
    """The paper's own sample, to which a coactive model with a race's SIC fits a little better."""
    trials = pd.read_csv(shared("paper-studies/study2_n500.csv"))
    (found,) = sftlab.analyze(
        trials[trials["Subject"] == "ParallelOR"], sampler="direct"
    ).result.findings.participants
    assert (found.architecture.named, found.architecture.objections[0].kind) == (None, "no_dip")
    assert all(
        each.log_evidence > found.architecture.leading().log_evidence - 300
        for each in found.architecture.models
    )


def test_fast_trials_that_were_put_at_a_floor_are_no_misfit():
    rng, cells = np.random.default_rng(1), {}
    for cell in SIC_CELLS:
        rt = SYSTEMS["parallel_or"].sample(cell, 800, rng)
        cells[cell] = Sample.of(np.maximum(rt, np.quantile(rt, 0.06)))
    assert judge_architecture(Observed(cells), RULE).named == "parallel_or"


def test_cells_that_are_trimmed_until_they_do_not_overlap_still_get_an_answer():
    rng, cells = np.random.default_rng(1), {}
    for cell, mean in zip(SIC_CELLS, (1.5, 1, 1, 0.5), strict=True):
        rt = rng.normal(mean, 0.05, 200)
        cells[cell] = Sample.of(rt.clip(mean - 0.07, mean + 0.07), timeout=rt > mean + 0.07)
    assert sum(judge_architecture(Observed(cells), RULE).weights.values()) == pytest.approx(1)
