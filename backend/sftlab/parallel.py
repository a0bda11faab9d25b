"""The same work for each participant, on several cores.

Most of it is small NumPy operations, between which threads wait for each other. So a process that sftlab
owns forks instead. A caller's process never does, since it may have threads and connections of its own.
"""

import math
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from typing import Any

from sftlab.quota import cpu_quota

_MOST_IN_A_CHUNK = 20
_LARGE_BLOCK = 16 * 2**20
_forks = _nested = False
_work: Callable[[int], Any]


def available_cores() -> int:
    """Those that this process may run on, or fewer under a CPU quota."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return math.ceil(min(allowed, cpu_quota()))


def allow_forks() -> None:
    """Windows cannot fork, and the libraries of macOS do not survive it."""
    global _forks
    _forks = sys.platform == "linux"
    # Once it has freed a block this large, glibc keeps smaller ones for reuse, and spares their page faults.
    bytes(_LARGE_BLOCK)


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _start(work: Callable[[int], Any]) -> None:
    global _work, _nested
    _work, _nested = work, True
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _inherited(place: int) -> Any:
    return _work(place)


def each[Item, Out](work: Callable[[Item], Out], items: Sequence[Item], cores: int) -> Iterator[Out]:
    """The results in order, which must be all that `work` leaves behind."""
    if _nested or (cores := min(cores, len(items))) < 2:
        yield from map(work, items)
        return

    def at(place: int) -> Out:
        return work(items[place])

    pool: Executor = (
        ProcessPoolExecutor(cores, multiprocessing.get_context("fork"), partial(_start, at))
        if _forks
        else ThreadPoolExecutor(cores)
    )
    chunk = min(1 + len(items) // (10 * cores), _MOST_IN_A_CHUNK)
    try:
        yield from pool.map(_inherited if _forks else at, range(len(items)), chunksize=chunk)
    except BrokenExecutor as error:
        raise MemoryError("A process of the analysis was killed.") from error
    finally:
        pool.shutdown(cancel_futures=True)
