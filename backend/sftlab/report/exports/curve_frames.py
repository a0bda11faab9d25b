"""A result's curves as one tidy data frame."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from sftlab import parallel
from sftlab.analysis.records.curve import Curve, Source
from sftlab.analysis.result import Result
from sftlab.core.keys import Key
from sftlab.errors import InputError
from sftlab.parallel import available_cores
from sftlab.report.figures.recipes import CURVES, USUAL
from sftlab.report.text.omissions import no_classical_estimate
from sftlab.report.view import View

_STEP_IF_LARGE = 4


def tidy(curves: Iterable[tuple[Key, Curve]]) -> pd.DataFrame:
    """One row for each curve and time. A curve with no band leaves `lower` and `upper` missing."""
    curves = list(curves)
    lengths = np.array([len(curve.time) for _, curve in curves], int)
    labels = pd.DataFrame(
        [(*key, curve.function, curve.cell) for key, curve in curves],
        columns=["subject", "condition", "function", "cell"],
        dtype="str",
    )
    frame = labels.astype("category").iloc[np.repeat(np.arange(len(curves)), lengths)].reset_index(drop=True)
    for name in ("time", "median", "lower", "upper"):
        parts = (getattr(curve, name) for _, curve in curves)
        filled = [
            np.full(n, np.nan) if part is None else part for part, n in zip(parts, lengths, strict=True)
        ]
        frame[name] = np.concatenate([np.empty(0), *filled])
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

    def of_participant(key: Key) -> list[tuple[Key, Curve]]:
        curves = (c for source, names in by_source.items() for c in view.curves(result, key, source, *names))
        return [(key, curve.thinned(step)) for curve in curves]

    with threadpool_limits(1):
        frame = tidy(chain.from_iterable(parallel.each(of_participant, view.keys(result), available_cores())))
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
