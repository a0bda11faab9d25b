"""The steps that give each participant's verdicts, which an analysis and its sensitivity check share."""

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace

from sftlab import parallel
from sftlab.analysis.observed import Kept, Observed
from sftlab.analysis.options import Options
from sftlab.analysis.participant.curves.posterior import distributions
from sftlab.analysis.participant.verdicts import bounds
from sftlab.analysis.participant.verdicts.architecture import judge_architecture
from sftlab.analysis.participant.verdicts.judge import judge
from sftlab.analysis.records.architecture import RULE, ProcessVerdict
from sftlab.analysis.records.findings import Finding
from sftlab.core import drift, practice
from sftlab.core.cells import MIN_TRIALS, Cells
from sftlab.core.keys import Key
from sftlab.data.dataset import Dataset
from sftlab.errors import InputError
from sftlab.models.hazard.posterior import Posterior, seconds
from sftlab.progress import Progress, silent

Verdicts = Mapping[Key, ProcessVerdict | None]


def steadied(cells: Cells, dataset: Dataset, condition: str, options: Options) -> Observed:
    """With practice and drift estimated."""
    adjust = options.sessions == "adjust"
    sessions = practice.estimate(cells, adjust=adjust)
    found = Observed(
        cells, dataset.rule(condition), dataset.task(condition), sessions, options.errors, options.seed
    )
    return (
        replace(found, drift=drift.estimate(found.cells, sessions.origin if sessions else 0))
        if adjust
        else found
    )


def observe(dataset: Dataset, options: Options, only: Container[Key] | None = None) -> dict[Key, Observed]:
    return {
        key: steadied(cells, dataset, key.condition, options)
        for key, cells in dataset.with_slow.items()
        if only is None or key in only
    }


def in_seconds(observations: dict[Key, Observed], per_second: float) -> dict[Key, Cells]:
    groups: dict[Key, Cells] = {
        key: {cell: replace(each, rt=seconds(each.rt, per_second)) for cell, each in observed.to_fit.items()}
        for key, observed in observations.items()
        if observed.to_fit
    }
    if not groups:
        raise InputError(
            f"No cell has the {MIN_TRIALS} correct responses that a curve needs. "
            "Check that participants, conditions and channel levels come from the right columns."
        )
    return groups


def for_each[Out](
    work: Callable[[Key], Out], keys: Iterable[Key], cores: int, stage: str, progress: Progress
) -> dict[Key, Out]:
    keys, found = list(keys), dict[Key, Out]()
    for key, own in zip(keys, parallel.each(work, keys, cores), strict=True):
        found[key] = own
        progress(stage, len(found) / len(keys))
    return found


def architectures(
    observations: Mapping[Key, Observed], prior_scale: float, cores: int, progress: Progress = silent
) -> Verdicts:
    def one(key: Key) -> ProcessVerdict | None:
        return judge_architecture(observations[key], RULE, prior_scale)

    return for_each(one, observations, cores, "Process models", progress)


def findings_of(
    observations: Mapping[Key, Observed],
    verdicts: Verdicts,
    posterior: Posterior,
    per_second: float,
    cores: int,
    for_text: bool = False,
) -> list[Finding]:
    """`for_text` adds what only the write-up reads."""

    def one(key: Key) -> Finding:
        observed = observations[key]
        fitted = Kept(distributions(posterior, key, observed.to_fit, per_second))
        found = judge(key, observed, fitted, verdicts[key], posterior.converged(key) if fitted else None)
        if for_text and found.converged:
            found.violated = bounds.violated(observed, fitted)
        return found

    return list(parallel.each(one, list(observations), cores))
