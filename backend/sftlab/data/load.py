"""From files to a checked dataset."""

from collections import Counter
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from sftlab.data import limits
from sftlab.data.build import attempt
from sftlab.data.cleaning.rules import is_excluded
from sftlab.data.dataset import Dataset
from sftlab.data.declarations import Declarations, TableAnswers
from sftlab.data.design import ANY, FOLDER, Design, DesignSource, Layout
from sftlab.data.readers import endings
from sftlab.data.readers.gather import Upload, gather
from sftlab.data.rows import Rows
from sftlab.data.shapes import recognised
from sftlab.data.table.columns import attached
from sftlab.data.table.file import Table
from sftlab.data.table.reading import read_table_file
from sftlab.errors import InputError, Problem
from sftlab.validation import checked

__all__ = ["Input", "Upload", "read", "table_from"]

type Item = str | PathLike[str] | Upload | pd.DataFrame
type Input = Item | Sequence[Item] | Rows


def read(
    source: Input,
    *,
    design: DesignSource | None = None,
    participant_table: Item | Table | None = None,
    **declarations: Any,
) -> Dataset:
    """Read, map and clean trials, or raise `InputError` with every problem.

    `source` is a file, folder, zip or DataFrame, a list of them, or the `rows` of an earlier dataset.
    Of the `declarations`, `unit`, `channel_names`, `share_singles` and `previous` replace the design's.
    `rule` and `task` are for conditions that have none by design or by name.
    """
    plan = Design() if design is None else Design.load(design)
    given = checked(Declarations, declarations)
    stated = {
        "unit": given.unit,
        "previous": given.previous,
        "share_singles": [ANY] * given.share_singles,
        "channel_names": given.channel_names,
    }
    plan = plan.model_copy(update={name: value for name, value in stated.items() if value})
    table, problems = None, []
    try:
        table = table_from(participant_table, given)
    except InputError as error:
        problems = error.problems
    rows = source if isinstance(source, Rows) else _gathered(source, plan, participant_table)
    if participant_table is None:
        table = table_among(rows, plan, given)
    found = attempt(rows, plan, given)
    if found.dataset is None and design is None and (layout := recognised(rows)):
        problems.append(_needs_layout(layout))
    if problems or found.problems or found.dataset is None:
        raise InputError(found.problems + problems)
    return attached(found.dataset, table)


def _needs_layout(layout: Layout) -> Problem:
    shape = "a row for each event" if layout.events else "a column of RTs for each cell"
    keys = layout.model_dump_json(exclude_defaults=True)
    remedy = f"Import it on the pages, or give a design whose layout is {keys}."
    return Problem(f"The input seems to have {shape}.", remedy)


def table_from(source: Item | Table | None, answers: TableAnswers | None = None) -> Table | None:
    """A participant table from a file or a DataFrame, with the `answers` to its questions."""
    if isinstance(source, str | PathLike):
        source = _opened(path := Path(source).expanduser(), path.name)
    if not isinstance(source, Upload | pd.DataFrame):
        return source
    own = TableAnswers(**answers.model_dump(include=set(TableAnswers.model_fields)) if answers else {})
    return read_table_file(source).model_copy(update={"answers": own})


def table_among(rows: Rows, design: Design, answers: TableAnswers | None = None) -> Table | None:
    """The one that came with the trials, unless it is left out."""
    if rows.table_file and not is_excluded(rows.table_file[0], design.cleaning):
        return table_from(Upload(*rows.table_file), answers)
    return None


def _opened(path: Path, name: str, doubtful: bool = False) -> Upload:
    try:
        with path.open("rb") as file:
            return Upload(name, file.read(limits.UPLOAD_BYTES + 1), doubtful)
    except OSError as error:
        cause = f"The file cannot be opened: {error.strerror}."
        raise InputError([Problem(cause, "Check the path.", str(path))]) from None


def _gathered(source: Item | Sequence[Item], design: Design, table: object) -> Rows:
    """The participant `table` may lie in the folder of the trials."""
    inputs: list[Upload | pd.DataFrame] = []
    paths: list[Path] = []
    doubtful: set[Path] = set()
    skipped: list[str] = []
    for item in [source] if isinstance(source, str | PathLike | Upload | pd.DataFrame) else source:
        if isinstance(item, Upload | pd.DataFrame):
            inputs.append(item)
        elif (path := Path(item).expanduser()).is_dir():
            opened, others = _inside(path)
            paths += opened
            skipped += others
            doubtful |= {file for file in opened if not endings.is_usual(file.name)}
        else:
            paths.append(path)
    if isinstance(table, str | PathLike):
        paths = [path for path in paths if path.resolve() != Path(table).expanduser().resolve()]
    limits.require(len(paths), limits.FILES, "files")
    limits.require(
        sum(path.stat().st_size for path in paths if path.is_file()), limits.UPLOAD_BYTES, "in all"
    )
    shared = max(Counter(path.name for path in paths).values(), default=0) > 1
    with_folder = shared or FOLDER in design.columns
    problems = []
    for path in paths:
        name = f"{path.absolute().parent.name}/{path.name}" if with_folder else path.name
        try:
            inputs.append(_opened(path, name, path in doubtful))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(problems)
    return gather(inputs, design.layout, skipped)


def _inside(folder: Path) -> tuple[list[Path], list[str]]:
    """The files to open, and the names of the others."""
    names = {
        file: file.relative_to(folder).as_posix() for file in sorted(folder.rglob("*")) if file.is_file()
    }
    names = {file: name for file, name in names.items() if not endings.is_clutter(name)}
    worth = {file: endings.is_worth_opening(name, file.stat().st_size) for file, name in names.items()}
    return [file for file in names if worth[file]], [names[file] for file in names if not worth[file]]
