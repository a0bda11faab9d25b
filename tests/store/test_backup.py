import pytest
from sqlalchemy import select

from sftlab.errors import InputError, SftlabError
from sftlab.services import accounts, jobs
from sftlab.store import backup, blobs
from sftlab.store.models import AnalysisJob, Base
from sftlab.worker.runner import Runner
from tests.fixtures import Lab, on_both_databases
from tests.harness import sftlab


def engine(lab):
    return lab.sessions.kw["bind"]


def contents(lab):
    with lab.sessions() as db:
        tables = Base.metadata.sorted_tables
        return {table.name: db.execute(select(table).order_by(*table.primary_key)).all() for table in tables}


@pytest.mark.slow
def test_the_commands_carry_everything_from_sqlite_to_postgresql_and_back(lab, client, tmp_path, postgres):
    path = f"/api/v1/analyses/{lab.analysis(client)}"
    client.post(f"{path}/shares", json={"days": 3, "label": "Größe\u2028"})
    client.post("/api/v1/demos/architectures")
    file, url = tmp_path / "backup.zip", postgres.new_database()
    for command, place in [
        ("backup", {"data_dir": lab.settings.data_dir}),
        ("restore", {"data_dir": tmp_path / "server", "database_url": url}),
        ("backup", {"data_dir": tmp_path / "server", "database_url": url}),
        ("restore", {"data_dir": tmp_path / "laptop"}),
    ]:
        run = sftlab(command, file, **place)
        assert "analyses and plans: 2" in run.stdout, run.stderr
    with Lab(tmp_path / "laptop") as restored:
        assert contents(restored) == contents(lab)
        assert restored.anonymous(**client.headers).get(f"{path}/files/classical.csv").status_code == 200


@on_both_databases
def test_a_backup_is_of_one_instant(lab, tmp_path, monkeypatch):
    write_table = backup._write_table

    def write_while_others_work(*arguments):
        with lab.sessions() as db:
            jobs.add(
                db, AnalysisJob(owner=accounts.owner(db), name="job", request={}), {blobs.INPUT: b"trials"}
            )
        return write_table(*arguments)

    monkeypatch.setattr(backup, "_write_table", write_while_others_work)
    rows = backup.write(engine(lab), tmp_path / "backup.zip")
    assert rows["jobs"] == rows["chunks"] < len(contents(lab)["jobs"])


@on_both_databases
def test_nothing_is_replaced_unasked_or_by_a_damaged_backup(lab, client, tmp_path):
    file, damaged = tmp_path / "backup.zip", tmp_path / "damaged.zip"
    client.post("/api/v1/demos/architectures")
    backup.write(engine(lab), file)
    saved = contents(lab)
    client.post("/api/v1/demos/architectures")
    current = contents(lab)
    damaged.write_bytes(file.read_bytes().replace(b"PAR1", b"PAR2", 1))
    with pytest.raises(SftlabError, match="--replace"):
        backup.restore(engine(lab), file, replace=False)
    with pytest.raises(InputError, match="damaged"):
        backup.restore(engine(lab), damaged, replace=True)
    assert contents(lab) == current
    backup.restore(engine(lab), file, replace=True)
    assert contents(lab) == saved


def test_a_mistyped_folder_gives_no_empty_backup(tmp_path):
    run = sftlab("backup", tmp_path / "backup.zip", "--data-dir", tmp_path / "mistyped")
    assert run.returncode == 2 and "no database" in run.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_database_that_a_server_is_using_is_not_replaced(lab, client, tmp_path):
    file, elsewhere = (
        tmp_path / "backup.zip",
        {"data_dir": tmp_path, "database_url": lab.settings.database_url},
    )
    backup.write(engine(lab), file)
    client.post("/api/v1/demos/architectures")
    run = sftlab("restore", file, "--replace", **elsewhere)
    assert run.returncode and "is using this database" in run.stderr
    assert client.get("/api/v1/analyses").json()["total"] == 1
    engine(lab).dispose()
    assert sftlab("restore", file, "--replace", **elsewhere).returncode == 0
    assert client.get("/api/v1/analyses").json()["total"] == 0


def test_nor_is_a_file_that_a_separate_worker_is_using(lab, tmp_path):
    backup.write(engine(lab), tmp_path / "backup.zip")
    Runner(lab.settings, lab.sessions)._tick(sweep=False)
    with pytest.raises(SftlabError, match="is using this database"):
        backup.restore(engine(lab), tmp_path / "backup.zip", replace=True)
