"""Trials with no response: catch trials that were rightly let pass, misses, and rows with no RT."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sftlab.data.design import Design
from sftlab.data.ledger import Ledger
from sftlab.data.mapping.groups import Groups
from sftlab.data.mapping.times import Times
from sftlab.data.rows import Mask

NO_RT = "no response time"
_JITTER = 0.02
_JITTERED_TRIALS = 8


def withheld(ledger: Ledger, times: Times, right: Mask, timeout: Mask, groups: Groups) -> Mask:
    """The `right` catch trials on which the participant did not respond.

    They have no RT, a code for none, or all the same RT, which is how long the program waited.
    """
    right = right & groups.catch & ledger.kept
    if not right.any():
        return right
    found = right & (timeout | times.blank | times.coded)
    rows = np.flatnonzero(right & ~found & ~np.isnan(times.rt))
    own = pd.Series(times.rt[rows]).groupby(groups.group[rows])
    size, low, high = (own.transform(name).to_numpy() for name in ("size", "min", "max"))
    found[rows] = (size > 1) & (high - low <= np.where(size < _JITTERED_TRIALS, 0, _JITTER * np.abs(high)))
    ledger.tell(found, lambda n: f"A correct trial with no target is counted as withheld ({n} in all).")
    return found


def _are_many(missing: Mask, trials: Mask, groups: Groups) -> bool:
    """For a participant or in a short run; or in one cell, or over a stretch such as a session."""
    cells = replace(groups, group=groups.cell)
    return bool(
        groups.crowded(missing, trials, share=0.05, least=5, span=6).any()
        or cells.crowded(missing, trials, share=0.2, least=10, span=70).any()
    )


def settle_missing(ledger: Ledger, design: Design, no_rt: Mask, missed: Mask, groups: Groups) -> Mask:
    """Remove or ask about the rows with `no_rt`, and return those that are timeouts.

    The `missed` ones are marked wrong. They are the slowest trials, so leaving them out would bias capacity.
    """
    if not (no_rt := no_rt & ledger.kept).any():
        return no_rt
    name, choice = design.rt, design.cleaning.missing_rt
    trials = no_rt & groups.placed
    timeout = trials if choice == "timeout" else trials & missed
    if choice == "remove":
        ledger.remove_slow(timeout, NO_RT)
    elif choice is None:
        unsettled = trials & ~(timeout & groups.detection)
        if _are_many(unsettled, ledger.kept & groups.placed, groups):
            ledger.ask_once(
                unsettled,
                lambda _, rows: f"There is no {name} in {rows}, which is too many to pass over.",
                "Say whether these trials are timeouts or are to be removed.",
                setting="cleaning.missing_rt",
            )
            ledger.set_aside(unsettled)
        ledger.tell(timeout, lambda n: f"The trial has no {name}, and is kept as a timeout ({n} in all).")
        ledger.tell(
            no_rt & ~timeout,
            lambda n: (
                f"{name} is missing, so the row is left out ({n} in all). "
                "If these are timeouts, declare them so that they count as slow trials."
            ),
        )
    ledger.remove(no_rt & ~timeout, NO_RT)
    return timeout
