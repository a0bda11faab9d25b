from functools import cache

import numpy as np
import pandas as pd
import pytest

import sftlab
from sftlab.analysis.group.curves import population_curves
from sftlab.analysis.observed import Observed
from sftlab.core.simulation.systems import SYSTEMS
from sftlab.planning.demos import DEMOS
from sftlab.report import figures
from sftlab.report.exports import data_frames
from sftlab.report.manuscript import write_up
from sftlab.report.text import sentences
from sftlab.report.view import View


@cache
def logical_rules():
    frame, table = DEMOS["logical-rules"].study()
    return sftlab.analyze(frame, unit="s", task="conjunction", participant_table=table, sampler="direct")


def with_groups(groups):
    return logical_rules().with_participant_table(
        pd.DataFrame({"Subject": [f"P{i}" for i in range(1, 9)], "Site": groups})
    )


@pytest.mark.slow
def test_each_level_has_its_own_verdict_and_these_lead():
    result = logical_rules().result
    rows = data_frames.subgroups(result).set_index("level")
    assert rows["architecture"].to_dict() == {"integral": "coactive", "separable": "serial_and"}
    assert (rows["probability"] > 0.95).all()
    assert data_frames.groups(result)["compatible"].tolist() == ["mixed"]
    assert (
        sentences.condition(result, "Categorisation")[0].answer
        == "Integral: coactive. Separable: serial AND."
    )
    text = write_up.dumps(result, "txt").decode()
    assert "Integral: coactive. Separable: serial AND. For integral (n = 4), its probability" in text
    assert "(in log odds" not in text


def test_opposite_comparisons_in_two_groups_do_not_cancel():
    table = logical_rules().table("comparisons_group")
    own = table[(table["measure"] == "rt") & (table["cells"] == "wL − wH")].set_index("group")["difference"]
    assert own["Stimuli integral"] < -0.04 < own["all"] < 0.04 < own["Stimuli separable"]
    for name in ("groups", "population", "prevalence"):
        assert set(logical_rules().table(name)["group"]) == set(own.index)


def test_another_table_changes_the_subgroups_and_nobodys_own_result():
    other = with_groups(["north"] * 6 + ["south"] * 2).result
    assert other.findings.participants == logical_rules().result.findings.participants
    assert sentences.condition(other, "Categorisation")[0].answer.endswith(
        "South: too few people for a verdict."
    )
    assert "too few people to draw south" in figures.build(other, "group_sic", View()).caption


def test_a_figure_is_not_split_into_levels_that_are_too_small_for_it():
    result = with_groups(["north", "south", "east", "west"] * 2).result
    assert figures.levels.offered(result) == []
    assert len(figures.build(result, "group_sic", View()).panels[0].series) == 1


@pytest.mark.parametrize("seed", range(5))
def test_the_band_of_three_people_does_not_pinch_where_their_curves_cross(seed):
    rng = np.random.default_rng(seed)
    people = [Observed(SYSTEMS["serial_or"].experiment(100, rng)) for _ in range(3)]
    (curve,) = population_curves(people, "sic", 0.95, "pointwise")
    width = (curve.upper - curve.lower)[5:-5]
    assert width.min() > 0.4 * np.median(width)
