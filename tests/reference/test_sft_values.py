"""Agreement with the R package sft 2.4, and with a published analysis that used it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sftlab
from sftlab.analysis.participant.curves import empirical
from sftlab.data.load import read
from tests.support import shared

HERE = Path(__file__).parent
CURVES = dict(list(pd.read_csv(HERE / "untied_curves.csv").groupby("function")))
DISCRIMINATION = [name for name in CURVES if "discrimination" in name]


@pytest.fixture(scope="module")
def untied():
    return read(HERE / "untied.csv")


def as_sft(dataset):
    ours = sftlab.analyze(dataset, model="none").classical
    # Where the conventions differ, sft's value is the row whose name ends in _sft.
    ours = ours.assign(statistic=ours.statistic.str.removesuffix("_sft"), own=ours.statistic.str.len())
    return (
        ours.sort_values("own")
        .drop_duplicates(["subject", "condition", "statistic"], keep="last")
        .sort_index()
    )


def beside_reference(dataset, path):
    ours = as_sft(dataset)
    keys = ["subject", "condition", "statistic"]
    return pd.read_csv(path).merge(ours, how="left", on=keys, suffixes=("_sft", ""), validate="1:1")


def assert_match(table):
    assert len(table)
    np.testing.assert_allclose(table.value, table.value_sft, rtol=0, atol=1e-6)
    np.testing.assert_allclose(table.p_value, table.p_value_sft, rtol=0, atol=1e-6)


def test_untied_tests(untied):
    assert_match(beside_reference(untied, HERE / "untied_tests.csv"))


@pytest.mark.parametrize("name", [name for name in CURVES if name not in DISCRIMINATION])
def test_untied_curves(untied, name):
    pooled = empirical.curves(untied.groups["P1", "OR"], [name], times=CURVES[name].time)[0]
    np.testing.assert_allclose(pooled.median, CURVES[name].value, rtol=0, atol=1e-6)


@pytest.mark.parametrize("name", DISCRIMINATION)
def test_discrimination_differs_from_sft_only_in_whose_survivor_it_takes(untied, name):
    trials = untied.trials
    first, second = trials.channel1, trials.channel2
    a, b = trials[(first > 0) & (second == 0)], trials[(first == 0) & (second > 0)]
    both = trials[(first > 0) & (second > 0)]
    correct, fast = "incorrect" not in name, name.endswith("fast")

    def by_hand(t, as_sft):
        predicted = 0
        for own, other in ((a, b), (b, a)):
            slow = own.rt >= t if as_sft else own.rt > t
            responses = own.rt[(own.correct == correct) & (own.rt <= t if fast else slow)]
            rivals = (own if as_sft else other).rt.to_numpy()
            predicted += sum((rivals > rt).sum() for rt in responses) / (len(a) * len(b))
        return np.log(predicted) / np.log(((both.correct == correct) & ((both.rt <= t) == fast)).mean())

    times = CURVES[name].time
    ours = empirical.curves(untied.groups["P1", "OR"], [name], times=times)[0]
    np.testing.assert_allclose([by_hand(t, as_sft=True) for t in times], CURVES[name].value, atol=1e-9)
    np.testing.assert_allclose([by_hand(t, as_sft=False) for t in times], ours.median, atol=1e-9)


@pytest.mark.slow
def test_dots():
    table = beside_reference(read(shared("dots/dots.csv")), shared("reference/dots_tests.csv"))
    is_z = table.statistic.str.startswith("cz_")
    assert_match(table[~is_z])
    assert is_z.sum() == 36
    np.testing.assert_allclose(table.value[is_z], table.value_sft[is_z], rtol=0, atol=0.05)


def test_word_pairs():
    table = as_sft(read(shared("labs/word-pairs/ANDsd3.txt"), unit="ms"))
    published = pd.read_csv(shared("labs/word-pairs/ANDczSD3.txt"), sep="\t").cz
    assert len(published) == 46
    np.testing.assert_allclose(table.value[table.statistic == "cz_and"], published, rtol=0, atol=0.05)
