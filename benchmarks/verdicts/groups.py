"""The verdict for groups whose individuals have too few trials for one."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.markdown import table
from benchmarks.verdicts.architecture import EVERY, outcome
from benchmarks.verdicts.families import UNSEEN
from benchmarks.verdicts.runs import analysed, frame_of, sic_only
from sftlab.analysis.participant.verdicts.weighing import BLENDS
from sftlab.core.architectures import ARCHITECTURES, Architecture

PEOPLE, TRIALS = 24, 50
MEASURED = ("open battery", *UNSEEN)


def verdict(family: str, kinds: Sequence[Architecture], rng: np.random.Generator) -> list[str]:
    systems = [sic_only(EVERY[family](kind, rng)) for kind in list(kinds) * (PEOPLE // len(kinds))]
    (group,) = analysed(frame_of(systems, TRIALS, rng)).findings.groups
    return ["mixed"] if group.mixed else group.architecture.compatible


def section(scale: float, seed: int) -> str:
    each, rows = max(round(4 * scale), 1), []
    for i, family in enumerate(MEASURED):
        rng = np.random.default_rng([seed, i])
        alike = pd.DataFrame(outcome(kind, verdict(family, [kind], rng)) for kind in ARCHITECTURES * each)
        split = [verdict(family, kinds, rng) for kinds, _ in product(BLENDS, range(each))]
        named = sum(len(left) == 1 and left[0] in ARCHITECTURES for left in split)
        rows.append([family, alike["right"].sum(), alike["wrong"].sum(), split.count(["mixed"]), named])
    header = [
        "Family",
        "Alike, named rightly",
        "Alike, wrong or mixed",
        "Split, called mixed",
        "Split, named",
    ]
    return f"""## Groups

Each group has {PEOPLE} people with {TRIALS} trials in each SIC cell, and no task. The table counts groups.
Each family has {len(alike)} groups of like people, equally many of each architecture, and {len(split)} that
are split in half between a serial and a parallel architecture, in all four pairings.

{table(header, rows)}"""
