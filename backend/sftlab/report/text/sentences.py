"""The findings in words, each with its evidence. What remains compatible comes before what is best."""

from collections import Counter
from dataclasses import replace

from sftlab.analysis.participant.verdicts.judge import FEW_TRIALS, LOW_ACCURACY
from sftlab.analysis.records.answers import Question
from sftlab.analysis.records.findings import (
    CapacityFinding,
    ConditionContrast,
    Finding,
    GroupFinding,
    by_condition,
)
from sftlab.analysis.result import Result
from sftlab.report.text import architecture, labels, remarks, subgroups
from sftlab.report.text import notation as w
from sftlab.report.text.labels import Statement, Tone
from sftlab.report.text.names import UNNAMED, Names

_CAUTIONS = {
    "own_fit_unconverged": "The fit did not converge for {}, so no verdict was given.",
    "at_chance": "Accuracy was not clearly above chance for {}, so no verdict was given.",
    "low_accuracy": f"Accuracy was under {LOW_ACCURACY:.0%} in some cell for {{}}.",
    "few_trials": f"Some cell had under {FEW_TRIALS} correct responses for {{}}.",
    "verbatim": "Further warnings stand beside the results of {}.",
    "errors_censored": "Errors were censored on request, which can bias the capacity of {}.",
    "confounded": "Cells that are compared came from different sessions for {}, so practice may account "
    "for the differences.",
}
_BY_DESIGN = {"no_sic_cells", "no_capacity_cells"}
_CAPACITY = {
    "limited": "Capacity is limited: responses are slower than independent parallel channels predict.",
    "super": "Capacity is super: responses are faster than independent parallel channels predict.",
    "unlimited": (
        "Capacity is unlimited: responses are about as fast as independent parallel channels predict."
    ),
    "mixed": "Capacity is mixed: limited at some times or saliences, and super at others.",
    "inconclusive": "Capacity is inconclusive: the data do not settle whether it differs from 1 by enough to "
    "matter.",
}


def departures(found: CapacityFinding, unit: str) -> list[str]:
    digits = w.in_ms(unit)
    return [
        f"{stretch.direction} 1 from {w.number(stretch.start, digits)} to {w.number(stretch.end, digits)} ms"
        for stretch in found.departures
    ]


def capacity(person: Finding, found: CapacityFinding, unit: str, names: Names = UNNAMED) -> Statement:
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
        sides = (f"{side} 1 for {names.labelled(cell)}" for cell, side in found.saliences.items())
        evidence += f" It is {w.listing(sides)}."
    if round(found.allowance, 2) != 1:
        evidence += (
            f" Drift in speed alone could give {w.number(found.allowance)}, and the verdict allows for that."
        )
    return Statement(found.verdict, tone, _CAPACITY[found.verdict], evidence.strip())


def statements(found: Finding, unit: str, names: Names = UNNAMED) -> dict[str, Statement]:
    """One participant's verdicts under the keys architecture, influence and capacity, where there is one."""
    said = {}
    if found.architecture:
        said["architecture"] = architecture.of_participant(found.architecture, unit, names)
        said["influence"] = architecture.influence(found.architecture, names)
    if found.capacity:
        said["capacity"] = capacity(found, found.capacity, unit, names)
    elif found.open_tasks:
        answer = "The capacity verdict is withheld, because it depends on the task."
        each = (
            f"{own.verdict} if the task was {own.task or 'exhaustive'} (C = {w.estimate(own.summary)})"
            for own in found.capacities
        )
        said["capacity"] = Statement(labels.WITHHELD, "open", answer, f"It would be {w.listing(each)}.")
    return said


def _capacity_factors(result: Result, condition: str) -> list[str]:
    """Those of the participant table on which capacity clearly depends."""
    people = result.dataset.people
    models = (
        each for each in result.study.models if each.measure == "capacity" and condition in each.conditions
    )
    found = {name for model in models for term in model.clear for name in term}
    return [name for name in (*people.factors, *people.covariates) if name in found]


def _group_capacity(
    verdicts: dict[str, str], group: GroupFinding | None, factors: list[str], named: bool
) -> Statement:
    counts = w.tally(verdicts.items(), named)
    said = [f"Capacity is {counts}."]
    if group and group.capacity_verdict:
        differ = (
            group.capacity_verdict == "mixed" and len(set(verdicts.values()) - {"mixed", "inconclusive"}) > 1
        )
        depends = (
            f"{' on average, but' * (group.capacity_verdict != 'mixed') or ', and'} it depends on "
            f"{w.listing(factors)}"
        )
        said = [
            "The group's capacity is "
            f"{group.capacity_verdict}{': people differ' * differ}{depends * bool(factors)}.",
            f"Taken one by one, it is {counts}.",
        ]
    if group and group.capacity:
        said.append(f"Population average C = {w.estimate(group.capacity.mean)}.")
        said += [f"Drift in speed alone could give {w.number(group.allowance)}."] * (
            round(group.allowance, 2) != 1
        )
    return Statement("Capacity", "clear", said[0], " ".join(said[1:]))


def condition(result: Result, name: str, named: bool = False) -> list[Statement]:
    """What was found over the participants of one condition, and if `named`, who showed what."""
    people = by_condition(result.findings.participants)[name]
    if result.posterior is None:
        return _classical(result, name, named)
    if len(people) == 1:
        own = statements(people[0], result.dataset.unit, Names.of(result.dataset))
        return [
            replace(own[topic], label=topic.title()) for topic in ("architecture", "capacity") if topic in own
        ]
    group = next((group for group in result.findings.groups if group.condition == name), None)
    levels, said = [each for each in result.findings.subgroups if each.condition == name], []
    if architectures := {found.subject: found.architecture for found in people if found.architecture}:
        overall = architecture.of_group(architectures, group, result.dataset.unit, named)
        said.append(subgroups.on_architecture(overall, levels, result.dataset.unit))
    if capacities := {
        found.subject: labels.label("capacity", answer).word
        for found in people
        if (found.capacity or found.open_tasks) and (answer := result.answers[found.key].get("capacity"))
    }:
        overall = _group_capacity(capacities, group, _capacity_factors(result, name), named)
        said.append(subgroups.on_capacity(overall, levels))
    return said


def lone_contrasts(result: Result) -> list[ConditionContrast]:
    """Those of a result that has no group model to speak for them."""
    return [] if result.study.models else result.findings.contrasts


def contrast_digits(found: ConditionContrast, unit: str) -> w.Digits:
    return 2 if found.measure == "capacity" else w.in_ms(unit)


def contrast(found: ConditionContrast, unit: str) -> str:
    ratio = found.measure == "capacity"
    what = f"Capacity in {found.first} over that in" if ratio else f"The MIC in {found.first} minus that in"
    value = w.estimate(found.estimate, contrast_digits(found, unit), "" if ratio else "ms")
    return (
        f"{what} {found.second} is {value} ({found.design} participants, n = {found.participants}); "
        f"the probability that it is greater in {found.first} is {w.probability(found.first_greater)}."
    )


def names(people: list[Finding]) -> str:
    """A name that is a number could be taken for a count."""
    if len(subjects := dict.fromkeys(found.subject for found in people)) > w.MAX_NAMED:
        return w.counted(len(subjects), "participant")
    listed = w.listing(subjects)
    return f"participant{'s' * (len(subjects) > 1)} {listed}" if listed[:1].isdigit() else listed


def some(people: list[Finding], total: int) -> str:
    """Such as "2 of 9 participants (S1 and S4)"."""
    if len(people) == total:
        return names(people) if total < 3 else f"all {total} participants"
    return f"{len(people)} of {total} participants" + f" ({w.listing(found.subject for found in people)})" * (
        len(people) <= w.MAX_NAMED
    )


def shared_cautions(people: list[Finding]) -> list[str]:
    """What weakens the results, and whose."""
    every, said = dict.fromkeys(found.condition for found in people), []
    for kind, sentence in _CAUTIONS.items():
        if named := [found for found in people if any(remark.kind == kind for remark in found.cautions)]:
            own = list(dict.fromkeys(found.condition for found in named))
            said.append(
                sentence.format(names(named) + f" in {w.conditions(own, every)}" * (len(own) < len(every)))
            )
    return said


def notes(people: list[Finding], words: Names = UNNAMED) -> dict[str, list[str]]:
    """A design that gives nobody an SIC, or nobody a capacity, is not told so if it gives the other."""
    kinds = [{remark.kind for remark in each.omissions} & _BY_DESIGN for each in people]
    silent = set.intersection(*kinds) if not any(each >= _BY_DESIGN for each in kinds) else set()
    return {
        each.subject: remarks.said((r for r in each.omissions if r.kind not in silent), words)
        for each in people
    }


def open_questions(people: list[Finding]) -> list[str]:
    """What only the lab can answer, and what keeps a verdict from being given."""
    own = (each for found in people for each in found.omissions if each.kind in ("which_task", "no_rule"))
    return list(dict.fromkeys(remarks.said(own)))


def shared_notes(people: list[Finding], words: Names = UNNAMED) -> list[str]:
    """What could not be computed, and for how many if not for all."""
    counts = Counter(note for own in notes(people, words).values() for note in own)
    return [
        note if n == len(people) else f"For {w.counted(n, 'participant')}: {note}"
        for note, n in counts.items()
    ]


def _classical(result: Result, name: str, named: bool) -> list[Statement]:
    """From the classical tests alone, which is all there is before a fit or without one."""
    sentences: dict[Question, str] = {
        "architecture": "By the classical tests, the architecture is {}.",
        "capacity": "By the classical test, capacity is {}.",
    }
    people, said = {key.subject: own for key, own in result.answers.items() if key.condition == name}, []
    for question, sentence in sentences.items():
        if words := [
            (subject, labels.label(question, own[question]).word)
            for subject, own in people.items()
            if question in own and own[question].verdict != "at_chance"
        ]:
            said.append(Statement(question.title(), "clear", sentence.format(w.tally(words, named))))
    return said


def summary(result: Result) -> list[str]:
    """The warnings, then each condition's findings."""
    lines = [f"Warning: {warning}" for warning in remarks.said(result.findings.cautions)]
    for name, people in by_condition(result.findings.participants).items():
        lines += [f"{name}: {statement.alone}" for statement in condition(result, name)]
        if warned := sum(bool(found.cautions) for found in people):
            lines.append(f"{name}: There are warnings for {w.counted(warned, 'participant')}.")
    return lines
