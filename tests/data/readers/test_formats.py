"""Workbooks, statistics packages' files, logs and archives."""

import gzip
import json

import h5py
import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata
from scipy.io import savemat

from sftlab.data import limits
from sftlab.data.design import Layout
from sftlab.data.load import read
from sftlab.data.readers.gather import gather
from tests.data.samples import cells, expected, problems, study, upload, workbook, zipped
from tests.support import ROOT

STUDY = study()
RECORDS = STUDY.to_dict("records")
NUMERIC = study(subjects=["1", "2"])


def test_a_workbook_with_a_sheet_for_each_participant_and_a_summary():
    sheets = {"About": pd.DataFrame({"what": ["age"], "value": [21]}), **dict(list(STUDY.groupby("Subject")))}
    dataset = read(workbook(sheets, startrow=3, startcol=1))
    assert cells(dataset) == expected(STUDY)
    assert "About not read" in dataset.notes[0]
    one = read(workbook(sheets), design={"layout": {"sheets": ["01"]}})
    assert list(one.groups) == [("01", "OR")]


def test_a_csv_that_was_opened_as_one_column():
    header, *lines = STUDY.to_csv(index=False).splitlines()
    assert cells(read(workbook({"Sheet1": pd.DataFrame({header: lines})}))) == expected(STUDY)


def test_a_dataframes_own_types():
    typed = STUDY.astype({"Subject": "category", "Correct": bool, "Channel1": "Int64"})
    typed["RT"] = pd.to_timedelta(typed["RT"], unit="ms")
    assert cells(read(typed.set_index("Condition"))) == expected(STUDY)


def test_merged_cells_hold_for_all_their_rows():
    assert cells(
        read(workbook({"Trials": STUDY.set_index(["Subject", "Condition", "RT"])}, index=True))
    ) == expected(STUDY)


@pytest.mark.parametrize("name", ["study.xls", "study.ods"])
def test_older_and_open_workbooks(name):
    assert cells(read(ROOT / "tests" / "data" / "workbooks" / name)) == expected(
        study(subjects=["01", "001"])
    )


def test_spss_labels_name_conditions(tmp_path):
    labels = {"Condition": {1: "OR"}, "Channel1": {0: "none", 1: "faint", 2: "clear"}}
    pyreadstat.write_sav(STUDY.assign(Condition=1), tmp_path / "a.sav", variable_value_labels=labels)
    assert cells(read(tmp_path / "a.sav")) == expected(STUDY)


def test_r_files(tmp_path):
    frame = STUDY.astype({"Subject": object, "Condition": object}).astype(
        {"Condition": "category", "Correct": bool}
    )
    rdata.write_rds(tmp_path / "a.rds", frame)
    rdata.write_rda(tmp_path / "a.rda", {"alpha": 0.05, "trials": frame}, compression="xz")
    assert cells(read(tmp_path / "a.rds")) == cells(read(tmp_path / "a.rda")) == expected(STUDY)


@pytest.mark.slow
@pytest.mark.parametrize(
    "variable",
    [
        {name: values.to_numpy() for name, values in STUDY.items()},
        STUDY.astype({"Subject": object, "Condition": object}).to_records(index=False),
        np.vstack([STUDY.columns, STUDY.to_numpy()]),
    ],
    ids=["struct of columns", "struct array", "cell array"],
)
def test_matlab_variables(tmp_path, variable):
    savemat(tmp_path / "a.mat", {"data": variable, "screen": np.array([0, 0, 800, 600])}, do_compression=True)
    assert cells(read(tmp_path / "a.mat")) == expected(STUDY)


@pytest.mark.parametrize("version", ["7", "7.3"])
def test_a_matlab_matrix_takes_names_from_the_design(tmp_path, version):
    numbers, path = NUMERIC.drop(columns="Condition").astype(float), tmp_path / "a.mat"
    if version == "7":
        savemat(path, {"data": numbers.to_numpy(), "Condition": "OR"})
    else:
        with h5py.File(path, "w", userblock_size=512) as file:
            file["data"] = numbers.to_numpy().T
            file["Condition"] = np.array([[79], [82]], np.uint16)
            file["Condition"].attrs["MATLAB_class"] = np.bytes_("char")
        with path.open("r+b") as file:
            file.write(b"MATLAB 7.3 MAT-file")
    assert cells(read(path, design={"layout": {"names": list(numbers)}})) == expected(NUMERIC)


JSON = {
    "records": json.dumps(RECORDS, indent=1),
    "lines": "\n".join(map(json.dumps, RECORDS)),
    "lists in a row": json.dumps(RECORDS[:50]) + json.dumps(RECORDS[50:]),
    "wrapped": json.dumps({"version": 7, "trials": RECORDS}),
    "columns": json.dumps(STUDY.to_dict("list")),
    "pandas": STUDY.to_json(),
    "split": STUDY.to_json(orient="split"),
    "by participant": json.dumps(
        [
            {"Subject": s, "trials": own.drop(columns="Subject").to_dict("records")}
            for s, own in STUDY.groupby("Subject")
        ]
    ),
}


@pytest.mark.parametrize("form", JSON)
def test_json(form):
    assert cells(read(upload(JSON[form], "a.json"))) == expected(STUDY)


def test_eprime_trials_take_the_values_of_their_block():
    def frame(level, **values):
        lines = [f"{name}: {value}" for name, value in values.items()]
        return [f"Level: {level}", "*** LogFrame Start ***", *lines, "*** LogFrame End ***"]

    header = [
        "*** Header Start ***",
        "LevelName: Session",
        "LevelName: Block",
        "Subject: 007",
        "*** Header End ***",
    ]
    first = [*frame(3, RT=400, Procedure="Trial"), *frame(3, RT=500), *frame(2, Task="OR", Procedure="Block")]
    log = [*header, *first, *frame(3, RT=600), *frame(2, Task="AND"), *frame(1, Clock="12:30")]
    rows = gather([upload("\r\n".join(log).encode("utf-16"))], Layout())
    table = rows.table.to_pydict()
    assert (table["RT"], table["Task"]) == (["400", "500", "600"], ["OR", "OR", "AND"])
    assert (table["Subject"], table["Clock"]) == (["007"] * 3, ["12:30"] * 3)
    assert (table["Procedure"][0], table["Procedure[Block]"][0]) == ("Trial", "Block")
    assert rows.problem(0, "").row == 7


def test_a_zip_of_mixed_formats_and_clutter():
    first, second, third = (own for _, own in STUDY.groupby("Subject"))
    archive = zipped(
        {
            "study/a.csv.gz": gzip.compress(first.to_csv(index=False).encode()),
            "study/b.json": second.rename(columns=str.lower).to_json(orient="records"),
            "study/c.xlsx": workbook({"Sheet1": third}).data,
            "study/analysis.R": "library(sft)",
            "__MACOSX/study/._a.csv": b"\0\5",
        }
    )
    dataset = read(archive)
    assert cells(dataset) == expected(STUDY)
    assert "study/analysis.R" in dataset.notes[0]


def test_participants_from_folders(tmp_path):
    for subject, own in STUDY.groupby("Subject"):
        (tmp_path / subject).mkdir()
        own.drop(columns="Subject").to_csv(tmp_path / subject / "data.csv", index=False)
    assert cells(read(tmp_path, design={"participant": {"columns": "(folder)"}})) == expected(STUDY)


def test_every_unreadable_file_is_named_at_once():
    broken = {
        "a.xlsx": workbook({"Sheet1": STUDY}).data[:900],
        "b.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)),
        "c.json": JSON["records"][:500].encode(),
        "d.csv": b"",
        "e.sav": b"$FL2 and no more",
        "f.rds": gzip.compress(b"X\n\0\0\0\3 and no more"),
    }
    found = problems([upload(STUDY), *(upload(data, name) for name, data in broken.items())])
    assert sorted(problem.file for problem in found) == list(broken)
    assert all(problem.remedy for problem in found)


@pytest.mark.parametrize(
    ("limit", "value", "source"),
    [
        ("UPLOAD_BYTES", 1000, lambda: upload(STUDY)),
        ("UNPACKED_BYTES", 10**6, lambda: zipped({"a.csv": "0" * 10**7})),
        ("UNPACKED_BYTES", 10**6, lambda: upload(gzip.compress(b"0" * 10**7))),
        ("UNPACKED_BYTES", 10**4, lambda: workbook({"Sheet1": STUDY})),
        ("FILES", 2, lambda: zipped(dict.fromkeys(["a.csv", "b.csv", "c.csv"], "x"))),
        ("TRIALS", 300, lambda: [upload(STUDY), upload(study(seed=2))]),
    ],
)
def test_limits(monkeypatch, limit, value, source):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(limits.LimitError, match="The limit is"):
        read(source())
