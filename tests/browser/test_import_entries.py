"""What is on the import page is what is saved and run."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.import_page import (
    SAVES,
    add_filter,
    begin,
    choose,
    enter,
    file_of,
    part,
    press,
    reload,
    run,
    settled,
    step,
    stored,
    unfold,
)
from tests.data.samples import changed, study
from tests.harness import until

pytestmark = pytest.mark.slow

STUDY = study(subjects=["Ann", "Bo"])


def designs_named(server, name):
    return [each for each in server.http.get("/api/v1/designs").json()["items"] if each["name"] == name]


def test_an_unfinished_filter_is_kept_and_stops_the_run_and_the_design_file(page, server):
    begin(page, server, STUDY)
    add_filter(page, Subject="Bo")
    press(page, "And…")
    settled(page)
    reload(page)
    box = page.get_by_role("group", name="Filter 1")
    expect(box.get_by_label("Bo", exact=True)).to_be_checked()
    expect(box.locator(".test").last).to_contain_text("Choose a column, or delete this line.")
    expect(page.locator("#status")).to_contain_text("Not ready.")
    expect(page.locator("#status")).not_to_contain_text("Ready.")

    step(page, "design").get_by_label("Save this design as").fill("Unfinished")
    press(page, "Save")
    expect(page.locator("#design-status")).to_contain_text("unfinished")
    assert designs_named(server, "Unfinished") == []
    press(page, "Run the analysis")
    expect(page.locator("#refusal")).to_be_visible()
    expect(box.get_by_role("combobox", name="Column").last).to_be_focused()

    press(box.locator(".test").last, "Delete")
    expect(page.locator("#status")).to_contain_text("Ready. 84 trials")
    assert stored(page, server)["cleaning"]["filters"][0]["where"] == [
        {"column": "Subject", "operator": "is", "values": ["Bo"]}
    ]


def test_a_refused_value_has_its_sentence_and_blocks_no_other_edit(page, server):
    path = begin(page, server, STUDY)
    cleaning = step(page, "cleaning")
    refused = {
        "Shortest RT": ("0", "This value must be more than 0."),
        "SDs from the mean": ("2,5", "Enter a number, such as 250 or 2.5."),
        "Accuracy floor": ("170", "This value must be at most 100."),
        "Chains": ("1", "This value must be at least 2."),
    }
    step(page, "settings")
    for label, (value, _) in refused.items():
        enter(page.locator(".steps"), re.compile(f"^{label}"), value)
    enter(cleaning, "Longest RT", 2000)
    enter(step(page, "settings"), re.compile("^Seed"), 7)
    assert (
        stored(page, server)["cleaning"]["max_rt_ms"],
        server.http.get(path).json()["options"]["seed"],
    ) == (2000, 7)

    reload(page)
    for label, (value, sentence) in refused.items():
        field = page.locator(".field", has_text=re.compile(f"^{label}"))
        expect(field.locator("input")).to_have_value(value)
        expect(field.locator(".fault")).to_have_text(sentence)
    expect(page.locator("#saving")).to_contain_text("4 things to settle")
    press(page.locator("#status"), "Shortest RT (ms)")
    expect(cleaning.get_by_label("Shortest RT")).to_be_focused()


def test_a_suggestion_adds_to_what_has_been_typed(page, server):
    begin(page, server, changed(STUDY, 5, RT=40))
    longest = step(page, "cleaning").get_by_label("Longest RT")
    waiting = []
    page.route(SAVES, lambda route: waiting.append(route), times=1)
    longest.fill("2000")
    with page.expect_request(SAVES):
        press(page, "Remove them")
    expect(page.get_by_label("Shortest RT")).to_have_value("100")
    expect(longest).to_have_value("2000")
    until(lambda: page.title() and waiting)[0].continue_()
    settled(page)
    assert (stored(page, server)["cleaning"]["min_rt_ms"], stored(page, server)["cleaning"]["max_rt_ms"]) == (
        100,
        2000,
    )


def test_a_corrected_file_is_used_and_its_namesake_stays_out(page, server):
    begin(page, server, study(seed=2))
    files = unfold(unfold(step(page, "files"), "Leave files out"), "Add files")
    files.get_by_role("checkbox", name="study.csv").check()
    files.get_by_label("More files").set_input_files(file_of(STUDY))
    expect(page.locator("#status")).to_contain_text("Ready. 168 trials")
    expect(files.get_by_role("checkbox", name="252 rows")).to_be_checked()
    expect(files.get_by_role("checkbox", name="168 rows")).not_to_be_checked()


def test_a_new_name_takes_along_the_exclusion_the_rule_and_the_task(page, server):
    frame = study(subjects=["Ann", "Bo", "Cy"])
    frame.loc[frame["Subject"] == "Cy", "Condition"] = "Lamps"
    begin(page, server, frame)
    part(page, "cleaning", "Participants").get_by_label("Bo").check()
    choose(step(page, "timing"), "Task in Lamps", "exhaustive")
    enter(unfold(part(page, "columns", "Participant"), "Rename"), re.compile("^Bo "), "P2")
    conditions = unfold(part(page, "columns", "Condition"), "Rename")
    enter(conditions, re.compile("^Lamps "), "Both")
    enter(conditions, re.compile("^OR "), "Either")

    expect(part(page, "cleaning", "Participants").get_by_label("P2")).to_be_checked()
    expect(page.get_by_label("Task in Both")).to_have_value("exhaustive")
    expect(page.get_by_label("Task in Either")).to_have_value("or")
    expect(page.locator("#status")).to_contain_text("Ready. 168 trials of 2 participants")
    design = stored(page, server)
    assert design["cleaning"]["exclude_participants"] == ["P2"]
    assert (design["rules"], design["tasks"]) == ({"Both": "and", "Either": "or"}, {"Both": "exhaustive"})

    choose(part(page, "columns", "Participant"), "Part", "^(.)")
    expect(page.locator("#status")).to_contain_text("No participant is now named P2")


def test_the_header_row_does_not_wipe_the_mapping(page, server):
    begin(page, server, STUDY, {"participant": {"columns": "Subject", "values": {"Ann": "P1"}}})
    mapping = {key: value for key, value in stored(page, server).items() if key != "layout"}
    files = unfold(step(page, "files"), "Add files")
    enter(files, "Header row", 1)
    assert mapping.items() <= stored(page, server).items()
    enter(files, "Header row", 0)
    assert stored(page, server)["rt"] == "Column 3"
    enter(files, "Header row", 1)
    assert mapping.items() <= stored(page, server).items()

    press(files, "Guess the mapping again")
    settled(page)
    assert stored(page, server)["participant"]["values"] == {}
    press(page, "Undo")
    settled(page)
    assert mapping.items() <= stored(page, server).items()


def test_two_tabs_keep_each_others_edits_and_say_so(page, server):
    begin(page, server, STUDY)
    other = page.context.new_page()
    # As if it were in another browser, which is not told of changes.
    other.add_init_script("window.BroadcastChannel = class { postMessage() {} }")
    other.goto(page.url)
    settled(other)
    enter(step(page, "cleaning"), "Shortest RT", 150)
    enter(step(page, "cleaning"), "Longest RT", 1800)
    add_filter(page, Correct="0")
    enter(step(other, "cleaning"), "Longest RT", 2500)

    expect(other.locator("#status")).to_contain_text("also changed in another tab")
    expect(other.locator(".field", has_text="Longest RT")).to_contain_text("The other tab had “1800” here.")
    expect(other.get_by_label("Shortest RT")).to_have_value("150")
    cleaning = stored(page, server)["cleaning"]
    assert (cleaning["min_rt_ms"], cleaning["max_rt_ms"], len(cleaning["filters"])) == (150, 2500, 1)

    press(page, "Run the analysis")
    expect(page.locator("#refusal")).to_contain_text("changed elsewhere")
    expect(page.get_by_label("Longest RT")).to_have_value("2500")

    third = page.context.new_page()
    third.goto(page.url)
    settled(third)
    enter(step(third, "cleaning"), "SDs from the mean", 3)
    expect(page.get_by_label("SDs from the mean")).to_have_value("3")


def test_edits_outlast_a_lost_network_and_a_reload_in_mid_word(page, server):
    begin(page, server, STUDY)
    page.route(SAVES, lambda route: route.abort())
    enter(step(page, "cleaning"), "Shortest RT", 150)
    expect(page.locator("#saving")).to_contain_text("Not saved. The server cannot be reached.")
    expect(page.locator("#status")).not_to_contain_text("Ready.")
    press(page, "Run the analysis")
    settled(page)
    page.get_by_label("Longest RT").fill("1800")

    reload(page)
    expect(step(page, "cleaning").get_by_label("Longest RT")).to_have_value("1800")
    assert stored(page, server)["cleaning"]["min_rt_ms"] is None
    page.unroute(SAVES)
    expect(page.locator("#saving")).to_contain_text("All changes are saved.")
    assert (stored(page, server)["cleaning"]["min_rt_ms"], stored(page, server)["cleaning"]["max_rt_ms"]) == (
        150,
        1800,
    )
    assert page.evaluate("localStorage.length") == 0


def test_discarding_asks_and_nothing_is_made_twice(page, server):
    path = begin(page, server, STUDY)
    enter(page.locator("#name"), "Name", "Twice")
    step(page, "design").get_by_label("Save this design as").fill("Twice")
    page.get_by_role("button", name="Save", exact=True).dblclick()
    settled(page)
    assert len(designs_named(server, "Twice")) == 1
    address = page.url

    page.goto("/import")
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        press(page, "Discard Twice")
    assert "Discard Twice" in asked.value.message
    assert server.http.get(path).status_code == 200

    page.goto(address)
    settled(page)
    rerun, opened = f"/import?from={run(page, server)['id']}", []
    for _ in range(2):
        page.goto(rerun)
        settled(page)
        enter(step(page, "cleaning"), "Longest RT", 1800)
        opened.append(page.url)
    assert opened[0] == opened[1]
    expect(page.get_by_text("the changes that you had begun")).to_be_visible()


def test_slow_trials_are_counted_as_censored_or_removed_and_run_stays_in_view(page, server):
    page.set_viewport_size({"width": 360, "height": 700})
    begin(page, server, STUDY.assign(Correct=1))
    slow = (STUDY["RT"] > 1200).sum()
    enter(step(page, "cleaning"), "Longest RT", 1200)
    expect(page.locator("#status")).to_contain_text(f"168 trials of 2 participants in 1 condition. {slow} of")
    expect(page.locator(".ledger")).to_contain_text(f"used, {slow} as censored")
    expect(page.locator("#cells td.number", has_text="cens.").first).to_contain_text("100%")
    choose(step(page, "cleaning"), "Trials that are too slow", "remove")
    expect(page.locator("#status")).to_contain_text(f"Ready. {168 - slow} trials")
    expect(page.locator("#status")).not_to_contain_text("censored")
    for place in ("h1", "#cleaning", "#cells table"):
        page.locator(place).first.scroll_into_view_if_needed()
        expect(page.get_by_role("button", name="Run the analysis")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_session_and_the_task_are_stored_as_chosen(page, server):
    begin(page, server, STUDY.assign(Day=STUDY.index % 2))
    session = part(page, "columns", "Session")
    for choice, columns in (("Day", ["Day"]), (" one session", []), ("", None)):
        choose(session, "Column", choice)
        expect(session.get_by_role("combobox").first).to_have_value(choice)
        assert (stored(page, server)["session"] or {}).get("columns") == columns
    for choice, task, rule in (
        ("conjunction", "conjunction", "and"),
        ("stst", None, "stst"),
        ("", None, None),
    ):
        choose(step(page, "timing"), "Task in OR", choice)
        expect(page.get_by_label("Task in OR")).to_have_value(choice)
        assert (stored(page, server)["tasks"], stored(page, server)["rules"]) == ({"OR": task}, {"OR": rule})
