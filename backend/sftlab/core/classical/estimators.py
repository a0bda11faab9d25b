"""Step-function estimates of an RT distribution: Kaplan-Meier for S and F, Nelson-Aalen for H and K."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import digamma, zeta

from sftlab.core.cells import Array, Sample
from sftlab.core.distribution import Distribution


def running_total(values: Array) -> Array:
    """Shape (J + 1, ...): row j sums the first j rows of `values`."""
    total = np.zeros((len(values) + 1, *values.shape[1:]), values.dtype)
    np.add.accumulate(values, out=total[1:])
    return total


def _harmonic(n: Array, power: int) -> Array:
    """1 + 1/2^power + ... + 1/n^power, less a constant, for weighted counts too."""
    return digamma(n + 1) if power == 1 else -zeta(power, n + 1)


@cache
def _harmonic_table(bits: int, power: int) -> Array:
    return _harmonic(np.arange(2.0**bits), power)


def _harmonic_sum(after: Array, count: Array, power: int) -> Array:
    """The `count` terms of the series that follow its first `after`. Whole counts are quicker to look up."""
    last = after + count
    if last.dtype.kind != "i":
        return _harmonic(last, power) - _harmonic(after, power)
    table = _harmonic_table(int(last.max()).bit_length(), power)
    return table[last.astype(np.intp, copy=False)] - table[after.astype(np.intp, copy=False)]


def _share(part: Array, whole: Array) -> Array:
    return part / np.maximum(whole, 1e-300)


def _slots(samples: Sequence[Sample], rt: Array) -> tuple[Array, NDArray[np.intp]]:
    """The J distinct times, and each trial's index in a (3, J) table of correct, error and timeout counts."""
    order = rt.argsort(kind="stable")
    ordered, first = rt[order], np.ones(len(rt), bool)
    first[1:] = ordered[1:] > ordered[:-1]
    times, place = ordered[first], np.empty_like(order)
    place[order] = first.cumsum() - 1
    outcome = np.concatenate([~sample.correct + sample.timeout.astype(int) for sample in samples])
    return times, outcome * len(times) + place


@dataclass(frozen=True)
class Steps:
    """The jumps of a Nelson-Aalen estimate at ascending `times` (J,). The other arrays have shape (J, ...).

    Of the `leaving` trials at a time, `events` are counted; `remaining` are at risk just after it. The
    jump is the untied estimate, 1/Y + 1/(Y - 1) + ..., averaged over every order of the tied trials. The
    plainer events/Y falls short of -ln S by more in faster cells, which biases capacity when RTs are rounded.
    """

    times: Array
    events: Array
    leaving: Array
    remaining: Array
    squares: Array
    reverse: bool = False

    @cached_property
    def sizes(self) -> Array:
        return _share(self.events, self.leaving) * _harmonic_sum(self.remaining, self.leaving, 1)

    @cached_property
    def variances(self) -> Array:
        """The same sums over 1/Y², with each event counted by its squared weight, `squares`."""
        return _share(self.squares, self.leaving) * _harmonic_sum(self.remaining, self.leaving, 2)

    def _accumulate(self, values: Array) -> Array:
        return running_total(values[::-1])[::-1] if self.reverse else running_total(values)

    @cached_property
    def totals(self) -> Array:
        """Shape (J + 1, ...): the sum of the jumps before each, or with `reverse` from each on."""
        return self._accumulate(self.sizes)

    @cached_property
    def total_variances(self) -> Array:
        return self._accumulate(self.variances)


@dataclass(frozen=True)
class Empirical(Distribution):
    """Counts of trials, shape (J,) or (J, resamples), at the distinct ascending `times` (J,).

    As in Houpt and Townsend (2012), errors are at risk in H and K but are no events; S and F leave them
    out. Timeouts are right-censored throughout. `weights` is the mean weight of the correct trials at each
    time, as their variance needs it.
    """

    times: Array
    correct: Array
    errors: Array
    timeouts: Array
    weights: Array | float = 1.0

    @classmethod
    def of(cls, samples: Sequence[Sample], weights: Sequence[float] | None = None) -> Empirical:
        """Pool samples, each trial having its sample's weight."""
        times, slots = _slots(samples, np.concatenate([sample.rt for sample in samples]))
        if weights is None:
            return cls(times, *np.bincount(slots, minlength=3 * len(times)).reshape(3, -1))
        weight = np.repeat(weights, [len(sample.rt) for sample in samples])
        counts, squares = (np.bincount(slots, w, 3 * len(times)).reshape(3, -1) for w in (weight, weight**2))
        return cls(times, counts[0], counts[1], counts[2], _share(squares[0], counts[0]))

    @classmethod
    def resampled(
        cls, samples: Sequence[Sample], weights: Sequence[float] | None, t: Array, count: int, rng: Generator
    ) -> Empirical:
        """`count` bootstrap resamples within each sample, good for reading at the times `t` only.

        Trials between neighbouring times are treated as tied, so the cost does not grow with their number.
        Each resample also gets, on average, one response before all others and one after; without them a
        band has no width where a cell has no trials.
        """
        rt = np.concatenate([sample.rt for sample in samples])
        edges = np.union1d(t, np.quantile(rt, np.linspace(0, 1, 17)))
        above = edges[edges.searchsorted(rt)]
        times, slots = _slots(samples, np.where(rt == above, above, np.nextafter(above, -np.inf)))
        counts = np.zeros((3 * len(times), count), int if weights is None else float)
        parts = np.split(slots, np.cumsum([len(sample.rt) for sample in samples])[:-1])
        for part, weight in zip(parts, weights or [1] * len(parts), strict=True):
            filled, sizes = np.unique(part, return_counts=True)
            counts[filled] += weight * rng.multinomial(len(part), sizes / len(part), count).T
        counts = np.pad(counts.reshape(3, -1, count), ((0, 0), (1, 1), (0, 0)))
        counts[0, [0, -1]] = rng.poisson(1, (2, count))
        return cls(np.concatenate([[-np.inf], times, [np.inf]]), *counts)

    @cached_property
    def _passed(self) -> Array:
        return running_total(self.correct + self.errors + self.timeouts)

    @property
    def trials(self) -> Array:
        return self._passed[-1]

    @cached_property
    def forward(self) -> Steps:
        """The jumps of H."""
        remaining = self.trials - self._passed[1:] + self.timeouts
        responses = self.correct + self.errors
        return Steps(self.times, self.correct, responses, remaining, self.correct * self.weights)

    @cached_property
    def backward(self) -> Steps:
        """The jumps of -K. With timeouts, the last is at infinity, for the trials that outlast the deadline.

        Where deadlines differ, a timeout hands its weight to the trials that went on longer (Efron's
        redistribution to the right).
        """
        correct, responses, times = self.correct, self.correct + self.errors, self.times
        if not self.timeouts.any():
            return Steps(times, correct, responses, self._passed[:-1], correct * self.weights, reverse=True)
        later = self.trials - self._passed[1:]
        growth = np.cumprod(1 + _share(self.timeouts * (later > 1e-9), later), axis=0)
        gain = np.concatenate([np.ones_like(growth[:1]), growth[:-1]])
        before = running_total(responses * gain)
        beyond = np.maximum(self.trials - before[-1:], 0)
        events, leaving, squares = (
            np.concatenate([values * gain, beyond])
            for values in (correct, responses, correct * self.weights * gain)
        )
        return Steps(np.append(times, np.inf), events, leaving, before, squares, reverse=True)

    @cached_property
    def _arrived(self) -> Array:
        return running_total(self.backward.leaving)

    @cached_property
    def _survivors(self) -> Array:
        gone = running_total(self.correct + self.timeouts)
        if not self.timeouts.any():
            return 1 - _share(gone, gone[-1])
        staying = np.cumprod(1 - np.minimum(_share(self.correct, gone[-1] - gone[:-1]), 1), axis=0)
        return np.concatenate([np.ones_like(staying[:1]), staying])

    def at(self, totals: Array, t: Array, side: Literal["left", "right"] = "right") -> Array:
        """Running totals (J + 1, ...) read at times (T,): through each t, or with "left" just before it."""
        return totals[self.times.searchsorted(t, side)].T

    def survivor(self, t: Array) -> Array:
        return self.at(self._survivors, t)

    def cdf(self, t: Array) -> Array:
        return 1 - self.survivor(t)

    def cumulative_hazard(self, t: Array) -> Array:
        """The sum of 1/Y over correct responses up to t, where Y counts trials that are at least as slow."""
        return self.at(self.forward.totals, t)

    def cumulative_reverse_hazard(self, t: Array) -> Array:
        """Minus the sum of 1/G over correct responses from t on, where G counts trials at least as fast."""
        return -self.at(self.backward.totals, t, "left")

    def variance(self, t: Array, *, reverse: bool) -> Array:
        """The variance of H, or with `reverse` of K."""
        steps = self.backward if reverse else self.forward
        return self.at(steps.total_variances, t, "left" if reverse else "right")

    def at_risk(self, t: Array, *, reverse: bool) -> Array:
        """Y, or with `reverse` G."""
        if reverse:
            return self._arrived[self.backward.times.searchsorted(t, "right")].T
        return (self.trials - self._passed[self.times.searchsorted(t)]).T
