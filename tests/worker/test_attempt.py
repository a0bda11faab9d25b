import io
from types import SimpleNamespace

import pandas as pd
import pytest
from sqlalchemy import event, select

from sftlab.models.stan import toolchain
from sftlab.planning.simulation import simulate
from sftlab.store import space
from sftlab.store.models import Chunk
from sftlab.worker.runner import Runner
from tests.fixtures import Lab
from tests.harness import submit

TRIALS = simulate(trials=60)


def test_a_job_past_the_time_limit_fails_with_that_reason(tmp_path):
    with Lab(tmp_path, job_seconds=0.001) as lab:
        client = lab.client()
        analysis_id = submit(client, TRIALS)
        lab.work()
        found = client.get(f"/api/v1/analyses/{analysis_id}").json()
        assert found["state"] == "failed" and "time limit" in found["error"]
        assert "time limit" in client.get(f"/analyses/{analysis_id}").text


@pytest.mark.slow
def test_a_full_disk_gives_a_clear_error_and_no_half_written_result(lab, client):
    path = f"/api/v1/analyses/{submit(client, TRIALS)}"
    engine = lab.sessions.kw["bind"]

    def no_room(connection, *_):
        """SQLite answers as it does on a full disk when a file would outgrow this many pages."""
        connection.execute("PRAGMA max_page_count = 1")

    space.keep_reserve(engine)
    (reserve,) = lab.settings.data_dir.glob("*.reserve")
    event.listen(engine, "checkout", no_room)
    lab.work()
    found = client.get(path).json()
    assert found["state"] == "failed" and "disk is full" in found["error"] and not reserve.exists()
    refused = client.post("/api/v1/demos/architectures")
    assert (refused.status_code, refused.json()["error"]["code"]) == (507, "disk_full")
    with lab.sessions() as db:
        assert db.scalars(select(Chunk.name)).all() == ["input"]

    event.remove(engine, "checkout", no_room)
    engine.dispose()
    client.post(f"{path}/retry")
    lab.work()
    assert client.get(f"{path}/files/diagnostics.json").json()["converged"]


def test_the_same_seed_gives_the_same_result_on_any_number_of_cores(tmp_path):
    curves = []
    for cores in (1, 2):
        with Lab(tmp_path, cores=cores) as lab:
            client = lab.client()
            analysis_id = lab.analysis(client, TRIALS, model="smooth", seed=5)
            curves.append(client.get(f"/api/v1/analyses/{analysis_id}/files/curves.csv").content)
    assert curves[0] == curves[1] and "hazard" in set(pd.read_csv(io.BytesIO(curves[0]))["function"])


def test_a_lone_job_gets_every_core_and_several_divide_them(tmp_path):
    def cores_given(folder, jobs):
        with Lab(tmp_path / folder, cores=8, jobs=4) as lab:
            for _ in range(jobs):
                submit(lab.client(), TRIALS)
            return [cores for _, cores in iter(Runner(lab.settings, lab.sessions)._claim, None)]

    assert [cores_given(str(jobs), jobs) for jobs in (1, 2, 6)] == [[8], [4, 4], [2, 2, 2, 2]]


def test_a_job_that_waits_for_the_compiler_holds_no_slot(tmp_path, monkeypatch):
    monkeypatch.setenv("SFTLAB_CACHE_DIR", str(tmp_path / "empty"))
    monkeypatch.setattr(toolchain, "_build_environment", lambda _: 1 / 0)
    messages = []
    with pytest.raises(ZeroDivisionError):
        toolchain.executable("smooth", lambda *stage: messages.append(("progress", stage)))
    with Lab(tmp_path, jobs=1) as lab:
        for _ in range(2):
            submit(lab.client(), TRIALS)
        runner = Runner(lab.settings, lab.sessions)
        claim, _ = runner._claim()
        assert runner._claim() is None
        runner._running[claim]._watch(
            SimpleNamespace(receive=lambda _: messages.pop() if messages else ("lost", None))
        )
        assert runner._claim()
