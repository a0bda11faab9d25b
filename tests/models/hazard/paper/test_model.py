from dataclasses import replace

import numpy as np
import pytest
from cmdstanpy import CmdStanModel
from scipy import stats

from sftlab.core.cells import Sample
from sftlab.core.keys import Key
from sftlab.models.hazard import criteria
from sftlab.models.hazard.base import Model
from sftlab.models.hazard.paper.bins import binned
from sftlab.models.hazard.paper.hierarchy import SCHEDULE, VARIABLES, stan_data
from sftlab.models.hazard.paper.model import PaperModel
from sftlab.models.hazard.paper.observer import Observer
from sftlab.models.hazard.paper.options import PaperOptions
from sftlab.models.stan import runner, toolchain
from sftlab.progress import silent

A, B, AB = (1, 0), (0, 1), (1, 1)
KEY, paper = Key("P1", "task"), PaperModel()
WHITENED = ("z", "z_mu", "z_alpha", "z_sigma", "z_sigma_mu", "z_sigma_alpha")


def equation_3(times, edges, hazard):
    """The paper's log-likelihood, one trial at a time."""
    total = 0
    for t in times:
        j = next(j for j in range(len(edges) - 1) if t <= edges[j + 1])
        passed = sum(hazard[m] * (edges[m + 1] - edges[m]) for m in range(j))
        total += np.log(hazard[j]) - hazard[j] * (t - edges[j]) - passed
    return total


def log_prior(draw, scale):
    """Section 3 for one participant, as a density of the standard deviations."""
    spreads = np.concatenate([draw["sigma"], draw["sigma_mu"], draw["sigma_alpha"]])
    total = (stats.gamma.logpdf((spreads / scale) ** 2, 1) + np.log(spreads)).sum()
    for name in ("mu", "alpha"):
        (grand, own, *cells), (between, within) = draw[name], draw[f"sigma_{name}"]
        total += stats.norm.logpdf(grand, 0, scale) + stats.norm.logpdf(own, grand, between)
        total += stats.norm.logpdf(cells, own, within).sum()
    for x, mu, alpha, sigma in zip(
        draw["log_hazard"], draw["mu"][2:], draw["alpha"][2:], draw["sigma"], strict=True
    ):
        phi = 2 / (1 + np.exp(-alpha)) - 1
        total += stats.norm.logpdf(x[0], mu, sigma / np.sqrt(1 - phi**2))
        total += stats.norm.logpdf(x[1:], mu + phi * (x[:-1] - mu), sigma).sum()
    return total


@pytest.mark.parametrize("null", [None, "or", "and"])
def test_stans_density_is_equation_3_times_the_papers_prior(null):
    rng = np.random.default_rng(1)
    cells = {cell: Sample.of(rng.gamma(2, size=40)) for cell in (A, B, AB)}
    bins = [*binned(cells, PaperOptions(bins=5, binning="common", shift="common")).values()]
    observer = Observer(5, bins[:2], bins[2:], np.ones((1, 2)), null == "and") if null else Observer(5, bins)
    data = stan_data([observer], 1.5)
    plan = replace(SCHEDULE, chains=2, draws=10)
    run = runner.sample("paper", data, plan, variables=VARIABLES + WHITENED, seed=1, cores=1)
    model = CmdStanModel(exe_file=toolchain.executable("paper"))
    gaps = []
    for i in range(4):
        draw = {name: values[0, i].astype(float) for name, values in run.draws.items()}
        hazards = np.exp(observer.log_hazards(draw["log_hazard"]))
        expected = log_prior(draw, 1.5) + sum(
            equation_3(sample.rt - own.shift, own.edges, hazard)
            for sample, own, hazard in zip(cells.values(), bins, hazards, strict=True)
        )
        found = model.log_prob({name: draw[name] for name in WHITENED}, data, jacobian=False, sig_figs=10)
        gaps.append(found["lp__"][0] - expected)
    assert np.ptp(gaps) < 0.005


def test_whitening_leaves_the_posterior_of_prior_draws_weighted_by_the_likelihood():
    rng = np.random.default_rng(2)
    cells = {A: Sample.of(rng.gamma(3, 0.4, 12)), B: Sample.of(rng.exponential(1, 12))}
    settings = PaperOptions.model_construct(bins=3, draws=1500)
    posterior = paper.fit({KEY: cells}, settings, 1, silent)
    many = replace(posterior, draws={"log_hazard": np.empty((1, 600_000, 0, 3))})
    prior = {name: values[0] for name, values in paper.prior(many, KEY, rng).draws.items()}
    observer = Observer(3, [*binned(cells, settings).values()])
    x = prior["log_hazard"]
    log_weight = (observer.count * x - observer.exposure * np.exp(x)).sum(axis=(1, 2))
    weight = np.exp(log_weight - log_weight.max())
    assert weight.sum() ** 2 / (weight**2).sum() > 2000
    for name, values in prior.items():
        mean = np.average(values, axis=0, weights=weight)
        sd = np.sqrt(np.average((values - mean) ** 2, axis=0, weights=weight))
        assert np.abs((posterior.draws[name].mean(axis=(0, 1)) - mean) / sd).max() < 0.1, name
        assert posterior.draws[name].std(axis=(0, 1)) == pytest.approx(sd, rel=0.08), name


@pytest.mark.slow
def test_flat_tied_and_censored_cells_converge_on_their_truth():
    rng = np.random.default_rng(3)
    slow = rng.exponential(1, 500)
    groups = {
        Key("flat", "a"): {A: Sample.of(rng.exponential(0.5, 500))},
        Key("censored", "b"): {A: Sample.of(slow.clip(max=1), None, slow > 1)},
        Key("tied", "a"): {A: Sample.of(rng.integers(18, 21, 50) / 60), B: Sample.of(np.full(10, 0.3))},
    }
    posterior = paper.fit(groups, PaperOptions(), 2, silent)
    assert posterior.diagnostics.converged
    fitted = {
        key.subject: paper.distribution(posterior, i)
        for i, key in enumerate(posterior.cells)
        if key.cell == A
    }
    t = np.array([0.2, 0.5, 0.9])
    assert np.median(fitted["flat"].hazard(t), axis=0) == pytest.approx([2] * 3, rel=0.2)
    assert np.median(fitted["censored"].hazard(t), axis=0) == pytest.approx([1] * 3, rel=0.2)
    assert fitted["tied"].rates.shape[1] < 4


def test_its_quick_waic_is_that_of_the_log_likelihood():
    trials = Sample.of(0.2 + np.random.default_rng(1).gamma(2, 0.1, 200))
    posterior = paper.fit({KEY: {A: trials}}, PaperOptions(), 2, silent)
    arguments = posterior, 0, trials.rt, np.arange(200) % 9 > 0, criteria.waic
    assert paper.pointwise(*arguments) == pytest.approx(Model.pointwise(paper, *arguments), abs=0.002)
