"""Flexible channels, which assume little about how a channel works.

A channel's finishing time T has ((T / m)^λ − 1) / λ ~ Normal(0, σ), a Box-Cox normal. The channel is wrong on
a share of trials, and then takes a fixed multiple of that time. A coactive system is one such channel, whose
speed 1 / m is the sum of its targets' speeds.

| Predictor | Is |
|---|---|
| time, spread, power | ln m, ln σ and λ |
| salience | the log of how much low salience adds to ln m |
| spread slope | how much of that is added to ln σ |
| error, error time | the log odds of a wrong decision, and the log of the multiple |
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit, ndtr

from sftlab.core.cells import Array, describe, label
from sftlab.models.process import guesses
from sftlab.models.process.candidates import ProcessModel
from sftlab.models.process.counts import COARSE
from sftlab.models.process.family import CAPACITY, Family, Scale
from sftlab.models.process.grid import Grid
from sftlab.models.process.terms import NEVER, Displays, Term, Values

DEPARTURE = "departure"
"""The option by which a cell with fewer than two targets departs from what the channels predict."""

SHAPE = "shape"
"""The option by which the shape of the times differs between channels and saliences."""

_RIGHT_OR_WRONG = np.array([[0], [1]])


def _common(model: ProcessModel, shown: Displays) -> Iterator[Term]:
    yield Term("time", "", model.usual_log_time, 0)
    yield Term("time", "", 0, 0.45)
    yield Term("time", "channel", 0, 0.18, shown.contrast)
    yield Term("salience", "", -0.55, 0.5)
    yield Term("salience", "channel", 0, 0.25, shown.contrast)
    yield Term("spread", "", -1, 0.38)
    yield Term("spread slope", "", 0.3, 0.35)
    yield Term("power", "", 0, 0.75)
    yield Term("base time", "", 0.25, 0.27)
    yield Term("base spread", "", -2.2, 0.6)
    yield Term("delayed", "", -1.5, 1.5)
    yield Term("delay", "", -1.2, 0.8)
    yield Term("shared speed", "", -2.4, 0.8)


def _capacity(predictor: str, level: int, where: Array) -> Iterator[Term]:
    """How a target's time changes when the other channel has this level and not a target."""
    beside = f"beside {describe((level,))}"
    yield Term(predictor, beside, 0, 0.4, where, CAPACITY)
    yield Term("spread", beside, 0, 0.25, where, CAPACITY)


def _separate(model: ProcessModel, shown: Displays) -> Iterator[Term]:
    blank = ~shown.target
    yield Term("spread", "channel", 0, 0.2, shown.contrast, SHAPE)
    yield Term("spread", "channel by salience", 0, 0.18, shown.contrast * shown.low, SHAPE)
    yield Term("power", "channel", 0, 0.22, shown.contrast, SHAPE)
    yield Term("power", "salience", -0.05, 0.45, shown.low, SHAPE)
    for level in np.unique(shown.level[blank]):
        own, name = shown.level == level, describe((level,))
        yield Term("time", name, 0.1, 0.45, own)
        yield Term("time", f"{name} by channel", 0, 0.25, own * shown.contrast)
        yield from _capacity("time", level, shown.target & (shown.beside == level))
        if level == 0 and not model.times_absences:
            # No response shows how long an empty channel takes beside a target. It may be next to nothing.
            yield Term("time", f"{name} beside a target", -0.7, 1, own & shown.mixed)
        else:
            yield Term("time", f"{name} beside a target", 0, 0.4, own & shown.mixed, CAPACITY)
    yield Term("time", "mixed by channel", 0, 0.08, shown.mixed * shown.contrast, CAPACITY)
    yield Term("spread", "no target", 0, 0.35, blank)
    yield Term("spread", "no target beside a target", 0, 0.25, blank & shown.mixed, CAPACITY)
    yield Term("power", "no target", 0, 0.3, blank)
    yield Term("first", "target", 0, model.has_order, (shown.contrast * shown.target).sum(axis=0), DEPARTURE)


def _pooled(model: ProcessModel, shown: Displays) -> Iterator[Term]:
    """Where a target argues against the right answer, it slows that answer, and more so if it is strong."""
    yes, weakest = model.says_yes(shown.cells), shown.level.min(axis=0)
    against = ~yes & shown.mixed[0]
    yield Term("pooled time", "interaction", 0, 0.04, shown.low.prod(axis=0))
    yield Term(
        "spread", "channel by salience", 0, 0.09, yes * (shown.contrast * shown.low).sum(axis=0), SHAPE
    )
    yield Term("power", "salience", -0.05, 0.45, yes * shown.low.mean(axis=0), SHAPE)
    for level in np.unique(weakest[weakest <= 0]):
        yield from _capacity("pooled time", level, yes & (weakest == level))
        yield Term("pooled time", describe((level,)), 0.1, 0.45, ~yes & (weakest == level))
    yield Term("pooled time", "conflict", 0.2, 0.2, against * -shown.low.sum(axis=0))
    yield Term("pooled time", "channel", 0, 0.25, against * (shown.contrast * shown.target).sum(axis=0))
    yield Term("pooled time", "no target", -0.3, 0.25, ~yes & ~against & against.any())
    yield Term("spread", "no", 0, 0.35, ~yes)
    yield Term("power", "no", 0, 0.3, ~yes)


def _errors(model: ProcessModel, shown: Displays) -> Iterator[Term]:
    """Real error rates seldom obey any architecture, so each cell's is nearly free."""
    yield Term("error", "", -3.5, 1.3)
    yield Term("error time", "", 0.05, 0.3)
    if model.kind == "coactive":
        yield Term("error", "no", 0, 1, ~model.says_yes(shown.cells))
        yield Term("error slope", "", 3, 2)
    else:
        yield Term("error", "salience", 1, 0.8, shown.low)
        yield Term("error", "channel", 0, 0.5, shown.contrast * shown.target)
        yield Term("error", "no target", 0, 1, ~shown.target)
        yield Term("error", "no target by channel", 0, 0.5, shown.contrast * ~shown.target)
    for cell, own in zip(shown.cells, np.eye(len(shown.cells)), strict=True):
        yield Term("error", label(cell), 0, 0.8, own)


def _scores(arguments: Array, grid: Grid) -> tuple[Array, Array, Array, Array, Array]:
    """For a right and a wrong decision: the normal score and ln(t / m) at each edge, λ, σ and the chance."""
    time, log_spread, power, error, error_time = np.moveaxis(arguments[..., None, None], -3, 0)
    log = np.log(grid.edges[1:]) - (time + error_time * _RIGHT_OR_WRONG)
    power, spread = np.where(np.abs(power) < 1e-5, 1e-5, power), np.exp(log_spread)
    z = np.expm1((power * log).clip(-30, 30)) / (power * spread)
    return z, log, power, spread, expit(error * (2 * _RIGHT_OR_WRONG - 1))


class Flexible(Family):
    growth = 0.08
    bins = COARSE
    sampled = False
    restarts = 0

    def terms(self, model: ProcessModel, shown: Displays, errs: bool) -> Iterator[Term]:
        pooled = model.kind == "coactive"
        yield from _common(model, shown)
        yield from (_pooled if pooled else _separate)(model, shown)
        yield from _errors(model, shown) if errs else [Term("error", "", NEVER, 0)]
        yield from guesses.terms(model.says_yes(shown.cells), errs)
        for cell, own in zip(shown.cells, np.eye(len(shown.cells)), strict=True):
            if min(cell) <= 0:
                yield Term("pooled time" if pooled else "time", label(cell), 0, 0.15, own, DEPARTURE)
                yield Term("spread", label(cell), 0, 0.2, own, DEPARTURE)

    def channels(self, model: ProcessModel, shown: Displays, values: Values) -> Array:
        slowing = shown.low * np.exp(values["salience"])
        time = values["time"] + slowing
        if model.kind == "coactive":
            yes = model.says_yes(shown.cells)
            time = -np.log((np.exp(-time) * (shown.target | ~yes)).sum(axis=1, keepdims=True))
            typical = time[..., shown.double[0]].mean(axis=-1, keepdims=True)
            time = np.where(yes, time, typical) + values["pooled time"]
            slowing = time - typical
        columns = (
            time,
            values["spread"] + values["spread slope"] * slowing,
            values["power"],
            values["error"] + values.get("error slope", 0) * slowing,
            values.get("error time", 0 * time),
        )
        return np.stack(columns, axis=-1)[:, None, : 1 if model.kind == "coactive" else 2]

    def masses(self, arguments: Array, grid: Grid) -> Array:
        z, *_, chance = _scores(arguments, grid)
        return np.diff(chance * ndtr(z), prepend=0)

    def with_slopes(self, arguments: Array, grid: Grid) -> Array:
        z, log, power, spread, chance = _scores(arguments, grid)
        finished, density = chance * ndtr(z), np.exp(-0.5 * z * z) * (chance / np.sqrt(2 * np.pi))
        by_spread = -density * z
        by_time = power * by_spread - density / spread
        by_power = (by_spread - log * by_time) / power
        by_error = finished * ((1 - chance) * (2 * _RIGHT_OR_WRONG - 1))
        rows = np.stack([0 * z, by_time, by_spread, by_power, by_error, by_time * _RIGHT_OR_WRONG], axis=-3)
        rows += finished[..., None, :, :]
        rows[..., 1:] -= rows[..., :-1].copy()
        return rows

    def parameters(
        self, model: ProcessModel, shown: Displays, values: Values, scale: Scale
    ) -> dict[str, Array]:
        """A channel's median m and spread σ at each level, or the coactive system's in each cell."""
        time, log_spread, *_ = np.moveaxis(self.channels(model, shown, values)[:, 0], -1, 0)
        states = list(shown.states())
        if model.kind == "coactive":
            states = [(label(cell), 0, i) for i, cell in enumerate(shown.cells)]
        return {f"median_{name}": scale.unit * np.exp(time[:, i, j]) for name, i, j in states} | {
            f"spread_{name}": np.exp(log_spread[:, i, j]) for name, i, j in states
        }
