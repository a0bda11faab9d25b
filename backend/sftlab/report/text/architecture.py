"""The verdicts on selective influence and architecture in words."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sftlab.analysis.records.architecture import (
    ArchitectureFinding,
    ArchitectureVerdict,
    ModelFit,
    NoSide,
    Remedy,
)
from sftlab.analysis.records.findings import GroupFinding
from sftlab.core.architectures import ARCHITECTURES, EXHAUSTIVE, FIRST_TERMINATING, PARALLEL, SERIAL
from sftlab.report.text import labels, remarks
from sftlab.report.text import notation as w
from sftlab.report.text.labels import NOT_NAMED, Statement
from sftlab.report.text.names import UNNAMED, Names

SOURCES = {"double_targets": "the cells with two targets"} | {
    name: f"{words} channels" for name, words in w.FAMILIES.items()
}

_REMEDIES: dict[Remedy, str] = {
    "stronger_salience": "Salience has a weak effect, so all signatures are small; a stronger manipulation "
    "would help most.",
    "more_trials": "Salience has a clear effect, so more trials would help; the planner says how many.",
    "task": "Declaring the task would bring in the other cells.",
}
_OBJECTIONS = {
    "misfit": "no model fits the data",
    "against_mic": "the MIC contradicts the most probable model",
    "against_sic": "the SIC contradicts the most probable model",
    "no_dip": "the coactive model leads, but without the negative part of its SIC",
    "cells_disagree": "the cells with two targets and the others disagree",
}
_AT_ODDS = "responding at the first target, which is at odds with the AND rule"
_KINDS = {
    EXHAUSTIVE: "exhaustive, but serial or parallel is open",
    FIRST_TERMINATING: "first-terminating, but serial or parallel is open",
    SERIAL: "serial, but the stopping rule is open",
    PARALLEL: "parallel, but the stopping rule is open",
}
_LISTED_SETS = 3


def influence(found: ArchitectureFinding, names: Names) -> Statement:
    def orderings(verdict: str, relation: str) -> str:
        own = (each for each in found.orderings if each.verdict == verdict)
        return w.listing(f"{names.labelled(o.faster)} {relation} {names.labelled(o.slower)}" for o in own)

    label = w.INFLUENCE[found.selective_influence]
    answer = f"Selective influence is {label}."
    if found.selective_influence == "violated":
        against = orderings("violated", "should be faster than")
        return Statement(label, "problem", answer, f"The data contradict that {against}.")
    if found.selective_influence == "supported":
        return Statement(
            label, "clear", answer, "Raising either channel's salience speeds the response, as it must."
        )
    unclear = orderings("not_contradicted", "is faster than")
    return Statement(
        label, "open", answer, f"No ordering is reversed, but it is not established that {unclear}."
    )


def _mic(found: ArchitectureFinding, unit: str) -> str:
    digits = w.in_ms(unit)
    area = w.estimate(found.mic, digits, "ms")
    if found.mic_limit is not None:
        return (
            f"A limit cuts the MIC off at {w.number(found.mic_limit, digits)} ms; up to there it is {area}."
        )
    return f"MIC = {area}, P(MIC > 0) {w.equals(w.probability(found.mic_positive))}."


def _partial(compatible: Sequence[str]) -> str:
    """What all that remain have in common, if anything."""
    left = set(compatible)
    for kind, words in _KINDS.items():
        if left <= set(kind):
            return words
    if "mixture" in left:
        left |= {*SERIAL, *PARALLEL}
    kinds = {"serial": SERIAL, "parallel": PARALLEL, "coactive": ("coactive",)}
    return w.listing(f"not {word}" for word, kind in kinds.items() if left.isdisjoint(kind))


def any_of(names: Sequence[str]) -> str:
    ordered = [name for name in w.CANDIDATES if name in names]
    return "all five" if set(names) >= set(ARCHITECTURES) else w.architectures(ordered, "or") or "none"


def _no_side(found: NoSide, unit: str, names: Names) -> str:
    first, second = (w.time(each, unit) for each in found.interior)
    said = (
        f"Among “no” responses, the interior item less the exterior one is {first} when {names.channels[0]} "
        f"says “no”, and {second} when {names.channels[1]} does."
    )
    return f"{said} The “no” side is {w.STOPPING[found.stopping]}." if found.stopping else said


def _probabilities(found: ArchitectureFinding) -> str:
    names = [name for name in found.compatible if name in found.weights]
    each = w.listing(f"{w.probability(found.weights[name])} for {w.CANDIDATES[name]}" for name in names)
    return f"The {'probability' if found.models else 'relative support'} is {each}." * bool(names)


def _other_family(found: ArchitectureFinding) -> ModelFit | None:
    """The leading model of the family that was fitted beside the flexible one."""
    return (
        found.leading(found.models[-1].accumulator)
        if found.models and found.models[-1].accumulator != "flexible"
        else None
    )


def _depends_on_family(found: ArchitectureFinding) -> bool:
    own, other = found.leading(), _other_family(found)
    return bool(own and other and own.architecture != other.architecture)


def _beside(found: ArchitectureFinding) -> Iterator[str]:
    if other := _other_family(found):
        channels, name = SOURCES[other.accumulator], w.CANDIDATES[other.architecture]
        yield (
            f"The winner depends on the channel family: with {channels} it is {name}."
            if _depends_on_family(found)
            else f"With {channels}, {name} wins too."
        )
        yield "That model does not fit the data." * (not other.fits)


def _qualifications(found: ArchitectureFinding) -> Iterator[str]:
    if found.interplay:
        yield (
            "The cells with two targets do not clearly tell coactive from parallel processing, and the "
            "others look coactive also if parallel channels interact, or if a distractor slows them."
        )
    if found.at_odds:
        yield f"The most probable model means {_AT_ODDS}; check the rule and the task."


def beside_verdict(found: ArchitectureFinding) -> list[str]:
    """What a reader of the bare verdict must be told."""
    return [*remarks.said(found.objections), *_qualifications(found)]


def _details(found: ArchitectureFinding, unit: str, names: Names) -> Iterator[str]:
    yield _probabilities(found)
    yield from _qualifications(found)
    if found.parallel_share and "mixture" in found.compatible:
        premise = "The" if found.named else "In a mixture, the"
        yield f"{premise} share of parallel trials is {w.estimate(found.parallel_share)}."
    yield from _beside(found)
    yield _mic(found, unit)
    if found.no_side:
        yield _no_side(found.no_side, unit, names)
    yield from (_REMEDIES[remedy] for remedy in found.remedies)


def _answer(found: ArchitectureVerdict, subject: str) -> str:
    if not found.fits:
        return " ".join([f"{subject} is inconclusive.", *remarks.said(found.objections)])
    if found.named == "mixture":
        return f"{subject} is a mixture: serial on some trials and parallel on the others."
    if found.named:
        return f"{subject} is {w.CANDIDATES[found.named]}."
    partial = _partial(found.compatible)
    return (
        f"{subject} is inconclusive: {w.architectures(found.compatible)} remain compatible."
        + f" Processing is {partial}." * bool(partial)
    )


def of_participant(found: ArchitectureFinding, unit: str, names: Names = UNNAMED) -> Statement:
    if found.selective_influence == "violated":
        answer = "No architecture is named, because selective influence is violated."
        return Statement(
            NOT_NAMED, "problem", answer, f"The SIC has no signature without it. {_mic(found, unit)}"
        )
    label = labels.architecture(found)
    answer = f"Processing is {label.word}." if found.interplay else _answer(found, "The architecture")
    return Statement(label.word, label.tone, answer, " ".join(filter(None, _details(found, unit, names))))


def _group_verdict(group: GroupFinding, found: ArchitectureVerdict, modelled: bool) -> list[str]:
    if group.mixed:
        return ["The group's architecture is mixed: no single one holds for all its people."]
    chance = f"Its probability is {w.probability(group.probability)}." * bool(modelled and found.named)
    return [_answer(found, "The group's architecture"), chance]


def _exceptions(people: list[ArchitectureFinding]) -> Iterator[str]:
    def whom(count: int) -> str:
        return w.counted(count, "participant")

    if violated := sum(found.selective_influence == "violated" for found in people):
        yield f"Selective influence is violated for {whom(violated)}."
    open_sets = Counter(
        any_of(found.compatible)
        for found in people
        if found.fits and len(found.compatible) > 1 and not found.interplay
    )
    if open_sets:
        still = "; ".join(f"{names} for {whom(n)}" for names, n in open_sets.most_common(_LISTED_SETS))
        others = ", among others" * (len(open_sets) > _LISTED_SETS)
        yield f"Where it is inconclusive, the data allow {still}{others}."
    reasons = (
        _OBJECTIONS.get(found.objections[0].kind, "no architecture accounts for the data")
        for found in people
        if found.objections
    )
    yield from (f"For {whom(n)}, {why}." for why, n in Counter(reasons).items())
    if at_odds := sum(found.at_odds for found in people):
        yield f"For {whom(at_odds)}, the most probable model means {_AT_ODDS}."
    if beside := [other for found in people if (other := _other_family(found))]:
        differ, misfit = sum(map(_depends_on_family, people)), sum(not each.fits for each in beside)
        winner = f"another for {whom(differ)}" if differ else "the same for everyone"
        yield f"With {SOURCES[beside[0].accumulator]}, the winner is {winner}."
        yield f"It does not fit the data of {whom(misfit)}." * bool(misfit)


def of_group(
    own: dict[str, ArchitectureFinding], group: GroupFinding | None, unit: str, named: bool
) -> Statement:
    people = list(own.values())
    counts = w.tally(((name, labels.architecture(found).word) for name, found in own.items()), named)
    said = [f"The architecture is {counts}."]
    if group and group.architecture:
        verdict = _group_verdict(group, group.architecture, any(found.models for found in people))
        said = [*verdict, f"Taken one by one, it is {counts}."]
    elif group and group.mixed:
        said.append("The group is mixed: each architecture is ruled out for some participants.")
    said += _exceptions(people)
    stopping = {name: found.no_side.stopping for name, found in own.items() if found.no_side}
    if any(stopping.values()):
        sides = ((name, w.STOPPING.get(each or "", "open")) for name, each in stopping.items())
        said.append(f"The “no” side is {w.tally(sides, named)}.")
    if group and group.mic:
        said.append(f"Population MIC = {w.time(group.mic.mean, unit)}.")
    return Statement("Architecture", "clear", said[0], " ".join(filter(None, said[1:])))
