"""Readers on a result page while a queue of jobs runs, and a backup taken in the middle.

    python -m benchmarks.load [--readers 20] [--jobs 50] [--pause 1] [--file trials.csv] [--postgres]

A real browser first visits the result of each participant, and every request that it makes is recorded. Each
reader then replays such visits, one request after another, pausing between visits. The server is restarted
after the recording, so the readers begin on empty caches. Exits with 1 if a target is missed.
"""

import argparse
import json
import platform
import random
import shutil
import sys
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import httpx2
import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from sftlab.models.stan import toolchain
from sftlab.parallel import available_cores
from sftlab.planning.simulation import simulate
from sftlab.report.exports import bundle
from sftlab.services import analyses
from sftlab.settings import Settings
from sftlab.store import blobs
from sftlab.store.database import session
from sftlab.store.models import AnalysisJob
from tests.harness import QUIET_BROWSER, Postgres, Server, sftlab, submit, until

TARGET_MS = 300


def record_visits(server: Server, analysis_id: str) -> list[list[str]]:
    """The requests behind the overview and behind each participant's view, without the static files."""
    findings = server.http.get(f"/api/v1/analyses/{analysis_id}/files/findings.json").json()
    views = [
        {},
        *({"tab": "participant", "participant": i + 1} for i in range(len(findings["participants"]))),
    ]
    visits: list[list[str]] = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_BROWSER)
        page = browser.new_page()
        page.goto(server.link)
        page.on("request", lambda request: visits and visits[-1].append(request.url.removeprefix(server.url)))
        for view in views:
            visits.append([])
            page.goto(f"{server.url}/analyses/{analysis_id}?{urlencode(view)}")
            page.wait_for_selector(".js-plotly-plot >> visible=true")
            page.wait_for_load_state("networkidle")
    return [[path for path in visit if path.startswith(("/api/", "/analyses/"))] for visit in visits]


def read(
    client: httpx2.Client, visits: list[list[str]], pause: float, seed: int, done: threading.Event
) -> list[tuple[str, float, bool]]:
    """Each request's route, milliseconds and success."""
    rng, timings = random.Random(seed), []
    while not done.wait(rng.uniform(0, 2 * pause)):
        for path in rng.choice(visits):
            started = time.perf_counter()
            try:
                succeeded = client.get(path).is_success
            except httpx2.TransportError:
                succeeded = False
            timings.append((urlsplit(path).path, 1000 * (time.perf_counter() - started), succeeded))
    return timings


def count_restored(file: Path, folder: Path) -> dict[str, int]:
    """Restore a backup and open every input and result in it. Returns the analyses in each state."""
    sftlab("restore", file, data_dir=folder).check_returncode()
    states: dict[str, int] = defaultdict(int)
    with session(Settings(data_dir=folder, database_url=None)) as db:
        for analysis in db.query(AnalysisJob).all():
            assert len(analyses.dataset(db, analysis).trials) == analysis.trials
            if analysis.state == "succeeded":
                bundle.loads(blobs.get(db, analysis.id, blobs.RESULT))
            states[analysis.state] += 1
    return dict(states)


def run_queue(server: Server, jobs: int, backup: Path) -> dict[str, object]:
    """One member submits all the jobs but the last, which is another's. The backup is taken halfway."""
    busy, other = server.member("busy"), server.member("other")
    started = time.perf_counter()
    senders = [busy] * (jobs - 1) + [other]
    ids = [submit(sender, simulate(trials=100, seed=seed)) for seed, sender in enumerate(senders)]

    def row(index: int) -> dict:
        time.sleep(0.5)
        return senders[index].get(f"/api/v1/analyses/{ids[index]}").raise_for_status().json()

    def ended(index: int) -> dict:
        return until(lambda: (found := row(index))["finished"] and found, 3600)

    ended(jobs // 2)
    sftlab("backup", backup, **server.settings).check_returncode()
    last = ended(-1)
    until(lambda: time.sleep(0.5) or not any(listed(busy, state) for state in ("queued", "running")), 3600)
    seconds = time.perf_counter() - started
    created, begun = (datetime.fromisoformat(last[name]) for name in ("created", "started"))
    return {
        "jobs succeeded": listed(busy, "succeeded") + listed(other, "succeeded"),
        "seconds for the queue": round(seconds, 1),
        "seconds that the other member's job waited": round((begun - created).total_seconds(), 1),
    }


def listed(client: httpx2.Client, state: str) -> int:
    query = {"state": state, "mine": True, "limit": 1}
    return client.get("/api/v1/analyses", params=query).raise_for_status().json()["total"]


def measure(arguments: argparse.Namespace, server: Server, folder: Path) -> bool:
    study = pd.read_csv(arguments.file) if arguments.file else simulate(participants=9, trials=200)
    print("Fitting the study that will be read", file=sys.stderr)
    analysis_id = server.submit(study)
    assert server.wait(analysis_id)["state"] == "succeeded"
    print("Recording visits", file=sys.stderr)
    visits = record_visits(server, analysis_id)
    server.stop()
    server.start()
    until(lambda: server.state(analysis_id))

    print(f"Reading, at {np.mean([len(visit) for visit in visits]):.0f} requests a visit", file=sys.stderr)
    done = threading.Event()
    with ThreadPoolExecutor(arguments.readers) as pool:
        clients = [server.client(server.token) for _ in range(arguments.readers)]
        readers = [pool.submit(read, one, visits, arguments.pause, i, done) for i, one in enumerate(clients)]
        try:
            figures = run_queue(server, arguments.jobs, folder / "backup.zip")
        finally:
            done.set()
    timings = pd.DataFrame(
        [row for reader in readers for row in reader.result()], columns=["route", "ms", "ok"]
    )
    timings["route"] = timings["route"].str.replace(analysis_id, "{id}")

    print("| Route | Requests | Failed | Median ms | 95% ms | Longest ms |\n|---|--:|--:|--:|--:|--:|")
    slowest = 0.0
    for route, rows in [*timings.groupby("route"), ("All", timings)]:
        median, p95, longest = np.percentile(rows["ms"], [50, 95, 100])
        slowest = max(slowest, p95)
        print(f"| {route} | {len(rows)} | {(~rows['ok']).sum()} | {median:.0f} | {p95:.0f} | {longest:.0f} |")
    restored = count_restored(folder / "backup.zip", folder / "restored")
    machine = {"cores": available_cores(), "machine": platform.platform()}
    print(json.dumps(figures | {"analyses restored": restored} | machine, indent=2))
    whole = figures["jobs succeeded"] == arguments.jobs and sum(restored.values()) == arguments.jobs + 1
    return bool(timings["ok"].all()) and slowest <= TARGET_MS and whole


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--readers", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=50, help="each one participant, 100 trials a cell")
    parser.add_argument("--pause", type=float, default=1.0, help="mean seconds between a reader's visits")
    parser.add_argument(
        "--file", type=Path, help="the study that is read; by default 9 simulated participants"
    )
    parser.add_argument("--postgres", action="store_true", help="use PostgreSQL instead of SQLite")
    arguments = parser.parse_args()
    toolchain.prepare()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sftlab-load-")))
        url = stack.enter_context(Postgres()).new_database() if arguments.postgres else None
        met = measure(arguments, stack.enter_context(Server(folder / "server", database_url=url)), folder)
    print("Every target was met." if met else "A target was missed.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
