import numpy as np
import pandas as pd
import pytest

from sftlab.analysis.options import Options
from sftlab.analysis.participant import null_comparison
from sftlab.analysis.pipeline import analyze, observe
from sftlab.analysis.views import extremes
from sftlab.core.simulation.systems import BATTERY_CHANNEL, factorial
from sftlab.data.load import read
from sftlab.models.hazard.paper.options import PaperOptions
from sftlab.planning.simulation import simulate, six_columns
from sftlab.progress import silent
from sftlab.report.exports.data_frames import participants
from tests.support import shared

SETTINGS = PaperOptions()
PAPER = Options(model="paper")


def compare(trials, **reading):
    return null_comparison.compare(observe(read(trials, unit="s", **reading), PAPER), 1, SETTINGS, 2, silent)


def test_with_no_rule_each_null_wins_where_it_is_true():
    trials = simulate(["study1_model1", "study1_model4"], trials=500).assign(Condition="task")
    table, diagnostics = compare(trials)
    assert diagnostics.converged
    assert table["rule"].tolist() == ["or", "and"] * 2
    assert table["favoured"].tolist() == ["null", "full", "full", "null"]
    assert table["waic_full"][0] == table["waic_full"][1]
    assert table.query("favoured == 'full'")["clear"].all()
    # Where a null is false it predicts far worse, so the two models cannot have changed places.
    false_nulls = table.iloc[[1, 2]]
    assert (false_nulls["waic_null"] - false_nulls["waic_full"] > 100).all()
    assert table["loo_difference"].to_numpy() == pytest.approx(table["waic_difference"], abs=1)
    assert null_comparison.per_participant(table)["null_rule"].tolist() == ["or", "and"]
    total, own = null_comparison.group(table).set_index("rule").loc["or"], table.query("rule == 'or'")
    assert total["waic_difference"] == pytest.approx(own["waic_null"].sum() - own["waic_full"].sum())
    assert total["waic_se"] == pytest.approx(np.hypot(*own["waic_se"]))


def test_unbalanced_salience_does_not_make_a_true_race_lose():
    race, rng = factorial("parallel_or", BATTERY_CHANNEL, BATTERY_CHANNEL), np.random.default_rng(1)
    designs = {"balanced": lambda cell: 200, "lopsided": lambda cell: 400 if sum(cell) == 1 else 100}
    trials = six_columns(
        (name, "OR", cell, race.sample(cell, size(cell), rng))
        for name, size in designs.items()
        for cell in race.cells
    )
    table, _ = compare(trials)
    assert table["salience"].tolist() == ["pooled", "matched"]
    assert table["trials"].tolist() == [1600, 1400]
    assert table["favoured"].tolist() == ["null", "null"]


def test_no_capacity_cells_means_no_comparison():
    table, diagnostics = compare(simulate("study2_coactive"))
    assert table.empty
    assert diagnostics is None


@pytest.mark.slow
def test_seconds_and_milliseconds_give_the_same_draws():
    in_ms = simulate("study1_model1", trials=60).assign(RT=lambda d: np.ceil(d["RT"] * 1000))
    frames = {"ms": in_ms, "s": in_ms.assign(RT=in_ms["RT"] / 1000)}
    ms, s = (analyze(read(frame, unit=unit), PAPER) for unit, frame in frames.items())
    assert (ms.posterior.draws["log_hazard"] == s.posterior.draws["log_hazard"]).all()
    columns = ["waic_full", "waic_null", "waic_model"]
    gap = (participants(ms)[columns] - participants(s)[columns]).to_numpy(float)
    assert gap == pytest.approx(np.full((1, 3), 2 * 180 * np.log(1000)))


@pytest.mark.slow
def test_table_5():
    result = analyze(read(shared("paper-studies/study1_n500.csv"), unit="s"), PAPER)
    assert result.diagnostics.converged
    for column in ("waic_model", "waic_full"):
        assert participants(result)[column].tolist() == pytest.approx([4242, 4809, 6998, 5699], rel=0.015)
    assert result.comparison["favoured"].tolist() == ["null", "full", "full", "full"]


@pytest.mark.slow
def test_tables_7_and_8():
    result = analyze(read(pd.read_csv(shared("dots/dots.csv")).query("Condition == 'OR'")), PAPER)
    assert result.diagnostics.converged
    full = [26126, 26488, 26496, 29095, 29451, 27516, 28376, 27402, 28259]
    null = [26230, 26540, 26494, 29176, 29512, 27575, 28552, 27652, 28463]
    assert participants(result)["waic_full"].tolist() == pytest.approx(full, rel=0.015)
    assert participants(result)["waic_null"].tolist() == pytest.approx(null, rel=0.015)
    assert (result.comparison["waic_null"] > result.comparison["waic_full"]).sum() >= 8
    assert (extremes.table(result)["p_plus"] > 0.8).all()
