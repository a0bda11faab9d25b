"""The SIC that each architecture predicts from a participant's two main effects.

The four survivor functions are their mean S, two main effects M1 and M2, and the SIC. An architecture with
independent channels ties the last to the other three, which fixes the SIC's size as well as its sign.
"""

from collections.abc import Sequence

import numpy as np
from scipy import fft

from sftlab.core.cells import Array
from sftlab.core.distribution import Distribution

_GRID = 128
_RIDGE = 0.04


def _effects(t: Array, cells: Sequence[Distribution]) -> tuple[Array, Array, Array]:
    ll, lh, hl, hh = (cell.survivor(t) for cell in cells)
    return (ll + lh + hl + hh) / 4, (ll + lh - hl - hh) / 2, (ll - lh + hl - hh) / 2


def parallel(t: Array, cells: Sequence[Distribution]) -> tuple[Array, Array]:
    """Parallel OR and parallel AND, from the cells LL, LH, HL and HH; each has shape (..., T).

    A race has S_LL S_HH = S_LH S_HL, so SIC = M1 M2 / S. Exhaustive processing has the same in F, so
    SIC = -M1 M2 / (1 - S).
    """
    mean, first, second = _effects(t, cells)
    return first * second / np.maximum(mean, 1e-12), -first * second / np.maximum(1 - mean, 1e-12)


def largest(t: Array, cells: Sequence[Distribution]) -> Array:
    """2 min(M1, M2): the size that the SIC cannot pass while the four cells are in order."""
    return 2 * np.minimum(*_effects(t, cells)[1:])


def serial_and_misfit(t: Array, cells: Sequence[Distribution], start: float, end: float) -> Array:
    """The SIC minus what serial AND predicts, for draws of distributions between `start` and `end`.

    Sums of stages have f_LL * f_HH = f_LH * f_HL, where * is convolution, whatever the base time. The
    difference of the two sides, deconvolved by the mean density, is on the scale of the SIC. A ridge
    damps the frequencies that the mean density lacks, and leaves the misfit at zero when the law holds.
    """
    grid = np.linspace(start, end, _GRID + 1)
    # The law at a time needs only earlier ones, so what lies past the end is left out, not piled up there.
    survivors = np.array([cell.survivor(grid[1:]) for cell in cells], np.float32)
    masses = -np.diff(survivors, prepend=np.float32(1))
    ll, lh, hl, hh = spectra = fft.rfft(masses, 2 * _GRID)
    mean = spectra.reshape(-1, _GRID + 1).mean(axis=0)
    steps = fft.irfft((lh * hl - ll * hh) * (mean.conj() / (np.abs(mean) ** 2 + _RIDGE**2)))
    # The ridge spreads a little to before the start, which is the end of the circular transform.
    place = np.clip((t - start) / (grid[1] - grid[0]), 0, _GRID)
    signed = np.roll(np.arange(2 * _GRID) - _GRID // 2, -_GRID // 2)
    return np.asarray(steps @ (place - signed[:, None]).clip(0, 1).astype(np.float32))
