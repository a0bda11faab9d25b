"""The terms of a crossed design, and F tests of them on one participant's trials."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache, reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert
from scipy.special import fdtrc

from sftlab.core.cells import Array


class FTest(NamedTuple):
    """`explained` is the partial eta squared, where unequal spreads keep it from following from the rest."""

    f: float
    df: float
    error_df: float
    p_value: float
    explained: float | None = None

    @property
    def partial_eta_squared(self) -> float:
        return self.explained or self.f * self.df / (self.f * self.df + self.error_df)


@cache
def coding(levels: int) -> Array:
    """Orthogonal contrasts, shape (levels, levels - 1), each with mean 0 and variance 1."""
    return helmert(levels).T * np.sqrt(levels)


def terms_of[Factor](factors: Sequence[Factor]) -> Iterator[tuple[Factor, ...]]:
    """The grand mean, the main effects, then the interactions."""
    for order in range(len(factors) + 1):
        yield from combinations(factors, order)


def contrasts(sizes: Sequence[int], term: Collection[int]) -> Array:
    """Shape (cells, df), for the factors at the places in `term`. The last factor's levels change fastest."""
    parts = (coding(size) if i in term else np.ones((size, 1)) for i, size in enumerate(sizes))
    return reduce(np.kron, [np.ones((1, 1)), *parts])


def f_tests(cells: Sequence[Array], sizes: Sequence[int]) -> dict[tuple[int, ...], FTest]:
    """Type III tests of each term, from the values in each cell.

    F is NaN if they do not vary within cells.
    """
    counts, means = np.array([(len(cell), cell.mean()) for cell in cells]).T
    df = float(counts.sum() - len(cells))
    squares = sum(((cell - mean) ** 2).sum() for cell, mean in zip(cells, means, strict=True))
    found = {}
    for term in list(terms_of(range(len(sizes))))[1:]:
        matrix = contrasts(sizes, term)
        effect = means @ matrix
        explained = effect @ np.linalg.solve(matrix.T / counts @ matrix, effect) / len(effect)
        f = float(explained * df / squares) if squares > 0 else np.nan
        found[term] = FTest(f, len(effect), df, float(fdtrc(len(effect), df, f)))
    return found


def holm(p_values: Array) -> Array:
    """Holm's (1979) correction over those that are not NaN."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    corrected = np.full(len(p_values), np.nan)
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected
