"""Whether, when and by how much a participant violates the race-model bounds."""

from collections.abc import Sequence
from dataclasses import astuple, fields

import numpy as np
import pandas as pd

from sftlab.analysis.result import Result
from sftlab.core.cells import Array, Cell, Cells, Rule
from sftlab.core.classical.exceedance import Exceedance, exceedance
from sftlab.core.classical.pooling import Estimates
from sftlab.core.distribution import Distribution, Remembered, mix
from sftlab.core.functionals import BOUNDS, FUNCTIONALS, SUBSET_BOUNDS
from sftlab.core.support import limits
from sftlab.core.terms import Pools, capacity_pools, subset_pools

LEVEL = 0.95

_POINTS = 120
_RESAMPLES = 1000
_COLUMNS = ["bound", "title", "rule", "cell", "source", "violated", *(f.name for f in fields(Exceedance))]


def _times(pools: Pools, cells: Cells) -> Array:
    """Quantiles of all the RTs, which put the points where distribution functions change."""
    rt = np.sort(np.concatenate([cells[cell].correct_rt for pool in pools for cell in pool]))
    start, end = limits(rt)
    return np.unique(np.quantile(rt[(rt >= start) & (rt <= end)], np.linspace(0, 1, _POINTS)))


def _excess(name: str, t: Array, parts: Sequence[Distribution]) -> Array:
    """How far F of the redundant targets is on the wrong side of the bound."""
    above = parts[0].cdf(t) - FUNCTIONALS[name].evaluate(t, *parts)
    return above if FUNCTIONALS[name].side == "upper" else -above


def judge(
    cells: Cells, rule: Rule | None, posterior: dict[Cell, Distribution] | None = None, seed: int = 1
) -> pd.DataFrame:
    """A row for each bound of the rule (of both without one), pooled and then by salience.

    Without a `posterior`, bootstrap resamples stand in for its draws. Pooled cells have equal weight.
    """
    estimates = Estimates(cells)
    rows = []
    for names, matched in ((BOUNDS, capacity_pools(cells)), (SUBSET_BOUNDS, subset_pools(cells))):
        for cell, pools in matched.items():
            t = _times(pools, cells)
            resolution = np.linalg.norm([1 / sum(cells[c].correct.sum() for c in pool) for pool in pools])
            parts: Sequence[Distribution]
            if posterior:
                parts = [Remembered(mix([posterior[c] for c in pool])) for pool in pools]
            else:
                parts = estimates.resampled(pools, t, _RESAMPLES, seed, weighted=True)
            for name in names:
                own = FUNCTIONALS[name].rule
                if rule not in (None, own):
                    continue
                draws = _excess(name, t, parts)
                if posterior:
                    estimate = np.median(draws, axis=0)
                else:
                    estimate = _excess(name, t, estimates.of(pools, weighted=True))
                found = exceedance(t, draws, estimate, float(resolution), LEVEL)
                source = "posterior" if posterior else "bootstrap"
                violated = not np.isnan(found.start)
                rows.append((name, FUNCTIONALS[name].title, own, cell, source, violated, *astuple(found)))
    return pd.DataFrame(rows, columns=_COLUMNS)


def violations(result: Result, subject: str, condition: str) -> pd.DataFrame:
    """The probability and area of a violation of each bound; areas and times are in the input's unit."""
    rule = result.finding(subject, condition).rule
    posterior = result.distributions(subject, condition)
    return judge(result.cells(subject, condition), rule, posterior, result.options.seed)
