import pytest
from playwright.sync_api import expect

from sftlab.planning.simulation import simulate
from sftlab.report.topics import TOPICS
from sftlab.web import manual
from tests.browser import import_page as wizard

pytestmark = pytest.mark.slow


def test_a_visitor_reads_it_on_a_phone(guest):
    guest.set_viewport_size({"width": 360, "height": 700})
    guest.goto("/sign-in")
    guest.get_by_role("link", name="Manual", exact=True).click()
    guest.get_by_text("Contents", exact=True).click()
    guest.get_by_role("navigation", name="Manual").get_by_role("link", name="What the verdicts mean").click()
    guest.get_by_role("link", name="enough to matter").click()
    expect(guest.get_by_role("heading", name="Capacity", exact=True)).to_be_in_viewport()
    for name in manual.sources():
        guest.goto(f"/manual/{name}")
        assert guest.evaluate("document.documentElement.scrollWidth") == 360, name
        assert guest.evaluate("[...document.images].every((image) => image.naturalWidth)"), name


def test_the_import_page_links_each_part_to_its_paragraph(page, tmp_path):
    simulate(["parallel_or", "parallel_and"], trials=20).to_csv(tmp_path / "trials.csv", index=False)
    wizard.start(page, [tmp_path / "trials.csv"])
    expect(page.locator("#wizard .part:not(:has(> h3 > a.help))")).to_have_count(0)
    places = page.locator("a.help").evaluate_all("links => links.map((link) => link.getAttribute('href'))")
    assert len(places) > 15 and set(places) <= {f"/manual/{place}" for place in TOPICS.values()}
    with page.context.expect_page() as opened:
        wizard.step(page, "timing").get_by_role("link").first.click()
    expect(opened.value.get_by_role("heading", name="The task", exact=True)).to_be_in_viewport()


def test_a_search_leads_to_the_section(guest):
    guest.goto("/manual")
    guest.get_by_role("searchbox").fill('"False alarm" (')
    guest.keyboard.press("Enter")
    guest.get_by_role("article").get_by_role("link").first.click()
    expect(guest.get_by_role("heading", name="False alarms")).to_be_in_viewport()
    for query in ("zebra <b>", "*"):
        guest.goto(f"/manual/search?q={query}")
        expect(guest.get_by_text("No section has all of those words")).to_be_visible()
