"""The coordinates in which `stan/paper.stan` samples. They set its speed, and never the posterior."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sftlab.core.cells import Array
from sftlab.models.hazard.paper.observer import Observer

# A typical hazard's AR(1) process, what it says of alpha, and how far the hierarchy's SDs range.
_PHI = 0.75
_SIGMA = 0.8
_ALPHA = 2.3
_ALPHA_WEIGHT = 0.45
_SPREAD_SCALE = 1.0

_ITERATIONS = 40
_NUDGE = 1e-5
_SECOND_NUDGE = 1e-2

_COUPLED = 2.5
"""A participant's cells are whitened together if, apart, some variance would be wrong by this factor."""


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
    slopes: Array = np.eye(len(x))
    if observer.joint:
        nudged = observer.log_hazards((x + _NUDGE * slopes).reshape(-1, *shape))
        slopes = (nudged.reshape(len(x), -1) - every) / _NUDGE
    # Averaging over the uncertainty in x matters in bins with few responses, whose likelihood is skewed.
    every[: len(x)] += np.minimum(variance, 2) / 2
    expected = observer.exposure.ravel() * np.exp(every)
    return slopes @ (observer.count.ravel() - expected), (slopes * expected) @ slopes.T


@dataclass(frozen=True)
class _Approximation:
    """Near its `mode` (C, J), the log-likelihood is about `score` x - x' `information` x / 2.

    `information` has a block for each cell, (C, J, J), or a single one if the null couples them.
    `share` (C, J) is each cell's part of the responses expected in a bin, where a race bends the posterior.
    """

    mode: Array
    information: Array
    score: Array
    share: Array | None = None


def _observed_information(observer: Observer, x: Array, variance: Array) -> tuple[Array, Array | None]:
    """Under a false null it is far from the expected one. For a race it is taken along the bend."""
    steps = _SECOND_NUDGE * np.eye(len(x))
    gradients = np.array(
        [[_gradient(observer, x + sign * s, variance)[0] for s in steps] for sign in (-1, 1)]
    )
    information, share = (gradients[0] - gradients[1]) / (2 * _SECOND_NUDGE), None
    if observer.channels is not None and not observer.exhaustive:
        cells = len(observer.free)
        exposure = observer.exposure[:cells] + observer.channels.T @ observer.exposure[cells:] + 1e-12
        share = exposure * np.exp(x.reshape(cells, -1))
        share /= share.sum(axis=0)
        pull = np.tile(_gradient(observer, x, variance)[0].reshape(cells, -1).sum(axis=0), cells)
        same_bin = np.tile(np.eye(observer.bins), (cells, cells))
        information += pull * (np.diag(share.ravel()) - same_bin * np.outer(share, share))
    values, vectors = np.linalg.eigh((information + information.T) / 2)
    return vectors * values.clip(min=0) @ vectors.T, share


def _approximation(observer: Observer, process: Array) -> _Approximation:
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
    weight, mode = np.diag(information), x.reshape(cells, -1)
    if observer.joint:
        observed, share = _observed_information(observer, x, variance)
        ratios = np.linalg.eigvals(np.linalg.solve(np.diag(weight) + precision, observed + precision)).real
        if max(ratios.max(), 1 / ratios.min()) > _COUPLED:
            return _Approximation(mode, observed[None], (observed @ x + gradient)[None], share)
    blocks = weight.reshape(cells, 1, -1) * np.eye(observer.bins)
    return _Approximation(mode, blocks, (weight * x + gradient).reshape(cells, -1))


def _sigma_scale(weight: Array, score: Array) -> Array:
    """About the posterior SD of each cell's ln sigma, which is wide if noise alone explains its roughness."""
    known = np.maximum(weight, 1e-6)
    chi_square = np.diff(score / known) ** 2 / (1 / known[:, 1:] + 1 / known[:, :-1])
    return 1.1 / np.sqrt(weight.shape[1]) + 0.4 / np.maximum(chi_square.mean(axis=1), 1)


def _shapes(found: _Approximation, process: Array) -> tuple[Array, dict[str, Array]]:
    """One participant's shapes in blocks like those of the information, and what is known of each cell's."""
    cells, bins = found.mode.shape
    blocks, size = found.score.shape
    prior = np.kron(np.eye(size // bins), process)
    root = np.linalg.inv(np.linalg.cholesky(prior + found.information))
    roughness, rotation = np.linalg.eigh(root @ prior @ root.mT)
    shapes = root.mT @ rotation
    # At phi = 1 only a shape's steps count; `level_penalty` is the rest of its precision at the typical phi.
    step_penalty = (np.diff(shapes.reshape(blocks, -1, bins, size), axis=2) ** 2).sum(axis=(1, 2)) / 4
    weight = np.diagonal(found.information, axis1=1, axis2=2).reshape(cells, bins)
    known = {
        "weight": (1 - roughness).clip(min=0),
        "score": np.einsum("cj,cjk->ck", found.score, shapes),
        "level_penalty": (roughness - (1 + _PHI) ** 2 * step_penalty).clip(min=0) / (1 - _PHI) ** 2,
        "step_penalty": step_penalty,
        "bend_centre": found.mode,
        "bend_share": np.full_like(found.mode, 1 / cells) if found.share is None else found.share,
    }
    own_score = weight * found.mode if size > bins else found.score
    return shapes, {name: each.reshape(cells, bins) for name, each in known.items()} | {
        "sigma_scale": _sigma_scale(weight, own_score)
    }


def whitening(observers: Sequence[Observer]) -> dict[str, object]:
    """Stan's data on shapes of the log hazard that are independent under both likelihood and process."""
    from scipy import linalg, sparse

    bins = observers[0].bins
    process = _process_precision(bins)
    found = [_approximation(observer, process) for observer in observers]
    shapes, known = zip(*(_shapes(each, process) for each in found), strict=True)
    blocks = [block for own in shapes for block in own]
    cells = sum(map(len, blocks)) // bins
    # Stan's order has the cell running fastest.
    order = np.arange(cells * bins).reshape(cells, bins).T.ravel()
    matrix = sparse.block_diag(blocks, "csr")[order][:, order].sorted_indices()
    spans = [len(block) // bins for block in blocks]
    return {
        **{name: np.concatenate([own[name] for own in known]) for name in known[0]},
        "N": matrix.nnz,
        "shapes": matrix.data,
        "shape_column": matrix.indices + 1,
        "shape_start": matrix.indptr + 1,
        "coupled": int(max(spans) > 1),
        "blend": linalg.block_diag(*(np.full((span, span), 1 / span) for span in spans)),
        "bent": linalg.block_diag(*(np.full((len(f.mode), 1), float(f.share is not None)) for f in found)),
        "alpha_weight": np.full(cells, _ALPHA_WEIGHT),
        "alpha_score": np.full(cells, _ALPHA_WEIGHT * _ALPHA),
        "spread_scale": np.full(1 + len(observers), _SPREAD_SCALE),
    }
