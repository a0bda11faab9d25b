"""The decision rules in the words of a methods section, made from their constants."""

from collections.abc import Iterator

from sftlab.analysis.group.verdicts import MINORITY, OUTLIERS
from sftlab.analysis.participant.verdicts import capacity, influence, shape
from sftlab.analysis.participant.verdicts.weighing import CLEAR, RULED_OUT
from sftlab.analysis.records.findings import Finding, GroupFinding
from sftlab.core.support import POINTS
from sftlab.report.text import notation as w

FIRST_RULED_OUT = 15
"""The factor of release 1.0.0, whose stored results are described by the rule that made them."""

_FIRST_RULE = (
    "For each of five architectures, the SIC that it predicts from the participant's two main effects was "
    "compared with the posterior SIC at 11 RT quantiles. Support was the normal likelihood of the "
    "discrepancy, allowing for posterior uncertainty and for error in the prediction; serial OR's, whose "
    "flat prediction cannot follow noise, was multiplied by up to 2. With under 40 correct responses in a "
    "cell, log support was scaled down in proportion. An architecture was ruled out if the best one had more "
    f"than {FIRST_RULED_OUT} times its support, and none was ruled out if even the best had a squared "
    "Mahalanobis distance above 25 (allowing parallel channels to be correlated). The result was called "
    "inconclusive if more than one remained."
)

CORRELATION = (
    " The implied correlation is that of a Gaussian copula on the two single-target distributions under "
    "which unlimited channels would give the observed summary."
)

INFLUENCE = (
    "Selective influence was judged on the four survivor orderings at the deciles of each pair of "
    "cells. It was violated if a cell that should be faster was slower by more than "
    f"{influence.REVERSAL_SDS:g} posterior SDs, and then no architecture was named; it was supported "
    f"if every ordering held somewhere by more than {influence.SUPPORT_SDS:g}."
)

_NO_SIDE = (
    " In the conjunction task, support was multiplied by the likelihood of the conflict contrast of interior "
    "against exterior “no” items: negative if serial, positive if coactive, and zero or negative if "
    "parallel, with a half-normal size scaled to the salience effects on “yes” responses. The “no” side was "
    "called exhaustive if the item with no target was clearly slower than both exterior ones, and "
    "self-terminating if it was clearly faster and salience affected “no” less than “yes”."
)


def _theorems(people: list[Finding]) -> Iterator[str]:
    if any(found.miller is not None and found.rule == "or" for found in people):
        yield "A violation of Miller's bound in an OR task left only coactive processing. "
    if any(each.source == "task" for own in people if own.architecture for each in own.architecture.evidence):
        yield "Accuracy in an AND task ruled out stopping at the first target. "


def architecture(people: list[Finding], literal: bool) -> str:
    if literal:
        return _FIRST_RULE
    judged = [found.architecture for found in people if found.architecture]
    conflict = any(
        found.no_side or any(each.source.startswith("conflict") for each in found.evidence)
        for found in judged
    )
    signs = w.listing(["the SIC", "the MIC", *["the conflict contrast"] * conflict], "or")
    return (
        (
            "Five architectures, and a mixture of serial and parallel trials, each predict the SIC from the "
            "participant's two main effects. Each prediction was compared with the posterior SIC at "
            f"{len(shape.POINTS)} RT quantiles and in its area. Support was the normal likelihood of the "
            "discrepancy, allowing for posterior uncertainty and for error in the prediction, raised to the "
            f"power n / (n + {shape.FEW_TRIALS}) for n trials a cell. A candidate was ruled out if the best "
            f"one had more than {RULED_OUT:g} times its support, or if it implies a sign of {signs} that had "
            f"a posterior probability under {w.share(1 - CLEAR)}. {''.join(_theorems(people))}"
            "The mixture was listed only if it was the best supported. The result "
            "was called inconclusive if more than one candidate remained, if the best had a squared "
            f"Mahalanobis distance above {shape.MISFIT}, or if these sources conflicted."
        )
        + " The share of parallel trials was the one that predicts the MIC."
        * any(found.parallel_share for found in judged)
        + _NO_SIDE * any(found.no_side for found in judged)
    )


def capacity_rule(literal: bool, saliences: bool) -> str:
    one = ", one salience's summary" * saliences
    near = "95% interval" if literal else f"{2 * capacity.CERTAINTY - 1:.0%} interval"
    return (
        "Capacity was summarised as the ratio of the coefficient's numerator and denominator, each summed "
        f"over {'matched saliences and ' * saliences}{capacity.SUMMARY_TIMES}. It was called limited or "
        "super if the posterior probability of its differing from 1 by more than a factor of "
        f"{capacity.MARGIN:g} was at least {capacity.CERTAINTY:g}; mixed if the summary{one} or the 95% "
        f"simultaneous band (over {capacity.LEAST_POINTS} neighbouring times of {POINTS}) passed that margin "
        f"in both directions; unlimited if the summary's {near} lay within a factor of "
        f"{capacity.EQUIVALENCE:g} of 1 and nothing passed the margin; and otherwise inconclusive."
    )


def populations(groups: list[GroupFinding]) -> Iterator[str]:
    measures = ["log capacity"] * any(each.capacity for each in groups)
    if measures := measures + ["the MIC"] * any(each.mic for each in groups):
        yield (
            f"Participants' posterior summaries of {w.listing(measures)} were combined in a normal "
            "random-effects model with a flat prior on the mean and a half-Cauchy prior on the SD between "
            "participants."
        )
    if any(each.prevalence for each in groups):
        yield (
            "The prevalence of architectures was estimated from each participant's support with a "
            "Dirichlet(1/2) prior."
        )


GROUP_ARCHITECTURE = (
    "A group's architecture was judged by the participants' rule, on their SICs and predictions averaged at "
    "matching quantiles, and was named only if every blend of a serial and a parallel architecture was ruled "
    "out. The group was called mixed if a split between two architectures explained the individuals "
    f"{CLEAR / (1 - CLEAR):.0f} times as well as any single one, allowing for {OUTLIERS:.0%} of outliers, or "
    f"{RULED_OUT:g} times as well if the average was a blend."
)

GROUP_CAPACITY = (
    "A group's capacity was judged on the population mean, with the participants' margins. It was called "
    f"mixed if people differed (Cochran's Q, p < {w.share(1 - CLEAR)}) and there were two conclusive "
    f"verdicts among that of the mean and those that held for at least two participants and {MINORITY:.0%} "
    "of them."
)
