"""Whether a group violates Miller's bound: by permutation, and by the population's posterior."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from sftlab.analysis.population.layout import left_out, subgroups
from sftlab.analysis.population.mixed_model import mean_draws, population_draws
from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.records.study import MIN_PARTICIPANTS, RaceGroup, RaceParticipant, Subgroup
from sftlab.analysis.remarks import Plain
from sftlab.core.classical.anova import holm
from sftlab.core.classical.permutation import tmax
from sftlab.core.keys import Key
from sftlab.data.dataset import Dataset
from sftlab.data.mapping.sequence import SWITCH


def _posterior(people: Sequence[RaceParticipant], rng: Generator) -> tuple[float, Estimate]:
    """The highest level at which a one-sided simultaneous band passes the bound, and the excess there.

    Each quantile has the random-effects model of its own. Their draws are then put in the order of draws
    that vary together as the participants' curves do.
    """
    excess, errors = np.array([own.excess for own in people]), np.array([own.errors[:-1] for own in people])
    apart = np.sort([population_draws(*each, rng)[0] for each in zip(excess.T, errors.T, strict=True)]).T
    together = mean_draws(excess + 1e-9 * rng.standard_normal(excess.shape), rng)
    draws = np.take_along_axis(apart, together.argsort(axis=0).argsort(axis=0), axis=0)
    centre, spread = np.median(draws, axis=0), np.subtract(*np.quantile(draws, [0.84, 0.16], axis=0)) + 1e-12
    probability = (((centre - draws) / spread).max(axis=1) < (centre / spread).max()).mean()
    return float(probability), Estimate.of(draws[:, (centre / spread).argmax()])


def _mean(values: list[float]) -> float:
    return float(np.mean(known)) if (known := [each for each in values if np.isfinite(each)]) else np.nan


def test(people: Sequence[RaceParticipant], subgroup: Subgroup, bayesian: bool, seed: int) -> RaceGroup:
    rng = np.random.default_rng(seed)
    least_sd = float(np.mean([own.errors[-1] for own in people])) / 5
    t, p_values, least_p = tmax(np.array([own.excess for own in people]), least_sd, rng)
    found = RaceGroup(
        condition=people[0].condition,
        subgroup=subgroup,
        participants=len(people),
        t=t.tolist(),
        p_values=p_values.tolist(),
        p_corrected=p_values.min(),
        least_p=least_p,
        **{name: _mean([getattr(own, name) for own in people]) for name in ("area", "gain", "raab_gain")},
    )
    if 2 * len(repeats := [own.repeats for own in people if own.repeats]) > len(people):
        found.repeats = test(repeats, subgroup, False, seed)
    if bayesian and len(people) >= MIN_PARTICIPANTS:
        found.probability, found.excess = _posterior(people, rng)
    return found


def tests(
    measured: Sequence[RaceParticipant], dataset: Dataset, bayesian: bool, seed: int
) -> list[RaceGroup]:
    """For each condition with two or more participants: everyone, and then each subgroup."""
    racers, found = {each.key: each for each in measured}, []
    families: dict[object, list[RaceGroup]] = {}
    for name, condition in dataset.conditions.items():
        everyone = [key.subject for key in dataset.groups if key.condition == name]
        for subgroup, subjects in subgroups(dataset.people, everyone).items():
            if len(people := [racers[Key(each, name)] for each in subjects if (each, name) in racers]) > 1:
                found.append(group := test(people, subgroup, bayesian, seed))
                group.remarks = left_out("no_value", subjects, {each.subject for each in people})
                group.remarks += [Plain(kind="switch_costs")] * (condition.part.previous == SWITCH)
                families.setdefault((condition.part.recorded, subgroup), []).append(group)
    for family in families.values():
        for own in (family, [each.repeats for each in family if each.repeats]):
            for group, p_value in zip(own, holm(np.array([each.p_value for each in own])), strict=True):
                group.p_corrected = float(p_value)
    return found
