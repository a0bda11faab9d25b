"""Whether a plan can be believed: against its own pilot, and against studies that are really run."""

import numpy as np

from benchmarks.markdown import table
from benchmarks.verdicts import labs
from benchmarks.verdicts.families import FAMILIES
from benchmarks.verdicts.runs import analysed, frame_of
from sftlab.analysis.options import Options
from sftlab.analysis.pipeline import analyze
from sftlab.core.architectures import ARCHITECTURES
from sftlab.core.keys import Key
from sftlab.planning import scoring
from sftlab.planning.people import Person
from sftlab.planning.pilots import Pilot, usable_conditions
from sftlab.planning.planner import plan
from sftlab.planning.plans import VERDICTS, Outcome, PlanRequest
from sftlab.progress import silent
from sftlab.report.text import notation

NEAR = 0.2
PILOT_PEOPLE, PILOT_TRIALS, STUDY_TRIALS = 12, 100, 400
TRIALS = [100, 200, 400, 800]


def _shares(outcome: Outcome) -> str:
    return f"{outcome.right.share:.2f} ({outcome.wrong.share:.2f})"


def _own_size(simulations: int, seed: int) -> str:
    rows, gaps = [], []
    for source, dataset in labs.with_capacity():
        result = analyze(dataset, Options())
        for condition in usable_conditions(dataset):
            pilot = Pilot.of(result, condition, seed, silent).summary(source)
            request = PlanRequest(
                condition=condition, trials=[max(pilot.trials, 20)], simulations=simulations, seed=seed
            )
            (row,), cells = plan(request, result).rows, []
            for verdict in VERDICTS:
                outcome, got = getattr(row, verdict), pilot.conclusive[verdict] / pilot.participants
                cells += [f"{got:.2f}", _shares(outcome)] if outcome else ["", ""]
                gaps += [(pilot.participants, abs(outcome.right.share - got))] if outcome else []
            rows.append([source, condition, pilot.participants, row.trials, *cells])
    near = [gap <= NEAR for _, gap in gaps]
    larger = [gap <= NEAR for people, gap in gaps if people > 3]
    header = [
        "Pilot",
        "Condition",
        "People",
        "Trials",
        "Architecture: pilot",
        "Plan",
        "Capacity: pilot",
        "Plan",
    ]
    return f"""Each public data set is the pilot of a plan for its own number of trials. *Pilot* is the
share of its participants whose verdict was conclusive. The plan is within {NEAR} of that in {sum(near)} of
{len(near)} comparisons, and in {sum(larger)} of the {len(larger)} whose pilot has more than three people.

{table(header, rows)}"""


def _larger_study(simulations: int, seed: int) -> str:
    rows, family = [], FAMILIES["weak manipulation"]
    for number, architecture in enumerate(ARCHITECTURES):
        rng = np.random.default_rng([seed, number])
        systems = [family(architecture, rng) for _ in range(PILOT_PEOPLE)]
        frame = frame_of(systems, PILOT_TRIALS, rng, [system.rule.upper() for system in systems])
        request = PlanRequest(trials=[STUDY_TRIALS], simulations=simulations, seed=seed)
        (row,) = plan(request, analysed(frame, Options(model="none"))).rows
        people = [Person("", system, frozenset([architecture])) for system in systems]
        sittings = [people[i % len(people)] for i in range(simulations)]
        found = [person.run(Key("", ""), STUDY_TRIALS, rng).finding for person in sittings]
        rows.append([notation.ARCHITECTURES[architecture]])
        for verdict in VERDICTS:
            scores = [
                scoring.score(scoring.said(own, verdict), scoring.right_for(person, verdict))
                for own, person in zip(found, sittings, strict=True)
            ]
            rows[-1] += [_shares(Outcome.of(scores)), _shares(getattr(row, verdict))]
    return f"""A plan could match its own pilot by copying its noise. So here {PILOT_PEOPLE} simulated
people with a weak manipulation give a pilot of {PILOT_TRIALS} trials a cell. The plan for {STUDY_TRIALS},
which is not told their architecture, is set beside what those people really give at {STUDY_TRIALS}.

{table(["Truth", "Architecture: real", "Plan", "Capacity: real", "Plan"], rows)}"""


def _capacities(simulations: int, seed: int) -> str:
    rows = []
    for architecture in ARCHITECTURES:
        made = plan(PlanRequest(architecture=architecture, trials=TRIALS, simulations=simulations, seed=seed))
        shares = (_shares(row.capacity) for row in made.rows)
        rows.append([notation.ARCHITECTURES[architecture], made.true_capacity, *shares])
    return f"""With no pilot and the default times, this is the capacity verdict, by trials a cell.

{table(["Architecture", "Truth", *TRIALS], rows)}"""


def section(scale: float, seed: int) -> str:
    simulations = max(round(200 * scale), 20)
    parts = "\n\n".join(part(simulations, seed) for part in (_own_size, _larger_study, _capacities))
    return f"""## The planner

A plan's figure is the share of {simulations} simulated participants whose verdict is conclusive and
right, with the share that is conclusive and wrong in brackets.

{parts}"""
