"""How common each architecture is, from participants whose own architecture is uncertain."""

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from numpy.random import Generator
from scipy.special import expit, softmax

from sftlab.analysis.population.mixed_model import DRAWS, Fit
from sftlab.core.cells import Array

LOG_ODDS_SD = 1.5
"""Of the prior on the mean log odds, and on a level's or one SD of a covariate's departure from it."""

PARTICIPANT_LOG_SD = 0.7
"""Of the prior on the log of the participants' SD."""

MIN_EFFECTIVE = 100


_NODES, _MASSES = hermegauss(7)
_MASSES = _MASSES / _MASSES.sum()
_ROUNDS, _BATCH = 25, 250


def prevalence_draws(weights: Array, rng: Generator) -> Array:
    """Draws of the population's shares, from each participant's support, shape (participants, architectures).

    Gibbs sampling for a mixture, in many short chains at once. The Dirichlet prior has the weight of one
    person.
    """
    chains, steps, (_, count) = 50, 80, weights.shape
    shares = np.tile(weights.mean(axis=0), (chains, 1))
    kept = []
    for _ in range(steps):
        cumulative = np.cumsum(shares[:, None] * weights, axis=2)
        labels = (rng.random((*cumulative.shape[:2], 1)) * cumulative[..., -1:] > cumulative).sum(axis=2)
        gammas = rng.gamma(1 / count + (labels[..., None] == np.arange(count)).sum(axis=1))
        shares = gammas / gammas.sum(axis=1, keepdims=True)
        kept.append(shares)
    return np.concatenate(kept[steps // 2 :])


def usual_shares(weights: Array, prior_count: float = 0.5) -> Array:
    """The shares that explain everyone's support best, by EM, with a `prior_count` of people in each."""
    shares = np.full(weights.shape[1], 1 / weights.shape[1])
    for _ in range(50):
        counts = (weights * shares / (weights @ shares)[:, None]).sum(axis=0) + prior_count
        shares = counts / counts.sum()
    return shares


def against_the_rest(weights: Array) -> Array:
    """Each architecture's share of the support against the others, mixed as they are in the whole study."""
    shares = usual_shares(weights)
    others = ((weights @ shares)[:, None] - weights * shares).clip(min=0) / (1 - shares)
    return weights / (weights + others)


def share(log_odds: Array, sds: Array) -> Array:
    """In the population, averaged over the participants' random effect."""
    return expit(log_odds[..., None] + sds[..., None] * _NODES) @ _MASSES


def _log_likelihood(parameters: Array, support: Array, design: Array) -> Array:
    """The last parameter is the log SD of the random effect, which is integrated by quadrature."""
    against = np.exp(-np.tensordot(design, parameters[:, :-1].T, 1).clip(-30, 30), dtype=np.float32)
    own, total = support[..., None].astype(np.float32), 0.0
    nodes, masses = (_NODES, _MASSES) if support.shape[1] > 1 else ([0.0], [1.0])
    for node, mass in zip(nodes, masses, strict=True):
        odds = against * np.exp((node * np.exp(parameters[:, -1])).clip(-30, 30), dtype=np.float32)
        total = total + np.float32(mass) * (2 * (own + (1 - own) * odds) / (1 + odds)).prod(axis=1)
    return np.log(np.maximum(total, 1e-37)).sum(axis=0, dtype=float)


def _effective(log_weights: Array) -> float:
    return float(1 / (softmax(log_weights) ** 2).sum())


def fit(support: Array, design: Array, rng: Generator) -> Fit | None:
    """A logistic mixed model of having one architecture, from `support` (N, C) for it against the rest.

    A normal proposal is moved from the prior to the posterior in steps that importance sampling can follow.
    None if it does not get there.
    """
    support = np.nan_to_num(support, nan=0.5).clip(1e-4, 1 - 1e-4)
    prior = np.append(np.full(design.shape[2], LOG_ODDS_SD), PARTICIPANT_LOG_SD)
    mean, root, size = np.zeros(len(prior)), np.diag(prior), max(500, 60 * len(prior))
    arrived = False
    for _ in range(_ROUNDS):
        z = rng.standard_normal((size, len(prior)))
        drawn = mean + z @ root.T
        parts = (_log_likelihood(each, support, design) for each in np.array_split(drawn, 1 + size // _BATCH))
        log = np.concatenate(list(parts)) + ((z**2).sum(axis=1) - ((drawn / prior) ** 2).sum(axis=1)) / 2
        if arrived:
            kept = drawn[rng.choice(size, DRAWS, p=softmax(log))]
            sds = np.exp(kept[:, -1:]) * (support.shape[1] > 1)
            return Fit(kept[:, :-1], sds) if _effective(log) >= MIN_EFFECTIVE else None
        power = next((each for each in 0.7 ** np.arange(40) if _effective(each * log) > size / 4), 0)
        weights = softmax(power * log)
        mean, root = weights @ drawn, np.linalg.cholesky(1.2 * np.cov(drawn.T, aweights=weights + 1e-300))
        arrived = power == 1
        size *= 3 if arrived else 1
    return None
