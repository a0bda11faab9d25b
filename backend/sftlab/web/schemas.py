"""The shapes that several REST routes share."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Self

from fastapi import Depends, Header, Query, Request
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from sftlab.analysis.options import Options
from sftlab.services.jobs import MAX_NAME, MAX_NOTES
from sftlab.store.models import AnalysisJob, Job, State
from sftlab.web.access import Viewing
from sftlab.web.templating import absolute

ONE_LINE = r"^[^\x00-\x1f\x7f]*$"

Label = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_NAME, pattern=ONE_LINE)]
Name = Annotated[Label, StringConstraints(min_length=1)]
Notes = Annotated[str, StringConstraints(max_length=MAX_NOTES, pattern=r"^[^\x00]*$")]
Words = Annotated[str, Query(max_length=200, description="Words that the name or notes must all contain.")]
IdempotencyKey = Annotated[
    str | None,
    Header(max_length=200, description="Repeating a request under the same key gives the first one's job."),
]


class Input(BaseModel):
    """A request body, in which a misspelt field is an error."""

    model_config = ConfigDict(extra="forbid")


@dataclass
class Window:
    limit: Annotated[int, Query(ge=1, le=200)] = 50
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0


Paging = Annotated[Window, Depends()]


class Paged[Item](BaseModel):
    items: list[Item]
    total: int
    limit: int
    offset: int

    @classmethod
    def of(cls, items: Iterable[Item], window: Window, total: int | None = None) -> Self:
        """With no `total`, `items` are all there are, and the window is cut from them here."""
        listed = list(items)
        if total is None:
            total, listed = len(listed), listed[window.offset : window.offset + window.limit]
        return cls(items=listed, total=total, limit=window.limit, offset=window.offset)


class JobOut(BaseModel):
    id: str
    name: str
    url: str = Field(description="Its page.")
    state: State
    stage: str = Field(description="What is being done, in words.")
    progress: float = Field(description="From 0 to 1.")
    error: str | None = Field(description="Why it failed.")
    attempt: int = Field(description="How often it has been started.")
    created: datetime
    started: datetime | None
    finished: datetime | None

    @classmethod
    def from_row(cls, job: Job, **given: Any) -> Self:
        return cls(**{name: getattr(job, name) for name in cls.model_fields if name not in given}, **given)


class AnalysisOut(JobOut):
    """`owner` and `notes` are kept from the holder of a share link, and so is a `name` that is a file's."""

    owner: str | None
    notes: str | None
    shared_with_lab: bool
    participants: int
    trials: int
    options: Options
    has_early_result: bool = Field(description="Whether classical results can be had before the fit ends.")

    @classmethod
    def of(cls, request: Request, analysis: AnalysisJob) -> Self:
        url = absolute(request, f"/analyses/{analysis.id}")
        return cls.from_row(analysis, url=url, owner=analysis.owner.username, options=analysis.request)

    @classmethod
    def seen_by(cls, request: Request, viewer: Viewing) -> Self:
        whole = cls.of(request, viewer.analysis)
        withheld = {"name": viewer.name, "owner": None, "notes": None}
        return whole.model_copy(update=withheld) if viewer.share else whole
