"""The names and limits that the import page's script is sent, so that it holds none of its own."""

from typing import get_args

from sftlab.core.cells import MIN_TRIALS, Rule
from sftlab.data.design import FILE, MAX_CHANNELS, Level, Operator, Outcome, TrimWithin
from sftlab.data.mapping.responses import UNIT_NAMES

_RULES: dict[Rule, str] = {
    "or": "OR: either target is enough",
    "and": "AND: both targets are needed",
    "stst": "STST: one target among distractors",
}

VOCABULARY = {
    "levels": [level for level in get_args(Level) if level != "remove"],
    "outcomes": [outcome for outcome in get_args(Outcome) if outcome != "remove"],
    "operators": get_args(Operator),
    "trimWithin": get_args(TrimWithin),
    "units": list(UNIT_NAMES.items()),
    "rules": list(_RULES.items()),
    "file": FILE,
    "minCorrect": MIN_TRIALS,
    "maxChannels": MAX_CHANNELS,
}
