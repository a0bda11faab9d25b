"""The posteriors of the SIC's extremes, as in Tables 6 and 8 of Houpt et al. (2016)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sftlab.analysis.participant.verdicts.contrast import sic_draws, sic_extremes
from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.result import Result
from sftlab.core.cells import SIC_CELLS, Array, Cell, Cells
from sftlab.core.distribution import Distribution


@dataclass(frozen=True)
class Extremes:
    """Draws of D+ and D-, (draws,), with N = 1 / sum(1 / n) over the four cells as `trials`."""

    d_plus: Array
    d_minus: Array
    trials: float

    @classmethod
    def of(cls, cells: Cells, posterior: Mapping[Cell, Distribution]) -> Extremes:
        _, curve = sic_draws(cells, posterior)
        trials = 1 / sum(1 / float((cells[cell].correct | cells[cell].timeout).sum()) for cell in SIC_CELLS)
        return cls(*sic_extremes(curve), trials)

    def _beyond_null(self, draws: Array) -> float:
        """The mean of 1 - exp(-2 N D²), the distribution of D for a flat SIC (Houpt & Townsend, 2010)."""
        return float(-np.expm1(-2 * self.trials * draws**2).mean())

    @property
    def p_plus(self) -> float:
        return self._beyond_null(self.d_plus)

    @property
    def p_minus(self) -> float:
        return self._beyond_null(self.d_minus)


def extremes(result: Result, subject: str, condition: str) -> Extremes | None:
    """None without a Bayesian model, or without the four redundant-target cells."""
    cells = result.cells(subject, condition)
    if result.posterior is None or not set(SIC_CELLS) <= set(cells):
        return None
    return Extremes.of(cells, result.distributions(subject, condition))


def table(result: Result) -> pd.DataFrame:
    """The median and 95% interval of D+ and D-, and their probabilities, for each participant with an SIC."""
    rows = []
    for key in result.dataset.groups:
        if found := extremes(result, *key):
            plus, minus = (
                Estimate.of(draws).model_dump().values() for draws in (found.d_plus, found.d_minus)
            )
            rows.append((*key, *plus, found.p_plus, *minus, found.p_minus))
    measures = [
        name
        for sign in ("plus", "minus")
        for name in (f"d_{sign}", f"d_{sign}_lower", f"d_{sign}_upper", f"p_{sign}")
    ]
    return pd.DataFrame(rows, columns=["subject", "condition", *measures])
