"""How often something happens, from simulated cases in one population or in several that may be the true
one."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel
from scipy.special import log_ndtr, logsumexp, ndtr, ndtri, softmax

Scores = list[bool | None]
"""Whether each verdict was right, with None for an inconclusive one."""

_MEANS, _SDS = np.meshgrid(np.linspace(-4, 4, 161), np.linspace(0, 1.7, 12) ** 2)
_NODES = ndtri((np.arange(31) + 0.5) / 31)
_PROBITS = _MEANS.reshape(-1, 1) + _SDS.reshape(-1, 1) * _NODES


class Rate(BaseModel):
    """A share of the simulated cases, with a 95% interval."""

    share: float
    lower: float
    upper: float

    @classmethod
    def of(cls, share: float, cases: float) -> Rate:
        """Wilson's interval. `cases` is the number of independent ones that the share is worth."""
        pull = float(ndtri(0.975)) ** 2 / cases
        centre, reach = share + pull / 2, (pull * share * (1 - share) + pull**2 / 4) ** 0.5
        lower, upper = (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)
        return cls(share=share, lower=max(min(lower, share), 0), upper=min(max(upper, share), 1))

    @classmethod
    def among(cls, counts: Sequence[tuple[int, int]]) -> Rate:
        """The median and limits of a population's own rate, from the hits and the cases in each of several.

        The rates' probits are taken to be normal, as those of a test's power are.
        """
        each = np.array([(hits, cases - hits) for hits, cases in counts])
        logs = np.tensordot(each, log_ndtr([_PROBITS, -_PROBITS]), 1)
        weights = np.repeat(softmax(logsumexp(logs, axis=-1).sum(axis=0)), len(_NODES))
        found = np.quantile(_PROBITS.ravel(), [0.5, 0.025, 0.975], weights=weights, method="inverted_cdf")
        return cls(**dict(zip(cls.model_fields, ndtr(found).round(2), strict=True)))


class Outcome(BaseModel):
    """How often a verdict is conclusive and `right`, or conclusive and `wrong`. The rest are inconclusive."""

    right: Rate
    wrong: Rate

    @classmethod
    def of(cls, populations: Sequence[Scores], cases: float | None = None) -> Outcome:
        """`cases` is what a lone population's scores are worth, if they are not independent."""

        def rate(wanted: bool) -> Rate:
            counts = [(own.count(wanted), len(own)) for own in populations]
            hits, every = counts[0]
            return Rate.among(counts) if len(counts) > 1 else Rate.of(hits / every, cases or every)

        return cls(right=rate(True), wrong=rate(False))
