"""The figures that are not made of one participant's curves, with what each one needs."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from sftlab.analysis.group.curves import EXCESS
from sftlab.analysis.records.study import MIN_PARTICIPANTS
from sftlab.analysis.result import Result
from sftlab.core.keys import Key
from sftlab.report.drawing.figure import Figure
from sftlab.report.figures import effects, group, means, population, practice, processes, race, rows
from sftlab.report.figures.recipes import BOUNDS, CAPACITY
from sftlab.report.text.means import TITLE as MEANS
from sftlab.report.text.measures import MEASURES
from sftlab.report.text.race import TITLE as RACE
from sftlab.report.view import View

IN_BRIEF = "In brief"

Has = Callable[[Result, Key], object]


class Drawing(NamedTuple):
    """It is offered if `least` participants of a condition each have what it needs."""

    title: str
    build: Callable[[Result, View], Figure]
    has: Has
    least: int = 1
    section: str = ""


def _timed(result: Result, key: Key) -> bool:
    return sum(len(sample.correct_rt) > 1 for sample in result.dataset.groups[key].values()) > 1


def _erred(result: Result, key: Key) -> bool:
    return result.finding(*key).accuracy < 1


def _raced(result: Result, key: Key) -> bool:
    return key in result.racers


def _with_curve(name: str) -> Has:
    def has(result: Result, key: Key) -> bool:
        wanted = result.tests[key].capacities if name == CAPACITY else [name]
        return len(wanted) == 1 and any(term.function == wanted[0] for term in result.terms(*key))

    return _raced if name == EXCESS else has


def _of_population(name: str) -> Drawing:
    build = partial(population.figure, name)
    return Drawing(population.CURVES[name][0], build, _with_curve(name), MIN_PARTICIPANTS)


def _modelled(measure: str) -> Has:
    return lambda result, key: any(
        each.measure == measure and each.marginals and key.condition in each.conditions
        for each in result.study.models
    )


OF_PARTICIPANT = {
    "participants": Drawing(rows.TITLE, rows.figure, _timed, section=IN_BRIEF),
    "mean_rt": Drawing("Mean RT", partial(means.of_participants, "rt"), _timed, section=MEANS),
    "accuracy": Drawing("Accuracy", partial(means.of_participants, "accuracy"), _erred, section=MEANS),
    "race_model": Drawing(RACE, partial(race.of_participants, race.CURVES), _raced, section=BOUNDS),
    "percentiles": Drawing(
        race.PERCENTILES.title, partial(race.of_participants, race.PERCENTILES), _raced, section=BOUNDS
    ),
    practice.NAME: Drawing(
        practice.TITLE,
        practice.figure,
        lambda r, key: r.finding(*key).practice or r.finding(*key).drift,
        section="Sessions",
    ),
}
ESTIMATES = {
    name: Drawing(title, partial(group.estimates, name), partial(group.estimate_of, name))
    for name, title in group.ESTIMATES.items()
} | {"architectures": Drawing(processes.TITLE, processes.probabilities, processes.probabilities_of)}
MEANS_OF_GROUP = {
    "group_mean_rt": Drawing("Mean RT", partial(means.of_group, "rt"), _timed, 2),
    "group_accuracy": Drawing("Accuracy", partial(means.of_group, "accuracy"), _erred, 2),
}
CURVES_OF_GROUP = {f"group_{name}": _of_population(name) for name in population.CURVES if name != EXCESS}
RACE_OF_GROUP = {
    "group_race_model": Drawing(RACE, partial(race.of_group, race.CURVES), _raced, 2),
    "group_percentiles": Drawing(race.PERCENTILES.title, partial(race.of_group, race.PERCENTILES), _raced, 2),
    f"group_{EXCESS}": _of_population(EXCESS),
}
EFFECTS = {
    f"effects_{name}": Drawing(effects.title(name), partial(effects.figure, name), _modelled(name))
    for name in MEASURES
    if name != "capacity_z"
}
OF_GROUP = ESTIMATES | MEANS_OF_GROUP | CURVES_OF_GROUP | RACE_OF_GROUP | EFFECTS
