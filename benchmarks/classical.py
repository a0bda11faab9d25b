"""Error rates and speed of the classical analyses, as quoted in docs/classical.md.

Run `python -m benchmarks.classical`; give a trial file as an argument to time that too.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from sftlab.analysis.observed import Observed
from sftlab.analysis.options import Options
from sftlab.analysis.participant.classical import statistics
from sftlab.analysis.participant.curves import empirical
from sftlab.analysis.participant.verdicts.bounds import violations
from sftlab.analysis.pipeline import analyze
from sftlab.core.cells import SIC_CELLS, Array, Cell, Cells, Sample
from sftlab.core.classical.factorial import mic_tests
from sftlab.core.functionals import FUNCTIONALS
from sftlab.core.simulation.systems import System, factorial, system
from sftlab.core.terms import terms
from sftlab.data.load import read
from sftlab.planning.simulation import simulate

ALPHA = 0.05
FRAME = 1 / 60
WITH_VARIANCES = ("cumulative_hazard", "cumulative_reverse_hazard", "c_or_difference", "c_and_difference")
CURVES = ("sic", "c_or", "c_and", *WITH_VARIANCES, *(f"{name}_variance" for name in WITH_VARIANCES))
RNG = np.random.default_rng(1)

# Base time belongs inside the channels here: added after them, it moves capacity away from 1.
CHANNEL = tuple(system("parallel_or").truth(cell) for cell in ((1, 0), (2, 0)))
UNLIMITED = {rule: factorial(f"parallel_{rule}", CHANNEL, CHANNEL) for rule in ("or", "and")}


def experiment(truth: System, trials: Callable[[Cell], int], spoil: Callable[[Array], Sample]) -> Cells:
    return {cell: spoil(truth.sample(cell, trials(cell), RNG)) for cell in truth.cells}


def _rounded(rt: Array) -> Array:
    return np.ceil(rt / FRAME) * FRAME


def _lopsided(low: int, high: int) -> Callable[[Cell], int]:
    return lambda cell: 100 if min(cell) else low if max(cell) == 1 else high


CASES: dict[str, tuple[Callable[[Cell], int], Callable[[Array], Sample]]] = {
    "exact RTs": (lambda _: 100, Sample.of),
    "16.7 ms frames": (lambda _: 100, lambda rt: Sample.of(_rounded(rt))),
    "16.7 ms frames, 1,000 trials": (lambda _: 1000, lambda rt: Sample.of(_rounded(rt))),
    "frames, 600 ms deadline": (
        lambda _: 100,
        lambda rt: Sample.of(_rounded(rt).clip(max=0.6), None, rt > 0.6),
    ),
    "singles 160 low, 40 high": (_lopsided(160, 40), Sample.of),
    "singles 110 low, 90 high": (_lopsided(110, 90), Sample.of),
}


def _named(cells: Cells) -> dict[str, tuple[float, float]]:
    return {
        each.name: (test.value, test.p_value) for each, test in statistics.statistics(Observed(cells)).items()
    }


def capacity_level(runs: int) -> None:
    print("\n| Data | Rule | Mean z | Rejections, pooled | Rejections, HH |\n|---|---|---|---|---|")
    for name, case in CASES.items():
        for rule, truth in UNLIMITED.items():
            found = [_named(experiment(truth, *case)) for _ in range(runs)]
            pooled, high = (np.array([rows[f"cz_{rule}{end}"] for rows in found]) for end in ("", "_HH"))
            rates = " | ".join(f"{np.mean(tests[:, 1] < ALPHA):.3f}" for tests in (pooled, high))
            print(f"| {name} | {rule.upper()} | {pooled[:, 0].mean():.2f} | {rates} |")


def mic_level(runs: int) -> None:
    print("\n| Architecture | Trials | ANOVA | ART |\n|---|---|---|---|")
    for name in ("serial_or", "serial_and"):
        for trials in (50, 200, 800):
            tests = [mic_tests([system(name).sample(c, trials, RNG) for c in SIC_CELLS]) for _ in range(runs)]
            anova, art = np.mean(np.array(tests)[..., 1] < ALPHA, axis=0)
            print(f"| {name} | {trials} | {anova:.3f} | {art:.3f} |")


def _only_high(truth: System) -> System:
    return System({cell: process for cell, process in truth.cells.items() if 1 not in cell}, truth.rule)


def violation_rates(runs: int) -> None:
    """A system that ignores its slower channel lies on Grice's bound at all times: the hardest null."""
    low, high = CHANNEL
    systems = {
        "on Grice's bound": ("bound_or_lower", System({(2, 0): high, (0, 1): low, (2, 1): high}, "or")),
        "independent race": ("bound_or_upper", _only_high(UNLIMITED["or"])),
        "coactive": ("bound_or_upper", _only_high(system("coactive"))),
    }
    print("\n| System | Bound | Called violated, bootstrap | Called violated, posterior |\n|---|---|---|---|")
    for name, (bound, truth) in systems.items():
        dataset, rates = read(simulate(truth, runs, 200), unit="s"), []
        for model in ("none", "smooth"):
            result = analyze(dataset, Options(model=model))
            called = [
                row.violated
                for key in dataset.groups
                for row in violations(result.observed(*key), result.fitted(*key))
                if row.bound == bound
            ]
            rates.append(f"{np.mean(called):.3f}")
        print(f"| {name} | {bound} | {' | '.join(rates)} |")


def coverage(runs: int) -> None:
    truths = {
        "sic": factorial("parallel_or", CHANNEL, CHANNEL, singles=False),
        **{f"c_{rule}": _only_high(truth) for rule, truth in UNLIMITED.items()},
    }
    print("\n| Function | Pointwise | Simultaneous |\n|---|---|---|")
    for function, truth in truths.items():
        [term] = (term for term in terms(truth.cells) if term.function == function)
        parts = [truth.truth(cell) for (cell,) in term.pools]
        shares = {"pointwise": [], "simultaneous": []}
        for seed in range(runs):
            cells = truth.experiment(200, RNG)
            for band, hits in shares.items():
                [curve] = empirical.curves(cells, [function], level=0.95, band=band, seed=seed)
                true = FUNCTIONALS[function].evaluate(curve.time, *parts)
                inside = (curve.lower <= true) & (true <= curve.upper)
                hits.append(inside.mean() if band == "pointwise" else inside.all())
        print(f"| {function} | {np.mean(shares['pointwise']):.3f} | {np.mean(shares['simultaneous']):.3f} |")


def _cpu_seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(5))


def speed(path: str | None) -> None:
    print("\n| Input | Tests, CPU s | Curves of H, K, capacity and SIC, CPU s |\n|---|---|---|")
    for trials in (1_000, 10_000, 100_000):
        cells = UNLIMITED["or"].experiment(trials, RNG)
        tests = _cpu_seconds(partial(_named, cells))
        curves = _cpu_seconds(partial(empirical.curves, cells, CURVES))
        print(f"| {trials} trials a cell | {tests:.3f} | {curves:.3f} |")
    if path:
        dataset = read(path)
        tests = _cpu_seconds(lambda: analyze(dataset, Options(model="none")))
        curves = _cpu_seconds(lambda: [empirical.curves(cells, CURVES) for cells in dataset.groups.values()])
        print(f"| {path} | {tests:.3f} | {curves:.3f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?")
    parser.add_argument("--runs", type=int, default=1000)
    arguments = parser.parse_args()
    capacity_level(arguments.runs)
    mic_level(arguments.runs)
    violation_rates(arguments.runs // 10)
    coverage(arguments.runs // 4)
    speed(arguments.file)
