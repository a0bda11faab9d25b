"""Architecture and stopping rule from nine cells with errors, when the task is declared."""

from itertools import product

import numpy as np
import pandas as pd

from benchmarks.markdown import table
from benchmarks.verdicts.architecture import DECIDERS, UNSEEN, outcomes, right_and_wrong
from benchmarks.verdicts.deciders import KINDS, Person
from benchmarks.verdicts.runs import architectures
from sftlab.core.tasks import Task
from sftlab.models.process.candidates import ProcessModel

TRIALS = 100
TASKS: tuple[Task, ...] = ("conjunction", "detection")


def measure(family: str, task: Task, each: int, seed: list[int]) -> pd.DataFrame:
    rng, truths = (
        np.random.default_rng(seed),
        [ProcessModel(kind, task, stops) for kind, stops in KINDS] * each,
    )
    people = (Person.of(DECIDERS[family], truth.kind, truth.self_terminating, task, rng) for truth in truths)
    verdicts = architectures([{c: p.sample(c, TRIALS, rng) for c in p.nine_cells} for p in people], task=task)
    found = outcomes([truth.architecture for truth in truths], verdicts)
    stopping = np.array([(own.stopping, truth.stopping) for own, truth in zip(verdicts, truths, strict=True)])
    same = (stopping[:, 0] == stopping[:, 1]) | (found["truth"] == "coactive")
    other = found["right"] & ~same & stopping[:, 0].astype(bool)
    return found.assign(right=found["right"] & same, wrong=found["wrong"] | other, family=family, task=task)


def section(scale: float, seed: int) -> str:
    each = {family: max(round((20 if family in UNSEEN else 10) * scale), 1) for family in DECIDERS}
    found = pd.concat(
        measure(family, task, each[family], [seed, i, j])
        for (i, family), (j, task) in product(enumerate(DECIDERS), enumerate(TASKS))
    )
    unseen = found["family"].isin(UNSEEN)
    sets = {
        "**All unseen**": found[unseen],
        **dict(list(found[unseen].groupby("family"))),
        "**All developed**": found[~unseen],
    }
    rows = [
        [name, len(own), *(right_and_wrong(part) for _, part in own.groupby("task")), right_and_wrong(own)]
        for name, own in sets.items()
    ]
    return f"""## Architecture from nine cells

These participants err, have {TRIALS} trials a cell, and have their task declared. They are serial or
parallel, self-terminating or exhaustive, or coactive, in equal shares. Each pair is the share named rightly /
wrongly. To be right a verdict needs the stopping rule too, and "coactive, or channels that interact" names
nothing.

{table(["Family", "People", *map(str.title, TASKS), "Both"], rows)}"""
