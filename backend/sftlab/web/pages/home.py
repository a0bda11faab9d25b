"""The list of analyses, the way in by a share link, and the API's own documentation."""

from math import ceil
from typing import Annotated
from urllib.parse import parse_qs

from fastapi import APIRouter, Query, Request, Response

from sftlab.report.exports.codes import codes
from sftlab.services import analyses, drafts, jobs, sharing
from sftlab.store.models import AnalysisJob
from sftlab.web.access import Db, Member, Visitor
from sftlab.web.schemas import Words
from sftlab.web.templating import redirect, render

PAGE_LENGTH = 25

router = APIRouter()


@router.get("/")
def home_page(
    request: Request,
    user: Member,
    db: Db,
    q: Words = "",
    mine: bool = False,
    page: Annotated[int, Query(ge=1, le=10**6)] = 1,
) -> Response:
    offset = (page - 1) * PAGE_LENGTH
    found, total = jobs.search(db, AnalysisJob, user, limit=PAGE_LENGTH, offset=offset, words=q, mine=mine)
    paging = {"page": page, "pages": ceil(total / PAGE_LENGTH), "total": total, "q": q, "mine": mine}
    listed = {"analyses": found, "linked": sharing.linked(db, found), "drafts": drafts.unfinished(db, user)}
    return render(request, "home.html", status=200, **listed, **paging)


@router.get("/s/{secret}")
def follow_share(request: Request, db: Db, secret: str) -> Response:
    share, analysis = sharing.follow(db, secret)
    view = parse_qs(share.view.removeprefix("?"), keep_blank_values=True)
    if "subject" in view and not share.names:
        known = codes(analyses.dataset(db, analysis))
        view["subject"] = [known.get(name, name) for name in view["subject"]]
    return redirect(request, f"/analyses/{analysis.id}", **(view | {"share": secret}))


@router.get("/docs")
def docs_page(request: Request, visitor: Visitor) -> Response:
    return render(request, "docs.html")
