"""Misses, withheld catch trials and other rows with no RT."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sftlab.data.load import read
from tests.data.samples import CASES, noted, problems, reasons, study

STUDY = study(trials=30, subjects=["a", "b"])


def with_misses(rows, rt=np.nan):
    missed = STUDY.index.isin(rows)
    return STUDY.assign(RT=STUDY["RT"].mask(missed, rt), Correct=STUDY["Correct"].mask(missed, 0))


def with_catch(rt, correct=1):
    catch = STUDY[:20].assign(RT=rt, Correct=correct, Channel1=0, Channel2=0)
    alarm = catch[:1].assign(RT=412, Correct=0)
    return pd.concat([STUDY, catch, alarm], ignore_index=True)


def test_many_rows_with_no_rt_are_asked_about():
    file = CASES / "blank-slowest.csv"
    [problem] = problems(file)
    assert "48 rows" in problem.cause
    trials = read(file, design={"cleaning": {"missing_rt": "timeout"}}).trials
    assert trials["rt"][trials["timeout"]].tolist() == [pd.read_csv(file)["RT"].max()] * 48
    removed = read(file, design={"cleaning": {"missing_rt": "remove"}})
    assert reasons(removed) == {"used": 272, "no response time": 48}


@pytest.mark.parametrize("rt", [np.nan, 0, -1])
def test_a_few_misses_outlast_their_participants_responses(rt):
    frame = with_misses([5, 200], rt)
    dataset = read(frame, design={"cleaning": {"min_rt_ms": 100}})
    late = dataset.trials[dataset.trials["timeout"]]
    assert late["rt"].tolist() == frame.groupby("Subject")["RT"].max().tolist()
    assert not late["correct"].any()
    assert noted(dataset, "kept as a timeout (2 rows in all)")


@pytest.mark.parametrize("rows", [range(0, 180, 6), range(50, 56)], ids=["a large share", "a run"])
def test_many_misses_need_no_question_only_in_a_detection_task(rows):
    frame = with_misses(rows)
    assert problems(frame, task="choice")[0].setting == "cleaning.missing_rt"
    assert read(frame, task="detection").trials["timeout"].sum() == len(rows)
    unscored = read(frame.drop(columns="Correct"), design={"accuracy": {}}, task="detection")
    assert unscored.trials["timeout"].sum() == len(rows)


@pytest.mark.parametrize("rows", [range(0, 60, 5), range(3, 300, 24)], ids=["one session", "one cell"])
def test_a_large_share_of_a_part_of_the_trials(rows):
    frame = study(trials=50, subjects=["a"])
    assert len(rows) < 0.05 * len(frame)
    assert (
        problems(frame.assign(RT=frame["RT"].mask(frame.index.isin(rows))))[0].setting
        == "cleaning.missing_rt"
    )


@given(
    st.sets(st.integers(0, 359), max_size=40),
    st.sampled_from(["timeout", "remove"]),
    st.sampled_from([{}, {"action": "remove"}, {"deadline_ms": 9000}]),
)
def test_no_cleaning_hides_a_miss_from_the_verdicts(rows, missing_rt, timeouts):
    dataset = read(with_misses(rows), design={"cleaning": {"missing_rt": missing_rt, "timeouts": timeouts}})
    samples = [sample for own in dataset.with_slow.values() for sample in own.values()]
    assert sum(sample.timeout.sum() for sample in samples) == len(rows)
    assert all((sample.rt > 0).all() for sample in samples)


def test_rows_that_are_not_trials_do_not_count_as_missing():
    screens = STUDY[:100].assign(RT=np.nan, Correct=np.nan, Channel1=np.nan, Channel2=np.nan)
    for cleaning in ({}, {"missing_rt": "timeout"}):
        dataset = read(pd.concat([screens, STUDY]), design={"cleaning": cleaning})
        assert reasons(dataset) == {"used": 360, "no response time": 100}


def test_catch_trials_that_all_last_as_long_were_withheld():
    dataset = read(CASES / "withheld-catch.csv")
    assert dataset.groups["p1", "OR"][0, 0].cut.tolist() == [True] * 15


@pytest.mark.parametrize("rt", [np.nan, 0, -1, 99999, 3000 + np.arange(20) % 17])
@pytest.mark.parametrize(
    "cleaning",
    [{}, {"timeouts": {"deadline_ms": 2900, "action": "remove"}, "max_rt_ms": 2500, "slow_trials": "remove"}],
)
def test_withheld_catch_trials_give_false_alarms_their_denominator(rt, cleaning):
    catch = read(with_catch(rt), design={"cleaning": cleaning}).groups["a", "OR"][0, 0]
    assert (catch.cut.sum(), catch.error.sum(), len(catch.rt)) == (20, 1, 21)
    assert (catch.rt > 0).all()


def test_a_timeout_code_on_a_catch_trial_is_right_in_a_detection_task():
    design = {"accuracy": {"columns": "Correct", "values": {"9": "timeout"}}}
    for task, withheld in [("detection", 20), ("choice", 0)]:
        assert (
            read(with_catch(3000, 9), design=design, task=task).groups["a", "OR"][0, 0].cut.sum() == withheld
        )


def test_answers_of_no_keep_their_rts():
    assert read(with_catch(STUDY["RT"][:20])).groups["a", "OR"][0, 0].correct.sum() == 20
