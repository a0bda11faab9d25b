"""The population of each condition and of each subgroup in it, from each participant's own posterior.

Participants are combined only after they are fitted, so a group's answer never changes an individual's.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.random import Generator

from sftlab.analysis.group import measures, verdicts
from sftlab.analysis.participant.verdicts.capacity import verdict_of
from sftlab.analysis.population.layout import subgroups
from sftlab.analysis.population.mixed_model import population_draws
from sftlab.analysis.population.prevalence import prevalence_draws
from sftlab.analysis.records.architecture import NamingRule
from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.records.findings import (
    Capacity,
    Finding,
    GroupFinding,
    Population,
    Prevalence,
    by_condition,
)
from sftlab.analysis.records.study import MIN_PARTICIPANTS, Average
from sftlab.core.architectures import CANDIDATES
from sftlab.core.keys import Key
from sftlab.data.people import People


def _population(measure: measures.Measure | None, rng: Generator) -> Population | None:
    if measure is None or len(measure.values) < MIN_PARTICIPANTS:
        return None
    value, error = np.transpose(list(measure.values.values()))
    mean, new = (Estimate.of(draws, measure.back) for draws in population_draws(value, error, rng))
    return Population(participants=len(value), mean=mean, new_participant=new)


def _prevalence(findings: Sequence[Finding], rng: Generator) -> list[Prevalence]:
    if len(supports := measures.supports(findings)) < MIN_PARTICIPANTS:
        return []
    shares = prevalence_draws(np.array(list(supports.values())), rng)
    named = [found.architecture.named for found in findings if found.architecture]
    return [
        Prevalence(architecture=name, share=Estimate.of(share), conclusive=named.count(name))
        for name, share in zip(CANDIDATES, shares.T, strict=True)
    ]


def capacity_verdict(findings: Sequence[Finding], rng: Generator) -> Capacity | None:
    """With no task declared, it has to be the same under each that is possible."""
    people = [own for found in findings if (own := found.every_capacity)]
    if len(people) < MIN_PARTICIPANTS or any(
        found.open_tasks and len(found.capacities) < 2 for found in findings
    ):
        return None
    said = set()
    for found in verdicts.by_reading(people):
        value, error = np.array([measures.as_normal(each.summary, log=True) for each in found]).T
        mean = np.exp(population_draws(value, error, rng)[0].clip(max=700))
        said.add(verdicts.capacity(found, value, error, mean))
    return said.pop() if len(said) == 1 else None


def _group(findings: Sequence[Finding], rule: NamingRule, rng: Generator) -> GroupFinding:
    found = GroupFinding(
        condition=findings[0].condition,
        participants=len(findings),
        prevalence=_prevalence(findings, rng),
        capacity=_population(
            max(measures.capacity(findings), key=lambda m: len(m.values), default=None), rng
        ),
        mic=_population(measures.mic(findings), rng),
        capacity_verdict=capacity_verdict(findings, rng),
        allowance=round(np.mean([each.capacity.allowance for each in findings if each.capacity] or [1]), 4),
    )
    people = [each.architecture for each in findings if each.architecture]
    found.architecture, found.mixed = verdicts.architecture(people, rule)
    return found


def averages(
    measure: measures.Measure, people: People, allowances: Mapping[Key, float], seed: int
) -> Iterator[Average]:
    """Of each condition and subgroup. `allowances` are those of a measure that is a capacity."""
    for condition in dict.fromkeys(key.condition for key in measure.values):
        everyone = [key.subject for key in measure.values if key.condition == condition]
        for subgroup, subjects in subgroups(people, everyone).items():
            if len(keys := [Key(name, condition) for name in subjects]) < MIN_PARTICIPANTS:
                continue
            value, error = np.transpose([measure.values[key] for key in keys])
            draws = measure.back(population_draws(value, error, np.random.default_rng(seed))[0])
            found = Average(
                measure=measure.name,
                condition=condition,
                subgroup=subgroup,
                participants=len(keys),
                estimate=Estimate.of(draws),
            )
            if measure.name in measures.ON_LOG_SCALE:
                found.verdict = verdict_of(draws, allowance=float(np.mean([allowances[key] for key in keys])))
            yield found


def judge_groups(findings: Sequence[Finding], rule: NamingRule, seed: int) -> list[GroupFinding]:
    rng = np.random.default_rng(seed)
    return [_group(members, rule, rng) for members in by_condition(findings).values()]


def judge_subgroups(
    findings: Sequence[Finding], people: People, rule: NamingRule, seed: int
) -> list[GroupFinding]:
    """Each level of each factor of the participant table, as if its people were the whole study."""
    found = []
    for members in by_condition(findings).values():
        own = {each.subject: each for each in members}
        for subgroup, subjects in subgroups(people, list(own)).items():
            if subgroup.factor:
                (group,) = judge_groups([own[name] for name in subjects], rule, seed)
                found.append(group.model_copy(update={"subgroup": subgroup}))
    return found
