"""The tables of the group model."""

from collections.abc import Sequence
from dataclasses import replace

from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.records.study import CREDIBLE, Effect, GroupModel, TermTest
from sftlab.report.tables.means import corrected, f_columns
from sftlab.report.tables.scope import Scope
from sftlab.report.tables.table import CRI, Table, TableColumn, estimates, numbers, text
from sftlab.report.text import effects as words
from sftlab.report.text import notation as w
from sftlab.report.text.measures import MEASURES, own_heading, own_places


def _models(scope: Scope) -> list[GroupModel]:
    return [each for each in scope.result.study.models if scope.conditions & set(each.conditions)]


def _measures(models: list[GroupModel], scope: Scope) -> TableColumn:
    written = [words.heading(each) for each in models]
    return TableColumn("Measure", written, {"measure": [each.measure for each in models]}, numeric=False)


def _adjustments(found: Sequence[Effect | TermTest]) -> TableColumn:
    written = [w.listing(each.adjusted_for) or "nothing" for each in found]
    return TableColumn(
        "Adjusted for",
        written,
        {"adjusted_for": ["|".join(each.adjusted_for) for each in found]},
        numeric=False,
    )


def effects(scope: Scope, other: bool = False) -> Table | None:
    """Each term's main test, or its `other` one."""
    rows = [(model, each) for model in _models(scope) for each in (model.others if other else model.effects)]
    found = [each for _, each in rows]
    values = [each.estimate for each in found]
    written = [(each.estimate, words.places(model, each.estimate, scope.unit)) for model, each in rows]
    small = [None if other else dict(model.smallness).get(each.term) for model, each in rows]
    ends = {end: [getattr(each, end) for each in values] for end in ("lower", "upper")}
    columns = [
        _measures([model for model, _ in rows], scope),
        TableColumn(
            "Term",
            [w.term(e.term) for e in found],
            {"term": [":".join(e.term) for e in found]},
            numeric=False,
        ),
        text("Contrast", "contrast", map(words.contrast, found)),
        numbers("*n*", "participants", (each.participants or model.participants for model, each in rows), 0),
        TableColumn(
            "Estimate",
            [w.number(value.median, places) for value, places in written],
            {"estimate": [v.median for v in values]},
        ),
        TableColumn("95% CrI", [w.interval(*each) for each in written], ends),
        numbers("*P*(> 0)", "probability_positive", (each.positive for each in found), w.probability),
        text(
            "Term clear",
            "clear",
            (
                "yes" if dict(m.other_evidence if other else m.evidence)[e.term] >= CREDIBLE else "no"
                for m, e in rows
            ),
        ),
        *[numbers("*P*(small)", "probability_small", small, w.probability)]
        * any(each is not None for each in small),
        *[_adjustments(found)] * any(model.others for model, _ in rows),
    ]
    note = f"A term is clear if the simultaneous intervals of all its effects exclude zero. {CRI}"
    note += " An effect is averaged over the other factors." * (len({each.term for each in found}) > 1)
    note += " A slope is for one unit of its covariate." * any(
        len(each.term) > len(each.levels) for each in found
    )
    note += " P(small) = the probability that all of them lie within the Method's limits." * any(small)
    title = "Effects in the Group Model" + ", Tested the Other Way: Plain or Adjusted" * other
    return Table(title, columns, " ".join([note, *words.caveats(scope.result)])) if rows else None


def mean_columns(found: Sequence[tuple[str, Estimate]], unit: str) -> list[TableColumn]:
    """Each row's measure, and its mean and interval on that measure's own scale."""
    names = [measure for measure, _ in found]
    written = [(own, own_places(measure, unit)) for measure, own in found]
    mean, limits = estimates("Mean", "mean", (own for _, own in found))
    return [
        TableColumn("Measure", list(map(own_heading, names)), {"measure": names}, numeric=False),
        replace(mean, written=[w.number(own.median, places) for own, places in written]),
        replace(limits, written=[w.interval(*each) for each in written]),
    ]


def level_means(scope: Scope) -> Table | None:
    rows = [(model, each) for model in _models(scope) for each in model.means]
    measure, *means = mean_columns([(model.measure, each.estimate) for model, each in rows], scope.unit)
    columns = [
        measure,
        text("Factor", "factor", ("".join(each.levels) for _, each in rows)),
        text("Level", "level", ("".join(each.levels.values()) for _, each in rows)),
        *means,
    ]
    return Table("The Group Model's Mean at Each Level", columns, CRI) if rows else None


def classical(scope: Scope) -> Table | None:
    rows = [
        (model, each.participants or model.anova.participants, each)
        for model in _models(scope)
        if model.anova
        for each in (*model.anova.terms, *(() if model.effects else model.anova.others))
    ]
    columns = [
        _measures([row[0] for row in rows], scope),
        numbers("*n*", "participants", (row[1] for row in rows), 0),
        *f_columns([row[2] for row in rows]),
        *[_adjustments([row[2] for row in rows])] * any(row[0].anova and row[0].anova.others for row in rows),
    ]
    note = f"Type III tests, with covariates centred and all participants weighted alike.{corrected(columns)}"
    if any(row[0].measure == "capacity_z" for row in rows):
        note += (
            " A z grows with the number of trials, so compare only conditions and groups that have as many."
        )
    title = "Analysis of Variance Over the Factors"
    return Table(title, columns, " ".join([note, *words.caveats(scope.result)])) if rows else None


def measures(scope: Scope) -> Table | None:
    """What went into the models, for any other program."""
    dataset, values = scope.result.dataset, dict[str, dict]()
    for model in _models(scope):
        values.setdefault(model.measure, {}).update(model.values)
    levels = [dataset.conditions[key.condition].levels for key in scope.keys]
    people = scope.result.own_values
    columns = [text(name, name, (own[name] for own in levels)) for name in levels[0] if len(levels[0]) > 1]
    columns += [
        text(name, name, (own.get(key.subject) for key in scope.keys)) for name, own in people.factors.items()
    ]
    columns += [
        numbers(name, name, (own.get(key.subject) for key in scope.keys))
        for name, own in people.covariates.items()
    ]
    for name, own in values.items():
        title, scale, _ = MEASURES[name]
        header = f"{w.capital(title.removeprefix('the '))} ({scale.replace('log odds', '0 or 1')})"
        columns.append(numbers(header, name, map(own.get, scope.keys), scope.finer if scale == "ms" else 3))
    note = "A prevalence is 1 where that architecture is the best supported."
    return (
        Table(
            "Each Participant's Values",
            columns,
            note * any("prevalence" in name for name in values),
            scope.keys,
        )
        if values
        else None
    )
