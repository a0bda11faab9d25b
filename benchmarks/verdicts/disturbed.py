"""Races that break an assumption, and which a careless rule would call coactive or serial."""

from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.markdown import table
from benchmarks.verdicts.architecture import UNSEEN, outcomes, right_and_wrong
from benchmarks.verdicts.deciders import Person
from benchmarks.verdicts.runs import architectures
from sftlab.core.cells import SIC_CELLS, Cell
from sftlab.core.tasks import Task

TRIALS = (100, 300)
_SINGLES: list[Cell] = [*SIC_CELLS, (1, 0), (2, 0), (0, 1), (0, 2)]
_DISTRACTORS: list[Cell] = [*SIC_CELLS, (2, -1), (2, -2), (-1, 2), (-2, 2)]


class Case(NamedTuple):
    changes: dict[str, Any]
    task: Task = "detection"
    cells: list[Cell] = _SINGLES


CASES = {
    "Nothing": Case({}),
    "Limited capacity: 40% slower together": Case({"together": 1.4}),
    "Super capacity: 30% faster together": Case({"together": 0.7}),
    "Channels correlated .5": Case({"correlation": 0.5}),
    "Channels correlated −.3": Case({"correlation": -0.3}),
    "Distractors slow the target by 20% and 44%": Case({"distracted": 1.2}, cells=_DISTRACTORS),
    "Declared exhaustive": Case({}, "exhaustive"),
    "Declared a conjunction": Case({}, "conjunction"),
}


def measure(case: Case, trials: int, each: int, seed: list[int]) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    people = [
        replace(Person.of(family, "parallel", True, "detection", rng), **case.changes)
        for family in [*UNSEEN.values()] * each
    ]
    cells = [{cell: person.sample(cell, trials, rng) for cell in case.cells} for person in people]
    return outcomes(["parallel_or"] * len(cells), architectures(cells, task=case.task))


def section(scale: float, seed: int) -> str:
    each = max(round(20 * scale), 1)
    found = {
        (name, trials): measure(case, trials, each, [seed, i, trials])
        for (i, (name, case)), trials in product(enumerate(CASES.items()), TRIALS)
    }
    rows = [[name, *(right_and_wrong(found[name, trials]) for trials in TRIALS)] for name in CASES]
    return f"""## Races that break an assumption

Each pair is the share named parallel OR / named something else, of {each * len(UNSEEN)} participants from the
unseen families, in eight cells. The task is detection unless the row says otherwise.

{table(["What is disturbed", *(f"{n} trials" for n in TRIALS)], rows)}"""
