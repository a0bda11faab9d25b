"""Names that came from files, and rows of the participant table, searched for in every outward form."""

import re
from functools import cache

import pandas as pd
import pytest

import sftlab
from sftlab.data.load import Upload
from sftlab.report.exports.codes import _are_codes
from tests.web.test_redaction import as_text, everything, holder, stored

PEOPLE = ["Anna_Meyer", "Bodo_Kranz", "Cora_Lindt", "Dirk_Novak", "Edda_Olsen", "Falk_Prinz"]
WITHDRAWN, AGE = "Gesa Quandt", "61.25"


@cache
def analysis():
    trials = sftlab.simulate(participants=len(PEOPLE), trials=20)
    trials.loc[:79, "Channel1"] = 3 - trials.loc[:79, "Channel1"]
    files = [
        Upload(f"{name}.csv", own.drop(columns="Subject").to_csv(index=False).encode())
        for name, (_, own) in zip(PEOPLE, trials.groupby("Subject"), strict=True)
    ]
    table = pd.DataFrame(
        {
            "Name": [*PEOPLE, WITHDRAWN],
            "Diagnosis": ["ill", "well"] * 3 + ["ill"],
            "Age": [40, AGE, 33, 47, 52, None, 30],
        }
    )
    design = {"participant": {"columns": ["(file)"], "pattern": "^([^.]+)"}}
    return sftlab.analyze(files, design=design, participant_table=table, sampler="direct")


@pytest.mark.slow
@pytest.mark.parametrize("trials", [False, True])
def test_a_link_gives_codes_and_no_row_of_the_table(lab, client, trials):
    path = stored(client, analysis().result)
    for address, text in everything(holder(lab, client, path, trials=trials), path).items():
        assert [name for name in (*PEOPLE, WITHDRAWN) if name in text] == [], address
        assert "bundle.zip" in address or not re.search(rf"\b{re.escape(AGE)}\b", text), address
    assert "Diagnosis" not in holder(lab, client, path).get(f"{path}/tables/measures").text
    assert AGE in holder(lab, client, path, names=True).get(f"{path}/tables/measures").text


def test_a_links_view_opens_on_the_code(lab, client):
    path = stored(client, analysis().result)
    link = client.post(f"{path}/shares", json={"view": "subject=Bodo_Kranz"}).json()["url"]
    assert "subject=P2" in lab.anonymous().get(link).headers["location"]


@pytest.mark.slow
def test_a_members_downloads_never_name_someone_with_no_trials(client):
    path = stored(client, analysis().result)
    downloads = {
        address: text
        for address, text in everything(client, path, PEOPLE[0]).items()
        if re.search("analyses/\\w+/(files|text|work|tables)", address)
    }
    assert [address for address, text in downloads.items() if WITHDRAWN in text] == []
    assert [PEOPLE[0] in text for address, text in downloads.items() if "report.html" in address] == [False]


@pytest.mark.slow
def test_the_commands_files_give_codes_in_the_report_and_the_key_beside_it(tmp_path):
    analysis().save(tmp_path)
    analysis().save_manuscript(tmp_path)
    texts = {
        file.name: as_text(file.name, file.read_bytes()) for file in tmp_path.rglob("*") if file.is_file()
    }
    assert [name for name, text in texts.items() if WITHDRAWN in text] == []
    assert not any(name in texts["report.html"] for name in PEOPLE)
    key = pd.read_csv(tmp_path / "participants.csv").set_index("subject")["code"]
    assert key["Bodo_Kranz"] == "P2"


@pytest.mark.parametrize(
    ("names", "plain"),
    [(["S01", "S2"], True), (["7"], True), (["dots1", "dots2", "dots3"], True), (["Tim1", "Ann2"], False)],
)
def test_names_that_are_codes_already_stay(names, plain):
    assert _are_codes(names) == plain


@pytest.mark.parametrize(
    ("title", "shown"), [("Experiment 2", True), ("Dots, e.g. pilot", True), ("Without Gesa Quandt", False)]
)
def test_an_ordinary_title_is_shown(lab, client, title, shown):
    design = {"cleaning": {"exclude_participants": ["2"]}}
    trials = sftlab.simulate(participants=3, trials=15).replace({"P2_parallel_or": "2"})
    table = pd.DataFrame({"ID": [*trials["Subject"].unique(), WITHDRAWN], "Age": [20, 31, 45, 50]})
    file = Upload("Experiment 2.csv", trials.to_csv(index=False).encode())
    path = stored(client, sftlab.analyze(file, design=design, participant_table=table, model="none").result)
    client.patch(path, json={"name": title})
    assert holder(lab, client, path).get(path).json()["name"] == (title if shown else "Shared analysis")
