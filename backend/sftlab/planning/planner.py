"""How many trials and participants a study needs: simulated ones, judged as real ones are."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, cycle, islice

import numpy as np
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from sftlab import parallel
from sftlab.analysis.options import Options
from sftlab.analysis.participant.race import measured
from sftlab.analysis.records.findings import Finding
from sftlab.analysis.remarks import Plain
from sftlab.analysis.result import Result
from sftlab.core.keys import Key
from sftlab.core.simulation.effects import Effects
from sftlab.errors import InputError
from sftlab.parallel import available_cores
from sftlab.planning import groups, scoring
from sftlab.planning.described import described, wanted_by
from sftlab.planning.groups import Pool, Scores
from sftlab.planning.people import Person
from sftlab.planning.pilots import Pilot, usable_conditions
from sftlab.planning.plans import (
    QUESTIONS,
    VERDICTS,
    Caveat,
    GroupRow,
    Outcome,
    Plan,
    PlanRequest,
    PlanRow,
    Verdict,
)
from sftlab.progress import Progress, part_of, silent

POOL_GROUPS = 10
"""A pool holds at least this many times the largest group."""

RACE_POOL = 5
"""The race-model test needs no fit, so its pool is this many times as large."""

STUDIES = 100
SMALL_PILOT = 8

_NOBODY = Key("", "")
_MOST_CURVES = 30


@dataclass(frozen=True)
class _Cast:
    """The people of the condition, those with stronger salience effects, and those of a second condition."""

    people: list[Person]
    stronger: list[Person]
    second: list[Person]

    @property
    def verdicts(self) -> list[Verdict]:
        return [v for v in VERDICTS if any(scoring.right_for(p, v) is not None for p in self.people)]


def _described(request: PlanRequest) -> _Cast:
    return _Cast(
        described(request, request.capacity),
        described(request, request.capacity, request.salience) if request.salience else [],
        described(request, request.second_capacity) if request.second_capacity else [],
    )


def _like(pilot: Pilot, request: PlanRequest, progress: Progress) -> _Cast:
    architecture, seed, second = request.architecture, request.seed, []
    if request.compares:
        name = request.second_condition
        other = pilot if name is None else Pilot.of(pilot.result, name, seed, progress)
        second = other.people(architecture, request.second_capacity, seed)
    salience = request.salience if pilot.effects else None
    return _Cast(
        pilot.people(architecture, request.capacity, seed),
        pilot.people(architecture, request.capacity, seed, salience) if salience else [],
        second,
    )


@dataclass
class _Simulation:
    """Everything at one number of trials. Each part has its own random numbers, so asking for one more
    leaves the others as they were."""

    request: PlanRequest
    trials: int
    cores: int
    tick: Callable[[str], None]

    def _rng(self, *part: int) -> Generator:
        return np.random.default_rng([self.request.seed, self.trials, *part])

    def _pool[Member](
        self, people: Sequence[Person], size: int, part: int, sit: Callable[[Person, Generator], Member]
    ) -> Pool[Member]:
        """Each sitting has its own random numbers, so that the plan does not depend on the cores."""
        chosen, members = list(islice(cycle(people), size)), []
        sittings = list(zip(chosen, self._rng(part).spawn(size), strict=True))
        for member in parallel.each(lambda each: sit(*each), sittings, self.cores):
            self.tick("Simulating participants")
            members.append(member)
        return Pool(chosen, members)

    def judged(self, people: Sequence[Person], size: int, part: int) -> Pool[Finding]:
        return self._pool(people, size, part, lambda person, rng: person.run(_NOBODY, self.trials, rng))

    def row(self, pool: Pool[Finding], verdicts: Sequence[Verdict]) -> PlanRow:
        def outcome(verdict: Verdict) -> Outcome:
            answers = (scoring.said(member, verdict) for member in pool.members)
            return Outcome.of(
                [
                    *map(
                        scoring.score,
                        answers,
                        (scoring.right_for(p, verdict) for p in pool.people),
                        strict=True,
                    )
                ]
            )

        return PlanRow(trials=self.trials, **{verdict: outcome(verdict) for verdict in verdicts})

    def _rows(self, study: Callable[[], Scores], size: int, times: int = 1) -> Iterator[GroupRow]:
        """With `times` as many studies as usual, from a pool that many times as large."""
        found = []
        for _ in range(_studies(self.request)):
            self.tick("Simulating studies")
            found += [study() for _ in range(times)]
        for question, outcome in groups.outcomes(found, size, times * _pool_size(self.request)).items():
            yield GroupRow(question=question, trials=self.trials, participants=size, outcome=outcome)

    def groups(self, cast: _Cast, pool: Pool[Finding], made: Plan, alpha: float) -> Iterator[GroupRow]:
        sizes, pooled = sorted(set(self.request.participants)), len(pool.members)
        for size in sizes:
            yield from self._rows(groups.verdicts(pool, cast.verdicts, size, self._rng(3, size)), size)
        if true := made.difference:
            pools = pool, self.judged(cast.second, pooled, 2)
            for size in sizes:
                yield from self._rows(groups.effect_test(pools, true, size, self._rng(4, size)), size)
        if (excess := made.race_excess) is not None:
            racers = self._pool(
                cast.people,
                RACE_POOL * pooled,
                5,
                lambda p, rng: measured({_NOBODY: p.observe(self.trials, rng)}),
            )
            for size in sizes:
                study = groups.race_test(racers, excess, alpha, size, self._rng(6, size))
                yield from self._rows(study, size, RACE_POOL)


def _studies(request: PlanRequest) -> int:
    return min(request.simulations, STUDIES)


def _pool_size(request: PlanRequest) -> int:
    return max(request.simulations, POOL_GROUPS * max(request.participants, default=0))


def _median_in_ms(each: Sequence[Effects]) -> Effects | None:
    return Effects(*(1000 * np.median(each, axis=0)).tolist()) if each else None


def _caveats(asked: PlanRequest, cast: _Cast, pilot: Pilot | None, conditions: int) -> Iterator[Caveat]:
    if asked.condition is None and conditions > 1:
        yield "first_condition"
    if any(person.four_alone for person in cast.people):
        yield "four_cells_alone"
    if pilot and pilot.leaves_task_open:
        yield "open_task"
    if asked.participants and pilot and len(pilot.models) < SMALL_PILOT:
        yield "small_pilot"
    if asked.participants and not pilot and not asked.capacity_sd:
        yield "all_alike"
    if pilot and asked.second_capacity and asked.second_condition is None:
        yield "same_effect"


def _truth(request: PlanRequest, cast: _Cast, pilot: Pilot | None) -> Plan:
    """The plan without its rows."""
    population = scoring.population_of(cast.people)
    wanted = _median_in_ms(pilot.effects) if pilot else wanted_by(request)
    simulated = _median_in_ms([person.truth.effects for person in cast.people if person.truth.effects])
    apart = wanted and simulated and not np.allclose(simulated, wanted, rtol=0.1, atol=0.03 * wanted.sd)
    shown = list({person.subject: person for person in cast.people}.values())[:_MOST_CURVES]
    return Plan(
        request=request,
        wanted=wanted,
        simulated=simulated,
        rule=cast.people[0].system.rule,
        true_capacity=scoring.kind_of(population.capacity) if population.capacity else None,
        population=population,
        curves=[curve for person in shown for curve in person.truth.curves],
        rows=[],
        remarks=[Plain(kind="nearest_times")] if apart and not pilot else [],
    )


def _fill(made: Plan, cast: _Cast, alpha: float, cores: int, progress: Progress) -> None:
    request = made.request
    counts, pooled, done = sorted(set(request.trials)), _pool_size(request), count()
    studies = len(set(request.participants)) * _studies(request)
    steps = (pooled + studies) * (2 if made.difference else 1) + request.simulations * bool(cast.stronger)
    steps += (RACE_POOL * pooled + studies) * (made.race_excess is not None and bool(studies))
    for trials in counts:
        run = _Simulation(
            request, trials, cores, lambda stage: progress(stage, next(done) / steps / len(counts))
        )
        pool = run.judged(cast.people, pooled, 0)
        made.rows.append(run.row(pool, cast.verdicts))
        if cast.stronger:
            made.stronger.append(run.row(run.judged(cast.stronger, request.simulations, 1), ["architecture"]))
        if request.participants:
            made.groups += run.groups(cast, pool, made, alpha)
    made.groups.sort(key=lambda row: (QUESTIONS.index(row.question), row.participants, row.trials))


def plan(
    asked: PlanRequest,
    result: Result | None = None,
    *,
    name: str = "",
    progress: Progress = silent,
    cores: int | None = None,
) -> Plan:
    """`result` is a pilot, and `name` what the plan calls it."""
    conditions = usable_conditions(result.dataset) if result else None
    request, preparing = asked.settled(conditions), part_of(progress, 0, 0.05)
    with threadpool_limits(1):
        pilot = Pilot.of(result, request.condition or "", request.seed, preparing) if result else None
        cast = _like(pilot, request, lambda stage, _: preparing(stage, 1)) if pilot else _described(request)
        if not cast.verdicts and not request.participants:
            raise InputError(
                "This pilot can only plan the race-model test of a group. Give some group sizes."
            )
        made = _truth(request, cast, pilot)
        made.pilot = pilot.summary(name) if pilot else None
        made.caveats = list(_caveats(asked, cast, pilot, len(conditions or ())))
        if cast.second:
            true = groups.difference(cast.people, cast.second, same_people=pilot is not None)
            made.difference = true if groups.true_effects(true) else None
            made.caveats += [] if made.difference else ["no_effect"]
        _fill(
            made,
            cast,
            (result.options if result else Options()).alpha,
            cores or available_cores(),
            part_of(progress, 0.05, 1),
        )
    return made
