import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sftlab.core.cells import Sample
from sftlab.core.keys import Key
from sftlab.models.hazard.paper.bins import binned
from sftlab.models.hazard.paper.hierarchy import MAX_OBSERVERS, hierarchies
from sftlab.models.hazard.paper.observer import Observer
from sftlab.models.hazard.paper.options import PaperOptions

A, B, AB = (1, 0), (0, 1), (1, 1)
frames = st.lists(st.integers(10, 16), min_size=10, max_size=40).map(lambda n: np.round(np.array(n) / 60, 9))


def test_the_papers_recipe():
    found = binned({A: Sample.of(2 + np.arange(101.0))}, PaperOptions())[A]
    assert found.shift == 2
    assert found.edges == pytest.approx([*range(0, 100, 10), 105])
    assert found.count.sum() == 101
    assert np.abs(found.count - 10).max() <= 1


@given(frames, frames, st.sampled_from(["cell", "common"]), st.sampled_from(["cell", "common", "none"]))
def test_ties_lose_no_trial_and_leave_no_response_without_time_at_risk(a, b, binning, shift):
    cells = {A: Sample.of(a), B: Sample.of(b)}
    found = binned(cells, PaperOptions(binning=binning, shift=shift))
    for cell, own in found.items():
        assert (np.diff(own.edges) > 0).all()
        assert own.count.sum() == len(cells[cell].rt)
        assert own.exposure.sum() == pytest.approx((cells[cell].rt - own.shift).sum())
        assert (own.exposure[own.count > 0] > 0).all()
    if binning == "common":
        assert (found[A].edges == found[B].edges).all()


def test_no_edge_falls_between_tied_frames():
    rt = np.repeat([1.0, 2, 3, 4], 10)
    assert binned({A: Sample.of(rt)}, PaperOptions(bins=4))[A].edges.tolist() == pytest.approx(
        [0, 1, 2, 3.15]
    )


@pytest.mark.parametrize("shift", ["cell", "common"])
def test_a_cell_of_equal_times_has_time_at_risk(shift):
    cells = {A: Sample.of(np.full(10, 0.3)), B: Sample.of(np.linspace(0.3, 0.5, 10))}
    found = binned(cells, PaperOptions(shift=shift))[A]
    assert found.count.tolist() == [10]
    assert found.exposure[0] > 0


def test_censored_trials_add_time_at_risk_and_no_count():
    rt = np.array([*np.linspace(1, 2, 11), 0.5, 1.5, 3])
    sample = Sample.of(rt, np.arange(14) < 11, rt == 3)
    plain = binned({A: Sample.of(rt[:11])}, PaperOptions())[A]
    omitted, censored = (binned({A: sample}, PaperOptions(errors=how))[A] for how in ("omit", "censor"))
    assert (omitted.count == plain.count).all()
    assert (censored.count == plain.count).all()
    assert omitted.exposure.sum() - plain.exposure.sum() == pytest.approx(2)
    assert censored.exposure.sum() - omitted.exposure.sum() == pytest.approx(0.5)


@given(st.integers(0, 1000), st.integers(2, 3), st.booleans())
def test_the_nulls_multiply_survivors_or_distribution_functions(seed, channels, exhaustive):
    rng = np.random.default_rng(seed)
    cells = {(i,): Sample.of(rng.gamma(2, size=30)) for i in range(channels + 1)}
    *free, joint = binned(cells, PaperOptions(binning="common", shift="common")).values()
    observer = Observer(12, free, [joint], np.ones((1, channels)), exhaustive)
    *singles, both = map(joint.distribution, observer.log_hazards(rng.normal(size=(channels, 12))))
    t, function = joint.shift + joint.edges[1:-1], "cdf" if exhaustive else "survivor"
    expected = np.prod([getattr(each, function)(t) for each in singles], axis=0)
    assert getattr(both, function)(t) == pytest.approx(expected)


@given(st.integers(1, 100), st.integers(1, 30))
def test_each_participant_is_in_one_hierarchy_of_one_condition(first, second):
    keys = [Key(str(i), condition) for condition, n in (("a", first), ("b", second)) for i in range(n)]
    parts = hierarchies(keys)
    assert sorted(key for part in parts for key in part) == sorted(keys)
    assert all(len(part) <= MAX_OBSERVERS and len({key.condition for key in part}) == 1 for part in parts)
