"""The race model by percentiles, as Ulrich, Miller and Schröter (2007) compute them."""

from collections.abc import Sequence

import numpy as np

from sftlab.core.cells import Array

SHARES = np.arange(5, 100, 10) / 100


def _polygon(parts: Sequence[Array]) -> tuple[Array, Array]:
    """The corners of G: each distinct RT at the middle of its step. Every part has the same weight."""
    times, place = np.unique(np.concatenate(parts), return_inverse=True)
    steps = np.bincount(place, np.concatenate([np.full(len(rt), 1 / len(rt) / len(parts)) for rt in parts]))
    return times, steps.cumsum() - steps / 2


def _inverse(polygons: Sequence[tuple[Array, Array]]) -> Array:
    """Where their sum reaches each of `SHARES`. Each is 0 before its first RT and 1 after its last."""
    corners = np.unique(np.concatenate([times for times, _ in polygons]))
    t = np.sort(np.concatenate([corners, np.nextafter(corners, -np.inf), np.nextafter(corners, np.inf)]))
    return np.interp(SHARES, np.sum([np.interp(t, *each, left=0, right=1) for each in polygons], axis=0), t)


def percentiles(both: Sequence[Array], *singles: Sequence[Array]) -> Array:
    """From their cells' RTs: a row for each single target, then for both, then for Miller's bound."""
    alone = list(map(_polygon, singles))
    return np.array([*(_inverse([each]) for each in (*alone, _polygon(both))), _inverse(alone)])
