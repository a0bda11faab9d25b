"""A column of RTs for each cell, and logs of events, against tallies made without the reader."""

import csv
from collections import Counter

import pytest

from sftlab.data.design import Layout
from sftlab.data.load import Upload, read
from sftlab.data.mapping.modalities import targets_in
from sftlab.data.readers.gather import gather
from sftlab.data.shapes import recognised
from sftlab.data.wizard.guess import guess
from sftlab.errors import InputError
from tests.support import case_file

CELLS = {"A": (2, 0), "V": (0, 2), "AV": (2, 2)}
EVENTS = {"column": "kind", "responses": ["key"], "time": "t"}


def guessed(name, data):
    files = [Upload(name, data)]
    layout = recognised(gather(files, Layout()))
    return read(files, design=guess(gather(files, layout), layout))


def mapped(text, layout, column, **more):
    channels = [
        {"columns": [column], "values": {v: "high" if letter in v else "absent" for v in (*CELLS, "catch")}}
        for letter in "AV"
    ]
    design = {"layout": layout, "participant": {"name": "P"}, "channels": channels, "unit": "ms"} | more
    return read(Upload("f.csv", text.encode()), design=design)


def test_each_column_is_a_cell():
    path = case_file("column-per-cell")
    rows = list(csv.reader(path.read_text().splitlines()))[1:]
    (cells,) = guessed(path.name, path.read_bytes()).groups.values()
    for i, cell in enumerate(CELLS.values()):
        assert list(cells[cell].rt) == sorted(float(row[i]) for row in rows if row[i])
    assert sum(len(each.rt) for each in cells.values()) == 176


def test_padding_is_no_trial_and_a_gap_is_counted():
    text = "Who,A,V,AV\n" + "".join(
        f"{name},{300 + i},{'NaN' if i > 7 else 310 + i},{'' if i == 3 else 280 + i}\n"
        for name in ("P1", "P2")
        for i in range(10)
    )
    found = mapped(text, {"stack": list(CELLS)}, "(column)", participant={"columns": ["Who"]})
    assert found.reasons() == {"used": 54, "no response time": 2}
    assert found.subjects == ["P1", "P2"]


def test_each_stimulus_gets_its_response():
    path = case_file("sub-01_events")
    rows = list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))
    times, misses = {name: [] for name in CELLS}, Counter()
    for row, after in zip(rows, [*rows[1:], {"trial_type": ""}], strict=True):
        if (name := row["trial_type"]) in CELLS and after["trial_type"] == "response":
            times[name].append(float(after["onset"]) - float(row["onset"]))
        elif name in CELLS:
            misses[name] += 1
    dataset = guessed(path.name, path.read_bytes())
    assert dataset.subjects == ["sub-01"]
    assert sum(dataset.reasons().values()) == len(rows)
    (cells,) = dataset.groups.values()
    first = (2, 0) if len(cells[2, 0].rt) == len(times["A"]) + misses["A"] else (0, 2)
    for name, cell in {"A": first, "V": first[::-1], "AV": (2, 2)}.items():
        assert cells[cell].correct_rt == pytest.approx(sorted(times[name]))
        assert cells[cell].timeout.sum() == misses[name]


def test_extra_responses_are_counted_and_catch_trials_measure_guesses():
    log = "key,0 A,1000 off,1100 key,1300 key,1400 V,3000 catch,5000 key,5250 catch,7000 AV,9000 key,9280"
    runs = (log.replace("1300", str(1300 + i)).replace("9280", str(9280 + i)) for i in range(10))
    text = "kind,t\n" + "\n".join(runs).replace(" ", "\n")
    found = mapped(text, {"events": EVENTS | {"ignore": ["off"]}, "header_row": 1}, "kind")
    assert found.reasons() == {
        "used": 50,
        "extra response": 20,
        "event, not a stimulus": 10,
        "response, joined to its stimulus": 30,
    }
    (cells,) = found.groups.values()
    assert [list(cells[cell].correct_rt) for cell in CELLS.values()] == [
        [*range(300, 310)],
        [],
        [*range(280, 290)],
    ]
    assert (cells[0, 0].error.sum(), cells[0, 0].right.sum()) == (10, 10)


def test_a_log_that_is_sorted_by_kind_is_refused():
    rows = [f"{name},{1000 * i}" for i, name in enumerate([*CELLS] * 20)] + [
        f"key,{1000 * i + 300}" for i in range(60)
    ]
    with pytest.raises(InputError, match="order of time"):
        mapped("kind,t\n" + "\n".join(rows), {"events": EVENTS}, "kind")


@pytest.mark.parametrize(("name", "key"), [("column-per-cell", '"stack"'), ("sub-01_events", '"events"')])
def test_without_a_design_the_layout_is_spelt_out(name, key):
    with pytest.raises(InputError, match=key):
        read(case_file(name))


def test_three_numbers_are_not_the_names_of_cells():
    assert targets_in(["0.0", "0.1", "0.9"]) == []
