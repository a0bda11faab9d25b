"""One participant's analyses of variance and planned comparisons, over their trials."""

from functools import reduce

import numpy as np

from sftlab.analysis.participant.comparisons import (
    CHANNELS,
    OUTCOMES,
    SESSION,
    compared,
    crossing,
    planned,
    values_of,
)
from sftlab.analysis.records.study import Anova, Means, Outcome, TermTest
from sftlab.analysis.remarks import Plain, Remark, Untested
from sftlab.core.cells import Cell, Cells, Sample
from sftlab.core.classical.anova import f_tests
from sftlab.core.classical.t_tests import t_test
from sftlab.core.outcomes import limit_of
from sftlab.core.tasks import Task


def whole_sessions(samples: list[Sample], least: int = 1) -> list[int]:
    """Those in which every one of these cells has `least` correct responses."""
    counted = (np.unique(sample.session[sample.correct], return_counts=True) for sample in samples)
    return reduce(np.intersect1d, (sessions[counts >= least] for sessions, counts in counted)).tolist()


def without_interaction(found: Anova) -> Anova:
    """A limit takes most from the slowest cell, which makes an interaction where there is none."""
    terms = [each for each in found.terms if not set(CHANNELS) <= set(each.term)]
    remarks = found.remarks + [Plain(kind="means_cut")] * (len(terms) < len(found.terms))
    return found.model_copy(update={"terms": terms, "remarks": remarks})


def _anova(cells: Cells, outcome: Outcome, cut: set[Cell]) -> Anova | None:
    if not (crossed := crossing(cells)):
        return None
    samples, factors = [cells[cell] for cell in crossed.cells], dict(crossed.factors)
    every, remarks = np.concatenate([sample.session for sample in samples]), list[Remark]()
    sessions = whole_sessions(samples)
    if len(sessions) > 1 and np.isin(every, sessions).mean() > 0.5:
        factors[SESSION] = list(map(str, sessions))
        samples = [sample.only(sample.session == session) for sample in samples for session in sessions]
        if others := np.setdiff1d(every, sessions).tolist():
            remarks.append(Untested(kind="untested_sessions", names=list(map(str, others))))
    elif np.ptp(every):
        remarks.append(Plain(kind="sessions_pooled"))
    names, tests = (
        list(factors),
        f_tests([values_of(s, outcome) for s in samples], list(map(len, factors.values()))),
    )
    terms = [TermTest(term=tuple(names[i] for i in term), test=test) for term, test in tests.items()]
    if np.isnan(terms[0].test.f):
        return None
    found = Anova(terms=terms, remarks=remarks)
    return without_interaction(found) if outcome == "rt" and cut & set(crossed.cells) else found


def of_participant(cells: Cells, with_slow: Cells, tasks: list[Task]) -> dict[Outcome, Means]:
    """The comparisons are Welch's t tests, over all sessions."""
    cells = {cell: each for cell, each in cells.items() if each.correct.sum() > 1}
    pairs, found = planned(cells, tasks), {}
    cut = {cell for cell in cells if limit_of(with_slow[cell]) < np.inf}
    for outcome in OUTCOMES:
        values = {cell: values_of(sample, outcome) for cell, sample in cells.items()}
        comparisons = compared({pair: t_test(*(values[cell] for cell in pair)) for pair in pairs})
        found[outcome] = Means(anova=_anova(cells, outcome, cut), comparisons=comparisons)
    return found
