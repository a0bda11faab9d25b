"""A study plan in sentences."""

from sftlab.planning.planner import Plan, Rate
from sftlab.report.text import notation as w
from sftlab.report.text.remarks import said

TARGET = 0.8
"""The customary power of a study."""

VERDICTS = ("architecture", "capacity")


def percent(share: float) -> str:
    return w.number(100 * share, 0)


def rates_of(plan: Plan, verdict: str, outcome: str) -> list[Rate]:
    return [getattr(getattr(row, verdict), outcome) for row in plan.rows]


def subject(plan: Plan) -> str:
    mean_rt, sd, effect1, effect2 = map(w.count, plan.simulated)
    return (
        f"The simulated participant is {w.ARCHITECTURES[plan.request.architecture]}, with a mean RT of "
        f"{mean_rt} ms (SD = {sd}) and salience effects of {effect1} and {effect2} ms. With unlimited data, "
        f"the verdict on its {w.RULES[plan.rule]} capacity would be “{plan.true_capacity}”."
    )


def answer(plan: Plan, verdict: str) -> str:
    """The fewest trials from which on `TARGET` is reached, with the simulation's error."""
    rates = rates_of(plan, verdict, "right")
    enough = [i for i in range(len(rates)) if all(rate.share >= TARGET for rate in rates[i:])]
    place = enough[0] if enough else -1
    rate, trials = rates[place], w.count(plan.rows[place].trials)
    found = (
        f"the {verdict} verdict is conclusive and right for {percent(rate.share)}% of participants "
        f"(simulation error {percent(rate.lower)}–{percent(rate.upper)}%)."
    )
    if enough:
        return f"With {trials} trials a cell, {found}"
    return f"Even {trials} trials a cell fall short of {percent(TARGET)}%: {found}"


class WordedPlan(Plan):
    """A plan as users get it. `notes` are its remarks in words."""

    notes: list[str]

    @classmethod
    def of(cls, plan: Plan) -> "WordedPlan":
        return cls(**dict(plan), notes=said(plan.remarks))
