"""Connecting to SQLite or PostgreSQL, and bringing the schema up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session, sessionmaker

from sftlab.errors import SftlabError
from sftlab.settings import Settings
from sftlab.store.space import DISK_FULL, is_disk_full, release_reserve_when_full

Sessions = sessionmaker[Session]

_SCHEMA_LOCK = 0x5F71AB


def _configure_sqlite(connection: sqlite3.Connection, record: Any) -> None:
    # secure_delete overwrites what is deleted, so a deleted analysis cannot be read out of the file.
    for pragma in ("foreign_keys=ON", "secure_delete=ON", "journal_size_limit=4194304"):
        connection.execute(f"PRAGMA {pragma}")


def _url(settings: Settings) -> URL:
    return make_url(settings.database_url or URL.create("sqlite", database=str(settings.sqlite_file)))


def absent_file(settings: Settings) -> Path | None:
    """The SQLite file that connecting would make."""
    url = _url(settings)
    file = Path(url.database or "")
    return file if url.get_backend_name() == "sqlite" and not file.exists() else None


def connect(settings: Settings) -> Engine:
    url = _url(settings)
    if not settings.database_url:
        settings.private_folder()
    # Parameters are trials and password hashes, which must stay out of the log.
    common: dict[str, Any] = {"hide_parameters": True, "pool_size": 10, "max_overflow": 40}
    if url.get_backend_name() != "sqlite":
        url = url.set(drivername="postgresql+psycopg")
        return create_engine(url, pool_pre_ping=True, connect_args={"connect_timeout": 5}, **common)
    engine = create_engine(url, connect_args={"timeout": 60}, **common)
    event.listen(engine, "connect", _configure_sqlite)
    file = Path(url.database or "")
    release_reserve_when_full(engine)
    # Changing the journal mode does not wait for other connections, so first starts take turns.
    with FileLock(f"{file}.lock"):
        if not file.exists() or not file.stat().st_size:
            file.touch(mode=0o600)
            with engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA auto_vacuum=FULL")
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
    return engine


@contextmanager
def schema_change(engine: Engine) -> Iterator[Connection]:
    """A transaction that changes tables wholly or not at all, one process at a time."""
    with engine.begin() as connection:
        sqlite = engine.dialect.name == "sqlite"
        connection.exec_driver_sql(
            "BEGIN IMMEDIATE" if sqlite else f"SELECT pg_advisory_xact_lock({_SCHEMA_LOCK})"
        )
        yield connection


def migrate(connection: Connection, revision: str = "head") -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "sftlab.store:migrations")
    try:
        command.upgrade(config, revision)
    except CommandError as error:
        raise SftlabError(f"These data come from a newer sftlab; upgrade this one. ({error})") from error


def open_database(settings: Settings) -> Sessions:
    """Sessions on a database whose schema is current."""
    engine = connect(settings)
    with explained(), schema_change(engine) as connection:
        migrate(connection)
    return sessionmaker(engine, expire_on_commit=False)


@contextmanager
def explained() -> Iterator[None]:
    """For commands: a failing database or disk gives a message instead of a traceback."""
    try:
        yield
    except (DBAPIError, OSError) as error:
        raise SftlabError(
            DISK_FULL if is_disk_full(error) else f"Storage failed: {first_line(error)}"
        ) from error


@contextmanager
def session(settings: Settings) -> Iterator[Session]:
    """A session for one command, which leaves no connection open."""
    with explained(), open_database(settings)() as db:
        yield db
        engine = db.get_bind().engine
    engine.dispose()


def erase_deleted(db: Session) -> None:
    """After a commit that deleted people's data, clear the copy left in SQLite's write-ahead log."""
    engine = db.get_bind().engine
    if engine.dialect.name == "sqlite":
        with engine.connect() as connection:
            # If a backup is reading the log, or the disk is full, a later delete or restart clears it.
            for pragma in ("busy_timeout=500", "wal_checkpoint(TRUNCATE)", "busy_timeout=60000"):
                with suppress(DBAPIError):
                    connection.exec_driver_sql(f"PRAGMA {pragma}").close()


def first_line(error: Exception) -> str:
    """A database's complaint without the statement and the advice that follow it."""
    return str(error).partition("\n")[0]
