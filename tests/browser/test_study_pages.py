"""The pages of a study with groups, several conditions and one salience."""

import subprocess

import pytest
from playwright.sync_api import expect

from sftlab.report.exports import files
from tests.browser.test_results import PHONE, check_usable, imported, settle, tab
from tests.fixtures import watched_page
from tests.report.study import multisensory
from tests.support import program

pytestmark = pytest.mark.slow


@pytest.fixture
def address(server):
    return f"/analyses/{imported(server, multisensory())}"


def test_the_overview_opens_on_the_race_model_and_shows_one_condition_at_a_time(page, address):
    page.set_viewport_size(PHONE)
    page.goto(f"{address}?open=people")
    expect(page.locator(".statement h3").first).to_have_text("Miller's bound")
    expect(page.get_by_text("no SIC or architecture")).to_have_count(0)
    expect(page.locator("[data-linked]:visible")).to_have_count(1)
    page.get_by_role("combobox", name="Condition").last.select_option(label="medium")
    page.reload()
    for picker in page.get_by_role("combobox", name="Condition").all():
        expect(picker.locator(":checked")).to_have_text("medium")
    people = page.get_by_role("group", name="Participants in medium")
    expect(people.get_by_text("adults")).to_have_count(4)
    page.locator(".tile:visible").first.scroll_into_view_if_needed()
    expect(page.locator(".tile:visible").first).to_contain_text("No SIC or capacity curve")
    check_usable(page)
    tab(page, "Group")
    expect(page.get_by_role("heading", level=2).first).to_have_text("Effects of the factors")
    check_usable(page)


def test_the_participant_table_is_shown_removed_and_added(page, address, tmp_path):
    page.goto(f"{address}?open=people")
    dialog, opens = page.get_by_role("dialog"), page.get_by_role("button", name="Participant table")
    opens.click()
    expect(dialog).to_contain_text("Factors: Age.")
    dialog.get_by_role("button", name="Remove the table").click()
    expect(page.get_by_role("cell", name="adults")).to_have_count(0)
    opens.click()
    expect(dialog.get_by_role("button", name="Remove the table")).to_have_count(0)
    rows = (
        f"{name},{'left' if i % 2 else 'right'}"
        for i, name in enumerate(multisensory().result.dataset.subjects)
    )
    (tmp_path / "hands.csv").write_text("\n".join(["Subject,Hand", *rows]))
    dialog.get_by_label("Participant table file").set_input_files(tmp_path / "hands.csv")
    dialog.get_by_role("button", name="Add the table").click()
    expect(page.get_by_role("cell", name="left")).to_have_count(4)


def test_the_report_prints_whole_and_holds_every_figure_of_the_group(browser, tmp_path):
    report = tmp_path / "report.html"
    report.write_bytes(files.FILES["report.html"].make(multisensory().result))
    with watched_page(browser, report.as_uri(), offline=True) as page:
        page.goto(f"{report.as_uri()}?open=mean_rt")
        settle(page)
        words = subprocess.check_output([program("pdftotext"), "-", "-"], input=page.pdf()).decode()
        assert "adults" in words.partition("MEAN RT AND ACCURACY")[2] and "Mean correct RT (s)" in words
        page.set_viewport_size({"width": 1280, "height": 4000})
        page.goto(f"{report.as_uri()}?tab=group")
        settle(page)
        for select in page.locator(".card select:visible").all():
            select.select_option(index=select.locator("option").count() - 1)
            settle(page)
        assert (
            page.locator("figure:visible figcaption").count() == page.locator("figure:visible").count() == 3
        )
