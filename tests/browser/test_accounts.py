"""The pages for members and their sign-ins, used as a person would."""

import pytest
from playwright.sync_api import expect

from sftlab.planning.simulation import simulate
from tests.fixtures import watched_page
from tests.harness import Server, sftlab, submit

pytestmark = pytest.mark.slow

expect.set_options(timeout=60_000)
PASSWORD = "a long enough password"


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def join(guest, server, name):
    invitation = server.http.post("/api/v1/members", json={"username": name}).json()
    guest.goto(invitation["url"])
    guest.get_by_label("Password").fill(PASSWORD)
    guest.keyboard.press("Enter")
    guest.wait_for_url(f"{server.url}/")
    return invitation


def test_each_new_link_names_its_member_and_stays_until_it_ends(page, guest, server):
    for name in ("Weiß", "Leaver"):
        server.member(name)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/members")
    page.get_by_label("New member's name").fill("<b>Newcomer")
    press(page, "Invite")
    expect(page.locator("#members")).to_contain_text("<b>Newcomer")
    press(page.get_by_role("row", name="Weiß"), "Reset access")
    expect(page.get_by_role("row", name="Weiß")).to_contain_text("Invited")
    press(page.get_by_role("row", name="Leaver"), "Remove")
    expect(page.get_by_role("row", name="Leaver")).to_contain_text("Removed")
    expect(page.get_by_label("New member's name")).to_be_empty()
    for name in ("<b>Newcomer", "Weiß"):
        guest.goto(
            page.locator("#invitation .notice", has_text=f"For {name}").get_by_role("textbox").input_value()
        )
        expect(guest.get_by_label("Name")).to_have_value(name)
    expect(guest.get_by_text("owner reset your access")).to_be_visible()


def test_a_new_token_outlasts_a_new_name_and_a_new_password(guest, server):
    join(guest, server, "Cem")
    guest.goto("/account")
    guest.get_by_label("What it is for").fill("laptop")
    press(guest, "Create token")
    token = guest.get_by_label("The new token").input_value()
    guest.get_by_label("Current password").fill(PASSWORD)
    guest.get_by_label("New password").fill("another long password")
    press(guest, "Change the password")
    expect(guest.get_by_text("Every other browser is signed out")).to_be_visible()
    guest.get_by_label("Name", exact=True).fill("Cem Öz")
    press(guest, "Rename")
    expect(guest.get_by_text("Signed in as Cem Öz")).to_be_visible()
    expect(guest.get_by_label("The new token")).to_have_value(token)


def test_after_an_ended_sign_in_what_was_typed_can_still_be_saved(guest, server):
    script = server.member("Dee")
    path = f"/analyses/{submit(script, simulate(trials=40), model='none')}"

    def sign_in(page):
        page.get_by_label("Name").fill("dee")
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Sign in")
        expect(page.get_by_role("link", name="Account")).to_be_visible()

    guest.goto(path)
    sign_in(guest)
    press(guest, "Edit")
    guest.get_by_role("textbox", name="Notes").fill("An hour's thinking")
    guest.context.clear_cookies()
    press(guest, "Save")
    expect(guest.get_by_role("dialog")).to_contain_text("Your sign-in has ended")
    with guest.expect_popup() as other:
        guest.get_by_role("dialog").get_by_role("link", name="Sign in in a new tab").click()
    sign_in(other.value)
    press(guest, "Save")
    expect(guest.locator("#about")).to_contain_text("An hour's thinking")


def test_a_used_link_and_a_reset_each_lead_to_the_sign_in_page(guest, server):
    invitation = join(guest, server, "Eli")
    server.http.post(f"/api/v1/members/{invitation['id']}/reset").raise_for_status()
    guest.goto(invitation["url"])
    expect(guest.get_by_text("This link has been used")).to_be_visible()
    guest.get_by_role("link", name="Sign in").click()
    expect(guest.get_by_text("owner reset your access on")).to_be_visible()
    expect(guest.get_by_label("Password")).to_be_visible()


def test_after_reset_owner_an_old_browser_cannot_set_the_password(browser, tmp_path):
    with Server(tmp_path, "--no-worker") as server, watched_page(browser, server.url) as old:
        old.goto(server.link)
        old.goto("/account")
        sftlab("reset-owner", **server.settings).check_returncode()
        old.get_by_label("New password").fill(PASSWORD)
        press(old, "Set the password")
        expect(old.get_by_role("alert")).to_contain_text("Your access was reset on the server")
