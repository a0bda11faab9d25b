import re
import subprocess
from dataclasses import replace
from functools import cache

import pytest

import sftlab
from sftlab.analysis.group.measures import PREVALENCE
from sftlab.analysis.remarks import Verbatim
from sftlab.core.architectures import CANDIDATES
from sftlab.planning.demos import DEMOS
from sftlab.report import tables
from sftlab.report.manuscript import write_up
from sftlab.report.manuscript.document import Manuscript
from sftlab.report.text.exhibits import Heading
from sftlab.report.text.measures import MEASURES
from sftlab.report.text.references import REFERENCES
from sftlab.report.view import TableView
from tests.data.labs import design_file
from tests.report.study import CONDITIONS, bayesian, each_kind, multisensory, paper
from tests.support import ROOT, program, shared

NUMBER = re.compile(r"(?:[<>] )?−?(?<![\w.])\d*\.?\d+(?:,\d{3})*")
NO_RESULT = re.compile(
    r"95%|MIC > 0|\b[\d,]+ of (\d+|them)|[Aa]ll \d+|\d+ participants?|α = [.\d]+"
    r"|(?<=[a-z]) \(\d+\)(?=[,.]| and)"
    r"|(below|above|from|under|resilience of|[Cc]hannel|Table|Figure|for|by) [\d,]+\b(?!\.\d| ms)( of \d+)?"
)
"""Thresholds, labels, and counts of a table's rows."""
LABS = ("colour-shape", "change-detection", "audiovisual", "gestalt-dots", "visual-vestibular")
AGES = "labs/audiovisual-ages"
STUDIES = {
    **{name: demo.dataset for name, demo in DEMOS.items()},
    **{
        name: lambda name=name: sftlab.read(shared(f"labs/{name}"), design=design_file(name)) for name in LABS
    },
    "word-pairs": lambda: sftlab.read(shared("labs/word-pairs/ANDsd3.txt"), design=design_file("word-pairs")),
    "ages": lambda: sftlab.read(
        shared(AGES), participant_table=shared(AGES) / "participants.csv", task="detection"
    ),
    "dots": lambda: sftlab.read(shared("dots/dots.csv")),
}


@cache
def case(name):
    return sftlab.analyze(ROOT / "tests" / "cases" / f"{name}.csv", sampler="direct")


def section(analysis, name):
    return " ".join(write_up.supplement(analysis.result).sections[name])


def numbers(words, names=()):
    for name in names:
        words = re.sub(rf"(?<![\w.−]){re.escape(name)}(?![\w]|[.,]\d)", "", words)
    return set(NUMBER.findall(NO_RESULT.sub("", words)))


def assert_numbers_are_their_tables(result):
    """Each is in a row of its own participant and condition, in a table that its part of the text cites."""
    manuscript, dataset = write_up.supplement(result), result.dataset
    levels = {level for each in dataset.conditions.values() for level in each.levels.values()}
    named = {name for key in dataset.groups for name in key} | levels
    names, built, cited, checked = (
        sorted(named, key=len, reverse=True),
        list(manuscript.tables.values()),
        [],
        0,
    )
    for text in manuscript.sections["Results"]:
        if isinstance(text, Heading) or text.startswith("Table "):
            cited = [built[int(number) - 1] for number in re.findall(r"Table S(\d+)", text)]
            continue
        person = next(
            (key for key in dataset.groups if text.startswith(f"Participant {key[0]}, condition {key[1]}.")),
            (),
        )
        own = {*person, *(name for name in dataset.conditions if text.startswith(f"Condition {name}."))}
        rows = (row for table in cited for row in table.rows() if own <= set(row))
        written = numbers(text, names)
        assert written - set(NUMBER.findall(" | ".join(cell for row in rows for cell in row))) == set(), text
        checked += len(written)
    assert checked >= 4
    short = write_up.paper(result)
    rows = (row for each in (short, manuscript) for table in each.tables.values() for row in table.rows())
    tabulated = set(NUMBER.findall(" | ".join(cell for row in rows for cell in row)))
    for text in short.sections["Results"]:
        assert {each.lstrip("−") for each in numbers(text, names)} <= {
            each.lstrip("−") for each in tabulated
        }, text


@pytest.mark.parametrize(
    "kind", [*each_kind, multisensory, lambda: case("conflict-only"), lambda: case("miller-violated")]
)
def test_each_number_in_the_results_is_in_its_own_table(kind):
    assert_numbers_are_their_tables(kind().result)


@pytest.mark.slow
@pytest.mark.parametrize("name", STUDIES)
def test_the_same_for_each_demo_and_lab_set(name):
    result = sftlab.analyze(STUDIES[name](), sampler="direct").result
    assert_numbers_are_their_tables(result)
    short = write_up.paper(result)
    text = " ".join(each for section in short.sections.values() for each in section)
    assert len(text.split()) <= 1400 and len(short.tables) <= 3 and len(short.figures) <= 4
    assert not re.search(r"\b([HL]{2}|_[HL]|[HL]_)\b|log odds|\d s\b", text)


def test_a_violation_of_the_race_model_reaches_the_text():
    assert "the bound was violated by all 3 participants" in section(case("miller-violated"), "Results")
    assert "Miller, 1982" in section(case("miller-violated"), "Method")


def test_a_study_of_conflict_alone_reports_that_and_claims_nothing_else():
    analysis = case("conflict-only")
    method, z = section(analysis, "Method"), analysis.table("distractors")["cz_conflict"][0]
    assert f"conflict contrast was significantly positive for the one participant, z = {z:.2f}" in section(
        analysis, "Results"
    )
    assert "conflict contrast (Little et al., 2018)" in method
    assert not re.search("MIC|SIC|capacity|prevalence|Miller", method)


def test_a_study_of_one_salience_claims_no_architecture_and_says_its_rule_once():
    method = section(multisensory(), "Method")
    assert not re.search("MIC|SIC|prevalence|salience|posterior", method)
    assert method.count("detection task") == method.count("stopping rule") == 1


def test_the_results_name_who_showed_what_and_tabulate_their_statistics():
    result = bayesian().result
    manuscript = write_up.supplement(result)
    reversed_ = next(found.subject for found in result.findings.participants if not found.architecture.best)
    assert f"not named for 1 ({reversed_})" in " ".join(manuscript.sections["Results"])
    table = manuscript.tables["classical"]
    assert {"*D*+", "*D*−", "MIC (ms)"} <= {column.header for column in table.shown}
    assert table.plain() in manuscript.plain()


def test_a_groups_sentences_give_the_numbers_of_their_own_rows():
    result = bayesian().result
    paragraphs = write_up.supplement(result).sections["Results"]
    for condition in CONDITIONS:
        own = " ".join(p for p in paragraphs if p.startswith(f"Condition {condition}."))
        population, tests = (
            {row[1]: row for row in tables.build(result, name, TableView(condition=condition)).rows()}
            for name in ("population", "classical_group")
        )
        for measure, words in (("Average C", "average C = {}"), ("MIC (ms)", "Population MIC = {} ms")):
            *_, mean, interval, _ = population[measure]
            assert f"{words.format(mean)}, 95% CrI {interval}" in own
        for test, words in (("MIC", "MIC was {} ms"), (f"{condition} capacity z", "capacity z was {}")):
            _, _, _, mean, t, df, p, *_ = tests[test]
            assert f"{words.format(mean)}, t({df}) = {t}, p {p if p[0] in '<>' else '= ' + p}." in own


def test_a_participants_sentences_give_the_numbers_of_their_own_rows():
    result = bayesian().result
    paragraphs = write_up.supplement(result).sections["Results"]
    for found in result.findings.participants:
        own = " ".join(
            p
            for p in paragraphs
            if p.startswith(f"Participant {found.subject}, condition {found.condition}.")
        )
        view = TableView(subject=found.subject, condition=found.condition)
        mic, interval = (each.written[0] for each in tables.build(result, "architecture", view).columns[3:5])
        *_, capacity, limits, _, _, _ = tables.build(result, "capacity", view).rows()[0]
        assert f"MIC = {mic} ms, 95% CrI {interval}" in own
        assert f"C = {capacity}, 95% CrI {limits}" in own
        if found.capacity:
            assert float(capacity) == pytest.approx(found.capacity.summary.median, abs=0.005)


def test_the_method_says_what_was_really_run():
    smooth, none, original = (" ".join(write_up.supplement(k().result).sections["Method"]) for k in each_kind)
    removed = 2 * 3 * 8 * 150 - len(bayesian().result.dataset.trials)
    assert f"Of 7,200 input rows, we removed {removed:,} (RT below 330 ms)" in smooth
    assert f"largest R-hat was {bayesian().diagnostics.max_rhat:.3f}" in smooth
    assert "In condition AND, errors were left out" in smooth
    assert "WAIC" not in smooth
    assert "Stan" not in none
    assert "removed none" in none
    assert all(
        words in original
        for words in ("10 quantile bins", "WAIC", "priors 0.5 times as wide", "No stopping rule")
    )
    assert "SIC" not in original


@pytest.mark.parametrize("kind", each_kind)
def test_every_citation_has_its_reference(kind):
    manuscript = write_up.supplement(kind().result)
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
    assert write_up.supplement(failed).plain().startswith("Warnings\n\nIt did not converge.")
    assert "NOT met" in write_up.supplement(failed).plain()
    assert "did not converge" in tables.build(failed, "capacity", TableView()).latex()
    assert "did not converge" not in tables.build(result, "capacity", TableView()).latex()


@pytest.mark.slow
def test_the_latex_compiles_with_special_characters_in_names(tmp_path):
    pdflatex, bibtex, pdftotext = map(program, ("pdflatex", "bibtex", "pdftotext"))
    parts = []
    for result in (bayesian().result, paper().result):
        manuscript = write_up.supplement(result)
        parts += [
            manuscript.latex().replace("tab:", f"tab{len(parts)}:"),
            *(table.latex() for table in tables.every(result).values()),
        ]
    (tmp_path / "references.bib").write_text(Manuscript({}, REFERENCES).bibtex(), encoding="utf-8")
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


def test_the_prevalence_of_every_candidate_has_its_words():
    assert {PREVALENCE + name for name in CANDIDATES} <= set(MEASURES)
