import numpy as np
import pytest

from sftlab.core.cells import Sample
from sftlab.core.classical.contrasts import CONTRASTS
from sftlab.core.classical.estimators import Empirical
from sftlab.core.simulation.processes import First, Last, Wald

FRAME = 1 / 60
A, B, ABSENT = Wald(1, 6, 0.8), Wald(1, 8, 0.8), Wald(1, 7, 0.8)
NULLS = {
    "or": ("c_or", [First(A, B), A, B]),
    "or, three channels": ("c_or", [First(First(A, B), A), A, B, A]),
    "and": ("c_and", [Last(A, B), A, B]),
    "stst": ("c_stst", [A, A]),
    "identification": ("c_id", [Last(A, B), Last(ABSENT, ABSENT), Last(A, ABSENT), Last(B, ABSENT)]),
    "conflict": ("conflict_contrast", [A, B, A, B]),
}


def z_scores(function, processes, runs, deadline=np.inf):
    rng = np.random.default_rng(1)

    def cell(process):
        rt = np.ceil(process.sample(200, rng) / FRAME) * FRAME
        return Empirical.of([Sample.of(rt.clip(max=deadline), timeout=rt > deadline)])

    return np.array([CONTRASTS[function].z(*map(cell, processes)) for _ in range(runs)])


@pytest.mark.slow
@pytest.mark.parametrize("deadline", [np.inf, 13 * FRAME])
@pytest.mark.parametrize("null", NULLS)
def test_z_keeps_its_level_with_rts_in_frames(null, deadline):
    z = z_scores(*NULLS[null], 600, deadline)
    assert abs(z.mean()) < 0.15
    assert 0.025 < np.mean(abs(z) > 1.96) < 0.075


@pytest.mark.parametrize(
    ("function", "processes", "sign"),
    [
        ("c_or", [B, A, B], -1),
        ("c_and", [A, A, B], 1),
        ("c_stst", [A, B], -1),
        ("conflict_contrast", [B, B, A, A], 1),
    ],
)
def test_z_has_the_sign_of_the_departure(function, processes, sign):
    assert np.all(sign * z_scores(function, processes, 5) > 1.96)
