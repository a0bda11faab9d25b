"""People who switch between serial and parallel processing from trial to trial."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.markdown import table
from benchmarks.verdicts.architecture import DEVELOPED, UNSEEN, four_cells
from benchmarks.verdicts.runs import architectures

SHARES = (0.25, 0.5, 0.75)
TRIALS = 400


def measure(families: Sequence[str], rule: str, each: int, seed: list[int]) -> pd.DataFrame:
    rng, people = np.random.default_rng(seed), list(product(families, SHARES)) * each
    verdicts = architectures([four_cells(family, f"mixture_{rule}", TRIALS, rng, p) for family, p in people])
    return pd.DataFrame(
        {
            "Named a mixture": found.named == "mixture",
            "Named pure": found.named not in ("mixture", None),
            "Interval holds the share": bool(share and share.lower <= truth <= share.upper),
            "Its width": share.upper - share.lower if share else np.nan,
        }
        for (_, truth), found in zip(people, verdicts, strict=True)
        for share in [found.parallel_share]
    )


def section(scale: float, seed: int) -> str:
    rows = []
    for i, (name, families, each) in enumerate((("unseen", list(UNSEEN), 20), ("developed", DEVELOPED, 4))):
        found = {
            rule.upper(): measure(families, rule, max(round(each * scale), 1), [seed, i, j])
            for j, rule in enumerate(("or", "and"))
        }
        for rule, own in (found | {"both": pd.concat(found.values())}).items():
            rows.append([name, rule, len(own), *(f"{share:.2f}" for share in own.mean())])
    return f"""## Mixtures

These participants are parallel on 25%, 50% or 75% of trials and serial on the rest. They have {TRIALS}
trials in each of four cells, and no task is declared.

{table(["Families", "Rule", "People", *own], rows)}"""
