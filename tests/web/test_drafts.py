"""Importing through REST."""

import json
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from sftlab.services import analyses, upkeep
from sftlab.store.models import AnalysisJob, Draft, DraftFile, now
from tests.data.samples import cells, changed, expected, study
from tests.fixtures import on_both_databases

STUDY = study()
API = "/api/v1"


def parts(*frames):
    return [("files", (f"{n}.csv", frame.to_csv(index=False))) for n, frame in enumerate(frames)]


def start(client, *frames, **data):
    response = client.post(f"{API}/drafts", files=parts(*frames), data=data)
    assert response.status_code == 201, response.text
    return response.json()


def stored(lab, response):
    assert response.status_code == 202, response.text
    with lab.sessions() as db:
        return analyses.dataset(db, db.get(AnalysisJob, response.json()["id"]))


def raw_files(lab):
    with lab.sessions() as db:
        return db.scalar(select(func.count()).select_from(DraftFile))


@on_both_databases
def test_six_columns_need_only_a_confirmation_and_the_rest_is_not_kept(lab, client):
    draft = start(client, STUDY.assign(Email="ann@example.org"))
    assert (draft["standard"], draft["check"]["problems"], draft["check"]["unit"]) == (True, [], "ms")
    dataset = stored(lab, client.post(f"{API}/drafts/{draft['id']}/confirm"))
    assert cells(dataset) == expected(STUDY)
    assert dataset.rows.names == list(STUDY.columns)
    assert raw_files(lab) == 0
    assert not any(
        b"ann@example" in path.read_bytes() for path in lab.settings.data_dir.rglob("*") if path.is_file()
    )
    assert client.post(f"{API}/drafts/{draft['id']}/confirm").status_code == 404


def test_a_refusal_loses_nothing(lab, client):
    draft = start(client, changed(STUDY, 5, Correct=9))
    path, design = f"{API}/drafts/{draft['id']}", draft["design"]
    design["cleaning"]["max_rt_ms"] = 9000
    refusal = client.post(f"{path}/confirm", json={"design": design, "options": {"seed": 7}, "name": "Pilot"})
    assert refusal.status_code == 422
    assert [(p["file"], p["row"]) for p in refusal.json()["error"]["problems"]] == [("0.csv", 5)]
    assert client.patch(path, json={"design": {"unit": "hours"}}).status_code == 422
    kept = client.get(path).json()
    assert (kept["design"], kept["options"]["seed"], kept["name"]) == (design, 7, "Pilot")
    design["accuracy"]["values"] = {"9": "remove"}
    assert client.patch(path, json={"design": design}).json()["check"]["problems"] == []
    assert len(stored(lab, client.post(f"{path}/confirm")).trials) == len(STUDY) - 1


def test_files_can_be_added_and_read_again(client):
    path = f"{API}/drafts/{start(client, STUDY[:100])['id']}"
    assert client.post(f"{path}/files", files=parts(STUDY[100:])).json()["check"]["ledger"] == {
        "used": len(STUDY)
    }
    again = client.patch(path, json={"design": {"layout": {"header_row": 0}}, "guess": True}).json()
    assert (again["preview"]["rows"], again["design"]["rt"]) == (len(STUDY) + 2, "Column 3")


def test_files_with_no_table_make_no_draft(client):
    assert client.post(f"{API}/drafts", files={"files": ("a.csv", b"")}).status_code == 422
    assert client.get(f"{API}/drafts").json()["total"] == 0


def test_drafts_are_private_and_expire(lab, client):
    path = f"{API}/drafts/{start(client, STUDY)['id']}"
    assert lab.client("bea").get(path).status_code == 404
    with lab.sessions() as db:
        db.execute(update(Draft).values(expires=now() - timedelta(seconds=1)))
        db.commit()
        assert client.get(path).status_code == 404
        upkeep.purge_expired(db)
    assert raw_files(lab) == 0


def test_a_saved_design_serves_new_files(lab, client):
    saved = client.post(
        f"{API}/designs", json={"name": "Ours", "design": {"cleaning": {"min_rt_ms": 400}}}
    ).json()
    assert lab.client("bea").get(f"{API}/designs/{saved['id']}").status_code == 404
    [listed] = client.get(f"{API}/designs").json()["items"]
    draft = start(client, STUDY, design=json.dumps(listed["design"]))
    file = client.get(f"{API}/drafts/{draft['id']}/design.json").content
    direct = client.post(f"{API}/analyses", files=[*parts(STUDY), ("design", ("design.json", file))])
    assert cells(stored(lab, direct)) == expected(STUDY[STUDY["RT"] >= 400])
    assert client.delete(f"{API}/designs/{saved['id']}").status_code == 204
    assert client.get(f"{API}/designs").json()["total"] == 0


def test_a_rerun_gets_back_removed_rows_with_no_upload(lab, client):
    draft = start(client, STUDY, design='{"cleaning": {"exclude_participants": ["01"]}}')
    first = client.post(f"{API}/drafts/{draft['id']}/confirm", json={"options": {"seed": 5}})
    path = f"{API}/analyses/{first.json()['id']}"
    assert lab.client("bea").post(f"{path}/rerun").status_code == 404

    same = client.post(f"{path}/rerun", json={"options": {"model": "none"}})
    assert (same.json()["options"]["model"], cells(stored(lab, same))) == ("none", cells(stored(lab, first)))
    whole = client.post(f"{path}/rerun", json={"design": {}})
    assert (whole.json()["options"]["seed"], cells(stored(lab, whole))) == (5, expected(STUDY))

    reopened = client.post(f"{path}/draft").json()
    assert reopened["check"]["ledger"] == {"used": 168, "excluded participant": 84}
    layout = client.patch(f"{API}/drafts/{reopened['id']}", json={"design": {"layout": {"header_row": 2}}})
    assert layout.status_code == 409


@pytest.mark.slow
def test_an_imported_bundle_can_be_reopened(lab, client):
    made = lab.analysis(client, STUDY)
    bundle = client.get(f"{API}/analyses/{made}/files/bundle.zip").content
    imported = client.post(f"{API}/bundles", files={"bundle": ("bundle.zip", bundle)}).json()
    draft = client.post(f"{API}/analyses/{imported['id']}/draft").json()
    assert cells(stored(lab, client.post(f"{API}/drafts/{draft['id']}/confirm"))) == expected(STUDY)


def save(client, draft, name="save", **cleaning):
    entries = deepcopy(draft["entries"])
    entries["design"]["cleaning"] |= cleaning
    body = {"revision": draft["revision"], "save": name, "entries": entries}
    return client.put(f"{API}/drafts/{draft['id']}/entries", json=body)


def filter_of(*tests):
    where = [{"column": column, "operator": operator, "values": values} for column, operator, values in tests]
    return {"action": "remove", "where": where, "reason": None}


GOOD = filter_of(("Subject", "is", ["01"]))


@pytest.mark.parametrize(
    ("cleaning", "faults", "used"),
    [
        ({"max_percentile": 20}, {"max_percentile": "This value must be more than 50."}, {}),
        (
            {"min_rt_ms": 500, "max_rt_ms": 400},
            {"max_rt_ms": "The shortest RT must be below the longest."},
            {"min_rt_ms": 500},
        ),
        (
            {"practice": {"trials": 1.5, "per": []}},
            {"practice.trials": "This value must be a whole number."},
            {},
        ),
        (
            {"filters": [filter_of(("RT", "<", ["x"]), ("RT", "is", [])), GOOD, filter_of((None, "is", []))]},
            {
                "filters.0.where.0": "Enter one number to compare with.",
                "filters.0.where.1": "Choose or enter a value, or delete this line.",
                "filters.2.where.0": "Choose a column, or delete this line.",
            },
            {"filters": [GOOD]},
        ),
    ],
)
def test_entries_that_cannot_be_used_are_kept_beside_the_design(client, cleaning, faults, used):
    draft = start(client, STUDY)
    path, plain = f"{API}/drafts/{draft['id']}", draft["design"]["cleaning"] | {"max_sd": 3}
    save(client, draft, max_sd=3, **cleaning)
    kept = client.patch(path, json={"name": "Only the name"}).json()
    assert {".".join(map(str, each["path"][2:])): each["message"] for each in kept["faults"]} == faults
    assert (kept["entries"]["design"]["cleaning"], kept["design"]["cleaning"]) == (
        plain | cleaning,
        plain | used,
    )
    assert client.get(f"{path}/design.json").status_code == client.post(f"{path}/confirm").status_code == 422
    assert client.post(f"{path}/confirm", json={"design": kept["design"]}).status_code == 202


def test_a_pattern_that_is_none_is_held_back_and_a_new_column_gets_its_levels(client):
    draft = start(client, STUDY.assign(Lamp=STUDY["Channel1"].map({0: "off", 1: "dim", 2: "bright"})))
    draft["entries"]["design"]["participant"]["pattern"] = "("
    draft["entries"]["design"]["channels"][0]["columns"] = ["Lamp"]
    saved = save(client, draft).json()
    assert [fault["path"] for fault in saved["faults"]] == [["design", "participant", "pattern"]]
    assert (saved["entries"]["design"]["participant"]["pattern"], saved["check"]["problems"]) == ("(", [])
    assert saved["design"]["channels"][0]["values"] == {"off": "absent", "dim": "low", "bright": "high"}


@pytest.mark.parametrize(
    ("entries", "status"),
    [
        ('{"design": 3, "options": [], "name": "a\\nb", "more": {}}', 200),
        (
            '{"design": {"channels": [1, {"columns": [[]]}], "cleaning": {"filters": [{}, {"where": 1}]}}}',
            200,
        ),
        ('{"design": {"cleaning": {"min_accuracy": {}, "practice": {}}, "rules": {"codes": "x"}}}', 200),
        ('{"name": NaN}', 422),
        ('{"name": "\\ud800"}', 422),
        (json.dumps({"design": dict.fromkeys(map(str, range(300)))}), 422),
    ],
)
def test_no_entries_spoil_a_draft(client, entries, status):
    path = f"{API}/drafts/{start(client, STUDY)['id']}"
    body = f'{{"revision": 0, "save": "odd", "entries": {entries}}}'
    answer = client.put(f"{path}/entries", content=body, headers={"Content-Type": "application/json"})
    assert (answer.status_code, client.get(path).status_code) == (status, 200)


@on_both_databases
def test_of_requests_at_once_none_undoes_or_repeats_another(lab, client):
    draft = start(client, STUDY)
    path = f"{API}/drafts/{draft['id']}"
    with ThreadPoolExecutor(4) as pool:
        saves = list(pool.map(lambda n: save(client, draft, str(n), max_sd=n), range(1, 5)))
        assert sorted(each.status_code for each in saves) == [200, 409, 409, 409]
        kept = client.get(path).json()
        assert kept["saves"] == [f"{kept['design']['cleaning']['max_sd']:g}"]

        frames = [study(subjects=[name], seed=ord(name)) for name in "abcd"]
        list(pool.map(lambda frame: client.post(f"{path}/files", files=parts(frame)), frames))
        assert len(client.get(path).json()["preview"]["files"]) == 5

        assert client.post(f"{path}/confirm", json={"revision": kept["revision"]}).status_code == 409
        reopen = f"{API}/analyses/{client.post(f'{path}/confirm').json()['id']}/draft"
        design = {"name": "Ours", "design": {}}
        for address, body, another in (
            (reopen, None, None),
            (f"{API}/designs", design, design | {"name": "Theirs"}),
        ):
            again = [pool.submit(client.post, address, params={"reuse": True}, json=body) for _ in range(4)]
            [only] = {each.result().json()["id"] for each in again}
            assert client.post(address, json=another).json()["id"] != only


def test_one_of_two_files_with_the_same_name_can_be_left_out(client):
    files = [("files", ("p.csv", frame.to_csv(index=False))) for frame in (study(seed=2), STUDY[:200])]
    draft = client.post(f"{API}/drafts", files=files).json()
    for file in draft["preview"]["files"]:
        draft = save(client, draft, exclude_files=[file["name"]]).json()
        assert draft["check"]["ledger"] == {"used": 452 - file["rows"], "excluded file": file["rows"]}


def test_a_draft_of_release_1_0_0_opens_and_saves(lab, client):
    path = f"{API}/drafts/{start(client, STUDY)['id']}"
    with lab.sessions() as db:
        design = {"version": 1, "cleaning": {"min_rt_ms": 400}}
        db.execute(update(Draft).values(state={"source": None, "design": design, "options": {"seed": 3}}))
        db.commit()
    draft = save(client, client.get(path).json(), max_sd=3).json()
    cleaning = draft["design"]["cleaning"]
    assert (cleaning["min_rt_ms"], cleaning["max_sd"], draft["options"]["seed"]) == (400, 3, 3)
