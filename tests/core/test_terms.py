"""The functionals and their cells, on distributions whose curves are known."""

from functools import reduce
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sftlab.core.distribution import mix
from sftlab.core.functionals import CELL_FUNCTIONS, FUNCTIONALS
from sftlab.core.simulation.processes import First, Gamma, Last, Powered
from sftlab.core.terms import POOLED, capacity_pools, terms

TIMES = np.linspace(0.3, 2.5, 12)


def channel(index, level):
    return Gamma(2 + index, 1 + level)


def targets_only(combine):
    return lambda cell: reduce(combine, [channel(i, level) for i, level in enumerate(cell) if level > 0])


def design(levels, channels):
    return [cell for cell in product(levels, repeat=channels) if max(cell) > 0]


def evaluate(cells, truth):
    return {
        (term.function, term.cell): term.evaluate(TIMES, lambda pool: mix([*map(truth, pool)]))
        for term in terms(cells)
        if term.function not in CELL_FUNCTIONS
    }


def assert_at_baseline(curves, *functions):
    for function in functions:
        own = [values for (name, _), values in curves.items() if name == function]
        assert len(own) > 1
        np.testing.assert_allclose(own, FUNCTIONALS[function].baseline, atol=1e-8)


@pytest.mark.parametrize("channels", [2, 3])
@pytest.mark.parametrize(("rule", "combine"), [("or", First), ("and", Last)])
def test_independent_channels_have_unlimited_capacity_within_their_bounds(rule, combine, channels):
    curves = evaluate(design([0, 1, 2], channels), targets_only(combine))
    assert_at_baseline(curves, f"c_{rule}", f"c_{rule}_difference")
    assert np.all(curves[f"c_{rule}_bound_lower", POOLED] < 1)
    assert np.all(curves[f"c_{rule}_bound_upper", POOLED] > 1)
    names = [f"bound_{rule}_lower", "redundant_cdf", f"bound_{rule}_upper"]
    if channels == 3:
        names[1:2] = [f"{names[0]}_subsets", names[1], f"{names[2]}_subsets"]
    assert np.all(np.diff([curves[name, POOLED] for name in names], axis=0) > 0)


def test_a_bound_in_capacity_space_is_the_capacity_of_a_cell_on_the_bound():
    curves = evaluate(design([0, 1], 2), targets_only(First))
    a, b = channel(0, 1).cdf(TIMES), channel(1, 1).cdf(TIMES)
    for side in ("upper", "lower"):
        with np.errstate(divide="ignore"):
            race = np.log(1 - curves[f"bound_or_{side}", POOLED].clip(max=1)) / np.log((1 - a) * (1 - b))
            exhaustive = np.log(a * b) / np.log(curves[f"bound_and_{side}", POOLED].clip(min=0))
        np.testing.assert_allclose(curves[f"c_or_bound_{side}", POOLED], race)
        np.testing.assert_allclose(curves[f"c_and_bound_{side}", POOLED], exhaustive)


@pytest.mark.parametrize("channels", [2, 3])
def test_identifying_every_channel_independently_has_unlimited_capacity(channels):
    cells = list(product([0, 1, 2], repeat=channels))
    curves = evaluate(cells, lambda cell: reduce(Last, [channel(*pair) for pair in enumerate(cell)]))
    assert_at_baseline(curves, "c_id", "c_id_difference")


def test_harmless_distractors_leave_every_curve_at_its_baseline():
    curves = evaluate(design([-2, -1, 0, 1, 2], 2), targets_only(First))
    assert_at_baseline(curves, "c_stst", "c_stst_difference", "resilience", "conflict_contrast")


def test_strong_distractors_that_halve_the_hazard():
    race = targets_only(First)
    curves = evaluate(design([-2, -1, 0, 2], 2), lambda cell: Powered(race(cell), 0.5 if -2 in cell else 1))
    np.testing.assert_allclose(curves["resilience", "pooled_weak"], 1)
    np.testing.assert_allclose(curves["resilience", "pooled_strong"], 2)
    np.testing.assert_allclose(curves["conflict_contrast", POOLED], race((2, 2)).cumulative_hazard(TIMES) / 2)
    assert np.all(curves["c_stst", "Hs"] < 1)


@given(st.sets(st.sampled_from(design([0, 1, 2], 3)), min_size=12))
def test_pooled_capacity_stays_unlimited_whichever_cells_are_missing(cells):
    for pools in capacity_pools(cells).values():
        assert {cell for pool in pools for cell in pool} <= cells
        parts = [mix([*map(targets_only(First), pool)]) for pool in pools]
        np.testing.assert_allclose(FUNCTIONALS["c_or"].evaluate(TIMES, *parts), 1)
