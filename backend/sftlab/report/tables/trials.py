"""The tables that describe the trials."""

from sftlab.core.cells import describe, label
from sftlab.data.dataset import USED
from sftlab.report.tables.scope import Scope
from sftlab.report.tables.table import Table, cell_column, numbers, text
from sftlab.report.text import notation as w


def cells(scope: Scope) -> Table:
    rows = [
        (key, *each)
        for key in scope.keys
        for each in reversed(dict(scope.result.dataset.groups[key]).items())
    ]
    samples = [sample for _, _, sample in rows]
    times = [sample.correct_rt for sample in samples]
    columns = [
        cell_column(scope.names, (label(cell) for _, cell, _ in rows)),
        text("", "channels", (describe(cell) for _, cell, _ in rows)),
        numbers("Trials", "trials", (len(sample.rt) for sample in samples), 0),
        numbers("Censored", "timeouts", (int(sample.timeout.sum()) for sample in samples), 0),
        numbers(
            "Accuracy", "accuracy", (sample.accuracy for sample in samples), lambda value: w.share(value, 3)
        ),
        numbers(
            "*M* (ms)",
            "mean_rt",
            (rt.mean() if len(rt) > 1 else None for rt in times),
            scope.digits,
        ),
        numbers("*SD*", "sd_rt", (rt.std(ddof=1) if len(rt) > 1 else None for rt in times), scope.digits),
    ]
    censored = " Censored trials passed a deadline or limit; those with no response count as not correct."
    note = (
        "The mean and SD are those of correct responses."
        + censored * any(s.timeout.any() for s in samples)
        + scope.delays
    )
    return Table("Trials, Accuracy and Response Times by Cell", columns, note, [key for key, _, _ in rows])


def exclusions(scope: Scope) -> Table:
    counts = scope.result.dataset.reasons()
    total = sum(counts.values())
    columns = [
        text("Rows", "reason", ("Analysed" if reason == USED else f"Removed: {reason}" for reason in counts)),
        numbers("*n*", "trials", counts.values(), 0),
        numbers("%", "percent", (100 * n / total for n in counts.values()), 1),
    ]
    return Table("What Became of Each Input Row", columns, f"The input had {w.counted(total, 'row')} in all.")
