"""How often the null comparison picks the true model."""

from dataclasses import dataclass

import numpy as np

from benchmarks.markdown import table
from sftlab.analysis.fit.null_comparison import compare
from sftlab.analysis.options import Options
from sftlab.analysis.pipeline import observe
from sftlab.core.simulation.systems import System, system
from sftlab.data.load import read
from sftlab.models.paper.options import PaperOptions
from sftlab.models.stan.runner import available_cores
from sftlab.planning.simulation import six_columns
from sftlab.progress import silent

TRIALS = 500


@dataclass(frozen=True)
class Case:
    truth: System
    rule: str
    null_is_true: bool
    participants: int


CASES = {
    "Model 1 (race)": Case(system("study1_model1"), "OR", True, 108),
    "Model 2": Case(system("study1_model2"), "OR", False, 24),
    "Model 3": Case(system("study1_model3"), "OR", False, 24),
    "Model 4 (exhaustive)": Case(system("study1_model4"), "OR", False, 24),
}


def measure(case: Case, rng: np.random.Generator) -> list[object]:
    trials = six_columns(
        (f"P{i}", case.rule, cell, case.truth.sample(cell, TRIALS, rng))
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

In the paper the null never won, even for a true race. These are new simulated participants from the
paper's Table 3, with {TRIALS} trials a cell.

{table(header, rows)}"""
