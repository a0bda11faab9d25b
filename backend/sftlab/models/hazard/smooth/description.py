"""The smooth model in the words of a methods section, from the constants stored with a fit."""

import numpy as np

from sftlab.models.hazard.posterior import Posterior
from sftlab.models.hazard.smooth import basis


def describe(posterior: Posterior) -> str:
    constants = posterior.constants
    bins, terms = constants["basis"].shape
    trend = ", ".join(f"{sd:g}" for sd in constants["trend_sd"])
    population, participant, cell = constants["roughness_prior"]
    return (
        "Hazard functions were estimated with a smooth hierarchical extension of the piecewise-exponential "
        "model of Houpt et al. (2016, Section 6.2). Each cell's log hazard was that of a fitted shifted "
        "log-normal or gamma-like distribution with a broad contaminant component, plus a function of the "
        f"normal score of time under that distribution, on {bins} bins: a quadratic trend (normal priors "
        f"with SDs {trend}) and a squared-exponential Gaussian process (length scale "
        f"{basis.LENGTH_SCALE:g}, rank {terms - len(constants['trend_sd'])}). The log of the "
        f"process's SD varied normally over cells (SD {cell:g}) within participants and conditions (SD "
        f"{participant:g}) around a population value estimated by empirical Bayes (a process SD of "
        f"{np.exp(population):.2f}). Nothing else was pooled over participants. Tied RTs were spread evenly "
        "over the clock's resolution."
    )
