"""Errors and timeouts as each task understands them, which leaves only responses and censored trials."""

from typing import Literal

import numpy as np

from sftlab.core.cells import Array, Cell, Sample
from sftlab.core.tasks import Task

Treatment = Literal["omit", "censor", "miss"]
"""An error is left out, is censored at its RT, or is a trial that never finishes."""

CUT_SHARE = 0.01
"""A limit cuts a cell if more than this share of it lies beyond. Less hardly moves a mean."""


def treatment(task: Task | None, cell: Cell) -> Treatment:
    """The one under which independent parallel channels of unlimited capacity obey their law exactly."""
    if task == "conjunction":
        # "No" is a race between the channels that say no, which a wrong "yes" never finishes.
        return "omit" if min(cell) > 0 else "miss"
    if max(cell) <= 0:
        return "omit"
    return "miss" if task == "detection" else "censor" if task == "choice" else "omit"


def settled(sample: Sample) -> Sample:
    """The same trials, with as many timeouts counted as errors as would have ended in one.

    That is judged from the slowest third of the responses.
    """
    unknown = np.flatnonzero(sample.timeout & ~sample.cut)
    responses = sample.error[~sample.timeout]
    if not len(unknown) or not len(responses):
        return sample
    count = round(len(unknown) * responses[2 * len(responses) // 3 :].mean())
    timeout = sample.timeout.copy()
    timeout[unknown[((np.arange(count) + 0.5) * len(unknown) / max(count, 1)).astype(int)]] = False
    return Sample.of(sample.rt, sample.right, timeout, sample.session)


def treated(sample: Sample, how: Treatment, horizon: float) -> Sample:
    """`horizon` is a time that no trial of the participant outlasts."""
    if not (error := sample.error).any():
        return sample
    if how == "omit":
        sample = settled(sample)
        return sample.only(~sample.error)
    rt = sample.rt
    if how == "miss":
        # Past a limit nothing more is seen, so a miss is not known to outlast the others there.
        limited = sample.timeout.any() and sample.rt[sample.timeout][-1] >= sample.rt[sample.correct].max(
            initial=0
        )
        rt = np.where(error, sample.rt[sample.timeout][-1] if limited else horizon, rt)
    return Sample.of(rt, sample.right, sample.timeout | error, sample.session)


def limit_of(sample: Sample, share: float = CUT_SHARE) -> float:
    """The time past which over `share` of the cell lies unseen, by Kaplan-Meier, or else infinity."""
    if not sample.timeout[-1]:
        return np.inf
    unseen = np.prod(1 - 1 / np.arange(len(sample.rt), 0, -1)[sample.correct])
    return float(sample.rt[-1]) if unseen > share + 1e-9 else np.inf


def incidence(sample: Sample, t: Array) -> Array:
    """The shares of trials that have ended in a correct and in a wrong response before each time, (2, T).

    This is the estimate of Aalen and Johansen (1978): a timeout passes its weight on to the slower trials.
    """
    at_risk = np.arange(len(sample.rt), 0, -1)
    waiting = np.cumprod(1 - ~sample.timeout / at_risk)
    weights = np.append(1, waiting[:-1]) / at_risk * [sample.correct, sample.error]
    return np.pad(weights.cumsum(axis=1), ((0, 0), (1, 0)))[:, np.searchsorted(sample.rt, t)]


def survivor(responded: Array, how: Treatment) -> Array:
    """S(t) of correct responses under a treatment of errors, from an `incidence` that spans the RTs."""
    correct, wrong = responded
    if how == "omit":
        return np.asarray(1 - correct * (1 + wrong[-1] / max(correct[-1], 1e-12)))
    if how == "miss":
        return np.asarray(1 - correct)
    steps, errors = np.diff(responded, prepend=0)
    at_risk = 1 - correct - wrong + steps + errors / 2
    return np.cumprod(1 - steps / np.maximum(at_risk, 1e-12))
