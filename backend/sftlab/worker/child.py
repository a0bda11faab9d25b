"""A process group that can be killed whole, and that kills itself if its worker dies."""

import gc
import logging
import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib import import_module
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from typing import Any, Self

from sftlab import parallel, scratch
from sftlab.errors import SftlabError
from sftlab.store.space import DISK_FULL, is_disk_full

Send = Callable[[str, Any], None]
"""Tells the worker of `progress` (stage, share) or an `early` or `provisional` result, from any thread."""

TASKS = "sftlab.worker.tasks"
SCRATCH_PREFIX = "sftlab-job-"
_NICENESS = 5

_context = multiprocessing.get_context("forkserver")
log = logging.getLogger(__name__)


def start_fork_server() -> None:
    """Import the numerical libraries once, so that a job starts in milliseconds."""
    # Cores are divided among jobs and given to Stan; a library's own threads would take them back.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _context.set_forkserver_preload([__name__, TASKS])
    forkserver.ensure_running()


def _die_with_worker(pipe: Connection, folder: str) -> None:
    with suppress(EOFError, OSError):
        pipe.recv()
    os.killpg(0, signal.SIGTERM)
    # The fit's threads may write again before the kill below. A worker's sweep removes what they leave.
    shutil.rmtree(folder, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


def _reason(error: Exception) -> str:
    if is_disk_full(error) or is_disk_full(error.__cause__):
        return DISK_FULL
    if isinstance(error, SftlabError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The worker ran out of memory. Analyse the study in parts, or give the worker more."
    log.error("Unexpected failure", exc_info=error)
    return f"This is a fault in sftlab ({type(error).__name__}). The worker's log has the details."


def _main(pipe: Connection, folder: str, task: str, arguments: tuple[Any, ...]) -> None:
    # Not a new session: Linux shares the CPU equally between sessions, whatever their niceness.
    os.setpgid(0, 0)
    os.nice(_NICENESS)
    # A handler, unlike SIG_IGN, is not inherited: Stan stops at SIGTERM while we stay to clear up.
    signal.signal(signal.SIGTERM, lambda *_: None)
    threading.Thread(target=_die_with_worker, args=(pipe, folder), daemon=True).start()
    # Collecting the inherited objects would copy the pages that they share with the fork server.
    gc.freeze()
    gc.set_threshold(50_000)
    parallel.allow_forks()
    os.environ["TMPDIR"] = tempfile.tempdir = folder
    sending = threading.Lock()

    def send(kind: str, value: Any) -> None:
        with sending, suppress(BrokenPipeError):
            pipe.send((kind, value))

    try:
        send("result", getattr(import_module(TASKS), task)(send, *arguments))
    except Exception as error:
        send("error", _reason(error))
    # Leaving is left to the worker or to `_die_with_worker`, either of which clears up first.
    threading.Event().wait()


class Child:
    """Runs the function of `tasks` with this name. It ends by sending a `result` or an `error`."""

    def __init__(self, task: str, *arguments: Any) -> None:
        self._task, self._arguments = task, arguments

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            folder = str(stack.enter_context(scratch.folder(SCRATCH_PREFIX)))
            self._pipe, theirs = _context.Pipe()
            self._process = _context.Process(target=_main, args=(theirs, folder, self._task, self._arguments))
            with theirs:
                self._process.start()
            self._scratch = stack.pop_all()
        return self

    def receive(self, timeout: float) -> tuple[str, Any]:
        """The next message; its kind is `none` if there was none in time, and `lost` if the process died."""
        try:
            return self._pipe.recv() if self._pipe.poll(timeout) else ("none", None)
        except EOFError, OSError:
            return "lost", None

    def __exit__(self, *failure: object) -> None:
        assert self._process.pid
        # The process first, in case it has not yet made its group.
        self._process.kill()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.join()
        self._pipe.close()
        self._scratch.close()
