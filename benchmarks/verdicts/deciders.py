"""Simulated people whose channels decide "yes" or "no", and so can be wrong.

A channel's evidence lies between -1 and 1, and is positive for a target. A family turns evidence into a
decision and a time. An architecture then makes a response of two decisions, or of the pooled evidence.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.random import Generator

from sftlab.core.cells import Array, Cell, Mask, Sample
from sftlab.core.tasks import Task

Decide = Callable[[Array, Generator], tuple[Array, Mask]]
"""From each trial's evidence: the seconds that a decision takes, and whether it is "yes"."""

Decider = Callable[[Generator], Decide]

KINDS = (
    ("serial", True),
    ("serial", False),
    ("parallel", True),
    ("parallel", False),
    ("coactive", True),
)
"""Each architecture, and whether it is self-terminating."""

STRAYS = 0.005
_BOTH_WAYS = np.array([[1], [-1]])


def _race(times: Array) -> tuple[Array, Mask]:
    return times.min(axis=0), times[0] < times[1]


def racing_diffusions(rng: Generator) -> Decide:
    """A one-boundary diffusion for each answer, with drifts that vary over trials."""
    gain, noise, varying = rng.uniform(4.5, 6.5), rng.uniform(0.6, 0.85), rng.uniform(0, 0.15)

    def decide(evidence: Array, rng: Generator) -> tuple[Array, Mask]:
        drifts = np.maximum(gain * _BOTH_WAYS * evidence, 0.6) * rng.lognormal(0, varying, (2, len(evidence)))
        return _race(rng.wald(1 / drifts, noise**-2))

    return decide


def counters(rng: Generator) -> Decide:
    """A Poisson counter for each answer, with a criterion of 4 to 8 counts."""
    counts, gain = rng.integers(4, 9), rng.uniform(4.5, 6.5)

    def decide(evidence: Array, rng: Generator) -> tuple[Array, Mask]:
        rates = counts * gain * np.maximum(_BOTH_WAYS * evidence, 0.17)
        return _race(rng.gamma(counts, 1 / rates))

    return decide


def accumulators(rng: Generator) -> Decide:
    """A linear ballistic accumulator for each answer."""
    start, sd, gain = rng.uniform(0.2, 0.5), rng.uniform(0.13, 0.2), rng.uniform(3.5, 5)

    def decide(evidence: Array, rng: Generator) -> tuple[Array, Mask]:
        drifts = np.maximum(rng.normal(np.maximum(_BOTH_WAYS * evidence, 0.1), sd), 0.03)
        return _race((1 - rng.uniform(0, start, drifts.shape)) / (gain * drifts))

    return decide


def weibull(rng: Generator) -> Decide:
    """Weibull times, and mistakes that take as long as right answers."""
    shape, gain, worst = rng.uniform(1.5, 3), rng.uniform(4, 6), rng.uniform(0.02, 0.08)

    def decide(evidence: Array, rng: Generator) -> tuple[Array, Mask]:
        size = np.abs(evidence)
        wrong = rng.random(len(size)) < worst * 0.45 / size
        return rng.weibull(shape, len(size)) / (gain * size), (evidence > 0) != wrong

    return decide


def _first_passage(
    state: Array, advance: Callable[[Array, Array, int], Array], tick: float
) -> tuple[Array, Mask]:
    """When the row for "yes" or for "no" of `state`, (2, trials), reaches 1. Time runs out after 5 s."""
    times, yes, live = np.full(state.shape[1], 5.0), np.zeros(state.shape[1], bool), np.arange(state.shape[1])
    for step in range(1, round(5 / tick)):
        state = advance(state, live, step)
        if (done := state.max(axis=0) >= 1).any():
            times[live[done]], yes[live[done]] = step * tick, state[0, done] > state[1, done]
            state, live = state[:, ~done], live[~done]
        if not len(live):
            break
    return times, yes


def leaky(rng: Generator) -> Decide:
    """Leaky accumulators that inhibit each other (Usher & McClelland, 2001)."""
    gain, leak, inhibition, noise = rng.uniform([4.5, 0.5, 0.5, 0.6], [6.5, 1.5, 2.5, 0.85])
    tick = 0.004

    def decide(evidence: Array, rng: Generator) -> tuple[Array, Mask]:
        inputs = 0.8 + gain * np.maximum(_BOTH_WAYS * evidence, 0)

        def advance(state: Array, live: Array, step: int) -> Array:
            drift = inputs[:, live] - leak * state - inhibition * state[::-1]
            return np.maximum(state + drift * tick + rng.normal(0, noise * tick**0.5, state.shape), 0)

        return _first_passage(np.zeros(inputs.shape), advance, tick)

    return decide


def random_walk(rng: Generator) -> Decide:
    """A walk of whole steps between two criteria, as in Fifić, Little and Nosofsky (2010)."""
    criteria, seconds = rng.integers(4, 8, (2, 1)), rng.uniform(0.16, 0.24)

    def decide(evidence: Array, rng: Generator) -> tuple[Array, Mask]:
        def advance(state: Array, live: Array, step: int) -> Array:
            up = rng.random(len(live)) < 0.5 + 0.3 * evidence[live].clip(-1.65, 1.65)
            return state + _BOTH_WAYS * (2 * up - 1) / (criteria - 1e-6)

        return _first_passage(np.zeros((2, len(evidence))), advance, 0.6 * seconds / criteria.mean())

    return decide


def collapsing(rng: Generator) -> Decide:
    """A diffusion between two bounds that close in, with a drift and a start that vary over trials."""
    gain, noise, varying, closing = rng.uniform([4, 0.9, 0.2, 0.1], [6, 1.2, 0.7, 0.7])
    tick = 0.004

    def decide(evidence: Array, rng: Generator) -> tuple[Array, Mask]:
        drift = rng.normal(gain * evidence, varying)

        def advance(state: Array, live: Array, step: int) -> Array:
            return state + _BOTH_WAYS * rng.normal(drift[live] * tick, noise * tick**0.5) + closing * tick

        return _first_passage(_BOTH_WAYS * rng.uniform(-0.2, 0.2, len(evidence)), advance, tick)

    return decide


DEVELOPED: dict[str, Decider] = {
    "racing diffusions": racing_diffusions,
    "counters": counters,
    "accumulators": accumulators,
    "Weibull": weibull,
}
UNSEEN: dict[str, Decider] = {"leaky": leaky, "random walk": random_walk, "collapsing bounds": collapsing}
"""First run when the process models and their priors were final."""


@dataclass(frozen=True)
class Person:
    """`evidence` has a row for each channel: with no target, and at low and high salience.

    A `mixture` is parallel on a `share` of trials. Channel 1 goes first on a share `first` of serial ones.
    With two targets, each channel takes `together` times as long, and beside a weak distractor `distracted`
    times, or beside a strong one its square. The channels' times have a rank `correlation`.
    """

    kind: str
    self_terminating: bool
    task: Task
    decide: Decide
    evidence: Array
    first: float
    base: tuple[float, float, float]
    share: float = 0.5
    together: float = 1
    distracted: float = 1
    correlation: float = 0

    @classmethod
    def of(
        cls,
        decider: Decider,
        kind: str,
        self_terminating: bool,
        task: Task,
        rng: Generator,
        share: float = 0.5,
    ) -> Person:
        high = rng.uniform(0.8, 1, 2)
        evidence = np.column_stack([-rng.uniform(0.5, 0.75, 2), high / rng.uniform(1.7, 2.3, 2), high])
        base = rng.uniform(0.2, 0.3), rng.uniform(0.01, 0.03), rng.uniform(0.005, 0.03)
        return cls(kind, self_terminating, task, decider(rng), evidence, rng.uniform(0.2, 0.8), base, share)

    def _pooled(self, own: Array) -> float:
        """Targets add up. For a conjunction, the chances that each channel's sample says "yes" multiply."""
        if self.task == "conjunction":
            return float(2 * np.prod(0.6 + 0.4 * own - 0.2 * (own < 0)) - 0.9)
        return float(own[own > 0].sum() * 0.7 if own.max() > 0 else own.mean())

    def _decision(self, cell: Cell, n: int, rng: Generator) -> tuple[Array, Mask]:
        own = self.evidence[[0, 1], np.maximum(cell, 0)]
        if self.kind == "coactive":
            return self.decide(np.full(n, self._pooled(own)), rng)
        times, yes = (each.reshape(2, n) for each in self.decide(np.repeat(own, n), rng))
        if self.correlation:
            scores = rng.multivariate_normal([0, 0], [[1, self.correlation], [self.correlation, 1]], n).T
            order = np.take_along_axis(times.argsort(), scores.argsort().argsort(), axis=1)
            times, yes = (np.take_along_axis(each, order, axis=1) for each in (times, yes))
        times = times * (self.together if min(cell) > 0 else self.distracted ** -min(cell))
        settles = (yes == (self.task == "detection")) & self.self_terminating
        racing = np.where(
            settles.any(axis=0), np.where(settles, times, np.inf).min(axis=0), times.max(axis=0)
        )
        leader = (rng.random(n) > self.first).astype(int), np.arange(n)
        in_turn = np.where(settles[leader], times[leader], times.sum(axis=0))
        parallel = rng.random(n) < {"serial": 0, "parallel": 1, "mixture": self.share}[self.kind]
        return np.where(parallel, racing, in_turn), yes.any(axis=0) if self.task == "detection" else yes.all(
            axis=0
        )

    def sample(self, cell: Cell, n: int, rng: Generator) -> Sample:
        """A few responses are strays: guesses at any time up to 2 s."""
        time, yes = self._decision(cell, n, rng)
        mean, sd, tail = self.base
        rt = time + rng.normal(mean, sd, n) + rng.exponential(tail, n)
        correct = yes == (max(cell) > 0 if self.task == "detection" else min(cell) > 0)
        stray = rng.random(n) < STRAYS
        return Sample.of(
            np.where(stray, rng.uniform(0.1, 2, n), rt), np.where(stray, rng.random(n) < 0.5, correct)
        )

    @property
    def nine_cells(self) -> list[Cell]:
        return list(product((-1 if self.task == "conjunction" else 0, 1, 2), repeat=2))
