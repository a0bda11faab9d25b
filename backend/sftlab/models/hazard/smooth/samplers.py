"""Each participant's draws, by Stan or directly. Given the population's roughness they are independent."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import starmap
from math import prod
from typing import Any

import numpy as np

from sftlab import parallel
from sftlab.core.cells import Array
from sftlab.models.hazard import packing
from sftlab.models.hazard.options import FitOptions
from sftlab.models.hazard.smooth import basis, direct
from sftlab.models.hazard.smooth.laplace import Laplace
from sftlab.models.stan import toolchain
from sftlab.models.stan.diagnostics import Diagnostics, worst
from sftlab.models.stan.runner import Schedule, each_until_converged
from sftlab.progress import Progress, part_of

WARMUP = 50
DRAWS = 1800
VARIABLES = ("z", "log_roughness")

THINNING = 2
"""Stan is judged on all its draws. Neighbours say nearly the same about a band, so one in two is stored."""

LEAST_DIRECT = 600
"""Fewer direct draws than this could not be worth the effective sample size that is asked of them."""

PACKED_FROM = 40_000_000
"""A posterior of more numbers than this is kept at one byte for each."""

_HOPELESS_K = 99


@dataclass(frozen=True)
class Fit:
    """One participant's stored `draws`, and the `checks` of each cell, whose first axis is the cell."""

    draws: dict[str, packing.Draws]
    checks: dict[str, Array]
    diagnostics: Diagnostics


def _per_chain(options: FitOptions) -> int:
    least = -(-THINNING * LEAST_DIRECT // options.chains) if options.sampler == "direct" else 0
    return max(options.per_chain(DRAWS), least)


def _stored_per_chain(options: FitOptions) -> int:
    return -(-_per_chain(options) // THINNING)


def numbers_per_cell(options: FitOptions) -> int:
    return options.chains * _stored_per_chain(options) * (basis.BASIS.shape[1] + 1)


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


@dataclass(frozen=True)
class Sampler:
    """The participants of one study, by their places in `data`."""

    data: Sequence[basis.CentredCounts]
    laplace: Sequence[Laplace]
    population: float
    options: FitOptions
    cores: int

    def run(
        self, progress: Progress, at_once: bool
    ) -> tuple[dict[str, packing.Draws], list[Fit], Diagnostics]:
        """Everyone's draws, and each fit without its own.

        Unless they are wanted `at_once`, a compiled Stan refits those for whom the direct sampler fails.
        """
        started, everyone = time.perf_counter(), range(len(self.data))
        bounds = np.cumsum([0, *(len(each.count) for each in self.data)])
        draws: dict[str, packing.Draws] = {}

        def stored(i: int, fit: Fit) -> Fit:
            for name, part in fit.draws.items():
                if name not in draws:
                    draws[name] = packing.room_for(bounds[-1], part)
                packing.put(draws[name], slice(bounds[i], bounds[i + 1]), part)
            return replace(fit, draws={})

        progress("Sampling", 0)
        if self.options.sampler == "stan":
            fits, failed = list(starmap(stored, enumerate(self._by_stan(everyone, progress)))), []
        else:
            fits = list(starmap(stored, enumerate(self._directly(part_of(progress, 0, 0.8)))))
            ready = not at_once and toolchain.is_compiled("smooth")
            failed = [i for i in everyone if ready and not fits[i].diagnostics.converged]
            for i, fit in zip(failed, self._by_stan(failed, part_of(progress, 0.8, 1)), strict=True):
                fits[i] = replace(stored(i, fit), checks=fits[i].checks | fit.checks)
        found = worst((fit.diagnostics for fit in fits), time.perf_counter() - started)
        return (
            draws,
            fits,
            found.model_copy(update={"sampler": self.options.sampler, "refitted": len(failed)}),
        )

    @cached_property
    def _store(self) -> Callable[[Array], packing.Draws]:
        numbers = sum(len(each.count) for each in self.data) * numbers_per_cell(self.options)
        return packing.Packed.of if numbers > PACKED_FROM else packing.rounded

    def _by_stan(self, who: Sequence[int], progress: Progress) -> Iterator[Fit]:
        options = self.options
        runs = each_until_converged(
            "smooth",
            [stan_data(self.data[i], self.laplace[i], self.population, options.prior_scale) for i in who],
            # On a whitened posterior seven leapfrog steps reach an almost independent point; more turn back.
            Schedule(options.chains, WARMUP, _per_chain(options), whitened=True, max_depth=3),
            variables=VARIABLES,
            derive=unwhiten,
            seed=options.seed,
            cores=self.cores,
            progress=partial(progress, "Sampling"),
        )
        for run in runs:
            draws = {name: self._store(values[:, ::THINNING]) for name, values in run.draws.items()}
            checks = {"rhat": run.rhat, "ess_bulk": run.ess}
            by_cell = {name: np.column_stack(list(each.values())) for name, each in checks.items()}
            yield Fit(draws, by_cell, run.diagnostics)

    def _direct_fit(self, i: int) -> Fit:
        """The draws are independent. They are dealt into chains so that Stan's can stand beside them."""
        options, shape = self.options, (self.options.chains, _stored_per_chain(self.options))
        rng = np.random.default_rng([options.seed, i])
        found = direct.sample(
            self.data[i], self.laplace[i], self.population, options.prior_scale, prod(shape), rng
        )
        diagnostics = Diagnostics(
            sampler="direct",
            sampling_seconds=0,
            max_pareto_k=min(found.pareto_k.max(), _HOPELESS_K),
            min_ess_importance=found.ess.min(),
            proposals=found.proposals,
            resampled=prod(shape),
        )
        draws = {"coefficient": found.coefficient, "log_roughness": found.log_roughness}
        return Fit(
            {name: self._store(each.reshape(*shape, *each.shape[1:])) for name, each in draws.items()},
            {"pareto_k": found.pareto_k, "ess_importance": found.ess},
            diagnostics,
        )

    def _directly(self, progress: Progress) -> Iterator[Fit]:
        for count, fit in enumerate(parallel.each(self._direct_fit, range(len(self.data)), self.cores), 1):
            progress("Sampling", count / len(self.data))
            yield fit
