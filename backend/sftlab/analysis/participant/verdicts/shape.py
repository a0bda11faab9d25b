"""How well the SIC has the shape and size that each architecture predicts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from sftlab.analysis.observed import Fitted
from sftlab.core import signatures
from sftlab.core.architectures import EXHAUSTIVE, PARALLEL, Architecture
from sftlab.core.cells import SIC_CELLS, Array, Cells
from sftlab.core.distribution import Distribution, Remembered
from sftlab.core.functionals import sic
from sftlab.core.outcomes import limit_of
from sftlab.core.support import quantile_times, trusted_range

Hypothesis = tuple[Architecture, ...]
"""One architecture, or the two ends of a mixture."""

_SCORES = np.linspace(-1.6, 1.6, 9)
POINTS = ndtr(_SCORES)

PREDICTIONS: dict[Architecture, tuple[float, float, float]] = {
    "serial_or": (0, 0, 0),
    "serial_and": (0, 0, 1),
    "parallel_or": (1, -0.2, 0),
    "parallel_and": (0, 1, 0),
    "coactive": (1.1, 0.75, 0),
}
"""Each SIC as multiples of the exact parallel OR, parallel AND and serial AND curves.

Base time lifts a race's early SIC. Coactive systems have no exact law; diffusions and counters follow the
race late and dip early.
"""

SWITCHING = 1.3
"""Half serial and half parallel AND trials fall below serial AND's curve by about this times M1 M2."""

SLACK = 0.05
"""No law is exact: the SD of each multiple, and of the error at each time as a share of the SIC's range."""

LOOSE = 0.2
"""The SD of what no law fixes: the early part of a race or of a coactive system, and a mixture's share."""

FEW_TRIALS = 40
"""A fit leans on its centre as if on this many trials, so log support shrinks by n / (n + this)."""

MISFIT = 20
"""A prediction does not fit if its squared Mahalanobis distance from the SIC is above this."""


def _curves(t: Array, four: Sequence[Distribution]) -> Array:
    """Draws of those of a `Shape`, with zero for serial AND, which is its area."""
    own = sic(t, *four)
    others = np.zeros_like(own), signatures.product(t, four), signatures.largest(t, four)
    return np.array([own, *signatures.parallel(t, four), *others])


@dataclass(frozen=True)
class Shape:
    """The posterior of the SIC, the three laws, M1 M2 and the largest possible SIC, as a normal one.

    `mean` has shape (6, T + 1): each at `POINTS`, then its area. `covariance` is (6, T + 1, 6, T + 1).
    `trials` are the correct ones of the smallest cell.
    """

    mean: Array
    covariance: Array
    trials: float

    @classmethod
    def of(
        cls, cells: Cells, posterior: Fitted, grid: Array, on_grid: Sequence[Distribution] = ()
    ) -> "Shape":
        """Areas are taken over `grid`, unless a limit cuts a cell: then they are zero, and say nothing.

        `on_grid` are the four cells, if their values there are remembered already.
        """
        samples, four = (
            [cells[cell] for cell in SIC_CELLS],
            [Remembered(posterior[cell]) for cell in SIC_CELLS],
        )
        start, end = trusted_range(samples)
        if limits := [limit for sample in samples if (limit := limit_of(sample, 0)) < end]:
            # The convolution of serial AND looks ahead, where it must find the open tail and not an edge.
            end = max(end, 2 * max(limits) - start)
        t = quantile_times(samples, POINTS)
        draws = np.pad(_curves(t, four), ((0, 0), (0, 0), (0, 1))).astype(float)
        draws[3, :, :-1] = draws[0, :, :-1] - signatures.serial_and_misfit(t, four, start, end)
        if min(map(limit_of, samples)) == np.inf and t[-1] > t[0]:
            draws[..., -1] = np.trapezoid(_curves(grid, on_grid or four), grid) / (t[-1] - t[0])
        mean = draws.mean(axis=1)
        covariance = np.cov(draws.transpose(0, 2, 1).reshape(mean.size, -1)).reshape(2 * mean.shape)
        return cls(mean, covariance, float(min(sample.correct.sum() for sample in samples)))

    @classmethod
    def average(cls, shapes: Sequence["Shape"]) -> "Shape":
        """At matching quantiles, weighted by trials. A law that holds for everyone holds for the average."""
        trials = np.array([each.trials for each in shapes])
        weights = trials / trials.sum()
        mean = np.tensordot(weights, [each.mean for each in shapes], 1)
        covariance = np.tensordot(weights**2, [each.covariance for each in shapes], 1)
        return cls(mean, covariance, float(trials.sum()))

    @property
    def _range(self) -> Array:
        """From the parallel AND curve up to the parallel OR curve."""
        return self.mean[1] - self.mean[2]

    @property
    def sds_from_zero(self) -> Array:
        """Of the SIC and of its area, in SDs that include the slack."""
        return self.mean[0] / np.sqrt(
            self.covariance[0, :, 0].diagonal() + (SLACK * self._range) ** 2 + 1e-12
        )

    @property
    def smaller_effect(self) -> float:
        """The widest gap that the weaker salience manipulation opens between survivor functions."""
        return float(self.mean[-1, :-1].max() / 2)

    def _weigh(self, multiples: Array, freedom: Array) -> tuple[float, float]:
        """The log support of a prediction, and its squared Mahalanobis distance from the SIC.

        The support is -1/2 of that distance, less an Occam penalty for the `freedom` (a covariance) in the
        prediction. Each point's variance is doubled, which discounts the fine detail of a smooth fit.
        """
        contrast = np.append(1, -multiples)
        misfit, noise = contrast @ self.mean, np.einsum("a,aibj,b->ij", contrast, self.covariance, contrast)
        noise += np.diag(noise.diagonal() + (SLACK * self._range) ** 2 + 1e-8)
        distance = float(misfit @ np.linalg.solve(noise + freedom, misfit))
        occam = np.linalg.slogdet(noise + freedom)[1] - np.linalg.slogdet(noise)[1]
        return -0.5 * (distance + occam), distance

    def weigh(self, hypothesis: Hypothesis, between_people: bool = False) -> tuple[float, bool]:
        """Its log support, and whether it fits. A mixture may be one of trials, or also `between_people`."""
        ends = np.array([(*PREDICTIONS[name], 0, 0) for name in hypothesis])
        dips, summed = hypothesis in (("parallel_or",), ("coactive",)), hypothesis == ("coactive",)
        # A MIC beyond the parallel end's is no mixture's, so the share must not be free to reach it.
        parallel = ends[-1] @ self.mean[1:, -1]
        between = (self.mean[0, -1] - parallel) * parallel <= 0
        free = np.array(
            [
                (2 if summed else 1) * SLACK * self.mean[1],
                (LOOSE if dips else SLACK) * self.mean[2],
                LOOSE * between * (ends[0] - ends[-1]) @ self.mean[1:],
            ]
        )
        centres = [ends.mean(axis=0)]
        if hypothesis == EXHAUSTIVE and between:
            centres = [np.array([0, 0, 1, -SWITCHING, 0]), *(centres if between_people else ())]
        support, distance, centre = max(
            ((*self._weigh(centre, free.T @ free), centre) for centre in centres), key=lambda each: each[0]
        )
        if distance > MISFIT:
            distance = min(distance, self._lenient_distance(hypothesis, centre, free.T @ free))
        return support * self.trials / (self.trials + FEW_TRIALS), distance <= MISFIT

    def _lenient_distance(self, hypothesis: Hypothesis, centre: Array, freedom: Array) -> float:
        """With a smooth error for what has no exact law.

        Correlated parallel channels keep the SIC's sign, and take it towards the largest possible. Mixtures
        and coactive systems vary around their prediction.
        """
        if len(hypothesis) > 1 or hypothesis == ("coactive",):
            size = LOOSE / 2 * self._range
        elif hypothesis[0] in PARALLEL:
            largest = np.eye(len(centre))[-1] * (1 if hypothesis == ("parallel_or",) else -1)
            centre, size = (centre + largest) / 2, (largest - centre) @ self.mean[1:] / 4
        else:
            return np.inf
        smooth = np.pad(np.exp(-((_SCORES[:, None] - _SCORES) ** 2)), (0, 1))
        smooth[-1, -1] = 1
        return self._weigh(centre, freedom + np.outer(size, size) * smooth)[1]
