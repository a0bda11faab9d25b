"""Trials as earlier releases stored them."""

import numpy as np
import pandas as pd

from sftlab.core.cells import label

_SLOW = r"timeout$|RT above |RT more than "


def upgraded(trials: pd.DataFrame, ledger: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Release 1.0.0 kept no sessions, and only a count of the slow trials that it removed.

    Each of those is known to have outlasted the trials of its cell that were kept.
    """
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


def numbered(tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Until 1.1.0 trials were kept in their order with no number. The place of a slow one is lost."""
    trials = tables["trials"]
    tables = tables | {
        "trials": trials.assign(trial=trials.groupby("subject").cumcount().astype(np.int32) + 1)
    }
    return tables | {"slow": tables["slow"].assign(trial=np.int32(0))} if "slow" in tables else tables
