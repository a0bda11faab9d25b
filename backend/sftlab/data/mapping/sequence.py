"""What came before each trial."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from sftlab.data.design import Previous
from sftlab.data.ledger import Ledger
from sftlab.data.rows import Codes, Column, Mask
from sftlab.errors import Problem
from sftlab.wording import listing

COLUMN = "previous"
REPEAT, SWITCH = "repeat", "switch"

_MOST_REPEATS = 0.9


class Order(NamedTuple):
    """The rows that were `seen` as trials, each row's `targets` as bits, and those `before` it or -1.

    It is not `mixed` if nearly every trial has the targets of the one before.
    """

    seen: Mask
    targets: Codes
    before: Codes
    mixed: bool

    @classmethod
    def of(cls, ledger: Ledger, levels: list[Codes], placed: Mask, sitting: Codes) -> Order:
        """A trial that is removed was still seen, so it counts as the one before the next. Only where every
        trial would then repeat itself, as in a file with a row for each screen, are removed rows passed over.
        """
        targets = np.sum([(level > 0).astype(int) << i for i, level in enumerate(levels)], axis=0)
        used = ledger.kept & placed
        for seen in (ledger.rows.sound & placed, used):
            before = np.full(len(targets), -1)
            before[seen] = pd.Series(targets[seen]).groupby(sitting[seen]).shift(fill_value=-1)
            if mixed := (before == targets)[used].sum() <= _MOST_REPEATS * used.sum():
                break
        return cls(seen, targets, before, bool(mixed))


def _after(targets: int, channels: int) -> str:
    shown = [str(channel + 1) for channel in range(channels) if targets >> channel & 1]
    return f"after channel{'s' * (len(shown) > 1)} {listing(shown)}" if shown else "after no target"


def previous(ledger: Ledger, by: Previous, channels: int, order: Order) -> Column:
    """Each row's part of the split. It is empty for a trial with no target that serves both parts."""
    rows, (seen, targets, before, mixed) = ledger.rows, order
    names = [_after(each, channels) for each in range(2**channels)] if by == "modality" else [REPEAT, SWITCH]
    if rows.find(COLUMN) and {*names, ""}.issuperset(rows.column(COLUMN).texts):
        # The trials of a bundle lack those that were removed, and carry their split with them.
        return rows.column(COLUMN)
    if not mixed:
        cause = "Nearly every trial has the modality of the row before it, so there is nothing to split by."
        ledger.problems.append(
            Problem(cause, "The rows must be in the order of the trials.", str(rows.parts[0]))
        )
    ledger.remove(seen & (before < 0), "first trial, with none before it")
    codes = before.clip(min=0) if by == "modality" else np.where(targets, (targets & ~before) > 0, 2)
    return Column(codes, pa.array([*names, ""]))
