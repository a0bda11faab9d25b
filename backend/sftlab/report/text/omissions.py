"""Why a curve is not drawn, or a participant is not in a figure."""

from collections.abc import Sequence

from sftlab.analysis.observed import Observed
from sftlab.analysis.participant.curves import empirical
from sftlab.analysis.result import Result
from sftlab.analysis.views.fpca import Fpca
from sftlab.core.cells import MIN_TRIALS
from sftlab.core.functionals import FUNCTIONALS


def no_classical_estimate(result: Result, functions: Sequence[str], source: str) -> str:
    """Why none of these functions has a curve from this source, if that is not for want of trials."""
    classical = result.posterior is None or source == "empirical"
    if not (classical and functions) or any(name in empirical.EMPIRICAL for name in functions):
        return ""
    remedy = "Choose the Bayesian estimate" if result.posterior else "Fit a Bayesian model"
    return (
        "a hazard or a density has no classical estimate, since the classical curves rise in steps and have "
        f"no slope. {remedy}, or look at the cumulative hazard"
    )


def some_of(labels: Sequence[str], most: int = 6) -> str:
    """Labels that may hold commas."""
    return "; ".join(labels[:most]) + f"; and {len(labels) - most} more" * (len(labels) > most)


def of_curves(observed: Observed) -> list[str]:
    absent, sentences = empirical.missing(observed), []
    if any(not each.outcome[0] for name, each in empirical.ASSESSMENTS.items() if name in absent):
        sentences.append(
            f"An assessment function of incorrect responses needs {MIN_TRIALS} errors with redundant "
            f"targets and {MIN_TRIALS // 2} with single ones; those that lack them are not drawn."
        )
    if titles := [FUNCTIONALS[name].title for name in absent if name in FUNCTIONALS]:
        sentences.append(f"The cells' RTs overlap too little for: {'; '.join(titles)}.")
    return sentences


def of_components(found: Fpca) -> list[str]:
    reasons = {
        "Left out, for too few trials to estimate this curve": found.without_curve,
        "Left out, for covering too little of the common times": found.too_short,
        "Extended parallel to the mean curve over more than a tenth of the times": found.extended,
    }
    conditions = {*found.scores["condition"], *(key.condition for keys in reasons.values() for key in keys)}
    name = "{} ({})" if len(conditions) > 1 else "{}"
    return [
        f"{reason}: {', '.join(name.format(*key) for key in keys)}."
        for reason, keys in reasons.items()
        if keys
    ]
