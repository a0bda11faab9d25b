"""The names and limits that the import page's script is sent, so that it holds none of its own."""

from typing import get_args

from sftlab.core.cells import MIN_TRIALS, Rule
from sftlab.core.tasks import Task
from sftlab.data.design import FILE, MAX_CHANNELS, Level, Operator, Outcome, TrimWithin
from sftlab.data.mapping.instructions import NAMED_RULES
from sftlab.data.mapping.responses import UNIT_NAMES

_ANSWERS: list[tuple[Task | None, Rule | None, str]] = [
    ("detection", "or", "Responded, or said “yes”, as with two targets (detection)"),
    ("choice", "or", "Chose between two responses; either target tells which (choice)"),
    ("exhaustive", "and", "Checked it, and gave the same response as with two (exhaustive)"),
    ("conjunction", "and", "Said “no”: only two targets get a “yes” (conjunction)"),
    (None, "stst", "Looked for it among distractors (STST)"),
    (None, "or", "Not sure, but either target was enough (OR)"),
    (None, "and", "Not sure, but both were needed (AND)"),
    (None, None, "Not stated"),
]
"""To the question of what participants did on a trial with one target."""

VOCABULARY = {
    "levels": [level for level in get_args(Level) if level != "remove"],
    "outcomes": [outcome for outcome in get_args(Outcome) if outcome != "remove"],
    "operators": get_args(Operator),
    "trimWithin": get_args(TrimWithin),
    "slow": [("censor", "Keep as censored"), ("remove", "Remove")],
    "duplicates": [("", "Choose…"), ("remove", "Remove them"), ("keep", "Keep them")],
    "units": list(UNIT_NAMES.items()),
    "tasks": [{"task": task, "rule": rule, "text": text} for task, rule, text in _ANSWERS],
    "namedRules": NAMED_RULES,
    "file": FILE,
    "minCorrect": MIN_TRIALS,
    "maxChannels": MAX_CHANNELS,
}
