"""Files that share a name. A bare name in `exclude_files` stands for all of them, whatever their folder."""

from collections import Counter
from dataclasses import replace
from pathlib import PurePosixPath

from sftlab.data.cleaning.rules import is_excluded
from sftlab.data.design import Cleaning, Design
from sftlab.data.rows import Rows


def _files(rows: Rows) -> list[str]:
    names = [*(source.name for source in rows.sources), *(problem.file for problem in rows.unread)]
    return [name for name in dict.fromkeys(names) if name]


def _new_names(rows: Rows) -> dict[str, str]:
    counts = Counter(PurePosixPath(name).name for name in _files(rows))
    return {name: f"copy 1/{name}" for name in _files(rows) if counts[name] > 1}


def told_apart(rows: Rows) -> Rows:
    """Give a folder to each file that has a namesake and no folder, so that it can be left out alone."""
    new = _new_names(rows)
    return replace(
        rows,
        parts=[replace(part, file=new.get(part.file, part.file)) for part in rows.parts],
        sources=[replace(source, name=new.get(source.name, source.name)) for source in rows.sources],
        unread=[replace(each, file=new.get(each.file or "", each.file)) for each in rows.unread],
    )


def sparing_added(design: Design, before: Rows, gathered: Rows) -> Design:
    """Leave out the same files as before, and not an added namesake. `gathered` is not yet told apart."""
    new, shared = _new_names(gathered), Counter(PurePosixPath(name).name for name in _files(gathered))
    excluded = []
    for entry in design.cleaning.exclude_files:
        only = Cleaning(exclude_files=[entry])
        meant = [new.get(name, name) for name in _files(before) if is_excluded(name, only)]
        excluded += meant if meant and shared[entry] > 1 else [entry]
    cleaning = design.cleaning.model_copy(update={"exclude_files": list(dict.fromkeys(excluded))})
    return design.model_copy(update={"cleaning": cleaning})
