"""Identification, Otto's race, switch costs and capacity from accuracy, on people whose truth is known."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.markdown import table
from benchmarks.verdicts.runs import analysed
from sftlab.analysis.options import Options
from sftlab.analysis.participant import redundancy
from sftlab.analysis.pipeline import observe
from sftlab.analysis.result import Result
from sftlab.core.cells import Array
from sftlab.data.load import read
from sftlab.report.text import labels, race

THREE = [(2, 0), (0, 2), (2, 2)]
Person = Callable[[Generator], pd.DataFrame]


def _shuffled(cells: list[tuple[int, int]], trials: int, rng: Generator) -> Array:
    return rng.permutation(np.repeat(cells, trials, axis=0))


def _frame(levels: Array, rt: Array, correct: Array | bool = True) -> pd.DataFrame:
    return pd.DataFrame({"RT": rt, "Correct": correct, "Channel1": levels[:, 0], "Channel2": levels[:, 1]})


def study(person: Person, people: int, rng: Generator) -> pd.DataFrame:
    return pd.concat(person(rng).assign(Subject=f"P{i}", Condition="task") for i in range(people))


def identifier(errors: str, trials: int, slowing: float, rng: Generator) -> pd.DataFrame:
    """Both channels finish, and 15% of responses are wrong. With two targets each takes `slowing` as long."""
    levels = _shuffled([*THREE, (0, 0)], trials, rng)
    medians = np.where(levels > 0, rng.uniform(0.25, 0.35, 2), rng.uniform(0.28, 0.45, 2))
    times = medians * rng.lognormal(0, 0.35, levels.shape) * np.where(levels.all(axis=1), slowing, 1)[:, None]
    wrong = rng.random(levels.shape) < (np.where(levels > 0, 0.11, 0.045) if errors == "channels" else 0)
    rt, correct = np.where(wrong, 1.3 * times, times).max(axis=1), ~wrong.any(axis=1)
    other = rng.random(len(rt))
    if errors == "slips":
        correct = other > 0.15
    if errors == "guesses":
        rt, correct = np.where(other < 0.2, rng.uniform(0.05, 0.5, len(rt)), rt), other > 0.15
    return _frame(levels, rt + rng.normal(0.25, 0.03, len(rt)), correct)


def noisy_racer(rho: float, eta: float, trials: int, strays: float, rng: Generator) -> pd.DataFrame:
    levels = _shuffled(THREE, trials, rng)
    both, scores = levels.all(axis=1)[:, None], rng.standard_normal(levels.shape)
    scores[:, 1] = rho * scores[:, 0] + np.sqrt(1 - rho**2) * scores[:, 1]
    rates = rng.uniform(2.7, 3.3, 2) + (rng.uniform(0.4, 0.6, 2) + eta * both) * scores
    rt, other = 1 / np.where(levels > 0, rates, 0).max(axis=1).clip(min=0.5), rng.random(len(levels))
    rt = np.where(other < strays, rng.uniform(0.1, 1, len(rt)), rt)
    return _frame(levels, rt.round(3), other < 1 - 2 * strays)


def switcher(cost: float, gain: float, trials: int, rng: Generator) -> pd.DataFrame:
    """A race in which a single target after the other one pays `cost`, and both together save `gain`."""
    levels = _shuffled(THREE, trials, rng)
    times = np.where(levels > 0, 0.15 * rng.lognormal(rng.normal(0, 0.1), 0.3, levels.shape), np.inf)
    switched = ~(levels * np.roll(levels, 1, axis=0)).any(axis=1)
    return _frame(levels, 0.2 + times.min(axis=1) + cost * switched - gain * levels.all(axis=1))


def detector(capacity: float, guesses: float, lapses: float, trials: int, rng: Generator) -> pd.DataFrame:
    """Faint targets. With both, each one's chance of being missed is raised to the power `capacity`."""
    levels = _shuffled([*THREE, (0, 0)], trials, rng)
    missed = np.where(levels > 0, rng.uniform(0.25, 0.5, 2), 1).prod(axis=1) ** np.where(
        levels.all(axis=1), capacity, 1
    )
    yes = (rng.random(len(levels)) > missed * (1 - guesses)) & (rng.random(len(levels)) > lapses)
    return _frame(levels, 0.3 + rng.lognormal(-1.2, 0.4, len(levels)), yes == levels.any(axis=1))


def _direct(person: Person, people: int, rng: Generator, task: str, model: str = "smooth") -> Result:
    options = Options(model=model, **{"sampler": "direct"} if model == "smooth" else {})
    return analysed(study(person, people, rng), options, task=task)


def _shares(words: list[str], among: tuple[str, ...]) -> list[str]:
    return [f"{Counter(words)[word] / len(words):.1%}" for word in among]


def _identification(people: int, rng: Generator) -> str:
    rows = []
    for errors, trials, slowing in (
        *((errors, trials, 1.0) for errors in ("channels", "slips", "guesses") for trials in (100, 400)),
        ("channels", 100, 1.25),
        ("channels", 100, 0.8),
    ):
        result = _direct(partial(identifier, errors, trials, slowing), people, rng, "identification")
        said = [str(each.capacity) for each in labels.verdicts(result).values()]
        rejected = np.mean([own.verdict.capacity != "inconclusive" for own in result.classical.participants])
        rows.append(
            [
                errors,
                trials,
                f"{slowing:g}",
                *_shares(said, ("limited", "super", "unlimited")),
                f"{rejected:.1%}",
            ]
        )
    return table(["Errors", "Trials", "Time with both", "Limited", "Super", "Unlimited", "z rejects"], rows)


def _otto(people: int, rng: Generator) -> str:
    rows = []
    for rho, eta, trials, strays in (
        (-0.6, 0.1, 100, 0),
        (0, 0, 100, 0),
        (0.4, 0.2, 100, 0),
        (-0.85, 0.1, 50, 0),
        (-0.5, 0.15, 400, 0),
        (-0.5, 0.1, 100, 0.02),
    ):
        dataset = read(study(partial(noisy_racer, rho, eta, trials, strays), people, rng), task="detection")
        fits = [redundancy.noisy_race(each, 1) for each in observe(dataset, Options()).values()]
        held = (
            np.mean(
                [
                    bool(fit) and fit.parameters[name].lower <= truth <= fit.parameters[name].upper
                    for fit in fits
                ]
            )
            for name, truth in (("correlation", rho), ("noise", eta))
        )
        rows.append([f"{rho:g}", f"{eta:g}", trials, f"{strays:.0%}", *(f"{each:.1%}" for each in held)])
    return table(["ρ", "η", "Trials", "Strays", "ρ covered", "η covered"], rows)


def _switches(groups: int, rng: Generator) -> str:
    rows = []
    for cost, gain in ((0.08, 0), (0.15, 0), (0, 0.02), (0.08, 0.02)):
        studies = [
            _direct(partial(switcher, cost, gain, 120), 12, rng, "detection", "none") for _ in range(groups)
        ]
        tests = [each.study.race[0] for each in studies]
        own = [str(found.miller) for each in studies for found in labels.verdicts(each).values()]
        shares = (
            np.mean([each.is_violated(0.05) for each in tests]),
            np.mean([race.survives(each, 0.05) for each in tests]),
        )
        rows.append(
            [
                f"{1000 * cost:g}",
                f"{1000 * gain:g}",
                *(f"{each:.0%}" for each in shares),
                *_shares(own, ("violated",)),
            ]
        )
    return table(
        [
            "Switch cost (ms)",
            "True gain (ms)",
            "Groups past the bound",
            "Also on repeats",
            "People, also on repeats",
        ],
        rows,
    )


def _accuracy(people: int, rng: Generator) -> str:
    rows = []
    for capacity, guesses, lapses in ((1, 0, 0), (1, 0.2, 0), (1, 0.1, 0.02), (0.6, 0.1, 0), (1.5, 0.1, 0)):
        dataset = read(
            study(partial(detector, capacity, guesses, lapses, 300), people, rng), task="detection"
        )
        found = redundancy.accuracies(observe(dataset, Options()))
        held = np.mean([each.coefficient.lower <= capacity <= each.coefficient.upper for each in found])
        said = _shares([each.verdict for each in found], ("limited", "super", "unlimited"))
        rows.append([f"{capacity:g}", f"{guesses:.0%}", f"{lapses:.0%}", *said, f"{held:.1%}"])
    return table(["Capacity", "Guesses", "Lapses", "Limited", "Super", "Unlimited", "Covered"], rows)


def section(scale: float, seed: int) -> str:
    rng, people, groups = np.random.default_rng(seed), round(200 * scale), round(40 * scale)
    return f"""## Other designs

Each row has {people} simulated people, or {groups} groups of 12. Trials are per cell.

**Identification**, with 15% errors, by the direct sampler. Errors come from the channels, from slips of the
hand, or from guesses on a fifth of trials. Capacity is unlimited where the time with both targets is 1.

{_identification(people, rng)}

**Otto and Mamassian's race.** A fit that fails counts as not covering. With strays, twice as many trials are
missed.

{_otto(people, rng)}

**Switch costs**, with 120 trials and no hazard model. With no true gain, only the cost can pass Miller's
bound.

{_switches(groups, rng)}

**Capacity from accuracy**, with 300 trials and a quarter to a half of single targets missed.

{_accuracy(people, rng)}"""
