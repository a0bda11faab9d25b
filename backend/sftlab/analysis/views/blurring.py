"""A result from which no single trial's RT can be read.

Observed RTs reach a figure in many ways: as the ends of a time grid, the steps of an empirical curve, the
points of a Q-Q plot and the edges of the paper's bins. All of them come through `Result.observed` and
`Result.fitted`, so those two give smoothed times here. Stored verdicts and tests are left as they are.
"""

from copy import deepcopy
from dataclasses import fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.special import ndtri

from sftlab.analysis.observed import Fitted, Observed
from sftlab.analysis.records.architecture import ArchitectureFinding
from sftlab.analysis.records.findings import Departure, Finding
from sftlab.analysis.remarks import CutAt
from sftlab.analysis.result import Result
from sftlab.core.cells import Array
from sftlab.core.distribution import Distribution
from sftlab.core.keys import Key
from sftlab.core.piecewise import PiecewiseHazard, Shift
from sftlab.data.conditions import cell_columns
from sftlab.data.dataset import PER_SECOND, Dataset
from sftlab.models.hazard.paper.model import PaperModel

RUN = 5
"""The fewest trials behind any mean that is shown, or that a smoothed time depends on."""


def smoothed(rt: Array) -> Array:
    """Stand-ins for ascending RTs, which depend only on the mean log RT of each run of `RUN` or more.

    They lie on straight lines between those means, in a plot of log RT against normal score. With fewer than
    two runs they are NaN.
    """
    if (runs := len(rt) // RUN) < 2:
        return np.full(len(rt), np.nan)
    scores = ndtri((np.arange(len(rt)) + 0.5) / len(rt))
    run = np.arange(len(rt)) * runs // len(rt)
    x, y = (np.bincount(run, values) / np.bincount(run) for values in (scores, np.log(rt)))
    line = np.searchsorted(x[1:-1], scores)
    return np.exp(y[line] + (np.diff(y) / np.diff(x))[line] * (scores - x[line]))


def _coarse(time: float, dataset: Dataset) -> float:
    """A time that may be an observed RT, rounded up to two digits. A limit that the design sets is none."""
    cleaning = dataset.design.cleaning
    ms = round(time * 1000 / PER_SECOND[dataset.unit], 6)
    if not time or ms in (cleaning.max_rt_ms, cleaning.timeouts.deadline_ms):
        return time
    step = 10 ** (np.floor(np.log10(abs(time))) - 1)
    return float(f"{np.ceil(round(time / step, 6)) * step:.2g}")


def _coarsen(record: object, dataset: Dataset) -> None:
    """Change in place the times of a record that come from an end of the RTs, or from a quantile."""
    match record:
        case Departure():
            record.start, record.end = _coarse(record.start, dataset), _coarse(record.end, dataset)
        case CutAt():
            record.limit = _coarse(record.limit, dataset)
        case ArchitectureFinding(mic_limit=float(limit)):
            record.mic_limit = _coarse(limit, dataset)
        case Finding():
            for name in ("practice", "drift"):
                if own := getattr(record, name):
                    setattr(record, name, replace(own, origin=_coarse(own.origin, dataset)))
    if isinstance(record, BaseModel | list):
        for part in record if isinstance(record, list) else dict(record).values():
            _coarsen(part, dataset)


def _by_cell(trials: pd.DataFrame) -> list[pd.Series]:
    return [trials[name] for name in cell_columns(trials)]


def _with_stand_ins(dataset: Dataset) -> Dataset:
    """Each response keeps its rank in its cell. Errors are smoothed among the rest, as there may be one."""

    def limits(censored: pd.Series) -> pd.Series:
        return censored.map({time: _coarse(time, dataset) for time in censored.unique()}).astype(float)

    trials, slow = dataset.trials.reset_index(drop=True), dataset.slow
    typical = trials.groupby(list(Key._fields))["rt"].transform("mean").fillna(PER_SECOND[dataset.unit])
    responses = trials[~trials["timeout"] & trials["rt"].notna()].sort_values(["rt", "correct", "session"])
    ascending = responses["rt"].to_numpy(float, copy=True)
    for places in responses.groupby(_by_cell(responses)).indices.values():
        ascending[places] = smoothed(ascending[places])
    times = pd.Series(ascending, responses.index)
    # A cell too thin to smooth has no curve, so any ordinary time will do for it.
    rt = pd.concat([times, limits(trials.loc[trials["timeout"], "rt"])]).reindex(trials.index).fillna(typical)
    slow = None if slow is None else slow.assign(rt=limits(slow["rt"]))
    return replace(dataset, trials=trials.assign(rt=rt), slow=slow)


def _without_tiny_cells(dataset: Dataset) -> Dataset:
    """The mean and SD of two trials would give both, so the correct RTs of such cells become NaN."""
    trials = dataset.trials
    correct = trials["correct"] & ~trials["timeout"]
    tiny = correct & correct.groupby(_by_cell(trials)).transform("sum").between(2, RUN - 1)
    return replace(dataset, trials=trials.assign(rt=trials["rt"].mask(tiny)), rows=None)


def _rebinned(fitted: Distribution, rt: Array, bins: int) -> Distribution:
    """The same H at the quantiles of `rt`, from which it runs straight. It starts at the first of them."""
    edges = np.unique(np.quantile(rt, np.linspace(0, 1, bins + 1)).round(9))
    if len(edges) < 2:
        return fitted
    gains = np.diff(fitted.cumulative_hazard(edges[1:]), prepend=0).clip(min=0)
    return PiecewiseHazard(edges - edges[0], gains / np.diff(edges), Shift(edges[0]))


def _parts(result: Result, **changes: object) -> dict[str, Any]:
    return {field.name: getattr(result, field.name) for field in fields(Result)} | changes


class BlurredResult(Result):
    """Its `dataset` still has true RTs, for their means, so it must never be made into a bundle."""

    @classmethod
    def of(cls, result: Result) -> BlurredResult:
        records = {"findings": deepcopy(result.findings), "classical": deepcopy(result.classical)}
        _coarsen(list(records.values()), result.dataset)
        return cls(**_parts(result, dataset=_without_tiny_cells(result.dataset), **records))

    @cached_property
    def _smoothed(self) -> Result:
        return Result(**_parts(self, dataset=_with_stand_ins(self.dataset)))

    def observed(self, subject: str, condition: str) -> Observed:
        return self._smoothed.observed(subject, condition)

    def fitted(self, subject: str, condition: str, *, prior: bool = False) -> Fitted:
        fitted = super().fitted(subject, condition, prior=prior)
        if self.posterior is None or self.posterior.model != PaperModel.name:
            return fitted
        # This model's curves start at the fastest RT and bend at others, wherever they are evaluated.
        cells, bins = self.cells(subject, condition), self.posterior.constants["edges"].shape[1] - 1
        return {cell: _rebinned(draws, cells[cell].correct_rt, bins) for cell, draws in fitted.items()}
