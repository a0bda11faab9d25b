"""Groups that differ in spread, and participant tables with gaps or with columns that repeat each other."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sftlab
from benchmarks.verdicts.spreads import CASES, Case
from sftlab.analysis.population.anova import anova
from sftlab.data.people import ParticipantTable, People
from sftlab.report.text import effects
from tests.analysis.simulated import RACE, frame
from tests.support import ROOT

TABLES = ROOT / "tests" / "cases" / "tables"
NAMES = list("24681357")
GROUP = ["patient"] * 4 + ["control"] * 4


@pytest.fixture(scope="module")
def study():
    return sftlab.analyze(TABLES / "trials.csv", sampler="direct")


def of_mean_rt(analysis):
    return analysis.effects.query("measure == 'mean_rt'").set_index("term")


@pytest.mark.slow
@pytest.mark.parametrize(
    "case", [Case((8, 30), (3, 1)), CASES["Five levels in 20 people, one three times as variable"]]
)
def test_unequal_spreads_raise_no_more_false_alarms_than_they_should(case):
    assert (case.rates(150, 1) < 0.1).all()


def test_the_anova_of_two_groups_is_welchs_test():
    values = np.random.default_rng(1).normal(0, [3] * 8 + [1] * 30)
    people = People({"Group": {str(i): "ab"[i < 8] for i in range(38)}})
    (found,) = anova([(str(i), {}) for i in range(38)], values, people).terms
    welch = stats.ttest_ind(values[:8], values[8:], equal_var=False)
    assert found.test[:4] == pytest.approx((welch.statistic**2, 1, welch.df, welch.pvalue))
    assert found.test.partial_eta_squared == pytest.approx(np.corrcoef(values, np.arange(38) < 8)[0, 1] ** 2)


def test_a_score_that_only_patients_have_is_tested_among_them(study):
    analysis = study.with_participant_table(TABLES / "score-for-patients-only.csv")
    found = of_mean_rt(analysis)
    assert found["participants"].to_dict() == {"Group": 8, "Severity": 4}
    assert found["estimate"]["Group"] == pytest.approx(195, abs=2)
    assert "Left out of the tests of Severity" in analysis.text


@pytest.mark.parametrize("other", [["f"] * 7 + ["m"], ["x"] * 4 + [None] * 4])
def test_a_column_that_cannot_be_tested_loses_nobody_and_is_not_called_no_effect(study, other):
    analysis = study.with_participant_table(
        ParticipantTable(names=NAMES, factors={"Group": GROUP, "Kind": other})
    )
    assert of_mean_rt(analysis)["participants"].to_dict() == {"Group": 8}
    said = effects.statement(analysis.result)
    assert said.answer.startswith("Mean RT was higher for patient than for control")
    assert said.answer.endswith("Kind could not be tested.")
    assert "effect of Group on" in said.evidence


def test_a_table_of_which_nothing_can_be_tested_says_so(study):
    analysis = study.with_participant_table(
        ParticipantTable(names=NAMES, factors={"Kind": ["f"] * 7 + ["m"]})
    )
    assert effects.statement(analysis.result).answer == "Kind could not be tested."
    assert "no clear effect" not in analysis.text


def test_a_factor_within_one_group_is_tested_there(study):
    factors = {"Group": GROUP, "Subtype": [*"aabb", *[None] * 4]}
    found = of_mean_rt(study.with_participant_table(ParticipantTable(names=NAMES, factors=factors)))
    assert found["participants"].to_dict() == {"Group": 8, "Subtype": 4}


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"sampler": "direct"}, {"model": "none"}])
@pytest.mark.parametrize("lacking", [0, 1])
def test_a_covariate_that_nearly_repeats_a_factor_gives_both_effects(options, lacking):
    rng, names = np.random.default_rng(2), [f"P{i}" for i in range(12)]
    old, ages = np.arange(12) < 6, np.where(np.arange(12) < 6, 70.0, 20.0) + rng.integers(-1, 2, 12)
    trials = frame(dict.fromkeys(names, RACE), 20)
    trials["RT"] += trials["Subject"].map(dict(zip(names, 0.23 * old + rng.normal(0, 0.03, 12), strict=True)))
    ages[:lacking] = np.nan
    table = pd.DataFrame({"Subject": names, "Band": np.where(old, "old", "young"), "Age": ages})
    analysis = sftlab.analyze(trials, unit="s", participant_table=table, **options)
    said = effects.statement(analysis.result)
    assert re.search(r"Whether [^.]*mean RT[^.]* on Band[^.]* turns on adjusting", said.answer)
    for text in (said.evidence, analysis.text):
        assert "The effect of Band on mean RT was clear only before adjustment" in text
        assert "plain, " in text and "adjusted for Age, " in text
    if "sampler" in options:
        band = of_mean_rt(analysis).loc["Band"]
        assert (band["participants"], band["adjusted_for"]) == (12, "" if lacking else "Age")
        assert band["plain"] == pytest.approx(-0.23, abs=0.05)
        assert band["adjusted_lower"] < 0 < band["adjusted_upper"]
