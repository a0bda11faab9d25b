"""One participant's architecture: the clues that their cells give, and the verdict on them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sftlab.analysis.observed import Fitted, Kept, Observed, Reading, once
from sftlab.analysis.participant.verdicts import bounds, influence, no_side, weighing
from sftlab.analysis.participant.verdicts.shape import Shape
from sftlab.analysis.participant.verdicts.share import parallel_share
from sftlab.analysis.participant.verdicts.weighing import CLEAR, MIXTURES, Clues, Weighed
from sftlab.analysis.records.findings import ArchitectureFinding, ArchitectureVerdict, Estimate, Remedy
from sftlab.core.architectures import FIRST_TERMINATING
from sftlab.core.cells import SIC_CELLS, Array, Cells, Sample
from sftlab.core.distribution import Distribution, Remembered
from sftlab.core.functionals import sic
from sftlab.core.outcomes import limit_of
from sftlab.core.support import quantile_times, trusted_range
from sftlab.core.terms import capacity_pools, no_side_conflict_pools

WEAK_EFFECT = 0.2
"""A salience manipulation is called weak if it never moves the survivor function by this much."""

_ACCURATE = 0.75
"""Halfway between always right and answering "yes" to half of the single targets, as serial OR would."""


def _grid(cells: Cells) -> Array:
    """Times that cover the four cells, densely where the responses are."""
    samples = [cells[cell] for cell in SIC_CELLS]
    start, end = trusted_range(samples)
    return np.union1d(
        quantile_times(samples, np.linspace(0.01, 0.99, 40)).clip(start, end), np.linspace(start, end, 40)
    )


def sic_draws(cells: Cells, posterior: Fitted) -> tuple[Array, Array]:
    """Times, and the SIC's draws at them."""
    t = _grid(cells)
    return t, sic(t, *(posterior[cell] for cell in SIC_CELLS))


def sic_extremes(curve: Array) -> tuple[Array, Array]:
    """D+ and D-, each of shape (draws,): the SIC's maximum and the size of its minimum."""
    return curve.max(axis=1).clip(min=0), (-curve.min(axis=1)).clip(min=0)


@dataclass(frozen=True)
class _Contrast:
    """The four cells under one reading, with their values on its `grid` computed once."""

    reading: Reading
    drawn: Fitted
    grid: Array
    four: list[Distribution]

    @classmethod
    def of(cls, observed: Observed, reading: Reading, fitted: Fitted) -> "_Contrast":
        def make() -> _Contrast:
            drawn = observed.drawn(reading, fitted).cells
            return cls(reading, drawn, _grid(reading.cells), [Remembered(drawn[cell]) for cell in SIC_CELLS])

        return once(fitted, ("sic", reading.task), make)

    @cached_property
    def limit(self) -> float:
        """Where the MIC stops, if a limit cuts a cell."""
        return min(limit_of(self.reading.cells[cell]) for cell in SIC_CELLS)

    @cached_property
    def mic(self) -> Array:
        """Draws of the area under the SIC."""
        t = self.grid if self.limit == np.inf else np.append(self.grid[self.grid < self.limit], self.limit)
        return np.asarray(np.trapezoid(sic(t, *self.four), t))


def _needs_both(observed: Observed) -> bool:
    """An accurate participant in an AND task did not stop at the first target."""
    if observed.rule != "and":
        return False
    singles = [sample for cell, sample in observed.cells.items() if min(cell) <= 0 < max(cell)]
    answered = Sample.join(singles or observed.cells.values())
    return bool(answered.error.mean() <= 1 - _ACCURATE)


def _clues(observed: Observed, fitted: Fitted, own: _Contrast, of_correct: float | None) -> Clues:
    """`of_correct` is P(MIC > 0) among correct responses. It counts as far as this reading agrees."""
    positive = None if of_correct is None else float(np.median([(own.mic > 0).mean(), of_correct, 0.5]))
    return Clues(
        Shape.of(own.reading.cells, own.drawn, own.grid, own.four),
        positive,
        _needs_both(observed),
        observed.rule == "or" and bounds.past_miller(observed, own.reading, fitted) > CLEAR,
        no_side.conflict(observed, own.reading, own.drawn),
    )


def _remedies(found: ArchitectureVerdict, observed: Observed, shape: Shape) -> Iterator[Remedy]:
    left = set(found.compatible)
    if len(left) < 2:
        return
    yield "stronger_salience" if shape.smaller_effect < WEAK_EFFECT else "more_trials"
    if observed.rule is None and left & set(FIRST_TERMINATING) and left - set(FIRST_TERMINATING):
        yield "task"
    if observed.rule == "or" and "coactive" in left and not capacity_pools(observed.to_fit):
        yield "single_targets"
    if "conjunction" in observed.tasks and not observed.task and no_side_conflict_pools(observed.to_fit):
        yield "conjunction"


def judge_architecture(observed: Observed, fitted: Fitted) -> tuple[ArchitectureFinding, list[Weighed]]:
    """The finding, and the evidence under each reading of the errors in which selective influence holds."""
    readings = observed.readings("sic")
    if observed.rule == "or" and not observed.task and not observed.is_errorless:
        readings = [*readings, *observed.readings("c_or")]
    fitted = Kept(fitted)
    contrasts = [_Contrast.of(observed, reading, fitted) for reading in readings]
    correct = _Contrast.of(observed, observed.reading(None), fitted)
    mic, limit = correct.mic, None if correct.limit == np.inf else correct.limit
    positive = float((mic > 0).mean()) if limit is None else None
    d_plus, d_minus = map(Estimate.of, sic_extremes(sic(contrasts[0].grid, *contrasts[0].four)))

    orderings = [influence.orderings(each.reading.cells, each.drawn) for each in contrasts]
    ordered = [i for i, each in enumerate(orderings) if influence.overall(each) != "violated"]
    clues = [_clues(observed, fitted, contrasts[i], positive) for i in ordered]
    weighed = list(map(weighing.weigh, clues))
    kept = [i for i, each in zip(ordered, weighed, strict=True) if each.remaining] or ordered or [0]
    shown = min(
        (orderings[i] for i in kept), key=lambda each: influence.WORST_FIRST.index(influence.overall(each))
    )
    verdict = weighing.verdict(weighed) if weighed else ArchitectureVerdict()
    found = ArchitectureFinding(
        **dict(verdict),
        selective_influence=influence.overall(shown),
        orderings=shown,
        mic=Estimate.of(mic),
        mic_positive=positive,
        mic_limit=limit,
        d_plus=d_plus,
        d_minus=d_minus,
        no_side=no_side.judge_no_side(observed, fitted),
        remedies=list(_remedies(verdict, observed, clues[0].shape)) if clues else [],
    )
    if limit is None:
        remaining = [each for own in weighed for each in own.remaining]
        sides = dict.fromkeys(side for each in remaining for side in MIXTURES if each[0] in side)
        found.parallel_share = parallel_share(list(sides), contrasts[kept[0]].grid, contrasts[kept[0]].four)
    return found, weighed
