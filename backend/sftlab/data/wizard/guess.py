"""A first design for files that come without one. It is shown to the user, and never analysed unseen."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

import numpy as np

from sftlab.data.design import (
    FILE,
    FOLDER,
    SHEET,
    Accuracy,
    Channel,
    Cleaning,
    Design,
    Label,
    Layout,
    Level,
    Text,
)
from sftlab.data.mapping import columns, gorilla, numbers
from sftlab.data.mapping.modalities import targets_in
from sftlab.data.mapping.numbers import key
from sftlab.data.mapping.standard import LEVEL_CODES, ONE_CONDITION, OUTCOME_CODES, complete
from sftlab.data.rows import PART, Column, Mask, Rows, fold
from sftlab.data.shapes import rt_likeness

# For each role, names from the likeliest down, as `fold` writes them.
_PARTICIPANT = (
    r"subject|participant|(subject|participant|subj|sub)\.?(id|nr|no|num|number|code)",
    r"subj|sub|pp|ppt|ppn|pid|sid|observer|participant(public|private)id|prolificp?id|workerid|runid",
    r"id|.*\.subjectid",
)
_CONDITION = (r"condition", r"cond|rule|stoppingrule|tasktype", r"group|instruction")
_RT = (r"rt", r"(rt|reactiontime|latency)(\W?(ms|s|secs?)\W?)?", r".*\.rt", r"(response|resp)time.*", r"rt.*")
_ACCURACY = (
    r"correct|accuracy|acc",
    r".*\.(corr|acc)",
    r"(is|resp|response)?corr(ect)?.*|.*(correct|accuracy)",
)
_CHANNEL = r"chan|^ch\d|stim|salien|level|intens|contrast|left|right|top|bottom|upper|lower|audi|visu|dim\d"
_WORDS: dict[str, Level] = {
    **dict.fromkeys(("h", "hi", "high", "bright", "loud", "strong", "easy", "fast"), "high"),
    **dict.fromkeys(("l", "lo", "low", "dim", "quiet", "soft", "weak", "hard", "slow"), "low"),
    **dict.fromkeys(("0", "absent", "abs", "off", "blank", "same"), "absent"),
}
_CODE = r"(?:^|[^A-Za-z])"
_BIDS = r"^(sub-[A-Za-z0-9]+)"
_FEW = 6


@dataclass(frozen=True)
class _Candidate:
    name: str
    column: Column
    counts: np.ndarray

    @cached_property
    def values(self) -> list[str]:
        """Those that occur, if they are few enough to be codes."""
        present = self.column.values.filter(self.counts > 0)
        return [value for value in present.to_pylist() if value] if len(present) <= 1000 else []


def guess(rows: Rows, layout: Layout) -> Design:
    if not len(rows):
        return Design(
            layout=layout, participant=Label(), condition=Label(name=ONE_CONDITION), accuracy=Accuracy()
        )
    standard, problems = complete(Design(layout=layout), rows)
    if not problems:
        channels = [_channel(rows, rows.sound, channel.columns[0]) for channel in standard.channels]
        return standard.model_copy(update={"channels": channels})
    cleaning = gorilla.without_events(rows, Cleaning())
    trials = rows.sound.copy()
    for each in cleaning.filters:
        trials &= ~columns.passes(rows, each.where[0])
    free = {
        name: _Candidate(name, rows.column(name), rows.column(name).counts(trials)) for name in rows.names
    }

    def take(name: str | None) -> list[str]:
        return [free.pop(name).name] if name else []

    rt = take(layout.rt or _rt(free.values()))
    accuracy = take(_accuracy(free.values()))
    named = (each for each in free.values() if not set(each.values) & set(gorilla.BLINDED))
    participant = take(_first(_PARTICIPANT, named) or _constant_in_files(rows, free.values()))
    condition = take(_first(_CONDITION, (each for each in free.values() if 0 < len(each.values) <= 12)))
    channels = _channels(rows, list(free.values()), trials)
    return Design(
        layout=layout,
        channel_names=_names(channels),
        participant=Label(columns=participant) if participant else _from_place(rows),
        condition=Label(columns=condition) if condition else Label(name=ONE_CONDITION),
        rt=rt[0] if rt else "",
        accuracy=Accuracy(columns=accuracy),
        channels=channels,
        cleaning=cleaning,
    )


def _names(channels: list[Channel]) -> list[str]:
    """Where one column names the cells, a channel is called as the cell is that has its target alone."""
    own = [{value for value, level in each.values.items() if level == "high"} for each in channels]
    if len({(*each.columns, each.pattern) for each in channels}) > 1 or not all(own):
        return []
    return [min(each - set.intersection(*own), default="")[:40] for each in own]


def _first(patterns: Iterable[str], candidates: Iterable[_Candidate]) -> str | None:
    names = [each.name for each in candidates]
    return next((name for pattern in patterns for name in names if re.fullmatch(pattern, fold(name))), None)


def _rt(candidates: Iterable[_Candidate]) -> str | None:
    """The column named like an RT. Among several, or with no such name, its shape decides."""

    def rank(each: _Candidate) -> tuple[bool, bool, int, float]:
        named = next((i for i, pattern in enumerate(_RT) if re.fullmatch(pattern, fold(each.name))), None)
        if re.search(r"rttime|(?<!resp)onset|elapsed|stamp", fold(each.name)):
            return False, False, 0, 0
        likeness = rt_likeness(each.column)
        return named is not None, likeness > 0, -(named or 0), likeness

    ranks = {each.name: rank(each) for each in candidates}
    best = max(ranks, key=lambda name: ranks[name], default=None)
    return best if best and any(ranks[best][:2]) else None


def _accuracy(candidates: Iterable[_Candidate]) -> str | None:
    def share(each: _Candidate, *outcomes: str) -> float:
        known = [OUTCOME_CODES.get(key(value)) in outcomes for value in each.column.texts]
        return each.counts[known].sum() / each.counts[[bool(value) for value in each.column.texts]].sum()

    coded = [
        each for each in candidates if 0 < len(each.values) <= _FEW and share(each, "correct", "error") > 0.5
    ]
    unnamed = [each for each in coded if each.name.startswith("Column ") and 0.7 < share(each, "correct") < 1]
    return _first(_ACCURACY, coded) or (unnamed[-1].name if unnamed else None)


def _constant_in_files(rows: Rows, candidates: Iterable[_Candidate]) -> str | None:
    """In files with no header, a first column that changes only from file to file."""
    first = next(iter(candidates), None)
    if first is None or first.name != "Column 1" or len(first.values) < 2:
        return None
    changes = np.flatnonzero(np.diff(first.column.codes))
    is_blocked = len(changes) < len(first.values) < len(rows) / 20
    return first.name if is_blocked or np.diff(rows.record(PART))[changes].all() else None


def _from_place(rows: Rows) -> Label:
    files, folders, sheets = (rows.column(place).texts for place in (FILE, FOLDER, SHEET))
    if len(files) == 1 and max(len(folders), len(sheets)) > 1:
        return Label(columns=[FOLDER if len(folders) > 1 else SHEET])
    if all(re.match(_BIDS, name) for name in files):
        return Label(columns=[FILE], pattern=_BIDS)
    if len(files) > 1 and all(re.search(r"\d", PurePosixPath(name).stem) for name in files):
        numbered = Label(columns=[FILE], pattern=r"([A-Za-z]*\d+)")
        if len(columns.text(rows, numbered).values) > 1:
            return numbered
    return Label(columns=[FILE], pattern=r"^([^.]+)")


def _channel(rows: Rows, trials: Mask, name: str, pattern: str | None = None) -> Channel:
    column = columns.text(rows, Text(columns=[name], pattern=pattern))
    present = column.values.filter(column.counts(trials) > 0)[:100].to_pylist()
    values = [value for value in present if value]
    # A stray 3 among the standard codes is to be asked about, not read as the highest of four intensities.
    standard = {key(value) for value in values if key(value) in LEVEL_CODES}
    if len(standard) == len(values) or (fold(name).startswith("channel") and standard >= {"0", "1", "2"}):
        return Channel(columns=[name], pattern=pattern)
    return Channel(columns=[name], pattern=pattern, values=levels_for(values))


def levels_for(values: list[str]) -> dict[str, Level]:
    """Levels for those values whose meaning is plain: standard codes, words, or intensities from zero."""
    values = [value for value in values if value]
    if all(key(value) in LEVEL_CODES for value in values):
        return {value: LEVEL_CODES[key(value)] for value in values}
    if all(re.fullmatch(r"\d*[.,]?\d+", value) for value in values):
        size = {value: float(value.replace(",", ".")) for value in values}
        present = sorted(set(size.values()) - {0})
        order: dict[float, Level] = {0: "absent", present[-1]: "high"} if present else {}
        return {v: order.get(size[v], "low") for v in values} if 0 < len(present) <= 2 else {}
    found = {value: _WORDS[key(value)] for value in values if key(value) in _WORDS}
    rest = [value for value in values if value not in found]
    if len(rest) == 1 and len(rest[0]) == 1 and set(found.values()) == {"high", "low"}:
        found[rest[0]] = "absent"
    return found


def _channels(rows: Rows, free: list[_Candidate], trials: Mask) -> list[Channel]:
    few = [each for each in free if 2 <= len(each.values) <= _FEW]
    numbered = [each for each in few if re.fullmatch(r"(channel|chan|ch)\W?\d", fold(each.name))]
    if len(numbered) >= 2:
        return [
            _channel(rows, trials, each.name) for each in sorted(numbered, key=lambda each: each.name)[:8]
        ]
    for each in few:
        if targets := targets_in(each.values):
            return [
                Channel(
                    columns=[each.name], values={v: "high" if v in own else "absent" for v in each.values}
                )
                for own in targets
            ]
    for each in free:
        if patterns := _code_patterns(each.values):
            return [_channel(rows, trials, each.name, pattern) for pattern in patterns]

    def rank(each: _Candidate) -> tuple[int, bool]:
        levels = set(levels_for(each.values).values())
        named = bool(re.search(_CHANNEL, fold(each.name)))
        is_worded = {"high", "low"} <= levels and not all(map(numbers.NUMBER.fullmatch, each.values))
        return named + (len(levels) >= 3 or is_worded), bool(levels)

    likely = sorted((each for each in few if rank(each)[0]), key=rank, reverse=True)[:2]
    chosen = [_channel(rows, trials, each.name) for each in few if any(each is one for one in likely)]
    return chosen if len(chosen) == 2 else [Channel(), Channel()]


def _code_patterns(values: list[str]) -> list[str]:
    """A pattern for each letter of a code such as `HL`, alone or within a trial's name."""
    for length in (2, 3, 4):
        if all(len(v) == length for v in values) and {"H" * length, "L" * length} <= {
            v.upper() for v in values
        }:
            return [f"^{'.' * place}(.)" for place in range(length)]
    letter = "[HLASNX0]"
    codes = {found[1] for v in values if (found := re.search(f"{_CODE}({letter}{{2}})(?:[^A-Za-z]|$)", v))}
    if {"HH", "HL", "LH", "LL"} <= codes:
        return [f"{_CODE}{code}(?:[^A-Za-z]|$)" for code in (f"({letter}){letter}", f"{letter}({letter})")]
    return []
