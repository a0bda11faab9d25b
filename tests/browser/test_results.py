"""The result page, the offline report, the comparison and the planner, as their readers use them."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import sftlab
from sftlab.analysis.views.curves import curves_of
from sftlab.report.exports import bundle, files
from sftlab.report.page.result_page import TABS
from tests.fixtures import watched_page
from tests.report.study import FORMULA, IMAGE, OR, bayesian, classical, paper

pytestmark = pytest.mark.slow

expect.set_options(timeout=60_000)

PHONE = {"width": 375, "height": 4000}
_PENDING = "[data-src]:empty, [aria-busy], .plot:not(.js-plotly-plot)"


def settle(page):
    """Wait until everything on the screen is drawn."""
    page.evaluate("new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))")
    page.wait_for_function(
        """(pending) => ![...document.querySelectorAll(pending)].some(
            (each) => each.checkVisibility() && each.getBoundingClientRect().top < innerHeight
                && each.getBoundingClientRect().bottom >= 0)""",
        arg=_PENDING,
    )
    expect(page.locator("#result .notice.error:visible")).to_have_count(0)


def check_usable(page):
    settle(page)
    found = Axe().run(page).response["violations"]
    serious = [
        (each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")
    ]
    assert serious == [], page.url
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def upper_band(page):
    settle(page)
    return page.locator(".sic .plot").evaluate("plot => [...plot._fullData[1].y]")


def tab(page, name):
    page.get_by_role("navigation", name="Parts of the result").get_by_role("link", name=name).click()


def imported(server, analysis):
    data = {"bundle": ("bundle.zip", bundle.dumps(analysis.result))}
    return server.http.post("/api/v1/bundles", files=data).json()["id"]


@pytest.fixture(scope="module")
def address(server):
    return f"/analyses/{imported(server, bayesian())}"


def test_from_raw_files_to_a_link_a_figure_a_table_and_the_text(page, guest, tmp_path):
    frame = sftlab.simulate(["parallel_or", "coactive"], trials=100)
    for name, own in frame.groupby("Subject"):
        own.to_csv(tmp_path / f"{name}.csv", index=False)
    page.goto("/import")
    page.set_input_files("#upload input[type=file]", sorted(tmp_path.glob("*.csv")))
    page.wait_for_selector("#wizard[aria-busy=false]")
    page.get_by_role("button", name="Run the analysis").click()
    expect(page.locator("#result .js-plotly-plot").first).to_be_visible(timeout=300_000)

    page.get_by_text("Each participant's verdicts").click()
    page.get_by_role("link", name="P2_coactive", exact=True).click()
    page.get_by_role("button", name="Bands and times").click()
    expect(page.locator(".sic figcaption")).to_contain_text("95% simultaneous")
    page.get_by_label("Band").first.select_option("pointwise")
    expect(page.locator(".sic figcaption")).to_contain_text("95% pointwise")
    page.get_by_role("button", name="Download figure: Survivor interaction contrast").click()
    page.get_by_label("Greyscale").check()
    with page.expect_download() as download:
        page.get_by_role("dialog").get_by_role("button", name="Download").click()
    assert download.value.suggested_filename == "sic_P2_coactive_OR.pdf"
    assert download.value.path().read_bytes().startswith(b"%PDF")

    page.get_by_role("button", name="Share", exact=True).click()
    page.get_by_role("button", name="Create link").click()
    expect(page.get_by_label("The new link")).to_have_value(re.compile("/s/"))
    guest.goto(page.get_by_label("The new link").input_value())
    expect(guest.get_by_role("heading", name="P2_coactive in condition OR")).to_be_visible()
    expect(guest.locator(".sic figcaption")).to_contain_text("95% pointwise")

    tab(guest, "Tables")
    guest.context.grant_permissions(["clipboard-read"])
    guest.get_by_role("button", name="Copy for Word").click()
    copied = guest.evaluate(
        "async () => (await (await navigator.clipboard.read())[0].getType('text/html')).text()"
    )
    assert all(part in copied for part in ("<table", "P2_coactive", "border-top", "<i>"))
    with guest.expect_download() as download:
        guest.get_by_role("link", name="LaTeX").click()
    assert r"P2\_coactive" in download.value.path().read_text()
    tab(guest, "Write-up")
    expect(guest.locator(".manuscript").last).to_contain_text("We analysed 1,600 trials from 2 participants")


def test_sorting_the_table_sorts_the_small_plots(page, address):
    page.goto(f"{address}?open=people")
    section = page.locator("[data-linked]").last
    people = [found for found in bayesian().findings.participants if found.condition == OR]
    expected = [found.subject for found in sorted(people, key=lambda found: found.architecture.mic.median)]
    for order in (expected, expected[::-1]):
        section.get_by_role("button", name="MIC (ms)").click()
        expect(section.locator("tbody th a")).to_have_text(order)
        expect(section.locator(".tile strong")).to_have_text(order)
    page.reload()
    expect(section.locator("tbody th a")).to_have_text(expected[::-1])
    section.locator("tbody tr").first.hover()
    expect(section.locator(".tile.linked strong")).to_have_text(expected[-1])
    expect(section.locator(".tile svg")).to_have_count(6)


def test_the_view_changes_with_no_refit_and_is_kept_in_the_address(page, address):
    page.goto(f"{address}?tab=participant&participant=2")
    (curve,) = curves_of(bayesian().result, IMAGE, OR, "sic", band="simultaneous")
    assert upper_band(page) == pytest.approx(curve.upper, abs=1e-6)
    page.get_by_role("button", name="Bands and times").click()
    page.get_by_label("Interval").select_option("0.5")
    page.get_by_role("button", name="Previous").click()
    page.get_by_role("button", name="Next").click()
    page.reload()
    (curve,) = curves_of(bayesian().result, IMAGE, OR, "sic", level=0.5, band="simultaneous")
    assert upper_band(page) == pytest.approx(curve.upper, abs=1e-6)

    tab(page, "Overlay")
    page.get_by_label("Condition").select_option("")
    page.get_by_role("checkbox", name=FORMULA).check()
    expect(page.locator(".tall .legend-keys button")).to_have_text(["AND", "OR"])
    page.go_back()
    expect(page.get_by_role("heading", name=f"{IMAGE} in condition OR")).to_be_visible()
    assert page.locator("#result img").count() == 0


def test_the_classical_level_reaches_every_tab_and_outlasts_a_reload(page, server):
    page.goto(f"/analyses/{imported(server, classical())}?tab=tables&table=classical_full")
    level, overview = page.get_by_label("Level of the classical tests"), page.locator("[data-filled]")
    before = overview.locator(".answer").all_text_contents()
    level.fill("0.001")
    page.reload()
    expect(page.locator("[data-copied]:visible")).to_contain_text("α = .001")
    expect(page.get_by_role("link", name="All tables as xlsx")).to_have_attribute(
        "href", re.compile("alpha=0.001")
    )
    tab(page, "Overview")
    expect(overview.locator(".answer")).not_to_have_text(before)

    level.fill("5")
    level.press("Enter")
    expect(level).to_have_accessible_description(re.compile("at most 0.5"))
    expect(overview.locator(".answer")).to_have_text(before)
    tab(page, "Group")
    page.reload()
    expect(level).to_have_value("5")
    expect(level).to_have_accessible_description(re.compile("at most 0.5"))
    page.locator(".lead").last.scroll_into_view_if_needed()
    expect(page.locator(".lead").last).to_contain_text("α = .05")

    page.get_by_role("button", name="Bands and times").click()
    for name, time in (("From (ms)", "500"), ("To (ms)", "400")):
        page.get_by_label(name).fill(time)
    page.get_by_label("To (ms)").press("Enter")
    expect(page.get_by_label("To (ms)")).to_have_accessible_description(re.compile("after the first"))
    settle(page)
    expect(page.locator("figure .notice:visible")).to_have_count(0)


def test_every_tab_is_accessible_and_fits_a_phone(page, address):
    page.set_viewport_size(PHONE)
    page.goto(f"{address}?level=0.9&open=classical_full")
    for title in TABS.values():
        tab(page, title)
        check_usable(page)


@pytest.mark.parametrize("kind", [bayesian, classical, paper])
def test_the_report_works_with_the_network_off(browser, kind, tmp_path):
    report = tmp_path / "report.html"
    report.write_bytes(files.FILES["report.html"].make(kind().result))
    with watched_page(
        browser, report.as_uri(), offline=True, viewport={"width": 1280, "height": 2000}
    ) as page:
        page.goto(report.as_uri())
        for link in page.locator(".tabs a").all():
            link.click()
            settle(page)
            for select in page.locator("[data-tabs]:visible .card select:visible").all():
                select.select_option(index=select.locator("option").count() - 1)
                settle(page)
        tab(page, "Participants")
        page.get_by_role("button", name="Bands and times").click()
        if kind is not classical:
            expect(page.locator(".findings figcaption:visible").first).to_contain_text("simultaneous")
            page.get_by_label("Band").first.select_option("pointwise")
            expect(page.locator(".findings figcaption:visible").first).to_contain_text("pointwise")
        check_usable(page)
        assert page.locator("img").count() == 0
        buttons = page.locator(".modebar-btn").evaluate_all("all => all.map((each) => each.dataset.title)")
        assert {re.split(r"\W", title)[0] for title in buttons} == {"Download", "Zoom", "Pan", "Reset"}


def test_two_analyses_side_by_side(page, server, address):
    second = imported(server, classical())
    page.set_viewport_size(PHONE)
    page.goto(address)
    page.get_by_role("link", name="Compare with another analysis").click()
    page.get_by_label("Second analysis").select_option(second)
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("row", name="Model smooth none")).to_be_visible()
    expect(page.locator("figcaption")).to_contain_text(["Posterior median", "Classical estimate"])
    check_usable(page)
    first, second = page.locator(".plot").evaluate_all("all => all.map((plot) => plot.layout.yaxis.range)")
    assert first == second


def test_planning_from_a_pilot(page, server, address):
    def values():
        return page.locator("#plan-form").evaluate("form => Object.fromEntries(new FormData(form))")

    page.set_viewport_size(PHONE)
    page.goto("/planner")
    check_usable(page)
    page.get_by_label("Standard deviation").fill("123")
    page.locator("[name=pilot_id]").select_option(address.rpartition("/")[2])
    expect(page.locator("[name=architecture]")).to_have_value("")
    page.locator("[name=architecture]").select_option("parallel_and")
    page.locator("[name=condition]").select_option(index=page.locator("[name=condition] option").count() - 1)
    page.get_by_label("Numbers of trials").fill("5, 60")
    page.get_by_label("Numbers of participants").fill("3")
    page.get_by_label("Simulated participants").fill("20")
    page.get_by_label("Name (optional)").fill("<b>Next</b> study")
    page.get_by_role("button", name="Plan the study").click()
    expect(page.get_by_role("alert")).to_contain_text("20")
    page.get_by_label("Numbers of trials").fill("30, 60")
    typed = values()
    page.reload()
    assert values() == typed
    page.get_by_role("button", name="Plan the study").click()
    expect(page.get_by_role("heading", name="Participants needed")).to_be_visible(timeout=240_000)
    expect(page.locator(".js-plotly-plot").first).to_be_visible()
    check_usable(page)
    expect(page.locator(".apa").first.locator("tbody td:first-child")).to_have_text(["30", "60"])
    expect(page.get_by_text("The true architecture is parallel AND in 100%")).to_be_visible()
    for link, start in zip(
        page.get_by_role("link", name="CSV").all(), ("trials,architecture_right", "question,"), strict=True
    ):
        with page.expect_download() as download:
            link.click()
        assert download.value.path().read_text().startswith(start)
    page.get_by_role("link", name="Plan again with changes").click()
    expect(page.get_by_label("Numbers of trials")).to_have_value("30, 60")
    assert values() == typed
