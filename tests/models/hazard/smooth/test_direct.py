import numpy as np
import pytest

from sftlab.core.cells import SIC_CELLS, Sample
from sftlab.core.keys import Key
from sftlab.models.hazard.options import FitOptions
from sftlab.models.hazard.smooth import basis, direct
from sftlab.models.hazard.smooth.model import SmoothModel
from sftlab.models.stan import toolchain
from sftlab.progress import silent

ODD, GAPPED = Key("odd", "OR"), Key("gapped", "OR")


def odd_cells():
    """Where the Laplace approximation alone is poor."""
    rng = np.random.default_rng(1)
    rt = 0.25 + rng.wald(0.3, 1.5, 100)
    limit = np.quantile(rt, 0.7)
    samples = (
        Sample.of(rt[:10]),
        Sample.of(np.round(rt, 1)),
        Sample.of(rng.normal(rng.choice([0.4, 0.7], 100), 0.05)),
        Sample.of(np.minimum(rt, limit), timeout=rt > limit),
    )
    return dict(zip(SIC_CELLS, samples, strict=True))


def gapped_cells():
    """Two narrow humps far apart, between which the posterior is nothing like a normal one."""
    rng = np.random.default_rng(1)
    return {SIC_CELLS[0]: Sample.of(rng.normal(rng.choice([0.3, 0.9], 600), 0.02))}


def fit(groups, **options):
    return SmoothModel().fit(groups, FitOptions(**options), 1, silent)


@pytest.mark.slow
@pytest.mark.parametrize(("prior_scale", "adapted"), [(1, False), (2, True)])
def test_it_draws_from_the_posterior_that_stan_does(monkeypatch, prior_scale, adapted):
    if adapted:
        monkeypatch.setattr(direct, "_GOOD_SHARE", 2)
    both = [
        fit({ODD: odd_cells()}, sampler=s, draws=3000, prior_scale=prior_scale) for s in ("stan", "direct")
    ]
    assert all(each.diagnostics.converged for each in both)
    assert both[1].diagnostics.refitted == 0
    roughness = [each.draws["log_roughness"].reshape(-1, 4) for each in both]
    hazards = [(each.draws["coefficient"] @ basis.BASIS.T).reshape(6000, -1) for each in both]
    for stan, own in (roughness, hazards):
        assert (np.abs(np.median(own, axis=0) - np.median(stan, axis=0)) < 0.1 * stan.std(axis=0)).all()
        widths = (np.diff(np.quantile(each, [0.025, 0.975], axis=0), axis=0) for each in (stan, own))
        np.testing.assert_allclose(*widths, rtol=0.08)
    stan, own = (np.corrcoef(each.T)[np.triu_indices(4, 1)].mean() for each in roughness)
    assert stan > 0.1
    assert own == pytest.approx(stan, abs=0.04)


def test_the_seed_alone_decides_the_draws():
    first, again, other = (fit({ODD: odd_cells()}, sampler="direct", seed=s).draws for s in (1, 1, 2))
    assert np.array_equal(first["coefficient"], again["coefficient"])
    assert not np.array_equal(first["coefficient"], other["coefficient"])


@pytest.fixture
def one_attempt(monkeypatch):
    monkeypatch.setattr(direct, "ATTEMPTS", direct.ATTEMPTS[:1])


def test_without_stan_only_the_participant_with_uneven_weights_fails(one_attempt, monkeypatch, tmp_path):
    monkeypatch.setenv("SFTLAB_CACHE_DIR", str(tmp_path / "cache"))
    posterior = fit({ODD: odd_cells(), GAPPED: gapped_cells()}, sampler="direct")
    assert posterior.failed == {GAPPED}
    assert posterior.diagnostics.max_pareto_k > 0.7
    assert not posterior.diagnostics.converged
    assert not (tmp_path / "cache").exists()


@pytest.mark.slow
def test_stan_takes_over_that_participant_if_it_is_ready(one_attempt):
    toolchain.executable("smooth")
    posterior = fit({ODD: odd_cells(), GAPPED: gapped_cells()}, sampler="direct")
    found = posterior.diagnostics
    assert found.converged and found.refitted == 1
    assert found.max_pareto_k <= 0.7 < posterior.constants["pareto_k"][-1]
    assert [posterior.has_chains(key) for key in (ODD, GAPPED)] == [False, True]
