"""A posterior in three numbers."""

from collections.abc import Callable

import numpy as np
from pydantic import BaseModel

from sftlab.core.cells import Array

QUANTILES = np.array([0.5, 0.025, 0.975])


class Estimate(BaseModel):
    """The median and the central 95% interval."""

    median: float
    lower: float
    upper: float

    @classmethod
    def of(cls, draws: Array, transform: Callable[[Array], Array] = np.asarray) -> Estimate:
        median, lower, upper = transform(np.quantile(draws, QUANTILES)).tolist()
        return cls(median=median, lower=lower, upper=upper)
