"""What becomes of a mapping when the columns under it change."""

from typing import Any

from sftlab.data.design import Cleaning, Design
from sftlab.data.rows import Rows
from sftlab.data.wizard.guess import guess
from sftlab.data.wizard.preview import mapped

MAPPING = frozenset(Design.model_fields) - {"version", "layout", "unit", "rules", "tasks", "cleaning"}
"""The keys of a design that say what the columns mean."""

Shelf = list[tuple[list[str], dict[str, Any]]]
"""The mappings that were made for earlier sets of columns, the latest first."""

_SHELVED = 5


def _mapping(design: Design) -> dict[str, Any]:
    return design.model_dump(mode="json", include=set(MAPPING))


def _with_mapping(design: Design, mapping: dict[str, Any]) -> Design:
    return Design.model_validate(design.model_dump(exclude=set(MAPPING)) | mapping)


def guessed(design: Design, rows: Rows) -> Design:
    return _with_mapping(design, _mapping(guess(rows, design.layout)))


def followed(design: Design, before: Rows, rows: Rows, shelf: Shelf) -> tuple[Design, Shelf]:
    """Keep a mapping that still fits. Shelve one that does not, so that a wrong header row can be undone."""
    columns = design.model_copy(update={"cleaning": Cleaning()}).columns
    if rows.names == before.names or (design.rt and all(map(rows.find, columns))):
        return design, shelf
    earlier = next((mapping for names, mapping in shelf if names == rows.names), None)
    others = [(names, mapping) for names, mapping in shelf if names != before.names]
    shelf = [(before.names, _mapping(design)), *others][:_SHELVED]
    return _with_mapping(design, earlier) if earlier else guessed(design, rows), shelf


def with_levels(design: Design, before: Design, rows: Rows) -> Design:
    """Guess the levels of each channel that has just been given another column or pattern."""
    known = [(channel.columns, channel.pattern) for channel in before.channels]
    channels = list(design.channels)
    for index, channel in enumerate(channels):
        moved_up = len(channels) < len(known) and channel in before.channels
        if not (channel.values or moved_up or (channel.columns, channel.pattern) in known[index : index + 1]):
            [values] = mapped(rows, Design(channels=[channel])).channels
            levels = {each.value: each.guess for each in values if each.guess}
            channels[index] = channel.model_copy(update={"values": levels})
    return design.model_copy(update={"channels": channels})
