"""The parametric shape on which a cell's smooth hazard is centred."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import boxcox, log_ndtr, ndtr

from sftlab.core.blocks import block_starts
from sftlab.core.cells import Array
from sftlab.core.distribution import Distribution

_GAPS = np.geomspace(0.1, 10, 24)
_POWERS = np.array([0, 1 / 3])
_STRAY_TRIALS = 0.25
_ROOT_TWO_PI = np.sqrt(2 * np.pi)


def _stray_density(t: Array, median: float) -> Array:
    return median / (t + median) ** 2


@dataclass(frozen=True)
class Centre(Distribution):
    """Responses for which the Box-Cox transform of t - `shift` is normal, mixed with `stray` ones.

    A `power` of 0 gives a shifted log-normal, and 1/3 is close to a shifted gamma. Strays (anticipations
    and lapses) have F = t / (t + `median`), which is so broad that no trial can bend the main shape.
    A share `never` gives no response at all, which lets a centre end on the plateau that timeouts can leave.
    """

    shift: float
    power: float
    mean: float
    sd: float
    stray: float
    median: float
    never: float = 0.0

    def _z(self, t: Array | float) -> Array:
        return (boxcox(np.maximum(t - self.shift, 1e-300), self.power) - self.mean) / self.sd

    def cumulative_hazard(self, t: Array) -> Array:
        t = np.maximum(t, 0)
        z, start = self._z(t), self._z(0.0)
        main = (1 - self.stray) / ndtr(-start)
        cdf = main * (ndtr(z) - ndtr(start)) + self.stray * t / (t + self.median)
        survivor = main * ndtr(-z) + self.stray * self.median / (t + self.median)
        cdf, survivor = (1 - self.never) * cdf, self.never + (1 - self.never) * survivor
        return np.where(cdf < 0.5, -np.log1p(-np.minimum(cdf, 0.5)), -np.log(survivor))

    def hazard(self, t: Array) -> Array:
        slope = np.maximum(t - self.shift, 1e-12) ** (self.power - 1) * (t > self.shift)
        main = np.exp(-0.5 * self._z(t) ** 2) * slope / (self.sd * _ROOT_TWO_PI * ndtr(-self._z(0.0)))
        density = (1 - self.stray) * main + self.stray * _stray_density(t, self.median)
        return (1 - self.never) * density / self.survivor(t)


def _condensed(times: Array) -> tuple[Array, NDArray[np.intp]]:
    """The middle of each block of ascending times, and its size."""
    starts = block_starts(len(times)) if len(times) else np.zeros(0, np.intp)
    weight = np.diff(starts, append=len(times))
    return (times[starts + weight // 2] + times[starts + (weight - 1) // 2]) / 2, weight


def fit_centre(rt: Array, censored: Array | None = None) -> Centre:
    """Maximum likelihood for ascending RTs and censored times, by EM at a grid of shifts and powers."""
    t, weight = _condensed(rt)
    limit, outlasting = _condensed(rt[:0] if censored is None else censored)
    n = len(rt) + outlasting.sum()
    quantiles = np.quantile(rt, [0.1, 0.25, 0.5, 0.75])
    low, median = quantiles[0], quantiles[2]
    spread = max(median - low, 1e-3 * median)
    shift, power = (grid.reshape(-1, 1) for grid in np.meshgrid(low - _GAPS * spread, _POWERS))

    lead = np.maximum(t - shift, 1e-12)
    y, slope = boxcox(lead, power), lead ** (power - 1) * (t > shift)
    quartiles = boxcox(quantiles[1:] - shift, power)
    least_sd = 0.1 * spread * (median - shift) ** (power - 1)
    mean, sd = quartiles[:, 1:2], np.maximum((quartiles[:, 2:] - quartiles[:, :1]) / 1.35, least_sd)
    stray, broad = np.full_like(mean, 0.01), _stray_density(t, median)
    edge, never = boxcox(np.maximum(limit - shift, 1e-12), power), np.full_like(mean, 0.3 * (1 - len(rt) / n))
    for _ in range(30 if len(limit) else 8):
        main = (1 - stray) * np.exp(-0.5 * ((y - mean) / sd) ** 2) * slope / (sd * _ROOT_TWO_PI)
        density = main + stray * broad
        share, likelihood = weight * main / density, np.log((1 - never) * density) @ weight
        total, first = share.sum(axis=1, keepdims=True), (share * y).sum(axis=1, keepdims=True)
        if len(limit):
            # A censored trial of the main component lies, on average, `mills` SDs above its mean.
            z = (edge - mean) / sd
            tail, mills = (
                (1 - never) * (1 - stray) * ndtr(-z),
                np.exp(-z * z / 2 - log_ndtr(-z)) / _ROOT_TWO_PI,
            )
            survivor = tail + (1 - never) * stray * median / (limit + median) + never
            late, likelihood = outlasting * tail / survivor, likelihood + np.log(survivor) @ outlasting
            unseen, variance = mean + sd * mills, sd**2 * (1 + mills * (z - mills))
            total, first = total + late.sum(1, keepdims=True), first + (late * unseen).sum(1, keepdims=True)
            never = never * (outlasting / survivor).sum(axis=1, keepdims=True) / n
        mean = first / total
        squares = (share * (y - mean) ** 2).sum(axis=1, keepdims=True)
        if len(limit):
            squares += (late * (variance + (unseen - mean) ** 2)).sum(axis=1, keepdims=True)
        sd = np.maximum(np.sqrt(squares / total), least_sd)
        stray = (n * (1 - never) - total + _STRAY_TRIALS) / (n * (1 - never) + _STRAY_TRIALS)
    fits = np.hstack([shift, power, mean, sd, stray, np.full_like(mean, median), never])
    return Centre(*fits[np.argmax(likelihood)].tolist())


def resolution(rt: Array) -> float:
    """The tick of the clock that measured these RTs: the usual gap between distinct central values."""
    distinct = np.unique(rt)
    low, high = np.searchsorted(distinct, np.quantile(rt, [0.25, 0.75]))
    gaps = np.diff(distinct[max(low - 1, 0) : high + 2])
    return float(np.median(gaps)) if len(gaps) else 0.0


def spread_ties(rt: Array, tick: float) -> Array:
    """Ascending RTs with each run of equal ones spaced evenly over the tick that they were rounded to."""
    values, first, run, count = np.unique(rt, return_index=True, return_inverse=True, return_counts=True)
    place = (np.arange(len(rt)) - first[run] + 0.5) / count[run] - 0.5
    return np.sort(rt + place * np.minimum(tick, values)[run])
