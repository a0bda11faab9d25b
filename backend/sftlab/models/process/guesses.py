"""Responses that the channels did not decide, which every architecture has alike.

A `stray` one comes at any time and is right by chance. A `fast guess` comes early and may favour one answer.
A `slip` is the other response than the one decided on.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from sftlab.core.cells import Array, Mask
from sftlab.models.process.counts import Counts
from sftlab.models.process.terms import NEVER, Term, Values

PREDICTORS = ("stray", "fast guess", "guess time", "guess bias", "slip")

FIRST_STRAY, STRAYS_IN_TIME = -0.2, 0.7
"""This share of stray responses is spread evenly from that time to the last edge. The rest come later."""

_FAST_SCALE = 0.2


def terms(says_yes: Mask, errs: bool, strays_only: bool = False) -> Iterator[Term]:
    """Rates and the bias are log odds. Fast guesses have a logistic time."""
    fast, wrong = not strays_only, errs and not strays_only
    yield Term("stray", "", -5, 1)
    yield Term("fast guess", "", *((-5.5, 1.5) if fast else (NEVER, 0)))
    yield Term("guess time", "", 0.5, 0.4 * fast)
    yield Term("guess bias", "", 0, 1.5 * wrong, np.where(says_yes, 1, -1))
    yield Term("slip", "", *((-5.5, 1.5) if wrong else (NEVER, 0)))


def answers(values: Values, responses: Array, edges: Array, counts: Counts) -> tuple[Array, Array]:
    """The share of each outcome that becomes each response, (N, cells, 2, outcomes), and the shares of trials
    that are correct and wrong guesses by each edge, (N, cells, 2, edges)."""
    slip, stray, fast = (expit(values[name][:, :1, :1, None]) for name in ("slip", "stray", "fast guess"))
    decided = (1 - fast) * (1 - stray) * ((1 - slip) * responses + slip * responses[:, ::-1])
    spread = ((edges - FIRST_STRAY) / (counts.edges[-1] - FIRST_STRAY)).clip(0, 1)
    strays = (1 - fast) * stray * STRAYS_IN_TIME * spread
    early = fast * expit((edges - values["guess time"][:, :1, :1, None]) / _FAST_SCALE)
    if not counts.errs:
        return decided, (early + strays) * [[1], [0]]
    return decided, early * expit(values["guess bias"][:, 0, :, None, None] * [[1], [-1]]) + strays / 2
