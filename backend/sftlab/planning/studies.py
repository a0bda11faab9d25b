"""One simulated study, analysed as a real group is."""

from functools import cache

import pandas as pd
from numpy.random import Generator

from sftlab.analysis.group import effects, race, verdicts
from sftlab.analysis.group.estimates import capacity_verdict
from sftlab.analysis.group.measures import Measure
from sftlab.analysis.records.architecture import RULE
from sftlab.analysis.records.study import Subgroup
from sftlab.core.keys import Key
from sftlab.data.dataset import Dataset
from sftlab.planning.plans import Question
from sftlab.planning.scoring import NEGLIGIBLE, score
from sftlab.planning.worlds import World

_CONDITIONS = ("first", "second")


@cache
def _layout(size: int, within: bool) -> tuple[Dataset, list[Key]]:
    """Who is in which condition, which is all that the group model reads of the trials."""
    keys = [
        Key(f"{number}" if within else f"{number} {name}", name)
        for name in _CONDITIONS
        for number in range(size)
    ]
    trials = pd.DataFrame(keys).assign(
        rt=1.0, correct=True, timeout=False, channel1=2, channel2=2, session=1, trial=0
    )
    return Dataset(trials, "s", dict.fromkeys(_CONDITIONS)), keys


def _difference(world: World, question: Question, size: int, within: bool, rng: Generator) -> bool | None:
    """`size` people in both conditions, or in each. An effect is found if its 95% interval excludes none."""
    (dataset, keys), (first, second) = _layout(size, within), world.compared(question, size, rng)
    values = dict(zip(keys[: len(first)] + keys[size:], first + second, strict=False))
    found = effects.model(Measure(question, values), dataset, True, rng)
    if not found or not found[0].clear:
        return None
    (effect,) = found[0].effects
    first_greater = (effect.positive > 0.5) == (effect.levels[0][0] == _CONDITIONS[0])
    return (world.effects[question] if first_greater else -world.effects[question]) > 0


def study(
    world: World, question: Question, size: int, within: bool, alpha: float, rng: Generator
) -> bool | None:
    """Whether its answer is right, or None if it is inconclusive."""
    match question:
        case "architecture":
            found, mixed = verdicts.architecture(world.architectures(size, rng), RULE)
            return score("mixed" if mixed else found.named if found else None, world.right(question))
        case "capacity":
            return score(capacity_verdict(world.capacities(size, rng), rng), world.right(question))
        case "race":
            people, seed = world.racers(size, rng), int(rng.integers(2**31))
            violated = len(people) > 1 and race.test(people, Subgroup(), False, seed).p_value < alpha
            return world.excess > NEGLIGIBLE["race"] if violated else None
    return _difference(world, question, size, within, rng)
