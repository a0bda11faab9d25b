"""Encodings, and files that are found in a folder or a zip."""

import pytest

from sftlab.data.load import read
from tests.data.samples import CASES, cells, expected, noted, problems, study, upload, zipped

STUDY = study()


@pytest.mark.parametrize(
    ("name", "subjects", "trials"),
    [
        ("utf8", {"Zoë"}, 192),
        ("nordic-cp1252.csv", {"ÅÄÖ", "ØÆÅ"}, 224),
        ("utf16-no-mark.txt", {"p1"}, 240),
        ("unknown-ending", {"p1", "p2", "p3"}, 288),
    ],
)
def test_every_participant_is_read_under_their_own_name(name, subjects, trials):
    found = read(CASES / name).trials
    assert (set(found["subject"]), len(found)) == (subjects, trials)


def test_another_code_page_is_suggested_and_then_read():
    assert noted(read(CASES / "cp1251.csv"), "name its encoding")
    named = read(CASES / "cp1251.csv", design={"layout": {"encoding": "cp1251"}})
    assert set(named.trials["subject"]) == {"Иван", "Ольга"}
    assert not noted(named, "encoding")


def test_text_that_cannot_be_decoded_names_the_remedy():
    frame = study(subjects=["佐々木"])
    file = upload(frame.to_csv(index=False).encode("shift_jis"))
    assert problems(file)[0].setting == "layout.encoding"
    assert cells(read(file, design={"layout": {"encoding": "shift_jis"}})) == expected(frame)


@pytest.mark.parametrize("name", ["klingon", "zlib", ""])
def test_an_unknown_encoding_is_refused(name):
    assert "not a known encoding" in problems(STUDY, design={"layout": {"encoding": name}})[0].cause


@pytest.mark.parametrize("end", [b"\x1a", b"\0" * 500])
def test_padding_at_the_end_is_passed_over(end):
    assert cells(read(upload(upload(STUDY).data + end))) == expected(STUDY)


@pytest.mark.parametrize("packed", [False, True], ids=["folder", "zip"])
@pytest.mark.parametrize("first", ["a.csv", "a.log"])
def test_each_file_is_read_or_named(tmp_path, packed, first):
    parts = [upload(own).data for _, own in STUDY.groupby("Subject")]
    others = {
        "run.log": b"0.1\tEXP\tstarted\n0.2\tDATA\tkey z\n",
        "eye.edf": bytes(range(256)),
        "fit.R": b"library(sft)",
        ".old.csv": parts[0],
    }
    files = dict(zip([first, "b.data", "c.MLOG"], parts, strict=True)) | others
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    dataset = read(zipped(files) if packed else tmp_path)
    assert cells(dataset) == expected(STUDY)
    [note] = noted(dataset, "Not read")
    assert [name for name in files if name in note] == list(others)
