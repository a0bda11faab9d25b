"""Information criteria on the deviance scale, for densities per input time unit."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sftlab.core.cells import Array, Sample
from sftlab.models.hazard.posterior import observed, seconds

Pointwise = Callable[[Array, NDArray[np.bool_]], Array]
"""From times in seconds, and which of them are responses, to each trial's criteria."""


def deviance(
    pointwise: Pointwise, sample: Sample, errors: Literal["omit", "censor"], per_second: float
) -> Array:
    """`pointwise` for trials in the input's unit, with each elpd as -2 elpd of a density per that unit."""
    times, event = observed(sample, errors)
    found = pointwise(seconds(times, per_second), event)
    found[:, :2] = -2 * (found[:, :2] - event[:, None] * np.log(per_second))
    return found
