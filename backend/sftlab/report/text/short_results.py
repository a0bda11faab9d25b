"""The Results of the paper: the main question first, and each finding with its direction and size."""

from collections.abc import Callable, Iterable, Iterator

from sftlab.analysis.participant.comparisons import OUTCOMES, trade_offs
from sftlab.analysis.participant.verdicts.bounds import LEVEL
from sftlab.analysis.records.answers import Question
from sftlab.analysis.records.findings import by_condition
from sftlab.analysis.records.study import Comparison, Means, Outcome
from sftlab.analysis.result import Result
from sftlab.analysis.views.means import means_of
from sftlab.core.cells import ORDERINGS
from sftlab.core.terms import singles_of
from sftlab.report.text import (
    distractors,
    effects,
    headline,
    means,
    multisensory,
    race,
    sensitivity,
    sentences,
)
from sftlab.report.text import notation as w
from sftlab.report.text.exhibits import Heading
from sftlab.report.text.headline import Unit
from sftlab.report.text.names import Names

MOST_UNITS = 4
"""With more groups and conditions than this, their numbers are left to the tables."""

MOST_EFFECTS = 6

_MEANINGS = {"limited": "slower than", "super": "faster than", "unlimited": "as fast as"}


def _opening(unit: Unit, text: str) -> str:
    return w.capital(f"{unit.whom}, " * bool(unit.whom) + text)


def _verdict(result: Result, unit: Unit, asked: Question, subject: str, meaning: str = "") -> Iterator[str]:
    if said := headline.verdict(result, unit, asked):
        size, counts = (
            headline.size(result, unit, asked),
            headline.counts(result, unit, asked, len(unit.people) <= 4),
        )
        is_groups = len(unit.people) > 1 and said != headline.counts(result, unit, asked)
        whose = "the group's " if is_groups else "the " * (asked == "architecture")
        yield _opening(
            unit,
            f"{whose}{subject} was "
            f"{said if is_groups or len(unit.people) == 1 else counts}{f' ({size})' * bool(size)}{meaning}.",
        )
        if is_groups and counts:
            yield f"Taken one by one, it was {counts}."


def _architecture(result: Result, unit: Unit) -> Iterator[str]:
    yield from _verdict(result, unit, "architecture", "architecture")
    people = [each.architecture for each in unit.people if each.architecture]
    own = people[0] if len(unit.people) == len(people) == 1 else unit.group and unit.group.architecture
    if own and len(own.compatible) > 1:
        yield w.capital(
            f"{w.architectures(own.compatible)} remained "
            f"compatible{' for the group' * (len(unit.people) > 1)}."
        )
    alone = people[0].mic if len(unit.people) == len(people) == 1 and not people[0].mic_limit else None
    if mic := unit.group.mic.mean if unit.group and unit.group.mic else alone:
        sign = (
            "positive"
            if mic.lower > 0
            else "negative"
            if mic.upper < 0
            else "not clearly different from zero"
        )
        yield f"The MIC was {sign}, {w.time(mic, result.dataset.unit)}."
    if violated := sum(each.selective_influence == "violated" for each in people):
        yield f"Selective influence was violated for {w.counted(violated, 'participant')}."
    if at_odds := sum(each.at_odds for each in people):
        yield (
            f"For {w.counted(at_odds, 'participant')} the best model stops at one target, which the task "
            f"does not allow."
        )
    if any(stopping := [each.no_side.stopping for each in people if each.no_side]):
        yield (
            f"The “no” responses were "
            f"{w.tally(('', w.STOPPING.get(each or '', 'undecided')) for each in stopping)}."
        )


def _capacity(result: Result, unit: Unit) -> Iterator[str]:
    verdict = headline.verdict(result, unit, "capacity")
    way = _MEANINGS.get(verdict)
    meaning = f": responses were {way} independent parallel channels predict" * bool(way)
    meaning += ": it differed between people, or over time" * (verdict == "mixed")
    yield from _verdict(result, unit, "capacity", "capacity", meaning)
    if unit.group and unit.group.capacity_verdict and round(unit.group.allowance, 2) != 1:
        yield (
            f"The verdict allows for drift in speed, which alone could give C = "
            f"{w.number(unit.group.allowance)}."
        )


def _race(result: Result, unit: Unit) -> Iterator[str]:
    judged = [each for each in unit.people if each.miller is not None]
    past = [each for each in judged if (each.miller or 0) >= LEVEL]
    if not (test := result.study.race_of(unit.condition, unit.subgroup)):
        racers = (own for each in unit.people if (own := result.racers.get(each.key)))
        yield from (_opening(unit, str(race.of_participant(result, own))) for own in racers)
        return
    yield _opening(unit, f"Miller's bound {race.outcome(test, result.options.alpha)}.")
    if past:
        yield (
            f"Taken one by one, {len(past)} of {w.counted(len(judged), 'participant')} violated "
            f"it{race.in_repeats(past)}."
        )
    gain, raab = (w.number(each, w.in_ms(result.dataset.unit, 1)) for each in (test.gain, test.raab_gain))
    yield f"The redundancy gain was {gain} ms, against {raab} ms for an independent race."
    if headline.is_about_race(result):
        whose = unit.condition, unit.subgroup
        averages = {
            each.measure: each.estimate
            for each in result.study.averages
            if (each.condition, each.subgroup) == whose
        }
        yield from multisensory.said(averages, result.dataset.unit)


def _spread(found: list[Comparison], alpha: float, unit: str, subject: str) -> Iterator[str]:
    """The range of some planned comparisons, each of which should be negative."""
    if found:
        ends = dict.fromkeys(
            w.number(pick(each.difference for each in found), w.in_ms(unit)) for pick in (min, max)
        )
        clear = sum(each.p_value < alpha for each in found)
        tests = "all" if clear == len(found) else "none" if not clear else f"{clear} of {len(found)}"
        yield (
            f"{subject} changed mean RT by {'between ' * (len(ends) > 1)}{' and '.join(ends)} ms ({tests} "
            f"significant)."
        )


def _of_means(result: Result, found: dict[Outcome, Means]) -> Iterator[str]:
    alpha, unit, names = result.options.alpha, result.dataset.unit, Names.of(result.dataset)
    pairs = {(each.first, each.second): each for each in found[OUTCOMES[0]].comparisons}
    yield from _spread(
        [own for pair, own in pairs.items() if pair in ORDERINGS],
        alpha,
        unit,
        "raising one target's salience",
    )
    yield from _spread(
        [own for (both, one), own in pairs.items() if min(both) > 0 and one in singles_of(both)],
        alpha,
        unit,
        "adding the second target",
    )
    if trade_offs(found, alpha):
        yield means.trade_off(found, alpha, names)


def _means(result: Result) -> Iterator[str]:
    conditions = by_condition(result.findings.participants)
    for name, people in conditions.items() if len(conditions) <= MOST_UNITS else ():
        found = result.study.means.get(name) or (len(people) == 1 and means_of(result, *people[0].key))
        for place, text in enumerate(_of_means(result, found) if found else ()):
            yield w.capital(f"in condition {name}, " * (len(conditions) > 1 and not place) + text)


def _effects(result: Result) -> Iterator[str]:
    found, alpha = effects.findings(result), result.options.alpha
    yield from found[:MOST_EFFECTS]
    if found[MOST_EFFECTS:]:
        yield "The supplement has the other clear effects."
    yield from effects.not_found(result.study.models, alpha, "was", most=1)
    yield from (each for model in result.study.models for each in effects.one_way(model, result))
    yield from (
        sentences.contrast(each, result.dataset.unit) for each in sentences.lone_contrasts(result)[:2]
    )


def _by_unit(result: Result, asked: Question, say: Callable[[Result, Unit], Iterable[str]]) -> list[str]:
    if len(units := headline.units(result)) > MOST_UNITS:
        return [headline.answer_to(result, asked)]
    return [" ".join(say(result, unit)) for unit in units]


def _by_condition(result: Result, say: Callable[[str], Iterable[object]]) -> list[str]:
    every = list(result.dataset.conditions)
    said = ((name, " ".join(map(str, filter(None, say(name))))) for name in every[:MOST_UNITS])
    return [f"Condition {name}. " * (len(every) > 1) + text for name, text in said if text]


def paragraphs(result: Result, pointers: dict[str, str]) -> Iterator[str]:
    """`pointers` has the sentences that cite tables and figures, for the `start` and the `means`."""
    people, everyone = by_condition(result.findings.participants), result.findings.participants
    topics = {
        "Architecture": _by_unit(result, "architecture", _architecture),
        "Capacity": _by_unit(result, "capacity", _capacity),
        multisensory.ACCURACY: _by_condition(result, lambda name: [multisensory.accuracy_of(result, name)]),
        race.TITLE: _by_unit(result, "miller", _race),
        "Conflicting information": _by_condition(
            result, lambda name: distractors.results(result, people[name], named=False)
        ),
        effects.TITLE: [" ".join(_effects(result))],
        means.TITLE: [" ".join(filter(None, [pointers["means"], *_means(result)]))],
        "Robustness": [sensitivity.sentence(result)],
    }
    if conflict := topics["Conflicting information"]:
        conflict.append(" ".join(distractors.meanings(result)))
    if headline.is_about_race(result):
        topics = {race.TITLE: []} | topics
    yield from filter(None, [" ".join([pointers["start"], *sentences.shared_cautions(everyone)]).strip()])
    for heading, own in topics.items():
        if any(own):
            yield from filter(None, [Heading(heading), *own])
