"""People who switch between serial and parallel processing from trial to trial."""

from itertools import product

import numpy as np
import pandas as pd

from benchmarks.markdown import table
from benchmarks.verdicts.architecture import EVERY
from benchmarks.verdicts.runs import analysed, frame_of
from benchmarks.verdicts.trialwise import switching

SHARES = (0.25, 0.5, 0.75)
TRIALS = (200, 400)


def measure(rule: str, trials: int, each: int, seed: list[int]) -> pd.DataFrame:
    rng, people = np.random.default_rng(seed), list(product(EVERY.values(), SHARES)) * each
    systems = [switching(family, rule, share, rng) for family, share in people]
    rows = []
    for person in analysed(frame_of(systems, trials, rng)).findings.participants:
        truth, found = people[int(person.subject)][1], person.architecture
        share, left = found.parallel_share, found.compatible
        rows.append(
            {
                "Interval holds the share": bool(share and share.lower <= truth <= share.upper),
                "Its width": share.upper - share.lower if share else np.nan,
                "Named mixture": left == ["mixture"],
                "Named coactive": left == ["coactive"],
                "Named another": len(left) == 1 and left[0] not in ("mixture", "coactive"),
            }
        )
    return pd.DataFrame(rows)


def section(scale: float, seed: int) -> str:
    each, rows = max(round(2 * scale), 1), []
    for (i, rule), trials in product(enumerate(("or", "and")), TRIALS):
        found = measure(rule, trials, each, [seed, i, trials])
        rows.append([rule.upper(), trials, *(f"{share:.2f}" for share in found.mean())])
    return f"""## Mixtures

Each row has {len(found)} participants, from every family above, who are parallel on 25%, 50% or 75% of trials
and serial on the rest. No task is declared. *Another* is in effect the nearer end of the mixture, so read a
named architecture together with the share's interval.

{table(["Rule", "Trials", *found], rows)}"""
