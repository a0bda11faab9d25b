import numpy as np
import pandas as pd
import pytest

from sftlab.analysis.views.fpca import available, fpca
from sftlab.core.simulation.processes import Powered, Weibull
from sftlab.core.simulation.systems import System
from sftlab.errors import InputError
from sftlab.report.text import omissions
from tests.analysis.simulated import frame, result_of

CAPACITIES = np.linspace(0.5, 1.5, 8)
DELAYS = np.array([0.3, 0.9, 0.1, 0.7, 0.5, 0.2, 1.0, 0.4])


@pytest.fixture(scope="module")
def result():
    """Constant capacities, each participant on a time scale of their own; one more has no single targets."""
    single = Weibull(2, 0.3)
    people = {
        f"P{i}": System({(1, 0): single, (0, 1): single, (1, 1): Powered(single, 2 * capacity)}, "or")
        for i, capacity in enumerate(CAPACITIES)
    }
    trials = frame(people, 2000)
    trials["RT"] += trials.Subject.map(dict(zip(people, DELAYS, strict=True)))
    return result_of(pd.concat([trials, frame({"X": System({(1, 1): single}, "or")})]))


def test_the_first_component_recovers_capacity_after_registration(result):
    found = fpca(result, "OR", "c_or")
    assert found.explained[0] > 0.9
    assert np.corrcoef(found.scores.pc1, CAPACITIES)[0, 1] > 0.98
    assert np.corrcoef(found.scores["shift"], DELAYS)[0, 1] > 0.99
    assert np.median(found.components[0]) == pytest.approx(CAPACITIES.std(ddof=1), rel=0.15)
    assert "X" in omissions.of_components(found)[0]


@pytest.mark.parametrize("rotate", [False, True])
def test_all_the_components_rebuild_the_curves(result, rotate):
    found = fpca(result, None, "assessment_or_detection_correct_fast", components=20, rotate=rotate)
    scores = found.scores.filter(like="pc").to_numpy()
    np.testing.assert_allclose(found.mean + scores @ found.components, found.curves)
    np.testing.assert_allclose(np.cov(scores.T), np.eye(7), atol=1e-9)
    assert found.explained.sum() == pytest.approx(1)


def test_varimax_concentrates_the_components(result):
    plain, rotated = (fpca(result, "OR", "c_or", rotate=rotate).components for rotate in (False, True))
    assert np.var(rotated**2, axis=1).sum() > np.var(plain**2, axis=1).sum()


def test_what_cannot_be_decomposed_is_refused_with_the_reason(result):
    assert "c_or" in available(result, "OR")
    assert "c_stst" not in available(result, "OR")
    with pytest.raises(InputError, match="needs 3 curves"):
        fpca(result, "OR", "c_stst")
    with pytest.raises(InputError, match="shared times"):
        fpca(result, "OR", "c_or", register="none")
    with pytest.raises(InputError, match="takes one of"):
        fpca(result, "OR", "survivor")
