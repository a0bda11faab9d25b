"""Nulls that are far from the truth, which tie a participant's cells together."""

from dataclasses import replace

import numpy as np
import pytest

from sftlab.core.cells import Sample
from sftlab.core.simulation.systems import system
from sftlab.models.hazard.paper import whitening
from sftlab.models.hazard.paper.bins import binned
from sftlab.models.hazard.paper.hierarchy import SCHEDULE, VARIABLES, stan_data
from sftlab.models.hazard.paper.observer import Observer
from sftlab.models.hazard.paper.options import PaperOptions
from sftlab.models.stan import runner

CELLS = ((1, 0), (0, 1), (1, 1))


def null(name, trials, bins, exhaustive=False):
    rng, options = np.random.default_rng(1), PaperOptions(bins=bins, binning="common", shift="common")
    cells = {cell: Sample.of(system(name).truth(cell).sample(trials, rng)) for cell in CELLS}
    *singles, both = binned(cells, options).values()
    return Observer(bins, singles, [both], np.ones((1, 2)), exhaustive)


def sample(data, **schedule):
    return runner.sample("paper", data, replace(SCHEDULE, **schedule), variables=VARIABLES, seed=1, cores=1)


@pytest.mark.parametrize("exhaustive", [False, True])
def test_a_null_mixes_for_a_coactive_participant(exhaustive):
    run = sample(stan_data([null("study1_model3", 500, 10, exhaustive)], 1))
    assert run.diagnostics.min_ess_bulk > 400


@pytest.mark.slow
def test_coupling_and_bending_leave_the_posterior_as_it_is(monkeypatch):
    observers = [null("study1_model3", 30, 4), null("study1_model1", 30, 4)]
    coupled = stan_data(observers, 1)
    assert coupled["bent"].sum(axis=0).tolist() == [2, 0]
    monkeypatch.setattr(whitening, "_COUPLED", np.inf)
    ours, plain = (
        sample(data, draws=2000, max_depth=6, adapt_delta=0.9).draws["log_hazard"].reshape(8000, -1)
        for data in (coupled, stan_data(observers, 1))
    )
    assert (np.abs(ours.mean(axis=0) - plain.mean(axis=0)) < 0.1 * plain.std(axis=0)).all()
    np.testing.assert_allclose(ours.std(axis=0), plain.std(axis=0), rtol=0.1)
