"""The findings in words, each with its evidence. What remains compatible comes before what is best."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sftlab.analysis.result import Result
from sftlab.analysis.verdicts.findings import (
    ArchitectureFinding,
    CapacityFinding,
    ConditionContrast,
    Correlation,
    Finding,
    GroupFinding,
    Refit,
    by_condition,
)
from sftlab.report.text import labels, remarks
from sftlab.report.text import notation as w
from sftlab.report.text.labels import NOT_NAMED, Tone

_LISTED_SETS = 3
_CAUTIONS = {
    ("own_fit_unconverged",): "The fit did not converge for {}, so no verdict was given.",
    ("low_accuracy", "few_trials", "verbatim"): "Low accuracy or few trials weaken the results for {}.",
    ("errors_censored",): "Errors were censored on request, which can bias the capacity of {}.",
    ("confounded",): "Cells that are compared came from different sessions for {}, so practice may account "
    "for the differences.",
}
_CAPACITY = {
    "limited": "Capacity is limited: responses are slower than independent parallel channels predict.",
    "super": "Capacity is super: responses are faster than independent parallel channels predict.",
    "unlimited": (
        "Capacity is unlimited: responses are about as fast as independent parallel channels predict."
    ),
    "mixed": "Capacity is mixed: limited at some times or saliences, and super at others.",
    "inconclusive": "Capacity is inconclusive: on average it is neither clearly different from 1 nor clearly "
    "close to it.",
}


@dataclass(frozen=True)
class Statement:
    """`label` is the verdict in a word or two, for a table or a tile."""

    label: str
    tone: Tone
    answer: str
    evidence: str = ""

    def __str__(self) -> str:
        return f"{self.answer} {self.evidence}".strip()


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


def architecture(found: ArchitectureFinding, unit: str) -> Statement:
    mic = _mic(found, unit)
    if found.best is None:
        answer = "No architecture is named, because selective influence is violated."
        return Statement(NOT_NAMED, "problem", answer, f"The SIC has no signature without it. {mic}")
    best, weight = w.ARCHITECTURES[found.best], w.probability(found.weights[found.best])
    if not found.fits:
        answer = "The architecture is inconclusive: none of the five accounts for this SIC."
        return Statement("inconclusive", "open", answer, f"The closest is {best}. {mic}")
    if len(found.compatible) == 1:
        answer = f"Of the five architectures, only {best} is compatible with the data."
        return Statement(best, "clear", answer, f"Its relative support is {weight}. {mic}")
    answer = f"The architecture is inconclusive: {w.architectures(found.compatible)} remain compatible."
    return Statement(
        "inconclusive", "open", answer, f"The best supported is {best} (support {weight}). {mic}"
    )


def departures(found: CapacityFinding, unit: str) -> list[str]:
    digits = w.time_digits(unit)
    return [
        f"{stretch.direction} 1 from {w.number(stretch.start, digits)} to {w.number(stretch.end, digits)} "
        f"{unit}"
        for stretch in found.departures
    ]


def _correlation(found: Correlation) -> str:
    if not found.possible:
        return "No correlation between unlimited channels, through base time or attention, could explain it."
    limits = f"95% CrI [{w.share(found.lower)}, {w.share(found.upper)}]"
    if found.median is None:
        return f"Unlimited channels would give it only if they were almost perfectly correlated, {limits}."
    return (
        f"Unlimited channels would give it if their times had a correlation of {w.share(found.median)}, "
        f"{limits}."
    )


def capacity(person: Finding, found: CapacityFinding, unit: str) -> Statement:
    tone: Tone = "open" if found.verdict == "inconclusive" else "clear"
    if person.capacity_summary is None:
        each = (
            f"{w.estimate(own.summary)} if it was {own.task or 'exhaustive'}" for own in person.capacities
        )
        evidence = f"That holds whichever the task was. Average C = {', and '.join(each)}."
        return Statement(found.verdict, tone, _CAPACITY[found.verdict], evidence)
    evidence = (
        f"Average C{' of the “no” responses' * (found.function == 'c_no')} = {w.estimate(found.summary)}."
    )
    if person.capacities:
        evidence += f" That is for a {found.task} task; the verdict holds for the other OR task too."
    if found.departures:
        evidence += f" The simultaneous band lies {w.listing(departures(found, unit))}."
    if len(set(found.saliences.values())) > 1:
        evidence += f" It is {w.listing(f'{side} 1 for {cell}' for cell, side in found.saliences.items())}."
    if found.correlation:
        evidence += f" {_correlation(found.correlation)}"
    return Statement(found.verdict, tone, _CAPACITY[found.verdict], evidence)


def refit(found: Refit) -> str:
    priors = f"With priors {found.prior_scale:g} times as wide"
    if not found.converged:
        return f"{priors}, the fit did not converge, so it says nothing about the verdicts."
    if not found.moved:
        return f"{priors}, no verdict moves."
    now = (
        [f"selective influence is {w.INFLUENCE[found.selective_influence]}"]
        if found.selective_influence
        else []
    )
    if found.best:
        now.append(
            f"the data allow {w.architectures(found.compatible, 'or')} (best: {w.ARCHITECTURES[found.best]})"
        )
    if found.capacity:
        now.append(f"capacity is {found.capacity}")
    return f"{priors}, a verdict moves: {'; '.join(now)}."


def statements(found: Finding, unit: str) -> dict[str, Statement]:
    """One participant's verdicts under the keys architecture, influence and capacity, where there is one."""
    said = {}
    if found.architecture:
        said["architecture"] = architecture(found.architecture, unit)
        said["influence"] = influence(found.architecture)
    if found.capacity:
        said["capacity"] = capacity(found, found.capacity, unit)
    elif found.open_tasks:
        answer = "The capacity verdict is withheld, because it depends on the task."
        each = (f"{own.verdict} if the task was {own.task or 'exhaustive'}" for own in found.capacities)
        said["capacity"] = Statement(labels.WITHHELD, "open", answer, f"It would be {w.listing(each)}.")
    return said


def _tally(counts: Counter[str]) -> str:
    """Such as "limited for 8 of 9 participants and inconclusive for 1"."""
    total = counts.total()
    if len(counts) == 1:
        whom = (
            "the one participant"
            if total == 1
            else f"all {total} participants"
            if total > 2
            else "both participants"
        )
        return f"{next(iter(counts))} for {whom}"
    first, *others = (f"{label} for {n}" for label, n in counts.most_common())
    return w.listing([f"{first} of {total} participants", *others])


def _any_of(names: Sequence[str]) -> str:
    ordered = [name for name in w.ARCHITECTURES if name in names]
    return "all five" if len(names) == len(w.ARCHITECTURES) else w.architectures(ordered, "or")


def _group_architecture(
    people: list[ArchitectureFinding], group: GroupFinding | None, unit: str
) -> Statement:
    counts = Counter(labels.architecture(found).word for found in people)
    evidence = []
    if violated := sum(found.best is None for found in people):
        evidence.append(f"Selective influence is violated for {w.counted(violated, 'participant')}.")
    if group and group.mixed:
        evidence.append("The group is mixed: each architecture is ruled out for some participants.")
    open_sets = Counter(
        _any_of(found.compatible) for found in people if found.fits and len(found.compatible) > 1
    )
    if open_sets:
        still = "; ".join(
            f"{names} for {w.counted(n, 'participant')}" for names, n in open_sets.most_common(_LISTED_SETS)
        )
        others = ", among others" if len(open_sets) > _LISTED_SETS else ""
        evidence.append(f"Where it is inconclusive, the data allow {still}{others}.")
    if misfits := sum(not found.fits for found in people):
        evidence.append(f"None of the five accounts for the SIC of {w.counted(misfits, 'participant')}.")
    if group and group.mic:
        digits = w.time_digits(unit)
        evidence.append(
            f"Population MIC = {w.estimate(group.mic.mean, digits, unit)}; "
            f"a new participant's would lie in {w.interval(group.mic.new_participant, digits)}."
        )
    return Statement("Architecture", "clear", f"The architecture is {_tally(counts)}.", " ".join(evidence))


def _group_capacity(verdicts: list[str], group: GroupFinding | None) -> Statement:
    evidence = ""
    if group and group.capacity:
        evidence = (
            f"Population average C = {w.estimate(group.capacity.mean)}; "
            f"a new participant's would lie in {w.interval(group.capacity.new_participant)}."
        )
    return Statement("Capacity", "clear", f"Capacity is {_tally(Counter(verdicts))}.", evidence)


def condition(result: Result, name: str) -> list[Statement]:
    """What was found over the participants of one condition."""
    people = by_condition(result.findings.participants)[name]
    if result.posterior is None:
        return _classical(result, name)
    if len(people) == 1:
        own = statements(people[0], result.dataset.unit)
        return [
            replace(own[topic], label=topic.title()) for topic in ("architecture", "capacity") if topic in own
        ]
    group = next((group for group in result.findings.groups if group.condition == name), None)
    said = []
    if architectures := [found.architecture for found in people if found.architecture]:
        said.append(_group_architecture(architectures, group, result.dataset.unit))
    if capacities := [label.word for found in people if (label := labels.capacity(found))]:
        said.append(_group_capacity(capacities, group))
    return said


def contrast_digits(found: ConditionContrast, unit: str) -> int:
    return 2 if found.measure == "capacity" else w.time_digits(unit)


def contrast(found: ConditionContrast, unit: str) -> str:
    ratio = found.measure == "capacity"
    what = f"Capacity in {found.first} over that in" if ratio else f"The MIC in {found.first} minus that in"
    value = w.estimate(found.estimate, contrast_digits(found, unit), "" if ratio else unit)
    return (
        f"{what} {found.second} is {value} ({found.design} participants, n = {found.participants}); "
        f"the probability that it is greater in {found.first} is {w.probability(found.first_greater)}."
    )


def names(people: list[Finding]) -> str:
    return (
        w.listing(found.subject for found in people)
        if len(people) <= 10
        else w.counted(len(people), "participant")
    )


def shared_cautions(people: list[Finding]) -> list[str]:
    """What weakens the results, and whose."""
    return [
        sentence.format(names(named))
        for kinds, sentence in _CAUTIONS.items()
        if (named := [found for found in people if any(remark.kind in kinds for remark in found.cautions)])
    ]


def shared_notes(people: list[Finding]) -> list[str]:
    """What could not be computed, and for how many if not for all."""
    counts = Counter(note for found in people for note in remarks.said(found.omissions))
    return [
        note if n == len(people) else f"For {w.counted(n, 'participant')}: {note}"
        for note, n in counts.items()
    ]


def _classical(result: Result, name: str) -> list[Statement]:
    """From the classical tests alone, which is all there is before a fit or without one."""
    people, said = [own.verdict for own in result.classical.participants if own.condition == name], []
    if counts := Counter(found.word for found in map(labels.classical_architecture, people) if found):
        answer = f"By the classical tests, the architecture is {_tally(counts)}."
        said.append(Statement("Architecture", "clear", answer))
    if capacities := Counter(found.word for found in map(labels.classical_capacity, people) if found):
        said.append(
            Statement("Capacity", "clear", f"By the classical test, capacity is {_tally(capacities)}.")
        )
    return said


def summary(result: Result) -> list[str]:
    """The warnings, then each condition's findings."""
    lines = [f"Warning: {warning}" for warning in remarks.said(result.findings.cautions)]
    for name, people in by_condition(result.findings.participants).items():
        lines += [f"{name}: {statement.answer}" for statement in condition(result, name)]
        if warned := sum(bool(found.cautions) for found in people):
            lines.append(f"{name}: There are warnings for {w.counted(warned, 'participant')}.")
    return lines
