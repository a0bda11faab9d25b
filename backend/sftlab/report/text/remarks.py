"""Each remark as a sentence, and the findings with their remarks in words."""

from collections.abc import Iterable
from typing import assert_never

from sftlab.analysis import remarks as r
from sftlab.analysis.records.findings import Finding, Findings
from sftlab.analysis.result import Result
from sftlab.core.cells import MIN_TRIALS
from sftlab.core.tasks import Task
from sftlab.report.text import sampler
from sftlab.report.text.names import UNNAMED, Names
from sftlab.report.text.notation import CANDIDATES
from sftlab.wording import counted, listing, shortlist

FACTS: dict[r.Fact, str] = {
    "no_rule": "No stopping rule was given, so each capacity coefficient is shown and none is judged.",
    "no_capacity_cells": "There is no capacity coefficient: it needs a redundant-target cell and each of its "
    "targets alone at the same salience.",
    "no_stst_cells": "There is no capacity verdict: it needs a target alone and the same target among "
    "distractors.",
    "art_unreliable": "The ART test raises false alarms well above alpha when the cells differ in shape, as "
    "under serial processing, and more so with more trials. So it is not judged.",
    "no_variation": "RTs do not vary within the cells.",
    "no_overlap": "The cells' RTs do not overlap.",
    "at_quantiles": "To allow for guesses, the difference is tested at quantiles of the RTs.",
    "weighted": "The cells mix saliences in different shares, so they are weighted equally.",
    "unweighted_biased": "As the R package sft pools. The unequal shares bias it, so it has no p value.",
    "slightly_weighted": "Corrects for slightly different shares of saliences.",
    "too_few_participants": "A group test needs two or more participants who differ.",
    "group_weighted": "Uses each participant's z with cells weighted equally.",
    "nearest_times": "This architecture cannot give quite the times asked for, so the nearest ones were "
    "simulated.",
    "no_no_side_cells": "There is no capacity verdict: in a conjunction task it is that of the “no” "
    "responses, which needs trials with no target and trials with each target alone.",
    "own_fit_unconverged": "This participant's fit did not converge, so it gives no verdict and its curves "
    "must not be reported.",
    "taken_as_exhaustive": "No task was declared. Since every trial had a target and none a distractor, "
    "single targets were taken to call for the same response as double ones. If they called for “no”, "
    "declare a conjunction task.",
    "errors_censored": "Errors were censored on request. That suits only a choice task, and biases capacity "
    "in any other.",
    "sft_convention": "By the conventions of the R package sft, for comparing with published values. No "
    "verdict rests on it.",
    "sft_across_responses": "As the R package sft computes it, though its cells may call for different "
    "responses. No verdict rests on it.",
    "smallest_of_tasks": "No task was declared, so this is the smaller of its values in a detection and a "
    "choice task.",
    "if_exhaustive": "It applies only if single targets called for the same response as double ones.",
    "if_conjunction": "It applies only if single targets called for “no”.",
    "if_identification": "It applies only if each display had its own response. If so, declare an "
    "identification task.",
    "no_identification_cells": "There is no capacity verdict: in an identification task it needs trials "
    "with both targets, with each alone, and with neither.",
    "at_chance": "Accuracy is not clearly above chance, so there is no verdict.",
    "group_mic_cut": "Not tested, because a limit cuts off the MIC of some participants.",
    "means_cut": "The channels' interaction is not tested, because a limit takes over 1% of a cell and would "
    "produce one.",
    "sessions_pooled": "Sessions are pooled, because they do not all have every cell.",
    "switch_costs": "A cost of switching slows single targets more than redundant ones, so after a switch "
    "even a race can pass the bound. The split by modality has no such bias.",
    "too_few_complete": "There is no classical analysis: too few participants have every condition, or they "
    "do not vary within a level.",
    "own_coefficient": "Conditions with another stopping rule have another coefficient, and are modelled "
    "apart.",
    "prevalence_unsettled": "The model of prevalence did not settle, so it gives no effects. Try it with "
    "fewer columns in the participant table.",
}
_REASONS: dict[r.Reason, str] = {
    "no_value": "having no estimate",
    "not_in_table": "having no row or an empty cell in the participant table",
    "alone_in_level": "as the only one at their level of a factor",
    "incomplete": "for lacking a condition or cell",
    "neither": "having an estimate in neither condition",
}
_UNTESTED = {
    "untested_terms": "Not tested, as the participants are too few or too alike: {}.",
    "unadjusted_terms": "Another column of the table divides the participants in the same way, or they are "
    "too few to adjust for it, so the effect may be that column's: {}.",
    "untested_sessions": "Sessions that lack a cell are left out: {}.",
}
_ABOUT_CELLS = {
    "thin_cells": f"No curve is estimated for cells with under {MIN_TRIALS} correct responses: {{}}.",
    "partial_grid": "Pooled over {} only: the others complete no grid with them.",
    "not_computed": f"Not computed: fewer than {MIN_TRIALS} correct responses in {{}}.",
}
_QUESTIONS: dict[Task, str] = {
    "detection": "Was an error a missed target (detection), or the wrong one of two responses (choice)?",
    "conjunction": "On a trial with one target, did participants give the same response as with two "
    "(exhaustive), report which it was (identification), or say “no” (conjunction)?",
}
_OBJECTIONS = {
    "misfit": "No model fits the data; the nearest is {best}.",
    "against_mic": "The most probable model is {best}, but the MIC clearly has a sign that it does not "
    "predict.",
    "against_sic": "The most probable model is {best}, but the SIC clearly has a sign that it does not "
    "predict.",
    "no_dip": "The most probable model is {best}, but it fits with an SIC that is never negative, as a "
    "race's is.",
    "cells_disagree": "The cells with two targets are clearly for {best}, and the others clearly for "
    "{other}.",
}
_FITS = {
    "model": "The model",
    "refit": "The refit with priors {:g} times as wide",
    "comparison": "The comparison with the null model",
}


def _no_sic(remark: r.NoSic, names: Names) -> str:
    if remark.channels == 2:
        faults = {"lack": remark.cells, "have too few correct responses in": remark.thin}
        return (
            "There is no SIC or architecture verdict: they need two channels with both targets present at "
            "each pair of saliences, and these data "
            f"{' and '.join(f'{fault} {names.listed(cells)}' for fault, cells in faults.items() if cells)}."
        )
    pairs = ", or ".join(f"{first} and {second}" for first, second in remark.pairs)
    remedy = (
        f" Channels {pairs} have the four cells that they need. To get them, import only two of the "
        "channels, with a filter that keeps the trials on which the rest are absent."
    )
    return (
        "There is no SIC or architecture verdict: they are made for designs with two channels, and this one "
        f"has {remark.channels}.{remedy * bool(pairs)}"
    )


def sentence(remark: r.Remark, names: Names = UNNAMED) -> str:
    match remark:
        case r.Plain():
            return FACTS[remark.kind]
        case r.Verbatim() | r.Superseded():
            return remark.text
        case r.AboutCells():
            return _ABOUT_CELLS[remark.kind].format(names.listed(remark.cells))
        case r.NoSic():
            return _no_sic(remark, names)
        case r.LeftOut():
            where = f" of the tests of {listing(remark.columns)}" if remark.columns else ""
            whom = (
                ", ".join(remark.subjects)
                if all(remark.subjects)
                else counted(len(remark.subjects), "participant")
            )
            return f"Left out{where}, {_REASONS[remark.why]}: {whom}."
        case r.Untested():
            return _UNTESTED[remark.kind].format(shortlist(remark.names))
        case r.CutAt():
            return (
                f"This is the SIC's area up to the limit at {remark.limit:.4g}, not the MIC, so it is not "
                "tested."
            )
        case r.WhichTask():
            question = next(_QUESTIONS[task] for task in remark.tasks if task in _QUESTIONS)
            return (
                f"The capacity verdict is withheld, because it depends on the task. {question} Declare it "
                "and rerun."
            )
        case r.Confounded():
            blocks = "; ".join(names.listed(block) for block in remark.blocks)
            return (
                f"Sessions and cells are confounded: no session has cells from two of these sets ({blocks}). "
                f"Practice between them cannot be told from the {remark.topic} result."
            )
        case r.Objection():
            return _OBJECTIONS[remark.kind].format(
                best=CANDIDATES[remark.best], other=remark.other and CANDIDATES[remark.other]
            )
        case r.LowAccuracy():
            low = listing(
                f"{share:.0%} for {names.labelled(cell)}" for cell, share in remark.accuracy.items()
            )
            return f"Accuracy is low ({low}), so the result rests on reading the errors and timeouts rightly."
        case r.FewTrials():
            return (
                f"There are under {remark.least} correct responses for {names.listed(remark.cells)}, so the "
                "result leans on the model's assumptions."
            )
        case r.Without():
            return f"Without {', '.join(remark.subjects)}, for whom it could not be computed."
        case r.Unconverged():
            return sampler.failure(_FITS[remark.fit].format(remark.prior_scale), remark.diagnostics)
    assert_never(remark)


def said(remarks: Iterable[r.Remark], names: Names = UNNAMED) -> list[str]:
    return [sentence(remark, names) for remark in remarks]


class WordedFinding(Finding):
    """`warnings` are its cautions in words, and `notes` its omissions."""

    warnings: list[str]
    notes: list[str]


class WordedFindings(Findings):
    """The findings as users get them. `warnings` are the cautions in words."""

    participants: list[WordedFinding]  # type: ignore[assignment]
    warnings: list[str]


def worded(result: Result) -> WordedFindings:
    findings, names = result.findings, Names.of(result.dataset)
    people = [
        WordedFinding(**dict(found), warnings=said(found.cautions, names), notes=said(found.omissions, names))
        for found in findings.participants
    ]
    return WordedFindings(**dict(findings) | {"participants": people}, warnings=said(findings.cautions))
