"""What a reader has chosen stays chosen, and what is set side by side can be compared."""

from dataclasses import replace
from functools import cache

import pytest
from playwright.sync_api import expect

import sftlab
from sftlab.analysis.options import Options
from sftlab.api.analysis import Analysis
from sftlab.report.exports import files
from tests.browser.test_results import imported, settle, tab
from tests.fixtures import watched_page
from tests.report.study import bayesian, multisensory

pytestmark = pytest.mark.slow

TRIALS = sftlab.simulate(participants=2, trials=60)
TRIALS = TRIALS.assign(Session=1 + TRIALS.index % 2)
_CUT_OR_COLLIDING = """(plots) => plots.flatMap((plot) => {
    const frame = plot.getBoundingClientRect();
    const labels = [...plot.querySelectorAll(".xtick text, .ytick text, .xtitle, .ytitle")]
        .map((each) => [each.textContent, each.getBoundingClientRect()]);
    const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 3 && b.top <
    a.bottom - 3; return labels.filter(([, box], i) => box.left < frame.left - 1 || box.right > frame.right +
    1 || box.top < frame.top - 1 || box.bottom > frame.bottom + 1
        || labels.slice(0, i).some(([, other]) => meet(box, other))).map(([text]) => text);
})"""


@cache
def plain():
    return sftlab.analyze(TRIALS, model="none")


@pytest.fixture(scope="module")
def address(server):
    return f"/analyses/{imported(server, bayesian())}"


def compare(page, server, first, second):
    page.goto(f"/compare?first={imported(server, first)}&second={imported(server, second)}")


def download(page, button, ending):
    button.click()
    page.get_by_role("dialog").get_by_label("Format").select_option(ending)
    with page.expect_download() as started:
        page.get_by_role("dialog").get_by_role("button", name="Download").click()
    page.keyboard.press("Escape")
    return started.value.suggested_filename, started.value.path().read_text()


@pytest.mark.parametrize(
    ("changes", "listed"),
    [
        ({"design": {"cleaning": {"max_rt_ms": 911}}}, "911"),
        ({"design": {"cleaning": {"max_sd": 2.75}}}, "2.75"),
        ({"design": {"cleaning": {"timeouts": {"deadline_ms": 933}}}}, "933"),
        ({"sessions": "pool"}, "pool"),
        ({"design": {"session": {"columns": ["Correct"]}}}, "Correct"),
        ({"participant_table": TRIALS[["Subject"]].drop_duplicates().assign(Age=[21.5, 34])}, "Age"),
    ],
)
def test_compare_lists_what_was_done_differently(page, server, changes, listed):
    compare(page, server, plain(), sftlab.analyze(TRIALS, model="none", **changes))
    expect(page.get_by_role("group", name="Settings that differ")).to_contain_text(listed)


def test_compare_says_that_a_fit_is_unfinished_and_downloads_what_it_shows(page, server):
    unfinished = Analysis(replace(plain().result, options=Options()))
    compare(page, server, bayesian(), unfinished)
    expect(page.get_by_text("only classical verdicts, because its fit did not finish")).to_be_visible()
    expect(page.get_by_label("First analysis").locator(":checked")).to_contain_text("UTC")

    compare(page, server, plain(), sftlab.analyze(TRIALS.assign(RT=1000 * TRIALS["RT"]), model="none"))
    page.get_by_role("heading", name="Curves").scroll_into_view_if_needed()
    buttons = page.get_by_role("button", name="Download figure")
    expect(buttons).to_have_count(2)
    saved = dict(download(page, button, "svg") for button in buttons.all())
    assert len(saved) == 2 and all("(ms)" in drawn for drawn in saved.values())
    expect(page.locator(".xtitle")).to_contain_text(["(ms)", "(ms)"])


def test_the_reports_range_of_times_leaves_mean_rt_alone(browser, tmp_path):
    report = tmp_path / "report.html"
    report.write_bytes(files.FILES["report.html"].make(bayesian().result))
    with watched_page(
        browser, report.as_uri(), offline=True, viewport={"width": 1280, "height": 4000}
    ) as page:
        page.goto(f"{report.as_uri()}?open=mean_rt&start=400&end=600")
        settle(page)
        ranges = "plot => plot.layout.xaxis.range"
        assert page.locator(".headline .plot").first.evaluate(ranges) == [400, 600]
        assert page.locator("[data-fold=mean_rt] .plot").first.evaluate(ranges)[0] < 0


def test_hidden_curves_stay_hidden(page, address):
    page.goto(f"{address}?tab=overlay&shown=survivor&overlay=false&subject==1%2B1")
    key = page.locator(".tall .legend-keys button").first
    name, other = key.inner_text(), page.locator(".tall .legend-keys button").nth(1).inner_text()
    key.click()
    page.get_by_role("button", name="Bands and times").click()
    page.get_by_label("To (ms)").fill("700")
    page.keyboard.press("Enter")
    page.wait_for_function("() => document.querySelector('.tall .plot')?.layout?.xaxis.range[1] === 700")
    expect(key).to_have_attribute("aria-pressed", "false")
    assert page.locator(".tall .plot").first.evaluate("plot => plot.data.some((each) => !each.visible)")
    _, drawn = download(page, page.locator(".tall").get_by_role("button", name="Download figure"), "svg")
    assert f">{other}<" in drawn and f">{name}<" not in drawn


def test_a_reload_keeps_the_place(page, address):
    page.goto(f"{address}?tab=participant")
    settle(page)
    last = page.locator("[data-tabs=participant] [data-src^='plots/']:visible").last
    last.scroll_into_view_if_needed()
    settle(page)
    top = last.bounding_box()["y"]
    assert page.evaluate("scrollY") > 500
    page.reload()
    expect(last.locator(".js-plotly-plot").first).to_be_visible()
    settle(page)
    assert last.bounding_box()["y"] == pytest.approx(top, abs=50)


def test_a_curve_shares_its_panel_with_its_bounds(page, address):
    page.goto(f"{address}?tab=overlay&shown=or_bounds&condition=OR&subject==1%2B1")
    settle(page)
    expect(page.locator(".tall .plot")).to_have_count(1)
    dashes = page.locator(".tall .plot").evaluate("plot => plot.data.map((each) => each.line?.dash)")
    assert len(set(dashes) - {None}) >= 3


def test_each_groups_race_fills_its_own_axis(page, server):
    page.goto(f"/analyses/{imported(server, multisensory())}?open=race")
    figure = page.locator("[data-fold=race] figure")
    figure.scroll_into_view_if_needed()
    expect(figure.locator(".js-plotly-plot").first).to_be_visible()
    ranges = figure.locator(".js-plotly-plot").evaluate_all(
        "all => all.map((plot) => plot.layout.xaxis.range)"
    )
    assert len({end for _, end in ranges}) > 1


def test_the_files_include_both_word_files(page, address):
    page.goto(f"{address}?tab=files")
    for name in ("manuscript.docx", "supplement.docx"):
        with page.expect_download() as started:
            page.get_by_role("link", name=name).click()
        assert started.value.suggested_filename == name


@pytest.mark.parametrize(
    "view", ["open=mean_rt", "tab=participant", "tab=group", "tab=overlay&shown=capacity&overlay=false"]
)
def test_no_axis_label_is_cut_or_collides(page, address, view):
    page.set_viewport_size({"width": 1280, "height": 4000})
    page.goto(f"{address}?{view}")
    settle(page)
    plots = page.locator(".js-plotly-plot:visible")
    assert plots.count() and plots.evaluate_all(_CUT_OR_COLLIDING) == []


def test_the_button_checks_whether_the_answer_holds(page, server):
    analysis = server.submit(TRIALS, sampler="direct")
    server.wait(analysis)
    page.goto(f"/analyses/{analysis}")
    page.get_by_role("button", name="Check whether the answer holds").click()
    expect(page.get_by_text("Under every other choice")).to_be_visible()
    expect(page.locator("[data-fold=sensitivity] table")).to_contain_text("holds")
    tab(page, "Write-up")
    expect(page.locator(".manuscript").first).to_contain_text("Under every other choice")
