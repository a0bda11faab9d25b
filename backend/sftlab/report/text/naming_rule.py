"""The process models, and the rule that names an architecture, in the words of a methods section."""

from collections.abc import Iterator, Sequence

from sftlab.analysis.records.architecture import NamingRule, ProcessVerdict
from sftlab.models.process.counts import COARSE
from sftlab.models.process.evidence import MIXED
from sftlab.models.process.registry import Accumulator
from sftlab.report.text import notation as w
from sftlab.report.text.references import cite

_CHANNELS = {
    "lba": f"pairs of linear ballistic accumulators {cite('brown2008', 'fific2010')}",
    "wald": "pairs of racing diffusions",
}


def _models(rule: NamingRule, further: bool, alone: bool) -> Iterator[str]:
    cells = "all their cells" if further else "the four cells with two targets"
    yield (
        "Serial, parallel and coactive process models, and mixtures of serial and parallel trials, were "
        f"fitted to each participant's responses and RTs in {cells}."
    )
    yield (
        f"An architecture was named if its posterior probability was at least {w.share(rule.named)}; "
        f"otherwise the most probable ones, up to {w.share(rule.kept)} in all, were called compatible."
    )
    yield (
        "None was named if selective influence was violated, if the best model did not fit (a G² with "
        f"p < {w.share(rule.misfit_level, 3)} that was above chance by {rule.misfit_per_trial:g} a trial), "
        f"or if at the {w.share(rule.clear)} level it was contradicted by the sign of the observed SIC or MIC"
        f"{', or the cells with two targets disagreed with the others' * further}."
    )
    yield (
        "A Box-Cox power of each channel's finishing time was normal. Every model allowed for errors, a base "
        f"time, lapses and guesses{', and for a change in speed between displays' * further}. Trials were "
        f"counted in up to {COARSE.edges + 1} bins, a cell counted as at most {rule.most_trials} trials, and "
        "the evidence was found by Laplace's approximation. A serial or parallel model had a prior weight "
        f"of 1, the coactive one {rule.coactive_prior:g}, and a mixture, with {MIXED[0]:.0%} to "
        f"{MIXED[1]:.0%} of parallel trials, {rule.mixture_prior:g}."
    )
    if further:
        yield (
            f"The cells with fewer than two targets could multiply the best model's odds by at most "
            f"{rule.other_cells:g}. Coactivity was told from parallel channels that interact only if the "
            f"double targets alone favoured it {rule.own_odds:g} to 1."
        )
    if alone:
        yield (
            "From four cells alone, coactivity was named only if its fitted SIC fell "
            f"{rule.least_dip:g} below zero."
        )


def of_participants(rule: NamingRule, people: Sequence[ProcessVerdict], accumulator: Accumulator) -> str:
    further = {any(each.source == "double_targets" for each in own.evidence) for own in people if own.weights}
    influence = (
        "Selective influence was judged on the four orderings of the observed survivor functions, at their "
        "deciles. It was violated if a cell that should be faster was slower by more than "
        f"{rule.reversal_sds:g} standard errors, and supported if every ordering held somewhere by more than "
        f"{rule.support_sds:g}."
    )
    said = [*_models(rule, True in further, False in further), influence]
    if accumulator in _CHANNELS:
        said.append(
            f"The same models were also fitted with {_CHANNELS[accumulator]} as channels, and compared by "
            f"their evidence and by DIC {cite('spiegelhalter2002')}."
        )
    return " ".join(said)


def of_groups(rule: NamingRule) -> str:
    return (
        "A group's architecture was judged on the product of its participants' likelihoods and prior "
        f"weights, with the weight of at most {rule.most_people} people, and allowing for "
        f"{rule.outliers:.0%} of outliers. It was named at a probability of {w.share(rule.group_named)}, "
        "unless a split in which it held for under "
        f"{rule.named:.0%} of people explained the data as much better. The group was called mixed if they "
        f"did "
        f"so at the {w.share(rule.clear)} level, and over {rule.outliers:.0%} of its people were themselves "
        "named as other architectures than the commonest."
    )
