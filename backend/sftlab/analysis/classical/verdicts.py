"""What one participant's classical tests amount to. A test that finds nothing rules nothing out."""

import numpy as np

from sftlab.analysis.classical.records import D_MINUS, D_PLUS, MIC, ClassicalVerdict, Statistic, Tests, Way
from sftlab.analysis.verdicts.findings import Capacity, Influence
from sftlab.core.architectures import ARCHITECTURES, Architecture
from sftlab.core.cells import ORDERINGS, SIC_CELLS, Cells, Rule


def _influence(tests: Tests, alpha: float) -> Influence:
    """One reversal in four would do, so those tests share alpha; support needs all four, so theirs do not."""

    def p_values(way: Way) -> list[float]:
        return [tests[Statistic(test=way, pair=pair)].p_value for pair in ORDERINGS]

    if min(p_values("slower")) < alpha / len(ORDERINGS):
        return "violated"
    return "supported" if max(p_values("faster")) < alpha else "not_contradicted"


def _compatible(tests: Tests, cells: Cells, alpha: float) -> list[Architecture]:
    left = set(ARCHITECTURES)
    if tests[D_PLUS].p_value < alpha:
        left -= {"serial_or", "parallel_and"}
    if tests[D_MINUS].p_value < alpha:
        left -= {"serial_or", "parallel_or"}
    mic = tests[MIC]
    # Cut off at a deadline, the MIC of serial AND and coactive processing can take either sign.
    if mic.p_value < alpha:
        if any(cells[cell].timeout.any() for cell in SIC_CELLS):
            left -= {"serial_or", "parallel_and" if mic.value > 0 else "parallel_or"}
        else:
            left &= {"parallel_or", "coactive"} if mic.value > 0 else {"parallel_and"}
    return [name for name in ARCHITECTURES if name in left]


def _capacity(tests: Tests, rule: Rule | None, alpha: float) -> Capacity | None:
    z = tests.get(Statistic.capacity(rule)) if rule else None
    if z is None or any(remark.kind == "not_computed" for remark in z.remarks):
        return None
    return "inconclusive" if not z.p_value < alpha else "limited" if z.value < 0 else "super"


def judge(tests: Tests, cells: Cells, rule: Rule | None, alpha: float) -> ClassicalVerdict:
    influence = _influence(tests, alpha) if D_PLUS in tests and not np.isnan(tests[D_PLUS].value) else None
    return ClassicalVerdict(
        selective_influence=influence,
        compatible=[] if influence in (None, "violated") else _compatible(tests, cells, alpha),
        capacity=_capacity(tests, rule, alpha),
    )
