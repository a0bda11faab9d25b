"""Whole installations whose processes can be killed in the middle of a fit."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import psutil

from sftlab.planning.simulation import simulate
from tests.harness import SFTLAB, Process, Redis, Server, alive, until

TRIALS = simulate(trials=60)
SETTINGS = {"lease_seconds": 3, "log_level": "debug"}


class Laptop:
    """`sftlab serve` on SQLite, which restarts its own children."""

    def __init__(self, stack, folder):
        self.server = stack.enter_context(Server(folder, **SETTINGS))
        self.hosts = [self.server]

    def kill(self, part, stan):
        word = {"worker": "-m sftlab.worker", "redis": "redis-server", "web": "-m sftlab.web"}[part]
        (victim,) = self.server.descendants(word)
        victim.kill()
        until(lambda: not alive(victim) and self.server.descendants(word))


class Cluster:
    """A web process, Redis and two workers that have no folder in common, restarted as Docker would."""

    def __init__(self, stack, folder, postgres, **web):
        self.postgres, self.redis = postgres, stack.enter_context(Redis(folder / "redis"))
        shared = {
            "database_url": postgres.new_database(),
            "broker_url": self.redis.url,
            **SETTINGS,
        }
        self.hosts = [
            stack.enter_context(
                Process(folder / name, [SFTLAB, "worker"], data_dir=folder / name, jobs=1, **shared)
            )
            for name in ("one", "two")
        ]
        self.server = stack.enter_context(Server(folder / "web", "--no-worker", **shared, **web))
        until(lambda: self.server.http.get("/healthz").json()["workers"] == 2)

    def kill(self, part, stan):
        if part == "web":
            return Laptop.kill(self, part, stan)
        victim = self.redis if part == "redis" else next(h for h in self.hosts if stan in h.descendants())
        victim.stop(signal.SIGKILL)
        return victim.start()


def stans(host):
    return host.descendants("method=sample")


def paused_fit(site):
    """An analysis and one of its Stan processes, held still so that the fit cannot end too soon."""

    def caught():
        for stan in (stan for host in site.hosts for stan in stans(host)):
            with suppress(psutil.NoSuchProcess):
                stan.suspend()
                if alive(stan):
                    return stan
        return None

    analysis_id = site.server.submit(TRIALS)
    return analysis_id, until(caught)


def assert_finished_once(site, analysis_id, attempts=None):
    found = site.server.wait(analysis_id)
    assert found["state"] == "succeeded", found
    assert attempts in (None, found["attempt"])
    logged = until(lambda: sum(host.log.count(f"Job {analysis_id} succeeded") for host in site.hosts))
    assert logged == 1
    assert site.server.http.get(f"/api/v1/analyses/{analysis_id}/files/classical.csv").status_code == 200


def scratch_files(site):
    """Stan's copy of the data and its draws, wherever among the temporary files they were put."""
    walked = (step for host in site.hosts for step in os.walk(host.folder / "tmp"))
    files = (Path(folder, name) for folder, _, names in walked for name in names)
    return [file for file in files if file.suffix in (".json", ".csv", ".txt")]


def assert_nothing_left(site, stan):
    until(lambda: not alive(stan) and not any(stans(host) for host in site.hosts))
    until(lambda: not any(list(host.folder.glob("tmp/sftlab-job-*")) for host in site.hosts))
    assert scratch_files(site) == []
