"""Switch costs, Otto and Mamassian's race, and capacity from accuracy, in words."""

from collections.abc import Iterator

from sftlab.analysis.participant import accuracy
from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.records.study import AccuracyCapacity, Average, RaceParticipant
from sftlab.analysis.result import Result
from sftlab.core.sequence import Cost
from sftlab.models import otto
from sftlab.report.text import notation as w
from sftlab.report.text.labels import Statement
from sftlab.report.text.measures import own_places
from sftlab.report.text.references import cite

ACCURACY = "Capacity from accuracy"
NOISE_UNIT = "per s"


def cost_of(cost: Cost) -> Estimate:
    return Estimate(
        median=cost.value, lower=cost.value - 1.96 * cost.error, upper=cost.value + 1.96 * cost.error
    )


def _value(measure: str, estimate: Estimate, unit: str) -> str:
    return w.estimate(
        estimate, own_places(measure, unit), {"switch_cost": "ms", "noise": NOISE_UNIT}.get(measure, "")
    )


def said(values: dict[str, Estimate], unit: str, whom: str = "") -> Iterator[str]:
    own = {measure: _value(measure, estimate, unit) for measure, estimate in values.items()}
    if "switch_cost" in own:
        yield w.capital(f"{whom}a switch between single targets cost {own['switch_cost']}.")
    if "noise" in own:
        yield w.capital(
            f"{whom}a race needed a correlation of {own['correlation']}, and added noise of {own['noise']}."
        )


def of_participant(own: RaceParticipant, unit: str) -> Iterator[str]:
    values = {"switch_cost": cost_of(own.switch_cost)} if own.switch_cost else {}
    if race := own.noisy_race:
        values |= {name: race.parameters[name] for name in ("correlation", "noise")}
    yield from said(values, unit)
    if race and not race.fits:
        yield "That race does not fit the data."


def _leading(result: Result, condition: str) -> list[Average]:
    """Those of the subgroups, if there are any."""
    own = [each for each in result.study.averages if each.condition == condition]
    return [each for each in own if each.subgroup.factor] or own


def of_condition(result: Result, condition: str) -> Iterator[str]:
    groups: dict[str, dict[str, Estimate]] = {}
    for each in _leading(result, condition):
        whom = f"for {w.subgroup(each.subgroup)}, " * bool(each.subgroup.factor)
        groups.setdefault(whom, {})[each.measure] = each.estimate
    for whom, values in groups.items():
        yield from said(values, result.dataset.unit, whom)
    races = [
        own.noisy_race
        for own in result.study.race_participants
        if own.condition == condition and own.noisy_race
    ]
    if misfits := sum(not race.fits for race in races):
        yield f"That race did not fit {misfits} of {w.counted(len(races), 'participant')}."


def own_accuracy(own: AccuracyCapacity) -> Statement:
    evidence = (
        f"With both targets the miss rate is {w.share(own.missed, 3)}, where independent channels predict "
        f"{w.share(own.predicted, 3)}; C = {w.estimate(own.coefficient)}."
    )
    return Statement(ACCURACY, "clear", f"By accuracy, capacity is {own.verdict}.", evidence)


def accuracy_of(result: Result, condition: str) -> Statement | None:
    people = [own for own in result.study.accuracies if own.condition == condition]
    if len(people) < 2:
        return own_accuracy(people[0]) if people else None
    averages = [
        f"{each.verdict}{f' for {w.subgroup(each.subgroup)}' * bool(each.subgroup.factor)} (C = "
        f"{w.estimate(each.estimate)})"
        for each in _leading(result, condition)
        if each.verdict
    ]
    counts = w.tally((own.subject, own.verdict) for own in people)
    if not averages:
        return Statement(ACCURACY, "clear", f"By accuracy, capacity is {counts}.")
    return Statement(
        ACCURACY,
        "clear",
        f"By accuracy, the group's capacity is {w.listing(averages)}.",
        f"Taken one by one, it is {counts}.",
    )


def method(result: Result) -> Iterator[str]:
    racers = result.study.race_participants
    if any(own.switch_cost for own in racers):
        yield "The switch cost was a single target's mean RT after the other one, less that after itself."
    if any(own.repeats for own in racers):
        yield (
            "To hold the previous trial constant, the bound was tested again on the trials that had the same "
            f"targets as the trial before {cite('gondan2004')}."
        )
    if any(own.noisy_race for own in racers):
        yield (
            f"A race with correlated channels and added noise {cite('otto2012')} was fitted to each "
            "participant's binned correct RTs, with normal rates (1 / RT) and a share of stray responses. "
            "The correlation "
            f"had a flat prior, and the noise a normal one of {otto.NOISE_SD:g} times the smaller SD."
        )
    if result.study.accuracies:
        yield (
            "Capacity from accuracy was the log of the miss rate with both targets over the log of the "
            f"product of the single targets' {cite('mulligan1980')}, each divided by the rate of not "
            f"guessing, with "
            f"Jeffreys priors. A limited verdict allowed for {accuracy.LAPSES:.0%} of lapses, for "
            f"{accuracy.UNSEEN_GUESSES:.0%} of guesses where no catch trials measured them, and in a choice "
            "task for a response by the first channel to finish."
        )
