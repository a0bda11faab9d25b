"""One verdict on architecture from all the evidence, for a participant or for a group's average."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri, softmax

from sftlab.analysis.participant.verdicts.shape import POINTS, Hypothesis, Shape
from sftlab.analysis.records.findings import ArchitectureVerdict, Evidence, Source
from sftlab.core.architectures import (
    ARCHITECTURES,
    EXHAUSTIVE,
    FIRST_TERMINATING,
    PARALLEL,
    SERIAL,
    Architecture,
    Candidate,
)

RULED_OUT = 4
"""An architecture is ruled out when the best candidate has more than this many times its support."""

CLEAR = 0.99
"""The posterior probability at which a theorem counts as contradicted."""

MIXTURES: tuple[Hypothesis, ...] = (FIRST_TERMINATING, EXHAUSTIVE)
BLENDS: tuple[Hypothesis, ...] = tuple(product(SERIAL, PARALLEL))

LOG_ODDS = float(np.log(CLEAR / (1 - CLEAR)))
_NOT_POSITIVE: tuple[Architecture, ...] = ("serial_or", "parallel_and")
_APART = (*SERIAL, *PARALLEL)


class Conflict(NamedTuple):
    """The conflict contrast's posterior mean and SD. `scale` is the size that it would have if it were not
    zero, which is known only where the same saliences also act on the "yes" side."""

    mean: float
    sd: float
    scale: float | None


@dataclass(frozen=True)
class Clues:
    """`mic_positive` is None if the MIC says nothing. `needs_both` if one target will not do."""

    shape: Shape
    mic_positive: float | None
    needs_both: bool
    beats_miller: bool
    conflict: Conflict | None

    @classmethod
    def average(cls, people: Sequence["Clues"]) -> "Clues":
        """The task and Miller's bound count if they do for most."""
        shape, conflict = Shape.average([each.shape for each in people]), None
        if found := [each.conflict for each in people if each.conflict]:
            scales = [each.scale for each in found if each.scale is not None]
            conflict = Conflict(
                sum(each.mean for each in found),
                float(np.linalg.norm([each.sd for each in found])),
                sum(scales) if scales else None,
            )
        both, miller = np.mean([(each.needs_both, each.beats_miller) for each in people], axis=0) > 0.5
        return cls(shape, float(ndtr(shape.sds_from_zero[-1])), bool(both), bool(miller), conflict)


def _theorems(clues: Clues) -> Iterator[tuple[Source, Collection[Architecture]]]:
    """Each that the data clearly contradict, with the architectures that obey it."""
    if clues.needs_both:
        yield "task", FIRST_TERMINATING
    if clues.mic_positive is not None and clues.mic_positive > CLEAR:
        yield "mic_positive", (*SERIAL, "parallel_and")
    if clues.mic_positive is not None and clues.mic_positive < 1 - CLEAR:
        yield "mic_negative", (*SERIAL, "parallel_or", "coactive")
    sds, anywhere = clues.shape.sds_from_zero[:-1], -ndtri((1 - CLEAR) / len(POINTS))
    if sds.max() > anywhere:
        yield "sic_positive", _NOT_POSITIVE
    if sds.min() < -anywhere:
        yield "sic_negative", FIRST_TERMINATING
    if clues.beats_miller:
        yield "miller", _APART
    if clues.conflict and abs(z := clues.conflict.mean / clues.conflict.sd) > ndtri(CLEAR):
        # A race between the "no" channels and an exhaustive check are both parallel AND to the "yes" side.
        race = ("parallel_or",) if clues.conflict.scale is None else ()
        yield ("conflict_positive", _APART) if z > 0 else ("conflict_negative", ("coactive", *race))


def _conflict_support(conflict: Conflict | None) -> dict[Architecture, float]:
    """Its size is half-normal: negative if serial, positive if coactive, zero or negative if parallel."""
    if conflict is None or conflict.scale is None:
        return dict.fromkeys(ARCHITECTURES, 0.0)
    z, scale = conflict.mean / conflict.sd, max(conflict.scale, 0) / conflict.sd
    spread = np.hypot(1, scale)
    negative, positive = (
        np.log(2 / spread) - (z / spread) ** 2 / 2 + log_ndtr(np.array([-z, z]) * scale / spread)
    )
    parallel = np.logaddexp(-(z**2) / 2, negative) - np.log(2)
    logs = dict.fromkeys(SERIAL, negative) | dict.fromkeys(PARALLEL, parallel)
    logs["coactive"] = positive
    return {name: float(max(log - max(logs.values()), -LOG_ODDS)) for name, log in logs.items()}


def _near(support: dict[Hypothesis, float], every: bool) -> list[Hypothesis]:
    """The best first. A mixture, being so near its ends, has to be the best unless `every` is wanted."""
    ranked = sorted(support, key=lambda each: -support[each])
    near = [each for each in ranked if support[each] >= support[ranked[0]] - np.log(RULED_OUT)]
    return [each for each in near if len(each) == 1 or every or each == ranked[0]]


def _names(hypotheses: Sequence[Hypothesis]) -> list[Candidate]:
    return list(dict.fromkeys(each[0] if len(each) == 1 else "mixture" for each in hypotheses))


@dataclass(frozen=True)
class Weighed:
    """The verdict under one reading of the errors. `remaining` is empty if nothing fits."""

    clues: Clues
    support: dict[Hypothesis, float]
    remaining: list[Hypothesis]
    evidence: list[Evidence]


def weigh(clues: Clues, of_group: bool = False) -> Weighed:
    """A person's two mixtures share one architecture's prior weight. A group may blend any serial one
    with any parallel one, and each blend has to be ruled out like any other candidate.

    A contradicted theorem divides support by the odds of `CLEAR`. If the best candidate is still one that it
    rules out, the sources conflict, and none remains.
    """
    mixtures, prior = (BLENDS, 0) if of_group else (MIXTURES, -np.log(len(MIXTURES)))
    hypotheses: list[Hypothesis] = [*((name,) for name in ARCHITECTURES), *mixtures]
    shapes = {each: clues.shape.weigh(each, of_group) for each in hypotheses}
    alone = {each: log + prior * (len(each) > 1) for each, (log, _) in shapes.items()}
    by_shape = _near(alone, of_group)
    evidence = [Evidence(source="sic", leaves=_names(by_shape) if shapes[by_shape[0]][1] else [])]

    conflict = _conflict_support(clues.conflict)
    support = {each: log + np.mean([conflict[name] for name in each]) for each, log in alone.items()}
    if any(conflict.values()):
        left = _near({(name,): log for name, log in conflict.items()}, False)
        evidence.append(Evidence(source="conflict", leaves=_names(left)))
    excluded: set[Hypothesis] = set()
    for source, against in _theorems(clues):
        evidence.append(
            Evidence(source=source, leaves=[name for name in ARCHITECTURES if name not in against])
        )
        # One end that the task forbids would show as errors; any other law a mixture obeys if both ends do.
        out = {each for each in hypotheses if (any if source == "task" else all)(n in against for n in each)}
        excluded |= out
        support |= {each: support[each] - LOG_ODDS for each in out}

    near = _near(support, of_group)
    fits = near[0] not in excluded and shapes[near[0]][1]
    remaining = [each for each in near if fits and each not in excluded]
    if len(remaining) == 1 and len(by_shape) >= len(ARCHITECTURES):
        # Where the shape says nothing, a sign cannot tell an architecture from a mixture that has it too.
        remaining = [each for each in _near(support, True) if each not in excluded]
    return Weighed(clues, support, remaining, evidence)


def verdict(readings: Sequence[Weighed]) -> ArchitectureVerdict:
    """A candidate stays if it does under any reading that something fits."""
    kept = [each for each in readings if each.remaining] or list(readings)
    shares = np.mean([softmax(list(each.support.values())) for each in kept], axis=0)
    share = dict(zip(kept[0].support, shares.tolist(), strict=True))
    remaining = sorted({each for own in kept for each in own.remaining}, key=lambda each: -share[each])
    # A mixture comes first only when both of its ends are ruled out.
    remaining.sort(key=lambda each: len(each) > 1 and any((end,) in remaining for end in each))
    pure = np.mean([softmax([each.support[name,] for name in ARCHITECTURES]) for each in kept], axis=0)
    evidence = [
        Evidence(
            source=first.source,
            leaves=list(dict.fromkeys(name for each in same for name in each.leaves)),
        )
        for first in kept[0].evidence
        if len(same := [each for own in kept for each in own.evidence if each.source == first.source])
        == len(kept)
    ]
    compatible = _names(remaining)
    return ArchitectureVerdict(
        best=compatible[0] if compatible else None,
        compatible=compatible,
        weights=dict(zip(ARCHITECTURES, pure.tolist(), strict=True)),
        fits=bool(compatible),
        evidence=evidence,
    )
