"""Speed that drifts within a session."""

import numpy as np
import pandas as pd
import pytest

import sftlab
from benchmarks.verdicts.drift import CASES, REAL, Case
from sftlab.analysis.options import Options
from sftlab.analysis.pipeline import observe
from sftlab.report import figures
from sftlab.report.view import View
from tests.support import case_file

BOTH = CASES["Practice and drift"]


def trials(case=BOTH, people=1):
    rng = np.random.default_rng(1)
    return pd.concat(case.frame(number, rng) for number in range(people)).reset_index(drop=True)


def observed(frame, **options):
    return list(observe(sftlab.read(frame, unit="s"), Options(**options)).values())


def test_practice_in_one_session_is_not_limited_capacity():
    analysis = sftlab.analyze(case_file("practice-in-one-session"), task="detection", sampler="direct")
    mean = analysis.findings.groups[0].capacity.mean
    assert mean.lower < 1 < mean.upper
    assert "10 of 10 cases" in analysis.text
    (panel,) = figures.build(analysis.result, "practice", View(subject=["P1"])).panels
    assert panel.series[0].y[0] > 1.15 > 0.95 > panel.series[0].y[-1]


@pytest.mark.parametrize("task", ["detection", "exhaustive"])
def test_what_cannot_be_removed_is_priced_into_the_verdict(task):
    found = Case(0.35, REAL, 1500, task).findings(8, 1)
    summary, allowance = np.mean([(f.capacity.summary.median, f.capacity.allowance) for f in found], axis=0)
    assert abs(np.log(allowance)) > 0.04
    assert summary == pytest.approx(allowance, abs=0.04)
    assert {each.capacity.verdict for each in found} <= {"unlimited", "inconclusive"}


def test_limited_capacity_is_still_found():
    found = Case(0.35, REAL, 600, capacity=0.7).findings(6, 1)
    assert {each.capacity.verdict for each in found} == {"limited"}


def test_steady_trials_are_left_alone():
    assert sum(bool(each.drift) for each in observed(trials(CASES["Steady"], 100))) <= 3


def test_pooling_turns_it_off():
    assert [bool(observed(trials(), sessions=how)[0].drift) for how in ("adjust", "pool")] == [True, False]


@pytest.mark.parametrize(
    "arranged",
    [
        lambda frame: frame.sort_values(["Channel1", "Channel2"], kind="stable"),
        lambda frame: frame.sort_values("RT"),
        lambda frame: frame.sort_values("RT", ascending=False),
        lambda frame: frame.assign(Block=frame.index // 60).sort_values(["Block", "RT"]),
        lambda frame: frame.assign(Block=frame.index // 30).sort_values(["Block", "Channel1", "Channel2"]),
    ],
)
def test_rows_that_are_sorted_or_blocked_are_not_adjusted(arranged):
    assert observed(arranged(trials()))[0].drift is None


def test_a_trials_own_rt_does_not_set_its_speed():
    frame = trials()
    (before,) = observed(frame)
    frame.loc[300, "RT"] *= 1.3
    (after,) = observed(frame)

    def speeds(cells):
        order = np.concatenate([sample.trial for sample in cells.values()]).argsort()
        return np.concatenate(list(before.drift.stretch(cells).values()))[order]

    change = np.log(speeds(after.recorded) / speeds(before.recorded))
    assert abs(change[300]) < 0.003 < 0.02 < change[[299, 301]].min()


def test_a_cost_of_switching_is_no_drift():
    frame = trials(Case(trials=3000))
    frame["RT"] *= np.where(frame["Channel1"].shift(fill_value=2) == 0, 1.2, 1)
    assert observed(frame)[0].drift is None


def test_a_saved_result_has_the_same_curves_and_reruns_to_the_same_numbers(tmp_path):
    analysis = sftlab.analyze(trials(), unit="s", task="detection", sampler="direct")
    analysis.save(tmp_path)
    loaded = sftlab.load(tmp_path)
    pd.testing.assert_frame_equal(loaded.curves(), analysis.curves())
    pd.testing.assert_frame_equal(loaded.rerun().participants, analysis.participants)
    assert analysis.participants["drift"].item() > 0.2
