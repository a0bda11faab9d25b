"""The classical tests in words."""

from sftlab.analysis.records.classical import ClassicalVerdict, ParticipantTests, Statistic
from sftlab.core.cells import MIN_TRIALS
from sftlab.report.text import notation as w
from sftlab.report.text.names import UNNAMED, Names
from sftlab.report.text.remarks import FACTS

_TITLES = {
    "d_plus": "SIC maximum, D+",
    "d_minus": "SIC minimum, D−",
    "mic_anova": "MIC, by ANOVA",
    "mic_art": "MIC, by adjusted rank transform (ART)",
    "c_or": "OR capacity z",
    "c_and": "AND capacity z",
    "c_no": "“No” side capacity z",
    "c_stst": "STST capacity z",
    "c_id": "Identification capacity z",
    "resilience": "Resilience z",
    "conflict_contrast": "Conflict contrast z",
}
_VARIANTS = {
    "weighted": "cells weighted equally",
    "unweighted": "trials pooled as they come",
    "sft": "as in sft",
}


def title(statistic: Statistic, names: Names = UNNAMED) -> str:
    pair = statistic.pair
    parts = (
        w.capital(f"{names.cell(pair[0])} {statistic.test} than {names.cell(pair[1])}")
        if pair
        else _TITLES[statistic.function or statistic.test],
        names.labelled(statistic.salience),
        statistic.distractor and f"{statistic.distractor} distractors",
        statistic.variant and _VARIANTS[statistic.variant],
    )
    return ", ".join(filter(None, parts))


def on_architecture(verdict: ClassicalVerdict) -> str:
    if verdict.selective_influence is None:
        return f"The SIC and MIC tests need {MIN_TRIALS} correct responses at each pair of saliences."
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


def _at_chance(own: ParticipantTests) -> bool:
    return any(remark.kind == "at_chance" for each in own.results for remark in each.remarks)


def on_capacity(own: ParticipantTests) -> str:
    verdict, tests = own.verdict.capacity, own.tests
    if not own.capacities:
        return "With no stopping rule declared, no capacity test is singled out."
    if own.verdict.withheld:
        return "What the capacity test finds depends on the task, which was not declared."
    name = w.COEFFICIENTS[own.capacities[0]]
    if verdict is None:
        return f"The {name} capacity test needs matched cells with {MIN_TRIALS} correct responses each."
    outcome = "no departure from unlimited" if verdict == "inconclusive" else verdict
    caution = ", which does not show that it is unlimited" if verdict == "inconclusive" else ""
    if len(own.capacities) > 1:
        return f"Whichever the task was, the capacity test finds {outcome} capacity{caution}."
    z = w.number(tests[Statistic.z(own.capacities[0])].value)
    return f"The {name} capacity test finds {outcome} capacity (z = {z}){caution}."


def reading(own: ParticipantTests) -> str:
    """What one participant's tests amount to."""
    return FACTS["at_chance"] if _at_chance(own) else f"{on_architecture(own.verdict)} {on_capacity(own)}"
