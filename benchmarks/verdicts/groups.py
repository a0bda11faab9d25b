"""The verdict for groups whose individuals have too few trials for one."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from benchmarks.markdown import table
from benchmarks.verdicts.architecture import UNSEEN, four_cells
from benchmarks.verdicts.runs import architectures
from sftlab.analysis.group import verdicts
from sftlab.analysis.records.architecture import RULE
from sftlab.core.architectures import ARCHITECTURES, PARALLEL, SERIAL, Architecture

PEOPLE, TRIALS = 24, 50


def verdict(family: str, kinds: Sequence[Architecture], rng: np.random.Generator) -> str | None:
    people = [four_cells(family, kind, TRIALS, rng) for kind in list(kinds) * (PEOPLE // len(kinds))]
    found, mixed = verdicts.architecture(architectures(people), RULE)
    return "mixed" if mixed else found and found.named


def section(scale: float, seed: int) -> str:
    each, rows = max(round(4 * scale), 1), []
    for i, family in enumerate(UNSEEN):
        rng = np.random.default_rng([seed, i])
        alike = [(kind, verdict(family, [kind], rng)) for kind in ARCHITECTURES * each]
        split = [verdict(family, kinds, rng) for kinds in list(product(SERIAL, PARALLEL)) * each]
        right, wrong = sum(a == b for a, b in alike), sum(b not in (a, None) for a, b in alike)
        rows.append(
            [
                family,
                right,
                wrong,
                split.count("mixed"),
                len(split) - split.count("mixed") - split.count(None),
            ]
        )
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
