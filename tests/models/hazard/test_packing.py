import numpy as np
import pytest

from sftlab.analysis.options import Options
from sftlab.analysis.pipeline import analyze
from sftlab.analysis.views.curves import curves_of
from sftlab.data.load import read
from sftlab.models.hazard.packing import Packed
from sftlab.models.hazard.smooth import samplers
from sftlab.planning.simulation import simulate
from sftlab.report.exports import bundle, draws

KEY = ("P1_parallel_or", "OR")


def test_packing_keeps_a_narrow_direction_and_a_far_draw():
    rng = np.random.default_rng(1)
    wide, narrow = rng.standard_normal((2, 4, 225, 3)) * np.reshape([1, 1e-3], (2, 1, 1, 1))
    wide[0, 0, 1] = 12
    packed = Packed.of(np.stack([wide + narrow, wide - narrow], axis=-1) + 5)
    first, second = np.moveaxis(packed.cell(1), -1, 0)
    assert np.abs((first - second) / 2 - narrow[..., 1]).max() < 0.04e-3
    assert np.abs((first + second) / 2 - 5 - wide[..., 1]).max() < 0.06


@pytest.mark.slow
@pytest.mark.parametrize("sampler", ["stan", "direct"])
def test_a_large_study_is_packed_with_no_visible_change(monkeypatch, sampler):
    dataset = read(simulate("parallel_or", participants=2, trials=100))
    plain = analyze(dataset, Options(sampler=sampler))
    monkeypatch.setattr(samplers, "PACKED_FROM", 0)
    packed = analyze(dataset, Options(sampler=sampler))
    for usual, own in zip(*(curves_of(each, *KEY, "sic", "c_or") for each in (plain, packed)), strict=True):
        for name in ("median", "lower", "upper"):
            change = np.abs(getattr(own, name) - getattr(usual, name)) / (usual.upper - usual.lower)
            assert change.max() < 0.02

    numbers = 16 * 9000
    assert len(draws.dumps(plain.posterior)) < 2 * numbers + 50_000
    assert len(draws.dumps(packed.posterior)) < numbers + 50_000
    for result in (plain, packed):
        data = bundle.dumps(result)
        loaded = bundle.loads(data)
        assert bundle.dumps(loaded) == data
        assert np.array_equal(*(each.posterior.by_chain("coefficient", 9) for each in (result, loaded)))
