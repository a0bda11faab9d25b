"""One input through Python, the command, REST and the pages. Each function gives rows of seconds."""

import json
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

import sftlab
from benchmarks.speed.meter import Rows, peak_memory, seconds, timed
from sftlab.analysis.group.classical import run as run_classical
from sftlab.analysis.participant.verdicts.judge import judge
from sftlab.analysis.pipeline import observe
from sftlab.data.wizard.review import review
from sftlab.report.exports import files
from tests import harness

_MOST_FOR_PAPER = 50
PLOT = "#result .js-plotly-plot"
FIRST_PLOT = f".provisional .js-plotly-plot, {PLOT}"


@contextmanager
def ready_server() -> Iterator[harness.Server]:
    with tempfile.TemporaryDirectory() as folder, harness.Server(folder) as server:
        harness.until(lambda: server.http.get("/api/v1/status").json()["workers"])
        # A server that people use has finished its own imports.
        time.sleep(5)
        yield server


def python(file: Path, folder: Path) -> Rows:
    rows: Rows = {}
    with timed(rows, "Import"):
        dataset = sftlab.read(file)
    with timed(rows, "Check before fitting"):
        review(dataset.rows, dataset.design)
    with timed(rows, "Smooth model, with verdicts"):
        analysis = sftlab.analyze(dataset)
    result = analysis.result
    rows["– of which Stan"] = seconds(result.diagnostics.sampling_seconds)
    with timed(rows, "– of which classical tests"):
        run_classical(dataset, observe(dataset, result.options), result.classical.levels)
    with timed(rows, "– of which verdicts"):
        for key in dataset.groups:
            judge(key, result.observed(*key), result.fitted(*key))
    for name in ("curves.csv", "report.html", "methods.txt", "bundle.zip"):
        with timed(rows, f"`{name}`"):
            files.get(result, name).make(result)
    with timed(rows, "Everyone's SIC as PDF"):
        analysis.save_figure("sic", folder / "sic.pdf")
    with timed(rows, "A table as LaTeX"):
        analysis.save_table("architecture", folder / "table.tex")
    if len(dataset.groups) <= _MOST_FOR_PAPER:
        with timed(rows, "Paper model, with the null comparison"):
            assert sftlab.analyze(dataset, model="paper").diagnostics.converged
    assert result.diagnostics.converged
    return rows


def command(file: Path, folder: Path) -> Rows:
    rows: Rows = {}
    out = folder / "out"

    def run(name: str, *arguments: object, memory: bool = False) -> None:
        with timed(rows, name), (log := folder / "log").open("w") as stream:
            process = psutil.Popen([harness.SFTLAB, *map(str, arguments)], stdout=stream, stderr=stream)
            with peak_memory(rows if memory else {}, "– peak memory, MB", process):
                assert process.wait() == 0, log.read_text()[-2000:]

    run("`--help`", "--help")
    run("`analyze --model none`", "analyze", file, "--out", out, "--model", "none")
    run("`analyze --sampler direct`", "analyze", file, "--out", out, "--sampler", "direct")
    run("`analyze`, with every file", "analyze", file, "--out", out, memory=True)
    rows["– of which Stan"] = seconds(json.loads((out / "diagnostics.json").read_text())["sampling_seconds"])
    run("`export`, a table", "export", out, "--table", "capacity", "--out", folder / "table.xlsx")
    run("`export`, the Word file", "export", out, "--text", "--out", folder / "manuscript.docx")
    return rows


def rest(file: Path, server: harness.Server) -> Rows:
    rows: Rows = {}

    def analyse(name: str, **options: object) -> str:
        with timed(rows, name):
            parts = {
                "files": {"files": (file.name, file.read_bytes())},
                "data": {"options": json.dumps(options)},
            }
            analysis = server.http.post("/api/v1/analyses", **parts).raise_for_status().json()["id"]
            assert server.wait(analysis)["state"] == "succeeded"
            server.http.get(f"/api/v1/analyses/{analysis}/files/participants.csv").raise_for_status()
        return analysis

    analyse("Submit to `participants.csv`, classical", model="none")
    analyse("Submit to `participants.csv`, direct sampler", sampler="direct")
    analysis = analyse("Submit to `participants.csv`, Stan")
    for name, path in (("`curves.csv`", "files/curves.csv"), ("All tables as xlsx", "workbook")):
        with timed(rows, name):
            server.http.get(f"/api/v1/analyses/{analysis}/{path}").raise_for_status()
    return rows


def until_shown(page: Page, selector: str) -> None:
    """Playwright's own waits look only twice a second, which would be added to the time."""
    page.wait_for_function("(selector) => !!document.querySelector(selector)", arg=selector, polling=50)


def upload(file: Path, page: Page) -> None:
    page.set_input_files("#upload input[type=file]", file)
    until_shown(page, "#wizard[aria-busy=false]")


def run_to_first_plot(page: Page) -> None:
    page.get_by_role("button", name="Run the analysis").click()
    until_shown(page, FIRST_PLOT)


def _visit(file: Path, server: harness.Server, page: Page) -> Rows:
    rows: Rows = {}
    page.goto("/import")
    with (
        timed(rows, "Upload to Stan's plots"),
        peak_memory(rows, "– the server's peak memory, MB", server.process),
    ):
        with timed(rows, "– to the first provisional plot"):
            with timed(rows, "– of which upload and check"):
                upload(file, page)
            run_to_first_plot(page)
        until_shown(page, PLOT)
    address = page.url.partition("?")[0]
    diagnostics = server.http.get(f"/api/v1/analyses/{address.rpartition('/')[2]}/files/diagnostics.json")
    rows["– of which Stan"] = seconds(diagnostics.json()["sampling_seconds"])
    page.wait_for_load_state("networkidle")
    with timed(rows, "Opening the result, to its first plot"):
        page.goto(address, wait_until="commit")
        until_shown(page, PLOT)
    page.goto(f"{address}?tab=participant&participant=1")
    until_shown(page, PLOT)
    time.sleep(1.5)
    if (chooser := page.locator("select[data-state=participant]")).locator("option").count() > 1:
        rows["Another participant"] = seconds(chooser.evaluate(_SWITCH) / 1000)
    return rows


_SWITCH = """async (select) => {
    const old = document.querySelector(".sic .plot"), started = performance.now();
    select.selectedIndex = select.options.length - 1;
    select.dispatchEvent(new Event("change", {bubbles: true}));
    let plot;
    do {
        await new Promise(requestAnimationFrame);
        plot = document.querySelector(".sic .js-plotly-plot");
    } while (!plot || plot === old);
    return performance.now() - started;
}"""


@contextmanager
def signed_in(server: harness.Server) -> Iterator[Page]:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=harness.QUIET_BROWSER)
        page = browser.new_page(base_url=server.url)
        page.set_default_timeout(1_200_000)
        page.goto(server.link)
        yield page


def pages(file: Path, server: harness.Server) -> Rows:
    with signed_in(server) as page:
        return _visit(file, server, page)


def planner(server: harness.Server) -> Rows:
    rows: Rows = {}
    with timed(rows, "Python"):
        sftlab.plan("serial_and")
    with timed(rows, "REST and the page"):
        plan = server.http.post("/api/v1/plans", json={"request": {"architecture": "serial_and"}}).json()[
            "id"
        ]
        while (state := server.http.get(f"/api/v1/plans/{plan}").json()["state"]) in ("queued", "running"):
            time.sleep(0.2)
    assert state == "succeeded"
    return rows
