"""sftlab as Python users and `sftlab export` meet it."""

import io
import re

import pandas as pd
import plotly.graph_objects as go
import pytest

import sftlab
from sftlab.cli import main
from tests.report.study import FORMULA, OR, bayesian, classical, trials
from tests.support import ROOT


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("result")
    bayesian().save(folder)
    return folder


def test_a_file_a_frame_and_read_trials_give_the_same_result(tmp_path):
    trials().to_csv(tmp_path / "trials.csv", index=False)
    for source in (tmp_path / "trials.csv", sftlab.read(trials())):
        pd.testing.assert_frame_equal(sftlab.analyze(source, model="none").classical, classical().classical)


def test_a_bundle_survives_export_and_import_unchanged(folder, tmp_path):
    sftlab.load(folder / "bundle.zip").save(tmp_path)
    for path in folder.iterdir():
        assert (tmp_path / path.name).read_bytes() == path.read_bytes(), path.name


def test_a_damaged_or_absent_bundle_is_refused_with_a_reason(folder, tmp_path, capsys):
    assert main(["export", str(tmp_path), "--list"]) == 2
    assert "no bundle" in capsys.readouterr().err
    data = bytearray((folder / "bundle.zip").read_bytes())
    data[len(data) // 2] ^= 1
    (tmp_path / "bundle.zip").write_bytes(data)
    with pytest.raises(sftlab.InputError, match="damaged"):
        sftlab.load(tmp_path)


def test_a_result_displays_itself_and_gives_frames_and_figures():
    analysis = bayesian()
    assert "OR: The group's architecture is parallel OR." in repr(analysis)
    assert analysis._repr_html_().count("<svg") == 12
    assert "<img" not in analysis._repr_html_()
    wide, narrow = (analysis.curves("sic", subject=FORMULA, condition=OR, level=p) for p in (0.95, 0.5))
    assert ((wide["lower"] <= narrow["lower"]) & (narrow["upper"] < wide["upper"])).all()
    assert set(
        analysis.curves("bound_or_upper", "assessment_and_any_correct_fast", band="none")["function"]
    ) == {
        "bound_or_upper",
        "assessment_and_any_correct_fast",
    }
    for name in ("sic", "mic", "fpca_c_or"):
        assert isinstance(analysis.figure(name, condition=OR), go.Figure)


def test_a_notebook_figure_has_no_upload_button():
    figure = bayesian().figure("sic", overlay=True)
    assert '"showSendToCloud": false' in figure.to_html(include_plotlyjs=False)
    page = io.StringIO()
    figure.write_html(page, include_plotlyjs=False)
    assert '"showSendToCloud": false' in page.getvalue()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sftlab.analyze(trials(), modle="none"), "modle"),
        (lambda: sftlab.analyze(sftlab.read(trials()), unit="s"), "read already"),
        (lambda: classical().figure("sic", participant="x"), "participant is not an option"),
        (lambda: classical().curves("sick"), "no function 'sick'"),
        (lambda: classical().figure("sic", level=95), "level"),
        (lambda: classical().table("architecture"), "no rows"),
        (lambda: classical().save_figure("sic", "sic.jpg"), "must end in"),
        (lambda: sftlab.plan("parallel"), "architecture"),
    ],
)
def test_a_mistake_is_named(call, cause):
    with pytest.raises(sftlab.InputError, match=cause):
        call()


@pytest.mark.slow
def test_a_plan_says_what_its_table_says():
    plan = sftlab.plan("parallel_and", trials=[400], effect1=200, effect2=200, simulations=20)
    (row,) = plan.table.itertuples()
    assert row.architecture_right_lower <= row.architecture_right <= row.architecture_right_upper
    assert f"architecture verdict is conclusive and right for {row.architecture_right:.0f}%" in repr(plan)
    assert "<table" in plan._repr_html_()
    assert len(plan.figure("expected").data) == 2


@pytest.mark.slow
def test_export_writes_one_thing_or_the_usual_set(folder, tmp_path, capsys):
    def export(name, *options):
        assert main(["export", str(folder), "--out", str(tmp_path / name), *options]) == 0
        return tmp_path / name

    figure = export("a.pdf", "--figure", "capacity", "--condition", OR, "--grey", "--width", "single")
    assert figure.read_bytes().startswith(b"%PDF")
    assert "Workload Capacity" in export("a.html", "--table", "capacity").read_text()
    assert export("a.txt", "--text").read_text() == (folder / "methods.txt").read_text()
    assert set(pd.read_csv(export("a.csv", "--curves", "sic", "--source", "empirical"))["function"]) == {
        "sic"
    }
    usual = {path.relative_to(tmp_path / "all").as_posix() for path in export("all").rglob("*")}
    assert {
        "figures/sic.pdf",
        "tables/architecture.tex",
        "tables.xlsx",
        "methods.html",
        "references.bib",
    } <= usual
    assert main(["export", str(folder), "--list"]) == 0
    assert "--table fpca_c_or " in capsys.readouterr().out


@pytest.mark.slow
def test_one_command_reruns_a_bundle(folder, tmp_path, capsys):
    assert main(["rerun", str(folder / "bundle.zip"), "--out", str(tmp_path)]) == 0
    assert "Every verdict is the same." in capsys.readouterr().out
    assert (tmp_path / "participants.csv").read_bytes() == (folder / "participants.csv").read_bytes()


@pytest.mark.parametrize(("page", "made"), [("python", "sic.pdf"), ("tutorial", "raw/P6.csv")])
def test_the_examples_in_the_docs_run(page, made, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / f"{page}.md").read_text(), re.DOTALL)
    exec(example, {})
    assert (tmp_path / made).exists()
