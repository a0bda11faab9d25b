"""Simulated people who err, practise and run out of time, trial by trial.

Each channel's finishing time includes its base time, so that unlimited capacity is exactly that.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator

from sftlab.core.cells import Array, Cell
from sftlab.core.simulation.processes import Process
from sftlab.core.simulation.systems import System
from sftlab.core.tasks import Task

SESSIONS = 8
TASKS: tuple[Task, ...] = ("detection", "choice", "exhaustive", "conjunction")


def _quantile(process: Process, share: Array) -> Array:
    """Infinite for a share above 1."""
    t = np.linspace(1e-9, process.end, 4096)
    return np.where(share < 1, np.interp(share, process.cdf(t), t), np.inf)


@dataclass(frozen=True)
class Person:
    """`errors` has a row for each channel: its error rate with no target, and at low and high salience.

    Beside the other, a channel's H (in an exhaustive task, its 1 / K) is `capacity` times its own.
    """

    task: Task
    channels: System
    errors: Array
    capacity: float = 1.0

    def _process(self, channel: int, level: int) -> Process:
        return self.channels.truth((level or 1, 0) if channel == 0 else (0, level or 1))

    def _found(self, channel: int, level: int, power: float, n: int, rng: Generator) -> Array:
        """When a channel gives its right answer; never, if it errs."""
        done = 1 - rng.random(n) ** (1 / power)
        return _quantile(self._process(channel, level), done / (1 - self.errors[channel, level]))

    def trials(self, cell: Cell, n: int, rng: Generator) -> tuple[Array, Array]:
        """RTs in seconds, and which responses are correct."""
        levels = list(enumerate(cell))
        shown = [(channel, level) for channel, level in levels if level]
        if self.task == "exhaustive":
            power = self.capacity if len(shown) > 1 else 1
            times = np.array([_quantile(self._process(*each), rng.random(n) ** power) for each in shown])
            failed = np.array([rng.random(n) < self.errors[each] for each in shown])
            correct = ~failed.any(axis=0)
            return np.where(correct, times.max(axis=0), np.where(failed, times, np.inf).min(axis=0)), correct
        if self.task == "choice":
            power = self.capacity if len(shown) > 1 else 1
            right = np.min([_quantile(self._process(*e), 1 - rng.random(n) ** (1 / power)) for e in shown], 0)
            # The wrong response's hazard is a multiple of the right one's, a little later.
            odds = [self.errors[each] / (1 - self.errors[each]) for each in shown]
            shares = (1 - rng.random(n) ** (1 / each) for each in odds)
            wrong = 0.01 + np.min(
                [*map(_quantile, (self._process(*each) for each in shown), shares, strict=True)], axis=0
            )
            return np.minimum(right, wrong), right < wrong
        # A race for "yes" between the channels with a target, or for "no" between those without one.
        racing = [(level > 0) == (self.task == "detection") for level in cell]
        power = self.capacity if all(racing) else 1
        times = np.array([self._process(*each).sample(n, rng) for each in levels])
        first = np.min(
            [
                self._found(*each, power, n, rng)
                if races
                else np.where(rng.random(n) < self.errors[each], times[each[0]], np.inf)
                for each, races in zip(levels, racing, strict=True)
            ],
            axis=0,
        )
        return np.where(np.isfinite(first), first, times.max(axis=0)), np.isfinite(first) == any(racing)

    def frame(self, cells: list[Cell], n: int, rng: Generator) -> pd.DataFrame:
        return pd.concat(
            pd.DataFrame({"RT": rt, "Correct": correct.astype(int), "Channel1": cell[0], "Channel2": cell[1]})
            for cell in cells
            for rt, correct in [self.trials(cell, n, rng)]
        )


def erring(task: Task, channels: System, rng: Generator, capacity: float = 1.0) -> Person:
    """Up to 20% errors with a target, more at low salience, and up to 12% false alarms with none."""
    worst = rng.uniform(0.05, 0.1 if task == "conjunction" else 0.2, (2, 1))
    errors = worst * [1, 1, rng.uniform(0.3, 1)]
    if task == "detection":
        errors[:, 0] = rng.uniform(0, 0.06)
    return Person(task, channels, errors, capacity)


def practised(frame: pd.DataFrame, fixed: float, rng: Generator) -> pd.DataFrame:
    """The trials shuffled over sessions, with 40% coming off the median RT, but none of `fixed` seconds."""
    place = rng.permutation(len(frame)) / len(frame)
    most = min(0.4 * frame["RT"].median() / (frame["RT"].median() - fixed), 0.8)
    left = 1 - most * np.expm1(-3 * place) / np.expm1(-3)
    rt = np.where(frame["RT"] > fixed, fixed + (frame["RT"] - fixed) * left, frame["RT"])
    return frame.assign(RT=rt, Session=1 + (SESSIONS * place).astype(int))
