"""Platforms' exports on the import page, and the buttons that settle a problem."""

import pandas as pd
import pytest

from sftlab.data.design import Design, Layout
from sftlab.data.load import read
from sftlab.data.readers.gather import gather
from sftlab.data.wizard.guess import guess
from sftlab.data.wizard.review import review
from tests.data.samples import CASES, cells, expected, reasons, study, upload

STUDY = study()


def rows_of(name, layout=None):
    return gather([upload((CASES / name).read_bytes(), name)], layout or Layout())


def pressed(rows, design, action):
    suggestion = next(each for each in review(rows, design).suggestions if each.action == action)
    return Design.load(design.document() | suggestion.changes | {"cleaning": suggestion.cleaning})


def test_gorillas_events_and_blinded_ids():
    rows = rows_of("gorilla-events.csv")
    design = guess(rows, Layout())
    dataset = read(rows, design=design)
    assert (set(dataset.trials["subject"]), len(dataset.trials)) == ({"7001", "7002"}, 192)
    naive = Design.load(design.document() | {"cleaning": {}, "participant": {"columns": rows.names[0]}})
    assert [problem.row for problem in review(rows, naive).problems] == [2, 3]
    mended = pressed(rows, pressed(rows, naive, "Remove them"), "Use their private IDs")
    assert cells(read(rows, design=mended)) == cells(dataset)


@pytest.mark.parametrize(
    ("kind", "screen", "answer", "late"),
    [
        ("Zone Type", "Screen Name", "response_keyboard_single", "timelimit_screen"),
        ("Response Type", "Screen", "response", "timedOut"),
    ],
)
def test_a_time_limit_is_a_timeout_only_on_the_screen_of_the_responses(kind, screen, answer, late):
    names = {"Subject": "Participant Private ID", "RT": "Reaction Time"}
    trials = STUDY.rename(columns=names).assign(**{kind: answer, screen: "target"})
    trials.loc[[3, 9], [kind, "Reaction Time", "Correct"]] = [late, 9000, 0]
    pauses = trials.assign(**{kind: late, screen: "pause", "Reaction Time": 500, "Correct": 0})
    export = pd.concat([pauses, trials]).sort_index(kind="stable")
    export.insert(0, "Participant Public ID", "BLINDED")
    rows = gather([upload(export)], Layout())
    found = read(rows, design=guess(rows, Layout())).trials
    assert found["rt"].tolist() == trials["Reaction Time"].tolist()
    assert found.index[found["timeout"]].tolist() == [3, 9]


def test_a_jittered_deadline_is_offered():
    rows = rows_of("jittered-deadline.csv")
    design = pressed(rows, guess(rows, Layout()), "Treat them as timeouts")
    assert design.cleaning.timeouts.deadline_ms == 750
    assert review(rows, design).censored == 23


def test_a_deadline_that_is_overrun_now_and_then():
    frame = STUDY[STUDY["RT"] < 1400].reset_index(drop=True)
    frame.loc[:10, "RT"] = [1493, 1500.2, 1501, 1503, 1504, 1508, 1511, 1516, 1516.7, 1517, 1640]
    frame.loc[:10, "Correct"] = 0
    design = pressed(gather([frame], Layout()), Design(), "Treat them as timeouts")
    assert design.cleaning.timeouts.deadline_ms == 1500


@pytest.mark.parametrize(
    ("name", "action", "used"),
    [
        ("blank-slowest.csv", "Treat them as timeouts", 320),
        ("blank-slowest.csv", "Remove them", 272),
        ("two-keys.csv", "Take the first", 180),
    ],
)
def test_a_button_settles_its_problem(name, action, used):
    rows = rows_of(name)
    assert review(rows, Design()).problems
    check = review(rows, pressed(rows, Design(), action))
    assert (check.problems, check.ledger["used"]) == ([], used)


def test_a_row_with_too_many_cells_is_dropped_by_a_filter_or_by_the_layout():
    design = Design.load(CASES / "ragged-row" / "design.json")
    rows = rows_of("ragged-row/s1.txt", design.layout)
    assert reasons(read(rows, design=design)) == {"used": 44, "x1 is not empty": 1}
    bare = Design.load(design.document() | {"cleaning": {}})
    assert [problem.row for problem in review(rows, bare).problems] == [8]
    assert reasons(read(rows, design=pressed(rows, bare, "Remove them"))) == {"used": 44, "too many cells": 1}


def test_a_long_row_under_a_header():
    file = upload(upload(STUDY).data + b"01,OR,512,3,1,2,2\n")
    assert cells(read(file, design={"layout": {"ragged_rows": "remove"}})) == expected(STUDY)
