"""The text logs of E-Prime."""

from dataclasses import replace

import numpy as np

from sftlab.data.design import Layout
from sftlab.data.readers.objects import from_records
from sftlab.data.readers.table import RawTable


def read(text: str, layout: Layout) -> list[RawTable]:
    """A row for each innermost frame, with the values of the frames around it, which are logged after it."""
    header: dict[str, str] = {}
    frame, level, start = header, 0, 0
    levels: list[str] = []
    rows: list[tuple[int, dict[str, str]]] = []
    waiting: list[tuple[int, list[dict[str, str]]]] = []
    for number, line in enumerate(text.splitlines(), 1):
        name, colon, value = (part.strip() for part in line.partition(":"))
        if name == "*** LogFrame Start ***":
            frame, start = {}, number
        elif name == "*** LogFrame End ***":
            inner: list[dict[str, str]] = []
            while waiting and waiting[-1][0] > level:
                inner += waiting.pop()[1]
            suffix = levels[level - 1] if 0 < level <= len(levels) else level
            for row in inner:
                row |= {f"{key}[{suffix}]" if key in row else key: value for key, value in frame.items()}
            if not inner:
                rows.append((start, frame))
            waiting.append((level, inner or [frame]))
            frame = {}
        elif name == "LevelName":
            levels.append(value)
        elif name == "Level" and value.isdecimal() and (frame is header or not frame):
            level = int(value)
        elif colon:
            frame[name] = value
    table = from_records([header | row for _, row in rows])
    return [replace(table, numbers=np.array([start for start, _ in rows], int)[table.numbers - 1])]
