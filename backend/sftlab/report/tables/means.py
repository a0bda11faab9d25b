"""The tables of mean RT and accuracy."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from sftlab.analysis.group.means import cell_means, usual_cells
from sftlab.analysis.participant.comparisons import OUTCOMES, trade_offs
from sftlab.analysis.population.layout import subgroups
from sftlab.analysis.records.study import Means, Outcome, Subgroup, SubgroupMeans, Term, TermTest
from sftlab.analysis.views.means import means_of
from sftlab.core.cells import label
from sftlab.core.keys import Key
from sftlab.report.tables.scope import Scope, whose
from sftlab.report.tables.table import Table, TableColumn, cell_column, numbers, text
from sftlab.report.text import means as words
from sftlab.report.text import notation as w
from sftlab.report.text.names import Names
from sftlab.report.text.remarks import said


def corrected(columns: list[TableColumn]) -> str:
    """For the note of a table with `f_columns`."""
    is_corrected = any("." in value for each in columns if "df" in each.header for value in each.written)
    return " Degrees of freedom that are not whole are corrected for unequal variances." * is_corrected


def f_columns(tests: Sequence[TermTest], word: Callable[[Term], str] = w.term) -> list[TableColumn]:
    terms = {"term": [":".join(each.term) for each in tests]}
    return [
        TableColumn("Term", [w.capital(word(each.term)) for each in tests], terms, numeric=False),
        numbers("*F*", "f", (each.test.f for each in tests)),
        numbers("*df*", "df", (each.test.df for each in tests), w.df),
        numbers("Error *df*", "error_df", (each.test.error_df for each in tests), w.df),
        numbers("*p*", "p_value", (each.test.p_value for each in tests), w.p_value),
        numbers("ηp²", "partial_eta_squared", (each.test.partial_eta_squared for each in tests), w.share),
    ]


def _outcomes(names: Sequence[Outcome]) -> TableColumn:
    return TableColumn(
        "Measure", [words.OUTCOMES[name] for name in names], {"measure": list(names)}, numeric=False
    )


def _note[Owner: Key | str](start: str, found: Mapping[Owner, Mapping[Outcome, Means]]) -> str:
    """Each remark once, with the conditions or the number of participants that it concerns."""
    whose: dict[str, dict[str, None]] = {}
    for owner, own in found.items():
        for sentence in said(r for each in own.values() if each.anova for r in each.anova.remarks):
            whose.setdefault(sentence, {})[owner if isinstance(owner, str) else ", ".join(owner)] = None
    remarks = (
        text if len(own) == len(found) else f"{_shortened(own)}: {text}" for text, own in whose.items()
    )
    return " ".join([start, *remarks])


def _shortened(names: Iterable[str]) -> str:
    names = list(names)
    return "; ".join(names) if len(names) <= 4 else f"In {len(names):,} cases"


def _anova[Owner: Key | str](
    found: Mapping[Owner, Mapping[Outcome, Means]], names: Names
) -> tuple[list[Owner], list[TableColumn]]:
    rows = [
        (owner, name, test)
        for owner, own in found.items()
        for name, each in own.items()
        for test in (each.anova.terms if each.anova else ())
    ]
    return [row[0] for row in rows], [
        _outcomes([row[1] for row in rows]),
        *f_columns(
            [row[2] for row in rows],
            lambda term: " × ".join(names.term((each,)).removeprefix("the ") for each in term),
        ),
    ]


def _comparisons[Owner: Key | int](
    found: Mapping[Owner, Mapping[Outcome, Means]], scope: Scope
) -> tuple[list[Owner], list[TableColumn]]:
    rows = [
        (owner, name, each) for owner, own in found.items() for name in own for each in own[name].comparisons
    ]
    traded = {
        (owner, frozenset(pair))
        for owner, own in found.items()
        for pair in trade_offs(own, scope.levels.alpha)
    }
    tests, names = [each for _, _, each in rows], scope.names
    written = [w.number(each.difference, scope.digits if name == "rt" else 3) for _, name, each in rows]
    marks = [
        "yes" if (owner, frozenset((each.first, each.second))) in traded else "no" for owner, _, each in rows
    ]
    return [row[0] for row in rows], [
        _outcomes([row[1] for row in rows]),
        TableColumn("Display", [names.cell(each.first) for each in tests], {}, False),
        TableColumn("Less", [names.cell(each.second) for each in tests], {}, False),
        text("", "cells", (f"{label(each.first)} − {label(each.second)}" for each in tests)),
        TableColumn("Difference", written, {"difference": [each.difference for each in tests]}),
        numbers("*t*", "t", (each.t for each in tests)),
        numbers("*df*", "df", (each.df for each in tests), w.df),
        numbers("*p*", "p_value", (each.p_value for each in tests), w.p_value),
        *([text("Trade-off", "trade_off", marks)] if any(name == "accuracy" for _, name, _ in rows) else []),
    ]


def _comparisons_note(kind: str, columns: list[TableColumn], scope: Scope) -> str:
    trade = f" In a trade-off one display is both faster and less accurate at {w.alpha(scope.levels.alpha)}."
    return f"{kind} t tests, with Holm's correction within each measure. RTs are in ms." + trade * (
        columns[-1].header == "Trade-off"
    )


def _of_participants(scope: Scope) -> dict[Key, dict[Outcome, Means]]:
    return {key: means_of(scope.result, *key) for key in scope.keys}


def _of_groups(scope: Scope) -> dict[str, dict[Outcome, Means]]:
    return {name: own for name, own in scope.result.study.means.items() if name in scope.conditions}


def anova(scope: Scope) -> Table | None:
    keys, columns = _anova(found := _of_participants(scope), scope.names)
    start = (
        "Type III tests over trials, with RTs as recorded. The classical test of the MIC first brings "
        "sessions to one speed and counts censored trials, so it can differ a little."
    )
    return (
        Table("Analysis of Variance for Each Participant", columns, _note(start, found), keys)
        if keys
        else None
    )


def anova_group(scope: Scope) -> Table | None:
    names, columns = _anova(found := _of_groups(scope), scope.names)
    note = _note(f"Type III tests over participants' cell means.{corrected(columns)}", found)
    title = "Analysis of Variance of Mean RT and Accuracy"
    return Table(title, [text("Condition", "condition", names), *columns], note) if names else None


def comparisons(scope: Scope) -> Table | None:
    keys, columns = _comparisons(_of_participants(scope), scope)
    title = "Planned Comparisons for Each Participant"
    return Table(title, columns, _comparisons_note("Welch's", columns, scope), keys) if keys else None


def comparisons_group(scope: Scope) -> Table | None:
    found = [
        each
        for name, own in _of_groups(scope).items()
        for each in (
            *scope.result.study.subgroup_means,
            SubgroupMeans(condition=name, subgroup=Subgroup(), means=own),
        )
        if each.condition == name
    ]
    places, columns = _comparisons({i: each.means for i, each in enumerate(found)}, scope)
    columns[:0] = whose([found[i] for i in places])
    return (
        Table("Planned Comparisons Between Cells", columns, _comparisons_note("Paired", columns, scope))
        if places
        else None
    )


def group(scope: Scope) -> Table | None:
    dataset, rows = scope.result.dataset, []
    for condition in _of_groups(scope):
        everyone = [key.subject for key in scope.keys if key.condition == condition]
        for subgroup, subjects in subgroups(dataset.people, everyone).items():
            people = [dataset.groups[Key(name, condition)] for name in subjects]
            cells = usual_cells(people)
            for cell, *both in zip(
                cells, *(cell_means(people, cells, name).T for name in OUTCOMES), strict=True
            ):
                rt, accuracy = (own[np.isfinite(own)] for own in both)
                times = (rt.mean(), rt.std(ddof=1)) if len(rt) > 1 else (None, None)
                rows.append(
                    (
                        condition,
                        w.subgroup(subgroup),
                        label(cell),
                        len(rt),
                        *times,
                        accuracy.mean() if len(accuracy) else None,
                    )
                )
    if not rows:
        return None
    conditions, groups, labels, counts, mean, sd, right = zip(*rows, strict=True)
    columns = [
        text("Condition", "condition", conditions),
        *([text("Group", "group", groups)] if dataset.people.factors else []),
        cell_column(scope.names, labels),
        numbers("*n*", "participants", counts, 0),
        numbers("*M* (ms)", "mean_rt", mean, scope.digits),
        numbers("*SD*", "sd_rt", sd, scope.digits),
        numbers("Accuracy", "accuracy", right, lambda value: w.share(value, 3)),
    ]
    note = f"The mean and SD of the participants' mean correct RTs.{scope.delays}"
    return Table("Mean RT and Accuracy by Display", columns, note)
