import numpy as np
import pytest

from sftlab.analysis.observed import Observed
from sftlab.analysis.participant.curves import empirical
from sftlab.core.cells import Sample
from sftlab.core.distribution import mix
from sftlab.core.functionals import FUNCTIONALS
from sftlab.core.terms import terms
from sftlab.report.text import omissions
from tests.analysis.simulated import RACE


@pytest.mark.parametrize("function", ["sic", "c_or"])
def test_bootstrap_bands_cover_the_truth_about_as_often_as_they_say(function):
    rng = np.random.default_rng(1)
    truth = {cell: RACE.truth(cell) for cell in RACE.cells if function == "sic" or 1 not in cell}
    term = next(term for term in terms(truth) if term.function == function)
    inside = []
    for seed in range(30):
        cells = {cell: Sample.of(process.sample(80, rng)) for cell, process in truth.items()}
        [curve] = empirical.curves(cells, [function], level=0.8, seed=seed)
        true = term.evaluate(curve.time, lambda pool: mix([truth[cell] for cell in pool]))
        inside.append(np.mean((curve.lower <= true) & (true <= curve.upper)))
    assert 0.7 < np.mean(inside) < 0.92


def test_pooled_capacity_is_not_biased_by_unequal_shares():
    rng = np.random.default_rng(2)
    sizes = {cell: 8000 if cell in ((1, 0), (0, 1)) else 2000 for cell in RACE.cells}
    cells = {cell: Sample.of(RACE.sample(cell, n, rng)) for cell, n in sizes.items()}
    pooled = empirical.curves(cells, ["c_or"], times=[0.4, 0.45, 0.5], level=0.99)[0]
    np.testing.assert_allclose(pooled.median, 1, atol=0.07)
    assert np.all((pooled.lower < 1) & (pooled.upper > 1))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("band", ["pointwise", "simultaneous"])
def test_every_function_on_offer_draws_with_errors_timeouts_and_ties(band):
    rng = np.random.default_rng(3)
    cells = {}
    for cell in [(2, 2), (2, 0), (0, 2), (0, 0), (2, -1), (-1, 2), (2, -2), (-2, 2), (0, -1), (0, -2)]:
        rt = RACE.sample((2, 0), 60, rng).round(2)
        cells[cell] = Sample.of(rt.clip(max=0.55), rng.random(60) < 0.7, rt > 0.55)
    offered = empirical.functions(Observed(cells))
    assert set(empirical.EMPIRICAL) - set(offered) == {"sic"} | {
        n for n in empirical.EMPIRICAL if "subsets" in n or FUNCTIONALS[empirical.base_of(n)].of_no
    }
    curves = empirical.curves(cells, offered, level=0.95, band=band)
    assert {curve.function for curve in curves} == set(offered)
    for curve in curves:
        assert np.isfinite(curve.median).all()
        if curve.function.endswith("_variance"):
            assert curve.lower is None
        else:
            assert np.all((curve.lower <= curve.median) & (curve.median <= curve.upper))
    [alone] = empirical.curves(cells, ["c_and"], level=0.95, band=band)
    np.testing.assert_array_equal(alone.lower, next(c.lower for c in curves if c.function == "c_and"))


def test_assessments_of_errors_are_explained_when_there_are_none():
    cells = RACE.experiment(50, np.random.default_rng(4))
    offered = empirical.functions(Observed(cells))
    assert "assessment_or_detection_correct_fast" in offered
    assert not any("incorrect" in name or name == "hazard" for name in offered)
    assert "10 errors" in omissions.of_curves(Observed(cells))[0]
