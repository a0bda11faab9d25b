"""Speed that drifts from trial to trial, and RTs with what their neighbours predict of it divided out.

Like practice over sessions, drift speeds both channels together. A trial's log RT is its cell's mean, plus a
state that is a sum of autoregressions, plus noise. The state is predicted from the other trials on both
sides and never from the trial itself, so dividing by it keeps the law of every architecture.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from sftlab.core.cells import MIN_TRIALS, Array, Cell, Cells, Sample

LEVEL = 0.01
"""Drift is taken to be there at this level, so that steady data are left alone."""

MEMORIES = np.array([2, 8, 32, 128, 512])
"""In trials: over each, one of the autoregressions forgets all but 1/e of its state."""

_HUBER = 2.5
_BANDS, _STEPS = 60, 200


@dataclass(frozen=True)
class _Series:
    """A participant's correct responses in their order. `place` counts all trials from the first of them."""

    first: int
    place: NDArray[np.integer]
    cell: NDArray[np.intp]
    rt: Array

    @classmethod
    def of(cls, cells: Cells) -> _Series | None:
        """A withheld response that was given a fixed time says nothing of speed."""
        own = [s.only(s.correct) for s in cells.values() if len(np.unique(s.correct_rt)) >= MIN_TRIALS]
        if not own or not all(each.trial.all() for each in own):
            return None
        trial, rt = np.concatenate([s.trial for s in own]), np.concatenate([s.rt for s in own])
        cell, order = np.repeat(np.arange(len(own)), [len(s.rt) for s in own]), trial.argsort()
        return cls(int(trial.min()), trial[order] - trial.min(), cell[order], rt[order])

    @property
    def is_mixed(self) -> bool:
        """False if the rows are sorted or blocked by cell, or sorted by RT: neighbours are then no guide."""
        by_chance = np.sum((np.bincount(self.cell) / len(self.cell)) ** 2)
        steps = np.sign(np.diff(self.rt))
        repeats = np.mean(np.diff(self.cell) == 0)
        return bool(repeats < (1 + by_chance) / 2 and abs(steps.sum()) < np.abs(steps).sum() / 2)

    def _centred(self, values: Array, by: NDArray[np.intp]) -> Array:
        return values - (np.bincount(by, values) / np.maximum(np.bincount(by), 1))[by]

    def residuals(self, origin: float) -> Array:
        """Of log RT, with outliers pulled in. What the cell before adds is no drift, and is taken out."""
        left = self._centred(
            np.log(np.maximum(self.rt - origin, 0.05 * np.quantile(self.rt, 0.01))), self.cell
        )
        reach = _HUBER * np.sqrt(np.bincount(self.cell, left**2) / np.bincount(self.cell))[self.cell]
        before = np.append(0, np.where(np.diff(self.place) == 1, self.cell[:-1] + 1, 0))
        return self._centred(self._centred(left.clip(-reach, reach), before), self.cell)

    @cached_property
    def size(self) -> int:
        """Room enough that a convolution does not wrap round."""
        return 2 << int(self.place[-1]).bit_length()

    def transform(self, values: Array | float) -> NDArray[np.complexfloating]:
        series = np.zeros(self.size)
        series[self.place] = values
        return np.fft.rfft(series)

    @cached_property
    def correlations(self) -> Array:
        """Those of the noise and of each autoregression, shape (parts, lags), round the circle."""
        lags = np.abs(np.fft.fftfreq(self.size, 1 / self.size))
        return np.vstack([lags == 0, np.exp(-lags / MEMORIES[:, None])])

    def variances(self, residuals: Array) -> tuple[Array, float]:
        """Those of the noise and the autoregressions, and twice their log likelihood ratio to noise alone.

        The likelihood is Whittle's, in bands of frequency, with the periodogram that is expected of a series
        with these gaps (Sykulski et al., 2019). Each step is a multiplicative one, which keeps them positive.
        """
        pairs = np.fft.irfft(np.abs(self.transform(1.0)) ** 2)
        starts = np.unique(np.geomspace(2, self.size / 2, _BANDS).astype(int))
        widths = np.diff(starts, append=self.size // 2 + 1)
        observed = np.add.reduceat(np.abs(self.transform(residuals)) ** 2, starts) / widths
        expected = np.add.reduceat(np.fft.rfft(self.correlations * pairs).real, starts, axis=1) / widths
        weights = widths * len(residuals) / widths.sum()
        steady = np.average(observed, weights=weights)
        found = np.append(0.8, np.full(len(MEMORIES), 0.04)) * steady / len(residuals)
        for _ in range(_STEPS):
            spectrum = found @ expected
            found *= (expected @ (weights * observed / spectrum**2)) / (expected @ (weights / spectrum))
        return found, float(weights @ (np.log(steady / spectrum) + 1 - observed / spectrum))

    def predicted(self, residuals: Array, variances: Array) -> Array:
        """The state at every place, from all others: the interpolator of Kolmogorov and Wiener.

        Where neighbours are missing, the others share their weight with the prior mean.
        """
        precision = 1 / np.fft.rfft(variances @ self.correlations).real
        weights = 1 - precision / np.fft.irfft(precision)[0]
        total, present = (np.fft.irfft(weights * self.transform(each)) for each in (residuals, 1.0))
        end = self.place[-1] + 1
        return total[:end] / (1 - weights[0] + present[:end].clip(min=0))


@dataclass(frozen=True)
class Drift:
    """`variances` are those of ln(RT - `origin`): of the noise, and then at each of `MEMORIES`.

    `share` of all that variance is drift. What the neighbours cannot predict of it gives two channels the
    correlation `left`.
    """

    variances: list[float]
    origin: float
    share: float
    left: float

    def stretch(self, cells: Cells) -> dict[Cell, Array]:
        """For each trial, RT - `origin` as a multiple of what it would be at the usual speed."""
        if not (series := _Series.of(cells)):
            return {cell: np.ones(len(sample.rt)) for cell, sample in cells.items()}
        state = series.predicted(series.residuals(self.origin), np.array(self.variances))
        return {
            cell: np.exp(state.take(sample.trial - series.first, mode="clip") * (sample.trial > 0))
            for cell, sample in cells.items()
        }

    def undone(self, cells: Cells) -> dict[Cell, Sample]:
        return {
            cell: cells[cell].stretched(1 / own, self.origin) for cell, own in self.stretch(cells).items()
        }


def is_in_order(cells: Cells) -> bool:
    """Whether the cells are mixed in what can be the order of the trials."""
    return bool((series := _Series.of(cells)) and series.is_mixed)


def estimate(cells: Cells, origin: float = 0) -> Drift | None:
    """None if the speed is steady, or the order of the trials is not known."""
    if not (series := _Series.of(cells)) or not series.is_mixed:
        return None
    residuals = series.residuals(origin)
    variances, ratio = series.variances(residuals)
    # Variances are tested at the edge of their range, which halves the tail.
    if not chdtrc(2, ratio) / 2 < LEVEL:
        return None
    variances = variances.round(9)
    unexplained = np.mean((residuals - series.predicted(residuals, variances)[series.place]) ** 2)
    share, left = (max(1 - variances[0] / each, 0) for each in (np.mean(residuals**2), unexplained))
    return Drift(variances.tolist(), origin, float(share), float(left))
