import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.signal import lfilter

from sftlab.errors import SftlabError
from sftlab.models.stan import toolchain
from sftlab.models.stan.diagnostics import rhat_and_ess


@pytest.mark.parametrize("correlation", [-0.3, 0, 0.5, 0.9])
def test_diagnostics_match_arviz(correlation):
    draws = lfilter([1], [1, -correlation], np.random.default_rng(1).standard_normal((4, 500, 6)), axis=1)
    draws[0, :, 0] *= 1.5
    rhat, ess = rhat_and_ess(draws)
    # Folding ties the two middle draws, and ArviZ averages their ranks.
    np.testing.assert_allclose(rhat, array_stats.rhat(draws, chain_axis=0, draw_axis=1), atol=5e-5)
    np.testing.assert_allclose(ess, array_stats.ess(draws, chain_axis=0, draw_axis=1), rtol=0.01)


def test_a_cache_path_with_a_space_is_refused_with_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("SFTLAB_CACHE_DIR", str(tmp_path / "my cache"))
    with pytest.raises(SftlabError, match="SFTLAB_CACHE_DIR"):
        toolchain.executable("smooth")
