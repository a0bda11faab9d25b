"""Selective influence and architecture, from the posterior of the four redundant-target cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, softmax

from sftlab.analysis.observed import Fitted, Observed
from sftlab.analysis.verdicts.findings import ArchitectureFinding, Estimate, Influence, Ordering
from sftlab.core import signatures
from sftlab.core.architectures import ARCHITECTURES, Architecture
from sftlab.core.cells import ORDERINGS, SIC_CELLS, Array, Cell, Cells, label
from sftlab.core.distribution import Distribution
from sftlab.core.functionals import sic
from sftlab.core.outcomes import limit_of
from sftlab.core.support import quantile_times, trusted_range

REVERSAL_SDS = 3.2
"""Selective influence is violated if a cell that should be faster is slower by this many posterior SDs."""

SUPPORT_SDS = 2.5
"""It is supported if every cell that should be faster is so, somewhere, by this many."""

RULED_OUT = 15
"""An architecture is ruled out when the best one has more than this many times its support."""

FEW_TRIALS = 40
"""With fewer correct responses in a cell the fit leans on its centre, so log support shrinks in step."""

MISFIT = 25
"""No architecture fits when the best one's squared Mahalanobis distance from the SIC is above this."""

_INFLUENCES: tuple[Influence, ...] = ("violated", "not_contradicted", "supported")
_PARALLEL = ("parallel_or", "parallel_and")
_ORDERING_POINTS = np.linspace(0.1, 0.9, 9)
_SCORES = np.linspace(-2, 2, 11)
SIC_POINTS = ndtr(_SCORES)

BLENDS: dict[Architecture, tuple[tuple[float, float], tuple[float, float]]] = {
    "serial_or": ((0, 0.02), (0, 0.02)),
    "serial_and": ((0, 0.05), (0, 0.05)),
    "parallel_or": ((1.03, 0.1), (-0.15, 0.2)),
    "parallel_and": ((-0.03, 0.07), (1.02, 0.1)),
    "coactive": ((1.02, 0.1), (0.8, 0.22)),
}
"""The mean and SD of the multiples of the parallel OR and parallel AND curves in each architecture's SIC.

Serial AND adds them to its own curve. The SDs allow for base time and for dependence between channels.
Coactive systems have no exact law; diffusions and counters follow the race late and dip early.
"""

FLAT_ALLOWANCE = 2
"""The other predictions come from the same cells as the SIC and so follow some of its noise, which a flat
line cannot. Serial OR's support is multiplied by up to this to make up for it."""

_LOCAL_ERROR = 0.05
"""No prediction is exact: the error at each time, as a share of the gap between the two parallel curves."""

_POINT_ERROR = 0.8
"""Independent error at each time, in posterior SDs. It discounts the fine detail of a smooth fit."""

_COACTIVE_ERROR = 0.1
"""The coactive blend holds to first order, so it has a smooth error that grows with the gap squared."""


def _ordering(faster: Cell, slower: Cell, cells: Cells, posterior: Mapping[Cell, Distribution]) -> Ordering:
    t = quantile_times([cells[faster], cells[slower]], _ORDERING_POINTS)
    lead = posterior[slower].survivor(t) - posterior[faster].survivor(t)
    # The floor keeps a reversal of no practical size from counting, however many trials there are.
    sds = lead.mean(axis=0) / np.hypot(lead.std(axis=0), 0.005)
    verdict: Influence = (
        "violated"
        if sds.min() < -REVERSAL_SDS
        else "supported"
        if sds.max() > SUPPORT_SDS
        else "not_contradicted"
    )
    return Ordering(faster=label(faster), slower=label(slower), verdict=verdict)


def _weigh(misfit: Array, errors: Array, freedom: Array) -> tuple[float, float]:
    """The log support of a prediction, and the squared Mahalanobis distance of the SIC from it.

    The support is -1/2 of that distance, less an Occam penalty for the `freedom` (a covariance) in the
    prediction. `misfit` has shape (draws, T).
    """
    centre, noise = misfit.mean(axis=0), np.cov(misfit.T) + errors
    distance = centre @ np.linalg.solve(noise + freedom, centre)
    occam = np.linalg.slogdet(noise + freedom)[1] - np.linalg.slogdet(noise)[1]
    return -0.5 * (distance + occam), distance


def _evidence(t: Array, four: Sequence[Distribution], start: float, end: float) -> tuple[Array, bool]:
    """Each architecture's log support, and whether the best one fits."""
    observed, parallel = sic(t, *four), np.array(signatures.parallel(t, four))
    shapes = parallel.mean(axis=1)
    gap = shapes[0] - shapes[1]
    errors = np.diag((_LOCAL_ERROR * gap) ** 2 + _POINT_ERROR**2 * observed.var(axis=0) + 1e-8)
    smooth = np.exp(-((_SCORES[:, None] - _SCORES) ** 2))
    support, distance = np.empty((2, len(ARCHITECTURES)))
    for i, name in enumerate(ARCHITECTURES):
        mean, sd = np.array(BLENDS[name]).T
        freedom = (shapes.T * sd**2) @ shapes
        if name == "serial_and":
            misfit = signatures.serial_and_misfit(t, four, start, end)
        else:
            misfit = observed - np.tensordot(mean, parallel, 1)
        if name == "coactive":
            freedom += (_COACTIVE_ERROR * gap.max()) ** 2 * np.outer(gap, gap) * smooth
        support[i], distance[i] = _weigh(misfit, errors, freedom)
    # Without main effects all five predict the same, and none may be favoured.
    effects = np.clip((gap / (observed.std(axis=0) + 1e-4)).max(), 0, 1)
    support[ARCHITECTURES.index("serial_or")] += np.log(FLAT_ALLOWANCE) * effects**2

    best = ARCHITECTURES[support.argmax()]
    if distance[support.argmax()] <= MISFIT or best not in _PARALLEL:
        return support, bool(distance[support.argmax()] <= MISFIT)
    # Correlated parallel channels keep the SIC's sign and take it from the independent curve towards a limit.
    independent = parallel[_PARALLEL.index(best)]
    room = signatures.largest(t, four) * (1 if best == "parallel_or" else -1) - independent
    size = room.mean(axis=0) / 4
    _, nearest = _weigh(observed - independent - room / 2, errors, np.outer(size, size) * smooth)
    return support, bool(nearest <= MISFIT)


def sic_draws(cells: Cells, posterior: Mapping[Cell, Distribution]) -> tuple[Array, Array]:
    """Times that cover the four cells, densely where the responses are, and the SIC's draws at them."""
    samples = [cells[cell] for cell in SIC_CELLS]
    start, end = trusted_range(samples)
    t = np.union1d(
        quantile_times(samples, np.linspace(0.01, 0.99, 40)).clip(start, end), np.linspace(start, end, 40)
    )
    return t, sic(t, *(posterior[cell] for cell in SIC_CELLS))


def sic_extremes(curve: Array) -> tuple[Array, Array]:
    """D+ and D-, each of shape (draws,): the SIC's maximum and the size of its minimum."""
    return curve.max(axis=1).clip(min=0), (-curve.min(axis=1)).clip(min=0)


@dataclass(frozen=True)
class _Judged:
    """The architectures under one reading of the errors."""

    orderings: list[Ordering]
    influence: Influence
    weights: dict[Architecture, float]
    fits: bool

    @property
    def compatible(self) -> set[Architecture]:
        least = max(self.weights.values(), default=0) / RULED_OUT
        return {name for name, weight in self.weights.items() if not self.fits or weight >= least}


def _judge(cells: Cells, posterior: Mapping[Cell, Distribution]) -> _Judged:
    orderings = [_ordering(*pair, cells, posterior) for pair in ORDERINGS]
    influence = min((ordering.verdict for ordering in orderings), key=_INFLUENCES.index)
    if influence == "violated":
        return _Judged(orderings, influence, {}, True)
    samples = [cells[cell] for cell in SIC_CELLS]
    start, end = trusted_range(samples)
    if limits := [limit for sample in samples if (limit := limit_of(sample, 0)) < end]:
        # The convolution of serial AND looks ahead, where it must find the open tail and not an edge.
        end = max(end, 2 * max(limits) - start)
    points = quantile_times(samples, SIC_POINTS)
    support, fits = _evidence(points, [posterior[cell] for cell in SIC_CELLS], start, end)
    fewest = min(sample.correct.sum() for sample in samples)
    weights = softmax(support * min(1, fewest / FEW_TRIALS)).tolist()
    return _Judged(orderings, influence, dict(zip(ARCHITECTURES, weights, strict=True)), fits)


def _mic(cells: Cells, posterior: Mapping[Cell, Distribution]) -> tuple[Array, float | None]:
    """Draws of the area under the SIC, and the limit at which it stops, if one cuts a cell."""
    t, curve = sic_draws(cells, posterior)
    limit = min(limit_of(cells[cell]) for cell in SIC_CELLS)
    if limit == np.inf:
        return np.asarray(np.trapezoid(curve, t)), None
    t = np.append(t[t < limit], limit)
    return np.asarray(np.trapezoid(sic(t, *(posterior[cell] for cell in SIC_CELLS)), t)), limit


def judge_architecture(observed: Observed, fitted: Fitted) -> ArchitectureFinding:
    """With no task declared, an architecture stays if it does under any task whose reading of errors fits."""
    readings = observed.readings("sic")
    if observed.rule == "or" and not observed.task and not observed.is_errorless:
        readings = [*readings, *observed.readings("c_or")]
    drawn = [observed.drawn(reading, fitted).cells for reading in readings]
    every = [_judge(reading.cells, own) for reading, own in zip(readings, drawn, strict=True)]
    kept = [each for each in every if each.weights and each.fits] or [each for each in every if each.weights]
    weights = {name: float(np.mean([each.weights[name] for each in kept])) for name in ARCHITECTURES if kept}
    ranked = sorted(weights, key=lambda name: -weights[name])
    shown = min(kept or every, key=lambda each: _INFLUENCES.index(each.influence))
    correct = observed.reading(None)
    mic, limit = _mic(correct.cells, observed.drawn(correct, fitted).cells)
    d_plus, d_minus = map(Estimate.of, sic_extremes(sic_draws(readings[0].cells, drawn[0])[1]))
    return ArchitectureFinding(
        selective_influence=shown.influence,
        orderings=shown.orderings,
        best=ranked[0] if ranked else None,
        compatible=[name for name in ranked if any(name in each.compatible for each in kept)],
        weights=weights,
        fits=shown.fits,
        mic=Estimate.of(mic),
        mic_positive=float((mic > 0).mean()) if limit is None else None,
        mic_limit=limit,
        d_plus=d_plus,
        d_minus=d_minus,
    )
