"""The chances of a participant's counts under one process model, and their slopes."""

from collections.abc import Iterator
from copy import copy

import numpy as np
from scipy.special import expit

from sftlab.core.cells import Array
from sftlab.models.process import base_time, compositions, guesses
from sftlab.models.process.candidates import ProcessModel
from sftlab.models.process.counts import Counts, binned
from sftlab.models.process.family import Family
from sftlab.models.process.grid import reaching
from sftlab.models.process.terms import STEP, Displays, Term, Terms, Values

_LEAST = 1e-9

_ROUTES = {"parallel": slice(1), "coactive": slice(1), "serial": slice(1, 3), "mixture": slice(3)}
"""A trial is parallel, serial with channel 1 first, or serial with channel 2 first."""


def _route_terms(model: ProcessModel) -> Iterator[Term]:
    """The log odds that channel 1 goes first, and the share of parallel trials.

    The share's prior only keeps the search inside 0 and 1. The chances are linear in the share, so its
    likelihood is near to normal, and `evidence` puts a flat prior in place of this one.
    """
    yield Term("first", "", 0, 1.5 if model.has_order else 0)
    yield Term("parallel", "", *{"serial": (0, 0), "mixture": (0.5, 0.13)}.get(model.kind, (1, 0)))


def _slope(rows: Array) -> Array:
    return (rows[1:] - rows[0]) / STEP


class Likelihood:
    """A point is a row of parameters, in the order of `terms`. `prior_scale` widens the family's priors."""

    def __init__(self, counts: Counts, model: ProcessModel, family: Family, prior_scale: float = 1) -> None:
        self.counts, self.model, self.family = counts, model, family
        self.shown = Displays(counts.cells)
        own = (
            each._replace(sd=each.sd * prior_scale) for each in family.terms(model, self.shown, counts.errs)
        )
        self.terms = Terms([*own, *_route_terms(model)], len(counts.cells))
        self.grid = reaching(counts.edges[-1], family.growth)
        self._outcomes = model.outcomes(counts.cells)[:, :, None]
        self._responses = model.responses(counts.cells)
        self._guessing = np.flatnonzero([True, *(name in guesses.PREDICTORS for name in self.terms.names)])

    def up_to(self, end: float) -> Likelihood:
        """The same, for times as late as this."""
        longer = copy(self)
        longer.grid = reaching(end, self.family.growth)
        return longer

    def _routes(self, values: Values) -> Array:
        """The chance of each of `_decisions`, shape (N, cells, routes)."""
        parallel, first = values["parallel"][:, 0], expit(values["first"][:, 0])
        every = [parallel, (1 - parallel) * first, (1 - parallel) * (1 - first)]
        return np.stack(every[_ROUTES[self.model.kind]], axis=-1)

    def _decisions(self, masses: Array, sides: int) -> list[Array]:
        """By each route that a trial can take, (N, sides, cells, rows, outcomes, steps).

        On side i, the rows are those of channel i, and the other channel has its first row.
        """
        kind, stops = self.model.kind, self.model.self_terminating
        if kind == "coactive":
            return [masses[:, 0]]
        channels = self._outcomes @ masses
        own, other = channels[:, :, :sides], channels[:, :, ::-1][:, :, :sides, :, :1]
        routes = [] if kind == "serial" else [compositions.parallel(own[:, 0], other[:, 0], stops)]
        if kind != "parallel":
            leading, following = compositions.serial(own[:, -1], other[:, -1], stops, self.grid)
            if sides > 1 and stops:
                # On channel 2's side, the route that it leads is the second.
                leading[:, 1], following[:, 1] = following[:, 1], leading[:, 1].copy()
            routes += [leading, following]
        return routes

    def _base(self, values: Values) -> Array:
        """Shape (predictors, N)."""
        return np.array([values[name][:, 0, 0] for name in base_time.PREDICTORS])

    def responded(self, points: Array, edges: Array) -> Array:
        """The shares of correct and of wrong responses by each of `edges`, (N, cells, 2, edges)."""
        values = self.terms.values(points)
        masses = self.family.masses(self.family.channels(self.model, self.shown, values), self.grid)
        routes = np.stack(self._decisions(masses[..., None, :, :], 1), axis=1)[:, :, 0, :, 0]
        decided = np.einsum("ncr,nrcot->ncot", self._routes(values), routes)
        answering, guessed = guesses.answers(values, self._responses, edges, self.counts)
        return np.asarray(
            answering @ (decided @ base_time.kernel(self._base(values), self.grid, edges)[:, None]) + guessed
        )

    def chances(self, points: Array) -> Array:
        """Shape (N, cells, categories)."""
        return np.maximum(binned(self.responded(points, self.counts.edges), self.counts.binning), _LEAST)

    def _ended(self, values: Values) -> tuple[Array, Array]:
        """At the first of these values, the share of each outcome by each edge, (cells, outcomes, edges), and
        its slopes towards the others, (cells, parameters, outcomes × edges)."""
        cells, steps = len(self.counts.cells), self.grid.steps
        arguments, weights, base = (
            self.family.channels(self.model, self.shown, values),
            self._routes(values),
            self._base(values),
        )
        routes = [each[0] for each in self._decisions(self.family.with_slopes(arguments[:1], self.grid), 2)]
        kernel = base_time.kernel(base[:, :1], self.grid, self.counts.edges, slopes=True)

        weighted = [
            weight * route for weight, route in zip(weights[0].T[..., None, None, None], routes, strict=True)
        ]
        modes = np.array(
            [weighted[0], sum(weighted[1:])] if arguments.shape[1] > 1 else [sum(weighted[1:], weighted[0])]
        )
        by_cell = (modes[..., 1:, :, :] - modes[..., :1, :, :]).transpose(2, 0, 1, 3, 4, 5)
        plain = np.stack([each[0, :, 0] for each in routes], axis=1)
        ended, *by_base = modes[:, 0, :, 0].sum(axis=0) @ kernel
        moved = (
            np.concatenate([by_cell.reshape(cells, -1, steps), plain.reshape(cells, -1, steps)], axis=1)
            @ kernel[0]
        )
        by_input = np.concatenate(
            [moved.reshape(cells, -1, *ended.shape[1:]), np.stack(by_base, axis=1)], axis=1
        )
        inputs = np.concatenate(
            [
                arguments.transpose(0, 3, 1, 2, 4).reshape(len(arguments), cells, -1),
                weights,
                np.repeat(base.T[:, None], cells, axis=1),
            ],
            axis=-1,
        )
        return ended, _slope(inputs).swapaxes(0, 1) @ by_input.reshape(cells, inputs.shape[-1], -1)

    def with_slopes(self, point: Array) -> tuple[Array, Array]:
        """The chances at one point, and their slopes, shape (cells, parameters, categories).

        Only the cheap step from parameters to arguments is differenced. All that follows is affine in each of
        its inputs, and a cell depends on just its own channels.
        """
        cells, binning = len(self.counts.cells), self.counts.binning
        values = self.terms.stepped(point)
        ended, slopes = self._ended(values)
        guessing = {name: values[name][self._guessing] for name in guesses.PREDICTORS}
        answering, guessed = guesses.answers(guessing, self._responses, self.counts.edges, self.counts)
        chances = binned(answering @ ended + guessed, binning)
        through = answering[0].swapaxes(1, 2) @ binning.reshape(cells, 2, -1)
        slopes = slopes @ through.reshape(cells, -1, binning.shape[-1])
        slopes[:, self._guessing[1:] - 1] = _slope(chances).swapaxes(0, 1)
        return np.maximum(chances[0], _LEAST), slopes
