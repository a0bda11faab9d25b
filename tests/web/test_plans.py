import pytest

from sftlab.planning import planner
from sftlab.planning.plans import Plan, PlanRequest
from sftlab.planning.simulation import simulate
from tests.fixtures import on_both_databases

PLANS = "/api/v1/plans"
REQUEST = {"architecture": "serial_and", "trials": [30], "simulations": 20}


@pytest.mark.slow
@on_both_databases
def test_a_queued_plan_is_the_planners_own(lab, client):
    path = f"{PLANS}/{client.post(PLANS, json={'request': REQUEST}).json()['id']}"
    assert client.get(path).json()["plan"] is None
    lab.work()
    assert Plan(**client.get(path).json()["plan"]).rows == planner.plan(PlanRequest(**REQUEST)).rows
    assert [client.get(listing).json()["total"] for listing in (PLANS, "/api/v1/analyses")] == [1, 0]


@pytest.mark.slow
def test_a_pilot_must_be_visible_and_still_there(lab, client):
    body = {"request": REQUEST, "pilot_id": lab.analysis(client, simulate(trials=200))}
    assert lab.client("ana").post(PLANS, json=body).status_code == 404
    first = client.post(PLANS, json=body).json()["id"]
    lab.work()
    name = client.get(f"/api/v1/analyses/{body['pilot_id']}").json()["name"]
    assert any(
        f"pilot “{name}”" in each for each in client.get(f"{PLANS}/{first}").json()["plan"]["sentences"]
    )
    second = client.post(PLANS, json=body).json()["id"]
    client.delete(f"/api/v1/analyses/{body['pilot_id']}")
    lab.work()
    assert client.get(f"{PLANS}/{second}").json()["error"] == "The pilot analysis has been deleted."
    assert client.get(f"{PLANS}/{first}").json()["pilot_name"] == name
    assert "has been deleted" in client.get("/planner", params={"like": first}).text


@on_both_databases
def test_only_a_suitable_pilot_is_offered_or_accepted(lab, client):
    trials = simulate(["parallel_or", "serial_and"], trials=30)
    single = trials["Channel2"] == 0
    useless = lab.analysis(client, trials[single])
    useful = lab.analysis(client, trials[single | (trials["Condition"] == "OR")])
    assert [(p["id"], p["conditions"]) for p in client.get(f"{PLANS}/pilots").json()["items"]] == [
        (useful, ["OR"])
    ]
    page = client.get("/planner").text
    assert useful in page
    assert useless not in page
    for pilot, request, cause in (
        (useless, {}, "cannot serve as a pilot"),
        (useful, {"condition": "AND"}, "Choose 'OR'"),
        (useful, {"second_condition": "OR", "participants": [5]}, "another than the first"),
        (useful, {"second_capacity": 2}, "group sizes"),
        (None, {"condition": "OR"}, "no pilot"),
    ):
        refusal = client.post(PLANS, json={"request": request, "pilot_id": pilot})
        assert (refusal.status_code, cause in refusal.text) == (422, True), refusal.text
    assert client.get(PLANS).json()["total"] == 0
