"""The split-plot analysis of variance and covariance, with Type III sums of squares.

Each group has its own covariance, and the degrees of freedom are Box's (Brunner, Dette & Munk, 1997). With
two groups that is Welch's test, and with one it is the correction of Greenhouse and Geisser.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress

import numpy as np
from scipy.special import fdtrc

from sftlab.analysis.population.coverage import Coverage, coverage
from sftlab.analysis.population.layout import Layout, Row, left_out
from sftlab.analysis.records.study import MIN_PARTICIPANTS, Anova, Term, TermTest
from sftlab.core.cells import Array
from sftlab.core.classical.anova import FTest
from sftlab.data.people import People


def _test(layout: Layout, values: Array, term: Term) -> FTest | None:
    """The scores on the term's within contrasts are regressed on the participants' terms."""
    blocks = {each: layout.across_subjects(each) for each in layout.of_subjects.terms}
    between = tuple(name for name in term if name not in layout.within)
    if between not in blocks:
        return None
    design, scores = np.hstack(list(blocks.values())), values @ layout.across_cells(term)
    solver = np.linalg.pinv(design)
    residuals, freedom = scores - design @ solver @ scores, 1 - (design * solver.T).sum(axis=1)
    if not np.mean(residuals**2) > 1e-20 * np.mean(values**2):
        return None
    own = np.concatenate([[each == between] * block.shape[1] for each, block in blocks.items()])
    contrasts = np.linalg.qr(solver[own].T)[0]
    parts, dfs = [], []
    for group in layout.groups:
        # Someone who is alone in a group has everyone's spread.
        like = group if freedom[group].sum() > 0.5 else np.ones_like(group)
        dfs.append(freedom[like].sum())
        spread = residuals[like].T @ residuals[like] / dfs[-1]
        parts.append(np.kron(contrasts[group].T @ contrasts[group], spread))
    expected, squares = np.trace(total := np.sum(parts, axis=0)), ((contrasts.T @ scores) ** 2).sum()
    if not expected > 0:
        return None
    df, f = expected**2 / (total**2).sum(), float(squares / expected)
    rows, columns = contrasts.shape[1], scores.shape[1]
    spreads = [np.einsum("aiaj->ij", part.reshape(rows, columns, rows, columns)) for part in parts]
    df_error = expected**2 / sum((each**2).sum() / n for each, n in zip(spreads, dfs, strict=True))
    explained = squares / (squares + (residuals**2).sum())
    return FTest(f, *map(float, (df, df_error, fdtrc(df, df_error, f), explained)))


def _tests(layouts: Mapping[Term, Layout], values: Sequence[float], found: Coverage) -> Iterator[TermTest]:
    for term, layout in layouts.items():
        if test := _test(layout, layout.arranged(values), term):
            adjusted_for = found.adjusted_for(term, layout)
            yield TermTest(term=term, test=test, participants=len(layout.subjects), adjusted_for=adjusted_for)


def anova(rows: Sequence[Row], values: Sequence[float], people: People) -> Anova | None:
    """Of the participants who have every within cell, with covariates centred. None if there are too few."""
    counts, cells = Counter(name for name, _ in rows), Layout.of(rows, People()).arranged(values).shape[1]
    complete, kept = [counts[name] == cells for name, _ in rows], [n for n in counts if counts[n] == cells]
    if len(kept) < MIN_PARTICIPANTS:
        return None
    found, values = coverage(list(compress(rows, complete)), people), list(compress(values, complete))
    tests, others = (list(_tests(each, values, found)) for each in (found.main, found.other))
    remarks = left_out("incomplete", list(counts), kept) + found.remarks
    return (
        Anova(participants=len(kept), terms=tests, others=others, remarks=remarks, own_spreads=True)
        if tests
        else None
    )
