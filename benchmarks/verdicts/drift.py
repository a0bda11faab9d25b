"""Capacity when speed drifts within a session."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.signal import lfilter

from benchmarks.markdown import table
from benchmarks.verdicts import labs, people
from benchmarks.verdicts.families import FAMILIES
from benchmarks.verdicts.runs import analysed
from sftlab.analysis.group.estimates import judge_groups
from sftlab.analysis.options import Options
from sftlab.analysis.pipeline import analyze
from sftlab.analysis.records.architecture import RULE
from sftlab.analysis.records.findings import Finding
from sftlab.core.cells import Array
from sftlab.core.tasks import Task

POOL, GROUP = 400, 20
MEASURED = ("open battery", "contaminants", "ballistic", "unequal channels")
CELLS = [(2, 2), (2, 0), (0, 2)]
REAL = ((0.6, 0.22), (0.98, 0.06))
"""Each autoregression's coefficient, and its share of the variance of log RT."""


def _autoregression(coefficient: float, n: int, rng: Generator) -> Array:
    return lfilter([np.sqrt(1 - coefficient**2)], [1, -coefficient], rng.normal(size=n + 500))[500:]


@dataclass(frozen=True)
class Case:
    """`practice` is the share of the RT that it takes off. Every second person has 180 ms that never vary."""

    practice: float = 0
    drift: tuple[tuple[float, float], ...] = ()
    trials: int = 200
    task: Task = "detection"
    capacity: float = 1

    def frame(self, number: int, rng: Generator) -> pd.DataFrame:
        channels = FAMILIES[MEASURED[number // 2 % len(MEASURED)]]("parallel_or", rng)
        person = people.Person(self.task, channels, np.zeros((2, 3)), self.capacity)
        frame = person.frame(CELLS, self.trials, rng).sample(frac=1, random_state=rng)
        fixed, rt = 0.18 * (number % 2), frame["RT"].to_numpy()
        varying, place = np.maximum(rt - fixed, 0.02), np.linspace(0, 1, len(rt))
        spread = np.log(frame["RT"]).groupby([frame["Channel1"], frame["Channel2"]]).std().mean()
        variance = (spread * np.median(rt / varying)) ** 2 / (1 - sum(share for _, share in self.drift))
        speed = sum(np.sqrt(share * variance) * _autoregression(c, len(rt), rng) for c, share in self.drift)
        left = 1 - min(self.practice * np.median(rt / varying), 0.8) * np.expm1(-3 * place) / np.expm1(-3)
        rt = rt + varying * (left * np.exp(speed) - 1)
        return frame.assign(RT=rt.clip(min=0.01), Subject=number, Condition="task")

    def findings(self, count: int, seed: int, sessions: str = "adjust") -> list[Finding]:
        rng = np.random.default_rng(seed)
        frame = pd.concat(self.frame(number, rng) for number in range(count))
        options = Options(sampler="direct", sessions=sessions)
        return analysed(frame, options, task=self.task).findings.participants


CASES = {
    "Steady": Case(),
    "Practice": Case(practice=0.35),
    "Drift as in real data": Case(drift=REAL),
    "One drift, lag-1 autocorrelation .26": Case(drift=((0.85, 0.31),)),
    "Practice and drift": Case(0.35, REAL),
    "The same, 50 trials": Case(0.35, REAL, 50),
    "The same, 800 trials": Case(0.35, REAL, 800),
    "The same, exhaustive task": Case(0.35, REAL, task="exhaustive"),
    "The same, capacity 0.7": Case(0.35, REAL, capacity=0.7),
}


def rates(found: list[Finding], groups: int, rng: Generator) -> list[str]:
    """The median summary, and the shares of people and of groups that are limited, super or mixed."""
    said = [each.capacity.verdict for each in found]
    for _ in range(groups):
        members = [found[i] for i in rng.choice(len(found), GROUP, replace=False)]
        said.append(judge_groups(members, RULE, 1)[0].capacity_verdict)
    departs = np.isin(said, ("limited", "super", "mixed"))
    summary = np.median([each.capacity.summary.median for each in found])
    return [f"{summary:.2f}", f"{departs[: len(found)].mean():.1%}", f"{departs[len(found) :].mean():.1%}"]


def _lab_rows() -> list[list[object]]:
    rows = []
    for source, dataset in labs.with_capacity():
        before, after = (
            [
                f
                for f in analyze(dataset, Options(sampler="direct", sessions=how)).findings.participants
                if f.cautious_capacity
            ]
            for how in ("pool", "adjust")
        )
        drifting = [each.drift for each in after if each.drift]
        verdicts = [{f.key: f.capacity and f.capacity.verdict for f in own} for own in (before, after)]
        rows.append(
            [
                source,
                len(after),
                len(drifting),
                f"{np.median([each.share for each in drifting]):.0%}" if drifting else "",
                *(
                    f"{np.median([f.cautious_capacity.summary.median for f in own]):.2f}"
                    for own in (before, after)
                ),
                sum(verdicts[0].get(key) != verdict for key, verdict in verdicts[1].items()),
            ]
        )
    return rows


def section(scale: float, seed: int) -> str:
    count, rows = round(POOL * scale), []
    for i, (name, case) in enumerate(CASES.items()):
        rng = np.random.default_rng(seed)
        pooled = rates(case.findings(count // 4, seed + i, "pool"), 1, rng)[0]
        found = case.findings(count, seed + i)
        rows.append(
            [name, f"{np.mean([bool(f.drift) for f in found]):.0%}", pooled, *rates(found, count, rng)]
        )
    header = ["People", "Drift found", "C, pooled", "C", "People called so", "Groups called so"]
    real = ["Source", "Fits", "With drift", "Its share of variance", "C, pooled", "C", "Verdicts changed"]
    return f"""## Drift

Each row has {count} people with independent channels, from the families {", ".join(MEASURED)}, and as
many groups of {GROUP} drawn from them. They have one session, 200 trials in each of three cells and unlimited
capacity, unless the row says otherwise. Practice takes 35% off the RT. Drift as in real data gives log RT an
autocorrelation of .19 at lag 1 and .05 at lag 10. For half the people, 180 ms of the RT never vary. C is the
median summary, and *called so* is limited, super or mixed. The sampler is the direct one.

{table(header, rows)}

This is what allowing for sessions and drift does to public data. A file that is sorted by cell has no drift
to find.

{table(real, _lab_rows())}"""
