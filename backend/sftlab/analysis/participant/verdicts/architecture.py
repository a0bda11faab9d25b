"""One participant's verdict on architecture: the posterior probability of the process models."""

from collections.abc import Iterator, Mapping

import numpy as np

from sftlab.analysis.observed import Observed
from sftlab.analysis.participant.processes import Comparison, by_architecture, modelled_cells, probabilities
from sftlab.analysis.participant.verdicts import influence
from sftlab.analysis.participant.verdicts.objections import objections
from sftlab.analysis.records.architecture import Evidence, NamingRule, ProcessVerdict, Remedy
from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.remarks import Plain
from sftlab.core import outcomes
from sftlab.core.architectures import Candidate, Stopping
from sftlab.core.cells import SIC_CELLS, estimable
from sftlab.models.process.registry import Accumulator

WEAK_EFFECT = 0.2
"""A salience manipulation is called weak if it never moves the survivor function by this much."""

_MOST_DRAWN = 3


def compatible(weights: Mapping[Candidate, float], named: float, kept: float) -> list[Candidate]:
    """The most probable first: one that is `named`, or as many as it takes to reach `kept`."""
    ranked = sorted(weights, key=lambda name: -weights[name])
    reached = np.cumsum([weights[name] for name in ranked])
    return ranked[: 1 if reached[0] >= named else max(2, 1 + int(np.searchsorted(reached, kept)))]


def _parallel_rival(found: Comparison) -> Candidate | None:
    """The parallel architecture that only the other cells tell from coactivity, if there is one.

    They cannot be trusted to: parallel channels that help each other, or that a distractor slows, look the
    same there.
    """
    if found.double_targets is None:
        return None
    parallel = (i for i, model in enumerate(found.models) if model.kind == "parallel")
    rival = max(parallel, key=lambda i: found.all_cells[i])
    lead = found.double_targets[found.best_of(kind="coactive")] - found.double_targets[rival]
    return found.models[rival].architecture if lead < np.log(found.rule.own_odds) else None


def _stopping(found: Comparison) -> Stopping | None:
    rules = np.array([model.stopping for model in found.models])
    return next(
        (each for each in rules if found.probabilities[rules == each].sum() >= found.rule.named), None
    )


def _remedies(found: Comparison, observed: Observed) -> Iterator[Remedy]:
    ll, lh, hl, hh = (outcomes.survivor(each, "omit") for each in found.counts.responded[: len(SIC_CELLS)])
    smaller = np.minimum(ll + lh - hl - hh, ll - lh + hl - hh).max() / 2
    yield "stronger_salience" if smaller < WEAK_EFFECT else "more_trials"
    if (
        not observed.task
        and observed.rule != "stst"
        and len(estimable(observed.cells)) > len(modelled_cells(observed))
    ):
        yield "task"


def _judged(verdict: ProcessVerdict, found: Comparison, observed: Observed) -> None:
    rule = found.rule
    verdict.weights = found.weights
    if found.double_targets is not None:
        alone = by_architecture(found.models, probabilities(found.models, found.double_targets, rule))
        verdict.evidence = [
            Evidence(source="double_targets", leaves=compatible(alone, rule.named, rule.kept))
        ]
    verdict.objections = list(objections(found))
    verdict.fits = not verdict.objections
    if not verdict.fits:
        return
    verdict.compatible = compatible(found.weights, rule.named, rule.kept)
    verdict.best, verdict.stopping = verdict.compatible[0], _stopping(found)
    verdict.at_odds = observed.rule == "and" and found.models[found.leading].first_terminating
    if verdict.named == "coactive" and (rival := _parallel_rival(found)):
        verdict.interplay = True
        verdict.compatible.append(rival)
    if not verdict.named:
        verdict.remedies = list(_remedies(found, observed))
    mixture = verdict.models[found.best_of(kind="mixture")]
    verdict.parallel_share = Estimate(
        **dict(zip(Estimate.model_fields, mixture.parameters["parallel_share"], strict=True))
    )


def compared(
    observed: Observed, rule: NamingRule, prior_scale: float = 1, near: ProcessVerdict | None = None
) -> tuple[ProcessVerdict | None, Comparison | None]:
    """The verdict and its fitted models. Both need the four double-target cells. Nothing here is random.

    The models start from those of a `near` verdict, which is on the same trials under other priors.
    """
    if not set(SIC_CELLS) <= set(observed.to_fit) or observed.at_chance:
        return None, None
    orderings = influence.orderings(observed, rule)
    verdict = ProcessVerdict(selective_influence=influence.overall(orderings), orderings=orderings)
    if not (found := Comparison.of(observed, "flexible", rule, prior_scale, near._modes if near else ())):
        return verdict.model_copy(update={"fits": False, "objections": [Plain(kind="no_variation")]}), None
    verdict.models, verdict._modes = found.records(per_second=1, seed=0), list(found.modes)
    if verdict.selective_influence != "violated":
        _judged(verdict, found, observed)
    return verdict, found


def judge_architecture(observed: Observed, rule: NamingRule, prior_scale: float = 1) -> ProcessVerdict | None:
    """With what its leading models predict."""
    verdict, found = compared(observed, rule, prior_scale)
    if verdict and found:
        drawn = [found.best_of(architecture=name) for name in verdict.compatible[:_MOST_DRAWN]] or [
            found.leading
        ]
        verdict.predictions = [found.prediction(place, observed) for place in drawn]
    return verdict


def under_family(
    observed: Observed, named: Candidate, accumulator: Accumulator, rule: NamingRule
) -> list[Candidate] | None:
    """What another family of channels leaves open; None if it does not fit the data.

    The full search is made only if a quick one does not name the same architecture.
    """
    for quickly in (True, False):
        found = Comparison.of(observed, accumulator, rule, quickly=quickly)
        if not found or not found.absolute_fit(found.leading)[-1]:
            return None
        if (leaves := compatible(found.weights, rule.named, rule.kept)) == [named]:
            break
    return leaves


def with_family(
    verdict: ProcessVerdict,
    observed: Observed,
    accumulator: Accumulator,
    rule: NamingRule,
    prior_scale: float,
    per_second: float,
) -> ProcessVerdict:
    """The same verdict, with the models of another family of channels beside it."""
    if not (found := Comparison.of(observed, accumulator, rule, prior_scale)):
        return verdict
    leaves = compatible(found.weights, rule.named, rule.kept)
    added = {
        "models": verdict.models + found.records(per_second, observed.seed),
        "predictions": [*verdict.predictions, found.prediction(found.leading, observed)],
        "evidence": [*verdict.evidence, Evidence(source=accumulator, leaves=leaves)],
    }
    return verdict.model_copy(update=added)
