"""The people of a plan that has a pilot: several populations, any of which the pilot may have come from."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from sftlab.analysis.records.architecture import ProcessVerdict
from sftlab.analysis.records.findings import Finding
from sftlab.analysis.records.study import RaceParticipant
from sftlab.planning import scoring
from sftlab.planning.capacities import Capacities
from sftlab.planning.differences import Pair, is_within, pairs
from sftlab.planning.pilots import Pilot
from sftlab.planning.plans import (
    VERDICTS,
    Caveat,
    Difference,
    Plan,
    PlanRequest,
    Population,
    Question,
    Verdict,
)
from sftlab.planning.processes import Processes, Sitting
from sftlab.planning.rates import Scores
from sftlab.planning.traits import WORLDS, Excess
from sftlab.planning.worlds import Cast, Measured, Run, World, pool_size

SMALL_PILOT = 8

LEAST_STUDIES = 5
"""In each population."""

_PEOPLE = 100
"""Capacity needs no fit, so each population gives this many people."""

_MOST_CURVES = 30


def _scores(sittings: Sequence[Sitting]) -> Scores:
    return [scoring.score(each.verdict.named, each.truth) for each in sittings]


def _log(capacity: float | None) -> float | None:
    return None if capacity is None else float(np.log(capacity))


class _World(World):
    def __init__(self, cast: Piloted, run: Run, number: int, sittings: list[list[Sitting]]) -> None:
        self._cast, self._trials, self._number, rng = cast, run.trials, number, run.rng(7, number)
        self.excess = float(cast.excess.means[number].max()) if cast.excess else 0
        self.effects = scoring.true_effects({q: pair.effects[number] for q, pair in cast.pairs.items()})
        self._right: dict[Verdict, Collection[str]] = {}
        if cast.processes:
            self._own, self._pool = sittings[number], [each for own in sittings for each in own]
            self._weights = cast.processes.weights(self._pool, number, rng)
            shares = cast.processes.shares(number)
            self._right["architecture"] = scoring.right_architectures({str(k): v for k, v in shares.items()})
        if cast.capacities:
            self._like = cast.capacities.trait.people(_PEOPLE, rng)
            self._true, self._crossing = (
                cast.capacities.true(number, self._like, rng),
                cast.capacities.crossing[self._like],
            )
            self._right["capacity"] = scoring.right_capacities(self._true, self._crossing)

    def individuals(self, verdict: Verdict, rng: Generator) -> Scores:
        if verdict == "architecture":
            return _scores(self._own)
        assert self._cast.capacities
        found = self._cast.capacities.findings(self._true, self._like, self._trials, rng)
        return [
            scoring.score(
                scoring.said(own, verdict), scoring.right_capacities(self._true[[i]], self._crossing[[i]])
            )
            for i, own in enumerate(found)
        ]

    def right(self, verdict: Verdict) -> Collection[str]:
        return self._right[verdict]

    def architectures(self, size: int, rng: Generator) -> list[ProcessVerdict]:
        return [self._pool[i].verdict for i in rng.choice(len(self._pool), size, p=self._weights)]

    def capacities(self, size: int, rng: Generator) -> list[Finding]:
        own = self._cast.capacities
        assert own
        like = own.trait.people(size, rng)
        return own.findings(own.true(self._number, like, rng), like, self._trials, rng)

    def racers(self, size: int, rng: Generator) -> list[RaceParticipant]:
        assert self._cast.excess
        values, errors = self._cast.excess.observed(self._number, size, self._trials, rng)
        like = self._cast.pilot.racers[0]
        return [like.model_copy(update={"excess": own, "errors": errors.tolist()}) for own in values.tolist()]

    def compared(self, question: Question, size: int, rng: Generator) -> tuple[Measured, Measured]:
        return self._cast.pairs[question].observed(self._number, size, self._trials, rng)

    def studies(self, question: Question, size: int) -> tuple[int, float]:
        count = max(self._cast.request.simulations // WORLDS, LEAST_STUDIES)
        return count, count


class Piloted(Cast):
    """`second` has the people of a second condition or group. `name` is what the plan calls the pilot."""

    def __init__(self, request: PlanRequest, pilot: Pilot, second: Pilot | None, name: str) -> None:
        self.request, self.pilot, self._name = request, pilot, name
        own = np.random.default_rng(request.seed).spawn(4)
        self.processes = Processes.of(pilot.members, request.architecture, own[0])
        self.capacities = Capacities.of(pilot.members, own[1])
        if self.capacities and request.capacity:
            self.capacities = replace(
                self.capacities, trait=self.capacities.trait.around(np.log(request.capacity))
            )
        self.verdicts = [v for v, has in zip(VERDICTS, (self.processes, self.capacities), strict=True) if has]
        self.excess = self._excess(own[2])
        self.within = not second or is_within(pilot, second)
        self.pairs = self._pairs(second, own[3])

    def _excess(self, rng: Generator) -> Excess | None:
        """Another capacity would have another excess, of which the pilot says nothing."""
        if self.request.capacity or not (racers := self.pilot.racers):
            return None
        values, errors = (
            np.array([each.excess for each in racers]),
            np.array([each.errors for each in racers]),
        )
        return Excess.of(values, errors, float(np.mean([each.trials for each in self.pilot.members])), rng)

    def _pairs(self, second: Pilot | None, rng: Generator) -> dict[Question, Pair]:
        request = self.request
        found = pairs(self.pilot, second, rng) if second else {}
        if request.second_capacity and not second and self.capacities:
            found["capacity_effect"] = Pair.shifted(self.capacities.trait)
        if request.capacity or request.second_capacity:
            found.pop("race_effect", None)
        if pair := found.get("capacity_effect"):
            found["capacity_effect"] = pair.around(_log(request.capacity), _log(request.second_capacity))
        return found

    def _caveats(self) -> Iterator[Caveat]:
        request, members = self.request, self.pilot.members
        if any(each.finding.open_tasks for each in members):
            yield "open_task"
        if request.participants and len(members) < SMALL_PILOT:
            yield "small_pilot"
        if request.participants and request.capacity and self.pilot.racers:
            yield "no_race"
        if request.second_capacity and not request.has_second:
            yield "same_effect"
        if request.compares and not self.pairs:
            yield "no_effect"

    def _difference(self) -> Difference | None:
        sizes = {question: float(np.median(pair.effects)) for question, pair in self.pairs.items()}
        ratio = np.exp(sizes["capacity_effect"]) if "capacity_effect" in sizes else None
        found = Difference(
            within=self.within, capacity=ratio, mic=sizes.get("mic_effect"), excess=sizes.get("race_effect")
        )
        return found if sizes else None

    def truth(self) -> Plan:
        members, shares = self.pilot.members, self.processes.shares() if self.processes else {}
        known = self.capacities and any(each.finding.cautious_capacity for each in members)
        capacity = float(np.exp(self.capacities.trait.mean)) if self.capacities and known else None
        return Plan(
            request=self.request,
            pilot=self.pilot.summary(self._name),
            populations=WORLDS,
            wanted=self.pilot.effects,
            simulated=self.pilot.effects,
            rule=members[0].observed.rule,
            true_capacity=scoring.kind_of(capacity) if capacity else None,
            population=Population(
                architectures={
                    name: shares[name]
                    for name in sorted(shares, key=lambda n: -shares[n])
                    if shares[name] > 1e-3
                },
                capacity=capacity,
                race_excess=np.median(self.excess.means, axis=0).max() if self.excess else None,
            ),
            difference=self._difference(),
            curves=[curve for each in members[:_MOST_CURVES] for curve in each.curves],
            caveats=list(self._caveats()),
        )

    def worlds(self, run: Run) -> Sequence[World]:
        sittings = self.processes.sittings(run, pool_size(self.request)) if self.processes else []
        return [_World(self, run, number, sittings) for number in range(WORLDS)]

    def stronger(self, run: Run) -> list[Scores]:
        assert self.processes
        return list(
            map(_scores, self.processes.sittings(run, self.request.simulations, self.request.salience or 1))
        )
