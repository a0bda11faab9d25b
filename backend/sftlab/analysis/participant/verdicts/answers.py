"""The answers that a finding gives, for whatever compares or tabulates verdicts."""

from sftlab.analysis.participant.verdicts.bounds import LEVEL
from sftlab.analysis.records.answers import Answer, Answers, Question
from sftlab.analysis.records.architecture import ProcessVerdict
from sftlab.analysis.records.classical import ClassicalVerdict
from sftlab.analysis.records.findings import Finding, GroupFinding
from sftlab.analysis.records.study import RaceGroup


def _given(**answers: Answer | str | None) -> Answers:
    found: dict[Question, Answer | str | None] = answers  # type: ignore[assignment]
    return {name: Answer(verdict=own) if isinstance(own, str) else own for name, own in found.items() if own}


def on_architecture(found: ProcessVerdict) -> Answer:
    if found.selective_influence == "violated":
        return Answer(verdict="not_named")
    if found.interplay:
        return Answer(verdict="interplay", among=tuple(found.compatible))
    return Answer.leaving(found.compatible if found.fits else [])


def _on_miller(violated: bool, in_repeats: bool | None) -> str:
    return "not_shown" if not violated else "not_in_repeats" if in_repeats is False else "violated"


def classical(found: ClassicalVerdict) -> Answers:
    influence = found.selective_influence
    return _given(
        architecture="not_named"
        if influence == "violated"
        else influence and Answer.leaving(found.compatible),
        influence=influence,
        capacity="withheld" if found.withheld else found.capacity,
    )


def of_participant(found: Finding, tests: ClassicalVerdict | None = None) -> Answers:
    """The Bayesian verdicts, or those of the classical `tests` if they are given in their place."""
    if found.at_chance:
        return _given(architecture="at_chance", capacity="at_chance")
    again = None if found.miller_in_repeats is None else found.miller_in_repeats >= LEVEL
    miller = _given(miller=None if found.miller is None else _on_miller(found.miller >= LEVEL, again))
    if tests:
        return classical(tests) | miller
    if found.converged is False and not found.architecture:
        return _given(architecture="unconverged", capacity="unconverged")
    own, capacity = found.architecture, found.capacity.verdict if found.capacity else None
    architecture = _given(architecture=on_architecture(own), influence=own.selective_influence) if own else {}
    return architecture | _given(capacity="withheld" if found.open_tasks else capacity) | miller


def of_group(group: GroupFinding, race: RaceGroup | None = None, alpha: float = 0.05) -> Answers:
    found = _given(capacity=group.capacity_verdict)
    if own := group.architecture:
        found = _given(architecture="mixed" if group.mixed else Answer.leaving(own.compatible)) | found
    if race and race.least_p < alpha:
        again = race.repeats.is_violated(alpha) if race.repeats else None
        found |= _given(miller=_on_miller(race.is_violated(alpha), again))
    return found
