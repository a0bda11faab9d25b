"""The CPU time that a container or a service is allowed, which its count of cores does not show."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

_FILES = (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])
"""Where versions 2 and 1 of Linux's control groups keep a quota and its period."""


def _groups(root: Path) -> Iterator[Path]:
    """This process's groups and all above them. Inside a container only the top one may be visible."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text(errors="replace").splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                own = PurePosixPath(path.lstrip("/"))
                yield from (root / "sys/fs/cgroup" / controllers / each for each in (own, *own.parents))


def cpu_quota(root: Path = Path("/")) -> float:
    """In cores. It is infinite where there is none, as on any system but Linux."""
    least = math.inf
    for group in _groups(root):
        for names in _FILES:
            # No quota is written as "max" or as -1.
            with suppress(OSError, ValueError):
                quota, period = map(int, " ".join((group / name).read_text() for name in names).split())
                least = min(least, quota / period) if quota > 0 else least
    return least
