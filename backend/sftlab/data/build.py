"""Rows and a design become a dataset, with everything that stands in the way."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sftlab.core.cells import label
from sftlab.data import limits
from sftlab.data.cleaning import checks
from sftlab.data.cleaning import rules as cleaning
from sftlab.data.cleaning.outliers import censor_interruptions
from sftlab.data.conditions import natural
from sftlab.data.dataset import LEDGER_COLUMNS, Dataset
from sftlab.data.declarations import Declarations
from sftlab.data.design import PLACES, Asynchrony, Channel, Cleaning, Design, Label, Text
from sftlab.data.ledger import Ledger
from sftlab.data.mapping import columns, gorilla, sequence
from sftlab.data.mapping.factors import factors
from sftlab.data.mapping.groups import Groups
from sftlab.data.mapping.instructions import NAMED_RULES, instructions
from sftlab.data.mapping.onsets import ask_about_onsets, read_onsets
from sftlab.data.mapping.responses import read_responses
from sftlab.data.mapping.sessions import sessions
from sftlab.data.mapping.standard import LEVELS, ONE_CONDITION, complete, unread_onsets
from sftlab.data.rows import PART, Codes, Column, Mask, Rows
from sftlab.errors import InputError, Problem
from sftlab.wording import quoted, shortlist

_NO_LEVEL = 3


@dataclass(frozen=True)
class Built:
    """While there are problems, `dataset` has the rows that they do not touch, or is None."""

    dataset: Dataset | None
    problems: list[Problem]

    @property
    def asked(self) -> set[str | None]:
        """The settings that would settle a problem."""
        return {problem.setting for problem in self.problems}


def attempt(rows: Rows, design: Design, given: Declarations | None = None) -> Built:
    problems = [problem for problem in rows.unread if not cleaning.is_excluded(problem.file, design.cleaning)]
    if not len(rows):
        remedy = "Check that it is the right file."
        empty = [Problem("There are no trials below the header.", remedy, part.file) for part in rows.parts]
        return Built(None, problems + empty or [Problem("There are no files to read.", " ".join(rows.notes))])
    if given and given.soa and (onsets := unread_onsets(design, rows)):
        design = design.model_copy(update={"soa": onsets if given.soa == "asynchrony" else Asynchrony()})
    design, faults = complete(design, rows)
    if faults := faults or _unmapped(rows, design):
        return Built(None, problems + faults)
    ledger = Ledger(rows)
    try:
        dataset = _build(ledger, design, given or Declarations())
    except InputError as error:
        return Built(None, problems + ledger.problems + error.problems)
    return Built(dataset, problems + ledger.problems)


def _unmapped(rows: Rows, design: Design) -> list[Problem]:
    remedy = f"The columns are {shortlist(rows.names, most=20)}."
    problems = [
        Problem(f"The design uses the column '{name}', which no file has.", remedy, str(rows.parts[0]))
        for name in design.columns
        if not rows.find(name)
    ]
    for role, source in (("participant", design.participant), ("condition", design.condition)):
        if source and not source.columns and not (source.name or "").strip():
            problems.append(Problem(f"The {role} is not mapped.", "Choose a column, or give one name."))
    for number, channel in enumerate(design.channels, 1):
        if not channel.columns:
            problems.append(Problem(f"Channel {number} is not mapped.", "Choose a column."))
    if not design.rt:
        problems.append(Problem("The response time is not mapped.", "Choose a column."))
    if len(design.channel_names) > len(design.channels):
        cause = f"There are {len(design.channel_names)} channel names for {len(design.channels)} channels."
        problems.append(Problem(cause, "Give one for each.", setting="channel_names"))
    if len(design.channels) < 2:
        problems.append(Problem("The design has one channel.", "Map two or more."))
    return problems


def _build(ledger: Ledger, design: Design, given: Declarations) -> Dataset:
    rows, declared = ledger.rows, design.cleaning
    sources = design.participant or Label(), design.condition or Label(name=ONE_CONDITION)
    subject, condition = (columns.label(rows, source) for source in sources)
    condition = _one_spelling_of_rules(condition)
    cleaning.remove_files(ledger, declared)
    _require_columns(ledger, design)
    cleaning.remove_rows(ledger, declared, subject)
    cleaning.remove_ragged(ledger, design.layout)
    gorilla.ask_about_export(ledger, subject)
    channels = [_levels(ledger, number, channel) for number, channel in enumerate(design.channels, 1)]
    levels = [level for _, level in channels]
    tasks = instructions(_present(condition, ledger.kept), design, given).tasks
    detection = condition.where([tasks.get(name) == "detection" for name in condition.texts])
    detection |= design.layout.events is not None
    group = columns.combine([subject.codes, condition.codes])[0]
    session, highest = sessions(rows, design.session, subject), np.max(levels, axis=0)
    sitting = columns.combine([subject.codes, rows.record(PART), session])[0]
    order = sequence.Order.of(ledger, levels, highest != _NO_LEVEL, sitting)
    ask_about_onsets(ledger, design)
    onsets, before, parts = read_onsets(ledger, design.soa, levels), None, [group, *levels]
    if onsets:
        parts.append(np.unique(onsets.written, return_inverse=True)[1])
    if design.previous:
        before = sequence.previous(ledger, design.previous, len(levels), order)
        parts.append(before.codes)
    cell = columns.combine(parts)[0]
    groups = Groups(group, cell, highest != _NO_LEVEL, highest <= 0, detection)
    responses = read_responses(ledger, design, groups, onsets)

    for number, (channel, (column, level)) in enumerate(zip(design.channels, channels, strict=True), 1):
        _ask_about_levels(ledger, number, channel, column, level)
    _ask_about_names(ledger, "participant", sources[0], subject, limits.PARTICIPANTS)
    _ask_about_names(ledger, "condition", sources[1], condition, limits.CONDITIONS)
    ledger.set_doubts_aside()

    cleaning.ask_about_limits(ledger, declared, responses)
    within = {"cell": cell, "condition": group, "participant": subject.codes}[declared.trim_within]
    written = responses.rt
    responses = cleaning.trim(ledger, declared, responses.lasting(ledger.kept, group), within)
    if declared.max_rt_ms is None:
        responses = censor_interruptions(ledger, responses, written, group)
    if declared.min_accuracy:
        cleaning.remove_inaccurate(ledger, declared.min_accuracy, responses.correct, group)

    def place(row: int) -> tuple[str, str, str]:
        own = tuple(int(level[row]) for level in levels)
        return (
            subject.texts[subject.codes[row]],
            condition.texts[condition.codes[row]],
            "" if _NO_LEVEL in own else label(own),
        )

    checks.check_cells(ledger, responses, subject, cell, place)
    kept = ledger.kept
    trial = pd.Series(kept | ledger.slow | order.seen).groupby(subject.codes).cumsum().to_numpy(np.int32)

    def frame(chosen: Mask) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "subject": _texts(subject, chosen),
                "condition": _texts(condition, chosen),
                "rt": responses.rt[chosen],
                "correct": responses.correct[chosen],
                "timeout": responses.timeout[chosen],
                **{f"channel{number}": level[chosen] for number, level in enumerate(levels, 1)},
                "session": session[chosen],
                "trial": trial[chosen],
                **({"soa": onsets.soa(responses.unit)[chosen]} if onsets else {}),
                **({sequence.COLUMN: _texts(before, chosen)} if before else {}),
            }
        )

    entry, first = columns.combine([cell, ledger.reason_index])
    entries = [
        (*place(row), ledger.reason_index[row], n) for row, n in zip(first, np.bincount(entry), strict=True)
    ]
    names = sorted(_present(condition, kept), key=natural)
    rules, tasks, notes = instructions(names, design, given)
    declared_tasks = {name: task for name, task in tasks.items() if task or design.tasks}
    settled = {"unit": responses.unit, "rules": design.rules | rules, "tasks": design.tasks | declared_tasks}
    dataset = Dataset(
        frame(kept),
        responses.unit,
        rules,
        design.model_copy(update=settled),
        tuple(rows.sources),
        _totals(entries, ledger),
        (*rows.notes, *ledger.notes, *notes),
        replace(rows.narrow(design.columns), unread=[]),
        tasks,
        frame(ledger.slow & np.isin(cell, cell[kept])) if ledger.slow.any() else None,
        factors(ledger, design, condition, names),
    )
    limits.require(
        len(dataset.conditions), limits.CONDITIONS, "conditions, counting each asynchrony and split"
    )
    return dataset


def _texts(column: Column, rows: Mask) -> pd.api.extensions.ExtensionArray:
    return pd.array(column.values.take(column.codes[rows]), dtype="str")


def _present(column: Column, rows: Mask) -> list[str]:
    return column.values.filter(column.counts(rows) > 0).to_pylist()


def _totals(entries: list[tuple], ledger: Ledger) -> pd.DataFrame:
    totals: dict[tuple[str, str, str, int], int] = defaultdict(int)
    for subject, condition, cell, reason, count in entries:
        totals[subject, condition, cell, reason] += int(count)
    keys = {name: natural(name) for name in {name for key in totals for name in key[:2]}}
    ordered = sorted(totals, key=lambda key: (keys[key[0]], keys[key[1]], *key[2:]))
    return pd.DataFrame(
        [(*key[:3], ledger.reasons[key[3]], totals[key]) for key in ordered], columns=LEDGER_COLUMNS
    )


def _one_spelling_of_rules(condition: Column) -> Column:
    """`or` beside `OR` is the same task."""
    if len(condition.values) > limits.CONDITIONS:
        return condition
    lower = [name.lower() for name in condition.texts]
    return condition.recode(
        [n.upper() if n.lower() in NAMED_RULES and lower.count(n.lower()) > 1 else n for n in condition.texts]
    )


def _require_columns(ledger: Ledger, design: Design) -> None:
    """A file that lacks a mapped column would otherwise look like a run of empty cells."""
    rows = ledger.rows
    mapped = design.model_copy(update={"cleaning": Cleaning()}).columns
    needed = [found for name in mapped if (found := rows.find(name)) and found not in PLACES]
    part = rows.record(PART)
    lacking = np.zeros(len(rows.parts), bool)
    for index in np.flatnonzero(np.bincount(part[ledger.kept])):
        if absent := [name for name in needed if name not in rows.parts[index].columns]:
            lacking[index] = True
            cause = f"There is no column {shortlist(absent, 'or')}, as there is in other files."
            ledger.problems.append(
                Problem(cause, "Rename its columns, or leave it out.", str(rows.parts[index]))
            )
    ledger.set_aside(lacking[part])


def _levels(ledger: Ledger, number: int, channel: Channel) -> tuple[Column, Codes]:
    column = columns.text(ledger.rows, channel)
    found = columns.levels(column, channel)
    ledger.remove(
        column.where([level == "remove" for level in found]), f"channel {number} value marked for removal"
    )
    codes = np.array([LEVELS.get(level or "remove", _NO_LEVEL) for level in found], np.int8)
    level = codes[column.codes]
    if channel.pattern and channel.other and "" not in channel.values:
        # `other` is for text that the pattern does not match. An empty cell may be a value that was lost.
        whole = columns.text(ledger.rows, Text(columns=channel.columns, fill=channel.fill))
        level[whole.where([not value for value in whole.texts])] = _NO_LEVEL
    return column, level


def _ask_about_levels(ledger: Ledger, number: int, channel: Channel, column: Column, level: Codes) -> None:
    where = f"{' and '.join(channel.columns)} {'gives' if channel.pattern else 'is'}"
    standard = " The standard codes are 0 absent, 1 low, 2 high, and -1 and -2 for distractors."
    ledger.ask(
        level == _NO_LEVEL,
        column,
        lambda value: f"{where} {value}, which is not a level of channel {number}.",
        f"Give it a level.{'' if channel.values else standard}",
    )


def _ask_about_names(ledger: Ledger, role: str, source: Label, column: Column, limit: int) -> None:
    names = _present(column, ledger.kept)
    if len(names) > limit:
        cause = f"There are {len(names):,} {role}s, and the limit is {limit:,}."
        remedy = f"Check the column of the {role}, or analyse the study in parts."
        raise InputError([Problem(cause, remedy, str(ledger.rows.parts[0]))])
    matching = ", or does not match the pattern" if source.pattern else ""
    ledger.ask(
        column.where([not name for name in column.texts]),
        column,
        lambda _: f"The {role} ({' and '.join(source.columns)}) is empty{matching}.",
        "Fill it in, have empty cells repeat the one above, or remove such rows with a filter.",
    )
    ledger.ask(
        column.where([len(name) > limits.NAME_LENGTH for name in column.texts]),
        column,
        lambda name: f"The {role} {name} is longer than {limits.NAME_LENGTH} characters.",
        "Check the column, or shorten the name.",
    )
    spellings = defaultdict(list)
    for name in names:
        spellings[" ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".,;")].append(name)
    counts = dict(zip(column.texts, column.counts(ledger.kept), strict=True))
    for alike in (alike for alike in spellings.values() if len(alike) > 1):
        if not set(alike) & set(source.values.values()):
            rare = column.texts.index(min(alike, key=lambda name: counts[name]))
            cause = f"The {role}s {shortlist(map(quoted, alike))} differ only in letter case or punctuation."
            remedy = "Spell them alike, or rename each to merge them or keep them apart."
            ledger.problems.append(ledger.rows.problem(int((column.codes == rare).argmax()), cause, remedy))
