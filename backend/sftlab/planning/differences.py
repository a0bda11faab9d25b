"""A measure in two conditions or groups of a pilot, and in new people like theirs."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from sftlab.analysis.group import measures
from sftlab.core.cells import Array
from sftlab.planning.pilots import Pilot
from sftlab.planning.plans import Question
from sftlab.planning.traits import WORLDS, Trait
from sftlab.planning.worlds import Measured

Values = dict[str, tuple[float, float, float]]
"""Each participant's estimate, its error, and their trials."""


def _values(pilot: Pilot) -> dict[tuple[Question, str], Values]:
    """Capacity goes by its coefficient, since those of different stopping rules are not compared."""
    findings, trials = (
        [each.finding for each in pilot.members],
        {m.finding.subject: m.trials for m in pilot.members},
    )

    def of(measure: measures.Measure, scale: float = 1) -> Values:
        return {
            key.subject: (scale * v, scale * e, trials[key.subject]) for key, (v, e) in measure.values.items()
        }

    functions = dict.fromkeys(own.function for each in findings if (own := each.cautious_capacity))
    found: dict[tuple[Question, str], Values] = {
        ("capacity_effect", name): of(each)
        for name, each in zip(functions, measures.capacity(findings), strict=True)
    }
    return found | {
        ("mic_effect", ""): of(measures.mic(findings), 1000),
        ("race_effect", ""): of(next(measures.race(pilot.racers))),
    }


def is_within(first: Pilot, second: Pilot) -> bool:
    """Whether most of the smaller one's people are in both."""
    own, other = ({each.finding.subject for each in pilot.members} for pilot in (first, second))
    return 2 * len(own & other) > min(len(own), len(other))


def _trait(values: Array, rng: Generator) -> Trait:
    return Trait.of(values[:, 0], values[:, 1], values[:, 2], rng)


@dataclass(frozen=True)
class Pair:
    """If the same people give both, `gap` is the first less the second, which need not vary as they do."""

    first: Trait
    second: Trait
    gap: Trait | None

    @classmethod
    def of(cls, first: Values, second: Values, within: bool, rng: Generator) -> Pair | None:
        if within:
            shared = [name for name in first if name in second]
            first, second = ({name: each[name] for name in shared} for each in (first, second))
        if not first or not second:
            return None
        own, other = (np.array(list(each.values())) for each in (first, second))
        if not within:
            return cls(_trait(own, rng), _trait(other, rng), None)
        gap = Trait.of(own[:, 0] - other[:, 0], np.hypot(own[:, 1], other[:, 1]), own[:, 2], rng)
        return cls(_trait(own, rng), _trait(other, rng), gap)

    @classmethod
    def shifted(cls, trait: Trait) -> Pair:
        """The same people twice, whose difference is the same for all."""
        return cls(trait, trait, replace(trait, means=np.zeros(WORLDS), sds=np.zeros(WORLDS)))

    @property
    def effects(self) -> Array:
        """In each population."""
        return self.gap.means if self.gap else self.first.means - self.second.means

    def around(self, first: float | None, second: float | None) -> Pair:
        """With these means in place of the pilot's."""
        if first is None and second is None:
            return self
        own, other = (
            each if mean is None else each.around(mean)
            for each, mean in ((self.first, first), (self.second, second))
        )
        return Pair(own, other, self.gap and replace(self.gap, means=own.means - other.means))

    def observed(self, world: int, size: int, trials: int, rng: Generator) -> tuple[Measured, Measured]:
        like = self.first.people(size, rng)
        others = like if self.gap else self.second.people(size, rng)
        true = self.first.true(world, like, rng)
        other = true - self.gap.true(world, like, rng) if self.gap else self.second.true(world, others, rng)
        first, second = (
            list(zip(rng.normal(values, errors).tolist(), errors.tolist(), strict=True))
            for values, errors in (
                (true, self.first.error(like, trials)),
                (other, self.second.error(others, trials)),
            )
        )
        return first, second


def pairs(first: Pilot, second: Pilot, rng: Generator) -> dict[Question, Pair]:
    own, other, within = _values(first), _values(second), is_within(first, second)
    found = ((name[0], Pair.of(values, other.get(name, {}), within, rng)) for name, values in own.items())
    return {question: pair for question, pair in found if pair}
