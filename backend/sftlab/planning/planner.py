"""How many trials and participants a study needs: simulated ones, judged as real ones are."""

from collections.abc import Iterator, Sequence
from itertools import product

from numpy.random import Generator
from threadpoolctl import threadpool_limits

from sftlab.analysis.options import Options
from sftlab.analysis.result import Result
from sftlab.errors import InputError
from sftlab.parallel import available_cores
from sftlab.planning.described import Described
from sftlab.planning.piloted import Piloted
from sftlab.planning.pilots import Pilot, choices
from sftlab.planning.plans import QUESTIONS, GroupRow, Plan, PlanRequest, PlanRow, Question
from sftlab.planning.rates import Outcome, Scores
from sftlab.planning.studies import study
from sftlab.planning.worlds import Cast, Run, World, pool_size
from sftlab.progress import Progress, part_of, silent

_SITTING, _STUDIES, _DIFFERENCES = 0.12, 4.0, 10.0
"""CPU seconds: for one simulated participant, and at one size for the groups' verdicts and for
differences."""

_STAGES = "Simulating participants", "Simulating stronger salience", "Simulating studies"


def _costs(request: PlanRequest) -> list[float]:
    """Of each of `_STAGES`, at one number of trials."""
    return [
        _SITTING * pool_size(request),
        _SITTING * request.simulations * bool(request.salience),
        len(set(request.participants)) * (_STUDIES + _DIFFERENCES * request.compares),
    ]


def duration(request: PlanRequest, cores: int | None = None) -> float:
    """About how many seconds a plan takes."""
    return len(set(request.trials)) * sum(_costs(request)) / (cores or available_cores())


def _piloted(request: PlanRequest, result: Result, name: str, cores: int, progress: Progress) -> Piloted:
    def of(condition: str | None, group: str | None) -> Pilot:
        return Pilot.of(result, condition or "", group, request.seed, cores, progress)

    first = of(request.condition, request.group)
    other = request.second_condition or request.condition, request.second_group or request.group
    return Piloted(request, first, of(*other) if request.has_second else None, name)


def _groups(made: Plan, cast: Cast, worlds: Sequence[World], run: Run, alpha: float) -> Iterator[GroupRow]:
    within = bool(made.difference and made.difference.within)
    asked: list[Question] = [
        *cast.verdicts,
        *(q for q in QUESTIONS if q == "race" and made.race_excess is not None),
    ]
    designs = list(product([*asked, *made.effects], sorted(set(run.request.participants))))

    def studies(task: tuple[tuple[Question, int], World], _: Generator) -> Scores:
        (question, size), world = task
        rng = run.rng(3, QUESTIONS.index(question), size, worlds.index(world))
        return [
            study(world, question, size, within, alpha, rng) for _ in range(world.studies(question, size)[0])
        ]

    found = iter(run.each(studies, list(product(designs, worlds)), 3))
    for question, size in designs:
        outcome = Outcome.of([next(found) for _ in worlds], worlds[0].studies(question, size)[1])
        yield GroupRow(question=question, trials=run.trials, participants=size, outcome=outcome)


def _fill(made: Plan, cast: Cast, trials: int, alpha: float, cores: int, progress: Progress) -> None:
    request, costs = made.request, _costs(made.request)

    def run(stage: int) -> Run:
        part = part_of(progress, sum(costs[:stage]) / sum(costs), sum(costs[: stage + 1]) / sum(costs))
        return Run(request, trials, cores, lambda share: part(_STAGES[stage], share))

    worlds, rng = cast.worlds(run(0)), run(0).rng(4)
    each = {v: Outcome.of([world.individuals(v, rng) for world in worlds]) for v in cast.verdicts}
    made.rows.append(
        PlanRow(trials=trials, architecture=each.get("architecture"), capacity=each.get("capacity"))
    )
    if request.salience and "architecture" in cast.verdicts:
        made.stronger.append(PlanRow(trials=trials, architecture=Outcome.of(cast.stronger(run(1)))))
    made.groups += _groups(made, cast, worlds, run(2), alpha)


def plan(
    asked: PlanRequest,
    result: Result | None = None,
    *,
    name: str = "",
    progress: Progress = silent,
    cores: int | None = None,
) -> Plan:
    """`result` is a pilot, and `name` what the plan calls it."""
    offered, cores = choices(result.dataset) if result else None, cores or available_cores()
    request, alpha = asked.settled(offered), (result.options if result else Options()).alpha
    with threadpool_limits(1):
        cast = (
            _piloted(request, result, name, cores, part_of(progress, 0, 0.05))
            if result
            else Described(request)
        )
        if not cast.verdicts and not request.participants:
            raise InputError(
                "This pilot can only plan the race-model test of a group. Give some group sizes."
            )
        made, counts = cast.truth(), sorted(set(request.trials))
        made.caveats[:0] = asked.left_open(offered) if offered else []
        for i, trials in enumerate(counts):
            part = part_of(part_of(progress, 0.05, 1), i / len(counts), (i + 1) / len(counts))
            _fill(made, cast, trials, alpha, cores, part)
    made.groups.sort(key=lambda row: (QUESTIONS.index(row.question), row.participants, row.trials))
    return made
