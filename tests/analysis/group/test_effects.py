from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

import sftlab
from sftlab.analysis.group import effects
from sftlab.analysis.group.curves import population_curves
from sftlab.analysis.group.measures import Measure
from sftlab.analysis.observed import Observed
from sftlab.analysis.population import mixed_model, prevalence
from sftlab.analysis.population.layout import Layout
from sftlab.core.classical.anova import terms_of
from sftlab.core.keys import Key
from sftlab.core.simulation.effects import with_capacity_times
from sftlab.data.people import People
from tests.analysis.simulated import RACE, frame

THREE = [(2, 2), (2, 0), (0, 2)]


def trials_of(subjects, conditions):
    """Enough of a dataset to carry a design."""
    rows = product(subjects, conditions, THREE, np.linspace(300, 500, 10))
    columns = ["Subject", "Condition", "Channel1", "Channel2", "RT"]
    return pd.DataFrame([(s, c, *cell, rt) for s, c, cell, rt in rows], columns=columns).assign(Correct=1)


def test_intervals_cover_with_two_repeated_factors_whose_slopes_vary_and_missing_cells():
    rng, covered = np.random.default_rng(1), []
    cells = [{"A": a, "B": b} for a in "xy" for b in "xy"]
    for _ in range(60):
        rows = [(str(i), cell) for i in range(12) for cell in cells if i < 9 or rng.random() < 0.6]
        people = People({"G": {str(i): "uv"[i % 2] for i in range(12)}})
        layout, slopes = Layout.of(rows, people), rng.normal(0, [1, 1, 0.1], (12, 3))
        errors = rng.uniform(0.1, 0.5, len(rows))
        truth = [
            slopes[int(i)] @ [1, (c["A"] == "y") - 0.5, (c["B"] == "y") - 0.5] + (c["A"] == "y")
            for i, c in rows
        ]
        strata = [layout.across_cells(term) for term in terms_of(layout.within)]
        values = layout.arranged(rng.normal(truth, errors))
        draws = mixed_model.fit(values, layout.arranged(errors), layout.matrix, strata, rng).coefficients
        below = {
            term: (draws @ next(layout.effects(term))[1] < (term == ("A",))).mean()
            for term in layout.terms[1:]
        }
        covered.append({term: 0.025 < share < 0.975 for term, share in below.items()})
    rates = pd.DataFrame(covered).astype(float).mean()
    assert 0.93 < rates.mean() < 0.985 and rates.min() > 0.86


def test_effects_are_differences_and_slopes_whatever_the_coding():
    names = [f"P{i}" for i in range(40)]
    table = pd.DataFrame({"Name": names, "Group": list("ab") * 20, "Age": np.arange(40.0) // 2})
    dataset = sftlab.read(trials_of(names, "XYZ"), participant_table=table)
    rng, level = np.random.default_rng(1), {"X": 0, "Y": 3, "Z": 6}
    values = {
        Key(name, c): (
            level[c] + (group == "b") * (2 + 3 * (c == "Z")) + 0.1 * age + rng.normal(0, 0.01),
            0.01,
        )
        for name, group, age in table.itertuples(index=False)
        for c in level
        if (name, c) != ("P3", "X")
    }
    model, contrasts = effects.model(Measure("mic", values), dataset, True, rng)
    found = {(":".join(each.term), *each.levels): each.estimate.median for each in model.effects}
    expected = {
        ("Condition", ("X", "")): -3.5,
        ("Group", ("b", "a")): 3,
        ("Age",): 0.1,
        ("Condition:Group", ("Z", ""), ("b", "a")): 2,
        ("Condition:Age", ("Y", "")): 0,
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=0.02)
    assert [each.estimate.median for each in contrasts] == pytest.approx([-3, -7.5, -4.5], abs=0.02)
    assert (model.participants, model.anova.participants, model.anova.remarks[0].subjects) == (40, 39, ["P3"])


@pytest.mark.parametrize("design", ["within", "between"])
def test_two_conditions_are_contrasted_and_who_is_left_out_is_named(design):
    keys = [Key(f"{c * (design == 'between')}{i}", c) for c in "XY" for i in range(6)]
    dataset = sftlab.read(pd.concat(trials_of([key.subject], [key.condition]) for key in keys))
    rng = np.random.default_rng(1)
    values = {
        k: (rng.normal(np.log(0.5) * (k.condition == "X"), 0.05), 0.05) for k in keys if "5" not in k.subject
    }
    _, (contrast,) = effects.model(Measure("capacity", values), dataset, True, rng)
    assert contrast.design == design and contrast.estimate.lower < 0.5 < contrast.estimate.upper < 0.6
    assert contrast.remarks[0].subjects == (["5"] if design == "within" else ["X5", "Y5"])


def test_a_term_that_another_stands_for_is_said_to_be_so():
    names = list("abcdefgh")
    table = pd.DataFrame({"Name": names, "Site": list("xxxxyyyy"), "Group": list("uuuuvvvv")})
    values = {Key(name, "OR"): (i, 1.0) for i, name in enumerate(names)}
    dataset = sftlab.read(trials_of(names, ["OR"]), participant_table=table)
    model, _ = effects.model(Measure("mic", values), dataset, True, np.random.default_rng(1))
    assert [each.term for each in model.effects] == [("Site",), ("Group",)]
    assert {each.kind: each.names for each in model.remarks} == {
        "untested_terms": ["Site × Group"],
        "unadjusted_terms": ["Group"],
    }


@pytest.mark.parametrize("separation", [1.5, 4])
def test_prevalence_is_recovered_from_uncertain_participants(separation):
    rng, group = np.random.default_rng(1), np.repeat([-1, 1], 150)
    has = rng.random((300, 2)) < expit(-0.5 + group + rng.normal(0, 1, 300))[:, None]
    signal = rng.normal(separation * (has - 0.5))
    design = np.broadcast_to(np.column_stack([np.ones(300), group])[:, None], (300, 2, 2))
    found = prevalence.fit(expit(separation * signal), design, rng)
    for side in (-1, 1):
        shares = prevalence.share(found.coefficients @ [1, side], found.sds[:, 0])
        assert np.quantile(shares, 0.005) < has[group == side].mean() < np.quantile(shares, 0.995)
        assert shares.std() < 0.07


def test_support_against_the_rest_ignores_architectures_that_nobody_has():
    weights = softmax(np.array([[9, 0, 0, 0, 0]] * 50 + [[0, 9, 0, 0, 0]] * 50 + [[0, -9, 0, 0, 0]]), axis=1)
    assert prevalence.against_the_rest(weights)[-1, 0] > 0.95


def test_population_curves_keep_the_laws_of_people_who_differ_in_speed():
    rng, system = np.random.default_rng(1), RACE
    people = []
    for speed in rng.uniform(0.5, 2, 30):
        cells = {cell: each.of(each.rt * speed) for cell, each in system.experiment(100, rng).items()}
        people.append(Observed(cells, "or", "detection"))
    (capacity,), (sic,) = (population_curves(people, name, 0.99, "simultaneous") for name in ("c_or", "sic"))
    assert (capacity.lower < 1).all() and (capacity.upper > 1).all() and np.median(capacity.upper) < 1.15
    assert sic.upper.min() > 0 and sic.lower.max() > 0.1


@pytest.mark.slow
def test_a_table_is_added_with_no_refit_and_changes_nobodys_own_result(tmp_path):
    systems = {f"P{i}": with_capacity_times(RACE, 0.6 if i < 4 else 1) for i in range(8)}
    trials = frame(
        {name: type(each)({c: each.truth(c) for c in THREE}, "or") for name, each in systems.items()}
    )
    before = sftlab.analyze(trials, unit="s")
    table = pd.DataFrame({"Name": [*systems, "P9"][1:], "Group": list("lllnnnnn")})
    after = before.with_participant_table(table)
    assert after.result.posterior is before.result.posterior and after.participants.equals(
        before.participants
    )
    row = after.effects.set_index(["measure", "term"]).loc["capacity", "Group"]
    assert row.lower < -np.log(0.6) < row.upper and row.lower > 0 and "P0" in row.note
    after.save(tmp_path)
    assert {"P0", "P9"} & set((tmp_path / "methods.txt").read_text().replace(".", " ").split()) == {"P0"}
    assert sftlab.load(tmp_path).effects.equals(after.effects)
    assert after.with_participant_table(None).effects.empty
