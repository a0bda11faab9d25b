import numpy as np
import pandas as pd
import pytest

import sftlab
from sftlab.data.dataset import Dataset
from sftlab.errors import InputError
from sftlab.services.drafts import reread
from tests.support import case_file


def trials(cells, each=40, **columns):
    """In a random order. `cells` are (condition, channel 1, channel 2, further columns...)."""
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(cells * each, columns=["Condition", "Channel1", "Channel2", *columns])
    frame = frame.iloc[rng.permutation(len(frame))].reset_index(drop=True)
    return frame.assign(Subject="P", RT=rng.uniform(300, 600, len(frame)).round(), Correct=1)


ONSETS = trials(
    [("OR", 2, 0, "NA"), ("OR", 0, 2, "Inf"), *(("OR", 2, 2, soa) for soa in ("50", "-100", "0"))], SOA=1
)


def test_single_targets_serve_every_asynchrony_with_the_later_one_delayed():
    dataset = sftlab.read(ONSETS)
    assert list(dataset.conditions) == ["OR, SOA -100", "OR, SOA 0", "OR, SOA 50"]
    assert dataset.reasons() == {"used": 200} and dataset.rule("OR, SOA 50") == "or"
    together = dataset.groups["P", "OR, SOA 0"]
    for name, delays in (("-100", (100, 0)), ("50", (0, 50))):
        for cell, delay in zip(((2, 0), (0, 2)), delays, strict=True):
            np.testing.assert_array_equal(
                dataset.groups["P", f"OR, SOA {name}"][cell].rt, together[cell].rt + delay
            )


def test_a_column_named_soa_can_be_something_else():
    assert list(sftlab.read(ONSETS, design={"soa": {}}).conditions) == ["OR"]
    assert "Inf" in sftlab.read(ONSETS, design={"condition": {"columns": "SOA"}}).conditions


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        (ONSETS.assign(RT=ONSETS.RT / 1000), "SOA is -100, beside RTs of about 0.4.* seconds"),
        (
            ONSETS.replace({"SOA": {"50": "late"}}),
            r"row \d+: SOA is 'late', which is not an onset asynchrony",
        ),
        (ONSETS.assign(SOA=np.arange(200)), r"SOA has \d+ values"),
    ],
)
def test_a_wrong_asynchrony_is_refused(changed, message):
    with pytest.raises(InputError, match=message):
        sftlab.read(changed, soa="asynchrony")


def test_an_asynchrony_may_have_a_unit_of_its_own():
    dataset = sftlab.read(ONSETS.assign(RT=ONSETS.RT / 1000).rename(columns={"SOA": "SOA (ms)"}))
    assert [each.part.soa for each in dataset.conditions.values()] == [-0.1, 0, 0.05]


CUED = trials(
    [
        (load, *cell, cue)
        for load in ("low", "high")
        for *cell, cue in [(2, 0, "none"), (0, 2, "none"), (2, 2, "same"), (2, 2, "other")]
    ],
    Cue=1,
).rename(columns={"Condition": "Load"})
JOINED = {"condition": {"columns": ["Load", "Cue"]}}


@pytest.mark.parametrize(("shared", "singles"), [(["Cue"], 40), (["*"], 80)])
def test_joined_columns_are_factors_over_which_single_targets_can_be_shared(shared, singles):
    dataset = sftlab.read(CUED, design=JOINED | {"share_singles": shared})
    assert (
        dataset.conditions["low_same"].levels == {"Load": "low", "Cue": "same"}
        and len(dataset.conditions) == 4
    )
    assert {len(cells[2, 0].rt) for cells in dataset.groups.values()} == {singles}


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"factors": {"A": {"low_same": "x"}}}, "'A' has no level for high_none"),
        ({"share_singles": ["Colour"]}, "'Colour', which is no factor. The factors are Load and Cue"),
    ],
)
def test_wrong_factors_are_named(design, message):
    with pytest.raises(InputError, match=message):
        sftlab.read(CUED, design=JOINED | design)


MIXED = trials([("OR", 2, 0), ("OR", 0, 2), ("OR", 2, 2)], 200)


def test_the_previous_trial_counts_even_if_it_is_removed():
    dataset = sftlab.read(MIXED, design={"cleaning": {"min_rt_ms": 350}}, previous="modality")
    before = MIXED.shift()
    wanted = MIXED[(before.Channel2 == 0) & (MIXED.Channel1 == 0) & (MIXED.RT >= 350)]
    np.testing.assert_array_equal(dataset.groups["P", "OR, after channel 1"][0, 2].rt, np.sort(wanted.RT))
    assert dataset.reasons()["first trial, with none before it"] == 1 and len(dataset.conditions) == 3


def test_a_repeat_has_only_targets_that_the_trial_before_had():
    cells, before = sftlab.read(MIXED, previous="repetition").groups["P", "OR, repeat"], MIXED.shift()
    assert len(cells[2, 0].rt) == ((MIXED.Channel2 == 0) & (before.Channel1 == 2)).sum()
    assert (
        len(cells[2, 2].rt)
        == (MIXED.Channel1 + MIXED.Channel2 + before.Channel1 + before.Channel2 == 8).sum()
    )


def test_sorted_rows_have_no_previous_trial():
    with pytest.raises(InputError, match="order of the trials"):
        sftlab.read(MIXED.sort_values(["Channel1", "Channel2"]), previous="modality")


@pytest.mark.parametrize(
    ("frame", "design"),
    [
        (ONSETS, {"soa": {"columns": "SOA", "rt_from": "channel 2"}}),
        (CUED, JOINED | {"share_singles": ["Cue"]}),
        (MIXED, {"previous": "repetition", "cleaning": {"min_rt_ms": 400}}),
    ],
)
def test_a_bundles_trials_are_read_again_into_the_same_conditions(frame, design):
    from sftlab.services.drafts import _starting_point

    first = sftlab.read(frame, design=design)
    stored = Dataset.from_files(first.to_files())
    for again in (stored, reread(stored, _starting_point(stored)[1])):
        assert again.conditions == first.conditions
        for key, cells in first.groups.items():
            assert {c: s.rt.tolist() for c, s in again.groups[key].items()} == {
                c: s.rt.tolist() for c, s in cells.items()
            }


def test_an_soa_that_single_targets_have_too_is_asked_about():
    path = case_file("constant-soa")
    with pytest.raises(InputError, match="What does SOA mean"):
        sftlab.read(path)
    soas = {
        how: {each.part.soa for each in sftlab.read(path, soa=how).conditions.values()}
        for how in ("ignore", "asynchrony")
    }
    assert soas == {"ignore": {0}, "asynchrony": {300}}
