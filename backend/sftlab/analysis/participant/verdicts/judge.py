"""One participant's findings in one condition, with what weakens them and what could not be computed."""

from collections.abc import Iterator, Sequence
from typing import Any

from sftlab.analysis.observed import Fitted, Kept, Observed
from sftlab.analysis.participant.verdicts import bounds
from sftlab.analysis.participant.verdicts.capacity import judge_capacity
from sftlab.analysis.participant.verdicts.contrast import with_contrasts
from sftlab.analysis.records.architecture import ProcessVerdict
from sftlab.analysis.records.findings import CapacityFinding, Finding, nearest_to_unlimited
from sftlab.analysis.remarks import (
    AboutCells,
    Confounded,
    FewTrials,
    LowAccuracy,
    NoSic,
    Plain,
    Remark,
    Topic,
    WhichTask,
)
from sftlab.core.cells import Sample, label
from sftlab.core.keys import Key
from sftlab.core.requirements import Gap, factorial_pairs, gaps
from sftlab.core.tasks import Task

LOW_ACCURACY = 0.9
FEW_TRIALS = 40


def _omissions(observed: Observed) -> Iterator[Remark]:
    cells, rule = observed.cells, observed.rule
    if thin := Gap.among(cells, cells).thin:
        yield AboutCells(kind="thin_cells", cells=list(map(label, thin)))
    found = gaps(cells, rule, observed.task)
    if gap := found["architecture"]:
        yield NoSic(
            cells=list(map(label, gap.absent)),
            thin=list(map(label, gap.thin)),
            channels=max(map(len, cells), default=2),
            pairs=factorial_pairs(cells),
        )
    answerable = {question for question, gap in found.items() if gap is None}
    if observed.task == "conjunction":
        yield from () if "no_side" in answerable else [Plain(kind="no_no_side_cells")]
    elif observed.task == "identification":
        yield from () if "identification" in answerable else [Plain(kind="no_identification_cells")]
    elif rule == "stst" and "stst" not in answerable:
        yield Plain(kind="no_stst_cells")
    elif not any(term.function in ("c_or", "c_and", "c_stst", "c_no") for term in observed.terms):
        yield Plain(kind="no_capacity_cells")
    elif rule is None:
        yield Plain(kind="no_rule")
    elif observed.tasks == ["exhaustive"] and not observed.task:
        yield Plain(kind="taken_as_exhaustive")


def _cautions(observed: Observed) -> Iterator[Remark]:
    topics: dict[Topic, list[str]] = {"architecture": ["sic"], "capacity": observed.capacities or ["c_or"]}
    used = {
        topic: {
            c for term in observed.terms if term.function in functions for pool in term.pools for c in pool
        }
        for topic, functions in topics.items()
    }
    samples = {
        label(cell): observed.cells[cell] for cell in sorted(set().union(*used.values()), reverse=True)
    }
    if low := {name: s.accuracy for name, s in samples.items() if s.accuracy < LOW_ACCURACY}:
        yield LowAccuracy(accuracy=low)
    if few := [name for name, s in samples.items() if s.correct.sum() < FEW_TRIALS]:
        yield FewTrials(cells=few, least=FEW_TRIALS)
    blocks = observed.practice.blocks if observed.practice else []
    for topic, cells in used.items():
        if len(apart := [own for block in blocks if (own := [label(c) for c in block if c in cells])]) > 1:
            yield Confounded(topic=topic, blocks=apart)
    if observed.errors == "censor" and observed.tasks != ["choice"] and not observed.is_errorless:
        yield Plain(kind="errors_censored")


def capacities(observed: Observed, fitted: Fitted) -> list[CapacityFinding | None]:
    """Under each task that is possible."""
    return [
        judge_capacity(
            reading, observed.drawn(reading, fitted), function, observed.drift.left if observed.drift else 0
        )
        for function in observed.capacities
        for reading in observed.readings(function)[: 1 if observed.is_errorless else None]
    ]


def on_capacity(found: Sequence[CapacityFinding | None], tasks: list[Task]) -> dict[str, Any]:
    """The fields of a finding that are about capacity."""
    judged = [each for each in found if each]
    if len(found) < 2 or not judged:
        return {"capacity": judged[0] if judged else None}
    if len({each and each.verdict for each in found}) == 1:
        return {"capacity": nearest_to_unlimited(judged), "capacities": judged}
    return {"capacities": judged, "open_tasks": tasks}


def judge(
    key: Key,
    observed: Observed,
    fitted: Fitted,
    verdict: ProcessVerdict | None = None,
    converged: bool | None = None,
) -> Finding:
    """`fitted` is empty without a Bayesian model. A fit that has not `converged` gives no verdict."""
    everything = Sample.join(observed.recorded.values())
    found = Finding(
        **key._asdict(),
        rule=observed.rule,
        task=observed.task,
        trials=len(everything.rt),
        accuracy=everything.accuracy,
        practice=observed.practice,
        drift=observed.drift,
        converged=converged,
        cautions=list(_cautions(observed)),
        omissions=list(_omissions(observed)),
    )
    if observed.at_chance:
        found.cautions = [Plain(kind="at_chance")]
    elif converged is False:
        found.cautions.insert(0, Plain(kind="own_fit_unconverged"))
    elif fitted:
        fitted = Kept(fitted)
        found = found.model_copy(update=on_capacity(capacities(observed, fitted), observed.tasks))
        found.miller = bounds.miller(observed, fitted)
        found.miller_in_repeats = bounds.miller_in_repeats(observed, found.miller)
        if verdict:
            found.architecture = with_contrasts(verdict, observed, fitted)
        if found.open_tasks:
            found.omissions.insert(0, WhichTask(tasks=found.open_tasks))
    return found
