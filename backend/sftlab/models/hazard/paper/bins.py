"""The shift and quantile bins of Houpt et al. (2016, Section 4.2). Times are in seconds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sftlab.core.cells import Array, Cell, Cells
from sftlab.core.piecewise import PiecewiseHazard, Shift, counts_and_exposures
from sftlab.models.hazard.paper.options import PaperOptions
from sftlab.models.hazard.posterior import observed

LAST_EDGE = 1.05
_RESOLUTION = 1e-9
_SHORTEST_SPAN = 1e-3


@dataclass(frozen=True)
class Binned:
    """One cell: `edges` (bins + 1,) counted from `shift`, with each bin's responses and time at risk."""

    shift: float
    edges: Array
    count: Array
    exposure: Array

    def distribution(self, log_hazard: Array) -> PiecewiseHazard:
        return hazard_of(log_hazard, self.shift, self.edges)


def hazard_of(log_hazard: Array, shift: float, edges: Array) -> PiecewiseHazard:
    """Draws (..., J) as distributions. Columns past the last of `edges` are padding."""
    return PiecewiseHazard(edges, np.exp(log_hazard[..., : len(edges) - 1], dtype=float), Shift(shift))


def padded(rows: Sequence[Array], length: int, fill: float = 0.0) -> Array:
    """Rows of unequal length as one matrix."""
    matrix = np.full((len(rows), length), fill)
    for target, row in zip(matrix, rows, strict=True):
        target[: len(row)] = row
    return matrix


def quantile_edges(times: Array, bins: int) -> Array:
    """0, the inner quantiles of shifted times, and 1.05 times their maximum.

    Next to tied times an edge is not interpolated, which would squeeze them into a sliver of a bin. Edges
    that then coincide with each other, with 0 or with the maximum are dropped, leaving fewer bins.
    """
    shares = np.arange(1, bins) / bins
    values, repeats = np.unique(times, return_counts=True)
    inner, longest = np.quantile(times, shares), values[-1]
    below = np.searchsorted(values, np.quantile(times, shares, method="lower"))
    tied = (repeats[below] > 1) | (repeats[np.searchsorted(values, inner).clip(max=len(values) - 1)] > 1)
    inner = np.where(tied, values[below], inner)
    distinct = (np.diff(inner, prepend=0) > _RESOLUTION / 2) & (inner < longest - _RESOLUTION / 2)
    return np.concatenate([[0], inner[distinct], [LAST_EDGE * longest]])


def _shift(responses: Array) -> float:
    # If every response came at the same time, the minimum would leave none of them any time at risk.
    return float(min(responses.min(), responses.max() - _SHORTEST_SPAN))


def binned(cells: Cells, options: PaperOptions) -> dict[Cell, Binned]:
    """One participant's cells. Responses set the shift and edges; censored trials only add time at risk."""
    shifts = {cell: _shift(sample.correct_rt) for cell, sample in cells.items()}
    if options.shift != "cell":
        shifts = dict.fromkeys(cells, min(shifts.values()) if options.shift == "common" else 0.0)
    responses = {cell: sample.correct_rt - shifts[cell] for cell, sample in cells.items()}
    pooled = np.concatenate([*responses.values()])
    found = {}
    for cell, shift in shifts.items():
        edges = quantile_edges(responses[cell] if options.binning == "cell" else pooled, options.bins)
        times, event = observed(cells[cell], options.errors)
        found[cell] = Binned(shift, edges, *counts_and_exposures(edges, np.maximum(times - shift, 0), event))
    return found
