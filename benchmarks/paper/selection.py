"""How often the null comparison picks the true model."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from benchmarks.markdown import table
from sftlab.analysis.options import Options
from sftlab.analysis.participant.null_comparison import compare
from sftlab.analysis.pipeline import observe
from sftlab.core.cells import Cell
from sftlab.core.simulation.systems import BATTERY_CHANNEL, System, factorial, system
from sftlab.data.load import read
from sftlab.models.hazard.paper.options import PaperOptions
from sftlab.parallel import available_cores
from sftlab.planning.simulation import six_columns
from sftlab.progress import silent

TRIALS = 500


@dataclass(frozen=True)
class Case:
    truth: System
    rule: str
    null_is_true: bool
    participants: int
    trials: Callable[[Cell], int] = lambda _: TRIALS


def _balanced(cell: Cell) -> int:
    return 125 if min(cell) else 250


def _lopsided(cell: Cell) -> int:
    return 125 if min(cell) else 400 if max(cell) == 1 else 100


RACE, EXHAUSTIVE = (
    factorial(name, BATTERY_CHANNEL, BATTERY_CHANNEL) for name in ("parallel_or", "parallel_and")
)
CASES = {
    "Model 1 (race)": Case(system("study1_model1"), "OR", True, 108),
    "Model 2": Case(system("study1_model2"), "OR", False, 24),
    "Model 3": Case(system("study1_model3"), "OR", False, 24),
    "Model 4 (exhaustive)": Case(system("study1_model4"), "OR", False, 24),
    "Model 4 (exhaustive), again": Case(system("study1_model4"), "AND", True, 36),
    "Model 1 (race), again": Case(system("study1_model1"), "AND", False, 12),
    "Wald race, two saliences": Case(RACE, "OR", True, 12, _balanced),
    "Wald race, single targets 80% low": Case(RACE, "OR", True, 12, _lopsided),
    "Wald exhaustive, two saliences": Case(EXHAUSTIVE, "AND", True, 12, _balanced),
}


def measure(case: Case, rng: np.random.Generator) -> list[object]:
    trials = six_columns(
        (f"P{i}", case.rule, cell, case.truth.sample(cell, case.trials(cell), rng))
        for i in range(case.participants)
        for cell in case.truth.cells
    )
    found, diagnostics = compare(
        observe(read(trials, unit="s"), Options()), 1, PaperOptions(), available_cores(), silent
    )
    assert diagnostics
    right = [((found[f"{name}_difference"] < 0) == case.null_is_true).mean() for name in ("waic", "loo")]
    wrong = (found["clear"] & ((found["favoured"] == "null") != case.null_is_true)).mean()
    return [
        case.rule,
        "null" if case.null_is_true else "full",
        case.participants,
        *(f"{share:.0%}" for share in (*right, wrong)),
        "yes" if diagnostics.converged else "no",
    ]


def section() -> str:
    rows = [
        [name, *measure(case, np.random.default_rng([2016, i]))]
        for i, (name, case) in enumerate(CASES.items())
    ]
    header = [
        "Data",
        "Null",
        "True model",
        "Participants",
        "WAIC right",
        "LOO right",
        "Wrong by 2 SE",
        "Converged",
    ]
    return f"""### Does the comparison find the true model?

In the paper the null never won, even for a true race. These are new simulated participants. The
numbered models are from the paper's Table 3, with {TRIALS} trials a cell. The Wald systems have 125 trials in
each redundant-target cell, and 500 for each single target over its two saliences.

{table(header, rows)}"""
