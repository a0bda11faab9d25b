"""A draft's verdicts before it is confirmed."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import sftlab
from sftlab.analysis import pipeline
from sftlab.analysis.options import Options
from sftlab.models.hazard.smooth import samplers
from sftlab.models.stan import toolchain
from sftlab.report.text import labels
from sftlab.services import verdict_previews
from tests.fixtures import on_both_databases

TRIALS = sftlab.simulate(participants=2, trials=150)


def start(client, frame=TRIALS):
    draft = client.post("/api/v1/drafts", files={"files": ("study.csv", frame.to_csv(index=False))}).json()
    return f"/api/v1/drafts/{draft['id']}", draft["design"]


def answers(preview, field="answer"):
    return {
        (own["subject"], each["question"]): each[field]
        for own in preview["participants"]
        for each in own["verdicts"]
    }


@pytest.mark.parametrize(("model", "method"), [("smooth", "direct"), ("none", "classical")])
def test_it_gives_the_verdicts_of_the_whole_analysis(client, model, method):
    path, _ = start(client)
    client.patch(path, json={"options": {"model": model, "seed": 3}})
    preview = client.post(f"{path}/verdicts").json()
    whole = pipeline.analyze(sftlab.read(TRIALS), Options(model=model, sampler="direct", seed=3))
    assert len(answers(preview)) >= 6 and answers(preview) == {
        (key.subject, labels.TITLES[question]): str(label)
        for key, own in labels.verdicts(whole).items()
        for question, label in own._asdict().items()
        if label
    }
    assert (preview["method"], preview["fits"], preview["previous_trials"]) == (method, 2, None)


@on_both_databases
def test_it_says_what_a_choice_changed_until_the_next_choice(client):
    path, design = start(client)
    before = client.post(f"{path}/verdicts").json()
    design["rules"] = dict.fromkeys(TRIALS["Condition"], "and")
    revision = client.patch(path, json={"design": design}).json()["revision"]
    after = client.post(f"{path}/verdicts").json()
    assert (after["previous_trials"], after["compared"]) == (before["trials"], 2)
    changed = {key: was for key, was in answers(after, "was").items() if was}
    assert changed and all(was == answers(before)[key] != answers(after)[key] for key, was in changed.items())
    assert client.get(path).json()["revision"] == after["revision"] == revision

    client.patch(path, json={"name": "Renamed", "options": {"model": "paper", "draws": 10_000}})
    assert client.post(f"{path}/verdicts").json() == after | {"revision": revision + 1}


def test_a_participant_who_defeats_the_direct_sampler_is_not_left_to_stan(client, monkeypatch):
    monkeypatch.setattr(toolchain, "is_compiled", lambda _: True)
    both = (TRIALS["Channel1"] > 0) & (TRIALS["Channel2"] > 0)
    path, _ = start(client, pd.concat([TRIALS, TRIALS[both].assign(RT=TRIALS["RT"] / 20)]))
    started = []
    monkeypatch.setattr(samplers, "each_until_converged", lambda _, data, *a, **k: started.extend(data) or ())
    assert "not converged" in answers(client.post(f"{path}/verdicts").json()).values()
    assert started == []


def test_choices_that_cannot_be_analysed_are_refused_with_the_cause(client):
    path, _ = start(client, TRIALS.assign(RT="quick"))
    refused = client.post(f"{path}/verdicts")
    assert refused.status_code == 422 and "quick" in refused.text


def test_a_large_study_is_sampled_by_whole_participants_who_stay_the_same(monkeypatch):
    one = sftlab.simulate(participants=12, trials=12)
    frame = pd.concat(one.assign(Condition=name) for name in "ABCDE")
    chosen = verdict_previews.sample(sftlab.read(frame))
    assert len(chosen) == 20 and len({key.subject for key in chosen}) == 4
    other = next(name for name in one["Subject"] if all(name != key.subject for key in chosen))
    assert verdict_previews.sample(sftlab.read(frame[frame["Subject"] != other][::-1])) == chosen
    monkeypatch.setattr(verdict_previews, "MOST_TRIALS", 2 * len(one) // 12)
    assert len(verdict_previews.sample(sftlab.read(frame))) == 2


def test_waiting_previews_hold_up_no_other_request_and_lose_no_edit(client, monkeypatch):
    begun, go, judge = threading.Event(), threading.Event(), pipeline.judge_some

    def held(*arguments):
        begun.set()
        assert go.wait(60)
        return judge(*arguments)

    monkeypatch.setattr(pipeline, "judge_some", held)
    path, _ = start(client)
    with client, ThreadPoolExecutor(50) as pool:
        asked = [pool.submit(client.post, f"{path}/verdicts") for _ in range(50)]
        assert begun.wait(60)
        assert client.patch(path, json={"name": "Meanwhile"}).status_code == 200
        go.set()
        assert {each.result().status_code for each in asked} == {200}
    assert client.get(path).json()["name"] == "Meanwhile"
