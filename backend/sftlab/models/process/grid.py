"""The grid of decision times on which every process model's likelihood is computed."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse

from sftlab.core.cells import Array

_KNEE = 0.5
"""Steps are about even below this time, and grow in proportion above it."""


@dataclass(frozen=True)
class Grid:
    """A distribution is its masses in `steps` intervals. What they lack of 1 finishes too late to be seen."""

    steps: int
    growth: float

    @cached_property
    def edges(self) -> Array:
        return _KNEE * np.expm1(self.growth * np.arange(self.steps + 1))

    @cached_property
    def middles(self) -> Array:
        return (self.edges[:-1] + self.edges[1:]) / 2

    @cached_property
    def blur(self) -> Array:
        """Each step's mass is spread as a normal of this SD, which leaves no ripple in the likelihood."""
        return np.diff(self.edges) / 2

    @cached_property
    def _sums(self) -> sparse.csr_array:
        """Row (i, k), column j: the share of the sum of steps i and j that goes to step k."""
        i, j = np.indices((self.steps, self.steps)).reshape(2, -1)
        place = np.interp(self.middles[i] + self.middles[j], self.middles, np.arange(self.steps), right=-9)
        k = np.floor(place).astype(int) + np.array([[0], [1]])
        seen = (k >= 0) & (k < self.steps)
        rows, columns = i * self.steps + k, np.tile(j, (2, 1))
        shares = 1 - np.abs(place - k)
        return sparse.csr_array((shares[seen], (rows[seen], columns[seen])), (self.steps**2, self.steps))

    def adding(self, masses: Array) -> Array:
        """The matrices, (..., steps, steps), that add these times to independent ones: a convolution."""
        flat = self._sums @ masses.reshape(-1, self.steps).T
        return np.ascontiguousarray(flat.T).reshape(*masses.shape, self.steps)

    @cached_property
    def diffusion(self) -> tuple[Array, Array, Array]:
        """U, r and V, such that masses @ U diag(exp(r s²)) V has normal noise of SD s on its log times.

        V also takes back the variance that the steps and their `blur` add, a third of a step squared.
        """
        log = np.log(self.middles)
        root = np.sqrt(np.gradient(log))
        differences = np.diff(np.eye(self.steps), axis=0) / root
        rates, vectors = np.linalg.eigh(-0.5 * (differences.T / np.diff(log)) @ differences)
        curvature = np.pad(np.diff(np.eye(self.steps), 2, axis=0), ((1, 1), (0, 0)))
        return vectors / root[:, None], rates, (vectors.T * root) @ (np.eye(self.steps) - curvature / 6)


_shared = lru_cache(maxsize=64)(Grid)


def reaching(time: float, growth: float) -> Grid:
    """A grid for RTs up to `time`, with room for a base time that lies before the scale's origin."""
    return _shared(int(np.log1p((1.2 * time + 1) / _KNEE) / growth) + 1, growth)
