"""sftlab from Python, with no server, broker or database. The package's top level gives these names."""

from pathlib import Path
from typing import Any

from sftlab.analysis.options import Options
from sftlab.api.analysis import Analysis
from sftlab.api.running import run
from sftlab.api.study_plan import StudyPlan
from sftlab.data.dataset import Dataset
from sftlab.data.declarations import Declarations, TableAnswers
from sftlab.data.load import read, table_from
from sftlab.data.table.columns import attached
from sftlab.errors import InputError
from sftlab.planning.simulation import simulate, true_curves
from sftlab.progress import Progress, silent
from sftlab.validation import checked

__all__ = ["analyze", "load", "plan", "read", "simulate", "true_curves"]


def analyze(
    source: Any,
    *,
    design: Any = None,
    participant_table: Any = None,
    progress: Progress = silent,
    cores: int | None = None,
    **options: Any,
) -> Analysis:
    """Analyse a file, several files, a folder, a DataFrame, or what `read` returned.

    `options` are those of `sftlab analyze`, such as `task="detection"`, `unit="ms"` or `model="paper"`.
    """
    declared = {name: options.pop(name) for name in Declarations.model_fields if name in options}
    settings = checked(Options, options)
    if not isinstance(source, Dataset):
        source = read(source, design=design, participant_table=participant_table, **declared)
    elif design is not None or any(
        declared[name] for name in declared.keys() - TableAnswers.model_fields.keys()
    ):
        raise InputError("These trials have been read already. Give design, unit, rule and task to `read`.")
    elif participant_table is not None:
        source = attached(source, table_from(participant_table, checked(Declarations, declared)))
    return Analysis(run(source, settings, progress=progress, cores=cores))


def load(path: Path | str) -> Analysis:
    """Open a bundle, or a folder that `sftlab analyze` wrote."""
    return Analysis.load(path)


def plan(
    architecture: str | None = None,
    *,
    pilot: Analysis | Path | str | None = None,
    progress: Progress = silent,
    **request: Any,
) -> StudyPlan:
    """How often each number of `trials`, and of `participants`, gives a conclusive, right verdict.

    `pilot` is an analysis, or what `load` opens. `request` has the options of `sftlab plan`, with times in
    ms.
    """
    return StudyPlan.of(request | {"architecture": architecture}, pilot, progress)
