"""Version 2 of the bundle, whose architectures were named by the SIC's shape and a table of theorems.

Its verdicts stay as they are. The passages of the Method that describe its rules become stored text.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

from sftlab.analysis.observed import Drawn, Fitted, Observed, Reading
from sftlab.analysis.options import Options
from sftlab.analysis.participant.verdicts.answers import classical
from sftlab.analysis.records.answers import Answers, changes
from sftlab.analysis.records.classical import ClassicalVerdict
from sftlab.analysis.records.findings import Finding
from sftlab.analysis.result import Observer, observed_for
from sftlab.core import drift, guessing
from sftlab.core.cells import Sample, estimable
from sftlab.core.guessing import Law
from sftlab.core.keys import Key
from sftlab.core.tasks import Task
from sftlab.data.dataset import Dataset
from sftlab.report.text import notation as w
from sftlab.report.text.architecture import any_of

Record = dict[str, Any]

_SOURCES = {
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
_FAULTS = {
    "errors": "errors were not read according to the task, which can bias capacity",
    "limits": "slow trials were cut off by a limit or deadline, which can rule out the true architecture",
    "sessions": "sessions were pooled, so practice can pass for limited or super capacity",
    "responses": "AND capacity may compare “yes” responses with “no” responses",
    "elimination": "an architecture was named because others were ruled out, and not because it fitted",
    "guesses": "guesses were not counted as the task asks, which can bias capacity and Miller's bound",
    "drift": "speed drifts within sessions, which can pass for limited or super capacity",
    "groups": "groups were taken to be equally variable, and people with a blank in the table were left out",
}
_GUESSING = 0.02
_REMEDIES = {"stronger_salience": "stronger_salience", "more_trials": "more_trials", "conjunction": "task"}

_INFLUENCE = (
    "Selective influence was judged on the four survivor orderings at the deciles of each pair of cells. It "
    "was violated if a cell that should be faster was slower by more than 3.2 posterior SDs, and then no "
    "architecture was named; it was supported if every ordering held somewhere by more than 2.5."
)
_FIRST_RULE = (
    "For each of five architectures, the SIC that it predicts from the participant's two main effects was "
    "compared with the posterior SIC at 11 RT quantiles. Support was the normal likelihood of the "
    "discrepancy, allowing for posterior uncertainty and for error in the prediction; serial OR's, whose "
    "flat prediction cannot follow noise, was multiplied by up to 2. With under 40 correct responses in a "
    "cell, log support was scaled down in proportion. An architecture was ruled out if the best one had more "
    "than 15 times its support, and none was ruled out if even the best had a squared "
    "Mahalanobis distance above 25 (allowing parallel channels to be correlated). The result was called "
    "inconclusive if more than one remained."
)
_SECOND_RULE = (
    "Five architectures, and a mixture of serial and parallel trials, each predict the SIC from the "
    "participant's two main effects. Each prediction was compared with the posterior SIC at 9 RT quantiles "
    "and in its area. Support was the normal likelihood of the discrepancy, allowing for posterior "
    "uncertainty and for error in the prediction, raised to the power n / (n + 40) for n trials a cell. A "
    "candidate was ruled out if the best one had more than 4 times its support, or if it implies a sign of "
    "{signs} that had a posterior probability under .01. {theorems}The mixture was listed only if it was the "
    "best supported. The result was called inconclusive if more than one candidate remained, if the best had "
    "a squared Mahalanobis distance above 20, or if these sources conflicted."
)
_SHARE = " The share of parallel trials was the one that predicts the MIC."
_NO_SIDE = (
    " In the conjunction task, support was multiplied by the likelihood of the conflict contrast of interior "
    "against exterior “no” items: negative if serial, positive if coactive, and zero or negative if "
    "parallel, with a half-normal size scaled to the salience effects on “yes” responses. The “no” side was "
    "called exhaustive if the item with no target was clearly slower than both exterior ones, and "
    "self-terminating if it was clearly faster and salience affected “no” less than “yes”."
)
_GROUP_RULE = (
    "A group's architecture was judged by the participants' rule, on their SICs and predictions averaged at "
    "matching quantiles, and was named only if every blend of a serial and a parallel architecture was ruled "
    "out. The group was called mixed if a split between two architectures explained the individuals 99 times "
    "as well as any single one, allowing for 5% of outliers, or 4 times as well if the average was a blend."
)


class WithBlankAlarms(Observed):
    """Only a blank display measured guessing, only for the race, and all of it whatever the task."""

    def false_alarms(self, task: Task | None, law: Law, horizon: float | None) -> Sample | None:
        if law != "race" or task == "exhaustive":
            return None
        cells = {cell: each for cell, each in self.cells.items() if max(cell) > 0 or not any(cell)}
        return guessing.false_alarms(cells, "detection" if task == "choice" else task, law, horizon)


class AsRecorded(WithBlankAlarms):
    """The first release knew no task and no limit, and drew each curve from the fit as it was."""

    @classmethod
    def of(cls, dataset: Dataset, options: Options, found: Finding) -> AsRecorded:
        return cls(dataset.groups[found.key], found.rule, errors=options.errors, seed=options.seed)

    @property
    def tasks(self) -> list[Task]:
        return []

    def readings(self, function: str = "survivor") -> list[Reading]:
        return [self.reading(None)]

    def _read(self, task: Task | None) -> Reading:
        return Reading(task, super()._read(None).treatments, estimable(self.cells))

    def drawn(self, reading: Reading, fitted: Fitted) -> Drawn:
        return Drawn(fitted)


OBSERVERS: dict[str, Observer] = {
    "1.0.0": AsRecorded.of,
    "1.1.0": partial(observed_for, kind=WithBlankAlarms),
}
"""By the release that made a result, so that its curves are those of its verdicts."""


def _first_errors(record: Record, dataset: Dataset) -> Iterator[str]:
    trials = dataset.trials
    if record["diagnostics"]:
        if not (trials["correct"] | trials["timeout"]).all():
            treated = (
                "left out of" if record["options"]["errors"] == "omit" else "treated as right-censored in"
            )
            yield f"Error trials were {treated} the Bayesian model."
        if trials["timeout"].any():
            yield "Timeouts were right-censored at the deadline."


def _second_rule(people: list[Record]) -> str:
    judged = [found["architecture"] for found in people]
    sources = {each["source"] for found in judged for each in found["evidence"]}
    no_side, raced = (
        any(found["no_side"] for found in judged),
        any(f["miller"] is not None and f["rule"] == "or" for f in people),
    )
    conflict = no_side or any(each.startswith("conflict") for each in sources)
    rule = _SECOND_RULE.format(
        signs=w.listing(["the SIC", "the MIC", *["the conflict contrast"] * conflict], "or"),
        theorems="A violation of Miller's bound in an OR task left only coactive processing. " * raced
        + "Accuracy in an AND task ruled out stopping at the first target. " * ("task" in sources),
    )
    return rule + _SHARE * any(found["parallel_share"] for found in judged) + _NO_SIDE * no_side


def _method(record: Record, dataset: Dataset) -> dict[str, str]:
    findings, first = record["findings"], record["findings"].get("literal")
    passages = {"treatments": " ".join(_first_errors(record, dataset)), "means": ""} if first else {}
    if people := [found for found in findings["participants"] if found["architecture"]]:
        passages["architecture"] = f"{_INFLUENCE} {_FIRST_RULE if first else _second_rule(people)}"
    if any(group.get("architecture") for group in findings["groups"]):
        passages["group architecture"] = _GROUP_RULE
    passages |= {"guesses in choice": "", "prevalence": "Dirichlet(1/2)"}
    if first:
        passages["unlimited"] = "95% interval"
    return passages


def _by_elimination(verdict: Record) -> bool:
    """Whether one architecture is named that the SIC's shape alone did not name."""
    evidence = verdict.get("evidence")
    return bool(
        evidence and len(verdict["compatible"]) == 1 and evidence[0]["leaves"] != verdict["compatible"]
    )


def _second_faults(record: Record, dataset: Dataset) -> Iterator[str]:
    """Those of the second release that can have changed what this result says."""
    if record["findings"].get("literal"):
        return
    people = [
        (found, dataset.with_slow[Key(found["subject"], found["condition"])])
        for found in record["findings"]["participants"]
    ]
    if any(
        sample.error.mean() > _GUESSING and (any(cell) or found["task"] in ("choice", "exhaustive"))
        for found, cells in people
        for cell, sample in cells.items()
        if max(cell) <= 0 and found["task"] != "conjunction" and found["capacity"]
    ):
        yield "guesses"
    departing = (
        cells for found, cells in people if (found["capacity"] or {}).get("verdict") in ("limited", "super")
    )
    if any(map(drift.estimate, departing)):
        yield "drift"
    if dataset.people.columns and any(
        model["effects"] or model["anova"] for model in record["study"]["models"]
    ):
        yield "groups"


def _why_none(verdict: Record) -> str:
    leaves = {each["source"]: each["leaves"] for each in verdict.get("evidence", ())}
    if not leaves.get("sic"):
        closest = max(verdict["weights"], key=verdict["weights"].get)
        return f"None of the five accounts for this SIC; the closest is {w.ARCHITECTURES[closest]}."
    against_task = "task" in leaves and set(leaves["sic"]).isdisjoint(leaves["task"])
    each = "; ".join(f"{_SOURCES[source]} allows {any_of(own)}" for source, own in leaves.items())
    why = "The data contradict the declared task" if against_task else "The sources of evidence conflict"
    return f"{why}: {each}."


def _convert(verdict: Record) -> None:
    if not verdict.get("fits", True):
        verdict["objections"] = [{"kind": "verbatim", "text": _why_none(verdict)}]
    verdict["evidence"] = [
        each | {"source": _SOURCES[each["source"]]} for each in verdict.get("evidence", ())
    ]
    verdict["remedies"] = [_REMEDIES[each] for each in verdict.get("remedies", ()) if each in _REMEDIES]
    verdict["stopping"] = (verdict.get("no_side") or {}).get("stopping")


def _refit(refit: Record, found: Record) -> Record:
    def answers(verdict: Record, capacity: Any) -> Answers:
        own = ClassicalVerdict.model_construct(
            selective_influence=verdict.get("selective_influence"),
            compatible=verdict.get("compatible", []),
            capacity=capacity,
        )
        return classical(own)

    before = answers(found["architecture"] or {}, (found["capacity"] or {}).get("verdict"))
    return {
        "choice": "wider_priors" if refit["prior_scale"] > 1 else "narrower_priors",
        "converged": refit["converged"],
        "changes": changes(before, answers(refit, refit["capacity"])) if refit["converged"] else {},
    }


def upgraded(record: Record, dataset: Dataset) -> Record:
    """The contents of today's `result.json`. A result that a rerun could mend gets a notice."""
    findings = record["findings"]
    findings["method"] = _method(record, dataset)
    verdicts = [
        own for each in (*findings["participants"], *findings["groups"]) if (own := each.get("architecture"))
    ]
    faults = [fault for each in findings["cautions"] for fault in each.get("faults", ())]
    findings["cautions"] = [each for each in findings["cautions"] if "faults" not in each]
    if (
        faults := faults
        + ["elimination"] * any(map(_by_elimination, verdicts))
        + list(_second_faults(record, dataset))
    ):
        text = (
            f"This result was made by sftlab {record['provenance']['versions']['sftlab']} and is shown as it "
            f"was. Rerun it before you report it: {'; '.join(map(_FAULTS.__getitem__, faults))}."
        )
        findings["cautions"].append({"kind": "superseded", "text": text})
    for verdict in verdicts:
        _convert(verdict)
    for found in findings["participants"]:
        found["refits"] = [_refit(each, found) for each in found["refits"]]
    return record
