"""Each participant's value of each measure that the group model takes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sftlab.analysis.population.prevalence import against_the_rest
from sftlab.analysis.records.classical import MIC, Classical, Statistic
from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.records.findings import Finding
from sftlab.analysis.records.study import AccuracyCapacity, RaceParticipant
from sftlab.core.architectures import CANDIDATES
from sftlab.core.cells import Array, Cells, Sample, estimable
from sftlab.core.keys import Key
from sftlab.data.dataset import Dataset

PREVALENCE = "prevalence_"
ON_LOG_SCALE = ("capacity", "accuracy_capacity")


class Measure(NamedTuple):
    """A value and its standard error for each. For a prevalence, 0 or 1 for the best, and the support."""

    name: str
    values: dict[Key, tuple[float, float]]

    def back(self, draws: Array) -> Array:
        """From the scale of the values to the measure's own."""
        if self.name in ON_LOG_SCALE:
            return np.exp(draws.clip(max=700))
        return draws.clip(-1, 1) if self.name == "correlation" else draws


def as_normal(estimate: Estimate, log: bool = False) -> tuple[float, float]:
    """The value and its standard error, on the scale on which the posterior is about normal."""
    ends: Array = np.array([estimate.median, estimate.lower, estimate.upper])
    median, lower, upper = (np.log(ends) if log else ends).tolist()
    return median, (upper - lower) / 3.92


def _by_coefficient(name: str, found: Iterable[tuple[str, Key, tuple[float, float]]]) -> Iterator[Measure]:
    """Coefficients of different stopping rules have different baselines."""
    measures: dict[str, Measure] = {}
    for function, key, value in found:
        measures.setdefault(function, Measure(name, {})).values[key] = value
    yield from measures.values()


def capacity(findings: Sequence[Finding]) -> Iterator[Measure]:
    own = ((each.key, each.cautious_capacity) for each in findings)
    return _by_coefficient(
        "capacity", ((c.function, key, as_normal(c.summary, log=True)) for key, c in own if c)
    )


def mic(findings: Sequence[Finding]) -> Measure:
    own = ((each.key, each.architecture) for each in findings)
    return Measure("mic", {key: as_normal(found.mic) for key, found in own if found and not found.mic_limit})


def supports(findings: Sequence[Finding]) -> dict[Key, Array]:
    """The likelihood of each of `CANDIDATES`, for those in whom selective influence holds."""
    own = ((each.key, each.architecture.likelihoods) for each in findings if each.architecture)
    return {key: found for key, found in own if found is not None}


def prevalences(findings: Sequence[Finding]) -> Iterator[Measure]:
    """Of each architecture that is the best supported in two or more cases, and not in two or more."""
    if found := supports(findings):
        weights = np.array(list(found.values()))
        for i, own in enumerate(against_the_rest(weights).T):
            if 2 <= (best := weights.argmax(axis=1) == i).sum() <= len(best) - 2:
                pairs = zip(best.astype(float).tolist(), own.tolist(), strict=True)
                yield Measure(PREVALENCE + CANDIDATES[i], dict(zip(found, pairs, strict=True)))


def classical(tests: Classical) -> Iterator[Measure]:
    """In place of the posterior's, with no standard errors."""
    found = (
        (own.capacities[0], own.key, own.tests.get(Statistic.z(own.capacities[0])))
        for own in tests.participants
        if len(own.capacities) == 1
    )
    yield from _by_coefficient(
        "capacity_z", ((name, key, (z.value, 0.0)) for name, key, z in found if z and np.isfinite(z.value))
    )
    mics = ((own.key, own.tests.get(MIC)) for own in tests.participants)
    yield Measure("mic", {key: (own.value, 0.0) for key, own in mics if own and np.isfinite(own.p_value)})


def race(people: Sequence[RaceParticipant]) -> Iterator[Measure]:
    yield Measure("race_violation", {own.key: (float(np.mean(own.excess)), own.errors[-1]) for own in people})
    yield Measure(
        "redundancy_gain", {own.key: (own.gain, own.gain_error) for own in people if np.isfinite(own.gain)}
    )


def further(people: Sequence[RaceParticipant], accuracies: Sequence[AccuracyCapacity]) -> Iterator[Measure]:
    """Those whose population's mean is reported too."""
    yield Measure("switch_cost", {own.key: own.switch_cost for own in people if own.switch_cost})
    for name in ("correlation", "noise"):
        yield Measure(
            name, {own.key: as_normal(own.noisy_race.parameters[name]) for own in people if own.noisy_race}
        )
    yield Measure("accuracy_capacity", {own.key: as_normal(own.coefficient, log=True) for own in accuracies})


def _fullest(cells: Cells) -> list[Sample]:
    """The cells with most targets, unless one of them is too thin."""
    targets = {cell: sum(level > 0 for level in cell) for cell in cells}
    own = {cell: sample for cell, sample in cells.items() if targets[cell] == max(targets.values()) > 0}
    return list(own.values()) if len(estimable(own)) == len(own) else []


def speed_and_accuracy(dataset: Dataset) -> Iterator[Measure]:
    """Averaged over the cells with most targets."""
    people = {key: own for key, cells in dataset.groups.items() if (own := _fullest(cells))}
    times = {
        key: np.array([(s.correct_rt.mean(), s.correct_rt.var(ddof=1) / s.correct.sum()) for s in own])
        for key, own in people.items()
    }
    yield Measure(
        "mean_rt",
        {key: (own[:, 0].mean(), np.sqrt(own[:, 1].sum()) / len(own)) for key, own in times.items()},
    )
    right = {key: float(np.mean([sample.accuracy for sample in own])) for key, own in people.items()}
    if right and (usual := np.mean(list(right.values()))) < 1:
        # One's own error rate would give a perfect score no error at all, and so all the weight.
        sizes = {key: np.sqrt(sum(1 / len(s.rt) for s in own)) / len(own) for key, own in people.items()}
        yield Measure(
            "accuracy", {key: (right[key], np.sqrt(usual * (1 - usual)) * sizes[key]) for key in people}
        )
