"""Signs that the mapping is wrong, though the trials can be analysed."""

import numpy as np

from sftlab.core.cells import MIN_TRIALS, Cell, Sample, describe, estimable
from sftlab.data.dataset import Dataset
from sftlab.wording import shortlist


def doubts(dataset: Dataset) -> list[str]:
    slow: dict[int, list[str]] = {}
    poor = []
    for (subject, condition), cells in dataset.groups.items():
        who, enough = f"{subject} in {condition}", estimable(cells)
        for channel in range(len(next(iter(cells)))):
            if _high_is_slower(enough, channel):
                slow.setdefault(channel + 1, []).append(who)
        poor += [
            f"{who} ({describe(c)})" for c, s in cells.items() if len(s.rt) >= MIN_TRIALS and s.accuracy < 0.5
        ]
    found = [
        f'On channel {channel}, "high" is slower than "low" for {shortlist(names, most=5)}. '
        "Check that the levels are the right way round: high salience is the one that is processed faster."
        for channel, names in sorted(slow.items())
    ]
    if poor:
        found.append(f"Accuracy is below 50% for {shortlist(poor, most=5)}. Check how accuracy is coded.")
    return found


def _high_is_slower(cells: dict[Cell, Sample], channel: int) -> bool:
    """Whether mean log RT, summed over cells that differ only in this channel, is higher by two SEs."""
    excess = variance = 0.0
    for cell in cells:
        low = (*cell[:channel], 1, *cell[channel + 1 :])
        if cell[channel] == 2 and low in cells:
            high_rt, low_rt = np.log(cells[cell].correct_rt), np.log(cells[low].correct_rt)
            excess += float(high_rt.mean() - low_rt.mean())
            variance += float(high_rt.var() / len(high_rt) + low_rt.var() / len(low_rt))
    return bool(excess > 2 * np.sqrt(variance))
