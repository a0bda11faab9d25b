"""A backup is a zip of every table's rows, read at one instant. It restores into SQLite or PostgreSQL."""

import json
import os
import tempfile
import time
import zipfile
import zlib
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, DateTime, Engine, LargeBinary, MetaData, Table, func, inspect, select, text

from sftlab.errors import InputError, SftlabError
from sftlab.store.database import migrate, schema_change
from sftlab.store.models import Base, Worker, now
from sftlab.version import __version__

FORMAT = 1
_MANIFEST, _REVISION = "backup.json", "alembic_version"
# Drafts hold raw files, with names and dates that were never meant to be kept.
_LEFT_OUT = {_REVISION, "drafts", "draft_files", "sign_in_attempts", "workers"}
_OTHER_CONNECTIONS = text(
    "SELECT count(*) FROM pg_stat_activity "
    "WHERE datname = current_database() AND pid <> pg_backend_pid() AND usename IS NOT NULL"
)


def _schema(connection: Connection) -> MetaData:
    """Our tables as the database has them, which for an old backup is not as the models do."""
    schema = MetaData()
    schema.reflect(connection, only=lambda name, _: name == _REVISION or name in Base.metadata.tables)
    return schema


def _kept(schema: MetaData) -> list[Table]:
    return [table for table in schema.sorted_tables if table.name not in _LEFT_OUT]


def _write_table(connection: Connection, table: Table, archive: zipfile.ZipFile) -> int:
    lines = []
    rows = connection.execute(select(table), execution_options={"yield_per": 4}).mappings()
    for number, row in enumerate(rows):
        values = dict(row)
        for name, value in row.items():
            if isinstance(value, bytes):
                values[name] = f"{table.name}/{number}.{name}"
                archive.writestr(values[name], value)
        lines.append(json.dumps(values, default=datetime.isoformat) + "\n")
    archive.writestr(f"{table.name}.jsonl", "".join(lines), zipfile.ZIP_DEFLATED)
    return len(lines)


def write(engine: Engine, file: Path) -> dict[str, int]:
    """Safe while the service runs. The file appears only when it is whole. Returns each table's rows."""
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".sftlab-backup-") as folder:
        partial = Path(folder, file.name)
        partial.touch(mode=0o600)
        with engine.connect() as connection, zipfile.ZipFile(partial, "w") as archive:
            sqlite = engine.dialect.name == "sqlite"
            connection.exec_driver_sql(
                "BEGIN" if sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            )
            schema = _schema(connection)
            rows = {table.name: _write_table(connection, table, archive) for table in _kept(schema)}
            manifest = {
                "format": FORMAT,
                "sftlab": __version__,
                "created": now().isoformat(),
                "revision": connection.scalar(select(schema.tables[_REVISION])),
                "rows": rows,
            }
            archive.writestr(_MANIFEST, json.dumps(manifest, indent=2))
        with partial.open("rb+") as written:
            os.fsync(written)
        partial.replace(file)
    return rows


def _read_table(connection: Connection, table: Table, archive: zipfile.ZipFile) -> int:
    lines = archive.read(f"{table.name}.jsonl").splitlines()
    for line in lines:
        values: dict[str, Any] = json.loads(line)
        for column in table.columns:
            if values[column.name] is None:
                continue
            if isinstance(column.type, LargeBinary):
                values[column.name] = archive.read(values[column.name])
            elif isinstance(column.type, DateTime):
                values[column.name] = datetime.fromisoformat(values[column.name])
        connection.execute(table.insert(), values)
    return len(lines)


def _in_use(engine: Engine) -> bool:
    """A running server or worker keeps connections open, and a worker also shows a sign of life."""
    with engine.connect() as connection:
        if engine.dialect.name == "postgresql" and connection.scalar(_OTHER_CONNECTIONS):
            return True
        alive = select(func.count()).where(Worker.lease > now())
        return inspect(connection).has_table(Worker.__tablename__) and bool(connection.scalar(alive))


def _require_sole_use(engine: Engine) -> None:
    engine.dispose()
    # PostgreSQL lists a connection for a moment after it has been closed.
    for pause in (0, 0.1, 0.4, 1.5):
        time.sleep(pause)
        if not _in_use(engine):
            return
    raise SftlabError(
        "A server, a worker or another program is using this database, so nothing was changed. "
        "Stop them on every machine, wait half a minute, and restore again."
    )


def _clear(connection: Connection, replace: bool) -> None:
    schema = _schema(connection)
    users = schema.tables.get("users")
    if users is not None and not replace and connection.scalar(select(func.count()).select_from(users)):
        raise SftlabError("This database holds a lab. Restore into a new one, or discard it with --replace.")
    schema.drop_all(connection)


def restore(engine: Engine, file: Path, *, replace: bool) -> dict[str, int]:
    """All in one transaction, so a damaged backup changes nothing. An old one is migrated after loading."""
    _require_sole_use(engine)
    try:
        with zipfile.ZipFile(file) as archive, schema_change(engine) as connection:
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] != FORMAT:
                raise SftlabError(f"This backup was made by sftlab {manifest['sftlab']}; upgrade this one.")
            _clear(connection, replace)
            migrate(connection, manifest["revision"])
            rows = {
                table.name: _read_table(connection, table, archive) for table in _kept(_schema(connection))
            }
            migrate(connection)
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError) as error:
        raise InputError(
            f"{file} is damaged or is not an sftlab backup ({error}). Nothing was changed."
        ) from error
    return rows
