import numpy as np
import pytest

from sftlab.analysis.options import Options
from sftlab.analysis.pipeline import analyze
from sftlab.analysis.views import extremes, model_checks
from sftlab.core.piecewise import PiecewiseHazard, Shift
from sftlab.data.load import read
from sftlab.planning.simulation import simulate

KEY = ("P1_study2_parallel_or", "OR")


def dataset():
    return read(simulate("study2_parallel_or").assign(RT=lambda d: d["RT"] * 100), unit="ms")


@pytest.fixture(scope="module", params=["paper", "smooth"])
def result(request):
    return analyze(dataset(), Options(model=request.param))


def inside(found):
    return (found.lower <= found.observed) & (found.observed <= found.upper)


@pytest.mark.parametrize(("rate", "least", "most"), [(1, 0.92, 0.98), (1.6, 0, 0.4)])
def test_the_qq_band_holds_a_true_model_and_not_a_false_one(rate, least, most):
    rng = np.random.default_rng(1)
    model = PiecewiseHazard(np.array([0, 1.0]), np.full((300, 1), rate), Shift())
    shares = []
    for _ in range(100):
        rt, cut = rng.exponential(1, 100), rng.exponential(3, 100)
        order = np.argsort(np.minimum(rt, cut))
        found = model_checks.replicated_quantiles(
            "", model, np.minimum(rt, cut)[order], (rt < cut)[order], rng
        )
        shares.append(inside(found).mean())
    assert least <= np.mean(shares) <= most


def test_a_fit_predicts_its_own_quantiles(result):
    found = model_checks.quantiles(result, *KEY)
    assert sorted(each.cell for each in found) == ["HH", "HL", "LH", "LL"]
    for each in found:
        assert inside(each).mean() > 0.85
        assert each.median[10:20] == pytest.approx(each.observed[10:20], rel=0.1)


def test_the_data_narrow_the_prior_on_hazards(result):
    spreads = model_checks.prior_against_posterior(result, *KEY)
    expected = {"paper": {"mu", "phi", "sigma"}, "smooth": {"log_roughness"}}[result.options.model]
    assert {each.parameter for each in spreads} == {"hazard"} | expected
    for each in spreads[:4]:
        assert (each.posterior[4] / each.posterior[0] < each.prior[4] / each.prior[0]).all()


def test_traces_come_worst_first(result):
    found = model_checks.traces(result, *KEY, count=3)
    assert len({each.name for each in found}) == 3
    assert found[0].rhat >= found[1].rhat >= found[2].rhat
    assert found[0].rhat <= result.diagnostics.max_rhat + 1e-4
    assert (found[0].ranks.sum(axis=1) == found[0].draws.shape[1]).all()


def test_ranks_show_chains_that_run_apart():
    counts = model_checks.rank_counts(np.arange(80.0).reshape(2, 40))
    assert counts.tolist() == [[4] * 10 + [0] * 10, [0] * 10 + [4] * 10]


def test_a_race_has_a_large_maximum_only(result):
    found = extremes.extremes(result, *KEY)
    assert found.trials == pytest.approx(50)
    assert found.p_plus > 0.99
    assert np.median(found.d_minus) < 0.1
    row = extremes.table(result).iloc[0]
    assert row["d_plus_lower"] < row["d_plus"] < row["d_plus_upper"]
    assert row["d_plus"] == pytest.approx(result.finding(*KEY).architecture.d_plus.median)


def test_the_probability_is_that_of_the_null_distribution():
    critical = np.sqrt(-np.log(0.05) / 100)
    found = extremes.Extremes(np.full(5, critical), np.zeros(5), trials=50)
    assert (found.p_plus, found.p_minus) == pytest.approx((0.95, 0))


def test_no_model_means_no_checks():
    result = analyze(dataset(), Options(model="none"))
    for check in (model_checks.quantiles, model_checks.prior_against_posterior, model_checks.traces):
        assert check(result, *KEY) == []
    assert extremes.table(result).empty
