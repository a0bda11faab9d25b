"""A third model, registered as docs/architecture.md says, in a process of its own."""

import subprocess
import sys

SCRIPT = """
import sys
from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from sftlab.core.distribution import Distribution
from sftlab.models.hazard.base import Model
from sftlab.models.hazard.options import FitOptions
from sftlab.models.hazard.posterior import Posterior, cell_keys
from sftlab.models.hazard.registry import MODELS
from sftlab.models.stan.diagnostics import Diagnostics


class WeibullOptions(FitOptions):
    shape: float = Field(3, gt=0, description="The Weibull shape.")


@dataclass
class Weibull(Distribution):
    rate: np.ndarray
    shape: float

    def cumulative_hazard(self, t):
        return np.outer(self.rate, t**self.shape)

    def hazard(self, t):
        return np.outer(self.rate, self.shape * t ** (self.shape - 1))


class WeibullModel(Model):
    name, options = "weibull", WeibullOptions

    def fit(self, groups, options, cores, progress, at_once=False):
        rts = [sample.rt for cells in groups.values() for sample in cells.values()]
        scales = [1 / np.sum(rt**options.shape) for rt in rts]
        rate = np.random.default_rng(1).gamma(list(map(len, rts)), scales, (2, 300, len(rts)))
        exact = Diagnostics(
            max_rhat=1, min_ess_bulk=600, divergences=0, sampling_seconds=0, chains=2, warmup=0, draws=300
        )
        constants = {"shape": np.array([options.shape])}
        return Posterior(self.name, cell_keys(groups), {"rate": rate}, {"rate": ("cell",)}, constants, exact)

    def numbers_per_cell(self, options):
        return 600

    def distribution(self, posterior, index):
        return Weibull(posterior.of_cell("rate", index), posterior.constants["shape"][0])

    def prior(self, posterior, key, rng):
        return replace(posterior, draws={"rate": rng.exponential(size=posterior.draws["rate"].shape)})

    def methods(self, posterior, options):
        return f"RTs were Weibull with shape {options.shape:g}."


MODELS["weibull"] = WeibullModel()

import sftlab
from sftlab.cli import main

sftlab.simulate("study2_parallel_or", trials=2000).to_csv("in.csv", index=False)
assert main(["analyze", "in.csv", "--model", "weibull", "--shape", "3", "--unit", "s", "--out", "out"]) == 0
print(sftlab.load("out").participants["compatible"][0])
"""


def test_a_third_model_needs_no_other_change(tmp_path):
    run = subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout.splitlines()[-1:] == ["parallel_or"], run.stderr
    methods = (tmp_path / "out/methods.txt").read_text()
    assert "RTs were Weibull with shape 3." in methods
    assert "piecewise" not in methods
