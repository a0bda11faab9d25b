"""What a study of redundant targets measures in each participant, beside the test of Miller's bound."""

from collections.abc import Mapping

import numpy as np

from sftlab import parallel
from sftlab.analysis.observed import Observed
from sftlab.analysis.participant import accuracy
from sftlab.analysis.participant.race import measured
from sftlab.analysis.records.architecture import RULE
from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.records.study import AccuracyCapacity, NoisyRace, RaceParticipant
from sftlab.core.cells import estimable
from sftlab.core.keys import Key
from sftlab.core.sequence import switch_cost
from sftlab.core.terms import POOLED, capacity_pools
from sftlab.data.dataset import PER_SECOND, Dataset
from sftlab.models import otto


def noisy_race(observed: Observed, per_second: float) -> NoisyRace | None:
    """Only for two channels with one salience each."""
    cells = estimable(observed.cells)
    pools = capacity_pools(cells)
    if list(pools) != [POOLED] or len(pools[POOLED]) != 3:
        return None
    both, first, second = (cells[cell] for (cell,) in pools[POOLED])
    if not (fit := otto.fit(first, second, both, per_second, np.random.default_rng(observed.seed))):
        return None
    trials = sum(len(each.correct_rt) for each in (both, first, second))
    return NoisyRace(
        parameters={name: Estimate.of(draws) for name, draws in fit.draws.items()},
        g_squared=fit.g_squared,
        df=fit.df,
        p_value=fit.p_value,
        fits=RULE.fits(fit.g_squared, fit.df, fit.p_value, trials),
    )


def racers(
    dataset: Dataset, observations: Mapping[Key, Observed], modelled: bool, cores: int
) -> list[RaceParticipant]:
    """With the switch cost, and if they are `modelled` Otto's race. That has no place for an asynchrony."""

    def completed(own: RaceParticipant) -> RaceParticipant:
        observed, together = observations[own.key], not dataset.conditions[own.condition].part.soa
        race = noisy_race(observed, PER_SECOND[dataset.unit]) if modelled and together else None
        return own.model_copy(update={"switch_cost": switch_cost(observed.cells), "noisy_race": race})

    return list(parallel.each(completed, measured(observations), cores))


def accuracies(observations: Mapping[Key, Observed]) -> list[AccuracyCapacity]:
    """Of the conditions in which most participants have one: elsewhere errors were not the measure."""
    found: dict[str, list[AccuracyCapacity | None]] = {}
    for key, observed in observations.items():
        found.setdefault(key.condition, []).append(accuracy.capacity(key, observed))
    return [each for own in found.values() if 2 * own.count(None) <= len(own) for each in own if each]
