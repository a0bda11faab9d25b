"""Who is asking, and what they may see. Every route that is not public depends on one of these."""

import hmac
import time
from collections.abc import AsyncIterator, Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated

from fastapi import Depends, Query, Request, Response, Security
from fastapi.security import HTTPBearer
from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool

from sftlab.analysis.result import Result
from sftlab.report.exports.codes import codes
from sftlab.report.exports.redaction import Names
from sftlab.services import accounts, analyses, credentials, jobs, sharing
from sftlab.services.broker import Broker
from sftlab.services.refusals import Forbidden, NotFound, NotSignedIn
from sftlab.services.results import ResultCache
from sftlab.settings import Settings
from sftlab.store.database import Sessions
from sftlab.store.models import AnalysisJob, Share, User

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


@dataclass(frozen=True)
class Service:
    """What one web process shares between requests."""

    settings: Settings
    sessions: Sessions
    broker: Broker
    results: ResultCache
    started: float = field(default_factory=time.monotonic)


def service_of(request: Request) -> Service:
    return request.app.state.service


async def _service(request: Request) -> Service:
    return service_of(request)


Services = Annotated[Service, Depends(_service)]


async def _session(service: Services) -> AsyncIterator[Session]:
    """Only a session that still holds a connection needs a thread to close it."""
    db = service.sessions()
    try:
        yield db
    finally:
        if db.in_transaction():
            await run_in_threadpool(db.close)
        else:
            db.close()


Db = Annotated[Session, Depends(_session, scope="function")]


def _cookie_name(request: Request) -> str:
    # Browsers share a host's cookies between its ports.
    return f"sftlab_{service_of(request).settings.port}"


def _session_secret(request: Request) -> str:
    return request.cookies.get(_cookie_name(request), "")


def _set_cookie(request: Request, response: Response, secret: str) -> None:
    settings = service_of(request).settings
    response.set_cookie(
        _cookie_name(request),
        secret,
        max_age=int(credentials.LIFETIME["session"].total_seconds()) if secret else 0,
        path=settings.root_path or "/",
        secure=settings.address.startswith("https:") or request.url.scheme == "https",
        httponly=True,
        samesite="lax",
    )


def start_session(request: Request, response: Response, db: Session, user: User) -> None:
    _set_cookie(request, response, credentials.issue(db, user, "session")[1])


def end_session(request: Request, response: Response, db: Session) -> None:
    credentials.revoke(db, kind="session", digest=credentials.digest(_session_secret(request)))
    db.commit()
    _set_cookie(request, response, "")


def csrf_token(request: Request) -> str:
    """Derived from the session's own secret, so the server needs no key."""
    return hmac.new(_session_secret(request).encode(), b"csrf", "sha256").hexdigest()


def bearer_token(request: Request) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def _why_unknown(request: Request, db: Session) -> str | None:
    """Why the token or the session that was shown opens nothing. None if there was no sign of either."""
    token, session = bearer_token(request), _session_secret(request)
    if (secret := token or session) and (reset := accounts.why_ended(db, secret)):
        return f"{reset} Open the new link that was made then, or sign in with your new password."
    if token is not None:
        return "This token is wrong or has been revoked. Make a new one on the Account page."
    # A page sends its CSRF token even after the browser has dropped an expired cookie.
    if session or request.headers.get("x-csrf-token"):
        return "Your sign-in has ended. Sign in again to go on."
    return None


def identify(request: Request, db: Session) -> User | None:
    """The holder of the bearer token or, if none is sent, of the session cookie."""
    user = None
    if (token := bearer_token(request)) is not None:
        user = credentials.holder(db, "token", token)
    elif secret := _session_secret(request):
        user = credentials.holder(db, "session", secret)
        sent = request.headers.get("x-csrf-token", "").encode()
        forged = request.method not in SAFE_METHODS and not hmac.compare_digest(
            sent, csrf_token(request).encode()
        )
        if user and forged:
            raise Forbidden("This page is out of date. Reload it and try again.")
    request.state.why_unknown = None if user else _why_unknown(request, db)
    # Ending the transaction frees the connection while the request waits for a thread.
    db.commit()
    request.state.user = user
    return user


_BEARER = HTTPBearer(auto_error=False, description="A personal token, from the account page.")


def _visitor(request: Request, db: Db, documented: Annotated[object, Security(_BEARER)]) -> User | None:
    return identify(request, db)


Visitor = Annotated[User | None, Depends(_visitor)]


def signed_in(request: Request, user: User | None) -> User:
    if user is None:
        stranger = "Sign in first. A script needs a token from the Account page."
        raise NotSignedIn(request.state.why_unknown or stranger)
    return user


async def _member(request: Request, user: Visitor) -> User:
    return signed_in(request, user)


Member = Annotated[User, Depends(_member)]


async def _owner(user: Member) -> User:
    if not user.is_owner:
        raise Forbidden("Only the lab's owner can do this.")
    return user


Owner = Annotated[User, Depends(_owner)]


@dataclass
class Viewing:
    """One analysis as a member or a link holder may see it."""

    analysis: AnalysisJob
    user: User | None
    share: Share | None
    db: Session
    cache: ResultCache

    @property
    def can_edit(self) -> bool:
        return self.share is None and jobs.may_change(self.analysis, self.user)

    @property
    def can_see_trials(self) -> bool:
        return self.share is None or self.share.trials

    @property
    def can_see_names(self) -> bool:
        """Those of files and of people who were not analysed, and each participant's row in the table."""
        return self.share is None or self.share.names

    @property
    def name(self) -> str:
        if self.can_see_names:
            return self.analysis.name
        return self.cached(
            ("name", self.analysis.name), lambda: analyses.name_outside_lab(self.db, self.analysis)
        )

    @property
    def codes(self) -> dict[str, str]:
        """Those that links and reports give, by the participant's name."""
        return codes(self.result.dataset) if self.share is None and self.analysis.state == "succeeded" else {}

    @property
    def links(self) -> Sequence[Share]:
        return sharing.links(self.db, self.analysis) if self.can_edit else []

    def require_trials(self) -> None:
        if not self.can_see_trials:
            raise Forbidden("This link gives results, but not trial-level data.")

    def require_names(self) -> None:
        if not self.can_see_names:
            raise Forbidden("This link does not give the names of files or of excluded participants.")

    @cached_property
    def result(self) -> Result:
        """The final result, or until then the classical one. Raises `Conflict` if there is neither.

        What a link may not give is taken out here, so that no figure, table or file has to think of it.
        """
        return self.redacted("all")

    @property
    def outward(self) -> Result:
        """For what is made to be passed on, such as a manuscript."""
        return self.redacted("analysed")

    def redacted(self, names: Names) -> Result:
        """`result`, with no more than these `names` even for a viewer who may see all."""
        names = names if self.can_see_names else "none"
        return self.cache.redacted(self.db, self.analysis, trials=self.can_see_trials, names=names)

    def cached[Value](self, name: Hashable, compute: Callable[[], Value]) -> Value:
        """Something computed from `result` alone, kept for the next viewer with the same rights."""
        return self.cache.cached(self.analysis, (name, self.can_see_trials, self.can_see_names), compute)


def view_as_member(service: Service, db: Session, user: User, analysis_id: str) -> Viewing:
    analysis = jobs.find(db, AnalysisJob, user, analysis_id)
    db.commit()
    return Viewing(analysis, user, None, db, service.results)


def _viewer(
    request: Request,
    analysis_id: str,
    service: Services,
    db: Db,
    user: Visitor,
    share: Annotated[str | None, Query(description="A share link's secret, in place of a token.")] = None,
) -> Viewing:
    if share is None:
        return view_as_member(service, db, signed_in(request, user), analysis_id)
    link, analysis = sharing.follow(db, share)
    db.commit()
    if analysis.id != analysis_id:
        raise NotFound("This link is for another analysis.")
    request.state.share = share
    return Viewing(analysis, user, link, db, service.results)


Viewer = Annotated[Viewing, Depends(_viewer)]


def _editable(analysis_id: str, service: Services, db: Db, user: Member) -> AnalysisJob:
    viewing = view_as_member(service, db, user, analysis_id)
    if not viewing.can_edit:
        raise Forbidden("Only the member who made this analysis can change it.")
    return viewing.analysis


Editable = Annotated[AnalysisJob, Depends(_editable)]
