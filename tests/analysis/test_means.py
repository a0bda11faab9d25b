import numpy as np
import pandas as pd

import sftlab
from sftlab.analysis.views.means import means_of
from sftlab.core.simulation.systems import SYSTEMS
from tests.analysis.simulated import frame

INTERACTION = "Channel 1:Channel 2"


def study(system, people=4):
    return frame({f"P{i}": SYSTEMS[system] for i in range(people)}, 120, "task")


def test_with_one_session_the_interaction_is_the_test_of_the_mic():
    analysis = sftlab.analyze(study("parallel_or"), model="none")
    own = analysis.table("anova").query("term == @INTERACTION")
    np.testing.assert_allclose(own.p_value, analysis.classical.query("statistic == 'mic_anova'").p_value)
    group = analysis.table("anova_group").set_index("term").p_value[INTERACTION]
    np.testing.assert_allclose(group, analysis.table("classical_group").set_index("statistic").p_value["mic"])


def test_session_is_a_factor_and_one_that_lacks_a_cell_is_named():
    trials = study("serial_and")
    trials["Session"] = np.arange(len(trials)) % 3 + 1
    trials["RT"] += 0.1 * trials["Session"]
    analysis = sftlab.analyze(trials, model="none")
    assert analysis.table("anova_group").set_index("term").p_value["Session"] < 0.001
    gap = (trials.Subject == "P0") & (trials.Session == 3) & (trials.Channel1 + trials.Channel2 == 4)
    result = sftlab.analyze(trials[~gap], model="none").result
    assert means_of(result, "P0", "task")["rt"].anova.remarks[0].names == ["3"]
    assert [each.kind for each in result.study.means["task"]["rt"].anova.remarks] == ["sessions_pooled"]


def test_a_limit_withholds_the_interaction_that_it_would_make():
    analysis = sftlab.analyze(study("serial_and"), design={"cleaning": {"max_rt_ms": 1100}}, model="none")
    for name in ("anova", "anova_group"):
        assert set(analysis.table(name).query("measure == 'rt'").term) == {"Channel 1", "Channel 2"}


def test_a_cell_that_is_faster_and_less_accurate_is_a_trade_off():
    trials, rng = study("serial_and", 6), np.random.default_rng(1)
    total = trials.Channel1 + trials.Channel2
    for hasty, said in ((4, True), (2, False)):
        wrong = rng.random(len(trials)) < np.where(
            (total == hasty) & (trials.Channel1 * trials.Channel2 > 0), 0.25, 0.02
        )
        analysis = sftlab.analyze(
            trials.assign(Correct=(~wrong).astype(int)), model="none", task="exhaustive"
        )
        marks = analysis.table("comparisons_group").groupby("cells").trade_off.first()
        assert (marks["HH − HL"] == "yes", "traded for accuracy" in analysis.text) == (said, said)


def test_a_conjunction_compares_only_cells_that_call_for_the_same_response():
    from sftlab.planning.example_studies import logical_rules

    trials: pd.DataFrame = logical_rules()[0].query("Subject == 'P1'")
    pairs = sftlab.analyze(trials, task="conjunction", model="none").table("comparisons").cells
    assert {"Lw − Hw", "wL − wH", "ww − Hw"} <= set(pairs)
    assert all(("w" in pair[:2]) == ("w" in pair[-2:]) for pair in pairs)
