"""The time of the group analyses for a large study: `python -m benchmarks.speed.groups`."""

from collections.abc import Callable
from time import perf_counter

import numpy as np

import sftlab
from benchmarks.markdown import table
from benchmarks.verdicts.effects import study
from sftlab.analysis.group import effects, measures, race

PEOPLE = 200


def _seconds(work: Callable[[], object]) -> str:
    start = perf_counter()
    work()
    return f"{perf_counter() - start:.2f}"


def main() -> None:
    rng = np.random.default_rng(1)
    trials, about = study(PEOPLE, rng)
    analysis = sftlab.analyze(trials, participant_table=about, task="detection", unit="s", sampler="direct")
    result = analysis.result
    found, racers = result.findings.participants, result.study.race_participants
    steps: dict[str, Callable[[], object]] = {
        f"The group model of `{each.name}`, with its ANOVA": lambda each=each: effects.model(
            each, result.dataset, True, rng
        )
        for each in (
            *measures.capacity(found),
            measures.mic(found),
            *measures.prevalences(found),
            *measures.race(racers),
        )
    }
    steps["The six permutation tests"] = lambda: race.tests(racers, result.dataset, False, 1)
    steps["The same with their posteriors"] = lambda: race.tests(racers, result.dataset, True, 1)
    steps["Adding a participant table, in all"] = lambda: analysis.with_participant_table(about)
    print(
        table([f"{PEOPLE} participants", "Seconds"], [[name, _seconds(step)] for name, step in steps.items()])
    )


if __name__ == "__main__":
    main()
