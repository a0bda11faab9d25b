"""Single RTs so long that they would decide every test of means."""

import numpy as np
import pandas as pd

from sftlab.core.cells import Array
from sftlab.data.ledger import Ledger
from sftlab.data.mapping.responses import Responses
from sftlab.data.mapping.times import in_ms
from sftlab.data.rows import Codes
from sftlab.wording import counted

LEAST_RATIO = 20
_TAIL_POWER = 5
_SHOWN = 10


def censor_interruptions(ledger: Ledger, responses: Responses, written: Array, group: Codes) -> Responses:
    """Censor each such trial at the longest other RT of its group, which keeps its rank.

    It is over 20 times its group's median, and over r⁵ times, where r is the 90th percentile over the median.
    The second bound spares tasks whose RTs have a long tail, such as solving a problem.
    `written` has the RTs before any trimming, for the notes.
    """
    timed = ledger.kept & (responses.correct | ~responses.timeout) & ~responses.withheld
    rt = responses.rt
    lowest, highest = np.full(group.max() + 1, np.inf), np.zeros(group.max() + 1)
    np.fmin.at(lowest, group[timed], rt[timed])
    np.fmax.at(highest, group[timed], rt[timed])
    # Quantiles are slow, and most groups have too narrow a range to need them.
    rows = np.flatnonzero(timed & (highest > LEAST_RATIO * lowest)[group])
    if not len(rows):
        return responses
    own = pd.Series(rt[rows]).groupby(group[rows])
    median, tail = (own.transform("quantile", share).to_numpy() for share in (0.5, 0.9))
    far = rt[rows] > median * np.maximum(LEAST_RATIO, (tail / median) ** _TAIL_POWER)
    if not far.any():
        return responses
    longest = np.zeros(len(highest))
    np.fmax.at(longest, group[rows[~far]], rt[rows[~far]])
    unit, found = responses.unit, rows[far]
    for row in found[:_SHOWN]:
        cause = (
            f"The RT of {written[row]:,.7g} {unit} is far beyond the participant's others. It counts only "
            f"as longer than {longest[group[row]]:,.7g} {unit}, the longest of those."
        )
        ledger.notes.append(
            str(ledger.rows.problem(int(row), cause, "Set a longest RT to choose the limit."))
        )
    if len(found) > _SHOWN:
        ledger.notes.append(f"The same was done with {counted(len(found) - _SHOWN, 'more trial')}.")
    # A timeout of unknown length was given the length of such a trial.
    stopped = np.isin(group, group[found]) & np.isin(rt, rt[found])
    return responses.censored_at(np.where(stopped, in_ms(longest, unit)[group], np.inf))
