"""The commands that run and look after the service."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sftlab.cli.console import say
from sftlab.errors import InputError, Problem, SftlabError

if TYPE_CHECKING:
    from sftlab.settings import Settings


def _settings(arguments: argparse.Namespace) -> Settings:
    """The environment's settings, overridden by the options that were given."""
    from pydantic import ValidationError

    from sftlab.settings import PREFIX, Settings
    from sftlab.validation import sentences

    given = {name: value for name, value in vars(arguments).items() if name in Settings.model_fields}
    try:
        return Settings(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        raise InputError(
            map(Problem, sentences(error.errors(), lambda name: PREFIX + name.upper()))
        ) from None


def _settings_of_lab(arguments: argparse.Namespace, *, may_be_new: bool = False) -> Settings:
    """For commands that would otherwise make a database at a mistyped path, and seem to succeed.

    `may_be_new` allows a place that was not mistyped: the default, or a folder with nothing else in it.
    """
    from sftlab.store.database import absent_file

    settings = _settings(arguments)
    if file := absent_file(settings):
        typed = settings.model_fields_set & {"data_dir", "database_url"}
        reserved = file.parent.is_dir() and all(
            each.name.startswith((file.name, "serve.lock")) for each in file.parent.iterdir()
        )
        if not (may_be_new and (reserved or not typed)):
            raise InputError(
                f"There is no database at {file}. Name its folder with --data-dir, "
                "or start `sftlab serve` first to make one."
            )
    return settings


def _serve(arguments: argparse.Namespace) -> None:
    from sftlab import logs, supervisor

    settings = _settings(arguments)
    logs.configure("serve", settings.log_level)
    supervisor.serve(settings, browser=not arguments.no_browser, worker=not arguments.no_worker)


def _check_worker(settings: Settings) -> None:
    import socket

    from sftlab.services.upkeep import live_workers
    from sftlab.store.database import session

    with session(settings) as db:
        if not any(worker.host == socket.gethostname() for worker in live_workers(db)):
            raise SftlabError("No worker is alive on this host.")


def _worker(arguments: argparse.Namespace) -> None:
    if arguments.check:
        return _check_worker(_settings_of_lab(arguments, may_be_new=True))
    from sftlab.worker.runner import run

    return run(_settings(arguments))


def _create_token(arguments: argparse.Namespace) -> None:
    from sftlab.services import accounts, credentials
    from sftlab.store.database import session

    with session(_settings_of_lab(arguments, may_be_new=True)) as db:
        print(credentials.issue(db, accounts.owner(db), "token", arguments.name)[1])


def _reset_owner(arguments: argparse.Namespace) -> None:
    from sftlab.services import accounts, credentials
    from sftlab.store.database import session
    from sftlab.supervisor import last_address

    settings = _settings_of_lab(arguments)
    with session(settings) as db:
        print(last_address(settings) + accounts.owner_recovery_path(db))
        say(["Every browser that was signed in as the owner is signed out."])
        if credentials.tokens(db, accounts.owner(db)):
            say(["The owner's tokens still work. Revoke any that you do not know under Account."])


def _contents(rows: dict[str, int]) -> str:
    return f"members: {rows['users']}; analyses and plans: {rows['jobs']}"


def _backup(arguments: argparse.Namespace) -> None:
    from sftlab.store import backup
    from sftlab.store.database import connect, explained

    settings = _settings_of_lab(arguments)
    with explained():
        print(f"Wrote {arguments.file} ({_contents(backup.write(connect(settings), arguments.file))}).")


def _restore(arguments: argparse.Namespace) -> None:
    from sftlab.store import backup
    from sftlab.store.database import connect, explained
    from sftlab.supervisor import sole_use

    settings = _settings(arguments)
    with explained(), sole_use(settings):
        rows = backup.restore(connect(settings), arguments.file, replace=arguments.replace)
    print(f"Restored {arguments.file} ({_contents(rows)}).")


def _command(
    commands: Any, name: str, run: Callable[[argparse.Namespace], None], text: str
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=text, description=text)
    parser.add_argument("--data-dir", type=Path, metavar="DIR", help="where the service keeps its data")
    parser.set_defaults(run=run)
    return parser


def register(commands: Any) -> None:
    serve = _command(commands, "serve", _serve, "run the web application, with a worker and a private Redis")
    serve.add_argument("--host", metavar="H", help="the address to listen on (default: 127.0.0.1)")
    serve.add_argument("--port", metavar="P", type=int, help="the port (default: 8000; 0 picks a free one)")
    serve.add_argument("--no-browser", action="store_true", help="do not open a browser")
    serve.add_argument("--no-worker", action="store_true", help="leave jobs to separate workers")

    worker = _command(commands, "worker", _worker, "run jobs for a server, on this or another machine")
    worker.add_argument("--cores", metavar="N", type=int, help="cores to divide among jobs (default: all)")
    worker.add_argument("--check", action="store_true", help="only say by exit status if one is alive here")

    actions = commands.add_parser("token", help="make an API token").add_subparsers(
        required=True, metavar="create"
    )
    token = _command(actions, "create", _create_token, "print a new API token for the owner")
    token.add_argument("--name", default="Made on the command line", help="its name on the account page")

    reset = _command(
        commands, "reset-owner", _reset_owner, "end the owner's password and sessions, and print a link"
    )
    reset.add_argument("--port", metavar="P", type=int, help="the server's port, for the link")

    backup = _command(
        commands, "backup", _backup, "save accounts and analyses in one file, even while serving"
    )
    backup.add_argument("file", type=Path, metavar="FILE", help="the zip file to write")

    restore = _command(commands, "restore", _restore, "load a backup, with the server stopped")
    restore.add_argument("file", type=Path, metavar="FILE", help="a file written by `sftlab backup`")
    restore.add_argument("--replace", action="store_true", help="discard what the database holds now")
