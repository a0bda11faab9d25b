"""First guesses, and the check before fitting."""

import pandas as pd
import pytest

from sftlab.data.design import Design, Layout
from sftlab.data.load import read
from sftlab.data.readers.gather import gather
from sftlab.data.wizard.guess import guess
from sftlab.data.wizard.preview import mapped
from sftlab.data.wizard.review import review
from tests.data.samples import cells, changed, expected, study, upload

STUDY = study(trials=40)
FIRST, SECOND = STUDY["Channel1"], STUDY["Channel2"]
CODE = FIRST.map("XLH".__getitem__) + SECOND.map("XLH".__getitem__)
WORDS = {0: "off", 1: "dim", 2: "bright"}


def rows_of(frame):
    return gather([upload(frame)], Layout())


@pytest.mark.parametrize(
    "columns",
    [
        {"left": FIRST.map(WORDS), "right": SECOND.map(WORDS)},
        {"tone": FIRST.map({0: 0, 1: 45.5, 2: 80}), "light": SECOND.map({0: 0, 1: 0.1, 2: 0.9})},
        {"type": CODE},
        {"trial name": "set1_" + CODE + "_" + (STUDY.index % 5).astype(str)},
    ],
    ids=["words", "intensities", "code", "trial name"],
)
def test_the_guess_for_a_labs_own_columns(columns):
    raw = pd.DataFrame(
        {
            "subject_nr": STUDY["Subject"],
            "cond": "OR",
            "count": STUDY.index,
            "response_time": 1234,
            "response_time_target": STUDY["RT"],
            "key_resp.corr": STUDY["Correct"],
            **columns,
        }
    )
    rows = rows_of(raw)
    assert cells(read(rows, design=guess(rows, Layout()))) == expected(STUDY)


def test_unknown_codes_are_never_guessed():
    rows = rows_of(changed(changed(STUDY, 4, Correct=9), 5, Channel1=3))
    design = guess(rows, Layout())
    values = mapped(rows, design)
    assert [each.value for each in (*values.accuracy, *values.channels[0]) if each.meaning is None] == [
        "9",
        "3",
    ]
    assert review(rows, design).ledger == {"used": len(STUDY) - 2, "needs a decision": 2}


def test_cells_and_what_they_support():
    frame = STUDY[
        ~((STUDY["Subject"] == "01") & (CODE == "LL")) & ~((STUDY["Subject"] == "001") & (CODE == "XH"))
    ]
    check = review(rows_of(frame), Design(), group=2)
    missing = {g.participant: [each.missing for each in g.analyses] for g in check.groups}
    assert missing == {"01": ["no trials in LL", None], "001": [None, "no trials in _H"], "Zoë": [None, None]}
    own = STUDY[(STUDY["Subject"] == "Zoë") & (CODE == "HH") & (STUDY["Correct"] == 1)]["RT"]
    both = check.groups[2].cells[0]
    assert (both.cell, both.trials, both.correct, both.mean_rt) == (
        "HH",
        40,
        len(own),
        pytest.approx(own.mean()),
    )
    assert check.detail.percentiles["HH"][::100] == [own.min(), own.max()]
    assert (check.problems, check.suggestions) == ([], [])
    assert [warning.split(",")[0] for warning in check.warnings] == ["With no task for OR"]


def test_swapped_levels_are_pointed_out():
    swapped = study(trials=100).replace({"Channel2": {1: 2, 2: 1}})
    [warning] = review(rows_of(swapped), Design(tasks={"*": "choice"})).warnings
    assert warning.startswith('On channel 2, "high" is slower than "low"')


def test_suggestions_remove_nothing_until_they_are_taken():
    frame = changed(STUDY.assign(Phase=["practice"] * 6 + ["test"] * (len(STUDY) - 6)), 20, RT=12)
    for row in (30, 31, 32):
        frame = changed(frame, row, RT=9000, Correct=0)
    rows, design = rows_of(frame), Design()
    assert review(rows, design).ledger == {"used": len(STUDY)}
    for left in (3, 2, 1):
        suggestions = review(rows, design).suggestions
        assert len(suggestions) == left
        design = Design(cleaning=suggestions[0].cleaning)
    check = review(rows, design)
    assert check.ledger == {"used": len(STUDY) - 7, "practice": 6, "RT below 100 ms": 1}
    assert sum(cell.timeouts for group in check.groups for cell in group.cells) == 3
