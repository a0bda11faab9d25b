"""Every figure of a result, by name."""

from collections import Counter
from collections.abc import Container
from dataclasses import replace

from sftlab.analysis.result import Result
from sftlab.analysis.views import fpca
from sftlab.core.keys import Key
from sftlab.errors import InputError
from sftlab.report.drawing.figure import Figure
from sftlab.report.figures import checks, curves, drawings, group, levels, practice, processes, recipes
from sftlab.report.figures.recipes import RECIPES
from sftlab.report.text.names import Names
from sftlab.report.text.notation import capital
from sftlab.report.view import View

__all__ = ["levels", "practice", "processes"]

FPCA = "fpca_"
GROUP = "The group"

Catalogue = dict[str, dict[str, str]]
"""The titles of figures by name, in sections."""


def of_participant(result: Result, key: Key, among: Container[str] | None = None) -> Catalogue:
    """The figures that one participant's cells support, and that their task gives a meaning to."""
    observed, terms = result.observed(*key), result.terms(*key)
    found: Catalogue = {}
    for name, recipe in RECIPES.items():
        wanted = recipe.suits(observed) if among is None else name in among
        if wanted and curves.applies(recipe, result, key, terms):
            found.setdefault(recipe.section, {})[name] = recipe.title
    for name, drawing in drawings.OF_PARTICIPANT.items():
        if (among is None or name in among) and drawing.has(result, key):
            found.setdefault(drawing.section, {})[name] = drawing.title
    if result.posterior is not None and terms and among is None:
        titles = {name: words.title for name, (words, _) in checks.CHECKS.items()}
        if not (architecture := result.finding(*key).architecture):
            del titles["extremes"]
        if not (architecture and architecture.predictions):
            del titles["process_fit"]
        if not result.posterior.has_chains(key):
            del titles["trace"], titles["rank"]
        found[recipes.CHECKS] = titles | found.get(recipes.CHECKS, {})
    return found


def _enough(drawing: drawings.Drawing, result: Result, condition: str | None) -> bool:
    counts: Counter[str] = Counter()
    for key in result.dataset.groups:
        counts[key.condition] += condition in (None, key.condition) and bool(drawing.has(result, key))
        if counts[key.condition] >= drawing.least:
            return True
    return False


def of_group(result: Result, condition: str | None = None, *, components: bool = True) -> dict[str, str]:
    titles = {
        name: each.title for name, each in drawings.OF_GROUP.items() if _enough(each, result, condition)
    }
    functions = fpca.available(result, condition) if components else {}
    return titles | {FPCA + name: f"Functional PCA: {title}" for name, title in functions.items()}


def of_anyone(result: Result, among: Container[str] | None = None) -> Catalogue:
    """The figures that at least one participant supports."""
    # Participants with the same cells and rule have the same figures.
    kinds = {
        (
            tuple(result.cells(found.subject, found.condition)),
            found.rule,
            found.task,
            found.accuracy < 1,
            not (found.practice or found.drift),
        ): found
        for found in result.findings.participants
    }
    merged: Catalogue = {}
    for found in kinds.values():
        for section, titles in of_participant(result, found.key, among).items():
            merged.setdefault(section, {}).update(titles)
    return merged


def catalogue(result: Result) -> Catalogue:
    return of_anyone(result) | ({GROUP: titles} if (titles := of_group(result)) else {})


def _whose(result: Result, name: str, keys: list[Key]) -> str:
    """The panels of the group's figures name their own conditions."""
    subjects, conditions = (list(dict.fromkeys(names)) for names in zip(*keys, strict=True))
    if name in drawings.OF_GROUP:
        return ""
    named = [f"Participant {subjects[0]}"] if len(subjects) == 1 else []
    if len(conditions) == 1 and len(result.dataset.conditions) > 1:
        named.append(f"condition {conditions[0]}")
    return capital(", ".join(named))


def build(result: Result, name: str, view: View, order: list[Key] | None = None) -> Figure:
    if view.end is not None and view.end <= (view.start or 0):
        raise InputError("The time range must end after it starts.")
    if view.band == "auto" and name in recipes.JUDGED and view.source_of(result, "sic") == "posterior":
        view = view.model_copy(update={"band": "simultaneous"})
    figure = (
        curves.figure(result, RECIPES[name], view, order) if name in RECIPES else _build(result, name, view)
    )
    shown = [
        replace(p, series=[each for each in p.series if each.name not in view.hide]) for p in figure.panels
    ]
    figure = replace(figure, panels=shown, whose=_whose(result, name, view.keys(result)))
    if any(result.finding(*key).converged is False for key in view.keys(result)):
        # A figure is pasted far from the page that carries the warning.
        marked = [
            replace(panel, x_title=f"A fit did not converge · {panel.x_title}") for panel in figure.panels
        ]
        return replace(figure, panels=marked)
    return figure


def _build(result: Result, name: str, view: View) -> Figure:
    if drawing := (drawings.OF_PARTICIPANT | drawings.OF_GROUP).get(name):
        if not (figure := drawing.build(result, view)).panels:
            raise curves.Unsupported(f"These trials do not support the figure “{drawing.title}”.")
        return figure
    if name.startswith(FPCA):
        return group.components(result, name.removeprefix(FPCA), view)
    if name not in checks.CHECKS:
        known = ", ".join(name for titles in catalogue(result).values() for name in titles)
        raise InputError(f"There is no figure {name!r}. This analysis has {known}.")
    if result.posterior is None:
        raise InputError("Model checks need a Bayesian model, and this analysis has none.")
    keys = view.keys(result)
    if len(keys) > 1:
        raise InputError(
            "This figure shows one participant in one condition. Choose a subject and a condition."
        )
    words, panels = checks.CHECKS[name]
    if not (drawn := panels(result, keys[0])):
        raise InputError(f"These trials do not support the figure “{words.title}”.")
    names = Names.of(result.dataset)
    titled = (
        replace(p, title=capital(names.labelled(p.title)), ticks=tuple(map(names.labelled, p.ticks)))
        for p in drawn
    )
    return replace(words, panels=list(titled))
