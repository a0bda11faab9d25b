"""What the import page shows, as the part that can be used and the entries that are held back.

An unfinished filter or a refused number is kept beside the design and not in it. So the stored design is
always valid, one bad entry does not block the others, and the page gets back all that was typed.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from functools import reduce
from operator import getitem
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from sftlab.data.design import FILE, Design, Text
from sftlab.data.mapping import columns
from sftlab.data.rows import Rows
from sftlab.errors import InputError
from sftlab.validation import sentences

Path = tuple[str | int, ...]
Error = Mapping[str, Any]

_MOST_HELD = 200
_TEST_LISTS = ("where", "codes")
_SHOWN_AS_PERCENT = ("min_accuracy",)
_NO_PATTERN = "Check the brackets. Look-arounds and back-references cannot be used."


class Fault(BaseModel):
    path: Path = Field(description="The keys that lead to the entry.")
    message: str = Field(description="A sentence to stand beside it.")


class Held(BaseModel):
    path: Path
    value: Any
    faults: list[Fault]


def sift[Checked: BaseModel](model: type[Checked], entries: dict[str, Any]) -> tuple[Checked, list[Held]]:
    """Take entries out until the rest is valid."""
    entries = deepcopy(entries)
    held: list[Held] = []
    while errors := _errors(model, entries):
        # From the end, so that taking one out of a list does not move those that are still to come.
        faulty = [(_blamed(model, entries, error), error) for error in errors]
        path = _unit(faulty[-1][0])
        if not path or len(held) == _MOST_HELD:
            raise InputError("These entries do not have the form of a design with its options.")
        # What is missing has just been taken out, and has its sentence already.
        explained = any(each.path[:-1] == path for each in held)
        faults = [_fault(at, error) for at, error in reversed(faulty) if _unit(at) == path and not explained]
        first_of_each = list({fault.path: fault for fault in faults}.values())
        held.append(Held(path=path, value=_at(entries, path[:-1]).pop(path[-1]), faults=first_of_each))
    return model.model_validate(entries), held


def restore(entries: dict[str, Any], held: Iterable[Held]) -> dict[str, Any]:
    """Put back what `sift` took out."""
    entries = deepcopy(entries)
    for each in reversed(list(held)):
        with suppress(LookupError, TypeError):
            holder: Any = _at(entries, each.path[:-1])
            put: Any = holder.insert if isinstance(holder, list) else holder.__setitem__
            put(each.path[-1], deepcopy(each.value))
    return entries


def sift_patterns(design: Design, rows: Rows) -> tuple[Design, list[Held]]:
    """Take out the patterns that are none, which shows only when they are used."""
    sources: list[tuple[Path, Any]] = [((key,), part) for key, part in design]
    sources += [(("channels", index), channel) for index, channel in enumerate(design.channels)]
    document, held = design.model_dump(), []
    for place, source in sources:
        if len(rows) and isinstance(source, Text) and source.pattern:
            try:
                columns.text(rows, Text(columns=[FILE], pattern=source.pattern))
            except InputError:
                path = ("design", *place, "pattern")
                fault = Fault(path=path, message=_NO_PATTERN)
                held.append(Held(path=path, value=_at(document, place).pop("pattern"), faults=[fault]))
    return Design.model_validate(document), held


def _at(entries: Any, path: Path) -> Any:
    return reduce(getitem, path, entries)


def _errors(model: type[BaseModel], entries: dict[str, Any]) -> list[Error]:
    try:
        model.model_validate(entries)
    except ValidationError as error:
        return list(error.errors())
    return []


def _blamed(model: type[BaseModel], entries: dict[str, Any], error: Error) -> Path:
    """The entry that an error is about. If it is about several that disagree, the last of them."""
    path: Path = ()
    for key in error["loc"]:
        holder = _at(entries, path)
        if not (key in holder if isinstance(holder, dict) else isinstance(holder, list) and type(key) is int):
            return path
        path += (key,)
    if error["type"] == "value_error" and isinstance(_at(entries, path), dict) and not _test(path):
        for key in reversed(_at(entries, path)):
            without = deepcopy(entries)
            del _at(without, path)[key]
            if all(other["loc"] != error["loc"] for other in _errors(model, without)):
                return (*path, key)
    return path


def _unit(path: Path) -> Path:
    """A filter is held back whole: with one of its tests missing it would remove other rows."""
    places = [place for place, key in enumerate(path) if isinstance(key, int)]
    return path[: places[0] + 1] if places and "cleaning" in path else path


def _test(path: Path) -> Path:
    """The line of a filter or timeout code that the path leads into, if any."""
    places = [place for place, key in enumerate(path[:-1]) if key in _TEST_LISTS and "cleaning" in path]
    return path[: places[0] + 2] if places else ()


def _fault(path: Path, error: Error) -> Fault:
    kind, limits = error["type"], error.get("ctx", {})
    test = _test(path)
    if test and path[-1] == "column":
        message = "Choose a column, or delete this line."
    elif test and kind == "too_short":
        message = "Choose or enter a value, or delete this line."
    elif test and kind == "value_error":
        message = "Enter one number to compare with."
    elif kind == "value_error":
        reason = str(limits["error"]).rstrip(".")
        message = f"{reason[:1].upper()}{reason[1:]}."
    elif kind == "float_parsing":
        message = "Enter a number, such as 250 or 2.5."
    else:
        scale = 100 if path[-1] in _SHOWN_AS_PERCENT else 1
        shown = {**error, "ctx": {name: limit * scale for name, limit in limits.items()}}
        [message] = sentences([shown if scale > 1 else error], lambda _: "This value")
    return Fault(path=test or path, message=message)
