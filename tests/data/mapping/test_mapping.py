"""What a design makes of columns, and the problems that it reports."""

import json
import re
from dataclasses import replace

import pandas as pd
import pytest

from sftlab.data.dataset import Dataset
from sftlab.data.design import Design
from sftlab.data.load import read
from sftlab.data.rows import RAGGED, Rows
from sftlab.errors import InputError
from tests.data.samples import CASES, cells, changed, expected, problems, reasons, study, upload
from tests.support import ROOT

STUDY = study()
LETTERS = {2: "H", 1: "L", 0: "X"}
LEVELS = {"H": "high", "L": "low", "X": "absent"}


def test_levels_from_part_of_a_trial_name_and_participants_from_file_names():
    names = "t_" + STUDY["Channel1"].map(LETTERS) + STUDY["Channel2"].map(LETTERS) + ".bmp"
    raw = pd.DataFrame(
        {"image": names, "latency": STUDY["RT"], "ok": STUDY["Correct"].map({1: "hit", 0: "miss"})}
    )
    design = {
        "participant": {"columns": ["(file)"], "pattern": "^(.+)-day"},
        "condition": {"name": "OR"},
        "rt": "latency",
        "accuracy": {"columns": ["ok"], "values": {"hit": "correct", "miss": "error"}},
        "channels": [{"columns": ["image"], "pattern": p, "values": LEVELS} for p in ("_(.)", "_.(.)")],
    }
    files = [upload(own, f"{subject}-day1.csv") for subject, own in raw.groupby(STUDY["Subject"])]
    assert cells(read(files, design=design)) == expected(STUDY)


def test_levels_from_an_item_number_and_accuracy_from_the_right_answer():
    raw = STUDY.assign(item=3 * STUDY["Channel1"] + STUDY["Channel2"] + 1, want="z")
    raw["key"] = STUDY["Correct"].map({1: "Z", 0: "m"})
    names = ["absent", "low", "high"]
    design = {
        "accuracy": {"columns": ["key"], "answer": "want"},
        "channels": [
            {"columns": ["item"], "values": {item + 1: names[item // 3] for item in range(9)}},
            {"columns": ["item"], "values": {item + 1: names[item % 3] for item in range(9)}},
        ],
    }
    raw = raw.drop(columns=["Correct", "Channel1", "Channel2"])
    assert cells(read(raw, design=design)) == expected(STUDY)


def test_joined_renamed_and_filled_labels():
    raw = STUDY.assign(Site="a", Subject=STUDY["Subject"].mask(STUDY["Subject"].duplicated()))
    design = {"participant": {"columns": ["Site", "Subject"], "fill": True, "values": {"a_Zoë": "b"}}}
    assert [subject for subject, _ in read(raw, design=design).groups] == ["a_001", "a_01", "b"]


def test_three_channels_and_distractors():
    frame = STUDY.assign(Channel2=STUDY["Channel2"].replace(0, -2), Channel3=1)
    assert cells(read(upload(frame))) == expected(frame)


def test_a_designs_own_codes_replace_the_standard_ones():
    channels = [{"columns": ["Channel1"], "values": {"1": "high", "0": "absent"}}, {"columns": ["Channel2"]}]
    [problem] = problems(STUDY, design={"channels": channels})
    assert "Channel1 is '2'" in problem.cause


def test_all_problems_are_reported_at_once_with_file_row_and_remedy():
    first = changed(changed(STUDY, 5, RT="fast", Channel1=3), 9, Correct=-1)
    second = changed(changed(study(seed=2), 7, RT=-20), 30, Subject="")
    found = problems([upload(first, "a.csv"), upload(second, "b.csv")])
    assert sorted((p.file, p.row) for p in found) == [
        ("a.csv", 5),
        ("a.csv", 5),
        ("a.csv", 9),
        ("b.csv", 7),
        ("b.csv", 30),
    ]
    assert all(problem.remedy for problem in found)


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (STUDY.drop(columns="Correct"), "No column is named Correct"),
        (STUDY[:0], "no trials"),
        (STUDY[:12], "too few"),
        (STUDY.assign(RT=500), "all equal"),
        (STUDY.assign(RT=STUDY["RT"] / 12), "unit"),
        (STUDY.assign(RT=STUDY["RT"].mask(STUDY["Subject"] == "01", STUDY["RT"] / 1000)), "mixed"),
        (changed(STUDY, 4, Correct=9), "not a known accuracy code"),
        (changed(STUDY, 4, Correct=""), "not a known accuracy code"),
        (changed(STUDY, 4, RT="inf"), "not a number"),
        (changed(STUDY, 4, Subject="zoë"), "differ only in letter case"),
        (pd.concat([STUDY, STUDY[["RT"]] + 1], axis=1), "More than one column"),
        (study(trials=1, subjects=range(2001)), "limit is 2,000"),
    ],
)
def test_bad_input_names_its_cause(frame, cause):
    first = problems(upload(frame))[0]
    assert cause in first.cause
    assert first.file == "trials.csv"


def test_a_missing_rt_and_a_tiny_cell_are_told():
    tiny = STUDY[:3].assign(Channel1=0, Channel2=0)
    dataset = read(upload(changed(pd.concat([STUDY, tiny], ignore_index=True), 6, RT="NA")))
    assert reasons(dataset) == {"used": len(STUDY) + 2, "no response time": 1}
    assert any(note.startswith("trials.csv, row 6: RT is missing") for note in dataset.notes)
    assert any(note.startswith("trials.csv, row 254: Cell __ of participant 01") for note in dataset.notes)


def test_stopping_rules():
    three = pd.concat([STUDY, STUDY.assign(Condition="And"), STUDY.assign(Condition="Easy")])
    assert read(three).rules == {"And": "and", "Easy": None, "OR": "or"}
    assert read(three, rule="or").rules == {"And": "and", "Easy": "or", "OR": "or"}
    assert read(three, design={"rules": {"*": "stst", "OR": None}}).rules == {
        "And": "and",
        "Easy": "stst",
        "OR": None,
    }
    assert read(STUDY, rule="and").rules == {"OR": "and"}


def test_participants_are_in_natural_order():
    assert [subject for subject, _ in read(study(subjects=["S10", "S2", "s3"])).groups] == ["S2", "s3", "S10"]


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        ('{"rt": "RT",\n}', "not valid JSON"),
        ({"version": 4}, "version 4"),
        ({"cleaning": {"min_rt": 100}}, "cleaning.min_rt is not a setting"),
        (
            {"cleaning": {"filters": [{"where": [{"column": "RT", "operator": "<", "values": ["x"]}]}]}},
            "one number",
        ),
        ({"rt": "latency"}, "'latency', which no file has"),
        ({"participant": {"columns": ["Subject"], "pattern": "(?=a"}}, "pattern"),
        ("no-such-design.json", "cannot be opened"),
    ],
)
def test_a_faulty_design_is_explained(design, cause):
    assert cause in problems(STUDY, design=design)[0].cause


def test_a_dataset_survives_storage_and_keeps_only_the_columns_in_use():
    raw = STUDY.assign(Name="Ann Smith", Block=STUDY.index // 126)
    dataset = read(
        upload(raw), design={"cleaning": {"filters": [{"where": [{"column": "block", "values": [0]}]}]}}
    )
    stored = Dataset.from_files(dataset.to_files(rows=True))
    pd.testing.assert_frame_equal(stored.trials, dataset.trials, check_exact=True)
    pd.testing.assert_frame_equal(stored.ledger, dataset.ledger)
    assert (stored.design, stored.sources, stored.notes) == (dataset.design, dataset.sources, dataset.notes)
    assert stored.rows.names == [*STUDY.columns, "Block"]
    assert cells(read(stored.rows, design=json.loads(stored.design.dumps()))) == cells(dataset)
    assert cells(read(stored.rows, design=Design())) == expected(STUDY)
    assert Dataset.from_files(dataset.to_files()).rows is None
    with pytest.raises(InputError, match="damaged"):
        Dataset.from_files(dataset.to_files() | {"trials.parquet": b"PAR1"})


def test_rows_that_were_stored_before_ragged_ones_were_marked_are_read_again():
    rows = read(STUDY).rows
    older = replace(rows, table=rows.table.drop_columns(RAGGED))
    assert cells(read(Rows.loads(older.dumps()))) == expected(STUDY)


def test_the_manuals_example_works_and_every_key_is_documented():
    manual = (ROOT / "docs" / "design-file.md").read_text(encoding="utf-8")
    lines = [f"{n // 12} {cell} 1 {0.3 + n / 100}" for n in range(24) for cell in ("HL", "XH")]
    file = upload("\n".join([*lines, "1 HL 9 NaN"]), "P7_day1.txt")
    dataset = read(file, design=manual.split("```json")[1].split("```")[0])
    assert reasons(dataset) == {"used": 25, "practice": 24}
    assert dataset.groups["P7", "Detection"][2, 1].rt[-1] == 3
    schema = Design.model_json_schema()
    keys = {key for part in (schema, *schema["$defs"].values()) for key in part["properties"]}
    assert keys <= set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", manual))))


def test_other_covers_text_that_a_pattern_does_not_match_but_not_an_empty_cell():
    file, design = CASES / "no-match" / "trials.csv", CASES / "no-match" / "design.json"
    found = read(file, design=design).groups["p1", "OR"]
    assert {cell: len(sample.rt) for cell, sample in found.items()} == {(0, 2): 15, (2, 0): 15, (2, 2): 15}
    assert {p.row for p in problems(upload(changed(pd.read_csv(file), 4, Stim="")), design=design)} == {4}
