"""The hierarchical piecewise-exponential model of Houpt et al. (2016, Section 3)."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sftlab.core.cells import Array, Cells
from sftlab.core.keys import Key
from sftlab.core.piecewise import PiecewiseHazard
from sftlab.models.hazard.base import Model
from sftlab.models.hazard.criteria import Criterion, pointwise
from sftlab.models.hazard.paper.bins import binned, hazard_of, padded
from sftlab.models.hazard.paper.description import describe
from sftlab.models.hazard.paper.hierarchy import DRAWS, hierarchies, sample
from sftlab.models.hazard.paper.observer import Observer, trimmed
from sftlab.models.hazard.paper.options import PaperOptions
from sftlab.models.hazard.posterior import Posterior, cell_keys
from sftlab.models.stan.runner import Run
from sftlab.progress import Progress

_CELL_DIMS: dict[str, tuple[str, ...]] = {
    "log_hazard": ("cell", "bin"),
    "mu": ("cell",),
    "phi": ("cell",),
    "sigma": ("cell",),
}
_DIMS = (
    _CELL_DIMS
    | dict.fromkeys(("mu_mu", "mu_alpha", "sigma_mu", "sigma_alpha"), ("observer",))
    | dict.fromkeys(("mu_0", "alpha_0", "sigma_0_mu", "sigma_0_alpha"), ("hierarchy",))
)


def _named(run: Run) -> dict[str, Array]:
    """A run's draws under the names of the paper's Figure 2."""
    draws = run.draws
    levels = [1, draws["sigma_mu"].shape[2]]
    named = {"log_hazard": draws["log_hazard"], "sigma": draws["sigma"]}
    named["mu_0"], named["mu_mu"], named["mu"] = np.split(draws["mu"], levels, axis=2)
    named["alpha_0"], named["mu_alpha"], alpha = np.split(draws["alpha"], levels, axis=2)
    named["sigma_0_mu"], named["sigma_mu"] = np.split(draws["sigma_mu"], [1], axis=2)
    named["sigma_0_alpha"], named["sigma_alpha"] = np.split(draws["sigma_alpha"], [1], axis=2)
    return named | {"phi": np.tanh(alpha / 2)}


class PaperModel(Model[PaperOptions]):
    name = "paper"
    options = PaperOptions
    reports_waic = True

    def fit(
        self,
        groups: dict[Key, Cells],
        options: PaperOptions,
        cores: int,
        progress: Progress,
        at_once: bool = False,
    ) -> Posterior:
        """The axis `observer` holds each participant and condition in the order of `cells`."""
        parts = hierarchies(groups)
        ordered = {key: groups[key] for keys in parts for key in keys}
        observers = {
            key: Observer(options.bins, [*binned(own, options).values()]) for key, own in ordered.items()
        }
        observers = trimmed(observers)
        runs, diagnostics = sample(
            [[observers[key] for key in keys] for keys in parts], options, cores, progress, "Sampling"
        )
        named = [_named(run) for run in runs]
        draws = {name: np.concatenate([each[name] for each in named], axis=2) for name in _DIMS}
        cells = [cell for observer in observers.values() for cell in observer.free]
        constants = {
            "shift": np.array([cell.shift for cell in cells]),
            "edges": padded([cell.edges for cell in cells], options.bins + 1, np.nan),
            "prior_scale": np.array([options.prior_scale]),
        }
        failed = {
            k for keys, run in zip(parts, runs, strict=True) if not run.diagnostics.converged for k in keys
        }
        return Posterior(self.name, cell_keys(ordered), draws, dict(_DIMS), constants, diagnostics, failed)

    def numbers_per_cell(self, options: PaperOptions) -> int:
        return options.chains * options.per_chain(DRAWS) * (options.bins + len(_CELL_DIMS) - 1)

    def distribution(self, posterior: Posterior, index: int) -> PiecewiseHazard:
        edges, shift = posterior.constants["edges"][index], float(posterior.constants["shift"][index])
        return hazard_of(posterior.of_cell("log_hazard", index), shift, edges[np.isfinite(edges)])

    def prior(self, posterior: Posterior, key: Key, rng: np.random.Generator) -> Posterior:
        own = posterior.places(key)
        chains, length, _, bins = posterior.draws["log_hazard"].shape
        shared, shape = (chains, length, 1), (chains, length, len(own))
        scale = float(posterior.constants["prior_scale"][0])

        def spread(size: tuple[int, ...]) -> Array:
            return scale * np.sqrt(rng.gamma(1, 1, size))

        def hierarchy() -> Array:
            participant = rng.normal(rng.normal(0, scale, shared), spread(shared))
            return rng.normal(participant, spread(shared), shape)

        mu, alpha, sigma = hierarchy(), hierarchy(), spread(shape)
        phi = np.tanh(alpha / 2)
        deviation = sigma[..., None] * rng.standard_normal((*shape, bins))
        deviation[..., 0] *= np.cosh(alpha / 2)  # 1 / sqrt(1 - phi^2), which makes the process stationary
        for j in range(1, bins):
            deviation[..., j] += phi * deviation[..., j - 1]
        # The widest priors reach hazards that would overflow, and that no plot could tell from these.
        log_hazard = np.clip(mu[..., None] + deviation, -80, 80)
        return replace(
            posterior,
            cells=[posterior.cells[i] for i in own],
            draws={"log_hazard": log_hazard, "mu": mu, "phi": phi, "sigma": sigma},
            dims=dict(_CELL_DIMS),
            constants=posterior.constants
            | {name: posterior.constants[name][own] for name in ("shift", "edges")},
        )

    def methods(self, posterior: Posterior, options: PaperOptions) -> str:
        return describe(options)

    def pointwise(
        self, posterior: Posterior, index: int, times: Array, event: NDArray[np.bool_], criterion: Criterion
    ) -> Array:
        return pointwise(self.distribution(posterior, index), times, event, criterion)
