"""Information criteria on the deviance scale, for densities per input time unit."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sftlab.analysis.result import Result
from sftlab.core.cells import Array, Sample
from sftlab.core.keys import Key
from sftlab.data.dataset import PER_SECOND
from sftlab.models.criteria import waic
from sftlab.models.posterior import Posterior, observed, seconds
from sftlab.models.registry import MODELS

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


def model_waic(result: Result, posterior: Posterior) -> pd.Series:
    """The WAIC of the model as fitted, over all cells, by participant and condition.

    For the paper's model with each cell's own bins and shift it is the Full column of its Table 5. Those
    flatter the fit, so it must not be set against the null's WAIC.
    """
    totals: dict[Key, float] = {}
    for i, place in enumerate(posterior.cells):
        pointwise = partial(MODELS[posterior.model].pointwise, posterior, i, criterion=waic)
        sample = result.observed(*place.owner).to_fit[place.cell]
        own = deviance(pointwise, sample, result.options.errors, PER_SECOND[result.dataset.unit])
        totals[place.owner] = totals.get(place.owner, 0) + own.sum()
    return pd.Series(totals, name="waic_model").rename_axis(Key._fields)
