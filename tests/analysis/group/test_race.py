import numpy as np
import pandas as pd
import pytest

import sftlab
from benchmarks.verdicts.race import Case
from sftlab.analysis.group import race as group
from sftlab.analysis.participant.race import Race
from sftlab.analysis.records.study import Subgroup
from sftlab.core.classical.permutation import tmax
from tests.data.labs import design_file
from tests.support import ROOT, shared


def test_every_flip_is_tried_in_a_small_group():
    from scipy.stats import permutation_test, ttest_1samp

    values = np.random.default_rng(1).normal(0.4, 1, (7, 3))
    theirs = permutation_test(
        (np.ones(7),),
        lambda signs: ttest_1samp(signs[:, None] * values, 0).statistic.max(),
        permutation_type="samples",
        alternative="greater",
    )
    ours = tmax(values, 0, np.random.default_rng(1))
    assert (ours.t.max(), ours.p_values.min()) == pytest.approx((theirs.statistic, theirs.pvalue))


@pytest.mark.parametrize("case", [Case(), Case(misses=0.3, guesses=0.2, soa=0.06)], ids=["plain", "hard"])
def test_people_on_the_bound_show_no_excess_and_their_errors_are_their_spread(case):
    people = case.pool(250, np.random.default_rng(1))
    excess, errors = (np.array([getattr(each, name) for each in people]) for name in ("excess", "errors"))
    assert np.abs(excess.mean(axis=0) / excess.std(axis=0)).max() < 3 / np.sqrt(250)
    assert (excess.std(axis=0) / errors[:, :-1].mean(axis=0)) == pytest.approx(1, abs=0.25)


def test_a_coactive_group_is_found_by_both_tests():
    found = group.test(Case(pooling=0.8).pool(12, np.random.default_rng(1)), Subgroup(), True, 1)
    assert found.p_value < 0.001 and found.probability > 0.99 and found.excess.lower > 0
    assert found.gain > found.raab_gain > 0


@pytest.mark.parametrize(
    ("soa", "clock"), [(0.08, "first onset"), (-0.08, "channel 1"), (0.3, "second onset")]
)
def test_an_independent_race_with_an_asynchrony_has_unlimited_capacity_and_raabs_gain(soa, clock):
    rng, n = np.random.default_rng(1), 4000
    first, second, *both = 0.2 + rng.gamma(3, 0.06, (4, n))
    raced = np.minimum(both[0] + max(-soa, 0), both[1] + max(soa, 0)) - abs(soa) * (clock != "first onset")
    levels = np.repeat([(2, 0), (0, 2), (2, 2)], n, axis=0)
    frame = pd.DataFrame({"Subject": "a", "Condition": "OR", "RT": [*first, *second, *raced], "Correct": 1})
    frame = frame.assign(
        Channel1=levels[:, 0], Channel2=levels[:, 1], Lag=np.repeat([np.nan, np.nan, soa], n)
    )
    analysis = sftlab.analyze(frame, design={"soa": {"columns": "Lag", "rt_from": clock}}, model="none")
    (own,) = analysis.result.study.race_participants
    assert abs(analysis.classical.set_index("statistic").value["cz_or"]) < 2.5
    assert own.gain == pytest.approx(own.raab_gain, abs=0.005) and max(own.excess) < 0.02


def test_three_people_who_each_violate_the_bound_are_said_to():
    analysis = sftlab.analyze(ROOT / "tests/cases/miller-violated.csv", model="none")
    assert analysis.race_model[["condition", "soa", "p_value"]].values.tolist() == [["OR", 0, 1 / 8]]
    assert "violated by all 3 participants" in analysis.text and "tmax" in analysis.text


def test_adults_violate_the_bound_and_children_do_not():
    folder = shared("labs/audiovisual-ages")
    analysis = sftlab.analyze(folder, participant_table=folder / "participants.csv", model="none")
    rows, pooled = (
        each.race_model.set_index("level") for each in (analysis, analysis.rerun(sessions="pool"))
    )
    assert pooled.tmax[["adult", "child"]].tolist() == pytest.approx([5.96, -0.60], abs=0.005)
    assert rows.p_value["adult"] < 0.001 and rows.p_value["child"] > 0.5
    tests = analysis.table("effects_classical").set_index(["measure", "term"])
    assert tests.p_value["race_violation", "AgeBand"] < 0.001


def _as_the_authors(times, t):
    """Out of 30 trials, with the first response unseen until the second, and nothing known after the last."""
    times = np.sort(times)
    cdf = np.where(t < np.unique(times)[1], 0, np.searchsorted(times, t, "right") / 30)
    last = times[-2] if len(times) == 30 else times[-1]
    return np.where((t < times[0]) | (t > last), np.where(t < 1000, 0, np.nan), cdf)


def test_five_asynchronies_give_the_published_means_and_by_the_authors_conventions_their_areas():
    dataset = sftlab.read(shared("labs/visual-vestibular"), design=design_file("visual-vestibular"))
    result = sftlab.analyze(dataset, model="none").result
    published = pd.read_csv(shared("reference/visual_vestibular_areas.csv"), dtype={"sID": str})
    t = np.arange(30001) / 10
    assert len(published) == len(result.racers) == 40
    for subject, soa, mean_rt, area in published.itertuples(index=False):
        key = subject, f"Detection, SOA {soa:g}"
        assert result.racers[key].mean_rt == pytest.approx(mean_rt, abs=0.006)
        own = dataset.trials.query("subject == @subject and correct")
        delays = {"channel2 == 0": max(-soa, 0), "channel1 == 0": max(soa, 0)}
        singles = (
            np.pad(_as_the_authors(own.query(cell).rt, t), (int(10 * lag), 0))[: len(t)]
            for cell, lag in delays.items()
        )
        bound, both = sum(singles), _as_the_authors(dataset.groups[key][2, 2].correct_rt, t)
        assert np.nansum(np.where(bound > 1, 0, both - bound).clip(min=0)) / 10 == pytest.approx(
            area, abs=0.3
        )
        ours = Race.of(result.observed(*key)).at(t).excess.clip(min=0).sum() / 10
        assert result.racers[key].area == pytest.approx(ours, abs=0.1)
