"""The import wizard, driven as a researcher would."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.import_page import add_filter, choose, enter, file_of, part, run, settled, start, step
from tests.data import labs
from tests.data.samples import study
from tests.support import case_file

pytestmark = pytest.mark.slow


def shown_counts(page):
    head = page.locator(".overview").first.locator("thead th").all_inner_texts()
    rows = [
        re.split("\t", row) for row in page.locator(".overview").first.locator("tbody tr").all_inner_texts()
    ]
    return {
        (row[0].strip(), row[1].strip(), cell): int(text.split()[0].replace(",", ""))
        for row in rows
        for cell, text in zip(head[2:-1], row[2:-1], strict=True)
        if text.strip() != "–"
    }


def test_six_columns_need_one_confirmation_and_can_be_rerun(page, server):
    frame = study(subjects=["<img src=x onerror=alert(1)>", "P2"])
    start(page, file_of(frame))
    expect(page.locator("#status")).to_contain_text("Ready. 168 trials of 2 participants in 1 condition.")
    expect(page.locator("#cells")).to_contain_text("<img src=x onerror=alert(1)>")
    first = run(page, server)
    assert (first["state"], first["trials"]) == ("succeeded", 168)

    page.get_by_role("link", name="Rerun with changes").click()
    settled(page)
    page.get_by_role("button", name="Show the preview").click()
    expect(page.locator("#verdicts tbody th")).to_have_text(["<img src=x onerror=alert(1)>", "P2"])
    part(page, "cleaning", "Participants").get_by_label("P2").check()
    expect(page.locator("#verdicts")).to_contain_text("Trials used: 84, where there were 168.")
    expect(page.locator("#verdicts tbody th")).to_have_count(1)
    second = run(page, server)
    assert (second["state"], second["trials"], second["name"]) == ("succeeded", 84, "study.csv (rerun)")


def test_a_mapping_survives_a_refusal_and_a_reload_and_serves_again(page):
    frame = study().rename(columns={"Channel1": "a", "Channel2": "b"})
    frame = frame.assign(
        a=frame["a"].map({0: "none", 1: "dim", 2: "bright"}), Correct=frame["Correct"].replace(0, 9)
    )
    start(page, file_of(frame))
    choose(part(page, "channels", "Channel 1"), "Column", "b")
    choose(part(page, "channels", "Channel 1"), "Column", "a")
    choose(part(page, "channels", "Channel 1"), "none", "absent")
    choose(part(page, "columns", "Accuracy"), "Column", "Correct")
    page.get_by_role("button", name="Run the analysis").click()
    expect(page.locator("#refusal")).to_be_visible()
    expect(page.locator("#status")).to_contain_text("study.csv, row 20: Correct is '9'")

    page.reload()
    settled(page)
    choose(part(page, "columns", "Accuracy"), "9", "error")
    expect(page.locator("#status")).to_contain_text("Ready. 252 trials")
    step(page, "design").get_by_label("Save this design as").fill("Lamps")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#design-status")).to_have_text("Saved as Lamps.")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    levels = json.loads(download.value.path().read_text())["channels"][0]["values"]
    assert levels == {"bright": "high", "dim": "low", "none": "absent"}

    page.goto("/import")
    page.get_by_role("combobox", name="Design").select_option(label="Lamps")
    page.set_input_files("#upload input[type=file]", file_of(frame))
    expect(page.locator("#status")).to_contain_text("Ready. 252 trials")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def colour_shape(page):
    choose(part(page, "columns", "Condition"), "Column", "Target")
    choose(part(page, "columns", "Accuracy"), "-1", "timeout")
    choose(step(page, "cleaning"), "What to do with them", "remove")
    add_filter(page, Session="1")
    add_filter(page, Condition="SIC", Channel1="0")
    add_filter(page, Condition="SIC", Channel2="0")
    for condition in ("RC", "ABS"):
        choose(step(page, "timing"), f"Task in {condition}", "and")


def change_detection(page):
    page.get_by_role("button", name="Remove the repeats").click()
    choose(part(page, "columns", "Condition"), "Column", "Column 3")
    enter(step(page, "cleaning"), "Deadline (ms)", 5000)
    for condition in "12":
        choose(step(page, "timing"), f"Task in {condition}", "or")


def audiovisual(page):
    enter(part(page, "columns", "Condition"), re.compile("^Name"), "OR")
    for label, value in (("Practice trials", 16), ("Shortest RT", 100), ("Longest RT", 1000)):
        enter(step(page, "cleaning"), label, value)
    choose(step(page, "cleaning"), "Trials that are too slow", "remove")


def word_pairs(page):
    step(page, "files").get_by_text("Leave files out").click()
    page.get_by_role("checkbox", name="ANDczSD3.txt").check()


def gestalt_dots(page):
    for channel in ("Channel 1", "Channel 2"):
        choose(part(page, "channels", channel), "None", "weak distractor")
        choose(part(page, "channels", channel), "Any other value", "high")
    page.get_by_role("button", name="Treat them as timeouts").click()


MAPPINGS = dict(
    zip(labs.LABS, (colour_shape, change_detection, audiovisual, word_pairs, gestalt_dots), strict=True)
)


@pytest.mark.parametrize("lab", MAPPINGS)
def test_a_labs_untouched_files(page, lab):
    start(page, labs.files(lab))
    MAPPINGS[lab](page)
    settled(page)
    expect(page.locator("#status")).to_contain_text("Ready.")
    assert shown_counts(page) == labs.counts(lab)


@pytest.mark.parametrize(
    ("name", "layout", "trials"), [("column-per-cell", "stack", 176), ("sub-01_events", "events", 180)]
)
def test_other_layouts_are_recognised_and_can_be_chosen(page, server, name, layout, trials):
    start(page, str(case_file(name)))
    expect(page.locator("#status")).to_contain_text(f"Ready. {trials} trials")
    shape = part(page, "files", "Layout")
    choose(shape, "The files have", "")
    expect(page.locator("#status")).not_to_contain_text("Ready.")
    choose(shape, "The files have", layout)
    if layout == "events":
        shape.get_by_role("group", name="Rows that are responses").get_by_label("response").check()
    expect(page.locator("#status")).to_contain_text(f"Ready. {trials} trials")
    assert run(page, server)["trials"] == trials
