"""Files that repeat another: a second copy, or a partial save of the same sitting."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from sftlab.data.rows import Column, Mask

RUN = 8
"""Single trials can be equal by chance; this many in the same order cannot, unless they are all alike."""

_MIX = np.uint64(0x9E3779B97F4A7C15)


def fingerprints(columns: Sequence[pa.Array], rows: int) -> np.ndarray:
    """Equal for equal rows. Made from the order in which values first occur, so it reveals none of them."""
    prints = np.zeros(rows, np.uint64)
    for column in columns:
        prints = _mixed(prints, Column.of(column).codes.astype(np.uint64))
    return prints


def find_copies(rows: np.ndarray, sizes: Sequence[int]) -> tuple[Mask, dict[int, int]]:
    """The rows with which a table starts that are also a run in a longer or earlier table, and that table.

    `rows` has the fingerprints of all the tables, end to end.
    """
    copy = np.zeros(len(rows), bool)
    originals: dict[int, int] = {}
    if np.count_nonzero(sizes) < 2 or len(rows) < 2 * RUN:
        return copy, originals
    runs = np.zeros(len(rows) - RUN + 1, np.uint64)
    for offset in range(RUN):
        runs = _mixed(runs, rows[offset : offset + len(runs)])

    ends = np.cumsum(sizes)
    starts = {p: end - size for p, (end, size) in enumerate(zip(ends, sizes, strict=True)) if size >= RUN}
    starts = {p: start for p, start in starts.items() if len(set(rows[start : start + RUN])) > RUN // 2}
    places: dict[int, list[int]] = {}
    for place in np.flatnonzero(np.isin(runs, runs[list(starts.values())])).tolist():
        places.setdefault(int(runs[place]), []).append(place)
    for part, start in starts.items():
        longest = 0
        for place in places[int(runs[start])]:
            other = int(np.searchsorted(ends, place, side="right"))
            is_prior = (sizes[other], -other) > (sizes[part], -part)
            if other == part or (place == starts.get(other) and not is_prior):
                continue
            length = min(int(sizes[part]), int(ends[other] - place))
            same = rows[start : start + length] == rows[place : place + length]
            length = length if same.all() else int(same.argmin())
            if length >= RUN and length > longest:
                longest, originals[part] = length, other
            if longest == sizes[part]:
                break
        copy[start : start + longest] = True
    return copy, originals


def _mixed(state: np.ndarray, values: np.ndarray) -> np.ndarray:
    state = (state + values + np.uint64(1)) * _MIX
    return state ^ (state >> np.uint64(29))
