"""Real files, untouched."""

import pytest

from sftlab.core.cells import label
from sftlab.data.design import Layout
from sftlab.data.load import read
from sftlab.data.readers.gather import Upload, gather
from sftlab.data.wizard.guess import guess
from sftlab.data.wizard.preview import preview
from tests.data import labs
from tests.data.samples import cells
from tests.support import shared


@pytest.mark.parametrize("lab", labs.LABS)
def test_cell_counts_equal_an_independent_count(lab):
    dataset = read(labs.files(lab), design=labs.design_file(lab))
    found = {
        (*group, label(cell)): len(s.rt) for group, own in dataset.groups.items() for cell, s in own.items()
    }
    assert found == labs.counts(lab)
    assert dataset.ledger["trials"].sum() == sum(source.rows for source in dataset.sources)


@pytest.mark.parametrize("lab", ["word-pairs", "audiovisual-ages"])
def test_long_tails_are_neither_refused_nor_censored(lab):
    largest = max(labs.files(lab), key=lambda path: path.stat().st_size)
    assert not read(largest).trials["timeout"].any()


def test_a_folder_of_logs_with_misses_and_rows_that_are_too_long():
    design = {
        "layout": {"names": ["rt", "frames", "hit", "code"], "ragged_rows": "remove"},
        "participant": {"columns": "(file)", "pattern": r"\d+"},
        "accuracy": {"columns": "hit", "values": {"-2": "timeout"}},
        "channels": [{"columns": "code", "values": {code: "absent"}, "other": "high"} for code in (100, 200)],
    }
    dataset = read(shared("labs/visual-vestibular"), design=design)
    assert (len(dataset.sources), dataset.reasons()["too many cells"]) == (16, 3)


def test_the_r_packages_own_file_equals_its_csv():
    assert cells(read(shared("dots/dots.rda"))) == cells(read(shared("dots/dots.csv")))


@pytest.mark.parametrize(
    ("platform", "sizes", "rt", "first"),
    [
        ("psychopy", [32, 0], "slider.rt", {"color1": "green", "session": "001"}),
        ("jspsych", [24], "rt", {"trial_type": "preload", "rt": ""}),
        ("eprime", [80], "TrialSlide.RT", {"Subject": "001", "Sound": "LAKE1.WAV"}),
    ],
)
def test_platform_exports_preview(platform, sizes, rt, first):
    rows = gather([Upload(path.name, path.read_bytes()) for path in labs.files(platform)], Layout())
    shown = preview(rows)
    assert [file.rows for file in shown.files] == sizes
    assert first.items() <= dict(zip(rows.names, shown.head[0], strict=True)).items()
    assert guess(rows, Layout()).rt == rt
