"""The session of each row."""

import numpy as np
import pandas as pd

from sftlab.data.design import Text
from sftlab.data.mapping import columns, numbers
from sftlab.data.rows import PART, Codes, Column, Rows


def sessions(rows: Rows, source: Text | None, participant: Column) -> Codes:
    """Whole numbers as they are written; other names, and files, numbered as they come for each participant.

    So a file's name, which may be a person's, is not kept with the trials.
    """
    if source and not source.columns:
        return np.ones(len(rows), np.int32)
    codes = rows.record(PART)
    if source:
        column = columns.text(rows, source)
        written, codes = numbers.parse(column.values), column.codes
        known = written[~np.isnan(written)]
        blank = numbers.missing(column.values).sum()
        if len(known) + blank == len(written) and ((known % 1 == 0) & (np.abs(known) < 10_000)).all():
            return np.nan_to_num(written).astype(np.int32)[codes]
    sitting, first = columns.combine([participant.codes, codes])
    return pd.Series(first).groupby(participant.codes[first]).rank().to_numpy(np.int32)[sitting]
