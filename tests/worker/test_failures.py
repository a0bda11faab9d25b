"""Each process is killed in the middle of a fit: under `sftlab serve`, and in a cluster on PostgreSQL."""

import os
import signal
from contextlib import ExitStack, suppress

import psutil
import pytest

from sftlab.models.stan import toolchain
from sftlab.planning.simulation import simulate
from tests.harness import SFTLAB, Process, Redis, Server, alive, until

pytestmark = pytest.mark.slow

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

    def __init__(self, stack, folder, postgres):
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
        self.server = stack.enter_context(Server(folder / "web", "--no-worker", **shared))
        until(lambda: self.server.http.get("/healthz").json()["workers"] == 2)

    def kill(self, part, stan):
        if part == "web":
            return Laptop.kill(self, part, stan)
        victim = self.redis if part == "redis" else next(h for h in self.hosts if stan in h.descendants())
        victim.stop(signal.SIGKILL)
        return victim.start()


@pytest.fixture(scope="module", params=["laptop", "cluster"])
def site(request, tmp_path_factory):
    toolchain.prepare()
    folder = tmp_path_factory.mktemp(request.param)
    with ExitStack() as stack:
        laptop = request.param == "laptop"
        yield Laptop(stack, folder) if laptop else Cluster(stack, folder, request.getfixturevalue("postgres"))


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


def assert_nothing_left(site, stan):
    until(lambda: not alive(stan) and not any(stans(host) for host in site.hosts))
    until(lambda: not any(list(host.folder.glob("tmp/sftlab-job-*")) for host in site.hosts))


def test_a_killed_stan_fails_the_job_with_a_reason(site):
    analysis_id, stan = paused_fit(site)
    stan.kill()
    found = site.server.wait(analysis_id)
    assert found["state"] == "failed" and "Stan stopped" in found["error"]
    assert_nothing_left(site, stan)


def test_a_killed_job_process_is_started_again(site):
    analysis_id, stan = paused_fit(site)
    stan.parent().kill()
    assert_finished_once(site, analysis_id, attempts=2)
    assert_nothing_left(site, stan)


def test_the_job_of_a_killed_worker_is_taken_up_again(site):
    analysis_id, stan = paused_fit(site)
    site.kill("worker", stan)
    assert_finished_once(site, analysis_id, attempts=2)
    assert_nothing_left(site, stan)


@pytest.mark.parametrize("part", ["redis", "web"])
def test_a_fit_and_the_next_job_outlive(site, part):
    analysis_id, stan = paused_fit(site)
    site.kill(part, stan)
    following = site.server.submit(TRIALS, model="none")
    stan.resume()
    for job in (analysis_id, following):
        assert_finished_once(site, job)
    assert_nothing_left(site, stan)


def test_every_worker_is_woken_through_redis_also_after_it_was_killed(site):
    site.kill("redis", None)
    before = [host.log.count("Woken") for host in site.hosts]

    def woken():
        site.server.wait(site.server.submit(TRIALS, model="none"))
        return all(host.log.count("Woken") > count for host, count in zip(site.hosts, before, strict=True))

    until(woken)


def test_cancelling_kills_stan_and_keeps_the_classical_result(site):
    analysis_id, stan = paused_fit(site)
    path, http = f"/api/v1/analyses/{analysis_id}", site.server.http
    assert stan.nice() > os.nice(0) or stan.nice() == 19
    until(lambda: site.server.state(analysis_id)["has_early_result"])
    assert "The classical tests" in http.get(f"/analyses/{analysis_id}").text
    assert http.get(f"{path}/files/classical.csv").status_code == 409
    assert http.post(f"{path}/cancel").json()["state"] == "cancelled"
    assert_nothing_left(site, stan)
    assert site.server.state(analysis_id)["state"] == "cancelled"
    assert "cz_or" in http.get(f"{path}/files/classical.csv?early=true").text


@pytest.mark.parametrize("site", ["cluster"], indirect=True)
def test_a_result_waits_for_postgresql_to_come_back(site):
    analysis_id, stan = paused_fit(site)
    site.postgres.control("stop")
    try:
        assert site.server.http.get("/healthz").json()["error"]["code"] == "unavailable"
        stan.resume()
        until(
            lambda: any(f"Job {analysis_id} is waiting for the database" in host.log for host in site.hosts)
        )
    finally:
        site.postgres.control("start")
    assert_finished_once(site, analysis_id, attempts=1)
    assert_nothing_left(site, stan)


@pytest.mark.parametrize("site", ["cluster"], indirect=True)
def test_both_workers_take_jobs(site):
    first, stan = paused_fit(site)
    (busy,) = (host for host in site.hosts if stan in host.descendants())
    second = site.server.submit(TRIALS, model="none")
    assert_finished_once(site, second, attempts=1)
    assert second not in busy.log
    stan.resume()
    assert_finished_once(site, first, attempts=1)
