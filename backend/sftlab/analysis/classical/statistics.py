"""The classical tests of one participant."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr

from sftlab.analysis.classical.records import (
    D_MINUS,
    D_PLUS,
    MIC,
    MIC_ART,
    WAYS,
    Z_TESTS,
    Statistic,
    TestResult,
    Tests,
)
from sftlab.analysis.remarks import AboutCells, Counted, Plain, Remark
from sftlab.core.cells import ORDERINGS, SIC_CELLS, Cells, estimable, label
from sftlab.core.classical.contrasts import CONTRASTS
from sftlab.core.classical.factorial import Significance, dominance_tests, mic_tests, sic_tests
from sftlab.core.classical.pooling import Estimates, balance
from sftlab.core.terms import POOLED, POOLS, Pools, resilience_by_distractor, resilience_over_distractors


def _result(statistic: Statistic, found: Significance, *remarks: Remark) -> TestResult:
    return TestResult(statistic=statistic, value=found.value, p_value=found.p_value, remarks=list(remarks))


def _factorial(estimates: Estimates) -> Iterator[TestResult]:
    cells = estimates.cells
    if set(SIC_CELLS) <= set(cells):
        yield from map(_result, (D_PLUS, D_MINUS), sic_tests([estimates.cell(cell) for cell in SIC_CELLS]))
        samples = [cells[cell] for cell in SIC_CELLS]
        anova, art = mic_tests([sample.rt[sample.correct | sample.timeout] for sample in samples])
        remarks: list[Remark] = []
        if np.isnan(anova.p_value):
            remarks = [Plain(kind="no_variation")]
        elif timeouts := sum(int(sample.timeout.sum()) for sample in samples):
            remarks = [Counted(kind="timeouts_at_deadline", count=timeouts)]
        yield _result(MIC_ART, art, Plain(kind="art_unreliable"), *remarks)
        yield _result(MIC, anova, *remarks)
    pairs = [pair for pair in ORDERINGS if set(pair) <= set(cells)]
    results = [dominance_tests(*map(estimates.cell, pair)) for pair in pairs]
    for side, way in enumerate(WAYS):
        for pair, both_ways in zip(pairs, results, strict=True):
            yield _result(Statistic(test=way, pair=pair), both_ways[side])


def _z_tests(main: Statistic, estimates: Estimates) -> Iterator[TestResult]:
    contrast, cells = CONTRASTS[main.function], estimates.cells
    resilience = main.function == "resilience"
    matched = resilience_over_distractors(cells) if resilience else POOLS[main.function](cells)
    if not matched:
        return

    def test(pools: Pools, weighted: bool, *remarks: Remark, **which: object) -> TestResult:
        z = contrast.z(*estimates.of(pools, weighted=weighted))
        remarks = (Plain(kind="no_overlap"),) if np.isnan(z) else remarks
        return _result(main.model_copy(update=which), Significance(z, 2 * ndtr(-abs(z))), *remarks)

    pools = matched.pop(POOLED)
    kinds = [(None, matched), *(resilience_by_distractor(cells).items() if resilience else ())]
    remarks: list[Remark] = []
    if any(not set(pools[0]).issuperset(other[0]) for _, own in kinds for other in own.values()):
        remarks = [AboutCells(kind="partial_grid", cells=list(map(label, pools[0])))]
    if estimates.needs_weights(pools, [contrast]):
        yield test(pools, True, Plain(kind="weighted"), *remarks)
        biased = {"p_value": np.nan, "remarks": [Plain(kind="unweighted_biased")]}
        yield test(pools, False, variant="unweighted").model_copy(update=biased)
    else:
        yield test(pools, False, *remarks)
        if balance(pools, cells) != "exact":
            yield test(pools, True, Plain(kind="slightly_weighted"), variant="weighted")
    for distractor, own in kinds:
        yield from (test(own[salience], False, salience=salience, distractor=distractor) for salience in own)


def statistics(cells: Cells) -> Tests:
    """Every test that one participant's cells support."""
    estimates = Estimates(estimable(cells))
    found = [*_factorial(estimates), *(each for main in Z_TESTS for each in _z_tests(main, estimates))]
    return {each.statistic: each for each in found}
