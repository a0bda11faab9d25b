"""Simulated experiments in the six-column layout."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from sftlab.core.cells import Array, Cell
from sftlab.core.distribution import mix
from sftlab.core.simulation import systems
from sftlab.core.simulation.systems import System
from sftlab.core.terms import terms
from sftlab.data import limits
from sftlab.errors import InputError

_FEWER = "Simulate fewer: no more could be analysed."


def six_columns(cells: Iterable[tuple[str, str, Cell, Array]]) -> pd.DataFrame:
    """All-correct trials from the RTs of each (participant, condition, cell)."""
    subjects, conditions, levels, times = zip(*cells, strict=True)
    rows = np.repeat(np.arange(len(times)), [len(rt) for rt in times])
    columns = {"Subject": np.array(subjects)[rows], "Condition": np.array(conditions)[rows]}
    channels = {f"Channel{i}": level[rows] for i, level in enumerate(np.array(levels).T, 1)}
    return pd.DataFrame(columns | {"RT": np.concatenate(times), "Correct": 1} | channels)


def _system(system: str | System) -> System:
    return systems.system(system) if isinstance(system, str) else system


def simulate(
    system: str | System | Sequence[str | System] = "parallel_or",
    participants: int = 1,
    trials: int = 200,
    seed: int = 1,
) -> pd.DataFrame:
    """`trials` in each cell for `participants` of each system, with RTs in seconds.

    A participant is named after the system, and the condition after its stopping rule.
    """
    chosen = [system] if isinstance(system, str | System) else list(system)
    if not chosen or participants < 1 or trials < 1:
        raise InputError("A simulation needs at least one system, one participant and one trial.")
    limits.require(len(chosen) * participants, limits.PARTICIPANTS, "participants", remedy=_FEWER)
    rows = participants * trials * sum(len(_system(each).cells) for each in chosen)
    limits.require(rows, limits.TRIALS, "trials", remedy=_FEWER)
    people = [each for each in chosen for _ in range(participants)]
    rng = np.random.default_rng(seed)
    cells = []
    for number, person in enumerate(people, 1):
        truth = _system(person)
        name = f"P{number}_{person}" if isinstance(person, str) else f"P{number}"
        condition = (truth.rule or "task").upper()
        cells += [(name, condition, cell, truth.sample(cell, trials, rng)) for cell in truth.cells]
    return six_columns(cells)


def true_curves(system: str | System, times: Sequence[float] | Array) -> pd.DataFrame:
    """Every curve that a system's cells support at `times` in seconds: function, cell, time and value."""
    truth, t = _system(system), np.asarray(times, float)
    curves = (
        {
            "function": term.function,
            "cell": term.cell,
            "time": t,
            "value": term.evaluate(t, lambda pool: mix([truth.truth(cell) for cell in pool])),
        }
        for term in terms(truth.cells)
    )
    return pd.concat(map(pd.DataFrame, curves), ignore_index=True)
