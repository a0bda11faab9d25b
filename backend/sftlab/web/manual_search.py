"""Search of the manual's sections, by SQLite's full-text index."""

import re
import sqlite3
from contextlib import closing
from functools import cache
from typing import NamedTuple

from sftlab.web import manual

_MOST_HITS, _MOST_WORDS = 20, 12
_MARK = "\x02"
_BEST = """
    SELECT name, anchor, heading, snippet(passages, 3, :mark, :mark, '…', 30) FROM passages
    WHERE passages MATCH :words ORDER BY bm25(passages, 0, 0, 8, 1) LIMIT :most
"""


class Hit(NamedTuple):
    place: str
    page: str
    heading: str
    excerpt: list[str]
    """Every second piece is a word that was asked for."""


@cache
def _index() -> bytes:
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute(
            "CREATE VIRTUAL TABLE passages"
            " USING fts5(name UNINDEXED, anchor UNINDEXED, heading, text, tokenize=porter)"
        )
        index.executemany(
            "INSERT INTO passages VALUES (?, ?, ?, ?)",
            (
                (name, heading.anchor, heading.text, text)
                for name in manual.sources()
                for heading, text in manual.passages(name)
            ),
        )
        index.commit()
        return index.serialize()


def search(query: str) -> list[Hit]:
    """The sections that have every word, in any of its forms, with the best first."""
    words = " ".join(f'"{word}"' for word in re.findall(r"\w+", query)[:_MOST_WORDS])
    with closing(sqlite3.connect(":memory:")) as index:
        index.deserialize(_index())
        return [
            Hit(f"{name}#{anchor}", manual.passages(name)[0][0].text, heading, excerpt.split(_MARK))
            for name, anchor, heading, excerpt in index.execute(
                _BEST, {"mark": _MARK, "words": words or '""', "most": _MOST_HITS}
            )
        ]
