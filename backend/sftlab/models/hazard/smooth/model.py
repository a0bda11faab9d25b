"""The smooth hierarchical hazard model (after Houpt et al., 2016, Section 6.2).

Participants share only the population's roughness, so no one's SIC can take the group's shape. Given it they
are independent, and each is sampled apart: cost is linear in participants, and only a fit that has not
converged is repeated.
"""

from collections.abc import Sequence
from dataclasses import astuple, replace

import numpy as np

from sftlab import parallel
from sftlab.core.cells import Array, Cell, Cells
from sftlab.core.centre import Centre
from sftlab.core.keys import Key
from sftlab.core.piecewise import PiecewiseHazard
from sftlab.models.hazard.base import Model
from sftlab.models.hazard.options import FitOptions
from sftlab.models.hazard.posterior import Posterior, cell_keys
from sftlab.models.hazard.smooth import basis, direct, samplers
from sftlab.models.hazard.smooth.description import describe
from sftlab.models.hazard.smooth.laplace import Laplace, approximate, population_roughness
from sftlab.models.stan import toolchain
from sftlab.progress import Progress

_DIMS = {"coefficient": ("cell", "term"), "log_roughness": ("cell",)}


def _checks(fits: Sequence[samplers.Fit]) -> dict[str, Array]:
    """Those of every cell, with NaN where a check is not its sampler's."""
    shapes = {name: values.shape[1:] for fit in fits for name, values in fit.checks.items()}
    sizes = [len(next(iter(fit.checks.values()))) for fit in fits]
    return {
        name: np.concatenate(
            [fit.checks.get(name, np.full((n, *shape), np.nan)) for fit, n in zip(fits, sizes, strict=True)],
            dtype=np.float32,
        )
        for name, shape in shapes.items()
    }


class SmoothModel(Model[FitOptions]):
    name = "smooth"
    options = FitOptions
    samplers = ("stan", "direct")
    most_numbers = 180_000_000
    """Packed, these make a bundle that is small enough to upload."""

    def fit(
        self,
        groups: dict[Key, Cells],
        options: FitOptions,
        cores: int,
        progress: Progress,
        at_once: bool = False,
    ) -> Posterior:
        if options.sampler == "stan":
            toolchain.executable("smooth", progress)

        def prepared(cells: Cells) -> tuple[basis.CentredCounts, Laplace]:
            counts = basis.binned(cells, options)
            return counts, approximate(counts, options.prior_scale)

        data, laplace = zip(*parallel.each(prepared, list(groups.values()), cores), strict=True)
        population = population_roughness(laplace, options.prior_scale)
        draws, fits, diagnostics = samplers.Sampler(data, laplace, population, options, cores).run(
            progress, at_once
        )
        # The grid and priors are stored too, so that a result does not depend on the release that opens it.
        constants = {
            "centre": np.array([astuple(centre) for each in data for centre in each.centres]),
            "edges": basis.EDGES,
            "basis": basis.BASIS,
            "trend_sd": basis.TREND_SD * options.prior_scale,
            "roughness_prior": np.array([population, basis.PARTICIPANT_SD, basis.CELL_SD]),
            "draw_step": np.array([1]),
            **_checks(fits),
        }
        failed = {key for key, fit in zip(groups, fits, strict=True) if not fit.diagnostics.converged}
        return Posterior(self.name, cell_keys(groups), draws, dict(_DIMS), constants, diagnostics, failed)

    def numbers_per_cell(self, options: FitOptions) -> int:
        return samplers.numbers_per_cell(options)

    def distribution(self, posterior: Posterior, index: int) -> PiecewiseHazard:
        constants = posterior.constants
        centre = Centre(*constants["centre"][index])
        # Release 1.0.0 stored every draw, and used every second one.
        (step,) = constants.get("draw_step", [2])
        coefficients = posterior.of_cell("coefficient", index)[::step]
        return basis.hazard_of(coefficients, centre, constants["edges"], constants["basis"])

    def prior(self, posterior: Posterior, key: Key, rng: np.random.Generator) -> Posterior:
        own = posterior.places(key)
        chains, draws, _, terms = posterior.draws["coefficient"].shape
        trend_sd = posterior.constants["trend_sd"]
        population, participant_sd, cell_sd = posterior.constants["roughness_prior"]
        participant = rng.normal(population, participant_sd, (chains, draws, 1))
        log_roughness = rng.normal(participant, cell_sd, (chains, draws, len(own)))
        coefficient = rng.standard_normal((*log_roughness.shape, terms))
        coefficient[..., : len(trend_sd)] *= trend_sd
        coefficient[..., len(trend_sd) :] *= np.exp(log_roughness)[..., None]
        return replace(
            posterior,
            cells=[posterior.cells[i] for i in own],
            draws={"coefficient": coefficient, "log_roughness": log_roughness},
            constants=posterior.constants | {"centre": posterior.constants["centre"][own]},
        )

    def methods(self, posterior: Posterior, options: FitOptions) -> str:
        return describe(posterior)


def approximate_fit(cells: Cells, draws: int, rng: np.random.Generator) -> dict[Cell, PiecewiseHazard]:
    """One participant's posterior under default settings, from the direct sampler and without its verdict."""
    data = basis.binned(cells, FitOptions())
    laplace = approximate(data, 1)
    found = direct.sample(data, laplace, population_roughness([laplace], 1), 1, draws, rng)
    return dict(
        zip(
            cells,
            map(basis.hazard_of, found.coefficient.swapaxes(0, 1), data.centres, strict=True),
            strict=True,
        )
    )
