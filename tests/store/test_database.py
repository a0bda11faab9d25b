import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from sftlab.cli import main
from sftlab.errors import SftlabError
from sftlab.store.database import open_database
from sftlab.store.models import Base
from tests.fixtures import on_both_databases
from tests.harness import sftlab


@on_both_databases
def test_the_migrations_make_the_models_tables(lab):
    with lab.sessions() as db:
        assert compare_metadata(MigrationContext.configure(db.connection()), Base.metadata) == []


@on_both_databases
def test_a_newer_database_is_refused(lab):
    with lab.sessions.begin() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SftlabError, match="newer sftlab"):
        open_database(lab.settings)


@pytest.mark.slow
@on_both_databases
def test_commands_may_race_to_make_the_database(tmp_path, database_url):
    def token(_):
        return sftlab("token", "create", "--data-dir", tmp_path, database_url=database_url)

    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(token, range(3)))
    assert [(run.returncode, run.stderr, len(run.stdout.split())) for run in runs] == [(0, "", 1)] * 3


def test_only_the_user_can_read_the_data(lab):
    paths = lab.settings.data_dir, lab.settings.sqlite_file
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700, 0o600]


@pytest.mark.parametrize("command", ["token create", "reset-owner", "worker --check"])
def test_no_database_is_made_at_a_mistyped_path(tmp_path, command, capsys):
    (own := tmp_path / "trials.csv").touch()
    for folder in (tmp_path / "mistyped", tmp_path):
        assert main([*command.split(), "--data-dir", str(folder)]) == 2
        assert "There is no database" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [own]
