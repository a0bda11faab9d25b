"""What a hazard model has to provide."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from sftlab.core.cells import Array, Cells
from sftlab.core.distribution import Distribution
from sftlab.core.keys import Key
from sftlab.models.hazard.criteria import Criterion
from sftlab.models.hazard.options import FitOptions
from sftlab.models.hazard.posterior import Posterior
from sftlab.progress import Progress


class Model[Own: FitOptions](ABC):
    """Times are in seconds. `options` are added to those of an analysis.

    A model that `reports_waic` is always compared with the null model, and its own WAIC is given too.
    """

    name: str
    options: type[Own]
    reports_waic = False
    samplers: tuple[str, ...] = ("stan",)
    most_numbers = 150_000_000
    """In one posterior. At four bytes each, a database can store these and 4 GB of memory can handle them."""

    @abstractmethod
    def fit(
        self, groups: dict[Key, Cells], options: Own, cores: int, progress: Progress, at_once: bool = False
    ) -> Posterior:
        """Fit every cell given. A fit that is wanted `at_once` falls back on no slower sampler."""

    @abstractmethod
    def numbers_per_cell(self, options: Own) -> int:
        """The size of the posterior that `fit` would return, for each cell."""

    @abstractmethod
    def distribution(self, posterior: Posterior, index: int) -> Distribution:
        """The draws of one cell as a batch of distributions."""

    @abstractmethod
    def prior(self, posterior: Posterior, key: Key, rng: np.random.Generator) -> Posterior:
        """Draws from the prior in the form of `posterior`, for one participant's cells in one condition."""

    @abstractmethod
    def methods(self, posterior: Posterior, options: Own) -> str:
        """The model as a paragraph of a methods section."""

    def log_likelihood(
        self, posterior: Posterior, index: int, times: Array, event: NDArray[np.bool_]
    ) -> Array:
        """Shape (trials, draws): ln h - H for a response, and -H for a censored trial."""
        draws = self.distribution(posterior, index)
        with np.errstate(divide="ignore"):
            return (np.where(event, np.log(draws.hazard(times)), 0) - draws.cumulative_hazard(times)).T

    def pointwise(
        self, posterior: Posterior, index: int, times: Array, event: NDArray[np.bool_], criterion: Criterion
    ) -> Array:
        """Each trial's criterion, (trials, K). A model may know a quicker way than the log-likelihood."""
        return criterion(self.log_likelihood(posterior, index, times, event))
