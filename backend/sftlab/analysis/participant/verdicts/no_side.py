"""What distractors, and the "no" responses of a conjunction task, say about architecture."""

import numpy as np

from sftlab.analysis.observed import Fitted, Observed, Reading
from sftlab.analysis.participant.verdicts.weighing import CLEAR, Conflict
from sftlab.analysis.records.findings import Estimate, NoSide
from sftlab.core.cells import SIC_CELLS, Array, Cell
from sftlab.core.distribution import mix
from sftlab.core.functionals import conflict_contrast
from sftlab.core.outcomes import limit_of
from sftlab.core.support import quantile_times, trusted_range
from sftlab.core.terms import POOLED, no_side_conflict_pools, no_side_pools, pools_of

_SHARES = np.linspace(0.1, 0.7, 7)
_LOW, _HIGH = SIC_CELLS[0], SIC_CELLS[-1]


def conflict(observed: Observed, reading: Reading, drawn: Fitted) -> Conflict | None:
    """The contrast summed over the first seven deciles, past which the faster cells have few trials left.

    With the task open under the AND rule, it is not known which cells call for the same response.
    """
    pools = pools_of("conflict_contrast", reading.cells, observed.task).get(POOLED)
    if not pools or not (observed.task == "conjunction" or observed.rule == "or"):
        return None
    t = quantile_times([reading.cells[cell] for pool in pools for cell in pool], _SHARES)
    draws = conflict_contrast(t, *(mix([drawn[cell] for cell in pool]) for pool in pools)).sum(axis=1)
    scale = None
    if observed.task == "conjunction":
        t = quantile_times([reading.cells[cell] for cell in SIC_CELLS], _SHARES)
        scale = float(
            (drawn[_HIGH].cumulative_hazard(t) - drawn[_LOW].cumulative_hazard(t)).mean(axis=0).sum()
        )
    return Conflict(float(draws.mean()), float(draws.std()) + 1e-9, scale)


def judge_no_side(observed: Observed, fitted: Fitted) -> NoSide | None:
    """From the mean times of correct responses, up to the first limit.

    A system that stops at the first "no" cannot be slower with two of them than with each alone. If an
    exhaustive one is faster with two, the other channel's salience slows it at least as much as it slows a
    "yes". A coactive one, whose interior items are the faster, has no stopping rule.
    """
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
    found = NoSide(interior=[Estimate.of(each) for each in interior - exterior])
    if not (none := no_side_pools(correct.cells).get(POOLED)):
        return found
    slower, cost = mean(*none[0]) - exterior, (interior - exterior).sum(axis=0)
    found.redundant = Estimate.of(slower.mean(axis=0))
    if (cost < 0).mean() > CLEAR:
        return found
    if (slower > 0).all(axis=0).mean() > CLEAR:
        found.stopping = "exhaustive"
    elif ((slower.mean(axis=0) < 0) & (cost < mean(_LOW) - mean(_HIGH))).mean() > CLEAR:
        found.stopping = "self_terminating"
    return found
