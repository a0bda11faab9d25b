"""No row of a file of trials is lost to the search for its header, and no mix of units to a limit."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sftlab
from sftlab.data.design import Channel, Design, Layout
from sftlab.data.load import Upload
from sftlab.data.readers.gather import gather
from sftlab.data.wizard.preview import mapped
from sftlab.errors import InputError
from tests.support import case_file

COLUMNS = ["participant", "task", "hand", "left", "right", "key", "correct", "rt"]


@pytest.mark.parametrize("name", ["missed-first-trial", "missed-eighth-trial"])
def test_a_trial_with_no_rt_is_not_the_header(name):
    rows = gather([Upload("a.csv.gz", case_file(name).read_bytes())], Layout())
    assert (len(rows), rows.column("participant").texts) == (960, ["p1", "p2", "p3"])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    seed=st.integers(0, 1000),
    missed=st.sets(st.integers(0, 39), max_size=25),
    words=st.booleans(),
    header=st.booleans(),
    counter=st.booleans(),
    gap=st.sampled_from(["NA", "", "None"]),
    title=st.sampled_from(["", "Experiment 2\n", "Study,dots\n\n"]),
)
def test_every_trial_is_among_the_rows(seed, missed, words, header, counter, gap, title):
    rng, levels = np.random.default_rng(seed), ["low", "high", "absent"] if words else ["1", "2", "0"]
    lines = [",".join(COLUMNS + ["trial"] * counter)] * header
    for i in range(40):
        answer = ["none", "FALSE", gap] if i in missed else ["space", "TRUE", f"{rng.uniform(300, 900):.1f}"]
        lines.append(
            ",".join([f"p{i // 20}", "OR", "R", *rng.choice(levels, 2), *answer] + [str(i)] * counter)
        )
    rows = gather([Upload("a.csv", (title + "\n".join(lines)).encode())], Layout())
    assert (rows.unread, rows.sound.sum(), rows.parts[0].headed) == ([], 40, header)


@pytest.mark.parametrize("share", [0.15, 0.5, 0.85])
@pytest.mark.parametrize("unit", [None, "s", "ms"])
@pytest.mark.parametrize(
    "cleaning", [{"min_rt_ms": 100}, {"max_rt_ms": 3000}, {"timeouts": {"deadline_ms": 3000}}]
)
def test_no_limit_hides_mixed_units(share, unit, cleaning):
    trials = sftlab.simulate(participants=7, trials=15)
    trials.loc[trials.index >= share * len(trials), "RT"] *= 1000
    with pytest.raises(InputError, match=r"milliseconds may be mixed|not a response time"):
        sftlab.read(trials.round({"RT": 3}), unit=unit, design={"cleaning": cleaning})


def test_half_a_file_in_seconds_is_stopped_in_spite_of_a_shortest_rt():
    with pytest.raises(InputError, match="milliseconds may be mixed"):
        sftlab.read(case_file("half-in-seconds"), design={"cleaning": {"min_rt_ms": 100}})


@pytest.mark.parametrize(
    ("cleaning", "title"),
    [({"max_rt_ms": 2}, "longest RT is 2 ms"), ({"timeouts": {"deadline_ms": 1.5}}, "deadline is 1.5 ms")],
)
def test_a_limit_in_seconds_gets_one_message_that_names_it(cleaning, title):
    with pytest.raises(InputError, match=title) as raised:
        sftlab.read(sftlab.simulate(participants=2, trials=20), design={"cleaning": cleaning})
    assert len(raised.value.problems) == 1


def test_standard_codes_are_not_preset_among_other_codes():
    text = "rt,code\n" + "".join(
        f"{400 + i},{code}\n" for i, code in enumerate([-10, -7, -4, -1, 2, 100, 200] * 3)
    )
    rows = gather([Upload("a.csv", text.encode())], Layout())
    (values,) = mapped(rows, Design(channels=[Channel(columns=["code"])])).channels
    assert {(each.meaning, each.guess) for each in values} == {(None, None)}
