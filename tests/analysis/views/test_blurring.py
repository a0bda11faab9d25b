import numpy as np
import pytest

from sftlab.analysis.views.blurring import BlurredResult, smoothed
from sftlab.analysis.views.curves import curves_of
from tests.report.study import bayesian, paper


@pytest.mark.parametrize("n", [10, 14, 200])
def test_stand_ins_keep_the_order_and_none_is_observed(n):
    rt = np.sort(0.2 + np.random.default_rng(n).lognormal(-1, 0.6, n))
    stand_ins = smoothed(rt)
    assert stand_ins[0] > 0 and (np.diff(stand_ins) > 0).all() and not np.isin(stand_ins, rt).any()
    assert np.median(stand_ins) == pytest.approx(np.median(rt), rel=0.1)


@pytest.mark.parametrize(
    ("kind", "source"), [(bayesian, "empirical"), (bayesian, "posterior"), (paper, "posterior")]
)
def test_survivors_stay_close_to_the_labs(kind, source):
    result = kind().result
    key = next(iter(result.dataset.groups))
    both = (
        curves_of(each, *key, "survivor", source=source, level=None)
        for each in (result, BlurredResult.of(result))
    )
    for own, shown in zip(*both, strict=True):
        assert shown.median == pytest.approx(np.interp(shown.time, own.time, own.median), abs=0.05)


def test_the_papers_curves_do_not_start_at_the_fastest_rt():
    result = paper().result
    key = next(iter(result.dataset.groups))
    for cell, sample in result.cells(*key).items():
        around = sample.correct_rt[0] + np.array([-1e-6, 1e-6])
        own, shown = (
            each.distributions(*key)[cell].hazard(around)[0] for each in (result, BlurredResult.of(result))
        )
        assert own[0] == 0 < own[1] and shown[0] == shown[1]
