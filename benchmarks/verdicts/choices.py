"""Whether the check of other choices finds a verdict that hangs on one, and leaves sound verdicts alone."""

from itertools import product

import numpy as np
import pandas as pd

from benchmarks.markdown import table
from benchmarks.verdicts import people
from benchmarks.verdicts.families import FAMILIES
from benchmarks.verdicts.runs import analysed
from sftlab.analysis.options import Options
from sftlab.analysis.records.findings import Finding

TRIALS = 100
CASES = {
    "Capacity 0.25 in the first session, then 1": (0.25, 1, 1, 1),
    "Capacity 0.6 throughout": (0.6, 0.6, 0.6, 0.6),
    "Capacity 1 throughout": (1, 1, 1, 1),
}
_CELLS = [cell for cell in product((0, 1, 2), repeat=2) if any(cell)]


def findings(capacities: tuple[float, ...], count: int, seed: int) -> list[Finding]:
    """Racers, with this capacity in each session."""
    rng, frames = np.random.default_rng(seed), []
    for number in range(count):
        channels = FAMILIES["open battery"]("parallel_or", rng)
        for session, capacity in enumerate(capacities):
            own = people.Person("detection", channels, np.zeros((2, 3)), capacity).frame(_CELLS, TRIALS, rng)
            frames.append(own.assign(Subject=number, Condition="task", Session=session + 1))
    return analysed(
        pd.concat(frames), Options(sampler="direct", sensitivity=True), task="detection"
    ).findings.participants


def blamed(found: Finding) -> set[str]:
    return {each.choice for each in found.refits if "capacity" in each.changes}


def section(scale: float, seed: int) -> str:
    count, rows = round(30 * scale), []
    for i, (name, capacities) in enumerate(CASES.items()):
        found = findings(capacities, count, seed + i)
        limited = [each for each in found if each.capacity.verdict == "limited"]
        counts = [len(limited), sum("later_sessions" in blamed(each) for each in found)]
        counts += [sum(not blamed(each) for each in found)]
        counts += [sum(all("architecture" not in refit.changes for refit in each.refits) for each in found)]
        rows.append([name, *counts])
    header = [
        "People",
        "Called limited",
        "Capacity changes without session 1",
        "Capacity holds",
        "Architecture holds",
    ]
    return f"""## Other choices

Each row counts {count} racers of the open battery, with four sessions of {TRIALS} trials a cell, under
`--sensitivity`.

{table(header, rows)}"""
