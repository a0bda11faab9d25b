"""The tables of the race model."""

from collections.abc import Sequence

import numpy as np

from sftlab.analysis.records.study import RaceGroup, RaceParticipant
from sftlab.report.tables.scope import Scope, whose
from sftlab.report.tables.table import CRI, Table, TableColumn, estimates, numbers
from sftlab.report.text import notation as w
from sftlab.report.text.race import EARLY
from sftlab.report.text.remarks import said

_REPEATS = "Repeats = the test of the trials that had the same targets as the trial before."


def _sizes(rows: Sequence[RaceGroup] | Sequence[RaceParticipant], scope: Scope) -> list[TableColumn]:
    headers = {"area": "Area", "gain": "Gain", "raab_gain": "Raab's gain"}
    return [
        numbers(header, name, (getattr(row, name) for row in rows), scope.finer)
        for name, header in headers.items()
    ]


def _note(scope: Scope) -> str:
    return (
        "Area = the area above the bound, which noise alone makes positive. Gain = the mean correct RT of "
        "the faster single target less that of both; Raab's is that of an independent race. Times are in "
        "ms."
    )


def group(scope: Scope) -> Table | None:
    rows = [row for row in scope.result.study.race if row.condition in scope.conditions]
    tests = [row if row.least_p < scope.levels.alpha else None for row in rows]
    columns = [
        *whose(rows),
        numbers("*n*", "participants", (row.participants for row in rows), 0),
        numbers("*t*max", "tmax", (each and each.tmax for each in tests)),
        numbers("*p*", "p_value", (each and each.p_value for each in tests), w.p_value),
    ]
    note = f"One-sided permutation tests at {EARLY} of each participant's RTs."
    note += " A group with no test is too small for one." * (not all(tests))
    if any(row.p_corrected != row.p_value for row in rows):
        columns.append(
            numbers("Corrected *p*", "p_corrected", (each and each.p_corrected for each in tests), w.p_value)
        )
        note += " The correction is Holm's, over the parts of a condition."
    if any(again := [row.repeats for row in rows]):
        columns += [
            numbers("Repeats: *t*max", "repeats_tmax", (each and each.tmax for each in again)),
            numbers(
                "Repeats: *p*", "repeats_p_value", (each and each.p_corrected for each in again), w.p_value
            ),
        ]
        note += f" {_REPEATS}"
    if any(row.excess for row in rows):
        columns += [
            numbers("*P*(violated)", "probability", (row.probability for row in rows), w.probability),
            *estimates("Excess", "excess", (row.excess for row in rows), 3),
        ]
        note += (
            f" Excess = the population's share of responses beyond the bound, where that is clearest. {CRI}"
        )
    remarks = dict.fromkeys(
        f"{row.condition}: {each}" for row in rows if not row.subgroup.factor for each in said(row.remarks)
    )
    note = " ".join([note, _note(scope), *remarks])
    return Table("Group Tests of Miller's Bound", columns + _sizes(rows, scope), note) if rows else None


def participants(scope: Scope) -> Table | None:
    found = scope.result.racers
    rows = [found[key] for key in scope.keys if key in found]
    again = [scope.result.finding(*row.key).miller_in_repeats for row in rows]
    columns = [
        numbers(
            "*P*(violated)",
            "probability",
            (scope.result.finding(*row.key).miller for row in rows),
            w.probability,
        ),
        *[numbers("Repeats: *P*", "probability_in_repeats", again, w.probability)] * any(again),
        numbers("Mean excess", "excess", (np.mean(row.excess) for row in rows), 3),
        numbers("Mean RT", "mean_rt", (row.mean_rt for row in rows), scope.finer),
        *_sizes(rows, scope),
    ]
    note = (
        f"The excess over the bound is averaged over {EARLY}. Mean RT is that of the redundant targets. "
        f"{_note(scope)}{f' {_REPEATS}' * any(again)}"
    )
    return (
        Table("The Race Model for Each Participant", columns, note, [row.key for row in rows])
        if rows
        else None
    )
