"""The files of a result, by the names under which the command writes them and REST serves them."""

import json
from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from sftlab import parallel
from sftlab.analysis.result import Result
from sftlab.analysis.views.curves import prepare
from sftlab.errors import InputError
from sftlab.parallel import available_cores
from sftlab.report import tables
from sftlab.report.exports import bundle, curve_frames, data_frames, folders, redaction
from sftlab.report.figures.recipes import USUAL
from sftlab.report.manuscript import write_up
from sftlab.report.page import offline
from sftlab.report.spreadsheets import csv, xlsx
from sftlab.report.tables.table import Table
from sftlab.report.text.remarks import worded

CSV = "text/csv; charset=utf-8"
JSON = "application/json"
REPORT, BUNDLE = "report.html", "bundle.zip"

_FIRST_HEADER = b"subject,condition,architecture,compatible,selective_influence,capacity,"


class File(NamedTuple):
    media_type: str
    make: Callable[[Result], bytes]
    description: str


def _diagnostics(result: Result) -> bytes:
    if result.diagnostics is None:
        values = {"max_rhat": None, "min_ess_bulk": None, "divergences": 0, "sampling_seconds": 0.0}
        return json.dumps(values, indent=2).encode()
    return result.diagnostics.model_dump_json(indent=2).encode()


def _table(name: str, description: str) -> File:
    return File(CSV, lambda result: csv(data_frames.FURTHER[name](result)), description)


def _text(file_format: write_up.Format, description: str) -> File:
    return File(
        write_up.MEDIA_TYPES[file_format],
        lambda result: write_up.dumps(result, file_format),
        description,
    )


FILES = {
    REPORT: File(
        "text/html; charset=utf-8", offline.report, "This result as one interactive file that works offline"
    ),
    "participants.csv": File(
        CSV,
        lambda result: csv(data_frames.participants(result)),
        "One row for each participant and condition, for JASP or R",
    ),
    "curves.csv": File(
        CSV, lambda result: csv(curve_frames.all_curves(result)), "The curves with their pointwise 95% bands"
    ),
    "classical.csv": _table("classical", "The classical tests"),
    "findings.json": File(
        JSON,
        lambda result: worded(result).model_dump_json(indent=2).encode(),
        "Every verdict and its evidence",
    ),
    "diagnostics.json": File(JSON, _diagnostics, "How well the sampler converged"),
    "methods.txt": _text("txt", "Methods and results, with their tables"),
    "references.bib": _text("bib", "The text's references, as BibTeX"),
    BUNDLE: File(
        "application/zip", bundle.dumps, "Trials, design, settings, draws and tables, for a repository"
    ),
}

TRIAL_LEVEL = frozenset({BUNDLE})
"""The files from which single trials can be read."""


def workbook(result: Result, built: dict[str, Table] | None = None) -> bytes:
    """Every table as a sheet, after the tidy table of participants."""
    sheets = {name: table.frame() for name, table in (built or tables.every(result)).items()}
    # That WAIC has a sheet of its own, away from those that it must not be compared with.
    people = data_frames.participants(result).drop(columns="waic_model", errors="ignore")
    return xlsx({"participants": people} | sheets)


def available(result: Result, title: str = "") -> dict[str, File]:
    """`FILES`, and a CSV file for each further table of this result. `title` is the analysis's name."""
    titled = {
        name: FILES[name]._replace(make=partial(make, title=title))
        for name, make in ((REPORT, offline.report), (BUNDLE, bundle.dumps))
    }
    further = [name for name in data_frames.names(result) if f"{name}.csv" not in FILES]
    return (
        FILES
        | titled
        | {f"{name}.csv": _table(name, f"The {name.replace('_', ' ')} table") for name in further}
    )


def names(result: Result) -> list[str]:
    return list(available(result))


def get(result: Result, name: str) -> File:
    files = available(result)
    if name not in files:
        raise InputError(f"This analysis has no file {name!r}. It has {', '.join(files)}.")
    return files[name]


def _possible(folder: Path | str) -> list[Path]:
    return [Path(folder, name) for name in (*FILES, *(f"{name}.csv" for name in data_frames.FURTHER))]


def _from_first_release(folder: Path | str) -> bool:
    """Release 1.0.0 kept no record of what it wrote, so its result is known by being whole."""
    if Path(folder, folders.RECORD).exists() or not all(Path(folder, name).is_file() for name in FILES):
        return False
    with Path(folder, "participants.csv").open("rb") as table:
        return _FIRST_HEADER in table.readline(1000)


def require_room(folder: Path | str, *, force: bool = False) -> None:
    """Raise now what `write` would raise after a fit."""
    folders.require_room(_possible(folder), force=force or _from_first_release(folder))


def write(result: Result, folder: Path | str, *, keep_names: bool = False, force: bool = False) -> list[Path]:
    """Write every file into `folder`, which is made if need be, in place of any earlier result.

    They are made to be passed on, so they give what stays in the lab only with `keep_names`.
    """
    if _from_first_release(folder):
        folders.adopt(_possible(folder))
    require_room(folder, force=force)
    whole, result = result, result if keep_names else redaction.without_names(result)
    files = available(result)

    def made(names: list[str]) -> list[tuple[Path, bytes]]:
        shown = result if keep_names or names != [REPORT] else redaction.anonymous(whole, result.cache)
        return [(Path(folder, name), files[name].make(shown)) for name in names]

    with threadpool_limits(1):
        prepare(result, USUAL, cores := available_cores())
        # The report is one core's work. A large result's curves need them all, and its files much memory.
        halves = [[REPORT], [name for name in files if name != REPORT]]
        batches = [[name] for name in files] if result.is_large else halves
        contents = chain.from_iterable(parallel.each(made, batches, 1 if result.is_large else cores))
        return folders.write(contents, stale=_possible(folder), force=force)
