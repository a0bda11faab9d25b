"""A study counts as large here from five participants."""

import json
import re
from dataclasses import replace

import pandas as pd
import pytest

import sftlab
from sftlab.analysis import pipeline, result
from sftlab.analysis.options import Options
from sftlab.report import figures, tables
from sftlab.report.exports import files
from sftlab.report.page import excerpts
from sftlab.report.page.result_page import ResultPage
from sftlab.report.view import TableView, View

NOTE = "Only 3 of the 7 participants are shown here"


@pytest.fixture(scope="module")
def whole():
    return sftlab.analyze(sftlab.simulate("parallel_or", participants=7, trials=60), sampler="direct").result


@pytest.fixture
def large(whole, monkeypatch):
    monkeypatch.setattr(result, "MOST_IN_DETAIL", 4)
    monkeypatch.setattr(excerpts, "MOST_SHOWN", 3)
    return replace(whole)


def test_the_page_says_that_it_shows_some_and_a_download_has_all(large):
    page, view = ResultPage(large), View(overlay=True)
    shown = page.figure("sic", view)
    assert [each.name[:2] for each in shown.panels[0].series] == ["P1", "P4", "P7"]
    assert NOTE in shown.caption
    assert len(figures.build(large, "sic", view).panels[0].series) == 7
    table = page.find_table("capacity", TableView())
    assert len(table.frame()) == 3
    assert NOTE in table.note
    assert len(tables.build(large, "capacity", TableView()).frame()) == 7
    assert "Only" not in page.figure("sic", View(subject=["P2_parallel_or"])).caption


def test_only_tables_with_a_row_for_each_participant_are_cut(large):
    for name, full in tables.every(large).items():
        shown = excerpts.table(large, name, TableView()).frame()
        of_each = full.frame().isin(large.dataset.subjects).any(axis=None)
        assert of_each == (name not in tables.OF_GROUP), name
        assert len(shown.merge(full.frame())) >= len(shown), name
        assert of_each or len(shown) == len(full.frame()), name


def test_the_files_keep_everyone_with_fewer_times_and_no_pages_of_their_own(large, tmp_path):
    files.write(large, tmp_path)
    thin = pd.read_csv(tmp_path / "curves.csv")
    assert thin["subject"].nunique() == len(pd.read_csv(tmp_path / "participants.csv")) == 7
    last = sftlab.load(tmp_path / "bundle.zip").curves("sic").query("subject == 'P7_parallel_or'")
    own = thin.query("subject == 'P7_parallel_or' and function == 'sic'")
    assert own["median"].tolist() == pytest.approx(last["median"][::4].tolist(), abs=1e-6)
    report = (tmp_path / "report.html").read_text()
    parts = json.loads(re.search(r'id="parts">(.*?)</script>', report)[1])
    assert not [name for name in parts if name.startswith("participant/")]
    assert "tab=participant" not in report
    assert "P6_parallel_or" in report
    text = (tmp_path / "methods.txt").read_text()
    assert "The cell means of RTs, as recorded, entered" in text
    assert "Welch" not in text


@pytest.mark.slow
def test_a_large_study_has_no_provisional_fit(large):
    given = []
    pipeline.analyze(large.dataset, Options(), provisional=given.append)
    assert not given
