"""SPSS files. Their library is slow to import, so it is imported on use."""

import io
import re
from dataclasses import replace

from sftlab.data.design import Layout
from sftlab.data.readers.objects import from_frame
from sftlab.data.readers.table import RawTable, require_size
from sftlab.wording import shortlist


def read(data: bytes, layout: Layout) -> list[RawTable]:
    import pyreadstat

    _, about = pyreadstat.read_sav(io.BytesIO(data), metadataonly=True, user_missing=True)
    declared = shortlist(about.missing_ranges)
    notes = (f"Values of {declared} that the file declares missing are read as empty.",) if declared else ()
    require_size(about.number_rows or 0, about.number_columns or 0)
    frame, about = pyreadstat.read_sav(io.BytesIO(data))
    for name, labels in about.variable_value_labels.items():
        # Labels name participants and conditions; the six-column layout's other columns are read as codes.
        coded = re.fullmatch(r"(?i)rt|correct|channel_?\d", name)
        if not coded and len(set(labels.values())) == len(labels) and frame[name].dropna().isin(labels).all():
            frame[name] = frame[name].map(labels)
    return [replace(from_frame(frame), notes=notes)]
