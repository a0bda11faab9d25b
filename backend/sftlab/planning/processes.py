"""New people from the posterior of a pilot's process models, and their verdicts on architecture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import softmax

from sftlab.analysis.group.verdicts import supports, with_outliers
from sftlab.analysis.observed import Observed
from sftlab.analysis.participant.verdicts.architecture import compared
from sftlab.analysis.records.architecture import RULE, ProcessVerdict
from sftlab.core.architectures import CANDIDATES, Architecture, Candidate
from sftlab.core.cells import Array
from sftlab.models.process import replicates
from sftlab.planning.pilots import Member
from sftlab.planning.traits import WORLDS
from sftlab.planning.worlds import Run

_PRIOR_DRAWS = 4000

_STRAY = 1e-4
"""The least prevalence of an architecture, so that someone who clearly has it keeps it."""


def _prevalences(support: Array, rng: Generator) -> Array:
    """Draws of the architectures' shares, shape (WORLDS, candidates).

    Before the pilot it is as probable that everyone is alike as that people differ.
    """
    count = len(CANDIDATES)
    shares = np.vstack([np.eye(count), rng.dirichlet(np.full(count, 0.5), _PRIOR_DRAWS)])
    prior = np.repeat([1 / count, 1 / _PRIOR_DRAWS], [count, _PRIOR_DRAWS])
    logs = np.log(with_outliers(support, RULE) @ shares.T).sum(axis=0) * min(
        RULE.most_people / len(support), 1
    )
    reached = np.cumsum(softmax(logs + np.log(prior)))
    return np.asarray(shares[reached.searchsorted((np.arange(WORLDS) + 0.5) / WORLDS)])


class Sitting(NamedTuple):
    """Of someone like the member at `place`, with the architecture in that `column` of the chances."""

    place: int
    column: int
    verdict: ProcessVerdict

    @property
    def truth(self) -> Sequence[Candidate]:
        return CANDIDATES[self.column : self.column + 1]


@dataclass(frozen=True)
class Processes:
    """`chances` says how common each member's kind is in each population, with each of `CANDIDATES`.

    A last column holds the members whom no model describes, and whose like get the verdict that they got.
    """

    members: list[Member]
    chances: Array

    @classmethod
    def of(
        cls, members: Sequence[Member], architecture: Architecture | None, rng: Generator
    ) -> Processes | None:
        verdicts = {i: own for i, each in enumerate(members) if (own := each.finding.architecture)}
        if not verdicts:
            return None
        chances = np.zeros((WORLDS, len(members), len(CANDIDATES) + 1))
        if architecture:
            chances[:, [i for i in verdicts if members[i].models], CANDIDATES.index(architecture)] = 1
        elif fitting := [i for i, own in verdicts.items() if own.best]:
            support = supports([verdicts[i] for i in fitting], RULE)
            joint = (_prevalences(support, rng)[:, None] + _STRAY) * support
            chances[:, fitting, :-1] = joint / joint.sum(axis=-1, keepdims=True)
        chances[:, list(verdicts), -1] = ~chances[:, list(verdicts)].any(axis=-1)
        # The Bayesian bootstrap: how common each member's kind is, is itself uncertain.
        chances *= rng.exponential(size=(WORLDS, len(members), 1))
        return cls(list(members), chances / chances.sum(axis=(1, 2), keepdims=True))

    def shares(self, world: int | slice = slice(None)) -> dict[Candidate, float]:
        """Of each architecture, in one population or on average."""
        each = self.chances[world].sum(axis=-2).reshape(-1, self.chances.shape[-1]).mean(axis=0)
        return dict(zip(CANDIDATES, each.tolist(), strict=False))

    def _sit(self, world: int, trials: int, salience: float, rng: Generator) -> Sitting:
        chances = self.chances[world]
        place, column = divmod(int(rng.choice(chances.size, p=chances.ravel())), chances.shape[1])
        observed, found, models, _, own_trials = self.members[place]
        assert found.architecture
        if not models or column == len(CANDIDATES):
            return Sitting(place, column, found.architecture)
        alike = np.array([each.architecture == CANDIDATES[column] for each in models.models])
        fit = models.fits[rng.choice(len(alike), p=softmax(np.where(alike, models.evidence, -np.inf)))]
        point = replicates.with_salience(fit, replicates.posterior_draw(fit, rng), salience)
        cells = replicates.replicate(fit, point, observed.cells, trials / own_trials, rng, salience)
        verdict, _ = compared(Observed(cells, observed.rule, observed.task), RULE)
        return Sitting(
            place, column, verdict or ProcessVerdict(selective_influence="not_contradicted", orderings=[])
        )

    def sittings(self, run: Run, count: int, salience: float = 1) -> list[list[Sitting]]:
        """At least `count` in all, and as many from each population."""
        worlds = list(range(WORLDS)) * -(-count // WORLDS)
        found = run.each(
            lambda world, rng: self._sit(world, run.trials, salience, rng), worlds, salience != 1
        )
        return [found[world::WORLDS] for world in range(WORLDS)]

    def weights(self, pool: Sequence[Sitting], world: int, rng: Generator) -> Array:
        """Those that make everyone's sittings a sample of one population, with the pool's own error."""
        own = self.chances[:, [each.place for each in pool], [each.column for each in pool]]
        weights = own[world] / own.mean(axis=0) * rng.exponential(size=len(pool))
        return np.asarray(weights / weights.sum())
