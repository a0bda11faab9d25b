"""The rda and rds files of R. Their library is slow to import, so it is imported on use."""

import warnings

from sftlab.data.design import Layout
from sftlab.data.readers.objects import tables_in
from sftlab.data.readers.table import RawTable


def read(data: bytes, layout: Layout) -> list[RawTable]:
    import rdata

    with warnings.catch_warnings(action="ignore"):
        parsed = rdata.parser.parse_data(data, extension=".rda" if data.startswith(b"RD") else ".rds")
        return tables_in(rdata.conversion.convert(parsed, default_encoding="utf-8"), layout)
