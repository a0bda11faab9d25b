"""The people of a plan that has no pilot, from the times and the architecture that its request describes."""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import chain, cycle, islice, zip_longest

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from sftlab.analysis.group import measures
from sftlab.analysis.observed import Observed
from sftlab.analysis.participant.race import measured
from sftlab.analysis.participant.verdicts.architecture import compared
from sftlab.analysis.participant.verdicts.judge import capacities, on_capacity
from sftlab.analysis.records.architecture import RULE, ProcessVerdict
from sftlab.analysis.records.findings import Finding
from sftlab.analysis.records.study import RaceParticipant
from sftlab.analysis.remarks import Plain
from sftlab.core.keys import Key
from sftlab.core.simulation.effects import Effects, system_with
from sftlab.planning import scoring
from sftlab.planning.people import Person, quick_fit
from sftlab.planning.plans import VERDICTS, Difference, Plan, PlanRequest, Population, Question, Verdict
from sftlab.planning.rates import Scores
from sftlab.planning.worlds import Cast, Measured, Run, World, pool_size

RACE_POOL = 5
"""The race-model test needs no fit, so its pool is this many times as large."""

STUDIES = 100

_KINDS = 10
_NOBODY = Key("", "")


def wanted_by(request: PlanRequest) -> Effects:
    return Effects(request.mean_rt, request.sd, request.effect1, request.effect2)


def described(request: PlanRequest, capacity: float | None, salience: float = 1) -> list[Person]:
    """Equally common kinds of people. A stronger `salience` slows the low level and leaves the high one."""
    assert request.architecture
    mean_rt, sd, effect1, effect2 = (value / 1000 for value in wanted_by(request))
    slower = (salience - 1) * (effect1 + effect2) / 2
    # The spread of RTs grows with their mean.
    sd *= 1 + slower / mean_rt
    effects = Effects(mean_rt + slower, sd, salience * effect1, salience * effect2)
    person = Person(system_with(request.architecture, effects))
    if capacity:
        person = person.with_capacity_times(capacity / person.truth.capacity.summary.median)
    if not request.capacity_sd:
        return [person]
    scores = ndtri((np.arange(_KINDS) + 0.5) / _KINDS)
    return list(map(person.with_capacity_times, np.exp(request.capacity_sd * scores / scores.std())))


def _turns(people: Sequence[Person], size: int) -> list[Person]:
    return list(islice(cycle(people), size))


def _architecture(observed: Observed) -> ProcessVerdict:
    verdict, _ = compared(observed, RULE)
    assert verdict
    return verdict


def _capacity(observed: Observed, rng: Generator) -> Finding:
    fields = on_capacity(capacities(observed, quick_fit(observed, rng)), observed.tasks)
    return Finding(**_NOBODY._asdict(), rule=observed.rule, trials=0, accuracy=1, **fields)


def _right_capacities(people: Sequence[Person]) -> set[str]:
    own = [person.truth.capacity for person in people]
    return scoring.right_capacities(
        np.array([[each.summary.median] for each in own]),
        np.array([[each.verdict == "mixed"] for each in own]),
    )


def _mean_capacity(people: Sequence[Person]) -> float:
    return float(np.exp(np.mean([np.log(person.truth.capacity.summary.median) for person in people])))


def _some[Member](pool: Sequence[Member], size: int, rng: Generator) -> list[Member]:
    return [pool[i] for i in rng.choice(len(pool), size, replace=False).tolist()]


class _World(World):
    """Groups are drawn from pools of sittings."""

    def __init__(self, cast: Described, run: Run) -> None:
        made, size = cast.truth(), pool_size(run.request)
        racers = RACE_POOL * bool(run.request.participants and made.race_excess is not None)

        def sit(
            people: tuple[Person, Person | None], rng: Generator
        ) -> tuple[ProcessVerdict, Finding, list[Finding], list[RaceParticipant]]:
            (person, other), (own, second, race) = people, rng.spawn(3)
            observed = person.observe(run.trials, own)
            return (
                _architecture(observed),
                _capacity(observed, own),
                [_capacity(other.observe(run.trials, second), second)] if other else [],
                [
                    each
                    for _ in range(racers)
                    for each in measured({_NOBODY: person.observe(run.trials, race)})
                ],
            )

        self._request, self._people = run.request, _turns(cast.people, size)
        self.excess, self.effects = made.race_excess or 0, scoring.true_effects(made.effects)
        sittings = run.each(sit, list(zip_longest(self._people, _turns(cast.second, size))), 0)
        self._verdicts, self._findings, *others = zip(*sittings, strict=True)
        self._second, self._racers = (list(chain.from_iterable(each)) for each in others)
        self._right = {
            "architecture": {str(run.request.architecture)},
            "capacity": _right_capacities(cast.people),
        }

    def individuals(self, verdict: Verdict, rng: Generator) -> Scores:
        if verdict == "architecture":
            return [scoring.score(each.named, self._right[verdict]) for each in self._verdicts]
        return [
            scoring.score(scoring.said(found, verdict), _right_capacities([person]))
            for found, person in zip(self._findings, self._people, strict=True)
        ]

    def right(self, verdict: Verdict) -> Collection[str]:
        return self._right[verdict]

    def architectures(self, size: int, rng: Generator) -> list[ProcessVerdict]:
        return _some(self._verdicts, size, rng)

    def capacities(self, size: int, rng: Generator) -> list[Finding]:
        return _some(self._findings, size, rng)

    def racers(self, size: int, rng: Generator) -> list[RaceParticipant]:
        return _some(self._racers, size, rng)

    def compared(self, question: Question, size: int, rng: Generator) -> tuple[Measured, Measured]:
        first, second = (
            [
                measures.as_normal(each.capacity.summary, log=True)
                for each in _some(pool, size, rng)
                if each.capacity
            ]
            for pool in (self._findings, self._second)
        )
        return first, second

    def studies(self, question: Question, size: int) -> tuple[int, float]:
        """The variance of a share over all groups of a pool is at most that of `pool / size` independent
        groups (it is a U-statistic), and drawing only some of the groups adds its own."""
        times, count = RACE_POOL if question == "race" else 1, min(self._request.simulations, STUDIES)
        return times * count, times / (size / len(self._people) + 1 / count)


class Described(Cast):
    def __init__(self, request: PlanRequest) -> None:
        self.request, self.verdicts = request, list(VERDICTS)
        self.people = described(request, request.capacity)
        self.second = described(request, request.second_capacity) if request.second_capacity else []

    def truth(self) -> Plan:
        request, truths = self.request, [person.truth for person in self.people]
        assert request.architecture
        wanted, simulated = (
            wanted_by(request),
            Effects(*(1000 * np.median([t.effects for t in truths], axis=0)).tolist()),
        )
        apart = not np.allclose(simulated, wanted, rtol=0.1, atol=0.03 * wanted.sd)
        capacity, excess = _mean_capacity(self.people), [t.excess for t in truths if t.excess is not None]
        return Plan(
            request=request,
            wanted=wanted,
            simulated=simulated,
            rule=self.people[0].system.rule,
            true_capacity=scoring.kind_of(capacity),
            population=Population(
                architectures={request.architecture: 1},
                capacity=capacity,
                race_excess=np.mean(excess, axis=0).max() if excess else None,
            ),
            difference=Difference(within=False, capacity=capacity / _mean_capacity(self.second))
            if self.second
            else None,
            curves=[curve for each in truths for curve in each.curves],
            remarks=[Plain(kind="nearest_times")] * apart,
            caveats=["all_alike"] if request.participants and not request.capacity_sd else [],
        )

    def worlds(self, run: Run) -> Sequence[World]:
        return [_World(self, run)]

    @cached_property
    def _stronger(self) -> list[Person]:
        return described(self.request, None, self.request.salience or 1)

    def stronger(self, run: Run) -> list[Scores]:
        people = _turns(self._stronger, self.request.simulations)
        named = run.each(lambda person, rng: _architecture(person.observe(run.trials, rng)).named, people, 1)
        return [[scoring.score(each, [str(self.request.architecture)]) for each in named]]
