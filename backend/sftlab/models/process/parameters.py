"""A fitted model's parameters as a modeller would report them, with their posterior quantiles."""

from functools import cache

import numpy as np
from scipy.special import expit

from sftlab.core.cells import Array
from sftlab.models.process.evidence import share_quantiles
from sftlab.models.process.family import Scale
from sftlab.models.process.fitting import Fit
from sftlab.models.process.likelihood import Likelihood

_NORMAL_DRAWS = 200


@cache
def _normal_scores(count: int) -> Array:
    """Fixed draws, (draws, count), whose mean and covariance are exactly those of a standard normal."""
    half = np.linalg.qr(np.random.default_rng(0).standard_normal((_NORMAL_DRAWS // 2, count)))[0]
    return np.vstack([half, -half]) * np.sqrt(len(half))


def reported(likelihood: Likelihood, points: Array, per_second: float) -> dict[str, Array]:
    """Each at every row of `points`. Times are in the input's unit, unless the family says otherwise."""
    counts, model, values = likelihood.counts, likelihood.model, likelihood.terms.values(points)
    double = int(likelihood.shown.double[0].argmax())
    own = {name: each[:, 0, double] for name, each in values.items()}
    found = {"parallel_share": own["parallel"]} if model.kind == "mixture" else {}
    found |= {"channel_1_first": expit(own["first"])} if model.has_order else {}
    found |= likelihood.family.parameters(
        model, likelihood.shown, values, Scale(counts.unit, counts.unit / per_second)
    )
    return found | {
        "base_time": counts.origin + counts.unit * own["base time"],
        "base_time_sd": counts.unit * np.exp(own["base spread"]),
        "stray_share": expit(own["stray"]),
    }


def quantiles(fit: Fit, draws: Array | None, shares: Array, per_second: float) -> dict[str, Array]:
    """Of each reported parameter: among `draws`, or without them in the normal approximation."""
    points = fit.point + _normal_scores(len(fit.point)) @ fit.root.T if draws is None else draws
    found = reported(fit.likelihood, points, per_second)
    table = dict(zip(found, np.quantile(list(found.values()), shares, axis=1, method="hazen").T, strict=True))
    if "parallel_share" in found and draws is None:
        table["parallel_share"] = share_quantiles(fit, shares)
    return table
