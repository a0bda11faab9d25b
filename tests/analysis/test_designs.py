"""Identification, chance, switch costs, Otto's race, capacity from accuracy and small effects."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from benchmarks.verdicts import designs
from sftlab.analysis.group.estimates import averages
from sftlab.analysis.group.measures import Measure
from sftlab.analysis.options import Options
from sftlab.analysis.participant import redundancy
from sftlab.analysis.pipeline import analyze, observe
from sftlab.analysis.views import percentiles
from sftlab.core.keys import Key
from sftlab.core.simulation.systems import system
from sftlab.data.load import read
from sftlab.data.people import People
from sftlab.report.exports import bundle, data_frames
from sftlab.report.manuscript import write_up
from sftlab.report.text import effects, labels, race
from tests.analysis.simulated import frame
from tests.support import case_file

DIRECT = Options(sampler="direct")


def people(person, count, seed=1):
    return designs.study(person, count, np.random.default_rng(seed))


def observed(person, count, task="detection"):
    return observe(read(people(person, count), task=task), Options())


@pytest.mark.parametrize(("slowing", "truth"), [(1, "unlimited"), (1.3, "limited"), (0.75, "super")])
def test_identification_has_its_own_capacity(slowing, truth):
    result = analyze(
        read(people(partial(designs.identifier, "channels", 400, slowing), 4), task="identification"), DIRECT
    )
    found = result.findings.participants
    assert {each.capacity.function for each in found} == {"c_id"}
    assert {each.capacity.verdict for each in found} <= {truth, "inconclusive"}
    assert result.findings.groups[0].capacity_verdict in {truth, "inconclusive" if slowing == 1 else truth}
    assert "identification capacity z" in write_up.supplement(result).plain()


def test_identification_has_process_models_of_all_nine_cells():
    rng, levels = (
        np.random.default_rng(3),
        np.repeat([(a, b) for a in range(3) for b in range(3)], 200, axis=0),
    )
    rt = 0.25 + (np.array([0.3, 0.4, 0.2])[levels] * rng.lognormal(0, 0.3, levels.shape)).max(axis=1)
    trials = {"Subject": "P", "Condition": "C", "RT": rt, "Correct": rng.random(len(rt)) < 0.9}
    dataset = read(
        pd.DataFrame(trials).assign(Channel1=levels[:, 0], Channel2=levels[:, 1]), task="identification"
    )
    found = analyze(dataset, DIRECT).findings.participants[0].architecture
    assert found.named == "parallel_and"
    assert len(found.predictions[0].correct) == 9


def test_the_identification_z_says_when_it_applies():
    tests = data_frames.classical(analyze(read(case_file("identification")), Options(model="none")).classical)
    assert "identification task" in tests.set_index("statistic").loc["cz_id", "note"]


@pytest.mark.slow
@pytest.mark.parametrize("task", ["detection", "choice", "exhaustive", "conjunction", "identification", None])
def test_someone_at_chance_gets_no_verdict(task):
    trials = frame({"guesser": system("coactive"), "seer": system("coactive")}, 80, "C")
    trials = pd.concat([trials, trials.query("Channel1 == Channel2 == 1").assign(Channel1=0, Channel2=0)])
    chance = np.where(trials["Subject"] == "seer", 0.85, 0.25 if task == "identification" else 0.5)
    trials["Correct"] = np.random.default_rng(1).random(len(trials)) < chance
    for options in (DIRECT, Options(model="none")):
        result = analyze(read(trials, task=task, rule=None if task else "or"), options)
        guesser, seer = result.findings.participants
        assert (guesser.at_chance, seer.at_chance, guesser.miller) == (True, False, None)
        assert guesser.key not in result.racers
        assert (
            data_frames.participants(result).loc[0, ["architecture", "compatible", "capacity"]].isna().all()
        )


def test_faint_targets_are_not_taken_for_chance():
    assert not any(each.at_chance for each in observed(partial(designs.detector, 1, 0.2, 0, 60), 10).values())


@pytest.mark.parametrize(("gain", "survives"), [(0, False), (0.03, True)])
def test_a_violation_by_switch_costs_is_not_integration(gain, survives):
    dataset = read(people(partial(designs.switcher, 0.12, gain, 150), 10), task="detection")
    result = analyze(dataset, Options(model="none"))
    (group,), said = result.study.race, race.of_study(result).answer
    assert group.is_violated(0.05)
    assert race.survives(group, 0.05) == survives
    assert ("switch costs may explain it" in said, said.count(".")) == (not survives, 1)
    assert result.study.averages[0].estimate.median == pytest.approx(0.12, abs=0.01)
    assert survives or "violated" not in {str(each.miller) for each in labels.verdicts(result).values()}
    assert bundle.loads(bundle.dumps(result)).study == result.study


def test_sorted_rows_have_no_switch_cost():
    trials = people(partial(designs.switcher, 0.12, 0, 60), 1).sort_values(["Channel1", "Channel2"])
    (own,) = analyze(read(trials, task="detection"), Options(model="none")).study.race_participants
    assert (own.switch_cost, own.repeats) == (None, None)


def test_ottos_parameters_are_recovered():
    fits = [
        redundancy.noisy_race(each, 1)
        for each in observed(partial(designs.noisy_racer, -0.5, 0.15, 300, 0), 20).values()
    ]
    for name, truth, error in (("correlation", -0.5, 0.1), ("noise", 0.15, 0.02)):
        found = [fit.parameters[name] for fit in fits]
        assert np.mean([each.median for each in found]) == pytest.approx(truth, abs=error)
        assert sum(each.lower < truth < each.upper for each in found) >= 17


@pytest.mark.parametrize(("capacity", "verdict"), [(1, "unlimited"), (0.5, "limited"), (1.5, "super")])
def test_capacity_from_accuracy_allows_for_guesses(capacity, verdict):
    found = redundancy.accuracies(observed(partial(designs.detector, capacity, 0.2, 0, 3000), 3))
    assert [each.verdict for each in found] == [verdict] * 3
    assert [each.coefficient.median for each in found] == pytest.approx([capacity] * 3, rel=0.12)


def test_a_few_slips_give_no_capacity_from_accuracy():
    assert not redundancy.accuracies(observed(partial(designs.noisy_racer, 0, 0, 300, 0.02), 3))


def published_percentiles(x, y, z):
    """On a grid of whole milliseconds, step by step as Ulrich, Miller and Schröter (2007) set it out."""

    def polygon(rts):
        values, rts, g = sorted(set(rts)), list(rts), [0.0] * 3000
        middle = [(sum(rt < v for rt in rts) + rts.count(v) / 2) / len(rts) for v in values]
        for a, b, low, high in zip(values, values[1:], middle, middle[1:], strict=False):
            for t in range(a, b):
                g[t] = low + (high - low) * (t - a) / (b - a)
        return g[: values[-1]] + [1.0] * (3000 - values[-1])

    def at(g, p):
        t = next(t for t, share in enumerate(g) if share >= p)
        return t - (g[t] - p) / (g[t] - g[t - 1])

    curves = [polygon(each) for each in (x, y, z)]
    curves.append([a + b for a, b in zip(curves[0], curves[1], strict=True)])
    return np.array([[at(g, p / 100) for p in range(5, 100, 10)] for g in curves])


def test_percentiles_are_those_of_the_published_algorithm():
    trials = people(partial(designs.switcher, 0.02, 0.01, 70), 4)
    trials["RT"] = (trials["RT"] * 1000).round().astype(int)
    result = analyze(read(trials, task="detection"), Options(model="none"))
    for name, own in trials.groupby("Subject"):
        rts = (own.loc[(own["Channel1"] == a) & (own["Channel2"] == b), "RT"] for a, b in designs.THREE)
        found, expected = percentiles.of_participant(result, (name, "task")), published_percentiles(*rts)
        assert found[:3] == pytest.approx(expected[:3])
        # The grid spreads a jump of the bound over one millisecond.
        assert found[3] == pytest.approx(expected[3], abs=1)
        assert np.median(np.abs(found[3] - expected[3])) < 1e-9


@pytest.mark.slow
@pytest.mark.parametrize(("count", "small"), [(6, False), (120, True)])
def test_no_effect_is_told_from_too_little_data(count, small):
    table = pd.DataFrame({"Subject": [f"P{i}" for i in range(count)], "Group": ["a", "b"] * (count // 2)})
    dataset = read(
        people(partial(designs.switcher, 0, 0, 30), count), task="detection", participant_table=table
    )
    result = analyze(dataset, DIRECT)
    model = next(each for each in result.study.models if each.measure == "mean_rt")
    assert (model.small == [("Group",)]) == small
    assert ("credibly small" in " ".join(effects.results(result))) == small


def test_the_populations_correlation_stays_a_correlation():
    values = {Key(name, "OR"): (value, 0.05) for name, value in zip("abc", (-0.95, 0, 0.9), strict=True)}
    (found,) = averages(Measure("correlation", values), People(), {}, 1)
    assert -1 <= found.estimate.lower < found.estimate.upper <= 1
