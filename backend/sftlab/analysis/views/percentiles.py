"""The race model by percentiles, from the correct RTs as they were recorded."""

from collections.abc import Sequence

import numpy as np

from sftlab.analysis.result import Result
from sftlab.core.cells import Array, estimable
from sftlab.core.classical.percentiles import percentiles
from sftlab.core.classical.t_tests import TTest, t_test
from sftlab.core.keys import Key
from sftlab.core.terms import POOLED, capacity_pools


def of_participant(result: Result, key: Key) -> Array | None:
    """Shape (channels + 2, percentiles): each single target, both, and the bound."""
    cells = estimable(result.observed(*key).recorded)
    if key not in result.racers or not (pools := capacity_pools(cells).get(POOLED)):
        return None
    return percentiles(*([cells[cell].correct_rt for cell in pool] for pool in pools))


def of_people(result: Result, keys: Sequence[Key]) -> Array:
    """Shape (participants, channels + 2, percentiles), of those who have as many channels as the first."""
    found = [own for key in keys if (own := of_participant(result, key)) is not None]
    return np.array([own for own in found if len(own) == len(found[0])])


def tests(people: Array) -> list[TTest]:
    """Of the bound less the redundant targets at each percentile. The p is one-sided."""
    found = (t_test(gaps) for gaps in (people[:, -1] - people[:, -2]).T)
    return [each._replace(p_value=each.p_value / 2 if each.t > 0 else 1 - each.p_value / 2) for each in found]
