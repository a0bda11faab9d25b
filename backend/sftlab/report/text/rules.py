"""The rules for capacity and for populations in the words of a methods section, made from their constants."""

from collections.abc import Iterator

from sftlab.analysis.group.verdicts import DIFFER, MINORITY
from sftlab.analysis.participant.verdicts import capacity
from sftlab.analysis.records.findings import GroupFinding
from sftlab.core.architectures import CANDIDATES
from sftlab.core.support import POINTS
from sftlab.report.text import notation as w

CORRELATION = (
    " The implied correlation is that of a Gaussian copula on the two single-target distributions under "
    "which unlimited channels would give the observed summary."
)


def capacity_rule(saliences: bool, near: str | None = None) -> str:
    """`near` is the interval that had to lie near 1, if it is not today's."""
    one = ", one salience's summary" * saliences
    near = near or f"{2 * capacity.CERTAINTY - 1:.0%} interval"
    return (
        "Capacity was summarised as the ratio of the coefficient's numerator and denominator, each summed "
        f"over {'matched saliences and ' * saliences}{capacity.SUMMARY_TIMES}. It was called limited or "
        "super if the posterior probability of its differing from 1 by more than a factor of "
        f"{capacity.MARGIN:g} was at least {capacity.CERTAINTY:g}; mixed if the summary{one} or the 95% "
        f"simultaneous band (over {capacity.LEAST_POINTS} neighbouring times of {POINTS}) passed that margin "
        f"in both directions; unlimited if the summary's {near} lay within a factor of "
        f"{capacity.EQUIVALENCE:g} of 1 and nothing passed the margin; and otherwise inconclusive."
    )


def populations(groups: list[GroupFinding], prior: str | None = None) -> Iterator[str]:
    """`prior` is that of the prevalences, if it is not today's."""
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
            f"{prior or f'Dirichlet(1/{len(CANDIDATES)})'} prior."
        )


GROUP_CAPACITY = (
    "A group's capacity was judged on the population mean, with the participants' margins. It was called "
    f"mixed if people differed (Cochran's Q, p < {w.share(1 - DIFFER)}) and there were two conclusive "
    f"verdicts among that of the mean and those that held for at least two participants and {MINORITY:.0%} "
    "of them."
)
