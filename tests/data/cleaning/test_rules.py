"""Declared removals, against counts made without sftlab, and what must not change the cells."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sftlab.data.dataset import Dataset
from sftlab.data.load import read
from tests.data.samples import cells, changed, expected, problems, reasons, study, upload

STUDY = study(trials=30)
BLOCK = STUDY.index // 60 % 3
RT = STUDY["RT"]
BY_CELL = RT.groupby([STUDY[name] for name in ("Subject", "Channel1", "Channel2")])
BY_SUBJECT = RT.groupby(STUDY["Subject"])


def where(column, operator, *values):
    return {"column": column, "operator": operator, "values": list(values)}


@pytest.mark.parametrize(
    ("cleaning", "removed"),
    [
        ({"filters": [{"where": [where("Block", "is", "0.0")]}]}, BLOCK == 0),
        ({"filters": [{"where": [where("Block", ">=", 1)], "action": "keep"}]}, BLOCK == 0),
        ({"filters": [{"where": [where("Subject", "is", "01")]}]}, STUDY["Subject"] == "01"),
        (
            {"filters": [{"where": [where("Block", "is not", 0, 1), where("Subject", "contains", "ZO")]}]},
            (BLOCK == 2) & (STUDY["Subject"] == "Zoë"),
        ),
        ({"exclude_participants": ["001"]}, STUDY["Subject"] == "001"),
        ({"practice": {"trials": 7}}, STUDY.index % 180 < 7),
        ({"practice": {"trials": 7, "per": ["Block"]}}, STUDY.index % 60 < 7),
        ({"min_rt_ms": 400, "max_rt_ms": 1500}, ~RT.between(400, 1500)),
        ({"min_percentile": 5}, BY_CELL.transform(np.percentile, 5) > RT),
        ({"max_percentile": 95, "trim_within": "participant"}, BY_SUBJECT.transform(np.percentile, 95) < RT),
        ({"max_sd": 2}, (RT - BY_CELL.transform("mean")).abs() > 2 * BY_CELL.transform("std")),
        ({"timeouts": {"deadline_ms": 1500, "action": "remove"}}, RT >= 1500),
    ],
)
def test_each_rule_removes_its_rows_and_counts_them_by_cell(cleaning, removed):
    removed = np.asarray(removed)
    dataset = read(STUDY.assign(Block=BLOCK), design={"cleaning": cleaning | {"slow_trials": "remove"}})
    assert removed.any()
    assert cells(dataset) == expected(STUDY[~removed])
    letters = STUDY[["Channel1", "Channel2"]].map("_LH".__getitem__).sum(axis=1)
    counted = dataset.ledger.groupby(["subject", "cell", dataset.ledger["reason"] != "used"])["trials"].sum()
    assert counted.to_dict() == STUDY.groupby(["Subject", letters, removed]).size().to_dict()


@pytest.mark.parametrize(
    ("cleaning", "limit"),
    [
        ({"max_rt_ms": 900}, pd.Series(900, RT.index)),
        ({"max_percentile": 90}, BY_CELL.transform(np.percentile, 90)),
        ({"max_sd": 2.5}, BY_CELL.transform("mean") + 2.5 * BY_CELL.transform("std")),
    ],
)
def test_an_upper_limit_censors_and_even_removed_trials_are_counted_as_slow(cleaning, limit):
    censored = read(STUDY, design={"cleaning": cleaning})
    assert (limit < RT).any()
    assert censored.trials["rt"].to_numpy() == pytest.approx(np.minimum(RT, limit), abs=1e-4)
    assert censored.trials["timeout"].tolist() == ((limit < RT) & (STUDY["Correct"] == 1)).tolist()
    assert censored.trials["correct"].tolist() == (STUDY["Correct"] == 1).tolist()
    removed = Dataset.loads(read(STUDY, design={"cleaning": cleaning | {"slow_trials": "remove"}}).dumps())
    assert len(removed.trials) == (limit >= RT).sum()
    for key, own in censored.groups.items():
        for cell, sample in own.items():
            again = removed.with_slow[key][cell]
            assert (again.rt.tolist(), again.cut.tolist()) == (sample.rt.tolist(), sample.cut.tolist())


def test_the_accuracy_floor_takes_a_participants_condition():
    guessing = STUDY[STUDY["Subject"] == "01"].assign(Condition="AND", Correct=lambda own: own.index // 6 % 2)
    dataset = read(pd.concat([STUDY, guessing]), design={"cleaning": {"min_accuracy": 0.6}})
    assert cells(dataset) == expected(STUDY)
    assert reasons(dataset)["participant's accuracy below 60%"] == 180


def test_timeouts_are_censored_at_the_deadline():
    frame = changed(changed(STUDY, 2, RT="NaN", Correct=9), 8, RT=9000.5)
    design = {"accuracy": {"columns": "Correct", "values": {"9": "timeout"}}}
    [problem] = problems(frame, design=design)
    assert (problem.row, problem.remedy) == (1, "Give the deadline, or choose to remove timeouts.")
    trials = read(frame, design=design | {"cleaning": {"timeouts": {"deadline_ms": 8000}}}).trials
    assert trials[trials["timeout"]][["rt", "correct"]].to_dict("index") == {
        0: {"rt": 8000, "correct": False},
        6: {"rt": 8000, "correct": False},
    }
    assert read(trials).trials.equals(trials)


def test_copies_and_partial_saves_are_asked_about():
    files = [upload(STUDY[:100], "a.csv"), upload(STUDY, "b.csv"), upload(STUDY, "c.csv")]
    assert [(problem.file, problem.row) for problem in problems(files)] == [("a.csv", 2), ("c.csv", 2)]
    assert reasons(read(files, design={"cleaning": {"duplicates": "keep"}})) == {"used": 1180}
    for excluded in ([], ["b.csv"], ["c.csv"]):
        cleaning = {"duplicates": "remove", "exclude_files": excluded}
        assert cells(read(files, design={"cleaning": cleaning})) == expected(STUDY)


def test_equal_trials_by_chance_are_not_copies():
    coarse = [
        upload(study(100, ["P1"], seed).round(-2).assign(Correct=1, Channel1=1, Channel2=1))
        for seed in (1, 2)
    ]
    assert reasons(read(coarse)) == {"used": 1200}


CLEANING = st.fixed_dictionaries(
    {},
    optional={
        "min_rt_ms": st.sampled_from(sorted(RT)[:40]),
        "max_rt_ms": st.sampled_from(sorted(RT)[-40:]),
        "min_percentile": st.integers(1, 10),
        "max_percentile": st.integers(90, 100),
        "max_sd": st.floats(1.5, 4),
        "trim_within": st.sampled_from(["cell", "condition", "participant"]),
        "timeouts": st.fixed_dictionaries({"deadline_ms": st.sampled_from(sorted(RT)[-40:])}),
        "exclude_participants": st.just(["01"]),
        "min_accuracy": st.just(0.7),
    },
)


def cleaned(source, cleaning):
    dataset = read(source, design={"cleaning": cleaning})
    assert dataset.ledger["trials"].sum() == len(STUDY)
    return cells(dataset), dataset.ledger.to_dict("records")


@given(CLEANING, st.integers(0, 1000))
def test_shuffled_rows_give_the_same_cells(cleaning, seed):
    assert cleaned(STUDY.sample(frac=1, random_state=seed), cleaning) == cleaned(STUDY, cleaning)


@given(CLEANING, st.sets(st.integers(1, len(STUDY) - 1), min_size=1, max_size=4))
def test_a_file_in_parts_gives_the_same_cells(cleaning, cuts):
    parts = np.split(np.arange(len(STUDY)), sorted(cuts))
    files = [upload(STUDY.iloc[rows], f"{9 - n}.csv") for n, rows in enumerate(parts)]
    assert cleaned(files, cleaning) == cleaned(STUDY, cleaning)


@given(CLEANING)
def test_seconds_and_milliseconds_give_the_same_cells(cleaning):
    assert cleaned(STUDY.assign(RT=RT / 1000), cleaning) == cleaned(STUDY, cleaning)


@pytest.mark.parametrize("slow_trials", ["remove", "censor"])
def test_the_sd_of_correct_rts_keeps_the_errors(slow_trials):
    right = STUDY["Correct"] == 1
    own = RT.where(right).groupby([STUDY[name] for name in ("Subject", "Channel1", "Channel2")])
    low, high = (own.transform("mean") + side * 1.5 * own.transform("std") for side in (-1, 1))
    assert (~right & (low > RT)).any() and (~right & (high < RT)).any()
    cleaning = {"max_sd": 1.5, "sd_of": "correct", "slow_trials": slow_trials}
    kept = ~right | RT.between(low, high) | (slow_trials == "censor")
    found = read(STUDY, design={"cleaning": cleaning}).trials["rt"]
    assert found.tolist() == pytest.approx(RT.mask(right, RT.clip(low, high))[kept].tolist(), abs=1e-4)


def test_a_fast_trial_beyond_the_sds_stays_at_that_limit():
    rt = np.array([100, *np.linspace(480, 520, 30)])
    frame = pd.DataFrame(
        {"Subject": 1, "Condition": "OR", "RT": rt, "Correct": 1, "Channel1": 1, "Channel2": 1}
    )
    dataset = read(frame, unit="ms", design={"cleaning": {"max_sd": 2}})
    assert len(dataset.trials) == len(rt)
    assert dataset.trials["rt"].min() == pytest.approx(rt.mean() - 2 * rt.std(ddof=1))
    assert "1 fast trial" in " ".join(dataset.notes)
