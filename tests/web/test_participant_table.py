import io

import docx
import pandas as pd
import pytest

from sftlab.planning import example_studies
from tests.fixtures import on_both_databases

ANALYSES = "/api/v1/analyses"
TRIALS, PEOPLE = example_studies.multisensory()
FILES = {"files": ("trials.csv", TRIALS.to_csv(index=False))}
OPTIONS = {"options": '{"model": "none", "task": "detection", "unit": "s"}'}


def table(frame):
    return {"participant_table": ("people.csv", frame.to_csv(index=False))}


def race_tests(client, path):
    return pd.read_csv(io.BytesIO(client.get(f"{path}/files/race_model.csv").content))


@pytest.mark.slow
@on_both_databases
def test_a_table_is_added_to_a_finished_analysis_and_removed_with_no_new_job(lab, client):
    paths = [
        f"{ANALYSES}/{client.post(ANALYSES, files=files, data=OPTIONS).json()['id']}"
        for files in (FILES, FILES | table(PEOPLE))
    ]
    lab.work()
    later, at_once = paths
    assert len(race_tests(client, later)) == 1
    added = client.put(f"{later}/participant-table", files=table(PEOPLE)).json()
    assert (added["factors"], added["covariates"], added["notes"]) == (["Age"], ["Hearing"], [])
    assert (client.get(later).json()["state"], client.get(later).json()["attempt"]) == ("succeeded", 1)
    assert len(race_tests(client, later)) == 3
    pd.testing.assert_frame_equal(race_tests(client, later), race_tests(client, at_once))
    assert client.delete(f"{later}/participant-table").status_code == 204
    assert len(race_tests(client, later)) == 1


@pytest.mark.slow
def test_a_wrong_table_is_refused_with_its_row_and_a_short_one_names_who_is_missing(lab, client):
    path = f"{ANALYSES}/{client.post(ANALYSES, files=FILES, data=OPTIONS).json()['id']}"
    lab.work()
    wrong = PEOPLE.astype(str)
    wrong.loc[4, "Hearing"] = "good"
    refusal = client.put(f"{path}/participant-table", files=table(wrong))
    assert refusal.status_code == 422
    assert "row 6" in refusal.json()["error"]["message"]
    assert "Hearing is" in refusal.json()["error"]["message"]
    (note,) = client.put(f"{path}/participant-table", files=table(PEOPLE[1:])).json()["notes"]
    assert PEOPLE.iloc[0, 0] in note
    word = client.get(f"{path}/text", params={"format": "docx"})
    assert "manuscript.docx" in word.headers["content-disposition"]
    assert any(note in each.text for each in docx.Document(io.BytesIO(word.content)).paragraphs)
