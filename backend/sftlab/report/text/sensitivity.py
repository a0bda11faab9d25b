"""Whether the verdicts hold under other choices, in words."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from sftlab.analysis import sensitivity
from sftlab.analysis.records.answers import Answer, Answers, Question
from sftlab.analysis.records.findings import Choice, Finding, GroupFinding, Refit
from sftlab.analysis.result import Result
from sftlab.report.text import labels
from sftlab.report.text import notation as w

TITLE = "Does the answer hold?"

CHOICES: dict[Choice, str] = {
    "narrower_priors": "narrower priors",
    "wider_priors": "wider priors",
    "rt_limits": "usual RT limits",
    "other_sessions": "the other treatment of practice",
    "later_sessions": "leaving out the first session",
    "lba": "LBA channels",
    "wald": "Wald channels",
}


_TOPICS = {
    question: title if question == "miller" else title.lower() for question, title in labels.TITLES.items()
}


class Row(NamedTuple):
    """One verdict, and the choices that were tried on it."""

    owner: Finding | GroupFinding
    question: Question
    answer: Answer | None
    refits: dict[Choice, Refit]

    @property
    def changed_by(self) -> list[Choice]:
        return [choice for choice, refit in self.refits.items() if self.question in refit.changes]

    @property
    def whose(self) -> str:
        owner = self.owner
        if isinstance(owner, Finding):
            return owner.subject
        return w.subgroup(owner.subgroup) if owner.subgroup.factor else "The group"


def choice_words(choice: Choice, result: Result) -> str:
    if choice == "other_sessions":
        return f"{'no ' * (result.options.sessions == 'adjust')}adjustment for practice and drift"
    return CHOICES[choice]


def rows(result: Result) -> Iterator[Row]:
    """The groups' verdicts, then the participants'. Selective influence has a row only where it changes."""
    everyone: list[tuple[Finding | GroupFinding, Answers]] = [
        *((each, result.answers_of(each)) for each in result.findings.populations),
        *((each, result.answers[each.key]) for each in result.findings.participants),
    ]
    for owner, own in everyone:
        for question in labels.TITLES if owner.refits else ():
            tried = {
                each.choice: each
                for each in owner.refits
                if question == "architecture" or each.choice not in w.FAMILIES
            }
            row = Row(owner, question, own.get(question), tried)
            if row.changed_by or (row.answer and question != "influence"):
                yield row


def outcome(row: Row, choice: Choice) -> str | None:
    """None where the choice does not apply."""
    if not (refit := row.refits.get(choice)):
        return None
    if not refit.converged:
        return "not converged"
    if row.question not in refit.changes:
        return "holds"
    return labels.label(row.question, new).word if (new := refit.changes[row.question]) else "no verdict"


def _counts(found: list[Row], whose: str) -> str:
    held = sum(not row.changed_by for row in found)
    return f"all {len(found)} of {whose}" if held == len(found) else f"{held} of {len(found)} of {whose}"


def sentence(result: Result) -> str:
    """Empty if the check was not run."""
    if not (found := list(rows(result))):
        return ""
    kinds = {"the groups' verdicts": GroupFinding, "the participants' verdicts": Finding}
    counts = [
        _counts(own, whose)
        for whose, kind in kinds.items()
        if (own := [row for row in found if isinstance(row.owner, kind)])
    ]
    blamed = Counter(choice for row in found for choice in row.changed_by)
    causes = w.listing(f"{choice_words(choice, result)} ({n})" for choice, n in blamed.most_common())
    failed = any(not refit.converged for row in found for refit in row.refits.values())
    return (
        f"Under every other choice, {w.listing(counts)} held"
        + f"; the rest changed with {causes}" * bool(blamed)
        + ", though some refits did not converge" * failed
        + "."
    )


def of_participant(found: Finding) -> list[str]:
    return [
        f"With {CHOICES[refit.choice]}, the verdict on {_TOPICS[question]} is: "
        f"{labels.label(question, new).word if new else 'none'}."
        for refit in found.refits
        for question, new in refit.changes.items()
    ]


def method(result: Result) -> str:
    details: dict[Choice, str] = {
        **{choice: f"priors {scale:g} times as wide" for choice, scale in sensitivity.PRIOR_SCALES.items()},
        "rt_limits": f"RTs under {sensitivity.SHORTEST_MS} ms removed and those over "
        f"{sensitivity.LONGEST_SDS} SDs above their cell's mean censored",
    }
    tried = dict.fromkeys(refit.choice for found in result.findings.participants for refit in found.refits)
    if not tried:
        return ""
    listed = "; ".join(details.get(each) or choice_words(each, result) for each in tried)
    said = f"We repeated the analysis with each of these: {listed}."
    if tried.keys() & w.FAMILIES.keys():
        said += (
            " A channel family was tried on each named architecture, and counted only where it fitted the "
            "data."
        )
    if result.findings.rule:
        said += f" A change that one of {sensitivity.SEEDS} other seeds also made was not counted."
    return said
