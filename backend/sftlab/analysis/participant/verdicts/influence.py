"""Selective influence: whether the four redundant-target cells are in order."""

from collections.abc import Iterable

import numpy as np

from sftlab.analysis.observed import Observed
from sftlab.analysis.records.architecture import Influence, NamingRule, Ordering
from sftlab.core.cells import ORDERINGS, Cell, Cells, label
from sftlab.core.outcomes import incidence
from sftlab.core.support import quantile_times

_WORST_FIRST: tuple[Influence, ...] = ("violated", "not_contradicted", "supported")
_DECILES = np.linspace(0.1, 0.9, 9)


def _ordering(faster: Cell, slower: Cell, cells: Cells, rule: NamingRule) -> Ordering:
    """At each decile, the z of two Kaplan-Meier estimates, each worth the trials not yet censored."""
    pair = [cells[faster], cells[slower]]
    t = np.nextafter(quantile_times(pair, _DECILES), np.inf)
    done = np.array([incidence(each, t)[0] for each in pair])
    sizes = np.array([len(each.rt) - np.searchsorted(each.rt[each.timeout], t) for each in pair])
    pooled = np.average(done, axis=0, weights=sizes)
    error = np.sqrt((pooled * (1 - pooled)).clip(min=0) * (1 / sizes).sum(axis=0))
    # The floor keeps a reversal of no practical size from counting, however many trials there are.
    z = (done[0] - done[1]) / np.hypot(error, 0.005)
    verdict = _WORST_FIRST[0 if z.min() < -rule.reversal_sds else 2 if z.max() > rule.support_sds else 1]
    return Ordering(faster=label(faster), slower=label(slower), verdict=verdict)


def overall(found: Iterable[Ordering]) -> Influence:
    return min((ordering.verdict for ordering in found), key=_WORST_FIRST.index)


def orderings(observed: Observed, rule: NamingRule) -> list[Ordering]:
    """Where the task is open, they are violated only if they are under every reading of the errors."""
    readings = observed.readings("sic")
    if observed.rule == "or" and not observed.task and not observed.is_errorless:
        readings = [*readings, *observed.readings("c_or")]
    found = [[_ordering(*pair, reading.cells, rule) for pair in ORDERINGS] for reading in readings]
    kept = [each for each in found if overall(each) != "violated"] or found
    return min(kept, key=lambda each: _WORST_FIRST.index(overall(each)))
