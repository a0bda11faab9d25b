"""One participant's findings in one condition, with what weakens them and what could not be computed."""

from collections.abc import Iterator, Mapping

from sftlab.analysis.remarks import AboutCells, FewTrials, LowAccuracy, Plain, Remark, Topic
from sftlab.analysis.verdicts.architecture import FEW_TRIALS, judge_architecture
from sftlab.analysis.verdicts.capacity import judge_capacity
from sftlab.analysis.verdicts.findings import Finding, Refit
from sftlab.core.cells import SIC_CELLS, Cell, Cells, Rule, Sample, estimable, label
from sftlab.core.distribution import Distribution
from sftlab.core.keys import Key
from sftlab.core.requirements import Gap, gaps
from sftlab.core.terms import CAPACITY_OF, POOLS

LOW_ACCURACY = 0.9


def _omissions(cells: Cells, rule: Rule | None) -> Iterator[Remark]:
    if thin := Gap.among(cells, cells).thin:
        yield AboutCells(kind="thin_cells", cells=list(map(label, thin)))
    found = gaps(cells, rule)
    if gap := found["architecture"]:
        yield AboutCells(kind="no_sic_cells", cells=list(map(label, gap.cells)))
    answerable = {question for question, gap in found.items() if gap is None}
    if rule == "stst" and "stst" not in answerable:
        yield Plain(kind="no_stst_cells")
    elif not answerable & {"capacity", "stst"}:
        yield Plain(kind="no_capacity_cells")
    elif rule is None:
        yield Plain(kind="no_rule")


def _cautions(cells: Cells, rule: Rule | None) -> Iterator[Remark]:
    usable = estimable(cells)
    functions: dict[Topic, str] = {"architecture": "sic", "capacity": CAPACITY_OF[rule or "or"]}
    for topic, function in functions.items():
        used = {cell for pools in POOLS[function](usable).values() for pool in pools for cell in pool}
        samples = {label(cell): usable[cell] for cell in sorted(used, reverse=True)}
        if low := {name: s.accuracy for name, s in samples.items() if s.accuracy < LOW_ACCURACY}:
            yield LowAccuracy(topic=topic, accuracy=low)
        if few := [name for name, s in samples.items() if s.correct.sum() < FEW_TRIALS]:
            yield FewTrials(topic=topic, cells=few, least=FEW_TRIALS)


def judge(key: Key, cells: Cells, rule: Rule | None, posterior: Mapping[Cell, Distribution]) -> Finding:
    """`posterior` has the cells that were fitted, and is empty without a Bayesian model."""
    everything = Sample.join(cells.values())
    usable = {cell: cells[cell] for cell in posterior}
    return Finding(
        subject=key.subject,
        condition=key.condition,
        rule=rule,
        trials=len(everything.rt),
        accuracy=everything.accuracy,
        architecture=judge_architecture(usable, posterior) if set(SIC_CELLS) <= set(usable) else None,
        capacity=judge_capacity(usable, posterior, rule) if rule else None,
        cautions=list(_cautions(cells, rule)),
        omissions=list(_omissions(cells, rule)),
    )


def _verdicts(finding: Finding) -> dict[str, object]:
    architecture = finding.architecture
    return {
        "selective_influence": architecture and architecture.selective_influence,
        "best": architecture and architecture.best,
        "compatible": sorted(architecture.compatible) if architecture else [],
        "capacity": finding.capacity and finding.capacity.verdict,
    }


def refit(original: Finding, other: Finding, prior_scale: float, converged: bool) -> Refit:
    """How the verdicts stand under other priors."""
    verdicts = _verdicts(other)
    moved = verdicts != _verdicts(original)
    return Refit.model_validate(
        verdicts | {"prior_scale": prior_scale, "converged": converged, "moved": moved}
    )
