"""The mean times of the "no" responses of a conjunction task."""

import numpy as np

from sftlab.analysis.observed import Fitted, Observed
from sftlab.analysis.records.architecture import NoSide
from sftlab.analysis.records.estimate import Estimate
from sftlab.core.architectures import Stopping
from sftlab.core.cells import Array, Cell
from sftlab.core.distribution import mix
from sftlab.core.outcomes import limit_of
from sftlab.core.support import trusted_range
from sftlab.core.terms import POOLED, no_side_conflict_pools, no_side_pools


def no_side(observed: Observed, fitted: Fitted, stopping: Stopping | None) -> NoSide | None:
    """From correct responses, up to the first limit."""
    correct = observed.reading(None)
    pools = no_side_conflict_pools(correct.cells).get(POOLED)
    if observed.task != "conjunction" or not pools:
        return None
    samples, drawn = list(correct.cells.values()), observed.drawn(correct, fitted).cells
    start, end = trusted_range(samples)
    t = np.linspace(start, max(start, min(end, *map(limit_of, samples))), 100)

    def mean(*cells: Cell) -> Array:
        return np.asarray(np.trapezoid(mix([drawn[cell] for cell in cells]).survivor(t), t))

    interior, exterior = np.array([mean(*pool) for pool in pools]).reshape(2, 2, -1)
    found = NoSide(interior=[Estimate.of(each) for each in interior - exterior], stopping=stopping)
    if none := no_side_pools(correct.cells).get(POOLED):
        found.redundant = Estimate.of(mean(*none[0]) - exterior.mean(axis=0))
    return found
