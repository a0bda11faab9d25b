"""Agreement of the analyses of variance with R's afex and car."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sftlab
from sftlab.analysis.population.anova import anova
from sftlab.core.classical.anova import FTest
from sftlab.data.people import People

HERE = Path(__file__).parent
VALUES = dict(list(pd.read_csv(HERE / "anova_values.csv").groupby("table")))
COLUMNS = ["f", "df", "error_df", "p_value"]


def assert_match(ours, name):
    theirs = {frozenset(row.term.split(":")): list(row[COLUMNS]) for _, row in VALUES[name].iterrows()}
    assert ours.keys() == theirs.keys()
    np.testing.assert_allclose([ours[term][:4] for term in theirs], list(theirs.values()), rtol=1e-8)


def test_a_split_plot_design_with_unequal_groups_a_covariate_and_an_incomplete_participant():
    means = pd.read_csv(HERE / "anova_means.csv")
    about = means.groupby("subject").first().to_dict()
    people = People({name: about[name] for name in ("Group", "Sex")}, {"Age": about["Age"]})
    rows = [(row.subject, {"Load": row.Load, "Cue": row.Cue}) for row in means.itertuples()]
    found = anova(rows, means["value"].tolist(), people)
    # The reference pools the groups' variances, so only the sums of squares are the same.
    theirs = {
        frozenset(row.term.split(":")): FTest(*row[COLUMNS]).partial_eta_squared
        for _, row in VALUES["group"].iterrows()
    }
    assert {frozenset(each.term): each.test.partial_eta_squared for each in found.terms} == pytest.approx(
        theirs, rel=1e-8
    )
    assert [(each.why, each.subjects) for each in found.remarks] == [("incomplete", ["s1"])]


@pytest.fixture(scope="module")
def analysis():
    return sftlab.analyze(HERE / "anova_trials.csv", model="none")


@pytest.mark.parametrize("measure", ["rt", "accuracy"])
def test_one_participant_with_unequal_cells_and_sessions(analysis, measure):
    table = analysis.table("anova").query("measure == @measure")
    assert_match(
        {frozenset(r.term.replace(" ", "").split(":")): list(r[COLUMNS]) for _, r in table.iterrows()},
        measure,
    )


def test_planned_comparisons(analysis):
    ours = analysis.table("comparisons").query("measure == 'rt'")
    np.testing.assert_allclose(
        ours[["t", "df", "p_value"]], VALUES["welch"][["f", "error_df", "p_value"]], rtol=1e-8
    )
