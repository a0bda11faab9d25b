"""The conditions that are analysed, and the trials that each one takes.

Each onset asynchrony, and each part of a split by the previous trial, is a condition of its own. Its single
targets are delayed as they would have been beside the other, so every law of SFT applies to it as it stands.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from sftlab.core.cells import Cell, Cells, Sample
from sftlab.core.keys import Key
from sftlab.data.design import ANY

CONDITION, SOA, PREVIOUS = "Condition", "SOA", "Previous"

Factors = dict[str, dict[str, str]]
"""Each factor's level in each condition, or for each participant."""


def natural(name: str) -> tuple[list[tuple[int, str]], str]:
    """A sort key under which S2 comes before S10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [(len(p.lstrip("0")), p.lstrip("0")) if i % 2 else (0, p) for i, p in enumerate(parts)], name


class Part(NamedTuple):
    """A `recorded` condition at one asynchrony, in the RTs' unit, and after one kind of trial."""

    recorded: str
    soa: float
    previous: str


@dataclass(frozen=True)
class Condition:
    """`levels` has that of each factor."""

    part: Part
    levels: dict[str, str]


@dataclass(frozen=True)
class Arrangement:
    conditions: dict[str, Condition]
    groups: dict[Key, Cells]


_Recorded = dict[Part, dict[Cell, Sample]]


def cell_columns(trials: pd.DataFrame) -> list[str]:
    """Those in which the trials of one cell agree."""
    return [
        name for name in trials if name in (*Key._fields, "soa", "previous") or name.startswith("channel")
    ]


def _recorded(trials: pd.DataFrame) -> dict[str, _Recorded]:
    columns = [trials[name].to_numpy() for name in ("rt", "correct", "timeout", "session", "trial")]
    number = trials.groupby(cell_columns(trials), observed=True, sort=False).ngroup().to_numpy()
    order = np.argsort(number, kind="stable")
    starts = np.flatnonzero(np.diff(number[order], prepend=-1))
    channels = [name for name in trials if name.startswith("channel")]
    found: dict[str, _Recorded] = {}
    firsts = trials[cell_columns(trials)].iloc[order[starts]].to_dict("records")
    for first, rows in zip(firsts, np.split(order, starts)[1:], strict=True):
        part = Part(first["condition"], first.get("soa", 0.0), first.get("previous", ""))
        cells = found.setdefault(first["subject"], {}).setdefault(part, {})
        cells[tuple(first[name] for name in channels)] = Sample.of(*(column[rows] for column in columns))
    return found


def _is_single(cell: Cell) -> bool:
    """It has one stimulus or none, and so no asynchrony."""
    return sum(map(bool, cell)) < 2


def _delayed(sample: Sample, cell: Cell, soa: float) -> Sample:
    """The later channel's trials start late. So do those with no target, whose guesses cancel that one's."""
    late = not cell[0 if soa > 0 else 1]
    return replace(sample, rt=(sample.rt + abs(soa)).round(9)) if soa and late else sample


def _shared_out(own: _Recorded, pools: dict[str, tuple[str, ...]]) -> Iterator[tuple[Part, Cells]]:
    """One participant's parts, each with the single targets of its pool. Any that none takes stay apart."""

    def serves(source: Part, part: Part) -> bool:
        return pools[source.recorded] == pools[part.recorded] and source.previous in ("", part.previous)

    hosts = [part for part, cells in own.items() if not all(map(_is_single, cells))]
    idle = [part for part in own if not any(serves(part, host) for host in hosts)]
    yield from ((part, own[part]) for part in idle)
    for host in hosts:
        singles: dict[Cell, list[Sample]] = {}
        for cells in (cells for source, cells in own.items() if serves(source, host)):
            for cell in filter(_is_single, cells):
                singles.setdefault(cell, []).append(cells[cell])
        joined = {cell: each[0] if len(each) == 1 else Sample.join(each) for cell, each in singles.items()}
        yield host, own[host] | {cell: _delayed(sample, cell, host.soa) for cell, sample in joined.items()}


def arrange(trials: pd.DataFrame, factors: Factors, shared: Collection[str]) -> Arrangement:
    """Single targets serve every asynchrony, and every level of the `shared` factors.

    The order does not depend on that of the rows.
    """
    apart = [levels for name, levels in factors.items() if name not in shared and ANY not in shared]
    pools = {name: tuple(levels[name] for levels in apart) for name in trials["condition"].unique()}
    recorded = _recorded(trials)
    people = {name: dict(_shared_out(recorded[name], pools)) for name in sorted(recorded, key=natural)}
    parts = sorted({part for own in people.values() for part in own}, key=lambda p: (natural(p[0]), *p[1:]))
    several = len({part.soa for part in parts}) > 1
    conditions: dict[str, Condition] = {}
    for part in parts:
        further = {SOA: f"{part.soa:g}"} if several else {}
        further |= {PREVIOUS: part.previous or "any"} if "previous" in trials else {}
        words = (part.recorded, f"{SOA} {part.soa:g}" * several, part.previous)
        levels = {name: own[part.recorded] for name, own in factors.items()}
        levels |= {name + " (trials)" * (name in levels): level for name, level in further.items()}
        conditions[", ".join(filter(None, words))] = Condition(part, levels)
    groups: dict[Key, Cells] = {
        Key(subject, name): dict(sorted(own[condition.part].items()))
        for subject, own in people.items()
        for name, condition in conditions.items()
        if condition.part in own
    }
    return Arrangement(conditions, groups)
