"""The largest input that is accepted."""

from sftlab.errors import InputError, Problem

UPLOAD_BYTES = 200 * 10**6
UNPACKED_BYTES = 10**9
SMALL_UNPACKED_BYTES = 30 * 10**6
PACKING = 100
"""How many times its own size an upload may unpack to, once that is more than a small amount."""
FILES = 2_000
TRIALS = 5_000_000
COLUMNS = 5_000
VALUES = 100_000_000
PARTICIPANTS = 2_000
TABLE_ROWS = 10 * PARTICIPANTS
CONDITIONS = 50
NAME_LENGTH = 200
LEVEL_LENGTH = 60

_REMEDY = "Analyse the study in parts, or leave out the files and columns that it does not need."


class LimitError(InputError):
    """Input past a limit. Nothing more is read."""


def memory_for(size: int) -> int:
    """The bytes of memory in which a binary file of this size must be read, Python's own included."""
    return min(330 * 10**6 + 200 * max(0, size - 3 * 10**6), 4 * 10**9)


def require(amount: int, limit: int, what: str, file: str | None = None, remedy: str = _REMEDY) -> None:
    """Refuse more than `limit` of `what`."""
    if amount > limit:
        size = f"{limit // 10**6:,} MB" if limit in (UPLOAD_BYTES, UNPACKED_BYTES) else f"{limit:,}"
        raise LimitError([Problem(f"The limit is {size} {what}, and this is more.", remedy, file)])
