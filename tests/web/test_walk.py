"""Every route, asked by everyone who should not have it.

The routes come from the application itself. A new one is taken to be closed: it must refuse a stranger
unless it is added to `PUBLIC`, and refuse other members if its path names anything. A path parameter that is
new here stops the walk until `things` or `PARTS` supplies one.
"""

import re
from typing import NamedTuple

import pytest
from fastapi.routing import iter_route_contexts

from sftlab.planning.simulation import simulate
from tests.fixtures import Lab, on_both_databases

PUBLIC = {
    "GET /healthz",
    "GET /openapi.json",
    "GET /docs",
    "GET /manual",
    "GET /manual/search",
    "GET /manual/{name}",
    "GET /manual/figures/{name}",
    "GET /static/{name}",
    "GET /sign-in",
    "POST /api/v1/session",
    "POST /api/v1/invitations/accept",
    "GET /enter/{secret}",
    "GET /s/{secret}",
}
NOT_OWNED = {"demo_name"}
PARTS = {
    "/api/v1/analyses/{analysis_id}/files/{name}": {"name": "participants.csv"},
    "/api/v1/analyses/{analysis_id}/figures/{name}": {"name": "sic"},
    "/api/v1/analyses/{analysis_id}/tables/{name}": {"name": "classical"},
    "/api/v1/analyses/{analysis_id}/page/{kind}/{name}": {"kind": "plots", "name": "survivor"},
    "/api/v1/analyses/{analysis_id}/provisional/page/{kind}/{name}": {"kind": "plots", "name": "survivor"},
    "/api/v1/plans/{plan_id}/figures/{name}": {"name": "rates"},
    "/api/v1/plans/{plan_id}/page/plots/{name}": {"name": "rates"},
}
PRIVATE_NOTE, PRIVATE_NAME = "a private remark", "zebedee"
TRIALS = simulate(participants=3, trials=40)
VIEW = {"subject": TRIALS["Subject"].iloc[0], "condition": TRIALS["Condition"].iloc[0]}


class Route(NamedTuple):
    method: str
    path: str

    @property
    def parameters(self):
        return set(re.findall(r"{(\w+)}", self.path))


def routes(app):
    found = [
        Route(method, one.path_format) for one in iter_route_contexts(app.routes) for method in one.methods
    ]
    named = {route: f"{route.method} {route.path}" for route in found if route.method != "HEAD"}
    assert set(named.values()) >= PUBLIC
    return [route for route, name in named.items() if name not in PUBLIC]


def things(lab, maker):
    """One of everything that a path can name, all private to `maker`."""

    def made(path, **body):
        return maker.post(f"/api/v1{path}", **body).raise_for_status().json()

    plan = made("/plans", json={"request": {"trials": [20], "simulations": 20}})
    analysis_id = lab.analysis(maker, TRIALS)
    maker.patch(f"/api/v1/analyses/{analysis_id}", json={"notes": PRIVATE_NOTE})
    draft = made("/drafts", files={"files": ("trials.csv", TRIALS.to_csv(index=False))})
    return {
        "analysis_id": analysis_id,
        "draft_id": draft["id"],
        "design_id": made("/designs", json={"name": "mine", "design": draft["design"]})["id"],
        "plan_id": plan["id"],
        "token_id": made("/tokens", json={"name": "mine"})["id"],
        "share_id": made(f"/analyses/{analysis_id}/shares")["id"],
        "member_id": maker.get("/api/v1/me").json()["id"],
        "demo_name": "architectures",
    }


def ask(client, route, names, **query):
    """A well-formed request, so that a refusal is of the asker and not of its form."""
    parts = {"json": {}} if route.method in ("PATCH", "PUT") else {}
    if route.method == "POST" and route.path.endswith("/files"):
        parts = {"files": {"files": ("more.csv", TRIALS.to_csv(index=False))}}
    names = names | PARTS.get(route.path, {})
    return client.request(route.method, route.path.format(**names), params=VIEW | query, **parts)


def refused(response):
    to_sign_in = response.status_code == 303 and response.headers["location"].startswith("/sign-in")
    return to_sign_in or response.status_code in (401, 403, 404)


def let_in(client, among, names, **query):
    return [route for route in among if not refused(ask(client, route, names, **query))]


@pytest.mark.slow
@on_both_databases
def test_every_route_is_closed_to_those_who_should_not_have_it(lab):
    maker, nobody = lab.client(PRIVATE_NAME), lab.anonymous()
    names, closed = things(lab, maker), routes(lab.app)
    owned = [route for route in closed if route.parameters - NOT_OWNED]
    reads = [route for route in owned if route.method == "GET"]
    missing = [route for route in reads if ask(maker, route, names).status_code != 200]
    assert missing == [], "the walk must ask for things that exist"

    assert let_in(nobody, closed, names) == []
    assert let_in(lab.anonymous(Authorization="Bearer sft_guess"), closed, names) == []

    other = lab.client("ana")
    assert let_in(other, owned + [route for route in closed if "/members" in route.path], names) == []
    assert (
        let_in(lab.client("owner"), [route for route in owned if "/members" not in route.path], names) == []
    )
    for route in closed:
        if route.method == "GET" and route not in owned:
            text = ask(other, route, names).text
            assert not any(names[key] in text for key in names if key.endswith("_id")), route

    shares = f"/api/v1/analyses/{names['analysis_id']}/shares"
    link = maker.post(shares).json()
    opened = let_in(nobody, closed, names, share=link["secret"])
    assert Route("GET", "/analyses/{analysis_id}") in opened
    for route in opened:
        assert route.method == "GET" and "analysis_id" in route.parameters and "/shares" not in route.path
        response = ask(nobody, route, names, share=link["secret"])
        assert PRIVATE_NOTE not in response.text and PRIVATE_NAME not in response.text, route
    elsewhere = names | {"analysis_id": lab.analysis(maker)}
    assert let_in(nobody, opened, elsewhere, share=link["secret"]) == []

    maker.delete(f"{shares}/{link['id']}").raise_for_status()
    assert let_in(nobody, closed, names, share=link["secret"]) == []


def test_an_analysis_named_in_a_query_is_as_private_as_in_a_path(lab, client):
    other = lab.client("ana")
    private, own = lab.analysis(client), lab.analysis(other)
    for path in (
        f"/import?from={private}",
        f"/compare?first={own}&second={private}",
        f"/compare?first={private}&second={own}",
    ):
        assert other.get(path).status_code == 404
        assert other.get(path.replace(private, own)).status_code == 200


def test_a_new_route_cannot_escape_the_walk(tmp_path):
    with Lab(tmp_path) as lab:
        lab.app.get("/forgotten", include_in_schema=False)(lambda: "data")
        lab.app.get("/things/{thing_id}")(lambda thing_id: "data")
        *_, forgotten, unknown = routes(lab.app)
        assert let_in(lab.anonymous(), [forgotten], {}) == [forgotten]
        with pytest.raises(KeyError, match="thing_id"):
            let_in(lab.anonymous(), [unknown], {})
