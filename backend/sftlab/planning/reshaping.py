"""A pilot's fitted distributions, and the changes that turn them into a person whose truth is known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

from sftlab.core import signatures
from sftlab.core.architectures import Architecture
from sftlab.core.cells import ORDERINGS, SIC_CELLS, Array, Cell, Cells
from sftlab.core.distribution import Distribution
from sftlab.core.functionals import sic
from sftlab.core.simulation.processes import Process
from sftlab.core.support import quantile_times, trusted_range

SHARES = ndtr(np.linspace(-4, 4, 321))

_LAWS: dict[Architecture, tuple[float, float, float]] = {
    "serial_or": (0, 0, 0),
    "serial_and": (0, 0, 1),
    "parallel_or": (1, -0.2, 0),
    "parallel_and": (0, 1, 0),
    "coactive": (1.1, 0.75, 0),
}
"""Each SIC as multiples of the exact parallel OR, parallel AND and serial AND curves.

Base time lifts a race's early SIC. Coactive systems have no exact law; diffusions and counters follow the
race late and dip early.
"""

_POINTS = ndtr(np.linspace(-1.6, 1.6, 9))
_STEPS, _PACE, _LEAST_SLOPE = 40, 0.4, 0.3
_SIGNS = np.array([1.0, -1, -1, 1])[:, None]


@dataclass(frozen=True, eq=False)
class Tabulated(Process):
    """A distribution function that runs straight between its values `shares` at ascending `times`."""

    times: Array
    shares: Array

    def tails(self, t: Array) -> tuple[Array, Array]:
        cdf = np.interp(t, self.times, self.shares).clip(1e-9, 1 - 1e-9)
        return cdf, 1 - cdf

    def quantiles(self, shares: Array = SHARES) -> Array:
        """What the table leaves unfinished ends at its last time."""
        return np.interp(shares, self.shares, self.times)

    def sample(self, n: int, rng: Generator) -> Array:
        return self.quantiles(rng.random(n))


Tables = Mapping[Cell, Tabulated]


def with_salience(cells: Tables, factor: float) -> dict[Cell, Tabulated]:
    """Each quantile of a cell with a low salience moves `factor` times as far from that of the high one."""
    changed = dict(cells)
    for cell, own in cells.items():
        if 1 in cell and (high := cells.get(tuple(2 if level == 1 else level for level in cell))):
            low = own.quantiles()
            changed[cell] = Tabulated(np.sort(low + (factor - 1) * (low - high.quantiles())), SHARES)
    return changed


def _law(architecture: Architecture, t: Array, four: Sequence[Distribution], span: Array) -> Array:
    race, exhaustive, summed = _LAWS[architecture]
    if summed:
        return np.asarray(
            sic(t, *four) - signatures.serial_and_misfit(t, four, *span) * (span[0] < t) * (t < span[1])
        )
    return np.tensordot([race, exhaustive], signatures.parallel(t, four), 1)


def _misfit(architecture: Architecture, t: Array, cdf: Array, span: Array, real: Array | float = 0) -> Array:
    """The SIC of four distribution functions, less the architecture's prediction and a `real` departure.

    No SIC is asked for that cells in order could not give.
    """
    four = [Tabulated(t, each) for each in cdf]
    own, largest = sic(t, *four), signatures.largest(t, four).clip(0)
    law = _law(architecture, t, four, span)
    return own - np.clip(law + real, -largest, largest)


def _in_order(cdf: Array, share: Array) -> Array:
    """Ascending distribution functions, of which a pair that is out of order meets halfway."""
    from scipy.optimize import isotonic_regression

    cdf = cdf.copy()
    for pair in ORDERINGS * 3:
        faster, slower = map(SIC_CELLS.index, pair)
        excess = (cdf[slower] * share[slower] - cdf[faster] * share[faster]).clip(0) / 2
        cdf[faster] += excess
        cdf[slower] -= excess
    return np.array([isotonic_regression(each).x for each in cdf]).clip(0, 1)


def beyond_noise(ratio: float, df: float) -> float:
    """The factor that leaves departures the size they would have without noise.

    `ratio` is their mean square over that of noise alone. Unless it is two SDs above 1, nothing is left.
    """
    return float(np.sqrt(1 - 1 / ratio)) if ratio > 1 + 2 * np.sqrt(2 / df) else 0.0


def misfit_draws(architecture: Architecture, cells: Cells, drawn: Mapping[Cell, Distribution]) -> Array:
    """The posterior SIC less the architecture's prediction, at nine quantiles of the RTs."""
    samples, four = [cells[cell] for cell in SIC_CELLS], [drawn[cell] for cell in SIC_CELLS]
    t = quantile_times(samples, _POINTS)
    return np.asarray(sic(t, *four) - _law(architecture, t, four, np.array(trusted_range(samples))))


def real_part(misfits: Sequence[Array]) -> float:
    """The part of these people's `misfit_draws` that is `beyond_noise`."""
    squares = noise = variance = 0.0
    for draws in misfits:
        misfit, covariance = draws.mean(axis=0), np.cov(draws.T)
        squares += misfit @ misfit
        noise += float(covariance.trace())
        variance += 2 * (covariance**2).sum()
    return beyond_noise(squares / noise, 2 * noise**2 / variance) if misfits else 0.0


def obeying(
    architecture: Architecture, cells: Tables, seen: Tables, kept: float = 0
) -> dict[Cell, Tabulated]:
    """The nearest cells that are in order and have the architecture's SIC. Only the four of the SIC change.

    A fitted SIC is the true one plus the pilot's noise, which a larger study would take for a real misfit.
    So only the part `kept` of the misfit stays. Damped Newton steps remove the rest, with distance measured
    against each cell's sampling variance, F (1 - F). The law is for the distributions that are judged, which
    have the share `seen` of F once errors are counted.
    """
    quantiles = np.array([cells[cell].quantiles() for cell in SIC_CELLS])
    low, high = quantiles[:, SHARES > 0.01].min(), quantiles[:, SHARES < 0.97].max()
    span = np.array([max(low - 0.2 * (high - low), 0), min(2 * high - low, quantiles.max())])
    t = np.unique([*quantiles[:, ::8].ravel(), *np.linspace(span[0], span[1], 200)])
    cdf, share = (np.array([each[cell].tails(t)[0] for cell in SIC_CELLS]) for each in (cells, seen))
    cdf = _in_order(cdf, share)
    real = kept * _misfit(architecture, t, cdf * share, span)

    def misfit(cdf: Array) -> Array:
        return _misfit(architecture, t, cdf * share, span, real)

    for _ in range(_STEPS):
        now, variance = misfit(cdf), cdf * (1 - cdf) + 1e-9
        slope: Array = -_SIGNS
        # The law of serial AND ties each time to all the earlier ones, and has no slope at one alone.
        if architecture != "serial_and":
            nudge = np.where(cdf < 0.5, 1e-6, -1e-6)
            slope = np.array([misfit(cdf + nudge * own[:, None]) - now for own in np.eye(len(cdf))]) / nudge
        step = now * slope * variance / ((slope**2 + _LEAST_SLOPE**2) * variance).sum(axis=0)
        cdf = _in_order(cdf - _PACE * step, share)
    return {**cells, **{cell: Tabulated(t, each) for cell, each in zip(SIC_CELLS, cdf, strict=True)}}
