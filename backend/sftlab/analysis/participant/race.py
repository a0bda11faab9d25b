"""One participant's distribution functions beside Miller's bound, and what is measured on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sftlab.analysis.observed import Observed
from sftlab.analysis.records.study import RaceParticipant
from sftlab.core import outcomes
from sftlab.core.cells import MIN_TRIALS, Array, Cell, Cells, Sample
from sftlab.core.classical.pooling import Estimates
from sftlab.core.formulas import bound_or_upper, raab
from sftlab.core.keys import Key
from sftlab.core.terms import POOLED, Pools, capacity_pools, singles_of

QUANTILES = np.arange(1, 7) / 20
"""Of a participant's correct RTs. Later, the bound is near 1 and says little."""

_LEAST_HITS = 5


class Curves(NamedTuple):
    """Shares of all trials, shape (T,); `singles` has a row for each channel."""

    both: Array
    singles: Array
    miller: Array
    raab: Array

    @property
    def excess(self) -> Array:
        return self.both - self.miller


@dataclass(frozen=True)
class Race:
    """Every error is a trial that never finishes, under which the bound holds in either OR task.

    So a single target that is seldom or never detected counts too.
    """

    cells: Cells
    pools: Pools
    estimates: Estimates
    choice: bool

    @classmethod
    def of(cls, observed: Observed) -> Race | None:
        cells = {cell: each for cell, each in observed.cells.items() if len(each.rt) >= MIN_TRIALS}
        heard = [c for c, each in cells.items() if len(singles_of(c)) < 2 or each.correct.sum() >= MIN_TRIALS]
        if (
            observed.rule not in ("or", None)
            or observed.at_chance
            or not (pools := capacity_pools(heard).get(POOLED))
        ):
            return None
        used = {cell: cells[cell] for pool in pools for cell in pool}
        treated = {cell: outcomes.treated(sample, "miss", observed.horizon) for cell, sample in used.items()}
        # With no task declared, the smaller correction is the cautious one.
        guesses = observed.false_alarms(observed.task or "choice", "race", observed.horizon)
        return cls(used, pools, Estimates(treated, guesses), observed.task == "choice")

    @cached_property
    def _rt(self) -> Array:
        return np.concatenate([sample.correct_rt for sample in self.cells.values()])

    @cached_property
    def _finishing(self) -> Race:
        """A wrong choice ends a trial, so there the channels' own times are those with errors censored."""
        if not self.choice:
            return self
        censored = {cell: outcomes.treated(sample, "censor", np.inf) for cell, sample in self.cells.items()}
        return replace(self, estimates=Estimates(censored, self.estimates.wrong))

    def times(self, shares: Array) -> Array:
        """Quantiles of the correct RTs of all these cells together, as far as they all were observed."""
        return np.quantile(self._rt, shares).clip(max=self.estimates.limit(self.pools))

    def at(self, t: Array, pools: Pools | None = None) -> Curves:
        parts, guesses = self.estimates.of(pools or self.pools, weighted=True), self.estimates.guesses
        both, *singles = (part.cdf(t) for part in parts)
        miller = bound_or_upper(t, *parts, guesses=guesses).clip(0, 1)
        return Curves(both, np.array(singles), miller, raab(t, *parts, guesses=guesses))

    @cached_property
    def _steps(self) -> Array:
        """Every time at which a curve changes."""
        guessed = self.estimates.wrong.correct_rt if self.estimates.wrong else np.empty(0)
        return np.unique(np.append(self._rt, guessed).clip(max=self.estimates.limit(self.pools)))

    @property
    def area(self) -> float:
        return float(self.at(self._steps[:-1]).excess.clip(min=0) @ np.diff(self._steps))

    def _gain(self, both: Cell) -> Array:
        """Means are over the same share of each cell's trials, its fastest. Two targets make up for each
        other's misses with slow responses, which would otherwise count against them."""
        cells = (both, *singles_of(both))
        own, *singles = (self.cells[cell].correct_rt for cell in cells)
        if not (heard := [i for i, rt in enumerate(singles) if len(rt) >= _LEAST_HITS]):
            return np.array([own.mean(), np.nan, np.nan, np.nan, 1])
        faster = min(heard, key=lambda i: singles[i].mean())
        curves = self._finishing.at(self._steps, tuple((cell,) for cell in cells))
        alone = curves.singles[faster]
        share = min(alone[-1], curves.both[-1])
        single, observed, predicted = (
            np.diff(each.clip(max=share), prepend=0) @ self._steps / share
            for each in (alone, curves.both, np.maximum.accumulate(np.maximum(curves.raab, alone)))
        )
        variance = own.var(ddof=1) / len(own) + singles[faster].var(ddof=1) / len(singles[faster])
        return np.array([own.mean(), single - observed, variance, single - predicted, share])

    def gains(self) -> Array:
        """A row for each salience: the redundant targets' mean RT, the gain, its variance, Raab's gain, and
        the share of trials that the gains are over."""
        return np.array(list(map(self._gain, self.pools[0])))

    def noise(self, t: Array) -> tuple[Array, Array]:
        """F (roles, T) and 1 / trials (roles,) of the redundant targets, each single one and the guesses."""
        curves, wrong = self.at(t), self.estimates.wrong
        guessed = self.estimates.guesses.cdf(t) if self.estimates.guesses else np.zeros(len(t))
        sizes = [sum(1 / len(self.cells[cell].rt) for cell in pool) / len(pool) ** 2 for pool in self.pools]
        return np.vstack([curves.both, curves.singles, guessed]), np.array(
            [*sizes, _weight(wrong, self.pools)]
        )


def _weight(wrong: Sample | None, pools: Pools) -> float:
    return (len(pools) - 2) ** 2 / len(wrong.rt) if wrong else 0.0


def _errors(shares: Array, sizes: Array) -> list[float]:
    """Of the excess at each quantile, and of its mean, from binomial counts with these shares."""
    lower, upper = (
        np.minimum(shares[:, :, None], shares[:, None]),
        np.maximum(shares[:, :, None], shares[:, None]),
    )
    covariance = np.tensordot(sizes, lower * (1 - upper), 1)
    return np.sqrt([*covariance.diagonal(), covariance.mean()]).tolist()


def _of_condition(races: Sequence[tuple[Key, Race]]) -> list[RaceParticipant]:
    """The errors rest on the group's average shares: one's own would weight people by their results."""
    times = [race.times(QUANTILES) for _, race in races]
    noise = [race.noise(t) for (_, race), t in zip(races, times, strict=True)]
    usual, found = np.mean([shares for shares, _ in noise], axis=0), []
    for (key, race), t, (_, sizes) in zip(races, times, noise, strict=True):
        mean_rt, gain, variance, raab_gain, share = (gains := race.gains()).mean(axis=0).tolist()
        found.append(
            RaceParticipant(
                **key._asdict(),
                excess=race.at(t).excess.tolist(),
                errors=_errors(usual, sizes),
                area=race.area,
                mean_rt=mean_rt,
                gain=gain,
                gain_error=np.sqrt(variance / len(gains)),
                raab_gain=raab_gain,
                gain_share=share,
                guesses=race.estimates.wrong is not None,
            )
        )
    return found


def _measured(observations: Mapping[Key, Observed]) -> list[RaceParticipant]:
    alike: dict[tuple[str, int], list[tuple[Key, Race]]] = {}
    for key, observed in observations.items():
        if race := Race.of(observed):
            alike.setdefault((key.condition, len(race.pools)), []).append((key, race))
    return [each for races in alike.values() for each in _of_condition(races)]


def measured(observations: Mapping[Key, Observed]) -> list[RaceParticipant]:
    """Everyone who has the cells, in a condition that either target may have settled."""
    found = _measured(observations)
    repeated = {each.key: own for each in found if (own := observations[each.key].repeated)}
    again = {each.key: each for each in _measured(repeated)}
    for each in found:
        each.repeats = again.get(each.key)
    return found
