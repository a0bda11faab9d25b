"""Pieces of sentences that every layer needs."""

from collections.abc import Iterable


def listing(items: Iterable[str], word: str = "and") -> str:
    """`a and b`, or `a, b, and c`."""
    *first, last = list(items) or [""]
    if not first:
        return last
    return f"{', '.join(first)}{',' if len(first) > 1 else ''} {word} {last}"


def shortlist(items: Iterable[str], word: str = "and", most: int = 8) -> str:
    """A listing that is cut short after `most`."""
    names = list(items)
    return listing([*names[:most], f"{len(names) - most:,} more"] if len(names) > most else names, word)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(value: str) -> str:
    return f"'{value[:60]}{'…' if len(value) > 60 else ''}'" if value else "empty"
