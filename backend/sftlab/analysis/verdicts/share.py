"""The share of parallel trials in a system that switches between serial and parallel processing."""

from collections.abc import Sequence

import numpy as np

from sftlab.analysis.verdicts.findings import Estimate
from sftlab.analysis.verdicts.shape import Hypothesis
from sftlab.core import signatures
from sftlab.core.architectures import EXHAUSTIVE
from sftlab.core.cells import Array
from sftlab.core.distribution import Distribution
from sftlab.core.functionals import sic

_SHARES = np.linspace(0, 1, 11)


def _quantiles(mixture: Hypothesis, t: Array, four: Sequence[Distribution]) -> Array:
    """Serial trials add nothing to the MIC, so the share is the one that predicts it.

    The limits are those shares at which the draws' MIC is just still reached, as in Fieller's interval. They
    run from 0 to 1 where salience has no clear effect.
    """
    mic = np.trapezoid(sic(t, *four), t)
    if mixture == EXHAUSTIVE:
        excess = mic - np.outer(_SHARES, np.trapezoid(signatures.parallel(t, four)[1], t))
    else:
        excess = np.asarray(np.trapezoid(signatures.switching_or(t, four, _SHARES), t) - mic)
    fine = np.linspace(0, 1, 201)
    median, upper, lower = (
        np.interp(fine, _SHARES, each) for each in np.quantile(excess, [0.5, 0.025, 0.975], axis=1)
    )
    centre = fine[np.abs(median).argmin()]
    inside = np.append(fine[(upper <= 0) & (lower >= 0)], centre)
    return np.array([centre, inside.min(), inside.max()])


def parallel_share(mixtures: Sequence[Hypothesis], t: Array, four: Sequence[Distribution]) -> Estimate | None:
    """Under the first of the stopping rules that remain, with an interval that holds under all of them."""
    if not mixtures:
        return None
    median, lower, upper = np.array([_quantiles(each, t, four) for each in mixtures]).T
    return Estimate(median=median[0], lower=lower.min(), upper=upper.max())
