"""Reasons to name no architecture, however far the best process model is ahead of the others."""

from collections.abc import Iterator, Mapping

import numpy as np
from scipy.special import logit, ndtri

from sftlab.analysis.participant.processes import Comparison
from sftlab.analysis.remarks import Objection
from sftlab.core import outcomes
from sftlab.core.cells import SIC_CELLS, Array, Cell
from sftlab.core.terms import POOLED, no_side_conflict_pools
from sftlab.models.process.counts import Counts

_INDEPENDENT_TIMES = 9
"""About as many separate looks as one SIC affords."""

_LEAST_ERROR = 0.005
"""It keeps an SIC of no practical size from counting, however many trials there are."""

_SIC: dict[Cell, float] = dict(zip(SIC_CELLS, (1, -1, -1, 1), strict=True))

_PREDICTED = 0.25
"""A model has an effect if it predicts this share of it."""


def _contrast(
    counts: Counts, signs: Mapping[Cell, float], responded: Array | None = None
) -> tuple[Array, Array, Array]:
    """A signed sum of survivor functions of correct responses, at the edges that all its cells reach.

    It is that of the trials, or of a model's `responded`. Then come its covariance, and the edges' widths.
    """
    rows, responded = (
        list(map(counts.cells.index, signs)),
        counts.responded if responded is None else responded,
    )
    own = counts.binning[rows, : len(counts.edges)].any(axis=-1)
    # The earliest of the last edges counts even if another cell's floor is later still.
    seen = own.all(axis=0) | (np.arange(len(counts.edges)) == min(np.flatnonzero(each)[-1] for each in own))
    each = np.array([outcomes.survivor(responded[row][:, seen], "omit") for row in rows])
    sizes = counts.trials[rows, 0] * (1 - counts.responded[rows, 1, -1])
    early, late = np.maximum(each[:, None], each[..., None]), np.minimum(each[:, None], each[..., None])
    covariance = np.tensordot(1 / sizes, late * (1 - early), 1).clip(min=0) + _LEAST_ERROR**2
    widths = np.gradient(counts.edges[seen]) if seen.sum() > 1 else np.ones(1)
    return list(signs.values()) @ each, covariance, widths


def _lacks(observed: Array, predicted: Array, error: Array, level: float) -> bool:
    """Whether the data clearly depart from zero in a direction in which the prediction hardly does."""
    for sign in (1, -1):
        size, expected = np.atleast_1d(sign * observed), np.max(sign * predicted, initial=0)
        if ((size - expected > ndtri(level) * error) & (expected < _PREDICTED * size)).any():
            return True
    return False


def _against_contrasts(found: Comparison) -> Iterator[Objection]:
    """The SIC, and the area under it, against those that the leading model predicts."""
    counts, fit, level = found.counts, found.fits[found.leading], found.rule.clear
    observed, covariance, widths = _contrast(counts, _SIC)
    predicted = _contrast(counts, _SIC, fit.likelihood.responded(fit.point[None], counts.edges)[0])[0]
    # A coactive model can bend to a negative MIC, but pooled evidence never gives one.
    area = np.maximum(widths @ predicted, 0 if fit.model.kind == "coactive" else -np.inf)
    if _lacks(widths @ observed, area, np.sqrt(widths @ covariance @ widths), level):
        yield Objection(kind="against_mic", best=fit.model.architecture)
    elif _lacks(observed, predicted, np.sqrt(covariance.diagonal()), 1 - (1 - level) / _INDEPENDENT_TIMES):
        yield Objection(kind="against_sic", best=fit.model.architecture)
    # It can bend to a race's SIC too. With no other cells, its lead then rests on the RTs' shape alone.
    elif (
        fit.model.kind == "coactive"
        and found.double_targets is None
        and predicted.min() > -found.rule.least_dip
    ):
        yield Objection(kind="no_dip", best="coactive")


def _slowed_by_targets(found: Comparison) -> bool:
    """Whether "no" is clearly slower beside a strong target than beside a weak one.

    Only pooled evidence does that, though any model could pass it off as a quirk of those cells.
    """
    pools = no_side_conflict_pools(found.counts.cells).get(POOLED)
    if not pools or found.models[found.leading].task != "conjunction":
        return False
    signs = {cell: 2 * max(cell) - 3 for pool in pools for cell in pool}
    difference, covariance, widths = _contrast(found.counts, signs)
    return bool(
        widths @ difference
        > ndtri(1 - (1 - found.rule.clear) / _INDEPENDENT_TIMES) * np.sqrt(widths @ covariance @ widths)
    )


def _disagreement(found: Comparison) -> Iterator[Objection]:
    """Whether the double targets are clearly for one architecture and the other cells clearly for another."""
    if found.double_targets is None:
        return
    names, odds = np.array([model.architecture for model in found.models]), logit(found.rule.clear)
    own, others = (
        found.double_targets,
        np.where(names == "mixture", -np.inf, found.all_cells - found.double_targets),
    )
    first, second = names[own.argmax()], names[others.argmax()]
    clearly = others.max() - (found.all_cells - own)[names == first].max() > odds
    if first != "coactive" and _slowed_by_targets(found):
        second, clearly = "coactive", True
    if clearly and own.max() - own[names == second].max() > odds:
        yield Objection(kind="cells_disagree", best=str(first), other=str(second))


def objections(found: Comparison) -> Iterator[Objection]:
    *_, fits = found.absolute_fit(found.leading)
    if not fits:
        yield Objection(kind="misfit", best=found.models[found.leading].architecture)
    yield from _against_contrasts(found)
    yield from _disagreement(found)
