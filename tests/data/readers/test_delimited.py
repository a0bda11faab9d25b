"""Delimited text as people, Windows and spreadsheets save it."""

import csv

import pyarrow as pa
import pytest

from sftlab.data.design import Layout
from sftlab.data.load import read
from sftlab.data.mapping import numbers
from sftlab.data.readers.gather import gather
from tests.data.samples import cells, changed, expected, problems, reasons, study, upload

STUDY = study()
PLAIN = STUDY.to_csv(index=False)
HEADER, *LINES = PLAIN.splitlines()


def text(frame=STUDY, **dialect):
    return frame.to_csv(**{"index": False, **dialect})


def rts(spell, **dialect):
    return text(STUDY.assign(RT=STUDY["RT"].map(spell)), **dialect)


FORMS = {
    "plain": PLAIN,
    "semicolons and decimal commas": text(sep=";", decimal=","),
    "tabs and decimal commas": text(sep="\t", decimal=","),
    "spaces and decimal commas": text(sep=" ", decimal=","),
    "quoted decimal commas": text(decimal=","),
    "bars": text(sep="|"),
    "aligned": STUDY.to_string(index=False),
    "comma and space": PLAIN.replace(",", ", "),
    "quotes after spaces": text(quoting=csv.QUOTE_ALL).replace(",", ", "),
    "R row names": text(sep=" ", index=True, index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "pandas index": text(index=True),
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "doubled CR": PLAIN.replace("\n", "\r\r\n"),
    "UTF-8 with a mark": PLAIN.encode("utf-8-sig"),
    "UTF-16": text(sep="\t").encode("utf-16"),
    "Windows-1252": PLAIN.encode("cp1252"),
    "title and comments": f"Study 3, final\n\n# seed: 4, 5, 6\n{PLAIN}# done\n",
    "quote in a comment": f'# screen,"24 inch\n{PLAIN}',
    "title with commas": "Colour, shape, and size\n" + text(sep=";", decimal=","),
    "commented header": f"# {PLAIN}",
    "Excel's sep line": "sep=;\n" + text(sep=";"),
    "empty rows and columns": "\n".join(f",{line},,\n,,,,,,,,\n" for line in (HEADER, *LINES)),
    "trailing commas under the header": "\n".join([HEADER, *(f"{line}," for line in LINES)]),
    "joined files": "\n".join([HEADER, *LINES[:50], HEADER, *LINES[50:]]),
    "order and case": text(STUDY.iloc[:, ::-1].rename(columns=str.upper)),
    "spaced names": text(
        STUDY.rename(columns={"Channel1": "Channel 1", "Channel2": "channel_2", "RT": "RT (ms)"})
    ),
    "words": text(STUDY.replace({"Correct": {1: "TRUE", 0: "FALSE"}, "Channel1": {2: "High", 1: "low"}})),
    "floats": text(STUDY.astype({"Correct": float, "Channel1": float}), sep=";", decimal=","),
    "thousands": rts("{:,.2f}".format),
    "German thousands": rts(lambda rt: f"{rt:,.2f}".translate(str.maketrans(",.", ".,")), sep=";"),
    "French thousands": rts(lambda rt: f"{rt:,.2f}".translate(str.maketrans(",.", "\u202f,")), sep=";"),
    "units in the cells": rts("{} ms".format),
    "scientific": rts("{:.8E}".format),
    "seconds": rts(lambda rt: f"{rt / 1000:.5f}"),
    "a column of remarks": text(
        STUDY.assign(Note=['said "oops";\nthen, a, b, c, d, e, f', *[""] * (len(STUDY) - 1)])
    ),
    "tabs and lists": text(STUDY.assign(Keys="[1,2,3,4,5,6,7,8,9]"), sep="\t"),
    "many columns of words": text(STUDY.assign(**{f"text{n}": f"word {n}" for n in range(60)})),
    "lines quoted whole": "\n".join(f'"{line}"' for line in (HEADER, *LINES)),
    "single quotes": text(quoting=csv.QUOTE_NONNUMERIC, quotechar="'"),
    "Excel's text formulas": "\n".join([HEADER, *('="' + line.replace(",", '",', 1) for line in LINES)]),
    "lined up with tabs and spaces": text(sep="\t").replace("OR\t", "OR \t\t"),
    "a long list of settings": "".join(f"setting{n},{n}\n" for n in range(230)) + PLAIN,
    "a decomposed accent": PLAIN.replace("ë", "e\u0308", 1),
    "end mark": f"{PLAIN}END OF FILE\n",
    "totals": f"{PLAIN}Mean,,712.5,0.86,1.3,1.3\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_cells(form):
    assert cells(read(upload(FORMS[form]))) == expected(STUDY)


def test_remarks_and_totals_are_counted():
    dataset = read(upload(f"{PLAIN}Total,,9,9,9,9\n# {LINES[0]}\nEND OF FILE"))
    assert reasons(dataset) == {"used": len(STUDY), "remark or total, not a trial": 3}
    assert dataset.sources[0].rows == len(STUDY) + 3


@pytest.mark.parametrize("name", ["None", "NA", "Max", "#3", "1e3", "=1+1"])
def test_a_name_stays_as_written(name):
    frame = study(subjects=[name, "P2"])
    assert cells(read(upload(frame))) == expected(frame)


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ("1,234 987 654 800", [1234, 987, 654, 800]),
        ("1.234 987 654 800", [1234, 987, 654, 800]),
        ("1,234 0,987", [1.234, 0.987]),
        ("1,234 1 2 3", [1.234, 1, 2, 3]),
        ("673.338 412.001 500 612 433", [673.338, 412.001, 500, 612, 433]),
        ("673.338 412.001 512,5 612,25 433,5", [673.338, 412.001, 512.5, 612.25, 433.5]),
        ("1,234,567 2,500", [1234567, 2500]),
        ("−1 .5 5.", [-1, 0.5, 5]),
    ],
)
def test_a_mark_is_read_by_the_rest_of_its_column(written, values):
    assert numbers.parse(pa.array(written.split())).tolist() == values


def test_a_headerless_file_keeps_its_first_row():
    rows = gather([upload("## seed: 1\n" + text(header=False, sep=" "))], Layout(names=["who"]))
    assert rows.names == ["who", *(f"Column {n}" for n in range(2, 7))]
    assert len(rows) == len(STUDY)
    assert rows.problem(0, "").row == 2


def test_a_summary_above_the_header_is_passed_over():
    summary = "name,age,hand,mean,sd,hits\nAnn,21,left,512,80,0.9\n\n"
    rows = gather([upload(summary + PLAIN.replace("Channel", "Side"))], Layout())
    assert (rows.names[-1], len(rows)) == ("Side2", len(STUDY))


def test_the_header_row_can_be_given():
    rows = gather([upload("a,b,c\n1,2,3\n4,5,6\n")], Layout(header_row=2))
    assert (rows.names, len(rows)) == (["1", "2", "3"], 1)


def test_rows_are_numbered_as_in_the_file():
    [problem] = problems(upload("Title\n\n" + text(changed(STUDY, 9, RT="slow"))))
    assert (problem.file, problem.row) == ("trials.csv", 11)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("01,OR,512,3,1,2,2", "7 cells"),
        ('01,OR,512,1,2,"2', "quotation mark"),
        ("01,OR,5\x0012,1,2,2", "NUL"),
    ],
)
def test_a_broken_row_is_named(line, cause):
    [problem] = problems(upload("\n".join([HEADER, *LINES[:3], line, *LINES[3:]])))
    assert cause in problem.cause
    assert problem.row == 5


def test_unquoted_decimal_commas_are_not_taken_for_row_names():
    [problem] = problems(upload(rts("{:.2f}".format).replace(".", ",")))
    assert "7 cells" in problem.cause


def test_trials_above_the_header_are_not_lost_unseen():
    [problem] = problems(upload("\n".join([*LINES[:30], HEADER, *LINES[30:]])))
    assert (problem.row, problem.cause) == (31, "The rows above this header look like trials.")
