"""Capacity when people guess, and the displays with no target show it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.markdown import table
from benchmarks.verdicts.families import FAMILIES
from benchmarks.verdicts.runs import analysed
from sftlab.analysis.options import Options
from sftlab.analysis.records.classical import Statistic
from sftlab.analysis.result import Result
from sftlab.core.cells import Cell

PEOPLE, TRIALS, DEADLINE = 400, 150, 3.0
MEASURED = ("open battery", "ballistic", "unequal channels")


@dataclass(frozen=True)
class Case:
    """Channels are independent and unlimited. `guesses` is the share of trials on which one joins the race,
    and `lures` that on which a distractor passes for a target."""

    task: str
    function: str
    cells: tuple[Cell, ...]
    guesses: float = 0.1
    lures: float = 0

    def _trials(self, channels: list, cell: Cell, n: int, rng: Generator) -> pd.DataFrame:
        times = np.array([each.sample(n, rng) for each in channels])
        if self.task == "exhaustive" and max(cell) > 0:
            decided = times[np.array(cell) > 0].max(axis=0)
        else:
            chances = np.array([[1 if level > 0 else self.lures * (level < 0)] for level in cell])
            decided = np.where(rng.random(times.shape) < chances, times, np.inf).min(axis=0)
        guess = np.where(rng.random(n) < self.guesses, rng.uniform(0.1, 0.45, n), np.inf)
        rt = np.minimum(decided, guess)
        right = np.isfinite(rt) == (max(cell) > 0)
        if self.task == "choice":
            right &= (guess >= decided) | (rng.random(n) < 0.5)
        columns = {"RT": rt.clip(max=DEADLINE), "Correct": right.astype(int)}
        return pd.DataFrame(columns | {"Channel1": cell[0], "Channel2": cell[1]})

    def frame(self, number: int, trials: int, rng: Generator) -> pd.DataFrame:
        system = FAMILIES[MEASURED[number % len(MEASURED)]]("parallel_or", rng)
        channels = [system.truth(cell) for cell in ((2, 0), (0, 2))]
        frame = pd.concat(self._trials(channels, cell, trials, rng) for cell in self.cells)
        return frame.assign(Subject=number, Condition="task")

    def result(self, people: int, trials: int, seed: int, **options: object) -> Result:
        rng = np.random.default_rng(seed)
        frame = pd.concat(self.frame(number, trials, rng) for number in range(people))
        declared = {"task": self.task} | ({"rule": "stst"} if self.function == "c_stst" else {})
        return analysed(frame, Options(**{"sampler": "direct"} | options), **declared)

    def z(self, result: Result) -> list[float]:
        return [each.tests[Statistic.z(self.function)].value for each in result.classical.participants]


_TARGETS = ((2, 2), (2, 0), (0, 2))
CASES = {
    "Detection": Case("detection", "c_or", (*_TARGETS, (0, 0))),
    "Detection, catch trials of distractors": Case("detection", "c_or", (*_TARGETS, (-1, -1))),
    "Choice": Case("choice", "c_or", (*_TARGETS, (0, 0))),
    "Choice, 4% guesses": Case("choice", "c_or", (*_TARGETS, (0, 0)), 0.04),
    "Exhaustive": Case("exhaustive", "c_and", (*_TARGETS, (0, 0))),
    "Resilience, with lures": Case(
        "detection", "resilience", ((2, 2), (2, -1), (-1, 2), (-1, -1), (0, 0)), lures=0.1
    ),
    "STST": Case("detection", "c_stst", ((2, 0), (2, -1), (0, -1), (0, 0))),
    "STST, with lures": Case("detection", "c_stst", ((2, 0), (2, -1), (0, -1), (0, 0)), lures=0.15),
}


def section(scale: float, seed: int) -> str:
    rows = []
    for i, (name, case) in enumerate(CASES.items()):
        result = case.result(round(PEOPLE * scale), TRIALS, seed + i)
        z, found = np.array(case.z(result)), [f.capacity for f in result.findings.participants if f.capacity]
        bayesian = ["", ""]
        if found:
            missed = np.mean([not each.summary.lower < 1 < each.summary.upper for each in found])
            bayesian = [f"{np.median([each.summary.median for each in found]):.2f}", f"{missed:.1%}"]
        rows.append([name, f"{z.mean():.2f}", f"{np.mean(np.abs(z) > 1.96):.1%}", *bayesian])
    return f"""## Guesses

Each row has {round(PEOPLE * scale)} people with independent channels of unlimited capacity, and {TRIALS}
trials a cell. On 10% of trials a guess, between 100 and 450 ms, joins the race. A lure is a distractor that
passes for a target, on 10 to 15% of trials. The sampler is the direct one.

{table(["Task", "Mean z", "z rejects", "Median C", "Its interval misses 1"], rows)}"""
