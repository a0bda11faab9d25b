"""Each threshold of the rule decides some verdict, and stands in the Method."""

import numpy as np
import pytest

from sftlab.analysis.group import verdicts
from sftlab.analysis.observed import Observed
from sftlab.analysis.participant.verdicts.architecture import judge_architecture
from sftlab.analysis.records.architecture import RULE, NamingRule
from sftlab.core.cells import HH, HL, SIC_CELLS, Sample
from sftlab.core.simulation.processes import Either, Normal
from sftlab.core.simulation.systems import SYSTEMS, System
from sftlab.report.text import naming_rule

DOCUMENTED = {
    "named": 0.8,
    "kept": 0.95,
    "coactive_prior": 0.7,
    "mixture_prior": 0.7,
    "other_cells": 200,
    "own_odds": 20,
    "least_dip": 0.005,
    "most_trials": 800,
    "most_people": 16,
    "clear": 0.99,
    "misfit_level": 0.001,
    "misfit_per_trial": 0.06,
    "reversal_sds": 3.2,
    "support_sds": 2.5,
    "group_named": 0.95,
    "outliers": 0.05,
}


def person(system, trials, task=None, seed=1):
    cells = system.experiment(trials, np.random.default_rng(seed))
    return lambda rule: judge_architecture(Observed(cells, system.rule if task else None, task), rule)


def said(judge):
    def verdict(rule):
        found = judge(rule)
        return found.compatible, found.selective_influence, np.round(list(found.weights.values()), 2).tolist()

    return verdict


def group(names, trials):
    def verdict(rule):
        people = [person(SYSTEMS[name], trials, seed=i)(RULE) for i, name in enumerate(names)]
        found, mixed = verdicts.architecture(people, rule)
        return found.compatible, mixed

    return verdict


HUMPS = SYSTEMS["serial_and"].after(Either(Normal(0.1, 0.01), Either(Normal(1.1, 0.01), Normal(2.1, 0.01))))
SWAPPED = System(
    SYSTEMS["serial_and"].cells | {HH: SYSTEMS["serial_and"].cells[HL], HL: SYSTEMS["serial_and"].cells[HH]},
    "and",
)
OPEN, CLEAR = said(person(SYSTEMS["parallel_or"], 30)), said(person(SYSTEMS["parallel_or"], 300))
CHANGES = {
    "named": (0.1, OPEN),
    "kept": (0.9999, OPEN),
    "coactive_prior": (7, OPEN),
    "mixture_prior": (7, OPEN),
    "other_cells": (1, said(person(SYSTEMS["serial_or"], 60, "detection"))),
    "own_odds": (1e9, said(person(SYSTEMS["coactive"], 400, "detection"))),
    "least_dip": (1, said(person(SYSTEMS["coactive"], 400))),
    "clear": (0.01, said(person(SYSTEMS["serial_or"], 300))),
    "misfit_level": (0, said(person(HUMPS, 300))),
    "misfit_per_trial": (10, said(person(HUMPS, 300))),
    "reversal_sds": (30, said(person(SWAPPED, 100))),
    "support_sds": (30, CLEAR),
    "most_trials": (10, CLEAR),
    "most_people": (0.1, group(["parallel_or"] * 3, 200)),
    "group_named": (1, group(["parallel_or"] * 3, 200)),
    "outliers": (0.9, group(["serial_and", "parallel_or"] * 3, 200)),
}


def test_the_thresholds_are_those_that_were_validated():
    assert dict(RULE) == DOCUMENTED


@pytest.mark.slow
@pytest.mark.parametrize("field", NamingRule.model_fields)
def test_each_threshold_decides_a_verdict_and_is_in_the_method(field):
    value, verdict = CHANGES[field]
    changed = RULE.model_copy(update={field: value})
    assert verdict(changed) != verdict(RULE)
    people = [person(SYSTEMS["parallel_or"], 30, task)(RULE) for task in ("detection", None)]
    method = [
        naming_rule.of_participants(r, people, "flexible") + naming_rule.of_groups(r) for r in (RULE, changed)
    ]
    assert method[0] != method[1]


def test_a_verdict_does_not_depend_on_the_unit_or_the_clocks_origin():
    cells = SYSTEMS["parallel_and"].experiment(80, np.random.default_rng(1))
    first, second = (
        judge_architecture(
            Observed({c: Sample.of(factor * cells[c].rt + shift) for c in SIC_CELLS}), RULE
        ).weights
        for factor, shift in ((1, 0), (1000, 150))
    )
    assert first == pytest.approx(second, abs=0.01)
