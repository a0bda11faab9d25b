"""Simulated groups, sent through the pipeline that users' files go through."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from sftlab.analysis.options import Options
from sftlab.analysis.participant.verdicts.architecture import judge_architecture
from sftlab.analysis.pipeline import analyze, observe
from sftlab.analysis.records.architecture import RULE, ProcessVerdict
from sftlab.analysis.records.findings import Finding
from sftlab.analysis.result import Result
from sftlab.core.cells import SIC_CELLS, Cell, Cells
from sftlab.core.simulation.systems import System
from sftlab.data.load import read
from sftlab.parallel import available_cores, each
from sftlab.planning.simulation import six_columns

GROUP = 25
fits: list[bool] = []
"""Whether each participant's default fit so far converged."""


@dataclass(frozen=True)
class Person:
    system: System
    result: Result
    finding: Finding

    @property
    def key(self) -> tuple[str, str]:
        return self.finding.subject, self.finding.condition


def sic_only(system: System) -> System:
    return System({cell: system.truth(cell) for cell in SIC_CELLS}, system.rule)


def analysed(frame: pd.DataFrame, options: Options | None = None, **reading: Any) -> Result:
    result = analyze(read(frame, unit="s", **reading), options or Options())
    if result.options.model == "smooth":
        fits.extend(bool(found.converged) for found in result.findings.participants)
    return result


def architectures(people: Sequence[Cells], **reading: Any) -> list[ProcessVerdict]:
    """Each one's verdict on architecture, which needs no hazard model."""
    frame = pd.concat(
        pd.DataFrame(
            {
                "Subject": i,
                "Condition": "task",
                "RT": s.rt,
                "Correct": s.correct.astype(int),
                "Channel1": c[0],
                "Channel2": c[1],
            }
        )
        for i, cells in enumerate(people)
        for c, s in cells.items()
    )
    observations = observe(read(frame, unit="s", **reading), Options())
    with threadpool_limits(1):
        return list(
            each(
                lambda i: judge_architecture(observations[str(i), "task"], RULE),
                range(len(people)),
                available_cores(),
            )
        )


def frame_of(
    systems: Sequence[System],
    trials: int | Callable[[Cell], int],
    rng: np.random.Generator,
    conditions: Sequence[str | None] = (),
) -> pd.DataFrame:
    """Participant i is the i-th system. By default all share a condition whose name implies no rule."""
    return six_columns(
        (str(i), name, cell, system.sample(cell, trials(cell) if callable(trials) else trials, rng))
        for i, (system, name) in enumerate(zip(systems, conditions or ["task"] * len(systems), strict=True))
        for cell in system.cells
    )


def run(
    systems: Sequence[System], trials: int | Callable[[Cell], int], seed: int, model: str = "smooth"
) -> Iterator[Person]:
    """One participant for each system, analysed in groups of `GROUP`. The data depend on the seed alone."""
    rng = np.random.default_rng(seed)
    for start in range(0, len(systems), GROUP):
        group = systems[start : start + GROUP]
        frame = frame_of(group, trials, rng, [system.rule.upper() for system in group])
        result = analysed(frame, Options(model=model, seed=seed + start))
        for i, system in enumerate(group):
            yield Person(system, result, result.finding(str(i), system.rule.upper()))
