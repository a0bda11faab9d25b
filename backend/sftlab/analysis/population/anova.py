"""The split-plot analysis of variance and covariance, with Type III sums of squares."""

from collections import Counter
from collections.abc import Iterator, Sequence
from importlib import import_module
from itertools import compress

import numpy as np
from scipy.special import fdtrc

from sftlab.analysis.population.layout import Layout, Row, left_out
from sftlab.analysis.records.study import MIN_PARTICIPANTS, Anova, Term, TermTest
from sftlab.core.cells import Array
from sftlab.core.classical.anova import FTest, terms_of
from sftlab.data.people import People


def import_library() -> None:
    """It takes as long as the verdicts on twenty participants, so it is worth doing beside them."""
    import_module("statsmodels.regression.linear_model")


def _stratum(layout: Layout, values: Array, within: Term) -> Iterator[TermTest]:
    """Each within contrast's scores are regressed on the participants' terms; their sums of squares add."""
    from statsmodels.regression.linear_model import OLS

    blocks = {term: layout.across_subjects(term) for term in layout.of_subjects.terms}
    design = np.hstack(list(blocks.values()))
    fits = [OLS(scores, design, hasconst=True).fit() for scores in (values @ layout.across_cells(within)).T]
    errors = np.atleast_2d(np.cov([fit.resid for fit in fits]))
    if not np.trace(errors) > 1e-20 * np.mean(values**2):
        return
    sphericity = np.trace(errors) ** 2 / (errors**2).sum()
    ends = np.cumsum([block.shape[1] for block in blocks.values()])[:-1]
    for term, rows in zip(blocks, np.split(np.eye(design.shape[1]), ends), strict=True):
        if within + term:
            effects = rows @ np.transpose([fit.params for fit in fits])
            explained = np.sum(
                effects * np.linalg.solve(rows @ fits[0].normalized_cov_params @ rows.T, effects)
            )
            f = float(explained / len(rows) / sum(fit.mse_resid for fit in fits))
            df = float(len(rows) * sphericity), float(fits[0].df_resid * sphericity)
            yield TermTest(term=within + term, test=FTest(f, *df, float(fdtrc(*df, f))))


def anova(rows: Sequence[Row], values: Sequence[float], people: People) -> Anova | None:
    """Of the participants who have every within cell, with covariates centred. None if there are too few."""
    counts, cells = Counter(name for name, _ in rows), Layout.of(rows, People()).arranged(values).shape[1]
    complete = [counts[name] == cells for name, _ in rows]
    layout = Layout.of(list(compress(rows, complete)), people)
    if len(layout.subjects) < MIN_PARTICIPANTS:
        return None
    table = layout.arranged(list(compress(values, complete)))
    tests = [test for within in terms_of(layout.within) for test in _stratum(layout, table, within)]
    remarks = left_out("incomplete", list(counts), {name for name in counts if counts[name] == cells})
    remarks += layout.of_subjects.remarks
    tests.sort(key=lambda each: len(each.term))
    return Anova(participants=len(layout.subjects), terms=tests, remarks=remarks) if tests else None
