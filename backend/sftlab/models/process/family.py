"""What a family of channels has to say, for the compositions and the fitting to do the rest."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sftlab.core.cells import Array
from sftlab.models.process.candidates import ProcessModel
from sftlab.models.process.counts import Bins
from sftlab.models.process.grid import Grid
from sftlab.models.process.terms import STEP, Displays, Term, Values

CAPACITY = "capacity"
"""The option by which a channel's time depends on whether the other channel has a target."""


class Scale(NamedTuple):
    """One unit of the models' time, in the input's unit and in seconds."""

    unit: float
    seconds: float


class Family(ABC):
    """`growth` sets how fine its grid is, and `bins` how finely RTs are counted.

    The posterior of a family that is `sampled` is drawn; that of any other is taken to be normal. The search
    for its mode is repeated from as many `restarts`.
    """

    growth: float
    bins: Bins
    sampled: bool
    restarts: int

    @abstractmethod
    def terms(self, model: ProcessModel, shown: Displays, errs: bool) -> Iterator[Term]:
        """The channels' parameters, and the `PREDICTORS` of `base_time` and of `guesses`."""

    @abstractmethod
    def channels(self, model: ProcessModel, shown: Displays, values: Values) -> Array:
        """The arguments of `masses`, shape (N, modes, channels, cells, arguments).

        A coactive model has one channel. A mixture may have two modes: parallel, then serial.
        """

    @abstractmethod
    def masses(self, arguments: Array, grid: Grid) -> Array:
        """Those of a right and of a wrong decision in each step, shape (..., 2, steps)."""

    @abstractmethod
    def parameters(
        self, model: ProcessModel, shown: Displays, values: Values, scale: Scale
    ) -> dict[str, Array]:
        """The channels as a modeller would report them, each of shape (N,)."""

    def with_slopes(self, arguments: Array, grid: Grid) -> Array:
        """The masses, and then those plus their slope on each argument: (..., 1 + arguments, 2, steps)."""
        count = arguments.shape[-1]
        rows = self.masses(arguments[..., None, :] + STEP * np.eye(count + 1, count, -1), grid)
        return rows[..., :1, :, :] + (rows - rows[..., :1, :, :]) / STEP
