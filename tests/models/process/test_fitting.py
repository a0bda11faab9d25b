import numpy as np
import pytest

from benchmarks.verdicts.accumulators import DRIFTS, simulated
from sftlab.core.cells import HH, SIC_CELLS, Sample
from sftlab.core.simulation.systems import SYSTEMS
from sftlab.models.process import evidence, fitting, parameters, sampling
from sftlab.models.process.candidates import ProcessModel
from sftlab.models.process.counts import count
from sftlab.models.process.flexible import Flexible
from sftlab.models.process.likelihood import Likelihood
from sftlab.models.process.registry import FAMILIES


def experiment(name, trials, cells=None):
    whole = SYSTEMS[name].experiment(trials, np.random.default_rng(1))
    return {cell: whole[cell] for cell in cells or whole}


def fitted(cells, model, family):
    return fitting.fit([Likelihood(count(cells, family.bins), model, family)])[0]


def test_a_limit_is_only_an_earlier_last_edge():
    cells = experiment("serial_and", 500, SIC_CELLS)
    limit = np.quantile(cells[HH].rt, 0.7)
    counts = count(cells | {HH: cells[HH].censored_at(limit)})
    edges = counts.origin + counts.unit * counts.edges
    seen, rt = edges[edges < limit], cells[HH].rt
    np.testing.assert_allclose(counts.observed[3, : len(seen)], np.diff(np.searchsorted(rt, seen), prepend=0))
    assert counts.observed[3, -1] == pytest.approx((rt > seen[-1]).sum())
    np.testing.assert_allclose(counts.trials, 500)


def test_no_edge_falls_on_a_tick_of_the_clock():
    cells = {
        c: Sample.of((60 * s.rt).round() / 60) for c, s in experiment("parallel_or", 200, SIC_CELLS).items()
    }
    counts = count(cells)
    ticks = 60 * (counts.origin + counts.unit * counts.edges)
    assert min(np.abs(60 * s.rt[:, None] - ticks).min() for s in cells.values()) > 0.49


def test_the_counts_do_not_grow_with_the_trials():
    assert {count(experiment("coactive", n)).observed.shape for n in (200, 20_000)} == {(8, 26)}


def test_the_evidence_without_an_option_is_that_of_a_fit_without_it(monkeypatch):
    class Narrow(Flexible):
        def terms(self, *given):
            for term in super().terms(*given):
                yield term._replace(sd=term.sd * evidence.NEARLY_ABSENT, option="") if term.option else term

    class Wide(Flexible):
        def terms(self, *given):
            return (term._replace(option="") for term in super().terms(*given))

    cells, model = experiment("parallel_or", 1000, SIC_CELLS), ProcessModel("parallel", "detection")
    both, *each = (evidence.log_evidence(fitted(cells, model, f())) for f in (Flexible, Narrow, Wide))
    assert abs(each[0] - each[1]) > 1
    assert both == pytest.approx(np.logaddexp(*each) - np.log(2), abs=0.3)


def test_the_misfit_of_a_true_model_is_what_chance_gives():
    ratios = []
    for seed in range(12):
        cells = SYSTEMS["serial_and"].experiment(60, np.random.default_rng(seed))
        fit = fitted({c: cells[c] for c in SIC_CELLS}, ProcessModel("serial", "exhaustive"), Flexible())
        g_squared, by_chance = fit.likelihood.counts.g_squared(fit.chances)
        ratios.append(g_squared / (by_chance - fit.effective_parameters))
    assert np.mean(ratios) == pytest.approx(1, abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("kind", DRIFTS)
def test_the_posterior_of_an_lba_holds_its_true_parameters(kind):
    fit = fitted(
        simulated(kind, 400, np.random.default_rng(1)), ProcessModel(kind, "conjunction"), FAMILIES["lba"]
    )
    found = parameters.quantiles(fit, sampling.sample(fit, 1), np.array([0.002, 0.998]), 1)
    truth = {"drift_sd": 0.17, "start_range": 0.2, "threshold_yes": 0.38, "threshold_no": 0.38}
    truth |= {"base_time": 0.25, "base_time_sd": 0.035, "slowing_no_with_one_target": 1}
    truth |= {f"drift_2_{name}": DRIFTS[kind][i] for i, name in ((1, "low"), (2, "high"))}
    assert [name for name, true in truth.items() if not found[name][0] < true < found[name][1]] == []
    assert np.ptp(found["drift_2_low"]) < 0.3
