"""Whether the direct sampler gives what Stan gives, apart from the Monte Carlo error that both have."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from benchmarks.markdown import table
from benchmarks.verdicts import labs
from benchmarks.verdicts.families import DEVELOPED, battery
from benchmarks.verdicts.runs import frame_of, sic_only
from sftlab.analysis.options import Options
from sftlab.analysis.pipeline import analyze
from sftlab.analysis.records.findings import Finding
from sftlab.analysis.result import Result
from sftlab.core.architectures import ARCHITECTURES
from sftlab.core.cells import SIC_CELLS, Array
from sftlab.core.formulas import sic
from sftlab.core.simulation.processes import Either, Normal, Sum
from sftlab.core.simulation.systems import System
from sftlab.core.support import quantile_times
from sftlab.data.dataset import Dataset
from sftlab.data.load import read

MEDIANS, WIDTHS = 0.15, 0.10
LONG = 2000
"""Draws in each chain, at which Monte Carlo error alone stays within those limits."""

_POINTS = np.array([0.1, 0.5, 0.9])
_TAILS = (0.5, 0.025, 0.975)


def _people(make: Callable[[str, Generator], System], each: int, rng: Generator) -> list[System]:
    return [make(truth, rng) for truth in ARCHITECTURES * each]


def _simulated(each: int, rng: Generator) -> Iterator[tuple[str, Dataset]]:
    for i, family in enumerate(DEVELOPED.values()):
        systems = [sic_only(system) for system in _people(family, each, rng)]
        yield "Validation families", read(frame_of(systems, (50, 100, 200)[i % 3], rng), unit="s")

    systems = _people(battery, each, rng)
    rules = [system.rule.upper() for system in systems]
    yield "10 trials a cell", read(frame_of(systems, 10, rng, rules), unit="s")
    frame = frame_of(systems, 100, rng, rules)
    yield "RTs rounded to 50 ms", read(frame.assign(RT=(frame["RT"] * 20).round() / 20), unit="s")
    deadline = {"cleaning": {"timeouts": {"deadline_ms": 1000}}}
    late = frame.groupby(["Subject", "Condition"])["RT"].transform("quantile", 0.7)
    yield "30% timeouts", read(frame.assign(RT=(frame["RT"] / late).clip(upper=1)), unit="s", design=deadline)
    humped = [system.map(lambda _, own: Either(Sum(own, Normal(0.6, 0.03)), own, 0.4)) for system in systems]
    yield "Two humps, 600 ms apart", read(frame_of(humped, 200, rng, rules), unit="s")


def _summaries(result: Result, found: Finding) -> Array:
    """The median, limits and SD, shape (4, K), of survivor functions, the SIC, the MIC and capacity."""
    cells, posterior = result.cells(*found.key), result.distributions(*found.key)
    curves = [own.survivor(np.quantile(cells[cell].correct_rt, _POINTS)) for cell, own in posterior.items()]
    if set(SIC_CELLS) <= set(cells):
        t = quantile_times([cells[cell] for cell in SIC_CELLS], _POINTS)
        curves.append(sic(t, *(posterior[cell] for cell in SIC_CELLS)))
    draws = np.hstack(curves)
    columns = [*np.vstack([np.quantile(draws, _TAILS, axis=0), draws.std(axis=0)]).T]
    capacities = found.capacities or [found.capacity]
    for each in (found.architecture and found.architecture.mic, *(own and own.summary for own in capacities)):
        if each:
            columns.append([each.median, each.lower, each.upper, (each.upper - each.lower) / 3.92])
    return np.array(columns).T


def _verdicts(found: Finding) -> list[object]:
    architecture, judged = found.architecture, found.capacity or found.capacities
    return [
        *([sorted(architecture.compatible), architecture.selective_influence] if architecture else []),
        *([found.capacity and found.capacity.verdict] if judged else []),
    ]


@dataclass
class Gaps:
    """Between pairs of fits: `medians` in posterior SDs, and `widths` as a share of the interval's."""

    medians: list[float] = field(default_factory=list)
    widths: list[float] = field(default_factory=list)
    same: list[bool] = field(default_factory=list)
    fits: int = 0
    flagged: int = 0

    def add(self, stan: Result, other: Result) -> None:
        for first, second in zip(stan.findings.participants, other.findings.participants, strict=True):
            if not first.converged:
                continue
            self.fits += 1
            handed_over = other.options.sampler == "direct" and other.posterior.has_chains(first.key)
            if handed_over or not second.converged:
                self.flagged += 1
                continue
            (median, lower, upper, sd), own = _summaries(stan, first), _summaries(other, second)
            self.medians += [*np.abs(own[0] - median) / sd]
            self.widths += [*np.abs((own[2] - own[1]) / (upper - lower) - 1)]
            self.same += [a == b for a, b in zip(_verdicts(first), _verdicts(second), strict=True)]

    def __add__(self, other: Gaps) -> Gaps:
        return replace(self, **{name: own + getattr(other, name) for name, own in vars(self).items()})

    def row(self) -> list[object]:
        if not self.medians:
            return [self.fits, self.flagged, *["–"] * 5]
        medians, widths = np.array(self.medians), np.array(self.widths)
        return [
            *(self.fits, self.flagged),
            *(f"{(medians < MEDIANS).mean():.1%}", f"{medians.max():.2f}"),
            *(f"{(widths < WIDTHS).mean():.1%}", f"{widths.max():.0%}"),
            f"{sum(self.same)} of {len(self.same)}",
        ]


def _table(found: dict[str, Gaps], **more: Gaps) -> str:
    header = [
        "Data",
        "Fits",
        "Flagged",
        "Medians within",
        "Largest",
        "Widths within",
        "Largest",
        "Same verdict",
    ]
    rows = found | {"All": sum(found.values(), Gaps())} | more
    return table(header, [[name, *gaps.row()] for name, gaps in rows.items()])


def section(scale: float, seed: int) -> str:
    usual: dict[str, Gaps] = {}
    long: dict[str, Gaps] = {}
    noise = Gaps()
    for name, dataset in (
        *_simulated(max(1, round(4 * scale)), np.random.default_rng(seed)),
        *labs.datasets(),
    ):
        stan = analyze(dataset, Options(seed=seed))
        usual.setdefault(name, Gaps()).add(stan, analyze(dataset, Options(seed=seed + 1, sampler="direct")))
        noise.add(stan, analyze(dataset, Options(seed=seed + 1)))
        long.setdefault(name, Gaps()).add(
            analyze(dataset, Options(seed=seed, draws=LONG)),
            analyze(dataset, Options(seed=seed + 1, draws=LONG, sampler="direct")),
        )
    return f"""## The direct sampler against Stan

Each data set is analysed with both samplers, under different seeds. A fit is one participant in one
condition. It is *flagged* if it fails the direct sampler's diagnostic, and is then left out of the other
columns. Those compare each cell's survivor function and the SIC at the first, fifth and ninth deciles, the
MIC and the capacity summary. *Within* is the share of medians that differ by under {MEDIANS} posterior SD,
and of 95% intervals whose widths differ by under {WIDTHS:.0%}. The verdicts are on architecture, selective
influence and capacity.

With default settings both samplers have Monte Carlo error. The last row shows how much that is:

{_table(usual, **{"Stan against Stan": noise})}

With `--draws {LONG}`, less than half of that error is left:

{_table(long)}"""
