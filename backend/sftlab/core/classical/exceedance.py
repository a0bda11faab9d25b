"""Whether a curve rises above zero anywhere, allowing for the search over time."""

from dataclasses import dataclass

import numpy as np

from sftlab.core.cells import Array


@dataclass(frozen=True)
class Exceedance:
    """`probability` is the highest level at which a simultaneous band is wholly above zero somewhere.

    `area` is that of the curve's positive part, with its central 95% interval. `start` and `end` are the
    first and last times at which the band of the requested level is above zero, or NaN.
    """

    probability: float
    area: float
    area_lower: float
    area_upper: float
    start: float
    end: float


def exceedance(t: Array, draws: Array, estimate: Array, resolution: float, level: float) -> Exceedance:
    """Judge `draws` (draws, T) around `estimate` (T,) at times `t`.

    The share of draws that pass zero anywhere would be near 1 for a curve that merely touches zero. Instead
    the estimate's largest standardised height is ranked among the draws' largest standardised errors.
    `resolution` is the least uncertainty that any point is allowed, as tails hold too few trials to gauge it.
    """
    scale = np.sqrt(draws.var(axis=0) + resolution**2)
    heights = estimate / scale
    errors = (np.abs(draws - estimate) / scale).max(axis=1)
    probability = np.mean(errors < heights.max())
    clear = t[heights > np.quantile(errors, level, method="inverted_cdf")]
    start, end = clear[[0, -1]] if len(clear) else (np.nan, np.nan)
    lower, upper = np.quantile(np.asarray(np.trapezoid(np.maximum(draws, 0), t), float), [0.025, 0.975])
    area = np.trapezoid(np.maximum(estimate, 0), t)
    return Exceedance(*map(float, (probability, area, lower, upper, start, end)))
