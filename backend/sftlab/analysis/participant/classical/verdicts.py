"""What one participant's classical tests amount to. A test that finds nothing rules nothing out."""

import numpy as np

from sftlab.analysis.records.architecture import Influence
from sftlab.analysis.records.classical import (
    D_MINUS,
    D_PLUS,
    MIC,
    ClassicalVerdict,
    Levels,
    Statistic,
    TestResult,
    Tests,
    Way,
)
from sftlab.analysis.records.estimate import Capacity
from sftlab.core.architectures import ARCHITECTURES, Architecture
from sftlab.core.cells import ORDERINGS


def _influence(tests: Tests, alpha: float) -> Influence:
    """One reversal in four would do, so those tests share alpha; support needs all four, so theirs do not."""

    def p_values(way: Way) -> list[float]:
        return [tests[Statistic(test=way, pair=pair)].p_value for pair in ORDERINGS]

    if min(p_values("slower")) < alpha / len(ORDERINGS):
        return "violated"
    return "supported" if max(p_values("faster")) < alpha else "not_contradicted"


def _compatible(tests: Tests, levels: Levels) -> list[Architecture]:
    left = set(ARCHITECTURES)
    if tests[D_PLUS].is_significant(levels):
        left -= {"serial_or", "parallel_and"}
    if tests[D_MINUS].is_significant(levels):
        left -= {"serial_or", "parallel_or"}
    if tests[MIC].is_significant(levels):
        left &= {"parallel_or", "coactive"} if tests[MIC].value > 0 else {"parallel_and"}
    return [name for name in ARCHITECTURES if name in left]


def _capacity(z: TestResult | None, levels: Levels) -> Capacity | None:
    if z is None or any(remark.kind in ("not_computed", "at_chance") for remark in z.remarks):
        return None
    return "inconclusive" if not z.is_significant(levels) else "limited" if z.value < 0 else "super"


def judge(tests: Tests, capacities: list[str], levels: Levels) -> ClassicalVerdict:
    has_sic = D_PLUS in tests and not np.isnan(tests[D_PLUS].value)
    influence = _influence(tests, levels.alpha) if has_sic else None
    said = {_capacity(tests.get(Statistic.z(function)), levels) for function in capacities}
    return ClassicalVerdict(
        selective_influence=influence,
        compatible=[] if influence in (None, "violated") else _compatible(tests, levels),
        capacity=next(iter(said)) if len(said) == 1 else None,
        withheld=len(said) > 1,
    )
