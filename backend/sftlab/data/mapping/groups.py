"""What each row belongs to, for the checks that compare it with its like."""

from dataclasses import dataclass

import numpy as np

from sftlab.data.rows import Codes, Mask


@dataclass(frozen=True)
class Groups:
    """Arrays of shape (rows,). `group` numbers the participants in each condition, and `cell` their cells.

    A row is `placed` if every channel has a level, and a `catch` trial if none of those is a target.
    `detection` marks the rows on which silence is an answer: those of that task, and of a log of events.
    """

    group: Codes
    cell: Codes
    placed: Mask
    catch: Mask
    detection: Mask

    def crowded(self, marked: Mask, among: Mask, *, share: float, least: int, span: int) -> Mask:
        """The marked rows that are too many to be accidents.

        They are at least `least`, and either over `share` of their group or within `span` rows of `among`.
        """
        if not marked.any():
            return marked
        count = np.bincount(self.group, marked)
        found = marked & ((count >= least) & (count > share * np.bincount(self.group, among)))[self.group]
        places = np.flatnonzero(marked[among])
        if len(places) >= least:
            close = places[least - 1 :] - places[: len(places) - least + 1] < span
            found[np.flatnonzero(marked & among)[np.convolve(close, np.ones(least)) > 0]] = True
        return found
