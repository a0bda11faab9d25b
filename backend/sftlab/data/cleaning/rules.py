"""The removals that a design declares."""

from pathlib import PurePosixPath

import numpy as np
import pandas as pd
from pandas.api.typing import SeriesGroupBy

from sftlab.core.cells import Array
from sftlab.data.design import EVENT, FILE, Cleaning, Layout
from sftlab.data.ledger import UNDECIDED, Ledger
from sftlab.data.mapping.columns import combine, passes
from sftlab.data.mapping.responses import Responses
from sftlab.data.mapping.units import MOST_CUT, wrong_limit
from sftlab.data.readers.copies import find_copies
from sftlab.data.rows import FINGERPRINT, NOT_TRIAL, PART, RAGGED, Codes, Column, Mask
from sftlab.errors import InputError
from sftlab.wording import counted, shortlist


def is_excluded(file: str | None, cleaning: Cleaning) -> bool:
    return bool({file, PurePosixPath(file or "").name} & set(cleaning.exclude_files))


def remove_files(ledger: Ledger, cleaning: Cleaning) -> None:
    rows = ledger.rows
    part = rows.record(PART)
    excluded = np.array([is_excluded(each.file, cleaning) for each in rows.parts])
    ledger.remove(excluded[part], "excluded file")
    ledger.tell(rows.record(NOT_TRIAL), lambda n: f"Left out as a remark or total, not a trial ({n} in all).")
    ledger.remove(rows.record(NOT_TRIAL), "remark or total, not a trial")
    if rows.find(EVENT):
        events = rows.column(EVENT)
        for code, reason in enumerate(events.texts):
            ledger.remove((events.codes == code) & bool(reason), reason)


def _remove_copies(ledger: Ledger, cleaning: Cleaning) -> None:
    """Among the files that are still in, so that leaving out one of two copies keeps the other."""
    rows = ledger.rows
    part = rows.record(PART)
    present = np.bincount(part[ledger.kept], minlength=len(rows.parts))[part] > 0
    copy = np.zeros(len(rows), bool)
    sizes = np.bincount(part[present], minlength=len(rows.parts)).tolist()
    copy[present], originals = find_copies(rows.record(FINGERPRINT)[present], sizes)
    copy &= ledger.kept
    if cleaning.duplicates is None:
        indices, first, counts = np.unique(part[copy], return_index=True, return_counts=True)
        for index, row, count in zip(indices, np.flatnonzero(copy)[first], counts, strict=True):
            cause = f"From here, {counted(count, 'row')} repeat rows of {rows.parts[originals[index]]}."
            remedy = "Leave one of the files out, or choose to remove or keep duplicates."
            ledger.problems.append(rows.problem(int(row), cause, remedy))
    if cleaning.duplicates != "keep":
        ledger.remove(copy, "repeats another file" if cleaning.duplicates else UNDECIDED)


def remove_ragged(ledger: Ledger, layout: Layout) -> None:
    """After the filters, which may have removed such rows already."""
    cells = ledger.rows.record(RAGGED)
    if layout.ragged_rows:
        ledger.remove(cells > 0, "too many cells")
    ledger.ask_once(
        cells > 0,
        lambda row, rows: (
            f"The row has {cells[row]} cells, which is more than the table has columns. "
            f"Values would be read from the wrong columns in {rows}."
        ),
        "Correct the file, or choose to remove such rows.",
        setting="layout.ragged_rows",
    )
    ledger.set_aside(cells > 0)


def remove_rows(ledger: Ledger, cleaning: Cleaning, participant: Column) -> None:
    """Filters, excluded participants, duplicates and practice."""
    rows = ledger.rows
    for each in cleaning.filters:
        passed = np.all([passes(rows, test) for test in each.where], axis=0)
        tests = " and ".join(map(str, each.where))
        if each.action == "keep":
            ledger.remove(~passed, each.reason or f"kept only rows where {tests}")
        else:
            ledger.remove(passed, each.reason or tests)
            if not passed.any():
                ledger.notes.append(f"The filter '{tests}' matches no row.")
    if excluded := set(cleaning.exclude_participants):
        ledger.remove(
            participant.where([name in excluded for name in participant.texts]), "excluded participant"
        )
        if unknown := sorted(excluded - set(participant.texts)):
            ledger.notes.append(f"To be excluded, but not in the data: {shortlist(unknown)}.")
    _remove_copies(ledger, cleaning)
    if practice := cleaning.practice:
        kept = ledger.kept
        per = [rows.record(PART) if name == FILE else rows.column(name).codes for name in practice.per]
        sitting = pd.Series(combine([participant.codes, *per])[0][kept])
        early = np.zeros(len(rows), bool)
        early[kept] = sitting.groupby(sitting).cumcount() < practice.trials
        ledger.remove(early, f"practice (first {counted(practice.trials, 'trial')})")


def ask_about_limits(ledger: Ledger, cleaning: Cleaning, responses: Responses) -> None:
    """A limit that takes nearly every trial was typed in another unit. All that would follow is its fault."""
    if not len(ms := responses.ms[ledger.kept & ~responses.timeout]) or ledger.problems:
        return
    for title, key, limit, takes in (
        ("longest RT", "max_rt_ms", cleaning.max_rt_ms, np.greater),
        ("shortest RT", "min_rt_ms", cleaning.min_rt_ms, np.less),
    ):
        if limit and takes(ms, limit).mean() > MOST_CUT:
            raise InputError([wrong_limit(title, f"cleaning.{key}", limit, ms)])
    if cleaning.min_rt_ms and cleaning.min_rt_ms < 1:
        ledger.notes.append(
            f"The shortest RT is {cleaning.min_rt_ms:g} ms. Limits are in ms, whatever the RTs' unit."
        )


def trim(ledger: Ledger, cleaning: Cleaning, responses: Responses, group: Codes) -> Responses:
    """Fixed limits, then percentiles, then standard deviations, each on the responses that are left.

    A slow trial has its limit as its RT in what is returned, removed or not. Fast ones are removed, except by
    the SDs: those cut each cell's early tail at another time, which takes the dip out of a coactive SIC.
    """
    ms, timeout = responses.ms, responses.timeout
    ceiling = np.full(len(ms), np.inf)

    def left(among: Mask) -> SeriesGroupBy:
        return pd.Series(np.where(ledger.kept & among & (ms <= ceiling), ms, np.nan)).groupby(group)

    def cut(limit: Array | float, among: Mask, reason: str) -> None:
        np.fmin(ceiling, limit, out=ceiling)
        if cleaning.slow_trials == "remove":
            ledger.remove_slow(among & (ms > ceiling), reason)

    if limit := cleaning.min_rt_ms:
        ledger.remove(ms < limit, f"RT below {limit:g} ms")
    if limit := cleaning.max_rt_ms:
        cut(limit, ~responses.withheld, f"RT above {limit:g} ms")
    within = cleaning.trim_within
    if cleaning.min_percentile or cleaning.max_percentile:
        times = left(~timeout)
        if share := cleaning.min_percentile:
            low = times.quantile(share / 100).to_numpy().round(6)[group]
            ledger.remove(~timeout & (ms < low), f"RT below percentile {share:g} of its {within}")
        if share := cleaning.max_percentile:
            high = times.quantile(share / 100).to_numpy().round(6)[group]
            cut(high, ~timeout, f"RT above percentile {share:g} of its {within}")
    if width := cleaning.max_sd:
        among = ~timeout & (responses.correct | (cleaning.sd_of == "all"))
        times = left(among)
        mean, reach = times.mean().to_numpy()[group], width * times.std().to_numpy()[group] + 1e-6
        whose = "mean" if cleaning.sd_of == "all" else "mean correct RT"
        far = f"RT more than {width:g} SD from the {whose} of its {within}"
        fast = ledger.kept & among & (ms < mean - reach)
        if cleaning.slow_trials == "remove":
            ledger.remove(fast, far)
        elif fast.any():
            ledger.notes.append(
                f"{counted(fast.sum(), 'fast trial')} with an {far} stayed in, at that limit."
            )
            responses = responses.raised_to(np.where(fast, mean - reach, 0))
        cut(np.where(among | timeout, mean + reach, np.inf), among, far)
    return responses.censored_at(ceiling)


def remove_inaccurate(ledger: Ledger, floor: float, correct: Mask, group: Codes) -> None:
    kept = ledger.kept
    low = np.bincount(group, correct & kept) < floor * np.bincount(group, kept) - 1e-9
    ledger.remove(low[group], f"participant's accuracy below {100 * floor:g}%")
