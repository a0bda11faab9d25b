"""The smooth hierarchical hazard model (after Houpt et al., 2016, Section 6.2).

Participants share only the population's roughness, so no one's SIC can take the group's shape. Given it they
are independent, and each is a Stan run of its own: cost is linear in participants, and only a run that has
not converged is repeated.
"""

from collections.abc import Mapping
from dataclasses import astuple, replace
from functools import partial
from typing import Any

import numpy as np

from sftlab.core.cells import Array, Cell, Cells
from sftlab.core.centre import Centre
from sftlab.core.keys import Key
from sftlab.core.piecewise import PiecewiseHazard
from sftlab.models.base import Model
from sftlab.models.options import FitOptions
from sftlab.models.posterior import Posterior, cell_keys
from sftlab.models.smooth import basis
from sftlab.models.smooth.description import describe
from sftlab.models.smooth.laplace import Laplace, approximate, population_roughness
from sftlab.models.stan import toolchain
from sftlab.models.stan.runner import Schedule, sample_each
from sftlab.progress import Progress

WARMUP = 50
DRAWS = 1800
VARIABLES = ("z", "log_roughness")
_DIMS = {"coefficient": ("cell", "term"), "log_roughness": ("cell",)}


def stan_data(
    data: basis.CentredCounts, laplace: Laplace, population: float, prior_scale: float
) -> dict[str, object]:
    return {
        "cells": len(data.count),
        "bins": basis.BINS,
        "trends": basis.TRENDS,
        "terms": basis.BASIS.shape[1],
        "basis": basis.BASIS,
        "count": data.count.ravel(),
        "exposure": data.exposure.ravel(),
        "trend_sd": basis.TREND_SD * prior_scale,
        "population": population,
        "participant_sd": basis.PARTICIPANT_SD,
        "cell_sd": basis.CELL_SD,
        "rotation": laplace.rotation,
        "information": laplace.information.T,
        "penalty": laplace.penalty.T,
        "score": laplace.score.T,
    }


def unwhiten(data: Mapping[str, Any], draws: dict[str, Array]) -> dict[str, Array]:
    """The coefficients, from the whitened values that Stan samples."""
    laplace = Laplace(data["rotation"], data["information"].T, data["penalty"].T, data["score"].T)
    chains, length, terms, cells = draws["z"].shape
    z = draws["z"].reshape(-1, terms, cells).transpose(2, 0, 1)
    coefficients = laplace.coefficients(draws["log_roughness"].reshape(-1, cells).T, z).swapaxes(0, 1)
    return {
        "coefficient": coefficients.reshape(chains, length, cells, terms).astype(np.float32),
        "log_roughness": draws["log_roughness"],
    }


class SmoothModel(Model[FitOptions]):
    name = "smooth"
    options = FitOptions

    def fit(self, groups: dict[Key, Cells], options: FitOptions, cores: int, progress: Progress) -> Posterior:
        toolchain.executable("smooth", progress)
        data = [basis.binned(cells, options) for cells in groups.values()]
        laplace = [approximate(each, options.prior_scale) for each in data]
        population = population_roughness(laplace, options.prior_scale)
        # On a whitened posterior seven leapfrog steps reach an almost independent point; more turn back.
        schedule = Schedule(
            options.chains,
            WARMUP,
            options.per_chain(DRAWS),
            whitened=True,
            max_depth=3,
        )
        runs, diagnostics = sample_each(
            "smooth",
            [stan_data(*each, population, options.prior_scale) for each in zip(data, laplace, strict=True)],
            schedule,
            variables=VARIABLES,
            derive=unwhiten,
            seed=options.seed,
            cores=cores,
            progress=partial(progress, "Sampling"),
        )
        draws = {name: np.concatenate([each.draws[name] for each in runs], axis=2) for name in _DIMS}
        # The grid and priors are stored too, so that a result does not depend on the release that opens it.
        constants = {
            "centre": np.array([astuple(centre) for each in data for centre in each.centres]),
            "edges": basis.EDGES,
            "basis": basis.BASIS,
            "trend_sd": basis.TREND_SD * options.prior_scale,
            "roughness_prior": np.array([population, basis.PARTICIPANT_SD, basis.CELL_SD]),
        }
        failed = {key for key, run in zip(groups, runs, strict=True) if not run.diagnostics.converged}
        return Posterior(self.name, cell_keys(groups), draws, dict(_DIMS), constants, diagnostics, failed)

    def numbers_per_cell(self, options: FitOptions) -> int:
        return options.chains * options.per_chain(DRAWS) * (basis.BASIS.shape[1] + 1)

    def distribution(self, posterior: Posterior, index: int) -> PiecewiseHazard:
        constants = posterior.constants
        centre = Centre(*constants["centre"][index])
        return basis.hazard_of(
            posterior.of_cell("coefficient", index), centre, constants["edges"], constants["basis"]
        )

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
    """One participant's posterior under default settings, from the Laplace approximation alone."""
    data = basis.binned(cells, FitOptions())
    laplace = approximate(data, 1)
    coefficients = laplace.draw(population_roughness([laplace], 1), draws, rng)
    return dict(zip(cells, map(basis.hazard_of, coefficients, data.centres), strict=True))
