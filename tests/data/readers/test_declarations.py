"""What a binary format itself says about its values, and what it holds besides trials."""

import io

import numpy as np
import pytest
import xlsxwriter
from scipy.io import savemat
from scipy.io.matlab import MatlabObject

from sftlab.data.design import Layout
from sftlab.data.load import read
from sftlab.data.readers.formats import read_tables
from tests.data.samples import CASES, cells, expected, noted, problems, reasons, study, upload


def test_spss_missing_codes_are_not_rts():
    dataset = read(CASES / "declared-missing.sav")
    assert reasons(dataset) == {"used": 237, "no response time": 3}
    assert noted(dataset, "declares missing")


def test_a_hidden_sheet_is_read_only_by_name():
    dataset = read(CASES / "hidden-sheet.xlsx")
    assert len(dataset.trials) == 240
    assert noted(dataset, "old not read, being hidden")
    both = {"layout": {"sheets": ["final", "old"]}, "cleaning": {"duplicates": "keep"}}
    assert len(read(CASES / "hidden-sheet.xlsx", design=both).trials) == 480


def test_a_formulas_error_is_not_an_empty_cell():
    frame, buffer = study(), io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        for row, values in enumerate([frame.columns, *frame.to_numpy()]):
            sheet.write_row(row, 0, values)
        sheet.write_formula("C5", "=1/0", None, "#DIV/0!")
    [problem] = problems(upload(buffer.getvalue()))
    assert (problem.row, problem.cause) == (5, "RT is '#DIV/0!', which is not a number.")


@pytest.mark.parametrize("name", ["scaled-column.rds", "na-level.rds", "with-function.RData", "zstd.rds"])
def test_r_files_with_more_than_plain_columns(name):
    trials = read(CASES / name).trials
    assert (len(trials), trials["rt"][0]) == (1500, 673.338332)


def test_the_kinds_of_column_in_an_r_workspace():
    """Saved by R beside a fitted model, a compiled function, an environment and a formula."""
    table = read_tables((CASES / "workspace.RData").read_bytes(), Layout())[0]
    found = {name: column[:3].to_pylist() for name, column in zip(table.names, table.columns, strict=True)}
    assert {
        "RT": ["", "", "301"],
        "id": [str(2**32 + 7)] * 3,
        "keys": ["[0.5, 0.75]", "0.25", "[]"],
        "hand": ["left", "", "left"],
        "count": ["1", "", "1"],
        "word": ["Zoë", "", "Zoë"],
        "inner.a": ["1", "2", "3"],
    }.items() <= found.items()


def test_matlab_objects_are_explained(tmp_path):
    [problem] = problems(CASES / "object-in-struct.mat")
    assert "writetable" in problem.remedy
    frame = study()
    thing = MatlabObject(np.array([(1.0,)], [("size", object)]), "timer")
    savemat(tmp_path / "a.mat", {"data": {n: v.to_numpy() for n, v in frame.items()}, "clock": thing})
    [table] = read_tables((tmp_path / "a.mat").read_bytes(), Layout())
    assert len(table) == len(frame)
    assert cells(read(tmp_path / "a.mat")) == expected(frame)
