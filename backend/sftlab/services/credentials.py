"""Sessions, API tokens and one-time links: random secrets of which only a hash is stored."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, bindparam, delete, or_, select, update
from sqlalchemy.orm import Session

from sftlab.services.refusals import NotFound
from sftlab.store.models import Credential, CredentialKind, Share, User, now

LIFETIME: dict[CredentialKind, timedelta] = {"session": timedelta(days=30), "entry": timedelta(days=7)}


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    """256 random bits cannot be guessed, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def unexpired(table: type[Credential] | type[Share]) -> ColumnElement[bool]:
    return or_(table.expires.is_(None), table.expires > bindparam(None, callable_=now))


def issue(db: Session, user: User, kind: CredentialKind, name: str = "") -> tuple[Credential, str]:
    """A new credential and its secret, which cannot be had again."""
    secret = ("sft_" if kind == "token" else "") + new_secret()
    expires = now() + LIFETIME[kind] if kind in LIFETIME else None
    credential = Credential(user_id=user.id, kind=kind, digest=digest(secret), name=name, expires=expires)
    db.add(credential)
    db.commit()
    return credential, secret


# Every request asks this, and building a statement costs as much as running it.
_HOLDER = (
    select(User)
    .join(Credential)
    .where(User.active, Credential.kind == bindparam("kind"), Credential.digest == bindparam("digest"))
    .where(unexpired(Credential))
)


def holder(db: Session, kind: CredentialKind, secret: str) -> User | None:
    return db.scalar(_HOLDER, {"kind": kind, "digest": digest(secret)})


def revoke(db: Session, **matching: str) -> bool:
    """Delete credentials within the caller's transaction, and say whether there were any."""
    return bool(db.scalars(delete(Credential).filter_by(**matching).returning(Credential.id)).all())


def end(db: Session, user: User, *kinds: CredentialKind) -> None:
    """Like `revoke`, but `holder` still knows these secrets under the kind `ended`."""
    own = update(Credential).where(Credential.user_id == user.id, Credential.kind.in_(kinds))
    db.execute(own.values(kind="ended", expires=now() + LIFETIME["session"]))


def tokens(db: Session, user: User) -> Sequence[Credential]:
    own = select(Credential).filter_by(user_id=user.id, kind="token")
    return db.scalars(own.order_by(Credential.created)).all()


def revoke_token(db: Session, user: User, token_id: str) -> None:
    if not revoke(db, id=token_id, user_id=user.id, kind="token"):
        raise NotFound("You have no such token.")
    db.commit()
