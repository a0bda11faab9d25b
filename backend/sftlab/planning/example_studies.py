"""Two whole studies, simulated with their errors and participant tables. Times are in seconds."""

from itertools import product

import numpy as np
import pandas as pd
from numpy.random import Generator

from sftlab.core.cells import Cell
from sftlab.core.simulation.processes import Either, First, Process, Sum, Wald
from sftlab.core.simulation.systems import BASE_TIME, coactivation
from sftlab.planning.simulation import six_columns

Study = tuple[pd.DataFrame, pd.DataFrame]
"""The trials and the participant table."""

_NO = -1


def _trials(
    people: dict[str, dict[Cell, Process]], condition: str, count: int, wrong: float, rng: Generator
) -> pd.DataFrame:
    """Each person's in a random order, with a share of `wrong` ones."""
    frame = six_columns(
        (name, condition, cell, Sum(process, BASE_TIME).sample(count, rng))
        for name, cells in people.items()
        for cell, process in cells.items()
    )
    frame = frame.assign(Correct=(rng.random(len(frame)) > wrong).astype(int))
    return (
        frame.iloc[rng.permutation(len(frame))].sort_values("Subject", kind="stable").reset_index(drop=True)
    )


def _categoriser(integral: bool, speed: float) -> dict[Cell, Process]:
    """One who pools both dimensions' evidence, or checks them in turn until one says "no"."""
    drifts = {2: 7.0 * speed, 1: 3.2 * speed, _NO: 5.0 * speed}
    cells: dict[Cell, Process] = {}
    for cell in product(drifts, repeat=2):
        first, second = (Wald(1, drifts[level], 0.8) for level in cell)
        if integral and _NO in cell:
            cells[cell] = Wald(1, speed * {2: 4.2, 1: 5.6, _NO: 9.0}[max(cell)], 0.8)
        elif integral:
            cells[cell] = coactivation(*(Wald(1, 0.6 * drifts[level], 0.55) for level in cell))
        elif cell == (_NO, _NO):
            cells[cell] = first
        else:
            cells[cell] = (
                Either(first if cell[0] == _NO else second, Sum(first, second))
                if _NO in cell
                else Sum(first, second)
            )
    return cells


def logical_rules() -> Study:
    rng = np.random.default_rng(1)
    stimuli = {f"P{number}": "separable" if number <= 4 else "integral" for number in range(1, 9)}
    people = {
        name: _categoriser(kind == "integral", rng.uniform(0.8, 1.15)) for name, kind in stimuli.items()
    }
    table = pd.DataFrame({"Subject": list(stimuli), "Stimuli": list(stimuli.values())})
    return _trials(people, "Categorisation", 250, 0.03, rng), table


def multisensory(seed: int = 1, each: int = 12, trials: int = 80) -> Study:
    """Adults pool the evidence of sound and light, and children let the two race."""
    rng, people, groups = np.random.default_rng(seed), dict[str, dict[Cell, Process]](), {}
    for number in range(1, 2 * each + 1):
        name, adult = f"P{number}", number > each
        speed = rng.lognormal(np.log(6 if adult else 4), 0.15)
        sound, light = (Wald(1, speed * rng.uniform(0.9, 1.1), 0.8) for _ in range(2))
        both = Wald(1, 0.7 * (sound.drift + light.drift), 0.9) if adult else First(sound, light)
        people[name], groups[name] = (
            {(2, 2): both, (2, 0): sound, (0, 2): light},
            "adults" if adult else "children",
        )
    table = pd.DataFrame({"Subject": list(groups), "Age": list(groups.values())})
    table["Hearing"] = rng.normal(10, 5, len(table)).round()
    return _trials(people, "Detection", trials, 0.02, rng), table
