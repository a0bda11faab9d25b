"""What the planner asks of the people whom it simulates, whether they are described or are like a pilot's."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from sftlab import parallel
from sftlab.analysis.records.architecture import ProcessVerdict
from sftlab.analysis.records.findings import Finding
from sftlab.analysis.records.study import RaceParticipant
from sftlab.planning.plans import Plan, PlanRequest, Question, Verdict
from sftlab.planning.rates import Scores

POOL_GROUPS = 10
"""A pool of sittings holds at least this many times the largest group."""

Measured = list[tuple[float, float]]
"""Each person's estimate, with its standard error."""


def pool_size(request: PlanRequest) -> int:
    return max(request.simulations, POOL_GROUPS * max(request.participants, default=0))


@dataclass(frozen=True)
class Run:
    """Everything at one number of trials. Each part has its own random numbers, so asking for one more
    leaves the others as they were. `tick` is told the share of a part that is done."""

    request: PlanRequest
    trials: int
    cores: int
    tick: Callable[[float], None]

    def rng(self, *part: int) -> Generator:
        return np.random.default_rng([self.request.seed, self.trials, *part])

    def each[Item, Out](
        self, work: Callable[[Item, Generator], Out], items: Sequence[Item], *part: int
    ) -> list[Out]:
        """Each item has its own random numbers too, so that the plan does not depend on the cores."""
        tasks, found = list(zip(items, self.rng(*part).spawn(len(items)), strict=True)), []
        for each in parallel.each(lambda task: work(*task), tasks, self.cores):
            found.append(each)
            self.tick(len(found) / len(tasks))
        return found


class World(ABC):
    """One population whose truth is known, tested with one number of trials. It gives groups of any `size`.

    `effects` are the true differences from a second condition or group.
    """

    excess: float
    effects: dict[Question, float]

    @abstractmethod
    def individuals(self, verdict: Verdict, rng: Generator) -> Scores: ...

    @abstractmethod
    def right(self, verdict: Verdict) -> Collection[str]:
        """The verdicts on a group that are true."""

    @abstractmethod
    def architectures(self, size: int, rng: Generator) -> list[ProcessVerdict]: ...

    @abstractmethod
    def capacities(self, size: int, rng: Generator) -> list[Finding]: ...

    @abstractmethod
    def racers(self, size: int, rng: Generator) -> list[RaceParticipant]: ...

    @abstractmethod
    def compared(self, question: Question, size: int, rng: Generator) -> tuple[Measured, Measured]: ...

    @abstractmethod
    def studies(self, question: Question, size: int) -> tuple[int, float]:
        """How many to simulate, and how many independent ones they are worth."""


class Cast(ABC):
    """The people of a plan. `verdicts` are those for which they have the cells."""

    verdicts: list[Verdict]

    @abstractmethod
    def truth(self) -> Plan:
        """The plan without its rows."""

    @abstractmethod
    def worlds(self, run: Run) -> Sequence[World]:
        """Equally probable populations."""

    @abstractmethod
    def stronger(self, run: Run) -> list[Scores]:
        """The verdicts on architecture in each population, with the stronger salience effects."""
