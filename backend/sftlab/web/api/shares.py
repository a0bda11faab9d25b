"""Read-only links to an analysis."""

from datetime import datetime

from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict, Field

from sftlab.services import sharing
from sftlab.web.access import Db, Editable
from sftlab.web.schemas import ONE_LINE, Input, Label, Paged, Paging
from sftlab.web.templating import absolute

router = APIRouter(prefix="/analyses/{analysis_id}/shares", tags=["sharing"])


class NewShare(Input):
    label: Label = Field("", description="A reminder of whom it is for.")
    view: str = Field("", max_length=4000, pattern=ONE_LINE, description="The result page's query string.")
    trials: bool = Field(False, description="Also give trial-level data.")
    names: bool = Field(False, description="Also give all names, and each participant's row in the table.")
    days: float | None = Field(None, gt=0, le=36_500, description="How long it works; by default for good.")


class ShareOut(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    label: str
    view: str
    trials: bool
    names: bool
    created: datetime
    expires: datetime | None


class MadeShare(ShareOut):
    url: str = Field(description="Given only now.")
    secret: str = Field(description="The `share` parameter of the analysis's REST routes.")


@router.post("", status_code=201)
def create_share(request: Request, analysis: Editable, db: Db, wanted: NewShare | None = None) -> MadeShare:
    share, secret = sharing.create(db, analysis, **(wanted or NewShare()).model_dump())
    return MadeShare(
        **dict(ShareOut.model_validate(share)), url=absolute(request, f"/s/{secret}"), secret=secret
    )


@router.get("")
def list_shares(analysis: Editable, db: Db, window: Paging) -> Paged[ShareOut]:
    return Paged[ShareOut].of(map(ShareOut.model_validate, sharing.links(db, analysis)), window)


@router.delete("/{share_id}", status_code=204)
def revoke_share(analysis: Editable, db: Db, share_id: str) -> None:
    sharing.revoke(db, analysis, share_id)
