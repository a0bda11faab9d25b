"""A fitted model's marginal likelihood, by Laplace's approximation.

Near the mode the likelihood is taken to be normal. So the evidence under a narrower prior follows from the
same fit in closed form (Bayesian model reduction; Friston & Penny, 2011).
"""

from itertools import product

import numpy as np
from scipy.special import log_ndtr, logsumexp, ndtr, ndtri

from sftlab.core.cells import Array
from sftlab.models.process.fitting import Fit

NEARLY_ABSENT = 0.2
"""The terms of an option have their prior SDs, or as probably this share of them."""

MIXED = (0.2, 0.8)
"""A mixture's share of parallel trials is uniform over this range.

Nearer to an end it would not be another architecture, but a way to mend a pure one's tails.
"""

_FAR = 30
"""A fall in log likelihood beyond which the normal approximation is checked."""


def _share(fit: Fit) -> tuple[float, float, float]:
    """The likelihood of a mixture's share as a normal's mean and SD, and its log integral over the prior."""
    terms = fit.likelihood.terms
    i = terms.names.index("parallel")
    posterior, prior = 1 / float((fit.root[i] ** 2).sum()), terms.sd[i] ** -2
    precision = max(posterior - prior, prior / 100)
    away, variance = (fit.point[i] - terms.mean[i]) * posterior / precision, 1 / precision + 1 / prior
    return terms.mean[i] + away, precision**-0.5, -0.5 * (away**2 / variance + np.log(2 * np.pi * variance))


def _log_mass(lower: float, upper: float) -> float:
    """Of a standard normal between these, accurate in either tail."""
    far, near = log_ndtr([lower, upper] if lower + upper < 0 else [-upper, -lower])
    return float(near + np.log(-np.expm1(far - near)))


def share_quantiles(fit: Fit, shares: Array) -> Array:
    """Of a mixture's share of parallel trials, under a prior that is flat from 0 to 1."""
    mean, sd, _ = _share(fit)
    side = 1 if mean > 0.5 else -1
    lower, upper = ndtr(side * (np.array([0, 1]) - mean) / sd)
    return np.nan_to_num(
        mean + side * sd * ndtri(lower + shares * (upper - lower)), neginf=1 if side > 0 else 0
    ).clip(0, 1)


def _overstated(fit: Fit, mean: float, sd: float) -> float:
    """By how much the normal overstates the likelihood's fall from a share outside `MIXED` to its edge.

    At 0 or 1 a bin can have next to no chance, which gives the likelihood a curvature that it soon loses.
    """
    edge, likelihood = np.clip(mean, *MIXED), fit.likelihood
    if (fall := ((mean - edge) / sd) ** 2 / 2) < _FAR:
        return 0
    there = np.where(np.array(likelihood.terms.names) == "parallel", edge, fit.point)
    at_mode, at_edge = likelihood.counts.log_likelihood(
        np.array([fit.chances, *likelihood.chances(there[None])])
    )
    return max(fall - max(at_mode - at_edge, _FAR), 0)


def log_evidence(fit: Fit) -> float:
    terms = fit.likelihood.terms
    options, eye = sorted(set(terms.options) - {""}), np.eye(len(terms.sd))
    choices = np.array([(*each, 1) for each in product((1, NEARLY_ABSENT), repeat=len(options))])
    widths = choices[:, [[*options, ""].index(each) for each in terms.options]]
    precisions = fit.information + (widths[:, None] ** -2.0 - 1) * eye
    pull = fit.information @ ((fit.point - terms.mean) / terms.sd) + fit.score
    lift = np.linalg.solve(precisions, pull[:, None])[..., 0] @ pull
    logs = (lift - lift[0] - np.linalg.slogdet(precisions)[1]) / 2 - np.log(widths).sum(axis=1)
    found = fit.height + fit.within_reach + logsumexp(logs) - np.log(len(logs))
    if fit.model.kind == "mixture":
        mean, sd, under_prior = _share(fit)
        found += _log_mass(*(np.array(MIXED) - mean) / sd) - np.log(np.ptp(MIXED)) - under_prior
        found += _overstated(fit, mean, sd)
    return float(found)
