"""A lab's server as the manual sets it up: PostgreSQL, separate workers, and HTTPS from nginx."""

import re
import signal
from contextlib import ExitStack

import httpx2
import pytest
from playwright.sync_api import expect

from sftlab.models.stan import toolchain
from tests.fixtures import watched_page
from tests.harness import Proxy, alive, csrf_token, free_port, sftlab, until
from tests.sites import TRIALS, Cluster, assert_finished_once, assert_nothing_left, paused_fit
from tests.support import ROOT, program

pytestmark = pytest.mark.slow

expect.set_options(timeout=60_000)
PASSWORD = "a long enough password"


@pytest.fixture(scope="module")
def site(tmp_path_factory, postgres):
    nginx, port, folder = program("nginx", "/usr/sbin/nginx"), free_port(), tmp_path_factory.mktemp("proxied")
    (location,) = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL)
    toolchain.prepare()
    with ExitStack() as stack:
        address = f"https://127.0.0.1:{port}/sft"
        cluster = Cluster(stack, folder, postgres, public_url=address)
        location = location.replace("http://127.0.0.1:8000", cluster.server.url)
        cluster.address = address
        cluster.proxy = stack.enter_context(Proxy(folder / "proxy", nginx, port, location))
        yield cluster


def visitor(site, source="127.0.0.1"):
    transport = httpx2.HTTPTransport(verify=site.proxy.trust, local_address=source)
    return httpx2.Client(base_url=site.address, transport=transport, timeout=120, trust_env=False)


def invite(site, name):
    return site.server.http.post("/api/v1/members", json={"username": name}).json()


def member(site, name):
    browser, acceptance = visitor(site), {"secret": invite(site, name)["url"].rpartition("/")[2]}
    browser.post("/api/v1/invitations/accept", json=acceptance | {"password": PASSWORD}).raise_for_status()
    browser.headers["X-CSRF-Token"] = csrf_token(browser)
    return browser


def kill(server):
    """Its web process would hold the port for a moment longer."""
    family = server.descendants()
    server.stop(signal.SIGKILL)
    until(lambda: not any(map(alive, family)))


@pytest.fixture
def pages(browser, site):
    with ExitStack() as stack:
        yield [
            stack.enter_context(watched_page(browser, site.address, ignore_https_errors=True)) for _ in "12"
        ]


def test_the_owners_link_signs_in_once_with_a_cookie_for_https_and_the_sub_path(site):
    owner = visitor(site)
    answer = owner.get(site.server.link)
    assert answer.headers["location"] == "/sft/" and "strict-transport-security" in answer.headers
    assert {"Secure", "Path=/sft", "HttpOnly"} <= set(answer.headers["set-cookie"].split("; "))
    assert owner.get("/api/v1/me").json()["is_owner"]
    assert visitor(site).get(site.server.link).status_code == 404
    assert visitor(site).get("/account").headers["location"] == "/sft/sign-in?next=%2Faccount"


def test_wrong_passwords_are_counted_by_the_visitors_address_and_not_the_proxys(site):
    member(site, "Ben")

    def sign_in(source, password):
        return visitor(site, source).post("/api/v1/session", json={"username": "ben", "password": password})

    assert [sign_in("127.0.0.2", "wrong").status_code for _ in range(6)] == [401] * 5 + [429]
    assert sign_in("127.0.0.3", PASSWORD).status_code == 200


def test_a_large_draft_and_its_sign_in_outlive_the_server_and_a_worker_runs_it(site):
    cem = member(site, "Cem")
    # Over the megabyte that nginx allows unless it is told otherwise.
    large = TRIALS.assign(Remark="x" * 3000).to_csv(index=False)
    path = f"/api/v1/drafts/{cem.post('/api/v1/drafts', files={'files': ('big.csv', large)}).json()['id']}"
    cem.patch(path, json={"name": "Kept", "options": {"model": "none"}}).raise_for_status()
    kill(site.server)
    site.server.start()
    until(lambda: cem.get("/healthz").status_code == 200)
    assert "Kept" in cem.get("/").text
    assert member(site, "Dee").get(path).status_code == 404
    made = cem.post(f"{path}/confirm").json()
    assert made["url"] == f"{site.address}/analyses/{made['id']}"
    until(lambda: cem.get(f"/api/v1/analyses/{made['id']}").json()["state"] == "succeeded")
    assert cem.get(path).status_code == 404


def test_an_invited_member_signs_in_imports_and_shares_until_removed(site, pages):
    page, guest = pages
    invitation = invite(site, "Weiß")
    page.goto(invitation["url"])
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Account").click()
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/sft/sign-in")
    page.goto(f"{site.address}/import")
    page.get_by_label("Name").fill("weiß")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    file = {"name": "study.csv", "mimeType": "text/csv", "buffer": TRIALS.to_csv(index=False).encode()}
    page.locator("input[name=files]").set_input_files(file)
    page.wait_for_url("**/import/*")
    page.get_by_role("button", name=re.compile("^Run")).click()
    page.get_by_role("button", name="Share", exact=True).click()
    page.get_by_role("button", name="Create link").click()
    guest.goto(page.get_by_label("The new link").input_value())
    expect(guest.locator(".js-plotly-plot").first).to_be_visible()
    site.server.http.delete(f"/api/v1/members/{invitation['id']}").raise_for_status()
    guest.reload()
    expect(guest.get_by_text("expired or been withdrawn")).to_be_visible()


def test_a_link_holder_gets_the_result_though_server_and_worker_restart_in_mid_fit(site, pages):
    analysis_id, stan = paused_fit(site)
    guest = pages[0]
    guest.goto(site.server.http.post(f"/api/v1/analyses/{analysis_id}/shares").json()["url"])
    expect(guest.get_by_role("progressbar")).to_be_visible()
    kill(site.server)
    expect(guest.get_by_role("alert")).to_contain_text("could not answer")
    site.kill("worker", stan)
    site.server.start()
    assert_finished_once(site, analysis_id, attempts=2)
    expect(guest.locator(".js-plotly-plot").first).to_be_visible()
    assert_nothing_left(site, stan)


def test_a_restore_is_refused_while_the_lab_is_running(site, tmp_path):
    elsewhere = {"data_dir": tmp_path, "database_url": site.server.settings["database_url"]}
    sftlab("backup", tmp_path / "lab.zip", **elsewhere).check_returncode()
    newer = member(site, "Eli")
    run = sftlab("restore", tmp_path / "lab.zip", "--replace", **elsewhere)
    assert run.returncode and "is using this database" in run.stderr
    assert newer.get("/api/v1/me").status_code == 200
