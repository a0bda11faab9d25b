"""A condition's analyses of variance and planned comparisons, over its participants' means."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from sftlab.analysis.participant.comparisons import (
    OUTCOMES,
    SESSION,
    Crossing,
    Pair,
    compared,
    crossing,
    mean_of,
    planned,
)
from sftlab.analysis.participant.means import whole_sessions, without_interaction
from sftlab.analysis.population.anova import anova
from sftlab.analysis.population.layout import left_out, subgroups
from sftlab.analysis.records.study import MIN_PARTICIPANTS, Anova, Comparison, Means, Outcome, SubgroupMeans
from sftlab.analysis.remarks import Plain
from sftlab.core.cells import Array, Cell, Cells
from sftlab.core.classical.t_tests import t_test
from sftlab.core.keys import Key
from sftlab.core.outcomes import CUT_SHARE
from sftlab.core.tasks import Task
from sftlab.data.dataset import Dataset
from sftlab.data.people import People


def usual_cells(people: Sequence[Cells]) -> list[Cell]:
    """Those that most participants have."""
    counts = Counter(cell for cells in people for cell in cells)
    return sorted((cell for cell, count in counts.items() if 2 * count > len(people)), reverse=True)


def cell_means(people: Sequence[Cells], cells: Sequence[Cell], outcome: Outcome) -> Array:
    """Shape (participants, cells), with NaN where there is none."""
    return np.array(
        [[mean_of(own[cell], outcome) if cell in own else np.nan for cell in cells] for own in people]
    )


def _anova(members: Mapping[str, Cells], crossed: Crossing, outcome: Outcome, people: People) -> Anova | None:
    """Session is a factor if everyone has the same ones, and all these cells in each."""
    known = map(all, np.isfinite(cell_means(list(members.values()), crossed.cells, outcome)))
    samples = {
        name: [members[name][c] for c in crossed.cells] for name, ok in zip(members, known, strict=True) if ok
    }
    sessions = (
        np.unique(np.concatenate([[], *(s.session for own in samples.values() for s in own)]))
        .astype(int)
        .tolist()
    )
    factors = dict(crossed.factors)
    if split := len(sessions) > 1 and all(whole_sessions(own, 2) == sessions for own in samples.values()):
        factors[SESSION] = list(map(str, sessions))
        samples = {
            name: [s.only(s.session == each) for s in own for each in sessions]
            for name, own in samples.items()
        }
    levels = [dict(zip(factors, each, strict=True)) for each in product(*factors.values())]
    values = [mean_of(sample, outcome) for own in samples.values() for sample in own]
    if found := anova(list(product(samples, levels)), values, people):
        found.remarks[:0] = left_out("incomplete", list(members), list(samples))
        found.remarks += [Plain(kind="sessions_pooled")] * (len(sessions) > 1 and not split)
    return found


def _comparisons(members: Sequence[Cells], pairs: list[Pair], outcome: Outcome) -> list[Comparison]:
    """Paired t tests, each over those who have both cells."""
    tests = {}
    for pair in pairs:
        gaps = np.subtract(*cell_means(members, pair, outcome).T)
        if len(gaps := gaps[np.isfinite(gaps)]) >= MIN_PARTICIPANTS and np.ptp(gaps) > 1e-12:
            tests[pair] = t_test(gaps)
    return compared(tests)


def of_condition(dataset: Dataset, keys: Sequence[Key], tasks: list[Task]) -> dict[Outcome, Means]:
    members = {key.subject: dataset.groups[key] for key in keys}
    cells = usual_cells(list(members.values()))
    crossed, pairs, found = crossing(cells), planned(cells, tasks), {}
    for outcome in OUTCOMES:
        table = _anova(members, crossed, outcome, dataset.people) if crossed else None
        if crossed and table and outcome == "rt":
            whole = [dataset.with_slow[key] for key in keys]
            unseen = (np.mean([own[c].timeout.mean() for own in whole if c in own]) for c in crossed.cells)
            table = without_interaction(table) if max(unseen) > CUT_SHARE else table
        found[outcome] = Means(anova=table, comparisons=_comparisons(list(members.values()), pairs, outcome))
    return found


def of_subgroups(dataset: Dataset, keys: Sequence[Key], tasks: list[Task]) -> Iterator[SubgroupMeans]:
    members = {key.subject: dataset.groups[key] for key in keys}
    for subgroup, subjects in subgroups(dataset.people, list(members)).items():
        if subgroup.factor and len(own := [members[name] for name in subjects]) >= MIN_PARTICIPANTS:
            pairs = planned(usual_cells(own), tasks)
            means = {each: Means(comparisons=_comparisons(own, pairs, each)) for each in OUTCOMES}
            yield SubgroupMeans(condition=keys[0].condition, subgroup=subgroup, means=means)
