"""Draws kept to no more digits than they mean. Rounding adds far less to a band than the draws' own noise."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import NDArray

from sftlab.core.cells import Array

STEP = 2.0**-11
"""A log hazard to 0.05%. Multiples of it up to 16 take two bytes in a file."""

_CODES_PER_SD = 24


def rounded(draws: Array) -> Array:
    return (np.round(draws / STEP) * STEP).astype(np.float32)


@dataclass(frozen=True)
class Packed:
    """One byte for each number: a cell's draws are its `mean` (cell, K) + its `codes` @ its `axes` (cell, K,
    K).

    `codes` have the shape of the draws, (chain, draw, cell, ...). The axes are the posterior's own, so
    rounding widens it by under 0.01% in every direction, however narrow that direction is.
    """

    codes: NDArray[np.int8]
    mean: Array
    axes: Array

    @classmethod
    def of(cls, draws: Array) -> Packed:
        chains, length, cells = draws.shape[:3]
        values = draws.reshape(chains * length, cells, -1).swapaxes(0, 1).astype(float)
        mean = values.mean(axis=1)
        values -= mean[:, None]
        directions = np.linalg.eigh(values.mT @ values).eigenvectors
        scores = values @ directions
        steps = np.maximum(scores.std(axis=1) / _CODES_PER_SD, np.abs(scores).max(axis=1) / 127) + 1e-12
        codes = np.round(scores / steps[:, None]).astype(np.int8).swapaxes(0, 1).reshape(draws.shape)
        return cls(codes, mean.astype(np.float32), (steps[..., None] * directions.mT).astype(np.float32))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.codes.shape

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + self.mean.nbytes + self.axes.nbytes

    def cell(self, index: int) -> Array:
        """One cell's draws, shape (chain, draw, ...)."""
        codes = self.codes[:, :, index]
        return (self.mean[index] + codes.reshape(*codes.shape[:2], -1) @ self.axes[index]).reshape(
            codes.shape
        )


Draws = Array | Packed


def room_for(cells: int, like: Draws) -> Draws:
    """Empty draws of this kind. Filled as the fits arrive, they spare a second copy of the posterior."""
    if not isinstance(like, Packed):
        return np.empty((*like.shape[:2], cells, *like.shape[3:]), like.dtype)
    mean, axes = (np.empty((cells, *each.shape[1:]), each.dtype) for each in (like.mean, like.axes))
    return Packed(np.empty((*like.shape[:2], cells, *like.shape[3:]), np.int8), mean, axes)


def put(whole: Draws, cells: slice, part: Draws) -> None:
    if isinstance(whole, Packed):
        assert isinstance(part, Packed)
        whole.codes[:, :, cells], whole.mean[cells], whole.axes[cells] = part.codes, part.mean, part.axes
    else:
        whole[:, :, cells] = cast(Array, part)
