"""The names and limits that the import page's script is sent, so that it holds none of its own."""

from typing import get_args

from sftlab.core.cells import MIN_TRIALS, Rule
from sftlab.core.tasks import Task
from sftlab.data.design import (
    ANY,
    FILE,
    MAX_CHANNELS,
    MAX_FACTORS,
    Level,
    Onset,
    Operator,
    Outcome,
    TrimWithin,
)
from sftlab.data.mapping.instructions import NAMED_RULES
from sftlab.data.mapping.responses import UNIT_NAMES

_ANSWERS: list[tuple[Task | None, Rule | None, str]] = [
    ("detection", "or", "Responded, or said “yes”, as with two targets (detection)"),
    ("choice", "or", "Chose between two responses; either target tells which (choice)"),
    ("exhaustive", "and", "Checked it, and gave the same response as with two (exhaustive)"),
    ("conjunction", "and", "Said “no”: only two targets get a “yes” (conjunction)"),
    (
        "identification",
        "and",
        "Reported which one it was: each display has its own response (identification)",
    ),
    (None, "stst", "Looked for it among distractors (STST)"),
    (None, "or", "Not sure, but either target was enough (OR)"),
    (None, "and", "Not sure, but both were needed (AND)"),
    (None, None, "Not stated"),
]
"""To the question of what participants did on a trial with one target."""

_ENCODINGS = {
    "utf-8": "Unicode",
    "utf-16": "Unicode",
    "cp1252": "Western European",
    "mac_roman": "Western European, old Mac",
    "cp850": "Western European, DOS",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "koi8-r": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "cp932": "Japanese, Shift JIS",
    "euc-jp": "Japanese",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp949": "Korean",
}

_CHOICES: dict[str, dict[str, str]] = {
    "encoding": {"": "Automatic"} | {name: f"{script} ({name})" for name, script in _ENCODINGS.items()},
    "ragged_rows": {"": "Choose…", "remove": "Remove them"},
    "rt_pick": {"": "Choose…", "first": "Take the first", "last": "Take the last"},
    "rt_from": {onset: onset.capitalize() for onset in get_args(Onset)},
    "soa_unit": {"": "That of the RTs", "ms": "milliseconds", "s": "seconds"},
    "previous": {"": "No", "modality": "By its modality", "repetition": "By whether the modality repeats"},
    "duplicates": {"": "Choose…", "remove": "Remove them", "keep": "Keep them"},
    "missing_rt": {"": "Automatic", "timeout": "Treat as timeouts", "remove": "Remove"},
    "slow_trials": {"censor": "Keep as censored", "remove": "Remove"},
    "sd_of": {"all": "All responses", "correct": "Correct ones only"},
    "trim_within": {within: within for within in get_args(TrimWithin)},
}
"""For keys of the design, each value with its text. The empty value stands for null."""

VOCABULARY = {
    "levels": [level for level in get_args(Level) if level != "remove"],
    "outcomes": [outcome for outcome in get_args(Outcome) if outcome != "remove"],
    "operators": get_args(Operator),
    "choices": {key: list(texts.items()) for key, texts in _CHOICES.items()},
    "units": list(UNIT_NAMES.items()),
    "tasks": [{"task": task, "rule": rule, "text": text} for task, rule, text in _ANSWERS],
    "namedRules": NAMED_RULES,
    "file": FILE,
    "minCorrect": MIN_TRIALS,
    "maxChannels": MAX_CHANNELS,
    "maxFactors": MAX_FACTORS,
    "any": ANY,
}
