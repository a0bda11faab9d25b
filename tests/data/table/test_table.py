import io

import numpy as np
import pandas as pd
import pytest

import sftlab
from sftlab.data.load import Upload
from sftlab.errors import InputError
from sftlab.report.exports import redaction
from tests.support import ROOT

CASES = ROOT / "tests" / "cases" / "tables"

CLEAN = "ID,Group,Age\n1,child,8.5\n2,child,9\n3,adult,30\n4,adult,\n"
EXPECTED = {
    "factors": {"Group": ["child", "child", "adult", "adult"]},
    "covariates": {"Age": [8.5, 9, 30, None]},
}


def trials_of(subjects):
    trials = sftlab.simulate(participants=len(subjects), trials=10)
    return trials.assign(Subject=np.array(subjects)[trials["Subject"].factorize()[0]])


def upload(text, name="people.csv"):
    return Upload(name, text if isinstance(text, bytes) else text.encode())


def read(text, subjects=tuple("1234"), **answers):
    return sftlab.read(trials_of(list(subjects)), participant_table=upload(text), **answers).participant_table


def workbook():
    stream = io.BytesIO()
    pd.read_csv(io.StringIO(CLEAN)).to_excel(stream, index=False, startrow=2, engine="xlsxwriter")
    return stream.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("8.5", "8,5").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "Our participants\n\n" + CLEAN.replace("\n3", "\n\n3") + "\n",
        CLEAN.replace("2,child", "2, Child ").replace("adult,\n", "adult,NA\n"),
        workbook(),
    ],
    ids=["clean", "semicolons", "utf-16", "title", "case", "xlsx"],
)
def test_a_table_as_people_save_it(saved):
    assert read(saved).model_dump() == EXPECTED | {"names": list("1234"), "unused": {}}


def test_a_table_of_words_alone_has_its_header_found():
    assert read("Who,Drug\nAl,none\nBo,none\nCy,full\nDi,full\n", ["Al", "Bo", "Cy", "Di"]).factors == {
        "Drug": ["none", "none", "full", "full"]
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "2,adult,40\n", "people.csv, row 6: The participant '2' is in row 3 too"),
        (CLEAN + ",adult,40\n", "row 6: The participant's name is empty"),
        (CLEAN + "5,adult,forty\n", "row 6: Age is 'forty', which is not a number"),
        (CLEAN + "5,adlut,40\n", "row 6: Group is 'adlut' in this row alone, and 'adult' in others"),
        (CLEAN + "5,adult,40,x,y\n", "row 6: The row has more cells"),
        (CLEAN.partition("\n")[2], "row 1: The participant table has no header"),
        ("ID\n1\n2\n", "only one column"),
        ("ID,Group\n", "no rows"),
        ("ID,Site\n1,Rome\n2,Rome\n", "0 columns that can be used.* Site: it does not vary"),
    ],
)
def test_a_wrong_table_gets_its_row_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_column_of_identifiers_is_named_and_not_kept():
    table = read("ID,Mail,Group\n1,a@x,u\n2,b@x,u\n3,c@x,v\n4,d@x,v\n")
    assert "a@x" not in table.model_dump_json() and "Mail is not used" in table.notes(list("1234"))[0]


def test_names_match_loosely_only_where_that_leaves_no_doubt():
    table = read("ID,Age\n7,1\ns2,2\n9,3\n5,4\n", ["7"])
    found = table.matched(["007", "S2", "09", "009"])
    assert (found.covariates["Age"], found.unlisted, found.idle) == (
        {"007": 1, "S2": 2},
        ["09", "009"],
        ["9", "5"],
    )
    with pytest.raises(InputError, match=r"Nobody in the participant table \(7, .* is in the trials \(x\)"):
        table.matched(["x"])


def test_an_export_keeps_neither_the_name_nor_the_values_of_someone_excluded():
    trials = sftlab.simulate(participants=3, trials=20).replace({"P1_parallel_or": "Ada"})
    table = pd.DataFrame({"ID": [*trials.Subject.unique(), "Later"], "Age": [61.25, 2, 3, 47.75]})
    design = {"cleaning": {"exclude_participants": ["Ada"]}}
    result = sftlab.analyze(trials, design=design, participant_table=table, model="none").result
    assert "Ada, Later" in result.dataset.table_notes[0]
    once = redaction.without_names(result)
    stored = once.dataset.to_files()["dataset.json"].decode()
    assert not any(secret in stored for secret in ("Ada", "Later", "61.25", "47.75"))
    assert once.dataset.table_notes == ["The participant table also had 2 rows with no trials."]
    assert redaction.without_names(once).dataset.participant_table == once.dataset.participant_table


def groups(name, **answers):
    return sftlab.read(
        CASES / "trials.csv", participant_table=CASES / f"{name}.csv", **answers
    ).people.factors


@pytest.mark.parametrize("name", ["row-numbers", "names-second", "title", "one-male", "withdrawn"])
def test_these_tables_put_everyone_in_the_right_group(name):
    assert groups(name)["Group"] == groups("clean")["Group"]
    assert set(groups(name)) <= {"Group", "Sex"}


def test_a_far_out_number_is_queried_with_its_row_and_can_be_kept():
    with pytest.raises(InputError, match="row 4: Age is 230, where the others run from 22 to 35"):
        groups("age-230")
    assert groups("age-230", table_is_right=True) == groups("clean")


def test_two_columns_that_could_be_the_names_are_asked_about():
    text = "Code,Rank,Age\n1,2,20\n2,1,21\n3,4,23\n4,3,27\n"
    with pytest.raises(InputError, match="could be in the column 'Code' or 'Rank'"):
        read(text)
    assert read(text, table_names="rank").names == list("2143")


def test_whole_numbers_and_percentages_as_programs_write_them():
    table = read("ID,Score\n1.0,20%\n2.0,35 %\n3.0,41%\n4.0,\n")
    assert table.matched(list("1234")).covariates == {"Score": {"1": 20, "2": 35, "3": 41}}


@pytest.mark.parametrize(
    ("usual", "rare"), [("smoker", "nonsmoker"), ("Bipolar I", "Bipolar II"), ("female", "male")]
)
def test_a_rare_level_that_is_alike_on_purpose_is_not_queried(usual, rare):
    assert read(f"ID,Kind\n1,{usual}\n2,{usual}\n3,{usual}\n4,{rare}\n").factors["Kind"][-1] == rare


@pytest.mark.parametrize(
    ("text", "subjects", "query"),
    [
        (CLEAN + "5,adlut,40\n", "12345", "in this row alone"),
        ("1,child\n2,child\n3,adult\n4,adult\n", "1234", "no header"),
        ("ID,Age\na,20\nb,31\nA,25\n", "ab", "row 4: The participant 'A' is 'a' in row 2"),
    ],
)
def test_a_query_can_be_answered_with_it_is_right(text, subjects, query):
    with pytest.raises(InputError, match=f"{query}.*say that the table is right"):
        read(text, subjects)
    assert len(read(text, subjects, table_is_right=True).names) >= len(subjects)


def test_groups_that_are_coded_as_numbers():
    text = "ID,Group,Sex\n" + "".join(f"{name},{i % 3 + 1},{i % 2}\n" for i, name in enumerate("abcdef"))
    with pytest.raises(InputError, match="Group has only the values 1, 2, and 3"):
        read(text, "abcdef")
    assert list(read(text, "abcdef", table_groups=["group"]).factors) == ["Group", "Sex"]
    assert list(read(text, "abcdef", table_is_right=True).covariates) == ["Group"]


def test_a_score_that_few_have_is_used_and_a_long_level_is_refused():
    assert "Score" in read("ID,Score\n1,5\n2,9\n3,\n4,\n5,\n", "12345").covariates
    with pytest.raises(InputError, match=r"row 2: .* longer than 60 characters"):
        read(f"ID,Kind\n1,{'x' * 61}\n2,y\n3,y\n")


@pytest.mark.parametrize("name", ["clean", "title", "row-numbers"])
def test_a_table_among_the_trials_is_recognised(name):
    dataset = sftlab.read([CASES / f"{name}.csv", CASES / "trials.csv"])
    assert dataset.people.factors == groups("clean")
    assert f"{name}.csv is a participant table, and has no trials." in dataset.notes


def test_a_short_file_of_other_trials_is_not_taken_for_a_table():
    trials = trials_of(list("1234")).assign(Trial=lambda frame: frame.index + 1)
    other = pd.DataFrame({"n": range(1, 41), "time": np.linspace(0.3, 0.9, 40)})
    with pytest.raises(InputError, match=r"other\.csv"):
        sftlab.read(
            [
                upload(each.to_csv(index=False), name)
                for each, name in ((trials, "a.csv"), (other, "other.csv"))
            ]
        )


def test_a_row_follows_its_participants_new_name():
    design = {"participant": {"columns": ["Subject"], "values": {"1": "first", "2": "second"}}}
    dataset = sftlab.read(
        trials_of(list("1234")), design=design, participant_table=upload(CLEAN.replace("2,", "second,"))
    )
    assert dataset.people.covariates["Age"] == {"first": 8.5, "second": 9, "3": 30}
