"""Signing in, one's own account and tokens, and the lab's members."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from sftlab.services import accounts, credentials
from sftlab.services.refusals import Forbidden
from sftlab.store.models import User
from sftlab.web.access import Db, Member, Owner, bearer_token, end_session, start_session
from sftlab.web.schemas import Input, Name, Paged, Paging
from sftlab.web.templating import absolute

router = APIRouter(tags=["accounts"])

Secret = Annotated[str, StringConstraints(max_length=1000)]


class Named(Input):
    username: Name


class SignIn(Named):
    password: Secret


class Acceptance(Input):
    secret: Secret
    password: Secret


class PasswordChange(Input):
    current: Secret = ""
    new: Secret


class NewToken(Input):
    name: Name


class MemberOut(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    username: str
    is_owner: bool
    active: bool
    has_password: bool
    access_reset: datetime | None = Field(description="When someone else last cleared their password.")
    created: datetime


class Invitation(MemberOut):
    url: str = Field(description="A one-time link, given only now.")


class TokenOut(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    name: str
    created: datetime


class MadeToken(TokenOut):
    token: str = Field(description="Given only now.")


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def _invitation(request: Request, user: User, path: str) -> Invitation:
    return Invitation(**dict(MemberOut.model_validate(user)), url=absolute(request, path))


@router.post("/session")
def sign_in(request: Request, response: Response, db: Db, given: SignIn) -> MemberOut:
    """Start a browser session. Scripts use a token instead."""
    user = accounts.sign_in(db, given.username, given.password, _address(request))
    start_session(request, response, db, user)
    return MemberOut.model_validate(user)


@router.delete("/session", status_code=204)
def sign_out(request: Request, response: Response, user: Member, db: Db) -> None:
    end_session(request, response, db)


@router.post("/invitations/accept")
def accept_invitation(request: Request, response: Response, db: Db, given: Acceptance) -> MemberOut:
    """Use up the secret of a one-time link, set a password and start a browser session."""
    user = accounts.enter(db, given.secret, given.password)
    start_session(request, response, db, user)
    return MemberOut.model_validate(user)


@router.get("/me")
def get_account(user: Member) -> MemberOut:
    return MemberOut.model_validate(user)


@router.patch("/me")
def rename_account(user: Member, db: Db, given: Named) -> MemberOut:
    return MemberOut.model_validate(accounts.set_username(db, user, given.username))


@router.put("/me/password", status_code=204)
def change_password(
    request: Request, response: Response, user: Member, db: Db, given: PasswordChange
) -> None:
    """Every other browser is signed out. Tokens go on working."""
    # The owner's tokens outlive a reset, and must not be a way to take the account back.
    if user.access_reset and not user.has_password and bearer_token(request) is not None:
        raise Forbidden("After a reset, set the password in the browser that opened the new link.")
    accounts.set_password(db, user, given.current, given.new, _address(request))
    start_session(request, response, db, user)


@router.get("/tokens")
def list_tokens(user: Member, db: Db, window: Paging) -> Paged[TokenOut]:
    return Paged[TokenOut].of(map(TokenOut.model_validate, credentials.tokens(db, user)), window)


@router.post("/tokens", status_code=201)
def create_token(user: Member, db: Db, given: NewToken) -> MadeToken:
    credential, secret = credentials.issue(db, user, "token", given.name)
    return MadeToken(**dict(TokenOut.model_validate(credential)), token=secret)


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(user: Member, db: Db, token_id: str) -> None:
    credentials.revoke_token(db, user, token_id)


@router.get("/members")
def list_members(owner: Owner, db: Db, window: Paging) -> Paged[MemberOut]:
    return Paged[MemberOut].of(map(MemberOut.model_validate, accounts.members(db)), window)


@router.post("/members", status_code=201)
def invite_member(request: Request, owner: Owner, db: Db, given: Named) -> Invitation:
    return _invitation(request, *accounts.invite(db, given.username))


@router.post("/members/{member_id}/reset")
def reset_member(request: Request, owner: Owner, db: Db, member_id: str) -> Invitation:
    """End their password, sessions and tokens, and make a new link. This also lets a removed member back."""
    return _invitation(request, *accounts.reset(db, member_id))


@router.delete("/members/{member_id}", status_code=204)
def remove_member(owner: Owner, db: Db, member_id: str, erase: bool = False, inherited: bool = False) -> None:
    """End their access, share links and jobs. With `erase`, also delete them and what they made.

    What you took over when they were removed stays, as your own, unless you add `inherited`.
    """
    accounts.remove(db, member_id, erase=erase, inherited=inherited)
