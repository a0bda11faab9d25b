"""Awkward files, mended on the import page."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.import_page import choose, enter, file_of, part, press, run, settled, start, step, stored
from tests.data.samples import CASES, study

pytestmark = pytest.mark.slow


def test_gorillas_events_are_not_errors_and_its_blinded_id_is_no_participant(page, server):
    start(page, CASES / "gorilla-events.csv")
    expect(page.locator("#status")).to_contain_text("Ready. 192 trials of 2 participants")
    expect(page.locator(".ledger")).to_contain_text("event, not a response")

    choose(part(page, "columns", "Participant"), "Column", "Participant Public ID")
    press(page, "Use their private IDs")
    settled(page)
    analysis = run(page, server)
    assert (analysis["participants"], analysis["trials"]) == (2, 192)


def test_a_jittered_deadline_is_offered_as_timeouts(page):
    start(page, CASES / "jittered-deadline.csv")
    press(page, "Treat them as timeouts")
    expect(page.locator("#status")).to_contain_text("23 of the trials are censored")
    expect(page.get_by_label("Deadline (ms)")).to_have_value("750")


def test_a_file_that_cannot_be_read_reaches_the_page_and_gets_its_encoding(page):
    frame = study(subjects=["佐々木", "山口"]).rename(columns={"Subject": "参加者"})
    start(page, file_of(frame) | {"buffer": frame.to_csv(index=False).encode("cp932")})
    expect(page.locator("#files")).to_contain_text("No trials could be read.")
    choose(page.locator("#files"), "Encoding", "cp932")
    choose(part(page, "columns", "Participant"), "Column", "参加者")
    expect(page.locator("#status")).to_contain_text("Ready. 168 trials of 2 participants")
    expect(page.locator("#cells")).to_contain_text("佐々木")


def test_an_rt_is_the_difference_of_two_clocks(page, server):
    start(page, CASES / "two-clocks.csv")
    choose(part(page, "columns", "Response time"), "Column", "time_commit")
    choose(part(page, "columns", "Response time"), "Minus", "time_show")
    clocks = pd.read_csv(CASES / "two-clocks.csv")
    median = (clocks["time_commit"] - clocks["time_show"]).median()
    expect(page.locator("#timing")).to_contain_text(f"The median of all rows is {median:.4g} milliseconds")
    expect(page.locator("#status")).to_contain_text("Ready.")


def test_rare_settings_appear_when_they_are_needed_and_can_change_in_a_rerun(page, server):
    frame = study().astype(object)
    frame.loc[0, "RT"] = "[512, 800]"
    file = file_of(frame)
    start(page, file | {"buffer": file["buffer"] + b"01,OR,512,3,1,2,2\n"})
    choose(part(page, "columns", "Response time"), "Of several in a cell", "last")
    press(page.locator(".notice", has_text="Some rows have more cells"), "Remove them")
    cleaning = step(page, "cleaning")
    expect(cleaning.get_by_label("Rows with too many cells")).to_have_value("remove")
    expect(cleaning.get_by_label("The SD limit applies to")).to_have_count(0)
    enter(cleaning, "SDs from the mean", 3)
    choose(cleaning, "The SD limit applies to", "correct")
    choose(cleaning, "Trials with no RT", "timeout")
    design = stored(page, server)
    assert (design["rt_pick"], design["layout"]["ragged_rows"]) == ("last", "remove")
    assert (design["cleaning"]["sd_of"], design["cleaning"]["missing_rt"]) == ("correct", "timeout")

    page.goto(f"/import?from={run(page, server)['id']}")
    settled(page)
    choose(step(page, "cleaning"), "Rows with too many cells", "")
    expect(page.locator("#status")).to_contain_text("The row has 7 cells")
