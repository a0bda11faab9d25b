"""LBA channels against a plain trial-level fit in Stan. It takes about half an hour."""

import os
from itertools import product
from pathlib import Path

import numpy as np
from numpy.random import Generator

from benchmarks.markdown import table
from sftlab.core.cells import SIC_CELLS, Cell, Sample
from sftlab.models.process import fitting, guesses, sampling
from sftlab.models.process.candidates import Kind, ProcessModel
from sftlab.models.process.counts import count
from sftlab.models.process.likelihood import Likelihood
from sftlab.models.process.registry import FAMILIES
from sftlab.models.stan import runner, toolchain
from sftlab.progress import silent

PROGRAM = str(Path(__file__).resolve().parent / "lba")
TRIALS = 100
CELLS = list(dict.fromkeys([*SIC_CELLS, *product((-1, 1, 2), repeat=2)]))
DRIFTS = {"parallel": {-1: 0.22, 1: 0.7, 2: 0.88}, "coactive": {-1: 0.3, 1: 0.82, 2: 0.95}}
SCHEDULE = runner.Schedule(chains=2, warmup=500, draws=500)
NAMES = [
    *("base time", "base spread", "stray", "stretch yes with one target", "stretch no with one target"),
    *(f"drift {channel} {level}" for channel in (1, 2) for level in ("weak distractor", "low", "high")),
    *("drift spread", "distance", "start", "bias"),
]


def _race(v: float, n: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    drifts = rng.normal([[v], [1 - v]], 0.17, (2, n))
    times = (0.38 - rng.uniform(0, 0.2, (2, n))) / np.maximum(drifts, 1e-9)
    return times.min(axis=0), times[0] < times[1]


def simulated(kind: Kind, trials: int, rng: Generator) -> dict[Cell, Sample]:
    """A start range of 0.2 s, thresholds of 0.38 s, a drift SD of 0.17 and a base time of 250 ± 35 ms."""
    cells = {}
    for cell in CELLS:
        drifts = [DRIFTS[kind][level] for level in cell]
        if kind == "coactive":
            time, yes = _race(np.prod(drifts), trials, rng)
        else:
            times, said = map(np.array, zip(*(_race(v, trials, rng) for v in drifts), strict=True))
            yes = said.all(axis=0)
            time = np.where(yes, times.max(axis=0), np.where(said, np.inf, times).min(axis=0))
        cells[cell] = Sample.of(np.minimum(time, 5) + rng.normal(0.25, 0.035, trials), yes == (min(cell) > 0))
    return cells


def _stan_data(cells: dict[Cell, Sample], likelihood: Likelihood) -> dict[str, object]:
    """The same priors and time scale."""
    counts, terms = likelihood.counts, likelihood.terms
    rt = (np.concatenate([each.rt for each in cells.values()]) - counts.origin) / counts.unit
    edges, last = np.arange(0, rt.max() + 1, 0.05), counts.edges[-1]
    priors = dict(zip(terms.names, zip(terms.mean, terms.sd, strict=True), strict=True))
    mean, sd = np.transpose([priors.get(name, (0, 1)) for name in NAMES])
    return {
        "coactive": int(likelihood.model.kind == "coactive"),
        "N": len(rt),
        "T": len(edges) - 1,
        "edges": edges[1:],
        "middles": edges[1:] - edges[1] / 2,
        "rt": rt,
        "cell": np.repeat(np.arange(1, 10), [len(each.rt) for each in cells.values()]),
        "response": np.concatenate([2 - (each.correct == (min(cell) > 0)) for cell, each in cells.items()]),
        "level": np.maximum(CELLS, 0) + 1,
        "stray_density": guesses.STRAYS_IN_TIME / (last - guesses.FIRST_STRAY) / 2,
        "prior_mean": mean,
        "prior_sd": sd,
        "usual_log_time": likelihood.model.usual_log_time,
    }


def _cpu() -> float:
    return sum(os.times()[:4])


def _row(kind: Kind, seed: int) -> list[object]:
    cells, family = simulated(kind, TRIALS, np.random.default_rng(seed)), FAMILIES["lba"]
    started = _cpu()
    likelihood = Likelihood(count(cells, family.bins), ProcessModel(kind, "conjunction"), family)
    ours = sampling.sample(fitting.fit([likelihood])[0], seed)
    own = _cpu() - started
    run = runner.sample(
        PROGRAM, _stan_data(cells, likelihood), SCHEDULE, variables=["theta"], seed=seed, cores=1
    )
    plain = _cpu() - started - own
    theirs = run.draws["theta"].reshape(-1, len(NAMES))[:, list(map(NAMES.index, likelihood.terms.names))]
    gaps, ratios = np.abs(ours.mean(0) - theirs.mean(0)) / theirs.std(0), ours.std(0) / theirs.std(0)
    return [
        kind,
        f"{np.median(gaps):.2f}",
        f"{gaps.max():.2f} ({likelihood.terms.names[gaps.argmax()]})",
        f"{ratios.min():.2f} to {ratios.max():.2f}",
        f"{own:.1f}",
        f"{plain:,.0f}",
        f"1/{plain / own:.0f}",
        f"{run.diagnostics.max_rhat:.3f}",
        f"{run.diagnostics.min_ess_bulk:.0f}",
    ]


def section(scale: float, seed: int) -> str:
    toolchain.executable(PROGRAM, silent)
    header = [
        "Model",
        "Median gap",
        "Largest gap",
        "Ratio of SDs",
        "CPU s",
        "Stan's",
        "Ratio",
        "Stan's R-hat",
        "Its ESS",
    ]
    return f"""## LBA channels against Stan

One participant is simulated from each model, with {TRIALS} trials in each of nine cells. A plain Stan program
fits the same model and priors to every trial, in {SCHEDULE.chains} chains of {SCHEDULE.draws} draws after as
many of warm-up. A gap is that between a parameter's two posterior means, in SDs.

{table(header, [_row(kind, seed) for kind in DRIFTS])}"""
