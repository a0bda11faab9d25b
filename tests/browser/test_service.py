"""The service's own pages, used as a person would."""

import pytest
from playwright.sync_api import expect

from sftlab.parallel import available_cores
from sftlab.planning.simulation import simulate

pytestmark = pytest.mark.slow

expect.set_options(timeout=60_000)
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def analysis_id(server):
    return server.wait(server.submit(simulate(trials=40), model="none"))["id"]


def test_the_demo_can_be_cancelled_and_run_again_to_its_plots(page, server):
    # With the worker busy, the demo cannot finish before it is cancelled.
    busy = [
        server.submit(simulate(participants=20), draws=10_000) for _ in range(max(2, available_cores() // 2))
    ]
    page.goto("/")
    page.get_by_role("button", name="Run the demo").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("This was cancelled.")).to_be_visible()
    address = page.url
    page.get_by_role("button", name="Run it again").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    for each in busy:
        server.http.post(f"/api/v1/analyses/{each}/cancel").raise_for_status()
    expect(page.locator("#result .js-plotly-plot").first).to_be_visible(timeout=300_000)
    assert page.url.startswith(address)


def test_a_share_link_keeps_the_view_until_it_is_revoked(page, guest, analysis_id):
    view = "tab=participant&participant=0"
    page.goto(f"/analyses/{analysis_id}?{view}")
    page.get_by_role("button", name="Share", exact=True).click()
    page.get_by_label("Who it is for").fill(MARKUP)
    page.get_by_role("button", name="Create link").click()
    expect(page.locator("#links")).to_contain_text(MARKUP)
    link = page.get_by_label("The new link").input_value()

    guest.goto(link)
    expect(guest.locator(".js-plotly-plot").first).to_be_visible()
    assert all(part in guest.url for part in view.split("&"))
    guest.reload()
    expect(guest.get_by_text("Read-only link")).to_be_visible()
    expect(guest.get_by_role("button", name="Share", exact=True)).to_have_count(0)

    page.get_by_role("button", name="Revoke").click()
    expect(page.locator("#links form")).to_have_count(0)
    guest.goto(link)
    expect(guest.get_by_text("expired or been withdrawn")).to_be_visible()


def test_an_analysis_is_named_found_and_deleted(page, server):
    page.goto(f"/analyses/{server.wait(server.submit(simulate(trials=40), model='none'))['id']}")
    page.get_by_role("button", name="Edit").click()
    page.get_by_role("textbox", name="Name").fill(MARKUP)
    page.get_by_role("textbox", name="Notes").fill("luminance pilot")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    page.goto("/")
    page.get_by_role("searchbox").fill("Luminance")
    page.keyboard.press("Enter")
    page.wait_for_url("**/?q=Luminance")
    expect(page.locator("#listing tbody tr")).to_have_count(1)
    page.get_by_role("link", name=MARKUP).click()
    page.get_by_role("button", name="Edit").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    page.wait_for_url(f"{server.url}/")
    expect(page.get_by_text(MARKUP)).to_have_count(0)


def test_an_invited_member_joins_makes_a_token_and_signs_in_again(page, guest, server):
    page.goto("/members")
    page.get_by_label("New member's name").fill("Ana")
    page.get_by_role("button", name="Invite", exact=True).click()
    expect(page.locator("#members")).to_contain_text("Ana")
    guest.goto(page.get_by_label("Send them this link").input_value())
    guest.get_by_label("Password").fill("a long enough password")
    guest.keyboard.press("Enter")
    guest.get_by_role("link", name="Account").click()
    guest.get_by_label("What it is for").fill("laptop")
    guest.get_by_role("button", name="Create token").click()
    expect(guest.locator("#tokens")).to_contain_text("laptop")
    script = server.client(guest.get_by_label("The new token").input_value())
    assert script.get("/api/v1/me").json()["username"] == "Ana"

    guest.get_by_role("button", name="Sign out").click()
    guest.wait_for_url("**/sign-in")
    guest.goto("/account")
    guest.get_by_label("Name").fill("ana")
    guest.get_by_label("Password").fill("not the password")
    guest.keyboard.press("Enter")
    expect(guest.get_by_role("alert")).to_contain_text("wrong")
    guest.get_by_label("Password").fill("a long enough password")
    guest.get_by_role("button", name="Sign in").click()
    expect(guest.get_by_role("heading", name="Account")).to_be_visible()


def test_the_api_docs_are_served_locally(guest):
    guest.goto("/docs")
    expect(guest.get_by_text("Submit Analysis")).to_be_visible()
