"""The parts of a multipart request that carries data files."""

from typing import Annotated

from fastapi import Depends, File, Form, UploadFile

from sftlab.data.declarations import TableAnswers
from sftlab.data.load import Upload
from sftlab.web.schemas import Label

Files = Annotated[list[UploadFile], File(description="Data files, or a zip of them.")]
DesignPart = Annotated[UploadFile | str | None, File(description="A design file, as a file or as text.")]
TABLE = File(description="A row for each participant, with their name, in any format of trials.")


def _answers(
    table_names: Annotated[Label, Form()] = "",
    table_groups: Annotated[list[Label], Form(max_length=50)] = [],  # noqa: B006
    table_is_right: Annotated[bool, Form()] = False,
) -> TableAnswers:
    groups = list(filter(None, table_groups))
    return TableAnswers(table_names=table_names or None, table_groups=groups, table_is_right=table_is_right)


Answers = Annotated[TableAnswers, Depends(_answers)]


def content(part: UploadFile | str | None) -> bytes:
    return (part or "").encode() if part is None or isinstance(part, str) else part.file.read()


def uploads_of(files: list[UploadFile]) -> list[Upload]:
    return [Upload(file.filename or "upload", content(file)) for file in files]


def table_of(file: UploadFile | None) -> Upload | None:
    return uploads_of([file])[0] if file else None
