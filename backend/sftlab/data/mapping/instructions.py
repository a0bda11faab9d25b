"""Each condition's task and stopping rule."""

from typing import NamedTuple

from sftlab.core.cells import Rule
from sftlab.core.tasks import RULE_OF, Task, suits
from sftlab.data.declarations import Declarations
from sftlab.data.design import ANY, Design

NAMED_RULES: dict[str, Rule] = {"or": "or", "and": "and", "stst": "stst"}


class Instructions(NamedTuple):
    """`notes` say where a declaration was passed over, or overrode the design."""

    rules: dict[str, Rule | None]
    tasks: dict[str, Task | None]
    notes: list[str]


def instructions(conditions: list[str], design: Design, given: Declarations) -> Instructions:
    """What is `given` goes to conditions whose design or name does not say otherwise, and to an only one."""
    found, alone = Instructions({}, {}, []), len(conditions) == 1
    for name in conditions:
        own = design.rules.get(name, NAMED_RULES.get(name.lower()) or design.rules.get(ANY))
        rule = given.rule if given.rule and (own is None or alone) else own
        task = design.tasks.get(name, design.tasks.get(ANY))
        overruled = name not in design.tasks or (alone and given.rule)
        if task and overruled and not suits(task, rule):
            task = None
        if given.task and (alone or (task is None and suits(given.task, rule))):
            task = given.task
        if task and not (rule and suits(task, rule)):
            rule = RULE_OF[task]
        if given.task and task != given.task:
            has = f"the {task} task" if task else f"the {str(rule).upper()} rule"
            found.notes.append(f"Condition {name} has {has}, so the {given.task} task is not applied to it.")
        elif own and (own != rule or given.rule not in (None, rule)):
            found.notes.append(f"Condition {name} is analysed under the {str(rule).upper()} rule.")
        found.rules[name], found.tasks[name] = rule, task
    return found
