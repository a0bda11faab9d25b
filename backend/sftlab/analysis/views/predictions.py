"""What a participant's best process model predicts for each cell, beside what was observed there."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sftlab.analysis.records.architecture import Prediction
from sftlab.analysis.result import Result
from sftlab.core.cells import Array, label
from sftlab.core.keys import Key
from sftlab.core.outcomes import incidence


class CellFit(NamedTuple):
    """The shares of trials that have ended in a correct and in a wrong response by `times`, shape (2, T)."""

    by: Prediction
    cell: str
    times: Array
    observed: Array
    predicted: Array

    def summary(self, shares: Array) -> tuple[float, float]:
        """Among the responses up to the last time: the median of the correct ones, and their share."""
        correct, wrong = shares
        return float(np.interp(correct[-1] / 2, correct, self.times)), float(
            correct[-1] / max(correct[-1] + wrong[-1], 1e-9)
        )


def cell_fits(result: Result, key: Key) -> Iterator[CellFit]:
    """For each family of channels. A cell's times stop at its limit or deadline."""
    found = result.finding(*key).architecture
    samples = {label(cell): sample for cell, sample in result.observed(*key).cells.items()}
    for prediction in found.predictions if found else ():
        for cell, correct in prediction.correct.items():
            times, sample = np.array(prediction.times), samples[cell]
            predicted = np.array([correct, prediction.wrong.get(cell, [0] * len(times))])
            seen = (times <= sample.rt[-1]) | ~sample.timeout[-1] | (times == times[0])
            yield CellFit(prediction, cell, times[seen], incidence(sample, times[seen]), predicted[:, seen])
