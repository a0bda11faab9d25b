"""False alarms of the group model and its ANOVA, when groups or repeated levels differ in spread."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.markdown import table
from sftlab.analysis.group import effects
from sftlab.analysis.group.measures import Measure
from sftlab.data.dataset import Dataset
from sftlab.data.load import read
from sftlab.planning.simulation import six_columns

STUDIES = 1000


@dataclass(frozen=True)
class Case:
    """`sizes` and `sds` are the groups'. `levels` multiply the SD within a person at each repeated level.

    A person's `walk` from level to level makes neighbouring ones alike. Their `age` nearly repeats the group.
    """

    sizes: tuple[int, ...]
    sds: tuple[float, ...]
    levels: tuple[float, ...] = (1,)
    term: tuple[str, ...] = ("Group",)
    walk: bool = False
    missing: float = 0
    age: bool = False

    @cached_property
    def dataset(self) -> Dataset:
        groups = np.repeat([f"group {i}" for i in range(len(self.sizes))], self.sizes)
        rows = (
            (f"P{person}", f"level {level}", (2, 2), np.linspace(0.4, 0.6, 10))
            for person in range(len(groups))
            for level in range(len(self.levels))
        )
        about = pd.DataFrame({"Subject": [f"P{person}" for person in range(len(groups))], "Group": groups})
        if self.age:
            about["Age"] = 50 * (groups == groups[0]) + np.random.default_rng(1).normal(20, 2, len(groups))
        return read(six_columns(rows), unit="s", participant_table=about if self.sizes[1:] else None)

    def measure(self, rng: Generator) -> Measure:
        """Values with no true effect, each with a standard error of 0.2 to 0.6."""
        sds = np.repeat(self.sds, self.sizes)[:, None]
        own = rng.normal(0, self.levels, (len(sds), len(self.levels)))
        errors = rng.uniform(0.2, 0.6, own.shape)
        values = sds * (rng.normal(size=sds.shape) + (own.cumsum(axis=1) if self.walk else own))
        pairs = zip(rng.normal(values, errors).flat, errors.flat, strict=True)
        every = zip(self.dataset.groups, pairs, strict=True)
        return Measure("mic", {key: pair for key, pair in every if rng.random() >= self.missing})

    def rates(self, studies: int, seed: int) -> np.ndarray:
        """How often the term is clear, and how often it is significant."""
        rng, found = np.random.default_rng(seed), []
        for _ in range(studies):
            model, _ = effects.model(self.measure(rng), self.dataset, True, rng)
            tests = {each.term: each.test.p_value for each in (model.anova.terms if model.anova else ())}
            found.append((self.term in model.clear, tests.get(self.term, 1) < 0.05))
        return np.mean(found, axis=0)


_LEVEL, _ONE_WIDER = ("Condition",), (1, 1, 1, 1, 3)
CASES = {
    "8 patients and 30 controls, equally variable": Case((8, 30), (1, 1)),
    "The patients' SD twice as large": Case((8, 30), (2, 1)),
    "Three times as large": Case((8, 30), (3, 1)),
    "A third as large": Case((8, 30), (1, 3)),
    "Three groups of 6, 12 and 24, the smallest three times as variable": Case((6, 12, 24), (3, 1, 1)),
    "Two groups of 4": Case((4, 4), (1, 1)),
    "Two groups of 6, adjusted for an age that nearly repeats them": Case((6, 6), (1, 1), age=True),
    "Five levels in 20 people, one three times as variable": Case((20,), (1,), _ONE_WIDER, _LEVEL),
    "The same, with a tenth of the values missing": Case((20,), (1,), _ONE_WIDER, _LEVEL, missing=0.1),
    "Five levels in 20 people, neighbours alike": Case((20,), (1,), (1,) * 5, _LEVEL, walk=True),
    "Level × Group, the 8 patients three times as variable": Case(
        (8, 30), (3, 1), (1, 1, 2), ("Condition", "Group")
    ),
}


def section(scale: float, seed: int) -> str:
    studies = round(STUDIES * scale)
    rows = [
        [name, *(f"{rate:.1%}" for rate in case.rates(studies, seed + i))]
        for i, (name, case) in enumerate(CASES.items())
    ]
    return f"""## Unequal spreads

Each row has {studies:,} studies with no true effect, so both rates should be 5%. Each participant's value is
drawn directly, with a known standard error.

{table(["Study", "Clear", "The ANOVA's p < .05"], rows)}"""
