"""How many trials a study needs: simulated participants, judged by the rules that judge real ones.

The fits use the Laplace approximation of the smooth model, which `benchmarks.verdicts` checks against Stan.
"""

import json
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from threadpoolctl import threadpool_limits

from sftlab.analysis.observed import Drawn, Observed
from sftlab.analysis.remarks import FromPilot, Plain, Remark, Verbatim
from sftlab.analysis.result import Result
from sftlab.analysis.verdicts.capacity import judge_capacity
from sftlab.analysis.verdicts.findings import Capacity, CapacityFinding
from sftlab.analysis.verdicts.participant import judge
from sftlab.core import support
from sftlab.core.architectures import Architecture
from sftlab.core.cells import SIC_CELLS, Cell, Rule, Sample
from sftlab.core.distribution import Distribution, mix
from sftlab.core.keys import Key
from sftlab.core.simulation.effects import Effects, effects_of, system_with, with_capacity_times
from sftlab.core.simulation.systems import System
from sftlab.core.terms import CAPACITY_OF, POOLED, terms
from sftlab.data.dataset import PER_SECOND
from sftlab.errors import InputError
from sftlab.models.smooth.model import approximate_fit
from sftlab.progress import Progress, silent

_DRAWS = 400
_POPULATION = 20_000
_NOBODY = Key("", "")


class PlanRequest(BaseModel):
    """The participant to plan for. Times are in ms; a pilot analysis replaces the four that it can."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    architecture: Architecture = Field("parallel_or", description="The true architecture.")
    capacity: float | None = Field(
        None,
        ge=0.25,
        le=4,
        description="The true capacity coefficient. Leave it empty for what the architecture itself gives.",
    )
    mean_rt: float = Field(500, ge=100, le=60_000, description="Mean RT with both targets present, in ms.")
    sd: float = Field(100, ge=5, le=30_000, description="SD of the RTs within such a cell, in ms.")
    effect1: float = Field(
        80, ge=1, le=30_000, description="How much low salience in channel 1 slows it, in ms."
    )
    effect2: float = Field(80, ge=1, le=30_000, description="The same for channel 2, in ms.")
    trials: list[Annotated[int, Field(ge=20, le=5000)]] = Field(
        [50, 100, 200, 400, 800],
        min_length=1,
        max_length=8,
        description="Correct trials in each cell to try.",
    )
    simulations: int = Field(
        200, ge=20, le=1000, description="Simulated participants for each number of trials."
    )
    seed: int = Field(1, ge=0, lt=2**31, description="The same request and seed give the same plan.")


class Rate(BaseModel):
    """A share of the simulated participants, with a 95% Wilson interval for the simulation's error."""

    share: float
    lower: float
    upper: float

    @classmethod
    def of(cls, count: int, total: int) -> "Rate":
        from scipy.stats import binomtest

        lower, upper = binomtest(count, total).proportion_ci(method="wilson")
        return cls(share=count / total, lower=lower, upper=upper)


class Outcome(BaseModel):
    """How often a verdict is conclusive and `right`, or conclusive and `wrong`. The rest are inconclusive."""

    right: Rate
    wrong: Rate


class PlanRow(BaseModel):
    trials: int
    architecture: Outcome
    capacity: Outcome


class ExpectedCurve(BaseModel):
    """A true curve, with times in ms."""

    function: str
    time: list[float]
    value: list[float]


class Plan(BaseModel):
    """`simulated` are the effects simulated, in ms: as near to `wanted` as the architecture allows.

    `true_capacity` is the verdict that unlimited data would give; the simulated ones are scored against it.
    """

    version: Literal[2] = 2
    request: PlanRequest
    wanted: Effects
    simulated: Effects
    rule: Rule
    true_capacity: Capacity
    curves: list[ExpectedCurve]
    rows: list[PlanRow]
    remarks: list[Remark]

    @classmethod
    def loads(cls, data: bytes) -> "Plan":
        """Version 1 kept its remarks as sentences."""
        stored = json.loads(data)
        if stored["version"] == 1:
            stored |= {"version": 2, "remarks": [Verbatim(text=text) for text in stored["notes"]]}
        return cls.model_validate(stored)


class _Known(Distribution):
    """A true distribution as a posterior of one draw."""

    def __init__(self, truth: Distribution) -> None:
        self._truth = truth

    def cumulative_hazard(self, t: np.ndarray) -> np.ndarray:
        return self._truth.cumulative_hazard(t)[None]


def _population(
    system: System, rule: Rule, rng: np.random.Generator
) -> tuple[dict[Cell, Sample], CapacityFinding]:
    """A very large sample, and the capacity of the true distributions at its times."""
    cells = system.experiment(_POPULATION, rng)
    truth = Drawn({cell: _Known(system.truth(cell)) for cell in cells})
    capacity = judge_capacity(Observed(cells, rule).reading(None), truth, CAPACITY_OF[rule])
    assert capacity
    return cells, capacity


def _pilot_effects(pilot: Result) -> tuple[Effects, Remark]:
    keys = [key for key in pilot.dataset.groups if set(SIC_CELLS) <= set(pilot.cells(*key))]
    if not keys:
        raise InputError(
            "The pilot has no participant with all four redundant-target cells (HH, HL, LH, LL)."
        )
    each = [effects_of([pilot.cells(*key)[cell].correct_rt for cell in SIC_CELLS]) for key in keys]
    median = Effects(*(np.median(each, axis=0) * 1000 / PER_SECOND[pilot.dataset.unit]).tolist())
    if min(median.effect1, median.effect2) <= 0:
        raise InputError(
            "In the pilot, low salience is not slower than high in both channels. Enter effects instead."
        )
    return median, FromPilot(sets=len(keys), conditions=list(dict.fromkeys(key.condition for key in keys)))


def _expected(system: System, cells: dict[Cell, Sample], rule: Rule) -> list[ExpectedCurve]:
    curves = []
    for term in terms(cells):
        if (term.function, term.cell) in (("sic", ""), (CAPACITY_OF[rule], POOLED)):
            t = support.times(term, cells)
            value = term.evaluate(t, lambda pool: mix([system.truth(cell) for cell in pool]))
            curves.append(
                ExpectedCurve(function=term.function, time=(1000 * t).tolist(), value=value.tolist())
            )
    return curves


def plan(request: PlanRequest, pilot: Result | None = None, *, progress: Progress = silent) -> Plan:
    remarks: list[Remark] = []
    wanted = Effects(request.mean_rt, request.sd, request.effect1, request.effect2)
    if pilot:
        wanted, remark = _pilot_effects(pilot)
        remarks.append(remark)
    system = system_with(request.architecture, Effects(*(value / 1000 for value in wanted)))
    rule, rng = system.rule, np.random.default_rng(request.seed)
    assert rule
    population, truth = _population(system, rule, rng)
    if request.capacity:
        system = with_capacity_times(system, request.capacity / truth.summary.median)
        population, truth = _population(system, rule, rng)
    simulated = Effects(*(1000 * value for value in effects_of([population[cell].rt for cell in SIC_CELLS])))
    if not np.allclose(simulated, wanted, rtol=0.1, atol=0.03 * wanted.sd):
        remarks.append(Plain(kind="nearest_times"))

    rows, sizes = [], sorted(set(request.trials))
    with threadpool_limits(1):
        for done, trials in enumerate(sizes):
            counts = np.zeros((2, 2), int)
            for i in range(request.simulations):
                progress("Simulating participants", (done + i / request.simulations) / len(sizes))
                cells = system.experiment(trials, rng)
                found = judge(_NOBODY, Observed(cells, rule), approximate_fit(cells, _DRAWS, rng)).finding
                compatible, capacity = (
                    found.architecture.compatible if found.architecture else [],
                    found.capacity,
                )
                if len(compatible) == 1:
                    counts[0, int(compatible != [request.architecture])] += 1
                if capacity and capacity.verdict != "inconclusive":
                    counts[1, int(capacity.verdict != truth.verdict)] += 1
            outcomes = [
                Outcome(right=Rate.of(right, request.simulations), wrong=Rate.of(wrong, request.simulations))
                for right, wrong in counts.tolist()
            ]
            rows.append(PlanRow(trials=trials, architecture=outcomes[0], capacity=outcomes[1]))
    return Plan(
        request=request,
        wanted=wanted,
        simulated=simulated,
        rule=rule,
        true_capacity=truth.verdict,
        curves=_expected(system, population, rule),
        rows=rows,
        remarks=remarks,
    )
