import signal
import stat
from pathlib import Path

import psutil
import pytest

from sftlab.planning.simulation import simulate
from tests.harness import Redis, Server, alive, free_port, sftlab, until

pytestmark = pytest.mark.slow


def test_it_listens_on_loopback_alone_and_redis_on_a_private_socket(server):
    family = [server.process, *server.descendants()]
    sockets = [found for process in family if alive(process) for found in process.net_connections("inet")]
    listening = {
        f"http://{one.laddr.ip}:{one.laddr.port}" for one in sockets if one.status == psutil.CONN_LISTEN
    }
    assert listening == {server.url}
    (redis,) = server.descendants("redis-server")
    assert stat.S_IMODE((Path(redis.cwd()) / "redis.sock").stat().st_mode) == 0o600


def test_a_taken_port_or_data_folder_and_a_lone_worker_are_explained(server, tmp_path):
    runs = {
        "Choose another with --port": sftlab("serve", data_dir=tmp_path, port=server.settings["port"]),
        "already serving": sftlab("serve", data_dir=server.settings["data_dir"], port=free_port()),
        "needs SFTLAB_BROKER_URL": sftlab("worker", data_dir=tmp_path),
        "No worker is alive": sftlab("worker", "--check", data_dir=tmp_path),
    }
    for message, run in runs.items():
        assert run.returncode and message in run.stderr and "Traceback" not in run.stderr


def test_results_survive_any_kind_of_stop_and_no_process_does(tmp_path):
    with Server(tmp_path) as server:
        analysis_id = server.submit(simulate(trials=40), model="none")
        path = f"/api/v1/analyses/{server.wait(analysis_id)['id']}/files/classical.csv"
        table = server.http.get(path).raise_for_status().content
        for number, status in ((signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 0)):
            family = until(lambda: server.descendants("forkserver") and server.descendants())
            server.stop(number)
            assert server.process.returncode == status
            until(lambda: not any(map(alive, family)))  # noqa: B023
            if status:
                server.start()
                until(lambda: server.state(analysis_id))
                assert server.http.get(path).content == table
        assert "Traceback" not in server.log


def test_pages_and_classical_analyses_work_when_stan_cannot_be_set_up(tmp_path):
    with (
        Redis(tmp_path / "redis") as redis,
        Server(tmp_path, cache_dir=tmp_path / "with spaces", broker_url=redis.url) as server,
    ):
        status = until(
            lambda: (found := server.http.get("/api/v1/status").json())["level"] == "error" and found
        )
        assert "SFTLAB_CACHE_DIR" in status["message"]
        classical, bayesian = (
            server.submit(simulate(trials=40), model=model) for model in ("none", "smooth")
        )
        assert server.wait(classical)["state"] == "succeeded"
        assert "SFTLAB_CACHE_DIR" in server.wait(bayesian)["error"]


def test_reset_owner_prints_the_port_in_use(tmp_path):
    with Server(tmp_path, "--no-worker") as server:
        printed = sftlab("reset-owner", data_dir=server.settings["data_dir"]).stdout
        assert printed.startswith(f"{server.url}/enter/")
