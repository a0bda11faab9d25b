"""A sentence or a label agrees with the number beside it."""

import numpy as np
import pandas as pd
import pytest

import sftlab
from sftlab.core.cells import SIC_CELLS, Sample
from sftlab.core.simulation.systems import SYSTEMS
from sftlab.data.wizard.review import _summary
from sftlab.report import figures
from sftlab.report.text import effects
from sftlab.report.text import notation as w
from sftlab.report.view import View
from tests.analysis.simulated import RACE, frame
from tests.support import case_file


@pytest.mark.parametrize(
    ("value", "digits", "written"),
    [
        (0.946, 2, ".946"),
        (0.9498, 2, ".9498"),
        (0.951, 2, ".95"),
        (0.797, 2, ".797"),
        (0.0496, 3, ".0496"),
        (0.466, 2, ".47"),
    ],
)
def test_a_probability_is_not_rounded_up_to_a_level_that_it_misses(value, digits, written):
    assert w.probability(value, digits) == written


def test_a_test_that_cannot_be_run_is_not_reported():
    text = sftlab.analyze(case_file("one-cell"), sampler="direct").text
    assert "no significant effect" not in text and "Mean RT was not tested" in text


def test_the_art_test_is_not_judged():
    analysis = sftlab.analyze(frame({"P": SYSTEMS["parallel_or"]}, 400), unit="s", model="none")
    rows = analysis.classical.set_index("statistic")
    assert rows["p_value"]["mic_art"] < 0.001
    assert pd.isna(rows["significant"]["mic_art"]) and rows["significant"]["mic_anova"]
    assert (
        analysis.table("classical_salience").set_index("statistic")["significant"]["mic_art"] == "not judged"
    )


def test_the_interaction_plots_error_bars_come_from_its_own_cells():
    trials = frame({f"P{i}": RACE for i in range(6)}, 40)
    drawn = trials[["Channel1", "Channel2"]].apply(tuple, axis=1).isin(SIC_CELLS)
    trials.loc[~drawn, "RT"] *= trials["Subject"].str[1].astype(int) + 1

    def bars(own):
        result = sftlab.analyze(own, unit="s", model="none").result
        series = figures.build(result, "group_mean_rt", View()).panels[0].series
        return np.concatenate([each.upper - each.lower for each in series if each.upper is not None])

    np.testing.assert_allclose(bars(trials), bars(trials[drawn]))


def test_accuracy_has_one_meaning_and_the_group_models_has_its_own_name():
    trials = np.arange(20)
    sample = Sample.of(np.linspace(0.3, 1, 20), trials > 4, (trials < 3) | (trials > 17))
    assert _summary((2, 2), sample).accuracy == sample.accuracy == 0.75
    assert effects.MEASURES["accuracy"].title == "accuracy with all targets"
