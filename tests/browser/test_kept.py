"""Pages that must not lose or misread what a member gives them."""

import pytest
from playwright.sync_api import expect

from sftlab.planning.simulation import simulate
from tests.browser.import_page import begin, enter, part, press, settled, start, step, stored
from tests.browser.test_accounts import join
from tests.harness import submit
from tests.support import ROOT, case_file

pytestmark = pytest.mark.slow

TABLES = ROOT / "tests" / "cases" / "tables"


def finished(server, frame=None):
    analysis = server.submit(simulate(trials=15) if frame is None else frame, model="none")
    server.wait(analysis)
    return analysis


def test_a_table_with_the_trials_is_recognised_and_its_query_answered(page):
    start(page, [TABLES / "trials.csv", TABLES / "age-230.csv"])
    expect(page.locator("#status")).to_contain_text("Age is 230")
    expect(page.locator("#status")).not_to_contain_text("table_is_right")
    table = part(page, "structure", "Participant table")
    table.get_by_label("The table is right").click()
    expect(table).to_contain_text("The table matches 8 of 8 participants.")
    expect(page.get_by_text("Kept until")).to_be_visible()


def test_the_dialog_says_who_matched(page, server):
    page.goto(f"/analyses/{finished(server, simulate(participants=4, trials=15))}")
    press(page, "Participant table")
    text = "ID,Age\nP1_parallel_or,20\nP2_parallel_or,31\nP3_parallel_or,45\nP44,50\n"
    page.get_by_label("Participant table file").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": text.encode()}
    )
    press(page, "Add the table")
    for said in ("matches 3 of 4", "columns: P4_parallel_or", "no trials: P44", "spell their names"):
        expect(page.get_by_role("dialog")).to_contain_text(said)


def test_a_missed_first_trial_leaves_every_row(page):
    start(page, [case_file("missed-first-trial")])
    expect(page.locator("#files")).to_contain_text("960")


def test_the_unit_that_is_shown_is_the_one_that_is_used(page, server):
    trials = simulate(trials=20).assign(Phase="main")
    begin(
        page,
        server,
        trials,
        {"cleaning": {"filters": [{"where": [{"column": "Phase", "values": ["pause"]}]}]}},
    )
    expect(step(page, "timing").get_by_label("Unit of the RTs")).to_have_value("s")
    pauses = trials.loc[trials.index.repeat(2)].assign(Phase="pause", RT=lambda own: 5000 + own["RT"])
    both = trials.merge(pauses, how="outer")
    begin(
        page, server, both, {"cleaning": {"filters": [{"where": [{"column": "Phase", "values": ["pause"]}]}]}}
    )
    expect(step(page, "timing").get_by_label("Unit of the RTs")).to_have_value("s")


def test_a_renamed_factor_stays_shared(page, server):
    trials = simulate(["parallel_or", "parallel_and"], trials=15)
    begin(page, server, trials, {"factors": {"Old": {"OR": "x", "AND": "y"}}, "share_singles": ["Old"]})
    enter(part(page, "structure", "Factors of the conditions"), "Factor 1", "New")
    settled(page)
    assert stored(page, server)["share_singles"] == ["New"]


def test_notes_from_two_tabs_are_both_kept(page, server):
    address, tabs = f"/analyses/{finished(server)}", [page, page.context.new_page()]
    for tab in tabs:
        tab.goto(address)
    for tab, note in zip(tabs, ("first tab", "second tab"), strict=True):
        press(tab, "Edit")
        tab.get_by_label("Notes").last.fill(note)
        press(tab, "Save")
        expect(tab.locator("#about")).to_contain_text(note)
    expect(tabs[1].locator("#about")).to_contain_text("first tab")


def test_erasing_a_member_lists_what_goes_and_what_stays(page, server):
    member = server.member("Gone")
    shared, _ = (
        submit(member, simulate(trials=15), name=name, model="none") for name in ("kept.csv", "lost.csv")
    )
    member.patch(f"/api/v1/analyses/{shared}", json={"shared_with_lab": True})
    server.http.delete(f"/api/v1/members/{member.get('/api/v1/me').json()['id']}")
    server.http.post(f"/api/v1/analyses/{shared}/shares")
    page.goto("/members")
    press(page.get_by_role("row", name="Gone"), "Erase their data")
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_have_text(
        ["lost.csv", "kept.csv (has links)"]
    )
    press(page.get_by_role("dialog"), "Erase")
    expect(page.get_by_role("row", name="Gone")).to_have_count(0)
    assert server.http.get(f"/api/v1/analyses/{shared}/shares").json()["total"] == 1


def test_an_invitation_warns_whoever_is_signed_in(page, server):
    page.goto(server.http.post("/api/v1/members", json={"username": "Invitee"}).json()["url"])
    expect(page.get_by_text("You are signed in as owner")).to_be_visible()


def test_a_page_says_when_its_sign_in_has_ended(guest, server):
    member = join(guest, server, "Brief")
    server.http.post(f"/api/v1/members/{member['id']}/reset")
    guest.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(guest.get_by_text("Your sign-in has ended.")).to_be_visible()
