"""The race model's results in words."""

from collections.abc import Iterator

from sftlab.analysis.participant.race import QUANTILES
from sftlab.analysis.participant.verdicts.bounds import LEVEL
from sftlab.analysis.records.findings import Finding
from sftlab.analysis.records.study import RaceGroup, RaceParticipant, Subgroup
from sftlab.analysis.result import Result
from sftlab.core.classical.permutation import FLIPS
from sftlab.report.text import multisensory, sentences
from sftlab.report.text import notation as w
from sftlab.report.text.labels import Statement
from sftlab.report.text.references import cite
from sftlab.report.text.remarks import said

TITLE = "The race model"
EARLY = f"the {QUANTILES[0]:.0%} to {QUANTILES[-1]:.0%} quantiles"

_MEANING = "redundant targets are answered sooner than any race between the channels allows"


def survives(group: RaceGroup, alpha: float) -> bool:
    """Whether the bound is violated among the repeat trials too."""
    return group.is_violated(alpha) and bool(group.repeats and group.repeats.is_violated(alpha))


def _held_constant(still: bool | None, test: str = "") -> str:
    """What follows "is violated". `still` is None if the order of the trials is not known."""
    if still is None:
        return ""
    if still:
        return f", also with the previous trial held constant{test}"
    return f", but not clearly with the previous trial held constant{test}, so switch costs may explain it"


def _still(group: RaceGroup, alpha: float) -> bool | None:
    return survives(group, alpha) if group.repeats else None


def _where(conditions: list[str], result: Result) -> str:
    return f" in {w.conditions(conditions, result.dataset.conditions)}" * (len(result.dataset.conditions) > 1)


def _verdicts(result: Result) -> Iterator[str]:
    """Of each level of the between-participant factors, or of everyone if there are none."""
    alpha, by_subgroup = result.options.alpha, dict[Subgroup, list[RaceGroup]]()
    for group in result.study.race:
        by_subgroup.setdefault(group.subgroup, []).append(group)
    if len(by_subgroup) > 1:
        del by_subgroup[Subgroup()]
    for subgroup, groups in by_subgroup.items():
        whom = f"For {w.subgroup(subgroup)}" if subgroup.factor else "In the group"
        violated: dict[bool | None, list[str]] = {}
        for each in (each for each in groups if each.is_violated(alpha)):
            violated.setdefault(_still(each, alpha), []).append(each.condition)
        for still, conditions in violated.items():
            yield f"{whom}, Miller's bound is violated{_where(conditions, result)}{_held_constant(still)}."
        if all(each.least_p >= alpha for each in groups):
            yield f"{whom}, there are too few participants for the test of Miller's bound to be significant."
        elif not violated:
            tested = [each.condition for each in groups]
            yield f"{whom}, no violation of Miller's bound is shown{_where(tested, result)}."


def in_repeats(past: list[Finding]) -> str:
    """How many of those who violate the bound do so among the repeat trials too."""
    tested = [found.miller_in_repeats >= LEVEL for found in past if found.miller_in_repeats is not None]
    return f" ({sum(tested) or 'none'} of them also on the fewer trials that repeat the one before)" * bool(
        tested
    )


def _individuals(result: Result, condition: str, measured: int) -> str:
    judged = [f for f in result.findings.participants if f.condition == condition and f.miller is not None]
    if not (past := [found for found in judged if (found.miller or 0) >= LEVEL]):
        return "No participant's own data showed a violation." if judged else ""
    others = " The others had no test of their own." * (len(judged) < measured)
    whom = sentences.some(past, len(judged))
    return f"Taken one by one, the bound was violated by {whom}{in_repeats(past)}.{others}"


def _gains(found: RaceGroup | RaceParticipant, unit: str) -> str:
    gain, raab, area = (
        w.number(each, w.in_ms(unit, 1)) for each in (found.gain, found.raab_gain, found.area)
    )
    return (
        f"The redundancy gain was {gain} ms, against {raab} ms for an independent race, and the area "
        f"above the bound was {area} ms."
    )


def of_participant(result: Result, own: RaceParticipant) -> Statement:
    found, evidence = result.finding(*own.key), _gains(own, result.dataset.unit)
    chance, again = found.miller, found.miller_in_repeats
    evidence = " ".join([evidence, *multisensory.of_participant(own, result.dataset.unit)])
    if chance is None:
        return Statement(TITLE, "open", "Miller's bound is not tested for this participant alone.", evidence)
    evidence = f"P(violated) {w.equals(w.probability(chance))}. {evidence}"
    if chance >= LEVEL:
        still = None if again is None else again >= LEVEL
        answer = f"Miller's bound is violated{_held_constant(still)}" + f": {_MEANING}" * (still is not False)
        return Statement(TITLE, "open" if still is False else "clear", f"{answer}.", evidence)
    return Statement(TITLE, "open", "No violation of Miller's bound is shown.", evidence)


def of_study(result: Result) -> Statement:
    people = result.study.race_participants
    if len(people) == 1:
        return of_participant(result, people[0])
    judged = [found for found in result.findings.participants if found.miller is not None]
    past = [found for found in judged if (found.miller or 0) >= LEVEL]
    counted = (
        "participants"
        if len({own.condition for own in people}) == 1
        else "pairs of participant and condition"
    )
    alone = [
        f"Taken one by one, the bound is violated by {len(past)} of {len(judged)} "
        f"{counted}{in_repeats(past)}."
    ] * bool(judged)
    answer = list(_verdicts(result))
    caveats = said(
        {r.kind: r for group in result.study.race for r in group.remarks if r.kind == "switch_costs"}.values()
    )
    meaning = "The absence of a violation does not show that there is a race."
    return Statement(
        TITLE, "clear", " ".join(answer or alone), " ".join([*(alone if answer else ()), meaning, *caveats])
    )


def tmax(group: RaceGroup) -> str:
    corrected = f", corrected {w.tested(group.p_corrected)}" * (group.p_corrected != group.p_value)
    return f"tmax = {w.number(group.tmax)}, {w.tested(group.p_value)}{corrected}"


def outcome(group: RaceGroup, alpha: float) -> str:
    """What follows "Miller's bound"."""
    if group.least_p >= alpha:
        return "could not be tested in so few people"
    if not group.is_violated(alpha):
        return f"was not significantly violated, {tmax(group)}"
    again = (
        f" (tmax = {w.number(group.repeats.tmax)}, {w.tested(group.repeats.p_corrected)})"
        if group.repeats
        else ""
    )
    return f"was violated, {tmax(group)}{_held_constant(_still(group, alpha), again)}"


def _test(group: RaceGroup, result: Result, brief: bool) -> Iterator[str]:
    whom = f"For {w.subgroup(group.subgroup)}" if group.subgroup.factor else "Over all participants"
    yield f"{whom} (n = {group.participants}), Miller's bound {outcome(group, result.options.alpha)}."
    if group.excess and not brief:
        yield (
            f"The posterior probability of a violation was {w.probability(group.probability)}, with an "
            f"excess of {w.estimate(group.excess, 3)} where it was clearest."
        )
    if not brief:
        yield _gains(group, result.dataset.unit)
    yield from said(group.remarks)


def results(result: Result, condition: str, brief: bool) -> str:
    people = [own for own in result.study.race_participants if own.condition == condition]
    if len(people) == 1:
        return str(of_participant(result, people[0]))
    tests = (
        each
        for group in result.study.race
        if group.condition == condition
        for each in _test(group, result, brief)
    )
    further = () if brief else multisensory.of_condition(result, condition)
    return (
        " ".join(filter(None, [*tests, _individuals(result, condition, len(people)), *further]))
        if people
        else ""
    )


def method(result: Result) -> Iterator[str]:
    study = result.study
    if not study.race_participants:
        return
    yield (
        f"The distribution function of redundant-target responses was compared with the race-model bound "
        f"{cite('miller1982')} and with an independent race {cite('raab1962')}, with misses and errors kept "
        "in the denominator."
    )
    if any(own.guesses for own in study.race_participants):
        yield (
            f"The false alarms of trials with no target were subtracted from the bound {cite('gondan2008')}."
        )
    yield "The redundancy gain was the mean correct RT of the faster single target less that of both."
    if any(own.gain_share < 1 for own in study.race_participants):
        yield "Where responses were missing, both means were over the same share of trials, the fastest."
    if study.race:
        flips = {
            "all sign flips" if g.least_p > 1 / FLIPS else f"{FLIPS:,} random sign flips" for g in study.race
        }
        yield (
            f"For a group, the excess over the bound was taken at {EARLY} of each participant's pooled "
            "correct RTs, and the largest one-sided t was referred to "
            f"{w.listing(sorted(flips), 'or')} of whole participants {cite('gondan2010')}."
        )
    yield f"Percentiles followed the published algorithm {cite('ulrich2007')}."
    if any(group.p_corrected != group.p_value for group in study.race):
        yield f"Its p was corrected over the parts of a condition {cite('holm1979')}."
    if any(group.excess for group in study.race):
        yield (
            "Its Bayesian counterpart was a random-effects model of the excess at each quantile, with "
            "binomial errors, whose probability allows for the search over quantiles."
        )
