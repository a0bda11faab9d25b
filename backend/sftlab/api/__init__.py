"""sftlab from Python, with no server, broker or database. The package's top level gives these names."""

from pathlib import Path
from typing import Any

from sftlab.analysis.options import Options
from sftlab.api.analysis import Analysis
from sftlab.api.running import run
from sftlab.api.study_plan import StudyPlan
from sftlab.core.cells import Rule
from sftlab.core.tasks import Task
from sftlab.data.dataset import Dataset, Unit
from sftlab.data.load import read
from sftlab.errors import InputError
from sftlab.planning import planner
from sftlab.planning.simulation import simulate, true_curves
from sftlab.progress import Progress, silent
from sftlab.report.text.plans import WordedPlan
from sftlab.validation import checked

__all__ = ["analyze", "load", "plan", "read", "simulate", "true_curves"]


def analyze(
    source: Any,
    *,
    design: Any = None,
    unit: Unit | None = None,
    rule: Rule | None = None,
    task: Task | None = None,
    progress: Progress = silent,
    cores: int | None = None,
    **options: Any,
) -> Analysis:
    """Analyse a file, several files, a folder, a DataFrame, or what `read` returned.

    `options` are those of `sftlab analyze`, such as `model="paper"` or `seed=2`.
    """
    settings = checked(Options, options)
    if not isinstance(source, Dataset):
        source = read(source, design=design, unit=unit, rule=rule, task=task)
    elif any(each is not None for each in (design, unit, rule, task)):
        raise InputError("These trials have been read already. Give design, unit, rule and task to `read`.")
    return Analysis(run(source, settings, progress=progress, cores=cores))


def load(path: Path | str) -> Analysis:
    """Open a bundle, or a folder that `sftlab analyze` wrote."""
    return Analysis.load(path)


def plan(
    architecture: str = "parallel_or",
    *,
    pilot: Analysis | None = None,
    progress: Progress = silent,
    **request: Any,
) -> StudyPlan:
    """How often each number of `trials` gives a conclusive, right verdict. Times are in ms.

    `request` may hold `trials`, `capacity`, `mean_rt`, `sd`, `effect1`, `effect2`, `simulations` and `seed`.
    """
    wanted = checked(planner.PlanRequest, request | {"architecture": architecture})
    return StudyPlan(WordedPlan.of(planner.plan(wanted, pilot.result if pilot else None, progress=progress)))
