"""Every table of a result, by name."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from sftlab.analysis.participant.verdicts import bounds
from sftlab.analysis.records.classical import Statistic
from sftlab.analysis.result import Result
from sftlab.analysis.views.means import means_of
from sftlab.errors import InputError
from sftlab.report import figures
from sftlab.report.tables import (
    architecture,
    bayesian,
    classical,
    effects,
    means,
    multisensory,
    paper,
    processes,
    race,
    trials,
)
from sftlab.report.tables.scope import Scope, is_papers
from sftlab.report.tables.table import Table
from sftlab.report.text import distractors
from sftlab.report.text.labels import verdicts
from sftlab.report.view import TableView


class TableSpec(NamedTuple):
    """`from_draws` marks the tables that are computed anew from draws, at a cost for each participant."""

    title: str
    build: Callable[[Scope], Table | None]
    has: Callable[[Result], object]
    bayesian: bool = True
    from_draws: bool = False


def _any(*attributes: str) -> Callable[[Result], bool]:
    return lambda result: any(
        getattr(found, name) for found in result.findings.participants for name in attributes
    )


def _judged_with(attribute: str) -> Callable[[Result], bool]:
    return lambda result: any(
        getattr(found.architecture, attribute) for found in result.findings.participants if found.architecture
    )


def _raced_with(attribute: str) -> Callable[[Result], bool]:
    return lambda result: any(getattr(own, attribute) for own in result.study.race_participants)


def _tested(wanted: Callable[[Statistic], bool]) -> Callable[[Result], bool]:
    return lambda result: any(map(wanted, result.classical.statistics))


def _bounded(result: Result) -> bool:
    return any(bounds.names(result.observed(*key)) for key in result.dataset.groups)


def _of_means(attribute: str, of_group: bool = False) -> Callable[[Result], bool]:
    def has(result: Result) -> bool:
        found = (
            result.study.means.values()
            if of_group
            else (means_of(result, *key) for key in result.dataset.groups)
        )
        return any(getattr(each, attribute) for own in found for each in own.values())

    return has


def _compared(result: Result) -> bool:
    return result.comparison is not None


TABLES = {
    "summary": TableSpec("The groups' results in brief", paper.of_groups, paper.has_groups),
    "verdicts": TableSpec(
        "Each participant's results in brief",
        paper.of_participants,
        lambda r: any(map(any, verdicts(r).values())),
    ),
    "architecture": TableSpec("Architecture", architecture.verdicts, _any("architecture")),
    "capacity": TableSpec("Capacity", bayesian.capacity, _any("capacity", "capacities")),
    "counts": TableSpec(
        "Participants with each verdict", bayesian.counts, lambda r: any(map(any, verdicts(r).values()))
    ),
    "support": TableSpec("Each architecture's probability", architecture.support, _any("architecture")),
    "models": TableSpec("Process models", processes.models, _judged_with("models")),
    "parameters": TableSpec("Parameters of the process models", processes.parameters, _judged_with("models")),
    "predictions": TableSpec("Predicted RT and accuracy", processes.predictions, _judged_with("predictions")),
    "evidence": TableSpec("Evidence on architecture", architecture.evidence, _judged_with("evidence")),
    "no_side": TableSpec("The “no” responses", architecture.no_side, _judged_with("no_side")),
    "groups": TableSpec(
        "Verdicts for each group",
        bayesian.groups,
        lambda r: any(g.architecture or g.capacity_verdict for g in r.findings.groups),
    ),
    "population": TableSpec(
        "Population estimates",
        bayesian.population,
        lambda r: any(g.mic or g.capacity for g in r.findings.groups),
    ),
    "prevalence": TableSpec(
        "Prevalence of architectures",
        architecture.prevalence,
        lambda r: any(g.prevalence for g in r.findings.groups),
    ),
    "effects": TableSpec(
        "Effects in the group model", effects.effects, lambda r: any(m.effects for m in r.study.models)
    ),
    "level_means": TableSpec(
        "The group model's means", effects.level_means, lambda r: any(m.means for m in r.study.models)
    ),
    "effects_other": TableSpec(
        "Effects, tested the other way",
        partial(effects.effects, other=True),
        lambda r: any(m.others for m in r.study.models),
        False,
    ),
    "effects_classical": TableSpec(
        "ANOVA over the factors", effects.classical, lambda r: any(m.anova for m in r.study.models), False
    ),
    "measures": TableSpec("Each participant's values", effects.measures, lambda r: r.study.models),
    "contrasts": TableSpec(
        "Contrasts between conditions", bayesian.contrasts, lambda r: r.findings.contrasts
    ),
    "sensitivity": TableSpec("Verdicts under other choices", paper.sensitivity_grid, _any("refits")),
    "null_model": TableSpec("Null model: WAIC and LOO", bayesian.null_model, _compared),
    "null_model_group": TableSpec("Null model: the group", bayesian.null_model_group, _compared),
    "paper_waic": TableSpec("WAIC by the paper's recipe", bayesian.paper_waic, is_papers, from_draws=True),
    "extremes": TableSpec(
        "Posterior D+ and D−", architecture.sic_extremes, _any("architecture"), from_draws=True
    ),
    "classical": TableSpec(
        "Classical tests", classical.summary, _tested(classical.REPORTED.__contains__), False
    ),
    "distractors": TableSpec(
        "Resilience and the conflict contrast",
        classical.of_distractors,
        _tested(distractors.TESTS.__contains__),
        False,
    ),
    "classical_full": TableSpec(
        "Classical tests in full", classical.main, _tested(lambda each: each.is_main), False
    ),
    "classical_salience": TableSpec(
        "Further classical tests",
        classical.secondary,
        _tested(lambda each: not each.is_main),
        False,
    ),
    "classical_group": TableSpec(
        "Classical group tests",
        classical.group,
        lambda r: any(each.participants > 1 for each in r.classical.groups),
        False,
    ),
    "means": TableSpec("Mean RT and accuracy", means.group, lambda r: r.study.means, False),
    "anova_group": TableSpec(
        "ANOVA of mean RT and accuracy", means.anova_group, _of_means("anova", True), False
    ),
    "comparisons_group": TableSpec(
        "Planned comparisons", means.comparisons_group, _of_means("comparisons", True), False
    ),
    "anova": TableSpec("Each participant's ANOVA", means.anova, _of_means("anova"), False),
    "comparisons": TableSpec(
        "Each participant's planned comparisons", means.comparisons, _of_means("comparisons"), False
    ),
    "race_model": TableSpec("Group tests of Miller's bound", race.group, lambda r: r.study.race, False),
    "race_participants": TableSpec(
        "Each participant's race model", race.participants, lambda r: r.study.race_participants, False
    ),
    "race_percentiles": TableSpec(
        "The race model by percentiles", multisensory.group_percentiles, lambda r: r.study.race, False
    ),
    "percentiles": TableSpec(
        "Each participant's percentiles", multisensory.own_percentiles, lambda r: r.racers, False
    ),
    "switch_costs": TableSpec("Switch costs", multisensory.switch_costs, _raced_with("switch_cost"), False),
    "otto": TableSpec(
        "Otto and Mamassian's race", multisensory.noisy_races, _raced_with("noisy_race"), False
    ),
    "accuracy_capacity": TableSpec(
        "Capacity from accuracy", multisensory.accuracies, lambda r: r.study.accuracies, False
    ),
    "averages": TableSpec(
        "Population means of further measures", multisensory.averages, lambda r: r.study.averages, False
    ),
    "bounds": TableSpec(
        "Race-model bounds",
        classical.violations,
        _bounded,
        False,
        from_draws=True,
    ),
    "convergence": TableSpec("Convergence", bayesian.convergence, lambda result: result.diagnostics),
    "cells": TableSpec("Trials by cell", trials.cells, lambda result: True, False),
    "exclusions": TableSpec("Rows used and removed", trials.exclusions, lambda result: True, False),
}


OF_GROUP = frozenset(
    {
        "counts",
        "groups",
        "population",
        "prevalence",
        "effects",
        "effects_other",
        "effects_classical",
        "contrasts",
    }
    | {"null_model_group", "classical_group", "means", "anova_group", "comparisons_group", "race_model"}
    | {"race_percentiles", "averages", "level_means", "summary", "convergence", "exclusions"}
)
"""The others have rows for each participant."""


def catalogue(result: Result) -> dict[str, str]:
    return {name: entry.title for name, entry in TABLES.items() if entry.has(result)}


def of_components(result: Result) -> dict[str, str]:
    """The scores of each functional PCA, under the name of its figure."""
    return {name: title for name, title in figures.of_group(result).items() if name.startswith(figures.FPCA)}


def find(result: Result, name: str, view: TableView) -> Table | None:
    """None if the table has no rows for these participants."""
    if name.startswith(figures.FPCA):
        return classical.scores(
            figures.group.decompose(result, name.removeprefix(figures.FPCA), view), result.dataset.unit
        )
    if name not in TABLES:
        raise InputError(f"There is no table {name!r}. This analysis has {', '.join(catalogue(result))}.")
    table = TABLES[name].build(Scope(view.applied(result), view.keys(result)))
    if table and TABLES[name].bayesian and result.diagnostics and not result.diagnostics.converged:
        # A table is pasted far from the page that carries the warning.
        return replace(
            table, note=f"A fit did not converge. Do not report values that rest on it. {table.note}"
        )
    return table


def build(result: Result, name: str, view: TableView) -> Table:
    if table := find(result, name, view):
        return table
    raise InputError(f"These trials give no rows for the table “{TABLES[name].title}”.")


def every(result: Result) -> dict[str, Table]:
    found = {name: find(result, name, TableView()) for name in catalogue(result)}
    return {name: table for name, table in found.items() if table}
