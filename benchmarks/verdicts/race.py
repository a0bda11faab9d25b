"""The group test of Miller's bound, on people who lie exactly on it and on coactive ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import ndtri

from benchmarks.markdown import table
from sftlab.analysis.group import race as group
from sftlab.analysis.options import Options
from sftlab.analysis.participant.race import measured
from sftlab.analysis.pipeline import observe
from sftlab.analysis.records.study import RaceParticipant, Subgroup
from sftlab.core.cells import Array
from sftlab.data.load import read

POOL, GROUPS, BAYESIAN = 5000, 2000, 200
DEADLINE = 3.0


@dataclass(frozen=True)
class Case:
    """`pooling` makes a person coactive: their drift with both targets is that share of the sum."""

    people: int = 15
    trials: int = 60
    redundant: int = 60
    misses: float = 0.0
    guesses: float = 0.0
    soa: float = 0.0
    pooling: float | None = None
    task: str = "detection"

    def _finishing(self, rng: Generator) -> dict[tuple[int, int], Array]:
        speed, hits = rng.lognormal(0, 0.2), 1 - self.misses * rng.uniform(0.3, 1.7, 2)
        if self.pooling:
            drifts = 5 * speed * rng.uniform(0.9, 1.1, 2)
            first, second, both = (
                0.2 + rng.wald(1 / drift, noise**-2, n) + rng.normal(0, 0.02, n)
                for drift, noise, n in (
                    *((each, 0.8, self.trials) for each in drifts),
                    (self.pooling * drifts.sum(), 0.8, self.redundant),
                )
            )
            return {(2, 0): first, (0, 2): second, (2, 2): both}
        medians = 0.2 / speed * rng.uniform(0.8, 1.25, 2)

        def time(channel: int, share: Array) -> Array:
            found = 0.2 + medians[channel] * np.exp(0.4 * ndtri((share / hits[channel]).clip(max=1)))
            return np.where(share < hits[channel], found, np.inf)

        # Channels that are as negatively dependent as can be reach the bound at all times.
        share = rng.random(self.redundant)
        return {
            (2, 0): time(0, rng.random(self.trials)),
            (0, 2): time(1, rng.random(self.trials)),
            (2, 2): np.minimum(time(0, share), time(1, 1 - share) + self.soa),
        }

    def frame(self, name: str, rng: Generator) -> pd.DataFrame:
        cells = self._finishing(rng) | ({(0, 0): np.full(self.trials, np.inf)} if self.guesses else {})
        levels, rt = (
            np.repeat(list(cells), list(map(len, cells.values())), axis=0),
            np.hstack(list(cells.values())),
        )
        guess = np.where(rng.random(len(rt)) < self.guesses, rng.uniform(0.1, 0.5, len(rt)), np.inf)
        unlucky = (guess < rt) & (rng.random(len(rt)) < 0.5) if self.task == "choice" else False
        rt = np.minimum(rt, guess)
        right = ((rt < DEADLINE) == levels.any(axis=1)) & np.logical_not(unlucky)
        columns = {"RT": rt.clip(max=DEADLINE), "Correct": right.astype(int), "SOA": self.soa}
        return pd.DataFrame({"Subject": name, "Condition": "OR", **columns}).assign(
            Channel1=levels[:, 0], Channel2=levels[:, 1]
        )

    def pool(self, size: int, rng: Generator) -> list[RaceParticipant]:
        found = []
        for start in range(0, size, 250):
            frame = pd.concat(self.frame(str(i), rng) for i in range(start, min(start + 250, size)))
            found += measured(observe(read(frame, unit="s", task=self.task, soa="asynchrony"), Options()))
        return found

    def rates(self, scale: float, seed: int) -> tuple[float, float]:
        """How often the permutation test rejects, and the posterior probability passes .95."""
        rng = np.random.default_rng(seed)
        pool = self.pool(round(POOL * scale / (8 if self.pooling else 1)), rng)
        tests = [
            group.test(
                [pool[j] for j in rng.choice(len(pool), self.people, False)],
                Subgroup(),
                i < BAYESIAN * scale,
                i,
            )
            for i in range(round(GROUPS * scale))
        ]
        chances = [each.probability for each in tests if each.probability is not None]
        return np.mean([each.p_value < 0.05 for each in tests]), np.mean(np.array(chances) > 0.95)


CASES = {
    "On the bound": Case(),
    "On the bound, 20% misses": Case(misses=0.2),
    "On the bound, 15% guesses": Case(guesses=0.15),
    "On the bound, misses and guesses": Case(misses=0.2, guesses=0.15),
    "On the bound, both, SOA 50 ms": Case(misses=0.2, guesses=0.15, soa=0.05),
    "On the bound, choice task, 10% guesses": Case(guesses=0.1, task="choice"),
    "On the bound, choice task, 4% guesses": Case(guesses=0.04, task="choice"),
    "On the bound, 8 people, 30 trials": Case(8, 30, 30),
    "On the bound, 40 people, three times as many redundant trials": Case(40, 30, 90),
    "Coactive, drifts summed in full": Case(pooling=1),
    "Coactive, 70% of the sum": Case(pooling=0.7),
    "Coactive, 65% of the sum": Case(pooling=0.65),
    "Coactive, 70% of the sum, 8 people, 30 trials": Case(8, 30, 30, pooling=0.7),
}


def section(scale: float, seed: int) -> str:
    rows = [
        [name, *(f"{rate:.1%}" for rate in case.rates(scale, seed + i))]
        for i, (name, case) in enumerate(CASES.items())
    ]
    return f"""## The race model

Each row draws {round(GROUPS * scale):,} groups from {round(POOL * scale):,} simulated people (an eighth as
many if they are coactive), and computes the posterior for {round(BAYESIAN * scale)} of the groups. Unless it
says otherwise, a group has 15 people with 60 trials a cell. On the bound, every rejection is a false alarm;
for coactive people it is power.

{table(["People", "Permutation p < .05", "Posterior probability > .95"], rows)}"""
