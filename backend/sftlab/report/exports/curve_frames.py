"""A result's curves as one tidy data frame."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from sftlab import parallel
from sftlab.analysis.records.curve import Curve, Source
from sftlab.analysis.result import Result
from sftlab.core.cells import Array
from sftlab.core.keys import Key
from sftlab.errors import InputError
from sftlab.parallel import available_cores
from sftlab.report.figures.recipes import CURVES, USUAL
from sftlab.report.text.omissions import no_classical_estimate
from sftlab.report.view import View

_STEP_IF_LARGE = 4
_NUMBERS = ("time", "median", "lower", "upper")


class _Block(NamedTuple):
    """One participant's curves in one array, since so many small ones would take several times the memory."""

    labels: list[tuple[str, ...]]
    lengths: list[int]
    numbers: Array

    @classmethod
    def of(cls, key: Key, curves: Sequence[Curve]) -> _Block:
        """A curve with no band leaves `lower` and `upper` missing."""
        parts = (
            [
                np.full(len(curve.time), np.nan) if (own := getattr(curve, name)) is None else own
                for name in _NUMBERS
            ]
            for curve in curves
        )
        return cls(
            [(*key, curve.function, curve.cell) for curve in curves],
            [len(curve.time) for curve in curves],
            np.hstack([np.empty((len(_NUMBERS), 0)), *parts]),
        )


def _tidy(blocks: Sequence[_Block]) -> pd.DataFrame:
    """One row for each curve and time."""
    labels = pd.DataFrame(
        [row for each in blocks for row in each.labels],
        columns=["subject", "condition", "function", "cell"],
        dtype="str",
    )
    lengths = np.array([length for each in blocks for length in each.lengths], int)
    frame = labels.astype("category").iloc[np.repeat(np.arange(len(labels)), lengths)].reset_index(drop=True)
    for i, name in enumerate(_NUMBERS):
        frame[name] = np.concatenate([np.empty(0), *(each.numbers[i] for each in blocks)])
    return frame


def chosen(result: Result, functions: Sequence[str], view: View, step: int = 1) -> pd.DataFrame:
    """The named functions, by default the `USUAL` ones, at every `step`-th of their times."""
    by_source: dict[Source, list[str]] = {}
    for name in functions or USUAL:
        if name not in CURVES:
            raise InputError(f"There is no function {name!r}. Choose from {', '.join(CURVES)}.")
        by_source.setdefault(view.source_of(result, name), []).append(name)
    if cause := no_classical_estimate(result, functions, view.source):
        raise InputError(f"There are no such curves: {cause}.")

    def of_participant(key: Key) -> _Block:
        curves = (c for source, names in by_source.items() for c in view.curves(result, key, source, *names))
        return _Block.of(key, [curve.thinned(step) for curve in curves])

    with threadpool_limits(1):
        frame = _tidy(list(parallel.each(of_participant, view.keys(result), available_cores())))
    if failed := [found.key for found in result.findings.participants if found.converged is False]:
        frame["converged"] = ~pd.MultiIndex.from_frame(frame[list(Key._fields)]).isin(failed)
    if view.start or view.end:
        return frame[frame["time"].between(view.start or 0, view.end or np.inf)].reset_index(drop=True)
    return frame


def all_curves(result: Result) -> pd.DataFrame:
    """Posterior curves with pointwise 95% bands; without a Bayesian model, empirical curves with none."""
    view = View(band="none" if result.posterior is None else "pointwise")
    frame = chosen(result, (), view, _STEP_IF_LARGE if result.is_large else 1)
    # Seven digits are more than the draws can tell, and halve the file.
    return frame.astype(dict.fromkeys(("median", "lower", "upper"), np.float32))
