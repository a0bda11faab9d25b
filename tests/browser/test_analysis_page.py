"""An analysis's page while its job moves on. The test stands in for the worker, so it sets the pace."""

import pytest
from playwright.sync_api import expect
from sqlalchemy import true

import sftlab
from sftlab.analysis import pipeline
from sftlab.analysis.options import Options
from sftlab.data.load import Upload
from sftlab.report.exports import bundle
from sftlab.services import accounts, queue
from tests.fixtures import Lab, watched_page
from tests.harness import Server, submit

pytestmark = pytest.mark.slow

expect.set_options(timeout=60_000)
FILE = "Firstname_Lastname.csv"
TRIALS = sftlab.simulate(participants=2, trials=40)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("idle"), "--no-worker") as started:
        yield started


@pytest.fixture(scope="module")
def lab(server):
    with Lab(server.settings["data_dir"]) as same:
        yield same


@pytest.fixture
def page(browser, server, lab):
    with watched_page(browser, server.url) as opened, lab.sessions() as db:
        opened.goto(accounts.entry_path(db, accounts.owner(db)))
        yield opened
        queue.cancel(db, true())


@pytest.fixture(scope="module")
def results():
    early = []
    dataset = sftlab.read(Upload(FILE, TRIALS.to_csv(index=False).encode()))
    final = pipeline.analyze(dataset, Options(), early=early.append, provisional=early.append)
    return [bundle.dumps(each) for each in (early[0], early[2], final, early[1])]


@pytest.fixture
def running(page, server, lab, results):
    """The session and the claim of a running analysis that has its classical result."""
    submit(server.http, TRIALS, name=FILE)
    with lab.sessions() as db:
        claim = queue.claim(db, 600)
        queue.store_early(db, claim, results[0])
        yield db, claim


@pytest.fixture
def fit(running, results):
    """The address of that analysis's page, and a function that ends it."""
    return f"/analyses/{running[1].job_id}", lambda: queue.succeed(*running, results[2])


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def create_link(page, label=""):
    page.get_by_label("Who it is for").fill(label)
    press(page, "Create link")
    expect(page.locator("#links")).to_contain_text(label or "Link")
    return page.get_by_label("The new link").first.input_value()


def expect_final_result(page):
    expect(page.get_by_text("The model converged")).to_be_attached()
    expect(page.locator(".js-plotly-plot").first).to_be_attached()
    expect(page.get_by_role("progressbar")).to_have_count(0)


@pytest.mark.parametrize("view", ["", "?early=1"])
def test_the_result_appears_behind_notes_that_are_being_typed(page, fit, view):
    path, finish = fit
    page.goto(path + view)
    press(page, "Edit")
    page.get_by_role("textbox", name="Notes").fill("Half a")
    finish()
    expect_final_result(page)
    page.keyboard.type(" thought")
    expect(page.get_by_role("textbox", name="Notes")).to_have_value("Half a thought")
    press(page, "Save")
    expect(page.locator("#about")).to_contain_text("Half a thought")
    page.get_by_role("link", name="Participants").click()
    expect(page.get_by_text("The signatures")).to_be_visible()


def test_the_result_waits_for_a_pause_in_typing(page, running, fit, results):
    path, finish = fit
    queue.store_provisional(*running, results[1])
    page.goto(f"{path}?tab=participant")
    press(page, "Bands and times")
    page.get_by_label("To (s)").press_sequentially("0.")
    finish()
    page.keyboard.type("87654321", delay=300)
    expect(page.locator("#provisional")).to_have_count(0)
    page.keyboard.type("9")
    expect(page.get_by_label("To (s)")).to_have_value("0.876543219")


def test_stan_replaces_the_provisional_result_where_the_reader_is(page, running, fit, results):
    path, finish = fit
    page.goto(path)
    expect(page.get_by_text("The classical tests")).to_be_visible()
    queue.store_early(*running, results[3])
    queue.heartbeat(*running, "Sampling", 0.2, 600)
    expect(page.locator("[data-architectures] dd")).to_contain_text(["parallel OR"] * 2)
    queue.store_provisional(*running, results[1])
    expect(page.get_by_text("This result is provisional.")).to_be_visible()
    page.get_by_role("link", name="Write-up").click()
    expect(page.get_by_text("The write-up is made from the final result")).to_be_visible()
    page.get_by_role("link", name="Tables", exact=True).click()
    expect(page.locator("[data-copied] table:visible")).to_be_visible()
    expect(page.locator("[data-download]:visible, [data-copies]:visible")).to_have_count(0)
    page.get_by_role("link", name="Participants").click()
    press(page, "Next")
    expect(page.get_by_role("heading", name="P2_parallel_or in condition OR")).to_be_visible()
    last = page.locator("[data-tabs=participant] [data-src^='plots/']:visible").last
    expect(page.locator("[data-tabs=participant] .js-plotly-plot").first).to_be_visible()
    last.scroll_into_view_if_needed()
    expect(last.locator(".js-plotly-plot").first).to_be_visible()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    expect(page.get_by_role("button", name="Download figure")).to_have_count(0)
    expect(page.get_by_text("Provisional result", exact=True)).to_be_in_viewport()
    page.evaluate("window.sameDocument = true")
    top = last.bounding_box()["y"]
    assert page.evaluate("scrollY") > 500

    finish()
    expect(last.get_by_role("button", name="Download figure")).to_be_visible()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    expect(page.locator("#provisional")).to_have_count(0)
    expect(page.locator("select[data-state=participant]")).to_have_value("2")
    assert page.evaluate("window.sameDocument") and last.bounding_box()["y"] == pytest.approx(top, abs=50)


def test_when_stan_fails_one_click_finishes_with_the_direct_sampler(page, lab, running, fit, results):
    queue.store_provisional(*running, results[1])
    page.goto(fit[0])
    queue.fail(*running, "The smooth model did not compile.")
    expect(page.get_by_text("The smooth model did not compile.")).to_be_visible()
    press(page, "Finish with the direct sampler")
    expect(page.get_by_role("progressbar")).to_be_visible()
    lab.work()
    expect(page.locator("#provisional")).to_have_count(0)
    page.get_by_role("link", name="Write-up").click()
    expect(page.locator(".manuscript").last).to_contain_text("importance sampling")


def test_a_new_link_outlasts_the_fit_and_every_action_on_the_page(page, fit):
    path, finish = fit
    page.goto(path)
    press(page, "Share")
    expect(page.get_by_role("dialog")).to_contain_text("open the whole analysis")
    expect(page.get_by_role("dialog")).to_contain_text("only on this computer")
    create_link(page, "A mistake")
    link = create_link(page, "The editor")
    page.locator("#links form", has_text="A mistake").get_by_role("button").click()
    press(page, "Share with the lab")
    expect(page.locator("#about")).to_contain_text("Shared with the lab")
    page.keyboard.press("Escape")
    press(page, "Edit")
    page.get_by_role("textbox", name="Name").fill("Experiment 2")
    press(page, "Save")
    expect(page).to_have_title("Experiment 2 · sftlab")
    press(page, "Share")
    finish()
    expect_final_result(page)
    expect(page.get_by_label("The new link")).to_be_visible()
    expect(page.get_by_label("The new link")).to_have_value(link)


def test_cancelling_and_running_again_keep_a_new_link(page, server):
    page.goto(f"/analyses/{submit(server.http, TRIALS)}")
    press(page, "Share")
    link = create_link(page)
    page.keyboard.press("Escape")
    press(page, "Cancel")
    press(page, "Run it again")
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_label("The new link")).to_have_value(link)


def test_the_result_waits_for_a_download_dialog_to_close(page, fit):
    path, finish = fit
    page.goto(f"{path}?early=1")
    page.get_by_role("button", name="Download figure").first.click()
    with page.expect_response(lambda response: response.url == page.url) as fetched:
        finish()
    fetched.value.finished()
    page.get_by_label("Greyscale").check()
    press(page, "Close")
    expect_final_result(page)


def test_an_older_tab_renames_without_erasing_newer_notes(page, server, fit):
    path, _ = fit
    page.goto(path)
    server.http.patch(f"/api/v1{path}", json={"notes": "Written in a newer tab"})
    press(page, "Edit")
    page.get_by_role("textbox", name="Name").fill("Renamed")
    press(page, "Save")
    expect(page.get_by_role("heading", level=1)).to_have_text("Renamed")
    assert server.http.get(f"/api/v1{path}").json()["notes"] == "Written in a newer tab"


def test_a_link_opens_the_early_view_and_so_do_its_tabs_in_a_new_browser_tab(page, guest, fit):
    path, _ = fit
    page.goto(f"{path}?early=1&tab=tables&level=0.8")
    press(page, "Share")
    guest.goto(create_link(page))
    expect(guest.get_by_role("heading", name="Tables for a paper")).to_be_visible()
    expect(guest.get_by_role("heading", level=1)).to_have_text("Shared analysis")
    with guest.context.expect_page() as opened:
        guest.get_by_role("link", name="Participants").click(modifiers=["ControlOrMeta"])
    expect(opened.value.get_by_text("These are the classical results")).to_be_visible()
    expect(opened.value.get_by_text("The signatures")).to_be_visible()
    expect(opened.value.get_by_label("Interval")).to_have_value("0.8")
    assert "Lastname" not in opened.value.content()


def test_the_sharer_may_include_trials_and_names(page, guest, fit):
    path, finish = fit
    finish()
    page.goto(f"{path}?tab=files")
    press(page, "Share")
    for choice in ("Include trial-level data", "Include the names"):
        page.get_by_label(choice).check()
    guest.goto(create_link(page))
    expect(guest.get_by_role("heading", level=1)).to_have_text(FILE)
    with guest.expect_download() as download:
        guest.get_by_role("link", name="bundle.zip with names").click()
    (source,) = sftlab.load(download.value.path()).result.dataset.sources
    assert source.name == FILE


def test_a_refused_value_is_named_by_its_label(page, fit):
    page.goto(fit[0])
    press(page, "Edit")
    page.get_by_role("textbox", name="Name").fill("  ")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_have_text("“Name” cannot be empty.")
    page.goto("/planner")
    page.get_by_label("Numbers of trials").fill("50, 5")
    press(page, "Plan the study")
    expect(page.get_by_role("alert")).to_have_text("“Numbers of trials” must be at least 20.")


def test_an_unfinished_import_is_listed_and_is_discarded_only_when_confirmed(page, server):
    draft = server.http.post(
        "/api/v1/drafts", files={"files": ("half.csv", TRIALS.to_csv(index=False))}
    ).json()
    page.goto("/")
    expect(page.get_by_role("link", name="half.csv")).to_have_attribute("href", f"/import/{draft['id']}")
    page.once("dialog", lambda dialog: dialog.dismiss())
    press(page, "Discard half.csv")
    assert server.http.get("/api/v1/drafts").json()["total"] == 1
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Discard half.csv")
    expect(page.get_by_text("Unfinished imports")).to_have_count(0)
