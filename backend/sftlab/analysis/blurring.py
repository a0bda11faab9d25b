"""A result from which no single trial's RT can be read.

Observed RTs reach a figure in many ways: as the ends of a time grid, the steps of an empirical curve, the
points of a Q-Q plot and the edges of the paper's bins. All of them come through `Result.cells` and
`Result.distributions`, so those two give smoothed times here. Stored findings and tests are left exact.
"""

from dataclasses import fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.interpolate import make_interp_spline
from scipy.special import ndtri

from sftlab.analysis.result import Result
from sftlab.analysis.verdicts.findings import Departure
from sftlab.core.cells import MIN_TRIALS, Array, Cell, Cells
from sftlab.core.distribution import Distribution
from sftlab.core.keys import Key
from sftlab.core.piecewise import PiecewiseHazard, Shift
from sftlab.data.dataset import Dataset
from sftlab.models.paper.model import PaperModel

RUN = 5
"""The fewest trials behind any number that a smoothed time depends on. A cell has at least two runs."""


def smoothed(rt: Array) -> Array:
    """Stand-ins for ascending RTs, which depend only on the mean log RT of each run of `RUN` or more.

    They lie on straight lines between those means, in a plot of log RT against normal score.
    """
    scores = ndtri((np.arange(len(rt)) + 0.5) / len(rt))
    runs = len(rt) // RUN
    run = np.arange(len(rt)) * runs // len(rt)
    x, y = (np.bincount(run, values) / np.bincount(run) for values in (scores, np.log(rt)))
    return np.exp(make_interp_spline(x, y, k=1)(scores))


def _by_cell(trials: pd.DataFrame) -> list[pd.Series]:
    return [trials[name] for name in trials if name in Key._fields or name.startswith("channel")]


def _with_stand_ins(dataset: Dataset) -> Dataset:
    """Each response keeps its rank in its cell. Errors are smoothed among the rest, as there may be one."""
    trials = dataset.trials.reset_index(drop=True)
    responses = trials[~trials["timeout"] & trials["rt"].notna()].sort_values(["rt", "correct", "session"])
    trials.loc[responses.index, "rt"] = responses["rt"].groupby(_by_cell(responses)).transform(smoothed)
    return replace(dataset, trials=trials)


def _rebinned(fitted: Distribution, rt: Array, bins: int) -> Distribution:
    """The same H at the quantiles of `rt`, from which it runs straight. It starts at the first of them."""
    edges = np.unique(np.quantile(rt, np.linspace(0, 1, bins + 1)).round(9))
    if len(edges) < 2:
        return fitted
    gains = np.diff(fitted.cumulative_hazard(edges[1:]), prepend=0).clip(min=0)
    return PiecewiseHazard(edges - edges[0], gains / np.diff(edges), Shift(edges[0]))


def _without_thin_cells(dataset: Dataset) -> Dataset:
    """A cell too thin for a curve loses its RTs: the mean and SD of two trials would give both."""
    trials = dataset.trials
    correct = (trials["correct"] & ~trials["timeout"]).groupby(_by_cell(trials)).transform("sum")
    rt = trials["rt"].where((correct >= MIN_TRIALS) | trials["timeout"])
    return replace(dataset, trials=trials.assign(rt=rt), rows=None)


def _round_times(record: object) -> None:
    """A stretch of limited or super capacity may begin or end where the curve does, at an observed RT."""
    if isinstance(record, Departure):
        record.start, record.end = (float(f"{time:.2g}") for time in (record.start, record.end))
    elif isinstance(record, BaseModel | list):
        for part in record if isinstance(record, list) else dict(record).values():
            _round_times(part)


def _parts(result: Result) -> dict[str, Any]:
    return {field.name: getattr(result, field.name) for field in fields(Result)}


class BlurredResult(Result):
    """Its `dataset` still has true RTs, for means and tests, so it must never be made into a bundle."""

    @classmethod
    def of(cls, result: Result) -> "BlurredResult":
        _round_times(findings := result.findings.model_copy(deep=True))
        return cls(**_parts(result) | {"dataset": _without_thin_cells(result.dataset), "findings": findings})

    @cached_property
    def _smoothed(self) -> Result:
        return Result(**_parts(self) | {"dataset": _with_stand_ins(self.dataset)})

    def cells(self, subject: str, condition: str) -> Cells:
        return self._smoothed.cells(subject, condition)

    def distributions(self, subject: str, condition: str, *, prior: bool = False) -> dict[Cell, Distribution]:
        fitted = super().distributions(subject, condition, prior=prior)
        if self.posterior is None or self.posterior.model != PaperModel.name:
            return fitted
        # This model's curves start at the fastest RT and bend at others, wherever they are evaluated.
        cells, bins = self.cells(subject, condition), self.posterior.constants["edges"].shape[1] - 1
        return {cell: _rebinned(draws, cells[cell].correct_rt, bins) for cell, draws in fitted.items()}
