"""Whether a plan can be believed: plans from many pilots, against new studies of the same population."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.markdown import table
from benchmarks.verdicts import deciders
from benchmarks.verdicts.architecture import four_cells
from benchmarks.verdicts.families import DEVELOPED
from sftlab import parallel
from sftlab.analysis.group import effects, measures, race
from sftlab.analysis.group.estimates import judge_groups
from sftlab.analysis.options import Options
from sftlab.analysis.pipeline import analyze
from sftlab.analysis.records.architecture import RULE
from sftlab.analysis.records.study import Subgroup
from sftlab.analysis.result import Result
from sftlab.core.cells import Cells
from sftlab.core.simulation.effects import with_capacity_times
from sftlab.core.simulation.systems import SYSTEMS, System
from sftlab.data.dataset import Dataset
from sftlab.data.load import read
from sftlab.planning import example_studies, scoring
from sftlab.planning.planner import plan
from sftlab.planning.plans import VERDICTS, Plan, PlanRequest
from sftlab.planning.rates import Rate
from sftlab.report.text.plans import TITLES

PILOTS, SIMULATIONS, NEW_PEOPLE, STUDIES = 10, 100, 200, 200
NEAR = 0.1

_EFFECTS = {"capacity_effect": "capacity", "race_effect": "race_violation"}

Make = Callable[[int, int, int], Dataset]
"""From a seed, the people of each kind, and their trials. The table's `Kind` says who is of which."""


def _of(kinds: Mapping[str, Callable[[int, Generator], Cells]], **reading: str) -> Make:
    def make(seed: int, each: int, trials: int) -> Dataset:
        rng, people = np.random.default_rng(seed), dict(enumerate(islice(cycle(kinds), each * len(kinds))))
        frame = pd.concat(
            pd.DataFrame({"Subject": i, "Condition": "task", "RT": s.rt, "Correct": 1 * s.correct}).assign(
                Channel1=cell[0], Channel2=cell[1]
            )
            for i, kind in people.items()
            for cell, s in kinds[kind](trials, rng).items()
        )
        known = pd.DataFrame({"Subject": list(people), "Kind": list(people.values())})
        return read(frame, participant_table=known if len(kinds) > 1 else None, unit="s", **reading)

    return make


def _eight(family: str, architecture: str) -> Callable[[int, Generator], Cells]:
    return lambda trials, rng: DEVELOPED[family](architecture, rng).experiment(trials, rng)


def _four(family: str, architecture: str) -> Callable[[int, Generator], Cells]:
    return lambda trials, rng: four_cells(family, architecture, trials, rng)


def _nine(trials: int, rng: Generator) -> Cells:
    person = deciders.Person.of(deciders.DEVELOPED["counters"], "serial", True, "conjunction", rng)
    return {(i, j): person.sample((i, j), trials, rng) for i in (-1, 1, 2) for j in (-1, 1, 2)}


def _three(capacity: float) -> Callable[[int, Generator], Cells]:
    system = System({cell: SYSTEMS["parallel_or"].truth(cell) for cell in ((2, 2), (2, 0), (0, 2))}, "or")
    return lambda trials, rng: with_capacity_times(system, rng.lognormal(np.log(capacity), 0.15)).experiment(
        trials, rng
    )


def _multisensory(seed: int, each: int, trials: int) -> Dataset:
    frame, known = example_studies.multisensory(seed, each, trials)
    known = known[["Subject", "Age"]].rename(columns={"Age": "Kind"})
    return read(frame, participant_table=known, unit="s", task="detection")


@dataclass(frozen=True)
class Case:
    """A pilot has 12 people of each kind, or 6 if it has an SIC and two kinds.

    `right` has, for each kind, the verdicts that are true of its people, and `of_group` those true of a
    group.
    """

    make: Make
    right: Mapping[str, Collection[str]]
    trials: tuple[int, int]
    size: int = 10
    each: int = 12
    groups: tuple[str, ...] = ()
    of_group: Collection[str] = field(default_factory=set)

    def request(self, seed: int) -> PlanRequest:
        named = dict(zip(("group", "second_group"), self.groups, strict=False))
        return PlanRequest(
            trials=self.trials[1:], participants=[self.size], simulations=SIMULATIONS, seed=seed, **named
        )


_AGES = {"adults": {"super"}, "children": {"unlimited"}}
CASES = {
    "Weak serial AND": Case(
        _of({"": _eight("weak manipulation", "serial_and")}, rule="and"),
        {"": {"serial_and", "limited"}},
        (100, 400),
    ),
    "Parallel OR": Case(
        _of({"": _eight("open battery", "parallel_or")}, rule="or"),
        {"": {"parallel_or", "unlimited"}},
        (100, 200),
    ),
    "Coactive, leaky": Case(_of({"": _four("leaky", "coactive")}), {"": {"coactive"}}, (100, 50)),
    "Half serial OR, half parallel AND": Case(
        _of({"serial": _four("ballistic", "serial_or"), "parallel": _four("ballistic", "parallel_and")}),
        {"serial": {"serial_or"}, "parallel": {"parallel_and"}},
        (100, 200),
        each=6,
        of_group={"mixed"},
    ),
    "Serial, nine cells with errors": Case(
        _of({"": _nine}, task="conjunction"),
        {"": {"serial_and", "limited", "unlimited", "super"}},
        (100, 100),
    ),
    "Multisensory, everyone": Case(_multisensory, _AGES, (80, 80), of_group={"super", "unlimited", "mixed"}),
    "Multisensory, adults against children": Case(
        _multisensory, _AGES, (80, 200), 5, groups=("adults", "children")
    ),
    "Capacity 0.6 against 0.75": Case(
        _of({"low": _three(0.6), "high": _three(0.75)}, rule="or"),
        {"low": {"limited"}, "high": {"limited"}},
        (100, 100),
        groups=("low", "high"),
    ),
}


def _difference(result: Result, name: str, subjects: Sequence[str], rng: Generator) -> bool:
    findings = [result.finding(each, next(iter(result.dataset.conditions))) for each in subjects]
    racers = [result.racers[each.key] for each in findings]
    (measure,) = (m for m in (*measures.capacity(findings), *measures.race(racers)) if m.name == name)
    found = effects.model(measure, result.dataset, True, rng)
    return bool(found and found[0].clear)


def really(case: Case, seed: int, people: int = NEW_PEOPLE, studies: int = STUDIES) -> dict[str, float]:
    """The share of new people, and of groups drawn from them, that get each answer right."""
    each = people // (1 if case.groups else len(case.right))
    result = analyze(case.make(seed, each, case.trials[1]), Options(sampler="direct"))
    kinds = result.dataset.people.factors.get("Kind", {})
    pools = [[f for f in result.findings.participants if kinds[f.subject] == kind] for kind in case.groups]
    own = pools[0] if pools else result.findings.participants
    right = case.of_group or case.right[kinds.get(own[0].subject, "")]

    def study(number: int) -> dict[str, bool]:
        rng = np.random.default_rng([seed, number])
        first, *second = (
            [pool[i] for i in rng.choice(len(pool), case.size, replace=False)] for pool in pools or [own]
        )
        (group,) = judge_groups(first, RULE, number)
        said = "mixed" if group.mixed else group.architecture and group.architecture.named
        found = {TITLES["architecture"]: said in right, TITLES["capacity"]: group.capacity_verdict in right}
        if racers := [result.racers[f.key] for f in first if f.key in result.racers]:
            violated = race.test(racers, Subgroup(), False, number).p_value < result.options.alpha
            found[TITLES["race"]] = violated and "super" in right
        for question, name in _EFFECTS.items() if second else ():
            found[TITLES[question]] = _difference(result, name, [f.subject for f in first + second[0]], rng)
        return found

    shares = pd.DataFrame(parallel.each(study, range(studies), parallel.available_cores())).mean().to_dict()
    return shares | {
        verdict.title(): np.mean(
            [scoring.said(f, verdict) in case.right[kinds.get(f.subject, "")] for f in own]
        )
        for verdict in VERDICTS
    }


def _rates(made: Plan) -> Iterator[tuple[str, Rate]]:
    yield from ((v.title(), found.right) for v in VERDICTS if (found := getattr(made.rows[0], v)))
    yield from ((TITLES[row.question], row.outcome.right) for row in made.groups)


def compared(case: Case, real: Mapping[str, float], pilots: int, seed: int) -> pd.DataFrame:
    """By question: the `real` share, the mean of the plans', and how often a plan's interval `holds` it."""
    plans = (
        plan(
            case.request(seed),
            analyze(case.make(seed + 1 + i, case.each, case.trials[0]), Options(model="none")),
        )
        for i in range(pilots)
    )
    rows = pd.DataFrame(
        {
            "question": name,
            "real": real[name],
            "plan": rate.share,
            "holds": rate.lower <= round(real[name], 2) <= rate.upper,
        }
        for made in plans
        for name, rate in _rates(made)
    )
    return rows.groupby("question", sort=False).mean()


def section(scale: float, seed: int) -> str:
    pilots = max(round(PILOTS * scale), 1)
    found = pd.concat(
        {name: compared(case, really(case, seed), pilots, seed) for name, case in CASES.items()}
    )
    rows = [
        [name, "{} → {}".format(*CASES[name].trials), question, *(f"{each:.2f}" for each in row)]
        for (name, question), row in found.iterrows()
    ]
    near, held = ((found["plan"] - found["real"]).abs() <= NEAR).sum(), (found["holds"] >= 0.8).sum()
    return f"""## The planner

Each population gave {pilots} pilots of 12 people, or of 12 in each of two groups if it has no SIC. Each pilot
gave a plan of {SIMULATIONS} simulations for groups of 10 (of 5 for adults against children). *Real* is the
share of right answers among {NEW_PEOPLE} new people, analysed as users' files are, and among {STUDIES} groups
drawn from them. *Plan* is the mean over pilots, and *Holds* the share of pilots whose interval holds the real
figure.

The plan is within {NEAR} for {near} of {len(found)} questions, and its interval holds for eight pilots in ten
in {held}.

{table(["Population", "Trials", "Question", "Real", "Plan", "Holds"], rows)}"""
