"""Runs of neighbouring trials, which keep a cost from growing with their number."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

_POINTS = 80


@lru_cache(maxsize=1024)
def block_starts(n: int) -> NDArray[np.intp]:
    """Starts of runs of ranks that stand in for n trials: single trials in the tails, many in the middle."""
    reach = -ndtri(0.5 / n)
    return np.unique((n * ndtr(np.linspace(-reach, reach, _POINTS))).astype(int))
