"""A result from which no single trial's RT can be read.

Observed RTs reach a figure in many ways: as the ends of a time grid, the steps of an empirical curve, the
points of a Q-Q plot and the edges of the paper's bins. All of them come through `Result.cells` and
`Result.distributions`, so those two give smoothed times here. Stored findings and tests are left exact.
"""

from dataclasses import fields, replace
from functools import cached_property

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.special import ndtri

from sftlab.analysis.result import Result
from sftlab.analysis.verdicts.findings import Findings
from sftlab.core.cells import MIN_TRIALS, Array, Cell, Cells, Sample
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


def _blurred(sample: Sample) -> Sample:
    """Errors are smoothed among the correct responses, since a cell may have only one."""
    rt = sample.rt.copy()
    rt[~sample.timeout] = smoothed(rt[~sample.timeout])
    return Sample.of(rt, sample.correct, sample.timeout)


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
    cell = [name for name in trials if name not in ("rt", "correct", "timeout")]
    enough = trials.groupby(cell, observed=True)["correct"].transform("sum") >= MIN_TRIALS
    return replace(dataset, trials=trials.assign(rt=trials["rt"].where(enough)), rows=None)


def _rounded(findings: Findings) -> Findings:
    """A stretch of limited or super capacity may begin or end where the curve does, at an observed RT."""
    findings = findings.model_copy(deep=True)
    for found in findings.participants:
        for stretch in found.capacity.departures if found.capacity else ():
            stretch.start, stretch.end = (float(f"{time:.2g}") for time in (stretch.start, stretch.end))
    return findings


class BlurredResult(Result):
    """Its `dataset` still has true RTs, for means and tests, so it must never be made into a bundle."""

    @classmethod
    def of(cls, result: Result) -> "BlurredResult":
        parts = {field.name: getattr(result, field.name) for field in fields(Result)}
        parts |= {"dataset": _without_thin_cells(result.dataset), "findings": _rounded(result.findings)}
        return cls(**parts)

    @cached_property
    def _cells(self) -> dict[Key, Cells]:
        return {}

    def cells(self, subject: str, condition: str) -> Cells:
        if (key := Key(subject, condition)) not in self._cells:
            self._cells[key] = {cell: _blurred(sample) for cell, sample in super().cells(*key).items()}
        return self._cells[key]

    def distributions(self, subject: str, condition: str, *, prior: bool = False) -> dict[Cell, Distribution]:
        fitted = super().distributions(subject, condition, prior=prior)
        if self.posterior is None or self.posterior.model != PaperModel.name:
            return fitted
        # This model's curves start at the fastest RT and bend at others, wherever they are evaluated.
        cells, bins = self.cells(subject, condition), self.posterior.constants["edges"].shape[1] - 1
        return {cell: _rebinned(draws, cells[cell].correct_rt, bins) for cell, draws in fitted.items()}
