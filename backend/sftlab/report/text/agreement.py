"""Sentences on where the classical tests and the Bayesian verdicts part."""

from collections.abc import Iterator

from sftlab.analysis.records.architecture import ArchitectureFinding
from sftlab.analysis.records.classical import ClassicalVerdict, Statistic
from sftlab.analysis.records.findings import CapacityFinding, Finding
from sftlab.analysis.result import Result
from sftlab.core.keys import Key
from sftlab.report.text.notation import CANDIDATES

OPPOSED = (
    "The z test weights the earliest responses heavily and the average coefficient leaves them out, so the "
    "two can differ where capacity changes over time."
)


def opposed(result: Result, found: Finding) -> bool:
    """Whether the average coefficient and the z test lie on opposite sides, and either of them clearly."""
    if not found.capacity or not (
        z := result.tests[found.key].tests.get(Statistic.z(found.capacity.function))
    ):
        return False
    clear = z.is_significant(result.classical.levels) or found.capacity.verdict in ("limited", "super")
    return clear and z.value * (found.capacity.summary.median - 1) < 0


def _on_architecture(bayesian: ArchitectureFinding, classical: ClassicalVerdict) -> Iterator[str]:
    violated = bayesian.selective_influence == "violated"
    if violated != (classical.selective_influence == "violated"):
        yield (
            "Selective influence is violated at a decile, though the dominance tests do not find it."
            if violated
            else "The dominance tests find selective influence violated, though no decile shows it. "
            "Look at the survivor functions before relying on the architecture."
        )
        return
    if violated:
        return
    left = classical.compatible
    if bayesian.best and bayesian.best not in (*left, "mixture"):
        others = f"leave {', '.join(CANDIDATES[name] for name in left)}" if left else "fit none of the five"
        yield (
            f"The process models best support {CANDIDATES[bayesian.best]}, which the SIC and MIC tests "
            f"rule out; they {others}."
        )
    elif len(left) == 1 < len(bayesian.compatible):
        others = ", ".join(CANDIDATES[name] for name in bayesian.compatible if name not in left)
        only = CANDIDATES[left[0]]
        yield f"The SIC and MIC tests leave only {only}; the process models also keep {others}."


def _on_capacity(bayesian: CapacityFinding, classical: ClassicalVerdict) -> Iterator[str]:
    verdict, tested = bayesian.verdict, classical.capacity
    if verdict == tested or (verdict, tested) == ("unlimited", "inconclusive"):
        return
    test = (
        "finds no departure from unlimited capacity"
        if tested == "inconclusive"
        else f"finds {tested} capacity"
    )
    if verdict == "mixed":
        why = "The z test adds up the whole curve, so it cannot show departures in both directions."
    elif verdict == "unlimited":
        why = "A departure can be significant and still too small to matter."
    elif verdict == "inconclusive":
        why = "The verdict asks more of the evidence than one test of the curve's sum."
    else:
        why = OPPOSED
    yield f"The capacity z test {test}, but the Bayesian verdict is {verdict}. {why}"


def disagreements(result: Result, subject: str, condition: str) -> list[str]:
    """Conflicts, and claims that only the classical tests make.

    That the process models rule out more architectures than the tests is expected, and is not listed.
    """
    finding, classical = result.finding(subject, condition), result.tests[Key(subject, condition)].verdict
    sentences: list[str] = []
    if finding.architecture and classical.selective_influence:
        sentences += _on_architecture(finding.architecture, classical)
    if finding.capacity and classical.capacity:
        sentences += _on_capacity(finding.capacity, classical)
    if opposed(result, finding) and not any(OPPOSED in each for each in sentences):
        sentences.append(
            f"The capacity z and the average coefficient point in opposite directions. {OPPOSED}"
        )
    return sentences
