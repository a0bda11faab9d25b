"""The share of parallel trials in a system that switches between serial and parallel processing."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from sftlab.analysis.participant.verdicts.shape import SLACK, Hypothesis
from sftlab.analysis.records.findings import Estimate
from sftlab.core import signatures
from sftlab.core.architectures import EXHAUSTIVE
from sftlab.core.cells import Array
from sftlab.core.distribution import Distribution
from sftlab.core.functionals import sic

_SHARES = np.linspace(0, 1, 11)
_FINE = np.arange(201) / 200


def _interval(mixture: Hypothesis, t: Array, four: Sequence[Distribution]) -> Array:
    """The median and the 95% highest-density interval, under a flat prior.

    Serial trials add nothing to the MIC, so a share is as likely as the MIC that it predicts.
    """
    mic = np.trapezoid(sic(t, *four), t)
    if mixture == EXHAUSTIVE:
        predicted = np.outer(_SHARES, np.trapezoid(signatures.parallel(t, four)[1], t))
    else:
        predicted = np.asarray(np.trapezoid(signatures.switching_or(t, four, _SHARES), t))
    misfit = mic - predicted
    sd = np.hypot(misfit.std(axis=1), SLACK * predicted[-1].mean()) + 1e-12
    density = softmax(-(np.interp(_FINE, _SHARES, misfit.mean(axis=1) / sd) ** 2) / 2)
    densest = np.argsort(-density)
    inside = _FINE[densest[: np.searchsorted(np.cumsum(density[densest]), 0.95) + 1]]
    return np.array([_FINE[np.searchsorted(np.cumsum(density), 0.5)], inside.min(), inside.max()])


def parallel_share(mixtures: Sequence[Hypothesis], t: Array, four: Sequence[Distribution]) -> Estimate | None:
    """Under the first of the stopping rules that remain, with an interval that holds under all of them."""
    if not mixtures:
        return None
    median, lower, upper = np.array([_interval(each, t, four) for each in mixtures]).T
    return Estimate(median=median[0], lower=lower.min(), upper=upper.max())
