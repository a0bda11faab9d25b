"""The verdicts on selective influence and architecture in words, with what each source contributed."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sftlab.analysis.records.findings import (
    ArchitectureFinding,
    ArchitectureVerdict,
    GroupFinding,
    NoSide,
    Remedy,
    Source,
)
from sftlab.core.architectures import ARCHITECTURES, EXHAUSTIVE, FIRST_TERMINATING, PARALLEL, SERIAL
from sftlab.report.text import labels
from sftlab.report.text import notation as w
from sftlab.report.text.labels import NOT_NAMED, Statement

SOURCES: dict[Source, str] = {
    "sic": "the SIC's shape",
    "sic_positive": "an SIC that rises above 0",
    "sic_negative": "an SIC that falls below 0",
    "mic_positive": "a positive MIC",
    "mic_negative": "a negative MIC",
    "task": "accuracy in an AND task",
    "miller": "a violation of Miller's bound",
    "conflict": "the conflict contrast of the “no” responses",
    "conflict_positive": "a positive conflict contrast",
    "conflict_negative": "a negative conflict contrast",
}
STOPPING = {"self_terminating": "self-terminating", "exhaustive": "exhaustive"}

_REMEDIES: dict[Remedy, str] = {
    "stronger_salience": "Salience has a weak effect, so all signatures are small; a stronger manipulation "
    "would help most.",
    "more_trials": "Salience has a clear effect, so more trials would help; the planner says how many.",
    "task": "So would declaring the task, if it needed both targets.",
    "single_targets": "Trials with single targets could show coactivity by Miller's bound.",
    "conjunction": "If this was a conjunction task, declaring it would bring in the “no” responses.",
}
_KINDS = {
    EXHAUSTIVE: "exhaustive, but serial or parallel is open",
    FIRST_TERMINATING: "first-terminating, but serial or parallel is open",
    SERIAL: "serial, but the stopping rule is open",
    PARALLEL: "parallel, but the stopping rule is open",
}
_LISTED_SETS = 3
_TELLING = 0.8
"""A share whose interval is wider than this is left to the table."""


def influence(found: ArchitectureFinding) -> Statement:
    def orderings(verdict: str, relation: str) -> str:
        return w.listing(f"{o.faster} {relation} {o.slower}" for o in found.orderings if o.verdict == verdict)

    label = w.INFLUENCE[found.selective_influence]
    answer = f"Selective influence is {label}."
    if found.selective_influence == "violated":
        against = orderings("violated", "should be faster than")
        return Statement(label, "problem", answer, f"The data contradict that {against}.")
    if found.selective_influence == "supported":
        return Statement(
            label, "clear", answer, f"As it requires, {orderings('supported', 'is faster than')}."
        )
    unclear = orderings("not_contradicted", "is faster than")
    return Statement(
        label, "open", answer, f"No ordering is reversed, but it is not established that {unclear}."
    )


def _mic(found: ArchitectureFinding, unit: str) -> str:
    digits = w.time_digits(unit)
    area = w.estimate(found.mic, digits, unit)
    if found.mic_limit is not None:
        return (
            f"A limit cuts the MIC off at {w.number(found.mic_limit, digits)} {unit}; up to there it is "
            f"{area}."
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


def _contributions(found: ArchitectureVerdict) -> str:
    """The SIC, and each other source that speaks against something that the SIC leaves."""
    if not found.evidence:
        return ""
    shape, *others = found.evidence
    said, signed = [], any(each.source.startswith("conflict_") for each in others)
    for each in (each for each in others if not (signed and each.source == "conflict")):
        if out := [name for name in shape.leaves if name in ARCHITECTURES and name not in each.leaves]:
            verb = "speaks against" if each.source == "conflict" else "rules out"
            said.append(f"{SOURCES[each.source]} {verb} {w.architectures(out)}")
    if not said or not shape.leaves:
        return ""
    return f"Taken alone, {SOURCES['sic']} allows {any_of(shape.leaves)}; {'; '.join(said)}."


def _nothing_fits(found: ArchitectureVerdict) -> tuple[str, str]:
    """Why, and the evidence."""
    leaves = {each.source: set(each.leaves) for each in found.evidence}
    if not leaves.get("sic"):
        closest = w.ARCHITECTURES[max(found.weights, key=lambda name: found.weights[name])]
        return "none of the five accounts for this SIC", f"The closest is {closest}."
    against_task = "task" in leaves and leaves["sic"].isdisjoint(leaves["task"])
    each = "; ".join(f"{SOURCES[own.source]} allows {any_of(own.leaves)}" for own in found.evidence)
    why = "the data contradict the declared task" if against_task else "the sources of evidence conflict"
    return why, f"{w.capital(each)}."


def _no_side(found: NoSide, unit: str) -> str:
    first, second = (w.estimate(each, w.time_digits(unit), unit) for each in found.interior)
    said = (
        f"Among “no” responses, the interior item less the exterior one is {first} when the first channel "
        f"says “no”, and {second} when the second does."
    )
    return f"{said} The “no” side is {STOPPING[found.stopping]}." if found.stopping else said


def _details(found: ArchitectureFinding, unit: str) -> Iterator[str]:
    yield _mic(found, unit)
    if (share := found.parallel_share) and share.upper - share.lower < _TELLING:
        premise = "The" if found.best == "mixture" else "If processing switched between trials, the"
        yield (
            f"{premise} share of parallel trials {'is' if found.best == 'mixture' else 'would be'} "
            f"{w.estimate(share)}."
        )
    if found.no_side:
        yield _no_side(found.no_side, unit)
    yield from (_REMEDIES[remedy] for remedy in found.remedies)


def _answer(found: ArchitectureVerdict, subject: str) -> tuple[str, str]:
    """Where no single architecture is named: the answer, and the evidence."""
    if not found.fits:
        why, evidence = _nothing_fits(found)
        return f"{subject} is inconclusive: {why}.", evidence
    if found.compatible == ["mixture"]:
        return f"{subject} is a mixture: serial on some trials and parallel on the others.", _contributions(
            found
        )
    answer = f"{subject} is inconclusive: {w.architectures(found.compatible)} remain compatible."
    if found.evidence and (partial := _partial(found.compatible)):
        answer += f" Processing is {partial}."
    return answer, _contributions(found)


def of_participant(found: ArchitectureFinding, unit: str) -> Statement:
    if found.selective_influence == "violated":
        answer = "No architecture is named, because selective influence is violated."
        return Statement(
            NOT_NAMED, "problem", answer, f"The SIC has no signature without it. {_mic(found, unit)}"
        )
    (answer, evidence), support = _answer(found, "The architecture"), ""
    if found.fits and found.best and found.best != "mixture":
        best, weight = w.ARCHITECTURES[found.best], w.probability(found.weights[found.best])
        support = f"The best supported is {best} (support {weight})."
        if len(found.compatible) == 1:
            answer = f"Of the five architectures, only {best} is compatible with the data."
            support = f"Its relative support is {weight}."
    label = labels.architecture(found)
    return Statement(
        label.word, label.tone, answer, " ".join(filter(None, [support, evidence, *_details(found, unit)]))
    )


def _group_verdict(group: GroupFinding, found: ArchitectureVerdict) -> tuple[str, str]:
    if group.mixed:
        return "The group's architecture is mixed: no single one holds for all its people.", ""
    if found.compatible == ["mixture"]:
        answer = (
            "The group's architecture is a mixture: it is serial for some trials or people, and parallel for "
            "others."
        )
        return answer, _contributions(found)
    if len(found.compatible) == 1:
        return f"The group's architecture is {w.architectures(found.compatible)}.", _contributions(found)
    return _answer(found, "The group's architecture")


def of_group(
    own: dict[str, ArchitectureFinding], group: GroupFinding | None, unit: str, named: bool
) -> Statement:
    people = list(own.values())
    counts = w.tally(((name, labels.architecture(found).word) for name, found in own.items()), named)
    said = [f"The architecture is {counts}."]
    if group and group.architecture:
        said = [*_group_verdict(group, group.architecture), f"Taken one by one, it is {counts}."]
    if violated := sum(found.selective_influence == "violated" for found in people):
        said.append(f"Selective influence is violated for {w.counted(violated, 'participant')}.")
    if group and group.mixed and not group.architecture:
        said.append("The group is mixed: each architecture is ruled out for some participants.")
    open_sets = Counter(
        any_of(found.compatible) for found in people if found.fits and len(found.compatible) > 1
    )
    if open_sets:
        still = "; ".join(
            f"{names} for {w.counted(n, 'participant')}" for names, n in open_sets.most_common(_LISTED_SETS)
        )
        others = ", among others" if len(open_sets) > _LISTED_SETS else ""
        said.append(f"Where it is inconclusive, the data allow {still}{others}.")
    for why, n in Counter(_nothing_fits(found)[0] for found in people if not found.fits).items():
        whom = w.counted(n, "participant")
        said.append(
            f"None of the five accounts for the SIC of {whom}."
            if why.endswith("SIC")
            else f"For {whom}, {why}."
        )
    stopping = {name: found.no_side.stopping for name, found in own.items() if found.no_side}
    if any(stopping.values()):
        sides = ((name, STOPPING.get(each or "", "open")) for name, each in stopping.items())
        said.append(f"The “no” side is {w.tally(sides, named)}.")
    if group and group.mic:
        digits = w.time_digits(unit)
        said.append(
            f"Population MIC = {w.estimate(group.mic.mean, digits, unit)}; "
            f"a new participant's would lie in {w.interval(group.mic.new_participant, digits)}."
        )
    return Statement("Architecture", "clear", said[0], " ".join(filter(None, said[1:])))
