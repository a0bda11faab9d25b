"""Temporary folders that are cleared away even if their process is killed."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


@contextmanager
def _held(folder: Path, how: int) -> Iterator[None]:
    """The system lets go of this lock when its process dies, which is how a folder shows as abandoned."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def folder(prefix: str, parent: str | None = None) -> Iterator[Path]:
    """A new folder in `parent`, by default the system's temporary one, which `sweep` leaves alone."""
    while True:
        made = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
        with ExitStack() as stack:
            with suppress(FileNotFoundError):
                stack.enter_context(_held(made, fcntl.LOCK_EX))
            # Another process may have swept it in the instant before it was locked.
            if made.exists():
                stack.callback(shutil.rmtree, made, ignore_errors=True)
                yield made
                return


def sweep(prefix: str, parent: str | None = None) -> None:
    """Remove the folders with this prefix whose processes are gone."""
    for found in Path(parent or tempfile.gettempdir()).glob(f"{prefix}*"):
        with suppress(OSError), _held(found, fcntl.LOCK_EX | fcntl.LOCK_NB):
            shutil.rmtree(found, ignore_errors=True)
