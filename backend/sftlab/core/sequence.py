"""The cost of a switch of modality from the trial before, and the trials that have none."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sftlab.core.cells import MIN_TRIALS, Cell, Cells, Sample
from sftlab.core.drift import is_in_order


class Cost(NamedTuple):
    value: float
    error: float


def _targets(cell: Cell) -> int:
    return sum(1 << i for i, level in enumerate(cell) if level > 0)


def _before(cells: Cells) -> dict[Cell, NDArray[np.integer]]:
    """The targets of each trial's predecessor in its session, as bits; -1 if it is not among these."""
    if not is_in_order(cells):
        return {}
    targets, session = np.full((2, max(int(sample.trial.max()) for sample in cells.values()) + 1), -1)
    for cell, sample in cells.items():
        targets[sample.trial], session[sample.trial] = _targets(cell), sample.session
    return {
        c: np.where(session[s.trial - 1] == s.session, targets[s.trial - 1], -1) for c, s in cells.items()
    }


def repeats(cells: Cells) -> dict[Cell, Sample]:
    """The trials whose targets are those of the trial before, and all that have no target.

    A cost that falls on single targets alone would pass for a violation of Miller's bound after any one kind
    of trial. So each display is taken after itself, as by Gondan, Lange, Rösler and Röder (2004).
    """
    own = {
        c: cells[c].only((before == _targets(c)) | (not _targets(c))) for c, before in _before(cells).items()
    }
    return {cell: sample for cell, sample in own.items() if len(sample.rt) >= MIN_TRIALS}


def switch_cost(cells: Cells) -> Cost | None:
    """A single target's mean correct RT after another single target, less that after itself, over cells."""
    gaps, covered = [], set()
    singles = {_targets(cell) for cell in cells if _targets(cell).bit_count() == 1}
    for cell, before in _before(cells).items():
        sample, same = cells[cell], before == _targets(cell)
        after = [sample.rt[sample.correct & each] for each in (np.isin(before, list(singles)) & ~same, same)]
        if _targets(cell) in singles and min(map(len, after)) >= MIN_TRIALS // 2:
            gaps.append((after[0].mean() - after[1].mean(), sum(rt.var(ddof=1) / len(rt) for rt in after)))
            covered.add(_targets(cell))
    if len(covered) < 2:
        return None
    gap, variance = np.mean(gaps, axis=0).tolist()
    return Cost(gap, (variance / len(gaps)) ** 0.5)
