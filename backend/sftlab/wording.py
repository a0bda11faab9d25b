"""Pieces of sentences that every layer needs."""

from collections.abc import Iterable
from itertools import groupby
from typing import SupportsInt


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


def spans(numbers: Iterable[int], most: int = 6) -> str:
    """Rising numbers as `2, 5 to 9, and 12`, cut short after `most` runs."""
    found: list[str] = []
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        if len(found) == most:
            return listing([*found, "later ones"])
        first, *rest = (number for _, number in pairs)
        found.append(f"{first} to {rest[-1]}" if rest else str(first))
    return listing(found)


def counted(number: SupportsInt, noun: str) -> str:
    return f"{int(number):,} {noun}{'' if number == 1 else 's'}"


def quoted(value: str) -> str:
    return f"'{value[:60]}{'…' if len(value) > 60 else ''}'" if value else "empty"
