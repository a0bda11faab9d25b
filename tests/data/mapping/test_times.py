"""RTs from lists and clocks, and RTs that nobody can have taken."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sftlab.data.load import read
from tests.data.samples import CASES, cells, changed, expected, noted, problems, study, upload

STUDY = study(trials=30)
RT = STUDY["RT"]


@pytest.mark.parametrize(
    ("name", "row", "rows"),
    [
        ("mixed-units.csv", 322, "320 rows (322 to 481 and 802 to 961)"),
        ("mangled-rts.csv", 2, "20 rows (2, 11, 20,"),
    ],
)
@pytest.mark.parametrize("cleaning", [{}, {"min_rt_ms": 100, "max_rt_ms": 3000}])
def test_rts_on_another_scale_are_named_whatever_the_limits(name, row, rows, cleaning):
    [problem] = problems(CASES / name, design={"cleaning": cleaning})
    assert problem.row == row
    assert rows in problem.cause


@given(st.integers(0, 530), st.integers(6, 534), st.booleans(), st.sampled_from([None, "s", "ms"]))
def test_any_run_in_the_other_unit_is_refused(start, length, inside, unit):
    run = (STUDY.index >= start) & (STUDY.index < start + length)
    found = problems(STUDY.assign(RT=RT.mask(run == inside, RT / 1000)), design={"unit": unit})
    assert any("mixed" in problem.cause for problem in found)


def test_a_deadline_does_not_hide_a_session_in_milliseconds_but_catches_a_code():
    design = {"cleaning": {"timeouts": {"deadline_ms": 9000}}}
    seconds = RT / 1000
    assert "mixed" in problems(STUDY.assign(RT=seconds.mask(STUDY.index < 60, RT)), design=design)[0].cause
    coded = STUDY.assign(RT=seconds.mask(STUDY.index % 10 == 0, 9999))
    assert "9999" in problems(coded)[0].cause
    assert read(coded, design=design).trials["timeout"].sum() == 54


@pytest.mark.parametrize(
    ("rt", "unit", "cause"),
    [
        (RT, "s", "not a response time"),
        (RT / 1000, "ms", "not a response time"),
        (RT + 1.7e12, None, "not a response time"),
        ((RT + 1000).cumsum() / 1000, None, "as a clock does"),
        (RT.mask(STUDY["Subject"] == "001", (RT + 1000).cumsum() / 1000), "ms", "as a clock does"),
        (RT.mask(STUDY.index == 7, 1.7e12), None, "in 1 row (8)"),
    ],
)
def test_timestamps_and_a_wrong_unit_stop_the_run(rt, unit, cause):
    assert cause in problems(STUDY.assign(RT=rt), unit=unit)[0].cause


def test_sorted_rts_are_not_a_clock():
    assert cells(read(STUDY.sort_values(["Subject", "RT"]))) == expected(STUDY)


def test_sorting_does_not_make_a_run_of_anticipations():
    frame = STUDY.assign(RT=RT.mask(STUDY.index % 80 == 0, 2), Subject="a").sort_values("RT")
    assert noted(read(frame), "too short for a response (7 rows in all)")


def test_a_lone_rt_in_seconds_is_named():
    assert noted(read(upload(changed(STUDY, 9, RT=0.52))), "row 9: RT is too short")


def test_one_huge_rt_is_named_and_censored_at_the_longest_other():
    dataset = read(CASES / "one-huge-rt.csv")
    trials = dataset.trials
    assert noted(dataset, "row 16: The RT of 1,000,000 ms")
    assert trials["rt"].max() == 1181.7
    assert trials.index[trials["timeout"] & trials["correct"]].tolist() == [14]
    chosen = read(CASES / "one-huge-rt.csv", design={"cleaning": {"max_rt_ms": 2e6}})
    assert chosen.trials["rt"].max() == 1e6


def test_a_long_tail_is_left_alone():
    rt = np.random.default_rng(1).lognormal(np.log(5000), 1.1, len(STUDY)).round()
    assert rt.max() > 20 * np.median(rt)
    assert cells(read(STUDY.assign(RT=rt))) == expected(STUDY.assign(RT=rt))


def test_the_first_or_the_last_of_a_list():
    [problem] = problems(CASES / "two-keys.csv")
    assert problem.setting == "rt_pick"
    for pick, rt in [("first", 0.4957), ("last", 0.6957)]:
        trials = read(CASES / "two-keys.csv", design={"rt_pick": pick}).trials
        assert (len(trials), *trials["rt"][:2]) == (180, rt, 0.3742)


@pytest.mark.parametrize("form", ["[{0},7,{1}]", "[{0} {1}]", "({0}; {1})", "['{0}', '{1}']"])
def test_lists_as_programs_write_them(form):
    frame = STUDY.assign(RT=[form.format(rt, rt + 100) for rt in RT])
    assert read(frame, design={"rt_pick": "first"}).trials["rt"].tolist() == RT.tolist()
    assert read(frame, design={"rt_pick": "last"}).trials["rt"].tolist() == (RT + 100).tolist()


def test_the_rt_is_the_difference_of_two_clocks():
    frame, design = pd.read_csv(CASES / "two-clocks.csv"), {"rt": "time_commit", "rt_start": "time_show"}
    dataset = read(CASES / "two-clocks.csv", design=design)
    assert dataset.trials["rt"].tolist() == pytest.approx(list(frame["time_commit"] - frame["time_show"]))
    assert cells(read(dataset.rows, design=dataset.design)) == cells(dataset)
    assert problems(frame, design={"rt": "time_commit"})[0].setting == "rt_start"
    [problem] = problems(upload(changed(frame, 5, time_show="")), design=design)
    assert (problem.row, problem.cause[:18]) == (5, "time_show is empty")
