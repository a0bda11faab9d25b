import pandas as pd
import pytest

from sftlab.cli import main
from sftlab.planning import example_studies


@pytest.mark.slow
def test_a_table_added_later_gives_the_same_effects_and_leaves_individuals_alone(tmp_path):
    trials, people = example_studies.multisensory()
    trials.to_csv(tmp_path / "trials.csv", index=False)
    people.to_csv(tmp_path / "people.csv", index=False)
    analyze = ["analyze", str(tmp_path / "trials.csv"), "--task", "detection", "--sampler", "direct"]
    table = ["--participant-table", str(tmp_path / "people.csv")]
    plain, later, at_once = (tmp_path / name for name in ("plain", "later", "at once"))
    assert main([*analyze, "--out", str(plain)]) == 0
    assert main(["group", str(plain), *table, "--out", str(later)]) == 0
    assert main([*analyze, *table, "--out", str(at_once)]) == 0
    assert not (plain / "effects.csv").exists()
    pd.testing.assert_frame_equal(*(pd.read_csv(each / "effects.csv") for each in (later, at_once)))
    before, after = (pd.read_csv(each / "participants.csv") for each in (plain, later))
    pd.testing.assert_frame_equal(before, after[before.columns])
    assert "it depends on Age" in (later / "methods.txt").read_text()
