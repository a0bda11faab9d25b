"""Binary formats are read by another process, which is stopped if it takes too much memory.

A few bytes of such a file can ask its library for any amount, or crash it.
"""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import IO, Any, Self, cast

import psutil

from sftlab.data import limits
from sftlab.data.design import Layout
from sftlab.data.readers.formats import read_tables
from sftlab.data.readers.table import RawTable
from sftlab.errors import InputError, Problem

_WATCH_SECONDS = 0.005
_AS_CSV = "Save only the trials, as a CSV file."


class IsolatedReader:
    """The process starts with the first file, and serves the others too."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._watched: psutil.Process | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def read(self, data: bytes, layout: Layout, allowance: int) -> list[RawTable]:
        """`allowance` is the most memory that the process may have, in bytes."""
        child, watched = self._started()
        with ThreadPoolExecutor(1) as thread:
            answer = thread.submit(_exchange, child, (data, layout))
            try:
                while not wait([answer], _WATCH_SECONDS).done:
                    if watched.memory_info().rss > allowance:
                        cause = (
                            f"The limit is {allowance // 10**6:,} MB of memory for a file of this size, "
                            "and reading it takes more."
                        )
                        raise limits.LimitError([Problem(cause, _AS_CSV)])
                refusal, found = answer.result()
            except EOFError, OSError, pickle.UnpicklingError, psutil.Error:
                self._stop()
                cause = "The file is damaged, or too large for this computer's memory."
                raise InputError([Problem(cause, _AS_CSV)]) from None
            except BaseException:
                self._stop()
                raise
        if refusal:
            raise refusal(found)
        return found

    def _started(self) -> tuple[subprocess.Popen[bytes], psutil.Process]:
        if not self._child or not self._watched:
            # Not multiprocessing, which would run a user's script again unless it guards its main code.
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            )
            # It says who it is, since on Windows a virtual environment's Python is only a launcher.
            self._watched = psutil.Process(pickle.load(cast(IO[bytes], self._child.stdout)))
        return self._child, self._watched

    def _stop(self) -> None:
        if self._watched:
            with suppress(psutil.Error):
                self._watched.kill()
        if self._child:
            with suppress(OSError), self._child:
                self._child.kill()
        self._child = self._watched = None


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _exchange(child: subprocess.Popen[bytes], request: object) -> Any:
    _send(request, cast(IO[bytes], child.stdin))
    return pickle.load(cast(IO[bytes], child.stdout))


def _answer(data: bytes, layout: Layout) -> tuple[type[InputError] | None, list[RawTable] | list[Problem]]:
    try:
        return None, read_tables(data, layout)
    except InputError as error:
        return type(error), error.problems


def _serve() -> None:
    """Ends with an EOFError when the parent has gone."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    # What a library prints must not get among the answers.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    _send(os.getpid(), answers)
    while True:
        _send(_answer(*pickle.load(sys.stdin.buffer)), answers)


if __name__ == "__main__":
    _serve()
