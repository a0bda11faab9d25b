"""The classical tests of one participant."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.special import ndtr

from sftlab.analysis.observed import Observed
from sftlab.analysis.records.classical import (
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
from sftlab.analysis.remarks import AboutCells, CutAt, Plain, Remark
from sftlab.core.cells import ORDERINGS, SIC_CELLS, Cells, estimable, label
from sftlab.core.classical.contrasts import CONTRASTS
from sftlab.core.classical.estimators import Empirical
from sftlab.core.classical.factorial import Significance, dominance_tests, mic_tests, sic_area, sic_tests
from sftlab.core.classical.pooling import Estimates, balance
from sftlab.core.outcomes import limit_of
from sftlab.core.tasks import Task
from sftlab.core.terms import POOLED, Pools, pools_of, resilience_by_distractor, resilience_over_distractors

_IN_SFT = ("c_or", "c_and", "c_stst", "c_id")
_SAME = 1e-9


def _result(statistic: Statistic, found: Significance, *remarks: Remark) -> TestResult:
    return TestResult(statistic=statistic, value=found.value, p_value=found.p_value, remarks=list(remarks))


def _mic(cells: Cells) -> Iterator[TestResult]:
    """Of correct responses. One that stops at a limit is not zero under serial AND, so it is not tested."""
    samples = [cells[cell] for cell in SIC_CELLS]
    art_remark = Plain(kind="art_unreliable")
    if (limit := min(map(limit_of, samples))) < np.inf:
        cut = Significance(sic_area([Empirical.of([sample]) for sample in samples], limit), np.nan)
        yield _result(MIC_ART, cut, art_remark, CutAt(limit=limit))
        yield _result(MIC, cut, CutAt(limit=limit))
        return
    # A stray timeout may have been left running for minutes.
    longest = max(sample.correct_rt[-1] for sample in samples)
    anova, art = mic_tests([sample.rt[~sample.error].clip(max=longest) for sample in samples])
    remarks = [Plain(kind="no_variation")] if np.isnan(anova.p_value) else []
    yield _result(MIC_ART, art, art_remark, *remarks)
    yield _result(MIC, anova, *remarks)


def _factorial(cells: Cells, correct: Cells) -> Iterator[TestResult]:
    estimates = Estimates(cells)
    if set(SIC_CELLS) <= set(cells):
        yield from map(
            _result, (D_PLUS, D_MINUS), sic_tests([estimates.cell(cell) for cell in SIC_CELLS]), strict=True
        )
        yield from _mic(correct)
    pairs = [pair for pair in ORDERINGS if set(pair) <= set(cells)]
    results = [dominance_tests(*map(estimates.cell, pair)) for pair in pairs]
    for side, way in enumerate(WAYS):
        for pair, both_ways in zip(pairs, results, strict=True):
            yield _result(Statistic(test=way, pair=pair), both_ways[side])


def _z_tests(main: Statistic, estimates: Estimates, task: Task | None) -> Iterator[TestResult]:
    contrast, cells = CONTRASTS[main.function], estimates.cells
    resilience = main.function == "resilience"
    matched = resilience_over_distractors(cells) if resilience else pools_of(main.function, cells, task)
    if not matched:
        return

    def test(pools: Pools, weighted: bool, *remarks: Remark, **which: object) -> TestResult:
        z = contrast.z(*estimates.of(pools, weighted=weighted), guesses=estimates.guesses)
        remarks += (Plain(kind="at_quantiles"),) * bool(estimates.guesses and contrast.with_guesses)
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


def _most_cautious(by_task: list[Tests]) -> Iterator[TestResult]:
    """Of each z that every task gives, the one nearest to zero. If their signs differ its p is 1."""
    for statistic in by_task[0]:
        found = [tests[statistic] for tests in by_task if statistic in tests]
        nearest = min(found, key=lambda each: abs(each.value))
        if len(found) < len(by_task):
            continue
        values = [each.value for each in found]
        if not np.ptp(values) > _SAME:
            yield nearest
            continue
        p_value = nearest.p_value if min(values) * max(values) > 0 else 1.0
        remarks = [*nearest.remarks, Plain(kind="smallest_of_tasks")]
        yield nearest.model_copy(update={"p_value": p_value, "remarks": remarks})


def _z_of(main: Statistic, observed: Observed) -> list[TestResult]:
    readings = observed.readings(main.function)[: 1 if observed.is_errorless else None]
    by_task = [
        _by_statistic(_z_tests(main, Estimates(each.cells, each.guesses), observed.task)) for each in readings
    ]
    found = list(_most_cautious(by_task))
    if main.function == "c_id" and observed.task != "identification":
        unsure = Plain(kind="if_identification")
    elif len(observed.capacities) < 2 or main.function == "conflict_contrast":
        return found
    else:
        unsure = Plain(kind="if_conjunction" if main.function == "c_no" else "if_exhaustive")
    return [each.model_copy(update={"remarks": [unsure, *each.remarks]}) for each in found]


def _as_sft(observed: Observed, analysed: Cells, ours: Tests) -> Iterator[TestResult]:
    """Each test that the conventions of the R package give another value: all errors at risk, one session."""
    cells = estimable(analysed)
    estimates = Estimates(cells)
    found = list(_factorial(cells, cells))
    for main in map(Statistic.z, _IN_SFT):
        if pools := pools_of(main.function, cells).get(POOLED):
            z = CONTRASTS[main.function].z(*estimates.of(pools, weighted=False))
            found.append(_result(main, Significance(z, 2 * ndtr(-abs(z)))))
    for each in found:
        own = ours.get(each.statistic.model_copy(update={"variant": "unweighted"})) or ours.get(
            each.statistic
        )
        if own is None or abs(own.value - each.value) > _SAME * max(1, abs(each.value)):
            across = each.statistic.function and not observed.allows(each.statistic.function)
            remark = Plain(kind="sft_across_responses" if across else "sft_convention")
            statistic = each.statistic.model_copy(update={"variant": "sft"})
            yield each.model_copy(update={"statistic": statistic, "remarks": [remark]})


def _by_statistic(found: Iterable[TestResult]) -> Tests:
    return {each.statistic: each for each in found}


def statistics(observed: Observed, analysed: Cells | None = None) -> Tests:
    """Every test that one participant's cells support. `analysed` lacks the slow trials that were removed."""
    found = _by_statistic(_factorial(observed.readings("sic")[0].cells, observed.to_fit))
    for main in Z_TESTS:
        found |= _by_statistic(_z_of(main, observed) if observed.allows(main.function) else ())
    if observed.at_chance:
        untested = Significance(np.nan, np.nan), Plain(kind="at_chance")
        found = _by_statistic(_result(each, *untested) for each in found if each.is_main)
    return found | _by_statistic(_as_sft(observed, analysed or observed.recorded, found))
