"""The coordinates in which `stan/paper.stan` samples. They set its speed, and never the posterior."""

from collections.abc import Sequence

import numpy as np

from sftlab.core.cells import Array
from sftlab.models.paper.observer import Observer

# A typical hazard's AR(1) process, what it says of alpha, and how far the hierarchy's SDs range.
_PHI = 0.75
_SIGMA = 0.8
_ALPHA = 2.3
_ALPHA_WEIGHT = 0.45
_SPREAD_SCALE = 1.0

_ITERATIONS = 40
_NUDGE = 1e-5


def _process_precision(bins: int) -> Array:
    """The precision (J, J) of the typical process with unit innovations and an unknown mean."""
    lag = np.abs(np.subtract.outer(np.arange(bins), np.arange(bins)))
    precision = np.linalg.inv(_PHI**lag / (1 - _PHI**2))
    total = precision.sum(axis=0)
    return precision - np.outer(total, total) / total.sum()


def _gradient(observer: Observer, x: Array, variance: Array) -> tuple[Array, Array]:
    """The gradient and Fisher information of the log-likelihood at the flattened free log hazards."""
    shape = (len(observer.free), observer.bins)
    every = observer.log_hazards(x.reshape(shape)).ravel()
    slopes = np.eye(len(x))
    if observer.joint:
        nudged = observer.log_hazards((x + _NUDGE * slopes).reshape(-1, *shape))
        slopes = (nudged.reshape(len(x), -1) - every) / _NUDGE
    # Averaging over the uncertainty in x matters in bins with few responses, whose likelihood is skewed.
    every[: len(x)] += np.minimum(variance, 2) / 2
    expected = observer.exposure.ravel() * np.exp(every)
    return slopes @ (observer.count.ravel() - expected), (slopes * expected) @ slopes.T


def _approximation(observer: Observer, process: Array) -> tuple[Array, Array]:
    """`weight` and `score` (C, J), such that the log-likelihood is about score x - weight x^2 / 2."""
    cells = len(observer.free)
    precision = np.kron(np.eye(cells), process / _SIGMA**2)
    count, exposure = observer.count[:cells], observer.exposure[:cells]
    overall = exposure.sum(axis=1, keepdims=True) / count.sum(axis=1, keepdims=True)
    x = np.log((count + 0.5) / (exposure + 0.5 * overall)).ravel()
    variance = np.zeros_like(x)
    for _ in range(_ITERATIONS):
        gradient, information = _gradient(observer, x, variance)
        covariance = np.linalg.inv(information + precision)
        step = covariance @ (gradient - precision @ x)
        x, variance = x + step.clip(-0.5, 0.5), np.diag(covariance)
        if np.abs(step).max() < 0.01:
            break
    gradient, information = _gradient(observer, x, variance)
    weight = np.diag(information)
    return weight.reshape(cells, -1), (weight * x + gradient).reshape(cells, -1)


def _sigma_scale(weight: Array, score: Array) -> Array:
    """About the posterior SD of each cell's ln sigma, which is wide if noise alone explains its roughness."""
    known = np.maximum(weight, 1e-6)
    chi_square = np.diff(score / known) ** 2 / (1 / known[:, 1:] + 1 / known[:, :-1])
    return 1.1 / np.sqrt(weight.shape[1]) + 0.4 / np.maximum(chi_square.mean(axis=1), 1)


def whitening(observers: Sequence[Observer]) -> dict[str, Array]:
    """Stan's data on shapes of the log hazard that are independent under both likelihood and process."""
    process = _process_precision(observers[0].bins)
    weight, score = map(np.concatenate, zip(*(_approximation(o, process) for o in observers), strict=True))
    root = np.linalg.inv(np.linalg.cholesky(process + weight[:, None] * np.eye(len(process))))
    roughness, rotation = np.linalg.eigh(root @ process @ root.mT)
    shapes = root.mT @ rotation
    # At phi = 1 only a shape's steps count; `level_penalty` is the rest of its precision at the typical phi.
    step_penalty = (np.diff(shapes, axis=1) ** 2).sum(axis=1) / 4
    return {
        "shapes": shapes.swapaxes(0, 1).ravel(),
        "weight": (1 - roughness).clip(min=0),
        "score": np.einsum("cj,cjk->ck", score, shapes),
        "level_penalty": (roughness - (1 + _PHI) ** 2 * step_penalty).clip(min=0) / (1 - _PHI) ** 2,
        "step_penalty": step_penalty,
        "alpha_weight": np.full(len(weight), _ALPHA_WEIGHT),
        "alpha_score": np.full(len(weight), _ALPHA_WEIGHT * _ALPHA),
        "sigma_scale": _sigma_scale(weight, score),
        "spread_scale": np.full(1 + len(observers), _SPREAD_SCALE),
    }
