"""The upload page and the import wizard."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from sftlab.analysis.options import Options
from sftlab.data import limits
from sftlab.data.wizard.vocabulary import VOCABULARY
from sftlab.services import designs, drafts, jobs
from sftlab.web.access import Db, Member, Services, view_as_member
from sftlab.web.templating import render

router = APIRouter()


@router.get("/import")
def upload_page(
    request: Request,
    user: Member,
    db: Db,
    service: Services,
    source: Annotated[str | None, Query(alias="from")] = None,
) -> Response:
    if source:
        analysis = view_as_member(service, db, user, source).analysis
        return render(request, "importing/reopen.html", analysis=analysis)
    return render(
        request,
        "importing/upload.html",
        drafts=drafts.unfinished(db, user),
        designs=designs.saved(db, user),
        limits=limits,
    )


@router.get("/import/{draft_id}")
def wizard_page(request: Request, draft_id: str, user: Member, db: Db) -> Response:
    draft = drafts.find(db, user, draft_id)
    return render(
        request,
        "importing/wizard.html",
        draft=draft,
        vocabulary=VOCABULARY,
        resumed=bool(draft.state["source"] and drafts.revision_of(draft)),
        # As pairs, since a template sorts the keys of what it writes as JSON.
        options=list(Options.model_json_schema()["properties"].items()),
        longest_name=jobs.MAX_NAME,
    )
