"""How an architecture makes one decision of two independent channels' decisions.

A channel is its masses over outcomes and times, shape (..., rows, outcomes, steps). The last outcome leaves
the response open and the others settle it. The first channel may have many rows, and the second has one.
Every composition is affine in each channel, so a row of masses plus their slopes gives exact slopes.
"""

import numpy as np

from sftlab.core.cells import Array
from sftlab.models.process.grid import Grid


def _split(masses: Array) -> tuple[Array, Array]:
    return masses[..., :-1, :], masses[..., -1:, :]


def _total(masses: Array) -> Array:
    return masses if masses.shape[-2] == 1 else masses.sum(axis=-2, keepdims=True)


def _sooner(masses: Array) -> Array:
    """The chance of finishing before something that finishes in each step. Ties are shared."""
    return np.cumsum(masses, axis=-1) - masses / 2


def _later(a: Array, b: Array) -> Array:
    return a * _sooner(b) + b * _sooner(a)


def parallel(a: Array, b: Array, self_terminating: bool) -> Array:
    (settles_a, open_a), (settles_b, open_b) = _split(a), _split(b)
    both_open = _later(open_a, open_b)
    if self_terminating:
        settled = settles_a * (1 - _sooner(_total(settles_b))) + settles_b * (1 - _sooner(_total(settles_a)))
    else:
        settled = _later(_total(a), _total(b)) - both_open
    return np.concatenate([settled, both_open], axis=-2)


def serial(a: Array, b: Array, self_terminating: bool, grid: Grid) -> tuple[Array, Array]:
    """The decision if `a` goes first, and if `b` does."""
    (settles_a, open_a), (settles_b, _) = _split(a), _split(b)
    adding = grid.adding(b[..., 0, :, :])
    plus_open = (a.reshape(*a.shape[:-3], -1, grid.steps) @ adding[..., -1, :, :]).reshape(a.shape)
    after_open, both_open = _split(plus_open)
    before = open_a if self_terminating else _total(a)
    plus_settling = (before.swapaxes(-3, -2) @ adding[..., :-1, :, :]).swapaxes(-3, -2)
    if not self_terminating:
        either = np.concatenate([plus_settling + after_open, both_open], axis=-2)
        return either, either
    return (
        np.concatenate([settles_a + plus_settling, both_open], axis=-2),
        np.concatenate([settles_b + after_open, both_open], axis=-2),
    )
