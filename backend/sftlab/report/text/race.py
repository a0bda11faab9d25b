"""The race model's results in words."""

from collections.abc import Iterator

from sftlab.analysis.participant.race import QUANTILES
from sftlab.analysis.participant.verdicts.bounds import LEVEL
from sftlab.analysis.records.study import RaceGroup, RaceParticipant, Subgroup
from sftlab.analysis.result import Result
from sftlab.core.classical.permutation import FLIPS
from sftlab.report.text import notation as w
from sftlab.report.text import sentences
from sftlab.report.text.labels import Statement
from sftlab.report.text.references import cite
from sftlab.report.text.remarks import said

TITLE = "The race model"
EARLY = f"the {QUANTILES[0]:.0%} to {QUANTILES[-1]:.0%} quantiles"

_MEANING = "redundant targets are answered sooner than any race between the channels allows"


def is_violated(group: RaceGroup, alpha: float) -> bool:
    return group.p_corrected < alpha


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
        if violated := [each.condition for each in groups if is_violated(each, alpha)]:
            yield (f"{whom}, Miller's bound is violated{_where(violated, result)}.")
        elif all(each.least_p >= alpha for each in groups):
            yield f"{whom}, there are too few participants for the test of Miller's bound to be significant."
        else:
            tested = [each.condition for each in groups]
            yield f"{whom}, no violation of Miller's bound is shown{_where(tested, result)}."


def _individuals(result: Result, condition: str, measured: int) -> str:
    judged = [f for f in result.findings.participants if f.condition == condition and f.miller is not None]
    if not (past := [found for found in judged if (found.miller or 0) >= LEVEL]):
        return "No participant's own data showed a violation." if judged else ""
    others = " The others had no test of their own." * (len(judged) < measured)
    return f"Taken one by one, the bound was violated by {sentences.some(past, len(judged))}.{others}"


def _gains(found: RaceGroup | RaceParticipant, unit: str) -> str:
    gain, raab, area = (
        w.number(each, w.time_digits(unit) + 1) for each in (found.gain, found.raab_gain, found.area)
    )
    return (
        f"The redundancy gain was {gain} {unit}, against {raab} {unit} for an independent race, and the area "
        f"above the bound was {area} {unit}."
    )


def of_participant(result: Result, own: RaceParticipant) -> Statement:
    chance, evidence = result.finding(*own.key).miller, _gains(own, result.dataset.unit)
    if chance is None:
        return Statement(TITLE, "open", "Miller's bound is not tested for this participant alone.", evidence)
    evidence = f"P(violated) {w.equals(w.probability(chance))}. {evidence}"
    if chance >= LEVEL:
        return Statement(TITLE, "clear", f"Miller's bound is violated: {_MEANING}.", evidence)
    return Statement(TITLE, "open", "No violation of Miller's bound is shown.", evidence)


def of_study(result: Result) -> Statement:
    people = result.study.race_participants
    if len(people) == 1:
        return of_participant(result, people[0])
    judged = [found.miller >= LEVEL for found in result.findings.participants if found.miller is not None]
    counted = (
        "participants"
        if len({own.condition for own in people}) == 1
        else "pairs of participant and condition"
    )
    alone = [f"Taken one by one, the bound is violated for {sum(judged)} of {len(judged)} {counted}."] * bool(
        judged
    )
    answer = list(_verdicts(result))
    caveats = said(
        {r.kind: r for group in result.study.race for r in group.remarks if r.kind == "switch_costs"}.values()
    )
    meaning = f"A violation means that {_MEANING}. Its absence does not show that there is a race."
    return Statement(
        TITLE, "clear", " ".join(answer or alone), " ".join([*(alone if answer else ()), meaning, *caveats])
    )


def _test(group: RaceGroup, result: Result, brief: bool) -> Iterator[str]:
    whom = f"For {w.subgroup(group.subgroup)}" if group.subgroup.factor else "Over all participants"
    found = "was violated" if is_violated(group, result.options.alpha) else "was not significantly violated"
    test = f"tmax = {w.number(group.tmax)}, {w.tested(group.p_value)}"
    if group.p_corrected != group.p_value:
        test += f", corrected {w.tested(group.p_corrected)}"
    said_of_it = (
        f"{found}, {test}" if group.least_p < result.options.alpha else "cannot be tested in so few people"
    )
    yield f"{whom} (n = {group.participants}), Miller's bound {said_of_it}."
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
    return " ".join(filter(None, [*tests, _individuals(result, condition, len(people))])) if people else ""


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
            f"correct "
            "RTs, and the largest one-sided t was referred to "
            f"{w.listing(sorted(flips), 'or')} of whole participants {cite('gondan2010')}."
        )
    if any(group.p_corrected != group.p_value for group in study.race):
        yield f"Its p was corrected over the parts of a condition {cite('holm1979')}."
    if any(group.excess for group in study.race):
        yield (
            "Its Bayesian counterpart was a random-effects model of the excess at each quantile, with "
            "binomial errors, whose probability allows for the search over quantiles."
        )
