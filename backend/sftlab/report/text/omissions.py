"""Why a curve is not drawn, or a participant is not in a figure."""

from sftlab.analysis.curves import empirical
from sftlab.analysis.group.fpca import Fpca
from sftlab.analysis.observed import Observed
from sftlab.core.cells import MIN_TRIALS
from sftlab.core.functionals import FUNCTIONALS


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
