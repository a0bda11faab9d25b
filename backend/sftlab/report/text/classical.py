"""The classical tests in words."""

from sftlab.analysis.classical.records import ClassicalVerdict, ParticipantTests, Statistic
from sftlab.core.cells import MIN_TRIALS, label
from sftlab.report.text import notation as w

_TITLES = {
    "d_plus": "SIC maximum, D+",
    "d_minus": "SIC minimum, D−",
    "mic_anova": "MIC, by ANOVA",
    "mic_art": "MIC, by adjusted rank transform (ART)",
    "c_or": "OR capacity z",
    "c_and": "AND capacity z",
    "c_stst": "STST capacity z",
    "c_id": "Identification capacity z",
    "resilience": "Resilience z",
    "conflict_contrast": "Conflict contrast z",
}
_VARIANTS = {"weighted": "cells weighted equally", "unweighted": "trials pooled as they come"}


def title(statistic: Statistic) -> str:
    if statistic.pair:
        return f"{label(statistic.pair[0])} {statistic.test} than {label(statistic.pair[1])}"
    parts = (
        _TITLES[statistic.function or statistic.test],
        statistic.salience,
        statistic.distractor and f"{statistic.distractor} distractors",
        statistic.variant and _VARIANTS[statistic.variant],
    )
    return ", ".join(filter(None, parts))


def _on_architecture(verdict: ClassicalVerdict) -> str:
    if verdict.selective_influence is None:
        return f"The SIC and MIC tests need {MIN_TRIALS} correct responses in each of LL, LH, HL and HH."
    if verdict.selective_influence == "violated":
        return "The dominance tests contradict selective influence, so the SIC names no architecture."
    left = verdict.compatible
    names = ", ".join(w.ARCHITECTURES[name] for name in left)
    verb = "support" if verdict.selective_influence == "supported" else "neither establish nor contradict"
    if len(left) == len(w.ARCHITECTURES):
        outcome = "find no interaction, which rules out no architecture"
    elif left:
        outcome = f"leave only {names}" if len(left) == 1 else f"are inconclusive, leaving {names}"
    else:
        outcome = "fit none of the five architectures"
    return f"The dominance tests {verb} selective influence. The SIC and MIC tests {outcome}."


def _on_capacity(own: ParticipantTests) -> str:
    rule, verdict = own.rule, own.verdict.capacity
    if rule is None:
        return "With no stopping rule declared, no capacity test is singled out."
    if verdict is None:
        return (
            f"The {rule.upper()} capacity test needs matched cells with {MIN_TRIALS} correct responses each."
        )
    z = w.number(own.tests[Statistic.capacity(rule)].value)
    outcome = "no departure from unlimited" if verdict == "inconclusive" else verdict
    caution = ", which does not show that it is unlimited" if verdict == "inconclusive" else ""
    return f"The {rule.upper()} capacity test finds {outcome} capacity (z = {z}){caution}."


def reading(own: ParticipantTests) -> str:
    """What one participant's tests amount to."""
    return f"{_on_architecture(own.verdict)} {_on_capacity(own)}"
