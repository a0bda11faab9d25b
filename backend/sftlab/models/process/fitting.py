"""The posterior mode of each process model, by damped Fisher scoring. Nothing here is random."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sftlab.core.cells import Array
from sftlab.models.process.candidates import ProcessModel
from sftlab.models.process.likelihood import Likelihood

_MOST_STEPS = 60
_LONGEST_STEP = 2
"""In prior SDs."""

_TOLERANCE, _BEHIND = 0.08, 0.1
"""A search ends when a step would gain less than this, plus that share of its lag behind the best model."""

_CONTENDS = 10
"""A model whose log posterior comes this near to the best one's is searched again, from other starts."""

_FIXED_ORDER = 3
"""The log odds of a serial system that nearly always starts with the same channel."""

_SAME_MODE = 4
"""In posterior SDs."""


@dataclass(frozen=True)
class Fit:
    """The posterior around `point`. `height` is its log density there, without the prior's constant.

    `score` and `information` are for parameters in units of their prior SDs.
    """

    likelihood: Likelihood
    point: Array
    chances: Array
    height: float
    score: Array
    information: Array

    @classmethod
    def at(cls, likelihood: Likelihood, point: Array) -> Fit:
        counts, terms = likelihood.counts, likelihood.terms
        chances, slopes = likelihood.with_slopes(point)
        slopes = slopes.swapaxes(0, 1).reshape(len(point), -1) * terms.sd[:, None]
        # A count where the model expects next to none bends the likelihood more than Fisher's average says.
        weights = (np.maximum(counts.trials * chances, counts.observed / 4) / chances**2).ravel()
        return cls(
            likelihood,
            point,
            chances,
            float(counts.log_likelihood(chances) + terms.log_prior(point)),
            slopes @ (counts.observed / chances).ravel() - (point - terms.mean) / terms.sd,
            (slopes * weights) @ slopes.T + np.eye(len(point)),
        )

    @property
    def model(self) -> ProcessModel:
        return self.likelihood.model

    @property
    def named(self) -> dict[str, float]:
        return dict(zip(self.likelihood.terms.names, self.point.tolist(), strict=True))

    @cached_property
    def root(self) -> Array:
        """R, such that the normal approximation of the posterior has the covariance R R'."""
        return np.linalg.inv(np.linalg.cholesky(self.information)).T * self.likelihood.terms.sd[:, None]

    @cached_property
    def within_reach(self) -> float:
        """What an undamped step would gain."""
        return float(self.score @ np.linalg.solve(self.information, self.score)) / 2

    def distance(self, point: Array) -> float:
        """In posterior SDs."""
        away = (point - self.point) / self.likelihood.terms.sd
        return float(np.sqrt(away @ self.information @ away))

    @property
    def effective_parameters(self) -> float:
        """How many the data determine, as against the prior: DIC's pD for a normal posterior."""
        return len(self.point) - float(((self.root / self.likelihood.terms.sd[:, None]) ** 2).sum())


def _climb(likelihood: Likelihood, start: Mapping[str, float], best: float, known: Fit | None = None) -> Fit:
    """Parameters that `start` lacks begin at their prior means. `best` is the highest rival's height.

    The search is given up if it heads for a mode that is `known`.
    """
    terms, damping = likelihood.terms, 3.0
    here = Fit.at(likelihood, np.array(list(map(start.get, terms.names, terms.mean, strict=True))))
    for _ in range(_MOST_STEPS):
        step = np.linalg.solve(here.information + damping * np.eye(len(terms.sd)), here.score)
        promised = float(step @ (here.score + damping * step)) / 2
        enough = _TOLERANCE + _BEHIND * max(best - here.height - 5, 0)
        if not promised > _TOLERANCE / 10 or (promised < enough and here.within_reach < enough):
            break
        if (reach := np.abs(step).max()) > _LONGEST_STEP:
            damping = damping * reach + 1
            continue
        point = here.point + step * terms.sd
        if known and known.distance(point) < _SAME_MODE:
            return known
        there = Fit.at(likelihood, point)
        gained = (there.height - here.height) / promised
        here = there if gained > 0 else here
        damping = damping / 4 if gained > 0.6 else damping if gained > 0.25 else damping * 4 + 1
    return here


def _higher(*fits: Fit) -> Fit:
    return max(fits, key=lambda each: each.height)


def _again(known: Fit, start: Mapping[str, float], best: Fit) -> Fit:
    return _higher(known, _climb(known.likelihood, start, best.height, known))


def _contenders(fits: Sequence[Fit]) -> list[int]:
    return [i for i, each in enumerate(fits) if each.height > _higher(*fits).height - _CONTENDS]


def _scattered(likelihood: Likelihood) -> Iterator[dict[str, float]]:
    """Starts around the prior's mean, which are the same every time."""
    terms = likelihood.terms
    for number in range(likelihood.family.restarts):
        yield dict(
            zip(terms.names, np.random.default_rng(number).normal(terms.mean, 0.7 * terms.sd), strict=True)
        )


def followed(likelihoods: Sequence[Likelihood], modes: Sequence[Array]) -> list[Fit]:
    """From their modes under other priors."""
    with np.errstate(all="ignore"):
        return [
            _climb(each, dict(zip(each.terms.names, mode.tolist(), strict=True)), -np.inf)
            for each, mode in zip(likelihoods, modes, strict=True)
        ]


def screened(likelihoods: Sequence[Likelihood]) -> list[Fit]:
    """One search for each, from the best mode so far. It is quick, and can miss a higher mode."""
    fits: list[Fit] = []
    with np.errstate(all="ignore"):
        for each in likelihoods:
            best = _higher(*fits) if fits else None
            fits.append(_climb(each, best.named if best else {}, best.height if best else -np.inf))
    return fits


def fit(likelihoods: Sequence[Likelihood], exactly: bool = False) -> list[Fit]:
    """Each from the prior's mean. Unless they are wanted `exactly`, those far behind are left a little short.

    Displays with one target give a serial model a mode for each order, and base time, guesses and errors can
    give any model several. So a contender starts again from each fixed order, and from the best model's mode.
    """
    fits: list[Fit] = []
    with np.errstate(all="ignore"):
        for likelihood in likelihoods:
            highest = max((each.height for each in fits if not exactly), default=-np.inf)
            found = _climb(likelihood, {}, highest)
            for start in _scattered(likelihood):
                found = _again(found, start, _higher(found, *fits))
            fits.append(found)
        for i in _contenders(fits):
            if (
                fits[i].model.kind == "serial"
                and fits[i].model.has_order
                and not fits[i].likelihood.shown.double.all()
            ):
                for order in (-_FIXED_ORDER, _FIXED_ORDER):
                    fits[i] = _again(fits[i], {"first": order}, _higher(*fits))
        best = _higher(*fits)
        for i in _contenders(fits):
            fits[i] = fits[i] if fits[i] is best else _again(fits[i], best.named, best)
    return fits
