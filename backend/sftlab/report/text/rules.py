"""The decision rules in the words of a methods section, made from their constants."""

from sftlab.analysis.verdicts import architecture, capacity
from sftlab.core.support import POINTS

CORRELATION = (
    " The implied correlation is that of a Gaussian copula on the two single-target distributions under "
    "which unlimited channels would give the observed summary."
)


def decision_rules(literal: bool) -> list[str]:
    """A paragraph each on selective influence, architecture and capacity."""
    near = "95% interval" if literal else f"{2 * capacity.CERTAINTY - 1:.0%} interval"
    return [
        "Curves and verdicts were computed from every second draw. "
        "Selective influence was judged on the four survivor orderings at the deciles of each pair of "
        "cells. It was violated if a cell that should be faster was slower by more than "
        f"{architecture.REVERSAL_SDS:g} posterior SDs, and then no architecture was named; it was supported "
        f"if every ordering held somewhere by more than {architecture.SUPPORT_SDS:g}.",
        "For each of five architectures, the SIC that it predicts from the participant's two main effects "
        f"was compared with the posterior SIC at {len(architecture.SIC_POINTS)} RT quantiles. Support was "
        "the normal likelihood of the discrepancy, allowing for posterior uncertainty and for error in the "
        f"prediction; serial OR's, whose flat prediction cannot follow noise, was multiplied by up to "
        f"{architecture.FLAT_ALLOWANCE}. With under {architecture.FEW_TRIALS} correct responses in a "
        "cell, log support was scaled down in proportion. "
        "An architecture was ruled out if the best one had more than "
        f"{architecture.RULED_OUT} times its support, and none was ruled out if even the best had a "
        f"squared Mahalanobis distance above {architecture.MISFIT} (allowing parallel channels to be "
        "correlated). The result was called inconclusive if more than one remained.",
        "Capacity was summarised as the ratio of the coefficient's numerator and denominator, each summed "
        f"over matched saliences and {capacity.SUMMARY_TIMES}. It was called limited or super if the "
        f"posterior probability of its differing from 1 by more than a factor of {capacity.MARGIN:g} was at "
        f"least {capacity.CERTAINTY:g}; mixed if the summary, one salience's summary or the 95% simultaneous "
        f"band (over {capacity.LEAST_POINTS} neighbouring times of {POINTS}) passed that margin in both "
        f"directions; unlimited if the summary's {near} lay within a factor of {capacity.EQUIVALENCE:g} of 1 "
        "and nothing passed the margin; and otherwise inconclusive.",
    ]


def group_description() -> str:
    return (
        "Participants' posterior summaries (log capacity and the MIC) were combined in a normal "
        "random-effects model with a flat prior on the mean and a half-Cauchy prior on the SD between "
        "participants, as were differences between conditions. The prevalence of architectures was estimated "
        "from each participant's support with a Dirichlet(1/2) prior."
    )
