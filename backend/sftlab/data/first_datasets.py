"""Trials as release 1.0.0 stored them: with no sessions, and with only a count of the slow ones removed."""

import numpy as np
import pandas as pd

from sftlab.core.cells import label

_SLOW = r"timeout$|RT above |RT more than "


def upgraded(trials: pd.DataFrame, ledger: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each slow trial that was removed is known to have outlasted those of its cell that were kept."""
    trials = trials.assign(session=np.int32(1))
    tables = {"trials": trials, "ledger": ledger}
    removed = ledger[ledger["reason"].str.match(_SLOW)]
    if len(removed):
        channels = [name for name in trials if name.startswith("channel")]
        last = trials.sort_values("rt").drop_duplicates(["subject", "condition", *channels], keep="last")
        last = last.assign(cell=list(map(label, last[channels].itertuples(index=False)))).merge(removed)
        slow = last.loc[last.index.repeat(last["trials"]), trials.columns].reset_index(drop=True)
        tables["slow"] = slow.assign(correct=False, timeout=True)
    return tables
