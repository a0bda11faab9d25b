"""How often the architecture verdict is right, and how often it keeps the truth."""

import numpy as np
import pandas as pd

from benchmarks.markdown import table
from benchmarks.verdicts.families import FAMILIES
from benchmarks.verdicts.runs import run, sic_only
from sftlab.analysis.verdicts.architecture import judge_architecture
from sftlab.core.architectures import ARCHITECTURES
from sftlab.models.smooth.model import approximate_fit

TRIALS = (50, 100, 200)


def measure(family: str, trials: int, each: int, seed: int) -> pd.DataFrame:
    """The battery is analysed in groups of one architecture, and the other families in groups of all five."""
    rng = np.random.default_rng(seed)
    battery = family == "open battery"
    truths = np.repeat(ARCHITECTURES, each) if battery else np.tile(ARCHITECTURES, each)
    systems = [sic_only(FAMILIES[family](truth, rng)) for truth in truths]
    rows = []
    for truth, person in zip(truths, run(systems, trials, seed), strict=True):
        found = person.finding.architecture
        row = {"truth": truth, "right": found.best == truth, "kept": truth in found.compatible}
        row |= {
            "size": len(found.compatible),
            "violated": found.best is None,
            "alone": found.compatible == [truth],
        }
        if battery:
            cells = person.result.cells(*person.key)
            quick = judge_architecture(cells, approximate_fit(cells, 400, rng))
            row |= {"quick_alone": quick.compatible == [truth], "quick_same": quick.best == found.best}
        rows.append(row)
    return pd.DataFrame(rows).assign(family=family, trials=trials)


def section(scale: float, seed: int) -> str:
    battery, other = round(100 * scale), round(30 * scale)
    people = pd.concat(
        measure(family, trials, battery if family == "open battery" else other, seed + 1000 * i + trials)
        for i, family in enumerate(FAMILIES)
        for trials in TRIALS
    )
    rows = []
    for (family, trials), group in people.groupby(["family", "trials"], sort=False):
        kept = group.groupby("truth")["kept"].mean()[list(ARCHITECTURES)]
        shares = (group["right"].mean(), group["size"].mean(), *kept, group["violated"].mean())
        rows.append([family, trials, *(f"{share:.2f}" for share in shares)])
    quick = people[people["family"] == "open battery"].groupby("trials")[
        ["alone", "quick_alone", "quick_same"]
    ]
    names = [name.replace("_", " ") for name in ARCHITECTURES]
    families = "\n".join(f"- **{name}:** {family.__doc__}" for name, family in FAMILIES.items())
    return f"""## Architecture

There are {battery} simulated participants of each architecture in a row of the open battery, and {other} in
the other rows. The battery is analysed in groups of one architecture, and the other families in mixed groups
of all five. The first five families, with other seeds, were also used to develop the rules.

{families}

*Right* is the share whose best-supported architecture is the true one, and *size* the mean number in
`compatible`. The next five columns give how often `compatible` holds the truth, for each true architecture.
*Violated* is how often selective influence was wrongly rejected, which counts as a miss everywhere.

{table(["Family", "Trials", "Right", "Size", *names, "Violated"], rows)}

For comparison, the R package sft 2.4 at its default level is right on the open battery for 0.49, 0.56 and
0.57 of participants at 50, 100 and 200 trials. Those three figures are not measured by this command.

### The planner's approximation

The planner replaces Stan by a Laplace approximation. On the battery's participants above:

{
        table(
            ["Trials", "Conclusive and right, Stan", "The same, approximation", "Same best architecture"],
            (
                [trials, *(f"{share:.2f}" for share in shares)]
                for trials, shares in quick.mean().astype(float).iterrows()
            ),
        )
    }"""
