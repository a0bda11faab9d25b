"""Capacity when people err or practise."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.markdown import table
from benchmarks.verdicts import people
from benchmarks.verdicts.families import FAMILIES
from benchmarks.verdicts.runs import analysed
from sftlab.analysis.observed import CAPACITY_IN
from sftlab.analysis.participant.verdicts.bounds import violations
from sftlab.analysis.records.classical import Statistic
from sftlab.core.tasks import RULE_OF, Task
from sftlab.core.terms import POOLED

MEASURED = ("open battery", "contaminants", "ballistic")
TRIALS = (100, 400)


class Case(NamedTuple):
    declared: bool = True
    practice: bool = False
    capacity: float = 1.0


CASES = {
    "errors": Case(),
    "errors and practice": Case(practice=True),
    "errors, no task declared": Case(declared=False),
    "errors, capacity 0.7": Case(capacity=0.7),
}


def _frame(
    task: Task, family: str, trials: int, case: Case, number: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Every fourth person has two saliences. In every second, practice spares a fixed part of the RT."""
    person = people.erring(task, FAMILIES[family]("parallel_or", rng), rng, case.capacity)
    levels = (0, 1, 2) if number % 4 == 3 else (0, 1 + number % 4 // 2)
    cells = [cell for cell in product(levels, repeat=2) if any(cell) or task in ("detection", "conjunction")]
    frame = person.frame(cells, trials, rng)
    frame = people.practised(frame, 0.18 * (number % 2), rng) if case.practice else frame
    return frame.assign(Subject=number, Condition="task")


def measure(task: Task, family: str, trials: int, case: Case, count: int, seed: list[int]) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    frame = pd.concat(_frame(task, family, trials, case, number, rng) for number in range(count))
    result = analysed(frame, **({"task": task} if case.declared else {"rule": RULE_OF[task]}))
    rows = []
    for found in result.findings.participants:
        z = result.tests[found.key].tests[Statistic.z(CAPACITY_IN[task])]
        row = {"verdict": found.capacity.verdict if found.capacity else "withheld", "z": z.p_value < 0.05}
        if case.declared and case.capacity == 1:
            bounds = violations(result.observed(*found.key), result.fitted(*found.key))
            row["bound"] = any(each.violated for each in bounds if each.cell == POOLED)
        rows.append(row)
    return pd.DataFrame(rows).assign(family=family)


def section(scale: float, seed: int) -> str:
    count, rows = round(32 * scale), []
    for (i, (name, case)), (j, task), trials in product(
        enumerate(CASES.items()), enumerate(people.TASKS), TRIALS
    ):
        if case.capacity != 1 and trials < max(TRIALS):
            continue
        found = pd.concat(
            measure(task, family, trials, case, count, [seed, i, j, k, trials])
            for k, family in enumerate(MEASURED)
        )
        right = "unlimited" if case.capacity == 1 else "limited"
        wrong = ~found["verdict"].isin([right, "inconclusive", "withheld"])
        shares = [(found["verdict"] == right).mean(), wrong.mean(), (found["verdict"] == "withheld").mean()]
        shares += [found["z"].mean(), found["bound"].mean() if "bound" in found else np.nan]
        rows.append([name, task, trials, *("" if np.isnan(share) else f"{share:.2f}" for share in shares)])
    header = ["People", "Task", "Trials", "Right", "Wrong", "Withheld", "z rejects", "A bound violated"]
    return f"""## Errors and practice

Each row has {count} participants from each of three families: {", ".join(MEASURED)}. Their channels are
independent, and of unlimited capacity unless the row says otherwise. A channel errs on 5 to 20% of
trials (5 to 10% in a conjunction task, where either channel's error spoils a "yes"), and detection has
up to 12% false alarms. Three in four people have one salience, and the rest two. Practice takes 40% off
the median RT over eight sessions: off the whole RT for half the people, and sparing a fixed 180 ms for
the others.

*Right* is `unlimited`, or `limited` at a capacity of 0.7. *Wrong* is any other verdict but
`inconclusive`. The last column counts a violation of either pooled bound.

{table(header, rows)}"""
