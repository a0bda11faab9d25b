"""A small study, and ways to write it and compare what is read."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from sftlab.data.load import Upload, read
from sftlab.errors import InputError
from tests.support import ROOT

CASES = ROOT / "tests" / "data" / "cases"
CELLS = [(2, 2), (2, 1), (1, 2), (1, 1), (2, 0), (0, 2)]


def study(trials=14, subjects=("01", "001", "Zoë"), seed=1):
    """RTs are in ms, with two decimals, on both sides of 1,000."""
    rng = np.random.default_rng(seed)
    rows = [
        (subject, "OR", round(200 + rng.gamma(4, 400 / sum(cell)), 2), int(trial % 7 != 3), *cell)
        for subject in subjects
        for trial in range(trials)
        for cell in CELLS
    ]
    return pd.DataFrame(rows, columns=["Subject", "Condition", "RT", "Correct", "Channel1", "Channel2"])


def upload(content, name="trials.csv"):
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    return Upload(name, content.encode() if isinstance(content, str) else content)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return upload(buffer.getvalue(), "all.zip")


def workbook(sheets, **placing):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="xlsxwriter") as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, **{"index": False, **placing})
    return upload(buffer.getvalue(), "book.xlsx")


def cells(dataset):
    """Each cell's sorted (ms, correct, timeout)."""
    scale = 1000 if dataset.unit == "s" else 1
    return {
        (*group, cell): sorted(zip(np.round(s.rt * scale, 6), s.correct, s.timeout, strict=True))
        for group, found in dataset.groups.items()
        for cell, s in found.items()
    }


def expected(frame):
    found = {}
    for subject, condition, rt, correct, *cell in frame.itertuples(index=False):
        found.setdefault((subject, condition, tuple(cell)), []).append((rt, bool(correct), False))
    return {key: sorted(trials) for key, trials in found.items()}


def reasons(dataset):
    return dataset.ledger.groupby("reason")["trials"].sum().to_dict()


def problems(source, **settings):
    with pytest.raises(InputError) as refusal:
        read(source, **settings)
    return refusal.value.problems


def noted(dataset, words):
    return [note for note in dataset.notes if words in note]


def changed(frame, row, **values):
    """A copy with text in some cells of the row that an editor numbers `row`."""
    frame = frame.astype(object)
    for name, value in values.items():
        frame.loc[row - 2, name] = value
    return frame
