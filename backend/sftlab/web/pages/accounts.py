"""The pages for signing in, for one's own account and for the lab's members."""

import re

from fastapi import APIRouter, Request, Response

from sftlab.services import accounts, credentials, sharing, upkeep
from sftlab.web.access import Db, Member, Owner, Visitor, start_session
from sftlab.web.templating import redirect, render

# A path on this site. Browsers read a second slash or a backslash as the start of another host's name.
_LOCAL_PATH = re.compile(r"/(?!/)[\w/-]*(\?[!-~]*)?", re.ASCII)

router = APIRouter()


@router.get("/sign-in")
def sign_in_page(request: Request, visitor: Visitor, next: str = "/") -> Response:
    target = next if _LOCAL_PATH.fullmatch(next) else "/"
    if visitor:
        return redirect(request, target)
    return render(request, "account/sign_in.html", next=target, why=request.state.why_unknown)


@router.get("/enter/{secret}")
def enter_page(request: Request, visitor: Visitor, db: Db, secret: str) -> Response:
    """Only the form uses up a member's link, since chat and mail programs fetch links to preview them."""
    user = accounts.invited(db, secret)
    if not user.is_owner:
        return render(
            request,
            "account/enter.html",
            secret=secret,
            username=user.username,
            signed_in=visitor if visitor and visitor.id != user.id else None,
            reset=accounts.reset_notice(user),
            minimum=accounts.MIN_PASSWORD,
        )
    response = redirect(request, "/")
    start_session(request, response, db, accounts.enter(db, secret, None))
    return response


@router.get("/account")
def account_page(request: Request, user: Member, db: Db) -> Response:
    tokens = credentials.tokens(db, user)
    return render(request, "account/account.html", tokens=tokens, minimum=accounts.MIN_PASSWORD)


@router.get("/members")
def members_page(request: Request, owner: Owner, db: Db) -> Response:
    members = accounts.members(db)
    work = {each.id: accounts.work_of(db, each) for each in members if not each.active}
    linked = sharing.linked(db, [job for own in work.values() for job in own])
    return render(
        request,
        "account/members.html",
        members=members,
        work=work,
        linked=linked,
        workers=upkeep.live_workers(db),
    )
