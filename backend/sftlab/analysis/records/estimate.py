"""A posterior in three numbers, and the words for a capacity."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from pydantic import BaseModel

from sftlab.core.cells import Array

Capacity = Literal["limited", "unlimited", "super", "mixed", "inconclusive"]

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
