"""What a model is given and what it returns. Inside this layer every time is in seconds."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sftlab.core.cells import Array, Cells, Sample
from sftlab.core.keys import CellKey, Key
from sftlab.models.hazard.packing import Draws, Packed
from sftlab.models.stan.diagnostics import Diagnostics


def seconds(t: Array, per_second: float) -> Array:
    """Rounded to a nanosecond, so that the same RTs in any unit are the very same numbers to a model."""
    return np.round(t / per_second, 9)


def observed(sample: Sample, errors: Literal["omit", "censor"]) -> tuple[Array, NDArray[np.bool_]]:
    """The ascending times that enter a likelihood, and which are responses rather than censored."""
    used = sample.correct | sample.timeout | (errors == "censor")
    return sample.rt[used], sample.correct[used]


def cell_keys(groups: dict[Key, Cells]) -> list[CellKey]:
    return [CellKey(*key, cell) for key, cells in groups.items() for cell in cells]


@dataclass(frozen=True)
class Posterior:
    """A fitted model, as plain arrays that can be stored.

    `draws` have shape (chain, draw, ...), and `dims` names their further axes; the axis `cell` follows
    `cells`. `constants` hold whatever else the model needs to turn draws into distributions. A model
    that fits participants apart says which of them `failed` to converge; otherwise all share one fate.
    """

    model: str
    cells: Sequence[CellKey]
    draws: Mapping[str, Draws]
    dims: dict[str, tuple[str, ...]]
    constants: dict[str, Array]
    diagnostics: Diagnostics
    failed: Collection[Key] | None = None

    def converged(self, key: Key) -> bool:
        return self.diagnostics.converged if self.failed is None else key not in self.failed

    @cached_property
    def index(self) -> dict[CellKey, int]:
        return {key: i for i, key in enumerate(self.cells)}

    def places(self, key: Key) -> list[int]:
        """Where one participant's cells are on the axis `cell`."""
        return [i for i, cell in enumerate(self.cells) if cell.owner == key]

    def has_chains(self, key: Key) -> bool:
        """False for a participant whose draws are the direct sampler's."""
        if self.diagnostics.sampler == "stan":
            return True
        rhat = self.constants.get("rhat")
        return rhat is not None and bool(np.isfinite(rhat[self.places(key)]).any())

    def by_chain(self, name: str, index: int) -> Array:
        """One cell's draws of a variable, shape (chain, draw, ...)."""
        draws = self.draws[name]
        return draws.cell(index) if isinstance(draws, Packed) else draws[:, :, index]

    def of_cell(self, name: str, index: int) -> Array:
        """One cell's draws of a variable with the chains joined, shape (draws, ...)."""
        values = self.by_chain(name, index)
        return values.reshape(-1, *values.shape[2:]).astype(float)
