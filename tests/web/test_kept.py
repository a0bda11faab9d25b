"""What members have typed, made or taken over is not lost."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from sftlab.planning.simulation import simulate
from tests.support import ROOT


def test_notes_from_two_tabs_are_both_kept(lab, client):
    path = f"/api/v1/analyses/{lab.analysis(client)}"
    client.patch(path, json={"notes": "start\nwrong"})
    for notes in ("start\nwrong\nfirst tab", "start\nsecond tab"):
        saved = client.patch(path, json={"notes": notes, "notes_before": "start\nwrong"}).json()
    assert sorted(saved["notes"].splitlines()) == ["first tab", "second tab", "start"]


@pytest.mark.parametrize("inherited", [False, True])
def test_what_the_owner_took_over_outlives_its_maker_unless_chosen(lab, client, inherited):
    ana = lab.client("ana")
    shared, private = (f"/api/v1/analyses/{lab.analysis(ana)}" for _ in range(2))
    ana.patch(shared, json={"shared_with_lab": True})
    member = f"/api/v1/members/{ana.get('/api/v1/me').json()['id']}"
    client.delete(member)
    link = client.post(f"{shared}/shares").json()["url"]
    assert client.delete(member, params={"erase": True, "inherited": inherited}).status_code == 204
    found = [
        client.get(shared).status_code,
        lab.anonymous().get(link).is_redirect,
        client.get(private).status_code,
    ]
    assert found == ([404, False, 404] if inherited else [200, True, 404])


def test_a_draft_is_kept_for_thirty_days(client):
    made = client.post(
        "/api/v1/drafts", files={"files": ("a.csv", simulate(trials=10).to_csv(index=False))}
    ).json()
    assert datetime.fromisoformat(made["expires"]) > datetime.now(UTC) + timedelta(days=29)


def test_a_doubt_about_the_header_leads_to_a_draft(client):
    lines = simulate(trials=10).to_csv(index=False).splitlines()
    text = "\n".join([*lines[1:6], lines[0], *lines[6:]])
    made = client.post("/api/v1/drafts", files={"files": ("a.csv", text)})
    assert made.status_code == 201
    assert made.json()["check"]["problems"][0]["setting"] == "layout.header_row"


def test_a_drafts_table_follows_a_second_new_name(client):
    trials = simulate(participants=3, trials=10).replace({"P1_parallel_or": "Ann"})
    made = client.post("/api/v1/drafts", files={"files": ("a.csv", trials.to_csv(index=False))}).json()
    path, design = f"/api/v1/drafts/{made['id']}", made["design"]
    design["participant"]["values"] = {"Ann": "A1"}
    client.patch(path, json={"design": design})
    table = "ID,Age\nA1,20\nP2_parallel_or,33\nP3_parallel_or,41\n"
    client.put(f"{path}/participant-table", files={"participant_table": ("people.csv", table)})
    design["participant"]["values"] = {"Ann": "A2"}
    assert client.patch(path, json={"design": design}).json()["check"]["table"] == [
        "The table matches 3 of 3 participants."
    ]


def test_two_saved_designs_cannot_share_a_name(client):
    first, second = (
        {"name": name, "design": {"unit": unit}} for name, unit in (("Dots", "s"), ("dots", "ms"))
    )
    assert [client.post("/api/v1/designs", json=each).status_code for each in (first, second)] == [201, 409]
    client.post("/api/v1/designs", json=second, params={"replace": True})
    assert [each["design"]["unit"] for each in client.get("/api/v1/designs").json()["items"]] == ["ms"]


def test_the_released_schemas_keep_their_names(lab):
    lists = (ROOT / "tests" / "compatibility").glob("*/schemas.json")
    released = {name for each in lists for name in json.loads(each.read_text())}
    assert released and released <= set(lab.app.openapi()["components"]["schemas"])
