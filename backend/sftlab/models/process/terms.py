"""A model's parameters, each with a normal prior, and the linear predictors that they add up to."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sftlab.core.cells import Array, Cell, describe

Values = dict[str, Array]
"""Each predictor, shape (..., channels, cells)."""

STEP = 1e-6
"""Of finite differences."""

NEVER = -40
"""The log odds of what a model does not have."""


class Term(NamedTuple):
    """The parameter `name` adds itself, times `where` (channels, cells), to a `predictor`.

    With an `sd` of zero it is a constant. The terms of one `option` may all be nearly absent together.
    """

    predictor: str
    name: str
    mean: float
    sd: float
    where: ArrayLike = 1
    option: str = ""


class Displays:
    """What each channel is shown in each cell. Every array has shape (channels, cells).

    A display is `mixed` if it has one target. `contrast` sets channel 1 against channel 2, and `low` a target
    of low salience against one of high.
    """

    def __init__(self, cells: Sequence[Cell]) -> None:
        self.cells = cells
        self.level = np.array(cells).T
        self.beside = self.level[::-1]
        self.target = self.level > 0
        self.mixed = self.target != self.target[::-1]
        self.double = self.target & ~self.mixed
        self.contrast = np.array([[1], [-1]]) * np.ones_like(self.level)
        self.low = np.where(self.target, 1.5 - self.level, 0)

    def states(self) -> Iterator[tuple[str, int, int]]:
        """A name for each channel at each level, with the channel and the cell that is most its own."""
        for channel, levels in enumerate(self.level):
            for level in sorted(set(levels), reverse=True):
                cell = np.argmax((levels == level) * (2 - self.mixed[channel]))
                yield f"{channel + 1}_{describe((level,)).replace(' ', '_')}", channel, int(cell)


class Terms:
    """A term that touches no cell is left out."""

    def __init__(self, terms: Iterable[Term], cells: int) -> None:
        terms = list(terms)
        self._predictors = list(dict.fromkeys(term.predictor for term in terms))
        design: Array = np.zeros((len(terms), len(self._predictors), 2, cells))
        for row, term in zip(design, terms, strict=True):
            row[self._predictors.index(term.predictor)] = term.where
        design = design.reshape(len(terms), len(self._predictors), -1).swapaxes(0, 1)
        mean, sd = np.array([(term.mean, term.sd) for term in terms]).T
        free = design.any(axis=(0, 2)) & (sd > 0)
        self.mean, self.sd, self._design = mean[free], sd[free], design[:, free]
        self._constant = (mean * (sd == 0)) @ design
        self._steps = STEP * np.concatenate([np.zeros_like(design[:, :1]), self._design], axis=1)
        self.names = [f"{term.predictor} {term.name}".strip() for term in compress(terms, free)]
        self.options = [term.option for term in compress(terms, free)]

    def values(self, points: Array) -> Values:
        """From rows of parameters."""
        return self._named(points @ self._design + self._constant[:, None])

    def stepped(self, point: Array) -> Values:
        """The values at a point, and then a `STEP` along each parameter."""
        return self._named((point @ self._design + self._constant)[:, None] + self._steps)

    def _named(self, every: Array) -> Values:
        return dict(zip(self._predictors, every.reshape(*every.shape[:2], 2, -1), strict=True))

    def log_prior(self, points: Array) -> Array:
        """Less its constant."""
        return np.asarray(-0.5 * (((points - self.mean) / self.sd) ** 2).sum(axis=-1))
