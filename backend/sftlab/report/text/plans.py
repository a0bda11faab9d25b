"""A study plan in sentences."""

from collections.abc import Iterator, Sequence

from sftlab.planning.plans import (
    QUESTIONS,
    VERDICTS,
    Caveat,
    GroupRow,
    Plan,
    PlanRow,
    Question,
    Verdict,
)
from sftlab.planning.rates import Rate
from sftlab.planning.scoring import MAJORITY, NEGLIGIBLE, true_effects
from sftlab.report.text import notation as w
from sftlab.report.text.remarks import said

TARGET = 0.8
"""The customary power of a study."""

TITLES: dict[Question, str] = {
    "architecture": "Group architecture",
    "capacity": "Group capacity",
    "race": "Race-model test",
    "capacity_effect": "Difference in capacity",
    "mic_effect": "Difference in the MIC",
    "race_effect": "Difference in the excess over Miller's bound",
}

_SUCCESS: dict[Question, str] = {
    "architecture": "the group's architecture verdict is conclusive and right",
    "capacity": "the group's capacity verdict is conclusive and right",
    "race": "the test finds the violation of the race model",
    "capacity_effect": "the difference in capacity is found",
    "mic_effect": "the difference in the MIC is found",
    "race_effect": "the difference in the excess is found",
}

_CAVEATS: dict[Caveat, str] = {
    "first_condition": "The pilot has several conditions and none was chosen, so the first was used.",
    "all_groups": "The pilot has groups and none was chosen, so the plan is for a sample that mixes them as "
    "the pilot did.",
    "no_race": "The race-model test is not planned: the pilot says nothing about it at another capacity.",
    "open_task": "The pilot declares no task, and some of its capacity verdicts depend on which it was. More "
    "trials will not settle those. Declare the task, analyse the pilot again, and plan from that.",
    "small_pilot": "The pilot has few participants, so it says little about how people differ. Go by the "
    "lower ends of the intervals.",
    "all_alike": "The simulated people are all alike, which real ones are not, so the figures for groups are "
    "too hopeful. Say how much capacity varies between people, or plan from a pilot.",
    "same_effect": "Everyone's capacity changes by the same factor between the conditions. If real people's "
    "effects differ, more participants are needed.",
    "no_effect": "The two have no measure in common, so no difference between them was planned.",
}


def percent(share: float) -> str:
    return w.number(100 * share, 0)


def rates_of(rows: Sequence[PlanRow], verdict: Verdict, outcome: str) -> list[Rate]:
    return [getattr(found, outcome) for row in rows if (found := getattr(row, verdict))]


def verdicts(plan: Plan) -> list[Verdict]:
    return [verdict for verdict in VERDICTS if rates_of(plan.rows, verdict, "right")]


def questions(plan: Plan) -> dict[Question, list[GroupRow]]:
    return {q: own for q in QUESTIONS if (own := [row for row in plan.groups if row.question == q])}


def stronger(plan: Plan) -> str:
    return f"{plan.request.salience:g} times the salience effects"


def _source(plan: Plan) -> Iterator[str]:
    """Who the simulated people are like."""
    if pilot := plan.pilot:
        name = f" “{pilot.name}”" if pilot.name else ""
        group = f", group “{plan.request.group}”" * bool(plan.request.group)
        yield (
            f"The simulated people are like those of the pilot{name} in condition "
            f"“{plan.request.condition}”{group}: {w.counted(pilot.participants, 'participant')} with "
            f"{w.count(pilot.trials)} trials a cell, {percent(pilot.accuracy)}% correct."
        )
        got = [f"{n} on {verdict}" for verdict, n in pilot.conclusive.items() if verdict in verdicts(plan)]
        if got:
            yield f"Of the pilot's own {pilot.participants}, the verdict was conclusive for {w.listing(got)}."
        if plan.simulated:
            mean_rt, _, effect1, effect2 = map(w.count, plan.simulated)
            yield (
                f"The typical simulated person has a mean RT of {mean_rt} ms and salience effects of "
                f"{effect1} and {effect2} ms."
            )
    elif plan.simulated and plan.request.architecture:
        mean_rt, sd, effect1, effect2 = map(w.count, plan.simulated)
        yield (
            f"The simulated participant is {w.ARCHITECTURES[plan.request.architecture]}, with a mean RT of "
            f"{mean_rt} ms (SD = {sd}) and salience effects of {effect1} and {effect2} ms."
        )


def _truth(plan: Plan) -> Iterator[str]:
    """What their verdicts are scored against."""
    if not (true := plan.population):
        yield (
            f"With unlimited data, the verdict on its {w.RULES[plan.rule or 'or']} capacity would be "
            f"“{plan.true_capacity}”."
        )
        return
    if plan.populations > 1:
        yield (
            f"They come from {plan.populations} populations that the pilot leaves open, and a verdict is "
            f"right if it "
            "is true in the population that it was made for. Over these, the truth is as follows."
        )
    if plan.pilot and true.architectures:
        shares = [
            f"{w.CANDIDATES[name]} in {percent(share)}%"
            for name, share in true.architectures.items()
            if share > 0.005
        ]
        yield f"The true architecture is {w.listing(shares)} of them."
        if plan.groups:
            yield f"A group's is right if over {MAJORITY:.0%} follow it, and “mixed” if people differ."
        if (rest := 1 - sum(true.architectures.values())) > 0.005:
            yield (
                f"The other {percent(rest)}% are like participants for whom the pilot left no architecture "
                "open. No number of trials gives them a right verdict."
            )
    if true.capacity:
        average = " on average" if plan.pilot or plan.request.capacity_sd else ""
        yield f"The true capacity is {w.number(true.capacity)}{average}, which is “{plan.true_capacity}”."
    if found := plan.difference:
        name = plan.request.second_condition
        other = "the second condition" if name is None else f"condition “{name}”"
        if plan.request.second_group:
            yield f"As many others are like those of group “{plan.request.second_group}”."
        else:
            yield (
                f"Each person also takes part in {other}."
                if found.within
                else f"As many others take part in {other}."
            )
        if found.capacity:
            yield f"Capacity in the first is {w.number(found.capacity)} times that in the second."
        if found.mic is not None:
            yield f"The MIC in the first, less that in the second, is {w.count(found.mic)} ms."
        if found.excess is not None:
            excess = w.number(found.excess, 3)
            yield f"The excess over Miller's bound in the first, less that in the second, is {excess}."


def subject(plan: Plan) -> str:
    return " ".join([*_source(plan), *_truth(plan)])


def _share(rate: Rate, of: str) -> str:
    return f"{percent(rate.share)}% of {of} (95% interval {percent(rate.lower)}–{percent(rate.upper)}%)"


def _misleads(rate: Rate) -> str:
    return f" It is wrong for {percent(rate.share)}%." if rate.lower > 0.05 else ""


def _fewest(rows: Sequence[PlanRow], verdict: Verdict) -> str:
    """The fewest trials that reach `TARGET`, or else those that come nearest."""
    rates = rates_of(rows, verdict, "right")
    place = max(
        range(len(rates)), key=lambda i: (TARGET, -i) if rates[i].share >= TARGET else (rates[i].share, i)
    )
    rate, trials = rates[place], w.count(rows[place].trials)
    found = f"the {verdict} verdict is conclusive and right for {_share(rate, 'participants')}."
    found += _misleads(rates_of(rows, verdict, "wrong")[place])
    if rates[-1].share < min(rate.lower, TARGET):
        found += (
            f" More trials do not help: with {w.count(rows[-1].trials)} it is {percent(rates[-1].share)}%."
        )
    if rate.share >= TARGET:
        return f"With {trials} trials a cell, {found}"
    return f"No number tried reaches {percent(TARGET)}%. With {trials} trials a cell, {found}"


def answer(plan: Plan, verdict: Verdict) -> str:
    return _fewest(plan.rows, verdict)


def salience_answer(plan: Plan) -> str:
    return f"Suppose that the stimuli gave {stronger(plan)}. {_fewest(plan.stronger, 'architecture')}"


def has_nothing_to_find(plan: Plan, question: Question) -> bool:
    if question == "race":
        return (plan.race_excess or 0) <= NEGLIGIBLE["race"]
    return true_effects(plan.effects).get(question) == 0


def group_answer(plan: Plan, question: Question) -> str:
    """The design with fewest trials in all that reaches `TARGET`, or else the one that comes nearest."""
    rows = questions(plan)[question]
    if has_nothing_to_find(plan, question):
        lacking = "do not violate the race model" if question == "race" else "have no such difference"
        worst = max((row.outcome.wrong for row in rows), key=lambda rate: rate.share)
        return (
            f"{'As far as the pilot shows, these' if plan.pilot else 'These'} people {lacking}, so there is "
            f"nothing to find. It is found falsely in at most "
            f"{_share(worst, 'studies')}."
        )
    enough = [row for row in rows if row.outcome.right.share >= TARGET]
    if enough:
        row = min(enough, key=lambda each: (each.participants * each.trials, each.participants))
    else:
        row = max(reversed(rows), key=lambda each: each.outcome.right.share)
    apart = question.endswith("_effect") and plan.difference and not plan.difference.within
    each = f" in each {'group' if plan.request.second_group else 'condition'}" * bool(apart)
    return (
        ("" if enough else f"No design tried reaches {percent(TARGET)}%. ")
        + f"With {row.participants} participants{each} and "
        f"{w.count(row.trials)} trials a cell, {_SUCCESS[question]} in "
        f"{_share(row.outcome.right, 'studies')}." + _misleads(row.outcome.wrong)
    )


def reading(plan: Plan) -> str:
    """What a trial is, and how far the figures can be trusted."""
    if not plan.pilot:
        return (
            "Trials are correct ones in each of eight cells, so run more to allow for errors and practice. "
            "Real participants vary, and may follow no architecture exactly: plan for the hardest case that "
            "you need to tell apart."
        )
    return (
        "Trials are those run in each cell with both targets, errors included; the other cells keep the "
        "pilot's proportions. If you chose the pilot because its effect was large, the true one is probably "
        "smaller, so leave a margin."
    )


def intervals(plan: Plan) -> str:
    """What they allow for."""
    return "the simulation's error" + " and what the pilot leaves open" * (plan.populations > 1)


def duration(seconds: float) -> str:
    if seconds < 45:
        return "This plan should take under a minute."
    time = (
        w.counted(round(seconds / 60), "minute")
        if seconds < 5400
        else w.counted(round(seconds / 3600), "hour")
    )
    return f"This plan should take about {time}."


def sentences(plan: Plan) -> list[str]:
    return [
        *(answer(plan, verdict) for verdict in verdicts(plan)),
        *([salience_answer(plan)] if plan.stronger else []),
        *(f"{TITLES[question]}: {group_answer(plan, question)}" for question in questions(plan)),
        subject(plan),
        *notes(plan),
    ]


def notes(plan: Plan) -> list[str]:
    lacking = plan.request.salience and not plan.stronger
    return [
        *said(plan.remarks),
        *(_CAVEATS[caveat] for caveat in plan.caveats),
        *(["The pilot has no salience manipulation, so a stronger one was not tried."] if lacking else []),
    ]


class WordedPlan(Plan):
    """A plan as users get it. `notes` are its warnings in words, and `sentences` all that it says."""

    notes: list[str]
    sentences: list[str]

    @classmethod
    def of(cls, plan: Plan) -> WordedPlan:
        return cls(**dict(plan), notes=notes(plan), sentences=sentences(plan))
