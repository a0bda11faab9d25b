import pytest

from benchmarks.verdicts import choices


def test_a_verdict_that_hangs_on_a_bad_first_session_is_blamed_on_it():
    for found in choices.findings((0.25, 1, 1, 1), 3, 1):
        assert found.capacity.verdict == "limited"
        assert "later_sessions" in choices.blamed(found)
        assert not choices.blamed(found) & {"narrower_priors", "wider_priors"}


@pytest.mark.slow
@pytest.mark.parametrize(("capacity", "verdict"), [(0.6, "limited"), (1, "unlimited")])
def test_sound_verdicts_hold(capacity, verdict):
    for found in choices.findings((capacity,) * 4, 3, 2):
        assert len(found.refits) >= 4
        assert (found.capacity.verdict, choices.blamed(found)) == (verdict, set())
