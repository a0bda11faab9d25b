from sftlab.planning import planner
from sftlab.planning.simulation import simulate
from tests.fixtures import on_both_databases

PLANS = "/api/v1/plans"
REQUEST = {"architecture": "serial_and", "trials": [30], "simulations": 20}


@on_both_databases
def test_a_queued_plan_is_the_planners_own(lab, client):
    path = f"{PLANS}/{client.post(PLANS, json={'request': REQUEST}).json()['id']}"
    assert client.get(path).json()["plan"] is None
    lab.work()
    assert (
        planner.Plan(**client.get(path).json()["plan"]).rows
        == planner.plan(planner.PlanRequest(**REQUEST)).rows
    )
    assert [client.get(listing).json()["total"] for listing in (PLANS, "/api/v1/analyses")] == [1, 0]


def test_a_pilot_must_be_visible_and_still_there(lab, client):
    body = {"request": REQUEST, "pilot_id": lab.analysis(client, simulate(trials=200))}
    assert lab.client("ana").post(PLANS, json=body).status_code == 404
    first = client.post(PLANS, json=body).json()["id"]
    lab.work()
    assert "pilot" in client.get(f"{PLANS}/{first}").json()["plan"]["notes"][0]
    second = client.post(PLANS, json=body).json()["id"]
    client.delete(f"/api/v1/analyses/{body['pilot_id']}")
    lab.work()
    assert client.get(f"{PLANS}/{second}").json()["error"] == "The pilot analysis has been deleted."
