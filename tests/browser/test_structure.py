"""The import page's step for groups, factors and onsets."""

import pytest
from playwright.sync_api import expect

from sftlab.planning import example_studies
from tests.browser.import_page import begin, choose, part, run, settled, start, stored
from tests.support import case_file

pytestmark = pytest.mark.slow


def test_a_table_and_an_asynchrony_reach_the_result(page, server):
    trials, people = example_studies.multisensory()
    both = (trials["Channel1"] > 0) & (trials["Channel2"] > 0)
    begin(page, server, trials.assign(Lag=both * (trials.index % 2) * 50), {"unit": "s"})
    table = part(page, "structure", "Participant table")

    def upload(text):
        file = {"name": "people.csv", "mimeType": "text/csv", "buffer": text.encode()}
        table.locator("input[type=file]").set_input_files(file)
        settled(page)

    upload("Subject,Age\nP1,adults\nP1,children\n")
    expect(page.get_by_text("people.csv, row 3").first).to_be_visible()
    upload(people.to_csv(index=False))
    expect(table).to_contain_text("Age (factor), Hearing (covariate)")
    onsets = part(page, "structure", "Onset asynchrony (SOA)")
    choose(onsets, "Column", "Lag")
    expect(page.locator("#status")).to_contain_text("Lag is 50")
    choose(onsets, "Unit of the SOA", "ms")
    expect(page.locator("#status")).to_contain_text("24 participants in 2 conditions")
    assert stored(page, server)["soa"]["columns"] == ["Lag"]
    found = run(page, server)
    effects = server.http.get(f"/api/v1/analyses/{found['id']}/tables/effects_classical?format=csv").text
    assert all(term in effects for term in ("Age", "Hearing", "SOA"))
    page.get_by_role("button", name="Participant table").click()
    expect(page.get_by_role("dialog")).to_contain_text("Factors: Age.")


def test_a_doubtful_soa_is_asked_about_and_a_button_answers(page):
    start(page, [case_file("constant-soa")])
    expect(page.get_by_text("What does SOA mean?").first).to_be_visible()
    page.get_by_role("button", name="Ignore it").click()
    settled(page)
    expect(page.get_by_text("What does SOA mean?")).to_have_count(0)
