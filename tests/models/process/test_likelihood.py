"""The likelihood against trials that are simulated from the same parameters, with none of its code."""

from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, inv_boxcox

from sftlab.core.cells import SIC_CELLS, Sample
from sftlab.core.outcomes import incidence
from sftlab.models.process.candidates import ProcessModel, candidates
from sftlab.models.process.counts import count
from sftlab.models.process.likelihood import Likelihood
from sftlab.models.process.registry import FAMILIES

CELLS = list(dict.fromkeys([*SIC_CELLS, *product((0, 1, 2), repeat=2)]))
TASKS = ("detection", "choice", "exhaustive", "conjunction")
MODELS = list(dict.fromkeys(model for task in TASKS for model in candidates(task, True)))
TRIALS = 100_000


def likelihood_of(model, family):
    rng = np.random.default_rng(1)
    cells = [cell for cell in CELLS if any(cell) or model.task != "choice"]
    samples = {cell: Sample.of(0.2 + rng.gamma(4, 0.08, 100), rng.random(100) > 0.1) for cell in cells}
    likelihood = Likelihood(count(samples, FAMILIES[family].bins), model, FAMILIES[family])
    return likelihood, rng.normal(likelihood.terms.mean, 0.4 * likelihood.terms.sd)


def flexible(arguments, rng):
    time, log_spread, power, error, error_time = arguments
    wrong = rng.random(TRIALS) < expit(error)
    scores = rng.normal(0, np.exp(log_spread), TRIALS)
    times = np.nan_to_num(inv_boxcox(scores, power), nan=0 if power > 0 else 1e9)
    return times * np.exp(time + error_time * wrong), ~wrong


def lba(arguments, rng):
    v, *gaps, start, sd = arguments
    drifts = rng.normal([[v], [1 - v]], sd, (2, TRIALS)).clip(min=1e-9)
    right, wrong = (np.reshape(gaps, (2, 1)) + rng.uniform(0, start, (2, TRIALS))) / drifts
    return np.minimum(right, wrong), right < wrong


def wald(arguments, rng):
    drifts, thresholds = arguments.reshape(2, 2, 1)
    right, wrong = stats.invgauss.rvs(
        1 / (drifts * thresholds), scale=thresholds**2, size=(2, TRIALS), random_state=rng
    )
    return np.minimum(right, wrong), right < wrong


def composed(model, cell, times, right, first):
    """The time and the correctness of the response, if the channels run in parallel and if in series."""
    target = np.array(cell)[:, None] > 0
    yes, trial = right == target, np.arange(TRIALS)
    settles = {"detection": yes, "conjunction": ~yes, "exhaustive": ~right, "choice": target | (0 * yes > 0)}[
        model.task
    ]
    stops = settles & model.self_terminating
    racing = np.where(stops.any(axis=0), np.where(stops, times, np.inf).min(axis=0), times.max(axis=0))
    in_turn = np.where(stops[first, trial], times[first, trial], times.sum(axis=0))
    if model.task == "choice":
        deciders = (
            np.where(stops, times, np.inf).argmin(axis=0),
            np.where(stops[first, trial], first, 1 - first),
        )
        return (racing, right[deciders[0], trial]), (in_turn, right[deciders[1], trial])
    correct = {
        "detection": yes.any(axis=0) == target.any(),
        "conjunction": yes.all(axis=0) == target.all(),
        "exhaustive": right.all(axis=0),
    }[model.task]
    return (racing, correct), (in_turn, correct)


@pytest.mark.parametrize(
    ("model", "channel"),
    [*product(MODELS, [flexible]), *product(candidates("conjunction", True)[2::3], [lba, wald])],
    ids=lambda each: f"{each.task}-{each.name}" if isinstance(each, ProcessModel) else each.__name__,
)
def test_the_predictions_are_those_of_simulated_trials(model, channel):
    likelihood, point = likelihood_of(model, channel.__name__)
    for name in ("stray", "fast guess", "slip"):
        point[np.array(likelihood.terms.names) == name] = -30
    values, rng = likelihood.terms.values(point[None]), np.random.default_rng(2)
    arguments = likelihood.family.channels(model, likelihood.shown, values)[0]
    edges = likelihood.counts.edges
    for i, predicted in list(enumerate(likelihood.responded(point[None], edges)[0]))[1::2]:
        own = {name: each[0, 0, i] for name, each in values.items()}
        modes = [
            tuple(map(np.array, zip(*(channel(each[i], rng) for each in mode), strict=True)))
            for mode in arguments
        ]
        time, correct = (each[0] for each in modes[0])
        if model.kind != "coactive":
            first = (rng.random(TRIALS) > expit(own["first"])).astype(int)
            parallel, serial = (
                composed(model, likelihood.counts.cells[i], *modes[-j], first)[j] for j in (0, 1)
            )
            time, correct = np.where(rng.random(TRIALS) < own["parallel"], parallel, serial)
        rt = time * rng.lognormal(0, np.exp(own["shared speed"]), TRIALS)
        rt += rng.normal(own["base time"], np.exp(own["base spread"]), TRIALS)
        rt += rng.exponential(np.exp(own["delay"]), TRIALS) * (rng.random(TRIALS) < expit(own["delayed"]))
        np.testing.assert_allclose(predicted, incidence(Sample.of(rt, correct > 0), edges), atol=0.008)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("model", MODELS, ids=lambda model: f"{model.task}-{model.name}")
def test_the_slopes_are_those_of_the_chances(model, family):
    likelihood, point = likelihood_of(model, family)
    chances, slopes = likelihood.with_slopes(point)
    steps = 1e-5 * np.eye(len(point))
    differences = (likelihood.chances(point + steps) - likelihood.chances(point - steps)) / 2e-5
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-4)
    np.testing.assert_allclose(chances, likelihood.chances(point[None])[0], atol=1e-12)
    np.testing.assert_allclose(slopes, differences.swapaxes(0, 1), atol=1e-4)


@pytest.mark.parametrize("task", [*TASKS, None])
def test_every_architecture_competes_in_every_task_under_a_name_of_its_own(task):
    models = candidates(task, True)
    assert len({model.architecture for model in models}) == 6
    assert len({model.name for model in models}) == len(models)
