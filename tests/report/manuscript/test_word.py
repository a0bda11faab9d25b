import io
import re
import subprocess

import docx
import pytest

import sftlab
from sftlab.report.manuscript import write_up
from tests.report.study import NAMES, bayesian
from tests.support import program


@pytest.mark.slow
def test_libreoffice_finds_the_text_the_tables_and_the_figures(tmp_path):
    soffice, pdftotext, pdfimages = map(program, ("soffice", "pdftotext", "pdfimages"))

    def run(*command):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    bayesian().save_text(tmp_path / "manuscript.docx")
    for ending in ("pdf", "fodt"):
        run(soffice, f"-env:UserInstallation={tmp_path.as_uri()}", "--convert-to", ending, "supplement.docx")
    manuscript = write_up.supplement(bayesian().result, illustrated=True)
    printed = run(pdftotext, "-layout", "supplement.pdf", "-")
    joined = "".join(re.sub(r"(?m)(^|\f) +\d+$", "", printed).split())
    for text in (*manuscript.sections["Method"], *manuscript.sections["Results"]):
        assert "".join(text.split()) in joined
    assert all("".join(name.split()) in joined for name in NAMES)
    assert (tmp_path / "supplement.fodt").read_text().count("<table:table ") == len(manuscript.tables) > 5
    for row in manuscript.tables["classical"].rows():
        assert "".join(row[1:]).replace(" ", "") in joined
    assert {"sic", "capacity"} <= set(manuscript.figures)
    assert run(pdfimages, "-list", "supplement.pdf").count(" rgb ") == len(manuscript.figures)
    for number, figure in enumerate(manuscript.figures.values(), 1):
        assert "".join(f"Figure S{number} {figure.title} Note. {figure.caption}".split()) in joined


def test_a_name_with_a_control_character_does_not_break_the_file():
    trials = sftlab.simulate("parallel_or", trials=30).assign(Subject="a\x01b")
    document = docx.Document(io.BytesIO(write_up.dumps(sftlab.analyze(trials, model="none").result, "docx")))
    assert "a b" in {table.cell(1, 0).text for table in document.tables}
