"""Logical-rule designs: both categories of a conjunction task in one analysis."""

from itertools import product

import numpy as np
import pytest

import sftlab
from sftlab.core.cells import Sample
from sftlab.report.text.architecture import of_participant
from tests.analysis.simulated import finding
from tests.data.labs import design_file, files

DRIFTS = {2: 6, 1: 3, -1: -4.5}


def times(kind, cell, n, rng):
    if kind == "coactive":
        # The pooled drift is the distance from the category's boundary.
        drift = sum(DRIFTS[level] for level in cell) if min(cell) > 0 else 3 + 8 / (2 + max(cell))
        return rng.wald(1 / drift, 0.8, n)
    a, b = own = np.array([rng.wald(1 / abs(DRIFTS[level]), 1.6, n) for level in cell])
    no = np.array(cell) < 0
    if kind.endswith("exhaustive") or not no.any():
        return a + b if kind.startswith("serial") else np.maximum(a, b)
    if kind == "parallel":
        return own[no].min(axis=0)
    return np.where(rng.random(n) < 0.5, a + b * ~no[0], b + a * ~no[1])


def person(yes, no, n=600, seed=1):
    rng = np.random.default_rng(seed)
    cells = {
        cell: Sample.of(rng.normal(0.25, 0.02, n) + times(yes if min(cell) > 0 else no, cell, n, rng))
        for cell in product(DRIFTS, repeat=2)
    }
    return finding(cells, "and", "conjunction").architecture


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "architecture", "stopping"),
    [
        ("serial", "serial_and", "self_terminating"),
        ("serial exhaustive", "serial_and", "exhaustive"),
        ("parallel", "parallel_and", "self_terminating"),
        ("parallel exhaustive", "parallel_and", "exhaustive"),
        ("coactive", "coactive", None),
    ],
)
def test_both_sides_give_the_architecture_and_the_no_side_its_stopping_rule(kind, architecture, stopping):
    found = [person(kind, kind, seed=seed) for seed in range(5)]
    assert all(architecture in each.compatible and each.stopping in (stopping, None) for each in found)
    assert sum((each.named, each.no_side.stopping) == (architecture, stopping) for each in found) >= 4


def test_an_interior_item_costs_a_serial_system_half_the_effect_of_salience():
    for each in person("serial", "serial").no_side.interior:
        assert each.median == pytest.approx((1 / 3 - 1 / 6) / 2, abs=0.025)


@pytest.mark.parametrize(
    ("yes", "no", "first", "second"),
    [
        ("parallel", "coactive", "parallel AND", "coactive"),
        ("parallel", "serial", "parallel AND", "serial AND"),
        ("serial", "parallel", "serial AND", "parallel AND"),
    ],
)
def test_sides_that_conflict_are_each_reported_and_nothing_is_named(yes, no, first, second):
    found = person(yes, no)
    assert found.compatible == []
    assert f"clearly for {first}, and the others clearly for {second}" in of_participant(found, "s").answer


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "architecture", "sign", "stopping"),
    [("integral", "coactive", 1, None), ("separable", "serial_and", -1, "self_terminating")],
)
def test_the_published_logical_rule_participants(kind, architecture, sign, stopping):
    own = [path for path in files("logical-rules") if kind in path.name]
    analysis = sftlab.analyze(own, design=design_file(f"logical-rules-{kind}"))
    assert list(analysis.participants["compatible"]) == [architecture] * 2
    assert [each.architecture.no_side.stopping for each in analysis.findings.participants] == [stopping] * 2
    assert (sign * analysis.classical.query("statistic == 'cz_conflict'")["value"] > 3).sum() == 2
    # One integral participant has a timeout of 97 s, which must not decide their MIC.
    observed = analysis.classical.query("statistic == 'mic_anova'")["value"].to_numpy()
    np.testing.assert_allclose(observed, analysis.participants["mic"], atol=0.03)
    for source in ("posterior", "empirical"):
        assert sign * analysis.curves("conflict_contrast", source=source)["median"].median() > 0
