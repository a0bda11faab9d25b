"""The tables of percentiles, switch costs, Otto and Mamassian's race, and capacity from accuracy."""

import numpy as np

from sftlab.analysis.views import percentiles
from sftlab.core.cells import Array
from sftlab.core.classical.percentiles import SHARES
from sftlab.report.tables.effects import mean_columns
from sftlab.report.tables.scope import Scope, whose
from sftlab.report.tables.table import CRI, Table, TableColumn, estimates, numbers, text, yes_or_no
from sftlab.report.text import multisensory
from sftlab.report.text import notation as w

_BY_PERCENTILES = (
    "Percentiles of correct RTs as recorded, by the published algorithm. The bound is violated "
    "where both targets are faster than it."
)


def _percentile_columns(each: list[Array], scope: Scope) -> list[TableColumn]:
    *singles, both, bound = np.hstack(each)
    named = {
        (f"{w.capital(scope.names.channels[i])} alone", f"channel{i + 1}"): own
        for i, own in enumerate(singles)
    }
    named |= {("Both", "redundant"): both, ("Bound", "bound"): bound}
    return [
        numbers("Percentile", "percentile", np.tile(100 * SHARES, len(each)).round().astype(int), 0),
        *(numbers(f"{header} (ms)", name, own, scope.finer) for (header, name), own in named.items()),
    ]


def own_percentiles(scope: Scope) -> Table | None:
    found = {
        key: own for key in scope.keys if (own := percentiles.of_participant(scope.result, key)) is not None
    }
    if not found:
        return None
    channels = len(next(iter(found.values())))
    found = {key: own for key, own in found.items() if len(own) == channels}
    keys = [key for key in found for _ in SHARES]
    return Table(
        "Each Participant's Race Model by Percentiles",
        _percentile_columns(list(found.values()), scope),
        _BY_PERCENTILES,
        keys,
    )


def group_percentiles(scope: Scope) -> Table | None:
    result = scope.result
    found = [
        (group, people)
        for group in result.study.race
        if group.condition in scope.conditions
        and len(people := percentiles.of_people(result, result.members(group.condition, group.subgroup))) > 1
    ]
    if not (found := [(group, people) for group, people in found if people.shape[1] == found[0][1].shape[1]]):
        return None
    tests = [test for _, people in found for test in percentiles.tests(people)]
    columns = [
        *whose([group for group, _ in found for _ in SHARES]),
        *_percentile_columns([people.mean(axis=0) for _, people in found], scope),
        numbers("*t*", "t", (each.t for each in tests)),
        numbers("*df*", "df", (each.df for each in tests), 0),
        numbers("*p*", "p_value", (each.p_value for each in tests), w.p_value),
    ]
    note = (
        f"{_BY_PERCENTILES} The paired t tests are one-sided and uncorrected, so the verdict rests on tmax."
    )
    return Table("The Race Model by Percentiles, Averaged Over Participants", columns, note)


def switch_costs(scope: Scope) -> Table | None:
    found = {
        key: own.switch_cost
        for key in scope.keys
        if (own := scope.result.racers.get(key)) and own.switch_cost
    }
    columns = estimates(
        "Switch cost (ms)", "switch_cost", map(multisensory.cost_of, found.values()), scope.digits
    )
    note = f"A single target's mean RT after the other single target, less that after itself. {CRI}"
    return Table("Each Participant's Switch Cost", columns, note, list(found)) if found else None


def noisy_races(scope: Scope) -> Table | None:
    found = {
        key: own.noisy_race for key in scope.keys if (own := scope.result.racers.get(key)) and own.noisy_race
    }
    races = list(found.values())
    channels = {
        f"{letter}{i}": f"{name}_{i}" for i in (1, 2) for letter, name in (("μ", "mean"), ("σ", "sd"))
    }
    columns = [
        *estimates("ρ", "correlation", (each.parameters["correlation"] for each in races)),
        *estimates("η", "noise", (each.parameters["noise"] for each in races), 3),
        *(
            numbers(header, name, (each.parameters[name].median for each in races))
            for header, name in channels.items()
        ),
        numbers("*G*²", "g_squared", (each.g_squared for each in races), 0),
        numbers("*df*", "df", (each.df for each in races), 0),
        yes_or_no("Fits", "fits", (each.fits for each in races)),
    ]
    note = (
        "ρ = the correlation between the channels; η = the noise added to each channel's SD with both "
        f"targets; μ and σ = the mean and SD of a channel's rate, 1 / RT. Rates are per second. {CRI}"
    )
    return (
        Table("Otto and Mamassian's Race for Each Participant", columns, note, list(found)) if found else None
    )


def accuracies(scope: Scope) -> Table | None:
    keys = set(scope.keys)
    found = [own for own in scope.result.study.accuracies if own.key in keys]
    rates = {"Missed": "missed", "Predicted": "predicted", "Guesses": "guesses"}
    columns = [
        text("Capacity", "capacity", (own.verdict for own in found)),
        *estimates("*C*", "coefficient", (own.coefficient for own in found)),
        *(
            numbers(header, name, (getattr(own, name) for own in found), lambda v: w.share(v, 3))
            for header, name in rates.items()
        ),
    ]
    note = f"The miss rate with both targets, and that of independent channels, for which C is 1. {CRI}"
    return (
        Table("Capacity From Accuracy", columns, note, [own.key for own in found], spare=True)
        if found
        else None
    )


def averages(scope: Scope) -> Table | None:
    found = [each for each in scope.result.study.averages if each.condition in scope.conditions]
    measure, *means = mean_columns([(each.measure, each.estimate) for each in found], scope.unit)
    columns = [
        *whose(found),
        measure,
        numbers("*n*", "participants", (each.participants for each in found), 0),
        *means,
        text("Verdict", "verdict", (each.verdict for each in found)),
    ]
    return Table("Population Means of Further Measures", columns, CRI, spare=True) if found else None
