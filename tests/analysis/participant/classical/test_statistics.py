from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sftlab.analysis.observed import Observed
from sftlab.analysis.participant.classical import statistics
from sftlab.analysis.records.architecture import ArchitectureFinding
from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.records.findings import CapacityFinding, Findings
from sftlab.core.architectures import ARCHITECTURES
from sftlab.core.cells import SIC_CELLS, Sample
from sftlab.core.simulation.systems import System, system
from sftlab.report.exports import data_frames
from sftlab.report.text.agreement import disagreements
from sftlab.report.text.classical import title
from sftlab.report.text.remarks import FACTS, said
from tests.analysis.simulated import RACE, frame, result_of


def named(cells):
    return {each.name: result for each, result in statistics.statistics(Observed(cells)).items()}


def note(result):
    return " ".join(said(result.remarks))


def tables_of(result):
    return {name: data_frames.FURTHER[name](result) for name in data_frames.names(result)}


def by_statistic(result, subject="P"):
    table = tables_of(result)["classical"]
    return table[table.subject == subject].set_index("statistic")


@pytest.mark.parametrize(("low", "high"), [(160, 40), (112, 88)])
def test_unequal_shares_of_salience_do_not_pass_for_capacity(low, high):
    rng = np.random.default_rng(1)
    sizes = {cell: 100 if min(cell) else low if max(cell) == 1 else high for cell in RACE.cells}
    runs = [
        named({cell: Sample.of(RACE.sample(cell, n, rng)) for cell, n in sizes.items()}) for _ in range(60)
    ]
    assert np.mean([rows["cz_or_unweighted"].value for rows in runs]) > 0.8
    assert abs(np.mean([rows["cz_or"].value for rows in runs])) < 0.3
    assert "weighted equally" in note(runs[0]["cz_or"])
    assert np.isnan(runs[0]["cz_or_unweighted"].p_value)


def test_matched_but_unequal_shares_need_no_weights():
    trials = frame({"P": RACE}, lambda cell: 20 * 3 ** cell.count(1))
    assert not by_statistic(result_of(trials)).index.str.contains("weighted").any()


def test_an_incomplete_grid_is_named():
    rows = by_statistic(result_of(frame({"P": RACE}, lambda cell: 3 if cell == (1, 1) else 50)))
    assert "high channel 2 and low channel 1 + high channel 2 only" in rows.note["cz_or"]


def test_a_participant_without_a_cell_stays_in_the_tables_with_the_reason():
    trials = frame(dict.fromkeys("PQR", RACE), 40)
    result = result_of(trials[~((trials.Subject == "P") & (trials.Channel1 == 1) & (trials.Channel2 == 1))])
    row = by_statistic(result).loc["d_plus"]
    assert np.isnan(row.value)
    assert "low channel 1 + low channel 2" in row.note
    group = tables_of(result)["classical_group"].set_index("statistic").loc["mic"]
    assert group.participants == 2
    assert "Without P" in group.note


def test_the_group_test_is_a_two_sided_t_test_at_the_chosen_alpha():
    tables = tables_of(result_of(frame(dict.fromkeys("PQRST", RACE), 40), alpha=0.33))
    people, group = tables["classical"], tables["classical_group"].set_index("statistic")
    expected = stats.ttest_1samp(people.value[people.statistic == "cz_or"], 0)
    assert (group.t["cz_or"], group.p_value["cz_or"]) == pytest.approx((expected.statistic, expected.pvalue))
    assert (group.above["cz_and"], group.below["cz_and"]) == (5, 0)
    assert people.p_value.between(0.05, 0.33).any()
    assert (people.significant == (people.p_value < 0.33)).all()


def test_the_sic_tests_have_a_level_of_their_own():
    trials = frame({str(i): system("serial_or") for i in range(20)}, 40)
    rows = tables_of(result_of(trials, sic_alpha=0.33))["classical"].query("0.05 < p_value < 0.33")
    assert set(rows.statistic[rows.significant]) == {"d_plus", "d_minus"}
    assert rows.significant[rows.statistic.str.startswith("d_")].all()
    assert not rows.significant.all()


def test_every_statistic_has_its_own_title_and_art_its_caveat():
    distractors = {(2, -1): (2, 0), (-1, 2): (0, 2), (2, -2): (1, 0), (-2, 2): (0, 1), (0, 0): (1, 0)}
    truth = System({**RACE.cells, **{cell: RACE.truth(like) for cell, like in distractors.items()}}, "or")
    result = result_of(frame({"P": truth}, 40))
    rows = by_statistic(result)
    assert len(set(map(title, result.classical.statistics))) == len(rows)
    assert rows.value["cz_conflict"] > 3
    assert FACTS["art_unreliable"] in rows.note["mic_art"]


@given(st.integers(0, 10_000))
def test_the_unit_changes_only_the_mic(seed):
    rng = np.random.default_rng(seed)
    frames = {cell: np.ceil(RACE.sample(cell, 20, rng) * 60) for cell in RACE.cells}
    s, ms = (named({c: Sample.of(n * k / 60) for c, n in frames.items()}) for k in (1, 1000))
    for name, row in s.items():
        assert (ms[name].value, ms[name].p_value) == pytest.approx(
            (row.value * (1000 if "mic" in name else 1), row.p_value)
        )


def test_identical_rts_give_no_test_of_the_mic():
    rows = named({cell: Sample.of(np.full(20, 0.5)) for cell in RACE.cells})
    assert np.isnan(rows["mic_anova"].p_value)
    assert "do not vary" in note(rows["mic_anova"])


def test_timeouts_count_as_slow_trials_in_the_dominance_tests():
    rt = np.linspace(0.3, 0.6, 50)
    cells = {cell: Sample.of(rt) for cell in SIC_CELLS}
    cells[1, 1] = Sample.of(np.append(rt, np.full(50, 0.7)), timeout=np.arange(100) >= 50)
    rows = named(cells)
    assert rows["hl_faster_than_ll"].value == pytest.approx(0.5)
    assert "up to the limit at 0.7," in note(rows["mic_anova"])
    assert rows["mic_anova"].value == pytest.approx((0.7 - rt.mean()) / 2)
    assert np.isnan(rows["mic_anova"].p_value)


def test_the_summary_keeps_the_true_architecture_whatever_art_says():
    result = result_of(frame({name: system(name) for name in ARCHITECTURES}, 800))
    summary = tables_of(result)["classical_summary"].set_index("subject")
    art = by_statistic(result, "serial_or").loc["mic_art"]
    assert art.p_value < 0.001 and pd.isna(art.significant)
    assert all(name in summary.compatible[name].split("|") for name in ARCHITECTURES)
    assert summary.compatible["serial_or"].split("|") == list(ARCHITECTURES)
    assert summary.compatible["parallel_and"] == "parallel_and"
    assert (summary.capacity["serial_or"], summary.capacity["coactive"]) == ("limited", "super")


def test_no_architecture_without_selective_influence_and_no_capacity_without_a_rule():
    trials = frame({"P": RACE}, condition="task")
    summary = tables_of(result_of(trials.replace({"Channel1": {1: 2, 2: 1}})))["classical_summary"].iloc[0]
    assert (summary.selective_influence, summary.compatible, summary.capacity) == ("violated", "", "")


def test_cells_too_small_for_any_test_are_explained():
    tables = tables_of(result_of(frame({"P": RACE}, lambda cell: 20 if cell == (2, 2) else 5)))
    assert tables["classical"].empty
    assert "10 correct responses" in tables["classical_summary"].reading[0]


@pytest.mark.parametrize(
    ("influence", "compatible", "capacity", "expected"),
    [
        ("supported", ["parallel_and"], "limited", []),
        ("supported", ["coactive"], "limited", ["best support coactive"]),
        ("supported", ["parallel_and", "serial_and"], "mixed", ["also keep serial AND", "verdict is mixed"]),
        ("violated", [], "unlimited", ["dominance tests do not", "too small to matter"]),
    ],
)
def test_disagreements(influence, compatible, capacity, expected):
    result = result_of(pd.concat([frame({"O": RACE}), frame({"P": system("parallel_and")}, 400)]))
    assert disagreements(result, "P", "OR") == []
    verdicts = {
        "architecture": ArchitectureFinding.model_construct(
            selective_influence=influence, compatible=compatible, best=next(iter(compatible), None)
        ),
        "capacity": CapacityFinding.model_construct(
            verdict=capacity, function="c_or", summary=Estimate(median=0.5, lower=0.4, upper=0.6)
        ),
    }
    findings = Findings(participants=[result.finding("P", "OR").model_copy(update=verdicts)])
    sentences = disagreements(replace(result, findings=findings), "P", "OR")
    assert all(part in sentence for part, sentence in zip(expected, sentences, strict=True))
