"""`sftlab serve`: start the web process, a worker and a private Redis, and keep them running."""

import ctypes
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from filelock import FileLock, Timeout

from sftlab import scratch
from sftlab.errors import SftlabError
from sftlab.models.stan import toolchain
from sftlab.settings import Settings

_PR_SET_PDEATHSIG = 1
_ADDRESS = "serve.lock.address"
_STOP_SECONDS = 8
# Not under TMPDIR or the data folder: a socket's path must stay under 108 bytes.
_REDIS_FOLDER = ("sftlab-redis-", "/tmp")

log = logging.getLogger(__name__)


def _stop_with_parent() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


@dataclass
class Supervised:
    """A child that is started again when it dies, ever more slowly if it keeps dying at once."""

    name: str
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    sockets: tuple[int, ...] = ()
    process: subprocess.Popen[bytes] | None = None
    due: float = 0.0
    pause: float = 0.0

    def keep_running(self) -> None:
        if self.process and self.process.poll() is not None:
            brief = time.monotonic() - self.due < 10
            self.pause = min(30, 2 * self.pause + 0.25) if brief else 0
            log.warning("The %s process ended (status %d); restarting it", self.name, self.process.returncode)
            self.process, self.due = None, time.monotonic() + self.pause
        if self.process is None and time.monotonic() >= self.due:
            self.due = time.monotonic()
            # In a group of its own, so that Ctrl-C reaches only us and children stop in order.
            self.process = subprocess.Popen(
                self.command,
                env=os.environ | self.environment,
                stdin=subprocess.DEVNULL,
                pass_fds=self.sockets,
                process_group=0,
                preexec_fn=_stop_with_parent if sys.platform == "linux" else None,
            )


def _stop(children: list[Supervised]) -> None:
    processes = [child.process for child in children if child.process]
    for process in processes:
        process.terminate()
    for process in processes:
        try:
            process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


@contextmanager
def sole_use(settings: Settings) -> Iterator[None]:
    """Hold the data folder against a second server, or a restore."""
    lock = FileLock(settings.private_folder() / "serve.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise SftlabError(f"sftlab is already serving {settings.data_dir}. Stop it first.") from None
    try:
        yield
    finally:
        lock.release()


def last_address(settings: Settings) -> str:
    """Where this data folder is served or last was, unless the settings say where."""
    file = settings.data_dir / _ADDRESS
    stated = settings.model_fields_set & {"port", "public_url"}
    return settings.address if stated or not file.is_file() else file.read_text("utf-8")


def _listen(settings: Settings) -> socket.socket:
    """We hold the socket, so that requests wait, instead of failing, while the web process starts."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=1024)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise SftlabError(
            f"Cannot listen on {settings.host}, port {settings.port}: {cause}. Choose another with --port."
        ) from error


def _redis(path: str) -> Supervised:
    options = {"port": "0", "unixsocket": path, "unixsocketperm": "600", "save": "", "loglevel": "warning"}
    options |= {"dir": os.path.dirname(path), "logfile": "redis.log"}  # noqa: PTH120
    arguments = [word for name, value in options.items() for word in (f"--{name}", value)]
    return Supervised("Redis", [toolchain.redis_server(), *arguments])


def _way_in(settings: Settings) -> tuple[str, bool]:
    """The address to open, and whether it is a one-time link, as it is until the owner sets a password."""
    from sftlab.services import accounts
    from sftlab.store.database import session

    with session(settings) as db:
        owner = accounts.owner(db)
        if owner.has_password:
            return settings.address, False
        return settings.address + accounts.entry_path(db, owner), True


def _announce(settings: Settings, browser: bool) -> None:
    link, one_time = _way_in(settings)
    if one_time:
        print(f"\nOpen this one-time link to sign in as the owner:\n\n    {link}\n")
    print(
        f"sftlab is at {settings.address} and keeps its data in {settings.data_dir}. Ctrl-C stops it.",
        flush=True,
    )
    # With no display, Python would start a text browser in this terminal and use up the link.
    graphical = sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if browser and graphical:
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()


def serve(settings: Settings, *, browser: bool, worker: bool) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    with ExitStack() as stack:
        stack.enter_context(sole_use(settings))
        listener = stack.enter_context(_listen(settings))
        changes: dict[str, object] = {"port": listener.getsockname()[1]}
        redis_socket = None
        if worker and not settings.broker_url:
            scratch.sweep(*_REDIS_FOLDER)
            folder = stack.enter_context(scratch.folder(*_REDIS_FOLDER))
            redis_socket = f"{folder}/redis.sock"
            changes["broker_url"] = f"redis+socket://{redis_socket}"
        settings = settings.model_copy(update=changes)
        (settings.data_dir / _ADDRESS).write_text(settings.address, "utf-8")
        python, environment = [sys.executable, "-P", "-m"], settings.environment()
        descriptor = listener.fileno()
        children = [Supervised("web", [*python, "sftlab.web", str(descriptor)], environment, (descriptor,))]
        redis: list[Supervised] = []
        stack.callback(_stop, redis)
        stack.callback(_stop, children)
        try:
            children[0].keep_running()
            if redis_socket:
                redis.append(_redis(redis_socket))
            if worker:
                children.append(Supervised("worker", [*python, "sftlab.worker"], environment))
            for child in redis + children:
                child.keep_running()
            _announce(settings, browser)
            while True:
                time.sleep(0.2)
                for child in redis + children:
                    child.keep_running()
        except KeyboardInterrupt:
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, signal.SIG_IGN)
            log.info("Stopping")
