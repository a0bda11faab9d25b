"""The WAIC of a result's own model."""

from functools import partial

import pandas as pd

from sftlab.analysis.participant.deviance import deviance
from sftlab.analysis.result import Result
from sftlab.core.keys import Key
from sftlab.data.dataset import PER_SECOND
from sftlab.models.hazard.criteria import waic
from sftlab.models.hazard.posterior import Posterior
from sftlab.models.hazard.registry import MODELS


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
        totals[place.owner] = totals.get(place.owner, 0) + float(own.sum())
    return pd.Series(totals, name="waic_model").rename_axis(Key._fields)
