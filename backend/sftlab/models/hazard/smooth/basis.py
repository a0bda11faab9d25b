"""The smooth model's grid, basis and priors.

A cell's log hazard is that of its parametric centre plus f(w), where w is the normal score of time under
the centre. On that scale every cell of every participant is about standard normal, so one grid serves all.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_ndtr

from sftlab.core.cells import Array, Cells
from sftlab.core.centre import Centre, fit_centre, resolution, spread_ties
from sftlab.core.piecewise import PiecewiseHazard, counts_and_exposures
from sftlab.models.hazard.options import FitOptions
from sftlab.models.hazard.posterior import observed

BINS = 32
WIGGLES = 6
LENGTH_SCALE = 1.0
TREND_SD = np.array([1.0, 0.5, 0.2])
"""Prior SDs of the constant, linear and quadratic terms, which let the data redo the fit of the centre."""

ROUGHNESS = 0.3
"""The least SD of the Gaussian process for a population. A centre absorbs some of its own cell's noise, so
without a floor a large study would infer no roughness at all, and its bands would be too narrow."""

POPULATION_SD = PARTICIPANT_SD = CELL_SD = 0.5
"""The SDs of log roughness at each level; the population's is half-normal above the floor."""

_REACH = 3.2


def _grid() -> tuple[Array, Array]:
    scores = np.linspace(-_REACH, _REACH, BINS + 1)
    edges = np.concatenate([[0], -log_ndtr(-scores[1:])])
    w = (scores[1:] + scores[:-1]) / 2
    variances, shapes = np.linalg.eigh(np.exp(-0.5 * ((w[:, None] - w) / LENGTH_SCALE) ** 2))
    wiggles = (shapes * np.sign(shapes[0]) * np.sqrt(np.abs(variances)))[:, : -WIGGLES - 1 : -1]
    return edges, np.column_stack([np.ones(BINS), w, w**2 - 1, wiggles])


EDGES, BASIS = _grid()
TRENDS = len(TREND_SD)


@dataclass(frozen=True)
class CentredCounts:
    """One participant's cells: their centres, and counts and exposures of shape (cells, bins)."""

    centres: list[Centre]
    count: Array
    exposure: Array


def binned(cells: Cells, options: FitOptions) -> CentredCounts:
    tick = resolution(np.concatenate([sample.correct_rt for sample in cells.values()]))
    centres, statistics = [], []
    for sample in cells.values():
        rt, event = observed(sample, options.errors)
        rt[event] = spread_ties(rt[event], tick)
        centres.append(fit_centre(rt[event], rt[~event]))
        statistics.append(counts_and_exposures(EDGES, centres[-1].cumulative_hazard(rt), event))
    return CentredCounts(centres, *np.array(statistics).transpose(1, 0, 2))


class _Thinned(PiecewiseHazard):
    """Draws with none to spare."""

    def lightened(self) -> PiecewiseHazard:
        with np.errstate(over="ignore"):
            return replace(self, rates=np.asfortranarray(self.rates, np.float32))


def hazard_of(
    coefficients: Array, centre: Centre, edges: Array = EDGES, basis: Array = BASIS
) -> PiecewiseHazard:
    """The distributions with these coefficients, shape (draws, terms)."""
    return _Thinned(edges, np.exp(basis @ coefficients.T).T, centre)
