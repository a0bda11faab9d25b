import pandas as pd
import pytest

from sftlab.data.load import read
from sftlab.errors import InputError
from tests.data.samples import study, upload

STUDY = study()
TWO = pd.concat([STUDY.assign(Condition="OR"), STUDY.assign(Condition="AND", RT=STUDY["RT"] + 1)])


def test_a_task_implies_its_rule():
    dataset = read(STUDY.assign(Condition="any"), task="Conjunction")
    assert (dataset.tasks, dataset.rules) == ({"any": "conjunction"}, {"any": "and"})
    assert read(dataset.rows, design=dataset.design).tasks == dataset.tasks


@pytest.mark.parametrize("given", [{"task": "detection"}, {"design": {"tasks": {"*": "detection"}}}])
def test_a_task_for_all_passes_over_a_condition_of_the_other_rule(given):
    dataset = read(TWO, **given)
    assert (dataset.tasks, dataset.rules) == ({"AND": None, "OR": "detection"}, {"AND": "and", "OR": "or"})


def test_a_task_and_a_rule_that_contradict_each_other_are_refused():
    with pytest.raises(InputError, match="does not have the stopping rule"):
        read(STUDY, task="exhaustive", rule="or")


def sessions(source, **design):
    return read(source, design=design).trials["session"].tolist()


def test_sessions_come_from_a_column_a_source_or_the_files():
    day = STUDY.index % 3
    assert sessions(STUDY.assign(session=day + 2)) == list(day + 2)
    named = STUDY.assign(Day=day.map(["Mon", "Tue", "Wed"].__getitem__))
    assert sessions(named, session={"columns": "Day"}) == list(day + 1)
    files = [upload(STUDY[day == i], f"Jane_Doe_{10 * i + 2}.csv") for i in range(3)]
    assert sessions(files) == sorted(day + 1)
    assert set(sessions(files, session={})) == set(sessions(STUDY)) == {1}
