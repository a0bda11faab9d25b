"""Each process is killed in the middle of a fit: under `sftlab serve`, and in a cluster on PostgreSQL."""

import os
import signal
from contextlib import ExitStack

import pytest

from sftlab.models.stan import toolchain
from tests.harness import until
from tests.sites import (
    TRIALS,
    Cluster,
    Laptop,
    assert_finished_once,
    assert_nothing_left,
    paused_fit,
    scratch_files,
)

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["laptop", "cluster"])
def site(request, tmp_path_factory):
    toolchain.prepare()
    folder = tmp_path_factory.mktemp(request.param)
    with ExitStack() as stack:
        laptop = request.param == "laptop"
        yield Laptop(stack, folder) if laptop else Cluster(stack, folder, request.getfixturevalue("postgres"))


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


def test_scratch_files_are_swept_when_nobody_lived_to_remove_them(site):
    analysis_id, stan = paused_fit(site)
    job = stan.parent()
    job.suspend()
    site.kill("worker", stan)
    os.killpg(job.pid, signal.SIGKILL)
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
    assert any(file.suffix == ".json" for file in scratch_files(site))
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
