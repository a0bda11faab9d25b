"""JSON and JSON Lines, as jsPsych and JATOS write them."""

import json
import re

from sftlab.data.design import Layout
from sftlab.data.readers.objects import tables_in
from sftlab.data.readers.table import RawTable
from sftlab.errors import InputError, Problem

_SPACE = re.compile(r"\s*")


def read(text: str, layout: Layout) -> list[RawTable]:
    """One document, or several in a row: records, or lists of records as JATOS writes them."""
    decoder, documents, end = json.JSONDecoder(), [], 0
    try:
        while (space := _SPACE.match(text, end)) and space.end() < len(text):
            document, end = decoder.raw_decode(text, space.end())
            documents.append(document)
    except json.JSONDecodeError as error:
        remedy = "Check that the file is complete, or export it again."
        raise InputError(
            [Problem(f"The JSON is not valid: {error.msg}.", remedy, row=error.lineno)]
        ) from None
    return tables_in(documents[0] if len(documents) == 1 else documents, layout)
