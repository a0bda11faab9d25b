"""How often one architecture is named from the four double-target cells, and how often rightly."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.markdown import table
from benchmarks.verdicts import deciders, families, trialwise
from benchmarks.verdicts.runs import architectures
from sftlab.analysis.records.architecture import ProcessVerdict
from sftlab.core.architectures import ARCHITECTURES
from sftlab.core.cells import SIC_CELLS, Cells, Sample

TRIALS = (50, 100, 200, 800)
DECIDERS = deciders.DEVELOPED | deciders.UNSEEN
EVERY = families.DEVELOPED | DECIDERS
UNSEEN = deciders.UNSEEN
DEVELOPED = [name for name in EVERY if name not in UNSEEN]


def four_cells(family: str, name: str, trials: int, rng: Generator, share: float = 0.5) -> Cells:
    """`name` is an architecture, or `mixture_or` or `mixture_and` with this `share` of parallel trials."""
    kind, _, rule = name.partition("_")
    if family in DECIDERS:
        task = "conjunction" if (rule or rng.choice(["or", "and"])) == "and" else "detection"
        person = deciders.Person.of(DECIDERS[family], kind, True, task, rng, share)
        return {cell: person.sample(cell, trials, rng) for cell in SIC_CELLS}
    make = families.DEVELOPED[family]
    system = trialwise.switching(make, rule, share, rng) if kind == "mixture" else make(name, rng)
    return {cell: Sample.of(system.sample(cell, trials, rng)) for cell in SIC_CELLS}


def outcomes(truths: Sequence[str], verdicts: Sequence[ProcessVerdict]) -> pd.DataFrame:
    """`chance` is the probability of the best candidate, and `best` whether that is the truth."""
    return pd.DataFrame(
        {
            "truth": truth,
            "right": found.named == truth,
            "wrong": found.named not in (truth, None),
            "kept": truth in found.compatible,
            "best": found.best == truth,
            "chance": found.weights.get(found.best, 0),
        }
        for truth, found in zip(truths, verdicts, strict=True)
    )


def right_and_wrong(found: pd.DataFrame) -> str:
    return f"{found['right'].mean():.2f} / {found['wrong'].mean():.3f}"


def people(family: str, trials: int, scale: float, seed: int) -> tuple[list[str], list[Cells]]:
    rng = np.random.default_rng([seed, list(EVERY).index(family), trials])
    truths = list(ARCHITECTURES) * max(round((40 if family in UNSEEN else 10) * scale), 1)
    return truths, [four_cells(family, truth, trials, rng) for truth in truths]


def _measure(family: str, trials: int, scale: float, seed: int) -> pd.DataFrame:
    truths, cells = people(family, trials, scale, seed)
    return outcomes(truths, architectures(cells)).assign(
        family=family, trials=trials, unseen=family in UNSEEN
    )


def _row(name: str, found: pd.DataFrame) -> list[str]:
    by_trials = (right_and_wrong(own) for _, own in found.groupby("trials"))
    return [name, *by_trials, f"{found['wrong'].mean():.3f}", f"{found['kept'].mean():.2f}"]


def section(scale: float, seed: int) -> str:
    found = pd.concat(_measure(family, trials, scale, seed) for family, trials in product(EVERY, TRIALS))
    sets = {"unseen": found[found["unseen"]], "developed": found[~found["unseen"]]}
    rows = []
    for name, own in sets.items():
        rows += [_row(f"**All {name}**", own), *(_row(*each) for each in own.groupby("family", sort=False))]
    ranges = pd.cut(found["chance"], [0.5, 0.7, 0.9, 1], labels=[".5 to .7", ".7 to .9", "above .9"])
    calibration = [
        [
            given,
            *(f"{each['best'].mean():.2f} of {len(each):,}" for _, each in list(own.groupby("unseen"))[::-1]),
        ]
        for given, own in found.groupby(ranges, observed=True)
    ]
    sizes = [len(own) // own["family"].nunique() // len(TRIALS) for own in sets.values()]
    described = "\n".join(f"- **{name}:** {family.__doc__}" for name, family in EVERY.items())
    return f"""## Architecture from four cells

No task is declared, and the five architectures come in equal shares. The models and their priors were
developed on the first {len(DEVELOPED)} families, with other seeds. The last {len(UNSEEN)} were first run when
those were final, and none of them has the models' own distributions. A few thresholds of the rule were set
after that run. In the last {len(DECIDERS)} a channel decides "yes" or "no" and can be wrong, and
{deciders.STRAYS:.1%} of responses are strays.

{described}

Each pair is the share named rightly / wrongly, of {sizes[0]} participants of an unseen family or {sizes[1]}
of another. *Kept* is how often `compatible` holds the truth.

{table(["Family", *(f"{n} trials" for n in TRIALS), "Wrong in all", "Kept"], rows)}

The most probable architecture is the true one about as often as its probability says:

{table(["Its probability", "Right, in unseen families", "In the others"], calibration)}

For comparison, the R package sft 2.4 always names one architecture. On the open battery it is right for 0.52,
0.57 and 0.62 of participants at 50, 100 and 200 trials with its SIC tests at an alpha of .33, its kinder
setting, and wrong for the rest. Those three figures are not measured by this command."""
