import numpy as np
import pytest

from sftlab.analysis.observed import Observed
from sftlab.analysis.participant.processes import Comparison
from sftlab.analysis.records.architecture import RULE
from sftlab.core.cells import SIC_CELLS, Sample
from sftlab.core.simulation.effects import effects_of
from sftlab.core.simulation.systems import SYSTEMS
from sftlab.models.process import replicates


def leading(cells):
    found = Comparison.of(Observed(cells), "flexible", RULE)
    return found.fits[found.leading]


def test_new_trials_have_the_times_errors_limit_and_proportions_of_those_fitted():
    rng, cells = np.random.default_rng(1), {}
    for cell, count in zip(SIC_CELLS, (400, 800, 800, 800), strict=True):
        rt = SYSTEMS["serial_and"].sample(cell, count, rng)
        cells[cell] = Sample.of(np.minimum(rt, 1), (rng.random(count) > 0.1) & (rt < 1), rt > 1)
    fit = leading(cells)
    made = replicates.replicate(fit, replicates.posterior_draw(fit, rng), cells, 10, rng)
    assert cells[1, 1].timeout.mean() > 0.1
    for cell, own in cells.items():
        assert len(made[cell].rt) == 10 * len(own.rt)
        assert made[cell].accuracy == pytest.approx(own.accuracy, abs=0.05)
        assert np.median(made[cell].correct_rt) == pytest.approx(np.median(own.correct_rt), rel=0.03)
        assert not own.timeout.any() or made[cell].rt.max() == 1


@pytest.mark.parametrize("name", ["serial_and", "parallel_or", "coactive"])
def test_stronger_salience_multiplies_the_effects_and_leaves_the_fastest_cell(name):
    rng = np.random.default_rng(1)
    cells = {cell: Sample.of(SYSTEMS[name].sample(cell, 500, rng)) for cell in SIC_CELLS}
    fit = leading(cells)
    usual, stronger = (
        replicates.replicate(fit, replicates.with_salience(fit, fit.point, factor), cells, 20, rng, factor)
        for factor in (1, 2)
    )
    first, second = (effects_of([each[cell].rt for cell in SIC_CELLS]) for each in (usual, stronger))
    assert second.effect1 + second.effect2 == pytest.approx(2 * (first.effect1 + first.effect2), rel=0.2)
    assert np.median(stronger[2, 2].rt) == pytest.approx(np.median(usual[2, 2].rt), rel=0.03)
