"""Rank-normalised R-hat and bulk effective sample size (Vehtari et al., 2021).

They are computed for all parameters at once: arviz-stats gives the same numbers one parameter at a time,
which takes longer than the sampling.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from pydantic import BaseModel, computed_field
from scipy import fft
from scipy.special import ndtri

from sftlab.core.cells import Array

MAX_RHAT = 1.01
MIN_ESS = 400


class Diagnostics(BaseModel):
    """The worst values over the judged parameters. `attempts` counts runs of the most repeated fit."""

    max_rhat: float
    min_ess_bulk: float
    divergences: int
    sampling_seconds: float
    chains: int
    warmup: int
    draws: int
    attempts: int = 1

    @computed_field  # type: ignore[prop-decorator]
    @property
    def converged(self) -> bool:
        return self.max_rhat <= MAX_RHAT and self.min_ess_bulk >= MIN_ESS and self.divergences == 0


def worst(fits: Iterable[Diagnostics], seconds: float | None = None) -> Diagnostics:
    """Several fits as one. `seconds` is their wall time, if they overlapped."""
    fits = list(fits)
    return Diagnostics(
        max_rhat=max(fit.max_rhat for fit in fits),
        min_ess_bulk=min(fit.min_ess_bulk for fit in fits),
        divergences=sum(fit.divergences for fit in fits),
        sampling_seconds=sum(fit.sampling_seconds for fit in fits) if seconds is None else seconds,
        chains=min(fit.chains for fit in fits),
        warmup=min(fit.warmup for fit in fits),
        draws=min(fit.draws for fit in fits),
        attempts=max(fit.attempts for fit in fits),
    )


@lru_cache(maxsize=8)
def _scores(count: int) -> Array:
    return ndtri((np.arange(1, count + 1) - 0.375) / (count + 0.25))


def _rank_normalise(halves: Array) -> Array:
    flat = halves.reshape(len(halves), -1)
    scores = np.empty(flat.shape)
    np.put_along_axis(scores, np.argsort(flat, axis=1), _scores(flat.shape[1]), axis=1)
    return scores.reshape(halves.shape)


def _variances(halves: Array) -> tuple[Array, Array]:
    length = halves.shape[2]
    within = halves.var(axis=2, ddof=1).mean(axis=1)
    return within, within * (length - 1) / length + halves.mean(axis=2).var(axis=1, ddof=1)


def _rhat(halves: Array) -> Array:
    within, total = _variances(halves)
    return np.sqrt(total / within)


def _ess(halves: Array) -> Array:
    _, chains, length = halves.shape
    size = fft.next_fast_len(2 * length, real=True)
    spectrum = fft.rfft(halves - halves.mean(axis=2, keepdims=True), size)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=1)
    covariance = fft.irfft(power, size)[:, : length - length % 2] / length
    within, total = _variances(halves)
    correlation = 1 - (within[:, None] - covariance) / total[:, None]
    correlation[:, 0] = 1
    # Geyer's initial monotone sequence, with the even lag of the first pair that is not positive.
    pairs = np.minimum.accumulate(correlation[:, ::2] + correlation[:, 1::2], axis=1)
    last = np.minimum((pairs > 0).sum(axis=1), pairs.shape[1] - 1)
    time = -1 + 2 * pairs.clip(min=0).sum(axis=1) + correlation[np.arange(len(last)), 2 * last].clip(min=0)
    return chains * length / np.maximum(time, 1 / np.log10(chains * length))


def rhat_and_ess(draws: Array) -> tuple[Array, Array]:
    """Both for each parameter, from draws of shape (chains, draws, parameters)."""
    chains, length, count = draws.shape
    series = draws[:, : length - length % 2].transpose(2, 0, 1)
    halves = np.ascontiguousarray(series, dtype=float).reshape(count, 2 * chains, -1)
    bulk = _rank_normalise(halves)
    folded = _rank_normalise(np.abs(halves - np.median(halves.reshape(count, -1), axis=1)[:, None, None]))
    return np.maximum(_rhat(bulk), _rhat(folded)), _ess(bulk)
