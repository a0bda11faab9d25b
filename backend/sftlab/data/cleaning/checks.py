"""Checks on the trials as a whole, which no single row would fail."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from sftlab.core.cells import MIN_TRIALS
from sftlab.data.ledger import Ledger
from sftlab.data.mapping.responses import Responses
from sftlab.data.rows import Codes, Column
from sftlab.errors import Problem
from sftlab.wording import counted, shortlist

_SHOWN = 10


def check_cells(
    ledger: Ledger,
    responses: Responses,
    subject: Column,
    cell: Codes,
    place: Callable[[int], tuple[str, str, str]],
) -> None:
    """Cells too small for a curve are noted; it is a problem if all are, or if a cell's RTs are all equal."""
    kept = ledger.kept
    if not kept.any():
        if not ledger.problems:
            cause = f"No trial is left: {shortlist(ledger.reasons[1:])}."
            ledger.problems.append(
                Problem(cause, "Check the mapping and the cleaning.", str(ledger.rows.parts[0]))
            )
        return
    rows = np.flatnonzero(kept)
    frame = pd.DataFrame(
        {"rt": np.where(responses.correct & ~responses.timeout, responses.rt, np.nan)[rows], "row": rows}
    )
    cells = frame.groupby(cell[rows]).agg(
        correct=("rt", "count"), low=("rt", "min"), high=("rt", "max"), row=("row", "first")
    )

    def about(row: int, fact: str, remedy: str = "") -> Problem:
        name, condition, label = place(row)
        return ledger.rows.problem(
            row, f"Cell {label} of participant {name} in condition {condition} {fact}", remedy
        )

    # A withheld response has no time, so such a cell needs no curve.
    withheld = np.unique(cell[kept & responses.withheld])
    cells = cells.drop(withheld) if len(withheld) < len(cells) else cells
    small = cells[cells["correct"] < MIN_TRIALS]
    fatal = len(small) == len(cells)
    remedy = "No cell has enough. Check the mapping, or collect more trials." if fatal else ""
    tiny = [
        about(int(row), f"has {counted(n, 'correct response')}, too few for a curve ({MIN_TRIALS}).", remedy)
        for row, n in zip(small["row"][:_SHOWN], small["correct"], strict=False)
    ]
    if len(small) > _SHOWN:
        tiny.append(
            Problem(f"Too few correct responses for a curve: {counted(len(small) - _SHOWN, 'more cell')}.")
        )
    if not fatal:
        ledger.notes += map(str, tiny)
    elif not ledger.problems:
        ledger.problems += tiny
    flat = cells[(cells["correct"] >= MIN_TRIALS) & (cells["low"] == cells["high"])][:_SHOWN]
    remedy = "Check that the RT column is the right one, and that it has not been rounded."
    ledger.problems += [
        about(int(row), f"has RTs that are all equal ({rt:g}), so it has no distribution.", remedy)
        for row, rt in zip(flat["row"], flat["low"], strict=True)
    ]
    gone = (subject.counts(kept) == 0) & (subject.counts(ledger.rows.sound) > 0)
    if not ledger.problems and (lost := [name for name in subject.values.filter(gone).to_pylist() if name]):
        ledger.notes.append(
            f"No trials are left of {'participants' if lost[1:] else 'participant'} {shortlist(lost)}."
        )
