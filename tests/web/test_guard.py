import logging
import re

import pytest

from sftlab.services import accounts
from tests.fixtures import Lab
from tests.harness import csrf_token


def signed_in(lab):
    browser = lab.anonymous()
    with lab.sessions() as db:
        browser.first = browser.get(accounts.entry_path(db, accounts.owner(db)))
    return browser


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("[::1]:8000", 200),
        ("lab.example", 400),
        ("localhost.lab.example", 400),
        ("[", 400),
    ],
)
def test_only_known_host_names_are_answered(lab, host, status):
    assert lab.anonymous().get("/healthz", headers={"Host": host}).status_code == status


def test_a_cookie_changes_nothing_without_the_pages_token_or_from_another_origin(lab):
    browser = signed_in(lab)
    proof = {"X-CSRF-Token": csrf_token(browser)}

    def attempt(headers):
        return browser.post("/api/v1/tokens", json={"name": "t"}, headers=headers).status_code

    assert attempt({}) == attempt({"X-CSRF-Token": "0" * 64}) == 403
    assert attempt(proof | {"Origin": "http://127.0.0.1:9"}) == attempt(proof | {"Origin": "null"}) == 403
    assert attempt(proof | {"Origin": lab.settings.address}) == 201


def test_pages_and_errors_carry_the_security_headers(client):
    for path in ("/", "/nothing", "/api/v1/nothing"):
        headers = client.get(path).headers
        assert headers["content-security-policy"].startswith("default-src 'self';")
        assert re.search(r"script-src 'self' 'sha256-[\w+/]+='$", headers["content-security-policy"])
        assert (headers["cache-control"], headers["x-content-type-options"]) == ("no-store", "nosniff")


def test_large_bodies_are_refused_before_they_are_read(lab, client):
    too_large = client.post("/api/v1/analyses", content=b"", headers={"Content-Length": str(300 * 10**6)})
    assert too_large.status_code == 413 and "200 MB" in too_large.json()["error"]["message"]
    # Were this read, it would be refused as malformed instead.
    stranger = lab.anonymous().post(
        "/api/v1/tokens", content=b"{" * 10**6, headers={"Content-Type": "application/json"}
    )
    assert stranger.status_code == 401


@pytest.mark.parametrize(
    "target", ["//lab.example", "/\\lab.example", "https://lab.example", "/\t/lab.example"]
)
def test_signing_in_never_leads_to_another_site(lab, target):
    assert signed_in(lab).get("/sign-in", params={"next": target}).headers["location"] == "/"


def test_signing_in_leads_back_to_the_page_that_was_asked_for(lab):
    sign_in = lab.anonymous().get("/analyses/abc?subject=S1").headers["location"]
    assert signed_in(lab).get(sign_in).headers["location"] == "/analyses/abc?subject=S1"


def test_under_a_sub_path_every_address_stays_inside_it(tmp_path):
    with Lab(tmp_path, public_url="https://lab.example/sft/") as lab:
        browser = signed_in(lab)
        assert re.search(r"Path=/sft;.*Secure", browser.first.headers["set-cookie"])
        analysis_id = lab.analysis(lab.client())
        for path in ("/", "/account", "/import", "/planner", "/docs", f"/analyses/{analysis_id}"):
            page = browser.get(path)
            addresses = re.findall(r'(?:href|src|action)="(/[^"]*)"', page.text)
            assert page.status_code == 200 and all(address.startswith("/sft/") for address in addresses)
        link = lab.client().post(f"/api/v1/analyses/{analysis_id}/shares").json()["url"]
        assert link.startswith("https://lab.example/sft/s/")
        assert lab.anonymous().get(link, follow_redirects=True).status_code == 200
        # A proxy may pass the prefix on or strip it.
        assert browser.get("https://lab.example/static/js/api.js").status_code == 200


def test_the_plotly_bundle_is_compressed_and_kept(lab):
    visitor = lab.anonymous()
    bundle = visitor.get("/static/vendor/plotly.min.js?v=1")
    assert b"plotly.js" in bundle.content[:100] and "immutable" in bundle.headers["cache-control"]
    assert bundle.num_bytes_downloaded < len(bundle.content) / 2
    again = visitor.get("/static/vendor/plotly.min.js", headers={"If-None-Match": bundle.headers["etag"]})
    assert again.status_code == 304
    assert visitor.get("/static/%2e%2e/templates/base.html").status_code == 404


def test_secrets_stay_out_of_the_log(lab, caplog):
    with caplog.at_level(logging.DEBUG, "sftlab"):
        for path in ("/s/a-secret", "/enter/a-secret", "/api/v1/analyses/x?share=a-secret"):
            lab.anonymous().get(path)
    lines = [record.getMessage() for record in caplog.records if record.name.startswith("sftlab")]
    assert len(lines) == 3 and "a-secret" not in "".join(lines)


def test_with_no_worker_the_status_says_so(lab, client, monkeypatch):
    monkeypatch.setattr("sftlab.web.health._STARTING_SECONDS", 0)
    assert client.get("/api/v1/status").json()["message"].startswith("No worker is running")
    assert lab.anonymous().get("/healthz").json() == {"status": "ok", "workers": 0}


def test_a_body_of_undeclared_length_is_limited_too(client, monkeypatch):
    monkeypatch.setattr("sftlab.data.limits.UPLOAD_BYTES", 10**6)
    chunks = (b" " * 2**20 for _ in range(4))
    response = client.post("/api/v1/tokens", content=chunks, headers={"Content-Type": "application/json"})
    assert response.json()["error"]["code"] == "too_large"
