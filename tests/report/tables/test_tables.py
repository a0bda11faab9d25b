import io
import re
import subprocess
import zipfile
from dataclasses import replace

import pandas as pd
import pytest

from sftlab.analysis.remarks import Verbatim
from sftlab.report import spreadsheets, tables
from sftlab.report.exports.files import workbook
from sftlab.report.text import write_up
from sftlab.report.text.references import REFERENCES
from sftlab.report.view import TableView
from tests.report.study import AND, CONDITIONS, FORMULA, NAMES, TEX, bayesian, classical, each_kind, paper
from tests.support import program

NUMBER = re.compile(r"(?:[<>] )?−?(?<![\w.])\d*\.?\d+(?:,\d{3})*")


def numbers(words):
    for name in NAMES:
        words = words.replace(name, "")
    return set(NUMBER.findall(re.sub(r"95%|MIC > 0|(below|above|from) 1\b(?!\.\d)|P\d_\w+", "", words)))


@pytest.mark.parametrize("kind", each_kind)
def test_each_number_in_the_results_text_is_in_a_table(kind):
    result = kind().result
    built = tables.every(result)
    assert set(built) == set(tables.catalogue(result))
    cells = " | ".join(cell for table in built.values() for row in table.rows() for cell in row)
    written = numbers(" ".join(write_up.manuscript(result).sections["Results"]))
    assert len(written) >= 4
    assert written - numbers(cells) == set()


def test_a_groups_sentences_give_the_numbers_of_their_own_rows():
    result = bayesian().result
    paragraphs = write_up.manuscript(result).sections["Results"]
    for condition in CONDITIONS:
        (own,) = (p for p in paragraphs if p.startswith(f"Condition {condition}."))
        population, tests = (
            {row[1]: row for row in tables.build(result, name, TableView(condition=condition)).rows()}
            for name in ("population", "classical_group")
        )
        for measure, words in (("Average C", "average C = {}"), ("MIC (ms)", "Population MIC = {} ms")):
            *_, mean, interval, new = population[measure]
            assert f"{words.format(mean)}, 95% CrI {interval}; a new participant's would lie in {new}" in own
        for test, words in (("MIC", "MIC was {} ms"), (f"{condition} capacity z", "capacity z was {}")):
            _, _, _, mean, t, df, p, *_ = tests[test]
            assert f"{words.format(mean)}, t({df}) = {t}, p {p if p[0] in '<>' else '= ' + p}." in own
    said = [words for words in paragraphs[-1].split("The MIC in ") if words]
    for words, row in zip(said, tables.build(result, "contrasts", TableView()).rows(), strict=True):
        assert f"is {row[5]} ms, 95% CrI {row[6]}" in words


def test_a_participants_sentences_give_the_numbers_of_their_own_rows():
    result = bayesian().result
    paragraphs = write_up.manuscript(result).sections["Results"]
    for found in result.findings.participants:
        (own,) = (
            p
            for p in paragraphs
            if p.startswith(f"Participant {found.subject}, condition {found.condition}.")
        )
        view = TableView(subject=found.subject, condition=found.condition)
        mic, interval = (each.written[0] for each in tables.build(result, "architecture", view).columns[3:5])
        *_, capacity, limits, r, r_limits, _ = tables.build(result, "capacity", view).rows()[0]
        assert f"MIC = {mic} ms, 95% CrI {interval}" in own
        assert f"C = {capacity}, 95% CrI {limits}" in own
        if found.capacity:
            assert f"correlation of {r}, 95% CrI {r_limits}" in own
            assert float(capacity) == pytest.approx(found.capacity.summary.median, abs=0.005)


def test_no_architecture_is_named_where_selective_influence_is_violated():
    (row,) = tables.build(bayesian().result, "architecture", TableView(subject=TEX, condition=AND)).rows()
    assert row[2:5] == ("not named", "—", "violated")


def test_the_method_says_what_was_really_run():
    smooth, none, original = (" ".join(write_up.manuscript(k().result).sections["Method"]) for k in each_kind)
    removed = 2 * 3 * 8 * 150 - len(bayesian().result.dataset.trials)
    assert f"Of 7,200 input rows, we removed {removed:,} (RT below 330 ms)" in smooth
    assert f"largest R-hat was {bayesian().diagnostics.max_rhat:.3f}" in smooth
    assert "In condition AND, errors were left out" in smooth
    assert "WAIC" not in smooth
    assert "Stan" not in none
    assert "removed none" in none
    assert all(
        words in original for words in ("10 quantile bins", "WAIC", "0.5 and 2 times", "No stopping rule")
    )
    assert "SIC" not in original


@pytest.mark.parametrize("kind", each_kind)
def test_every_citation_has_its_reference(kind):
    manuscript = write_up.manuscript(kind().result)
    assert set(re.findall(r"\\cite\w+(?:\[.*?\])?\{(\w+)\}", manuscript.latex())) == set(
        manuscript.references
    )
    assert not re.search(r"[ (](19|20)\d\d[,;)]", manuscript.latex())


def test_a_failure_to_converge_goes_with_the_text_and_the_tables():
    result = bayesian().result
    failed = replace(
        result,
        diagnostics=result.diagnostics.model_copy(update={"max_rhat": 1.5}),
        findings=result.findings.model_copy(update={"cautions": [Verbatim(text="It did not converge.")]}),
    )
    assert write_up.manuscript(failed).plain().startswith("Warnings\n\nIt did not converge.")
    assert "NOT met" in write_up.manuscript(failed).plain()
    assert "did not converge" in tables.build(failed, "capacity", TableView()).latex()
    assert "did not converge" not in tables.build(result, "capacity", TableView()).latex()


def test_another_alpha_changes_what_is_significant():
    strict, lax = (classical().table("classical_full", alpha=alpha) for alpha in (1e-6, 0.5))
    assert list(lax["significant"] == "yes") == list(lax["p_value"] < 0.5)
    assert (strict["significant"] == "yes").sum() < (lax["significant"] == "yes").sum()


def test_the_latex_compiles_with_special_characters_in_names(tmp_path):
    pdflatex, bibtex, pdftotext = map(program, ("pdflatex", "bibtex", "pdftotext"))
    parts = []
    for result in (bayesian().result, paper().result):
        manuscript = write_up.manuscript(result)
        parts += [manuscript.latex(), *(table.latex() for table in tables.every(result).values())]
    (tmp_path / "references.bib").write_text(write_up.Manuscript({}, REFERENCES).bibtex(), encoding="utf-8")
    preamble = r"\documentclass{article}\usepackage{geometry,array,booktabs,longtable,natbib}"
    ending = r"\bibliographystyle{apalike}\bibliography{references}\end{document}"
    (tmp_path / "paper.tex").write_text(
        "\n".join([preamble, r"\begin{document}", *parts, ending]), encoding="utf-8"
    )
    latex = [pdflatex, "-halt-on-error", "paper"]
    for command in (latex, [bibtex, "paper"], latex, latex, [pdftotext, "paper.pdf"]):
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert run.returncode == 0, run.stdout[-2000:]
    printed = " ".join((tmp_path / "paper.txt").read_text().split())
    assert "b & 5% #$x" in printed
    assert "Houpt et al. (2016, Section 6.2)" in printed
    assert "undefined" not in (tmp_path / "paper.log").read_text(errors="replace")


def test_html_keeps_names_as_text_and_its_rules_inline():
    html = tables.build(bayesian().result, "architecture", TableView()).html()
    assert "<img" not in html
    assert "&lt;img" in html
    assert "<i>P</i>" in html
    assert "border-bottom:1px solid #000" in html.rpartition("<tr>")[2]


def test_a_spreadsheet_never_runs_a_name():
    names = ["=1+1", "+a", "@b", "-c", " =d", "{=1+1}", "-1", "007", 'say "x", twice\nover']
    frame = pd.DataFrame({"name": names, "value": [-0.5] * len(names)})
    read = pd.read_csv(io.BytesIO(spreadsheets.csv(frame)), dtype={"name": str})
    assert list(read["name"]) == ["'" + name for name in names[:5]] + names[5:]
    assert list(read["value"]) == list(frame["value"])
    written = spreadsheets.xlsx({"names": frame})
    assert b"<f" not in zipfile.ZipFile(io.BytesIO(written)).read("xl/worksheets/sheet1.xml")


def test_the_workbook_has_every_table_with_unrounded_numbers():
    sheets = pd.read_excel(io.BytesIO(workbook(bayesian().result)), sheet_name=None, engine="calamine")
    assert list(sheets) == ["participants", *tables.catalogue(bayesian().result)]
    mic = sheets["architecture"].set_index(["subject", "condition"]).loc[(FORMULA, AND), "mic"]
    assert mic == pytest.approx(bayesian().result.finding(FORMULA, AND).architecture.mic.median, rel=1e-12)
