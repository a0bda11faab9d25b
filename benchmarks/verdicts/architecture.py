"""How often one architecture is named and is right, and how often the truth is kept."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.markdown import table
from benchmarks.verdicts.families import DEVELOPED, UNSEEN
from benchmarks.verdicts.runs import analysed, frame_of, sic_only
from sftlab.analysis.participant.verdicts.judge import judge
from sftlab.analysis.result import Result
from sftlab.core.architectures import ARCHITECTURES
from sftlab.core.simulation.systems import System
from sftlab.core.tasks import Task
from sftlab.models.hazard.smooth.model import approximate_fit

TRIALS = (50, 100, 200)
EVERY = DEVELOPED | UNSEEN
_TASKS: dict[str | None, Task] = {"or": "detection", "and": "exhaustive"}


def outcome(truth: str, compatible: Sequence[str]) -> dict[str, bool]:
    one, kept = len(compatible) == 1, truth in compatible
    return {"right": one and kept, "kept": kept, "wrong": one and not kept}


def _outcomes(result: Result, truths: Sequence[str]) -> Iterator[dict[str, bool]]:
    for found in result.findings.participants:
        yield outcome(truths[int(found.subject)], found.architecture.compatible if found.architecture else [])


def _approximated(result: Result, truths: Sequence[str], rng: np.random.Generator) -> Iterator[bool]:
    for key in (found.key for found in result.findings.participants):
        observed = result.observed(*key)
        quick = judge(key, observed, approximate_fit(observed.to_fit, 400, rng)).finding.architecture
        yield quick.compatible == [truths[int(key.subject)]]


def measure(family: str, trials: int, each: int, seed: list[int]) -> pd.DataFrame:
    rng, truths = np.random.default_rng(seed), ARCHITECTURES * each
    result = analysed(frame_of([sic_only(EVERY[family](truth, rng)) for truth in truths], trials, rng))
    found = pd.DataFrame(_outcomes(result, truths))
    return found.assign(quick=list(_approximated(result, truths, rng))) if family == "open battery" else found


def with_task(family: str, each: int, seed: list[int]) -> pd.DataFrame:
    """With single targets. Trials with no target would change nothing, since nobody errs."""
    rng, truths = np.random.default_rng(seed), ARCHITECTURES * each
    systems: list[System] = [EVERY[family](truth, rng) for truth in truths]
    frame = frame_of(systems, TRIALS[-1], rng, [system.rule for system in systems])
    return pd.DataFrame(_outcomes(analysed(frame, design={"tasks": _TASKS}), truths))


def _shares(found: pd.DataFrame) -> list[str]:
    return [f"{found[name].mean():.3f}" for name in ("right", "kept", "wrong")]


def section(scale: float, seed: int) -> str:
    battery, other = round(60 * scale), round(20 * scale)
    sizes = dict.fromkeys(EVERY, other) | {"open battery": battery}
    found = {
        (family, trials): measure(family, trials, sizes[family], [seed, i, trials])
        for (i, family), trials in product(enumerate(EVERY), TRIALS)
    }
    names = {family: f"{family} (unseen)" if family in UNSEEN else family for family in EVERY}
    rows = [[names[family], trials, *_shares(own)] for (family, trials), own in found.items()]
    declared = [
        [names[family], *_shares(with_task(family, other, [seed, i]))]
        for i, family in enumerate(("open battery", *UNSEEN))
    ]
    quick = ", ".join(f"{found['open battery', trials]['quick'].mean():.2f}" for trials in TRIALS)
    families = "\n".join(f"- **{names[name]}:** {family.__doc__}" for name, family in EVERY.items())
    header = ["Named rightly", "Truth kept", "Named wrongly"]
    return f"""## Architecture

A row of the open battery has {5 * battery} simulated participants, and every other row {5 * other}, with the
five architectures in equal shares. The rule is tuned to the first {len(DEVELOPED)} families, on other
seeds than these. The unseen ones are held out from that tuning.

{families}

*Named* means that `compatible` holds exactly one candidate. These have the four SIC cells and no task:

{table(["Family", "Trials", *header], rows)}

With a declared task, single targets too, and {TRIALS[-1]} trials a cell:

{table(["Family", *header], declared)}

For comparison, the R package sft 2.4 always names one architecture. On the open battery it is right for 0.52,
0.57 and 0.62 of participants at 50, 100 and 200 trials with its SIC tests at an alpha of .33, its kinder
setting, and wrong for the rest. Those three figures are not measured by this command.

The planner replaces Stan by the direct sampler, which names {quick} of the same battery rightly."""
