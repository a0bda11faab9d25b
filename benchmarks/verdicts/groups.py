"""The verdict for groups whose individuals have too few trials for one."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.markdown import table
from benchmarks.verdicts.architecture import UNSEEN, four_cells
from benchmarks.verdicts.runs import architectures
from sftlab.analysis.group import verdicts
from sftlab.analysis.records.architecture import RULE, ProcessVerdict
from sftlab.core.architectures import ARCHITECTURES, PARALLEL, SERIAL, Architecture

PEOPLE, TRIALS = 24, 50
SIZES, LENGTHS = (10, PEOPLE, 300), (25, TRIALS, 200)
POOL, GROUPS = 120, 40

Pools = dict[Architecture, list[ProcessVerdict]]


def _verdict(pools: Pools, kinds: Sequence[Architecture], size: int, rng: Generator) -> str | None:
    each, people = size // len(kinds), []
    for pool in map(pools.__getitem__, kinds):
        people += [pool[i] for i in rng.choice(len(pool), each, replace=each > len(pool))]
    found, mixed = verdicts.architecture(people, RULE)
    return "mixed" if mixed else found and found.named


def _measure(family: str, trials: int, pool: int, rng: Generator) -> pd.DataFrame:
    pools = {
        kind: architectures([four_cells(family, kind, trials, rng) for _ in range(pool)])
        for kind in ARCHITECTURES
    }
    groups = [*product(zip(ARCHITECTURES), SIZES), *product(product(SERIAL, PARALLEL), [PEOPLE])]
    return pd.DataFrame(
        {"family": family, "trials": trials, "size": size, "alike": len(kinds) == 1}
        | {"right": said in kinds, "mixed": said == "mixed", "named": said not in ("mixed", None)}
        for kinds, size in groups * GROUPS
        for said in [_verdict(pools, kinds, size, rng)]
    )


def _row(name: str, found: pd.DataFrame) -> list[str]:
    alike, split = found[found["alike"]], found[~found["alike"]]
    shares = [
        alike["right"],
        alike["named"] & ~alike["right"],
        alike["mixed"],
        split["mixed"],
        split["named"],
    ]
    return [name, *(f"{each.mean():.1%}" for each in shares)]


def section(scale: float, seed: int) -> str:
    pool, rng = max(round(POOL * scale), PEOPLE), np.random.default_rng(seed)
    found = pd.concat(_measure(family, trials, pool, rng) for family, trials in product(UNSEEN, LENGTHS))
    usual = found[(found["size"] == PEOPLE) & (found["trials"] == TRIALS)]
    rows = [_row("**All**", usual), *(_row(*each) for each in usual.groupby("family", sort=False))]
    header = ["Family", "Alike: right", "Wrong", "Mixed", "Split: mixed", "Named"]
    alike = found[found["alike"]].assign(wrong=lambda each: each["named"] & ~each["right"])
    shares = alike.groupby(["size", "trials"])[["right", "wrong", "mixed"]].mean()
    by_size = [
        [size, *(" / ".join(f"{each:.2f}" for each in shares.loc[size, trials]) for trials in LENGTHS)]
        for size in SIZES
    ]
    return f"""## Groups

For each unseen family, architecture and number of trials, {pool} people were fitted once, on four cells and
with no task. {GROUPS} groups of each kind are drawn from them, so groups overlap, and the largest repeat
people. A split group is half serial and half parallel, in all four pairings. With {PEOPLE} people and
{TRIALS} trials:

{table(header, rows)}

Like groups of other sizes, as the shares named rightly / named wrongly / called mixed:

{table(["People", *(f"{trials} trials" for trials in LENGTHS)], by_size)}"""
