"""What participants were asked to do, which decides what their errors mean."""

from collections.abc import Collection
from typing import Literal

from sftlab.core.cells import Cell, Rule

Task = Literal["detection", "choice", "exhaustive", "conjunction", "identification"]

RULE_OF: dict[Task, Rule] = {
    "detection": "or",
    "choice": "or",
    "exhaustive": "and",
    "conjunction": "and",
    "identification": "and",
}


def suits(task: Task, rule: Rule | None) -> bool:
    """A single target among distractors may be detected or chosen as well."""
    return rule in (None, RULE_OF[task]) or (rule, RULE_OF[task]) == ("stst", "or")


def possible_tasks(rule: Rule | None, cells: Collection[Cell]) -> list[Task]:
    """The tasks that a design with no declared one may have had. Under STST the task changes nothing.

    A conjunction task sets its double targets against trials with no target, or with a distractor. A design
    that has neither kind is taken to have asked for the same response throughout.
    """
    if rule == "or":
        return ["choice", "detection"]
    if rule != "and":
        return []
    says_no = any(max(cell) <= 0 or min(cell) < 0 for cell in cells)
    return ["exhaustive", "conjunction"] if says_no else ["exhaustive"]
