"""Each remark as a sentence, and the findings with their remarks in words."""

from collections.abc import Iterable
from typing import assert_never

from sftlab.analysis import remarks as r
from sftlab.analysis.verdicts.findings import Finding, Findings
from sftlab.core.cells import MIN_TRIALS
from sftlab.models.stan.diagnostics import MAX_RHAT, MIN_ESS

FACTS: dict[r.Fact, str] = {
    "no_rule": "No stopping rule was given, so each capacity coefficient is shown and none is judged.",
    "no_capacity_cells": "There is no capacity coefficient: it needs a redundant-target cell and each of its "
    "targets alone at the same salience.",
    "no_stst_cells": "There is no capacity verdict: it needs a target alone and the same target among "
    "distractors.",
    "art_unreliable": "The ART test raises false alarms well above alpha when the cells differ in shape, as "
    "under serial processing, and more so with more trials. No verdict rests on it.",
    "no_variation": "RTs do not vary within the cells.",
    "no_overlap": "The cells' RTs do not overlap.",
    "weighted": "The cells mix saliences in different shares, so they are weighted equally.",
    "unweighted_biased": "As the R package sft pools. The unequal shares bias it, so it has no p value.",
    "slightly_weighted": "Corrects for slightly different shares of saliences.",
    "too_few_participants": "A group test needs two or more participants who differ.",
    "group_weighted": "Uses each participant's z with cells weighted equally.",
    "nearest_times": "This architecture cannot give quite the times asked for, so the nearest ones were "
    "simulated.",
}
_ABOUT_CELLS = {
    "thin_cells": f"No curve is estimated for cells with under {MIN_TRIALS} correct responses: {{}}.",
    "no_sic_cells": "There is no SIC or architecture verdict: they need two channels with both targets "
    "present at each pair of saliences, and these data lack {}.",
    "partial_grid": "Pooled over {} only: the others complete no grid with them.",
    "not_computed": f"Not computed: fewer than {MIN_TRIALS} correct responses in {{}}.",
}
_COUNTED = {
    "timeouts_at_deadline": "Timeouts ({}) enter at the deadline, so this is the SIC's area up to it.",
    "too_many_conditions": "Conditions are not contrasted, because there are more than {}.",
}
_FITS = {
    "model": "The model",
    "refit": "The refit with priors {:g} times as wide",
    "comparison": "The comparison with the null model",
}


def _unconverged(remark: r.Unconverged) -> str:
    fit = remark.diagnostics
    return (
        f"{_FITS[remark.fit].format(remark.prior_scale)} did not converge in {fit.attempts} attempts, so do "
        f"not report its results (R-hat {fit.max_rhat:.3f}, which should be at most {MAX_RHAT}; effective "
        f"sample size {fit.min_ess_bulk:.0f}, at least {MIN_ESS}; {fit.divergences} divergences, none). "
        "Look for cells with very few or identical RTs, or run it again with more draws."
    )


def sentence(remark: r.Remark) -> str:
    match remark:
        case r.Plain():
            return FACTS[remark.kind]
        case r.Verbatim():
            return remark.text
        case r.AboutCells():
            return _ABOUT_CELLS[remark.kind].format(", ".join(remark.cells))
        case r.Counted():
            return _COUNTED[remark.kind].format(remark.count)
        case r.LowAccuracy():
            low = ", ".join(f"{share:.0%} in {cell}" for cell, share in remark.accuracy.items())
            return (
                f"Accuracy is low ({low}), which weakens the {remark.topic} result: its predictions assume "
                "that nearly every response is correct and in time."
            )
        case r.FewTrials():
            return (
                f"The {remark.topic} result rests on under {remark.least} correct responses in "
                f"{', '.join(remark.cells)}, so it leans on the model's assumptions."
            )
        case r.Without():
            return f"Without {', '.join(remark.subjects)}, for whom it could not be computed."
        case r.Unconverged():
            return _unconverged(remark)
        case r.FromPilot():
            return (
                f"The effects are the pilot's medians over {remark.sets} sets of cells (conditions: "
                f"{', '.join(remark.conditions)})."
            )
    assert_never(remark)


def said(remarks: Iterable[r.Remark]) -> list[str]:
    return list(map(sentence, remarks))


class WordedFinding(Finding):
    """`warnings` are its cautions in words, and `notes` its omissions."""

    warnings: list[str]
    notes: list[str]


class WordedFindings(Findings):
    """The findings as users get them. `warnings` are the cautions in words."""

    participants: list[WordedFinding]  # type: ignore[assignment]
    warnings: list[str]


def worded(findings: Findings) -> WordedFindings:
    people = [
        WordedFinding(**dict(found), warnings=said(found.cautions), notes=said(found.omissions))
        for found in findings.participants
    ]
    return WordedFindings(**dict(findings) | {"participants": people}, warnings=said(findings.cautions))
