"""Who may sign in: the owner, the members whom the owner invites, and their passwords."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from sftlab.errors import InputError
from sftlab.services import credentials, queue
from sftlab.services.refusals import Conflict, Forbidden, NotFound, NotSignedIn, TooManyAttempts
from sftlab.store.database import erase_deleted
from sftlab.store.models import OWNER_ID, Draft, Job, Share, SignInAttempt, User, now

MIN_PASSWORD = 10
RESET_NOTICE = timedelta(days=7)
ATTEMPT_WINDOW = timedelta(minutes=15)
# One guesser is stopped long before the limit that would also keep the real member out.
ATTEMPTS_BY_PAIR, ATTEMPTS_BY_ADDRESS, ATTEMPTS_BY_NAME = 5, 30, 50

_SPENT = (
    "This link has been used or has expired. If you have chosen a password, sign in with it. "
    "If not, ask the lab's owner for a new link. The owner gets one by running `sftlab reset-owner`."
)

_hasher = PasswordHasher()
# Each hash takes 64 MB, so a burst of sign-ins must not run all at once.
_hashing = threading.Semaphore(2)


def _hash(password: str) -> str:
    if len(password) < MIN_PASSWORD:
        raise InputError(f"A password needs at least {MIN_PASSWORD} characters.")
    with _hashing:
        return _hasher.hash(password)


@cache
def _decoy() -> str:
    """Checked in place of a missing password, so that timing does not tell which names exist."""
    return _hash(credentials.new_secret())


def _verified(db: Session, username: str, password: str, address: str) -> User | None:
    # Counting an attempt before checking it keeps parallel guesses within the limit.
    attempt = SignInAttempt(username=username, address=address)
    db.add(attempt)
    db.commit()
    by_name, by_address = SignInAttempt.username == username, SignInAttempt.address == address

    def count(matching: ColumnElement[bool]) -> int:
        recent = SignInAttempt.created > now() - ATTEMPT_WINDOW
        return db.scalar(select(func.count()).where(matching, recent)) or 0

    if (
        count(by_name & by_address) > ATTEMPTS_BY_PAIR
        or count(by_address) > ATTEMPTS_BY_ADDRESS
        or count(by_name) > ATTEMPTS_BY_NAME
    ):
        db.delete(attempt)
        db.commit()
        raise TooManyAttempts(
            f"Too many wrong passwords. Try again in {ATTEMPT_WINDOW.seconds // 60} minutes."
        )
    user = db.scalar(select(User).filter_by(folded_name=username, active=True))
    stored = (user and user.password_hash) or _decoy()
    try:
        with _hashing:
            _hasher.verify(stored, password)
    except VerificationError:
        return None
    db.execute(delete(SignInAttempt).where(by_name, by_address))
    db.commit()
    return user


def _folded(username: str) -> str:
    return username.strip().casefold()


def owner(db: Session) -> User:
    """The owner, made on first use. Nobody can sign in as them without a link from the server's console."""
    if db.get(User, OWNER_ID) is None:
        with suppress(IntegrityError):
            db.add(User(id=OWNER_ID, username="owner", folded_name="owner", is_owner=True))
            db.commit()
        db.rollback()
    return db.get_one(User, OWNER_ID)


def sign_in(db: Session, username: str, password: str, address: str) -> User:
    if user := _verified(db, _folded(username), password, address):
        return user
    raise NotSignedIn(
        "The name or the password is wrong. If the lab's owner has reset your access, ask for the new link."
    )


def reset_notice(user: User) -> str | None:
    """Nobody can dismiss this, since an owner who used the member's new link could do so too."""
    if user.access_reset is None:
        return None
    day = f"{user.access_reset.day} {user.access_reset:%B %Y}"
    if user.is_owner:
        return f"Your access was reset on the server on {day}."
    return f"The lab's owner reset your access on {day}."


def recently_reset(user: User) -> bool:
    return not user.is_owner and user.access_reset is not None and now() - user.access_reset < RESET_NOTICE


def why_ended(db: Session, secret: str) -> str | None:
    """What to tell the holder of a session or a token that a reset has ended."""
    user = credentials.holder(db, "ended", secret)
    return reset_notice(user) if user else None


def entry_path(db: Session, user: User) -> str:
    """The path of a one-time link that signs `user` in. It replaces any earlier one."""
    credentials.revoke(db, user_id=user.id, kind="entry")
    return "/enter/" + credentials.issue(db, user, "entry")[1]


def owner_recovery_path(db: Session) -> str:
    """A link for an owner who is locked out. Their password and sessions end; their tokens go on."""
    user = owner(db)
    user.password_hash, user.access_reset = None, now()
    credentials.end(db, user, "session")
    return entry_path(db, user)


def invited(db: Session, secret: str) -> User:
    if user := credentials.holder(db, "entry", secret):
        return user
    raise NotFound(_SPENT)


def enter(db: Session, secret: str, password: str | None) -> User:
    """Use up a one-time link. Only the owner may do without a password."""
    user = invited(db, secret)
    if password is not None or not user.is_owner:
        user.password_hash = _hash(password or "")
    if not credentials.revoke(db, digest=credentials.digest(secret)):
        raise NotFound(_SPENT)
    db.execute(delete(SignInAttempt).filter_by(username=user.folded_name))
    db.commit()
    return user


def set_password(db: Session, user: User, current: str, new: str, address: str) -> None:
    """Also ends every session of the user, in case the old password was known to someone else."""
    if user.has_password and not _verified(db, user.folded_name, current, address):
        raise Forbidden("The current password is wrong.")
    user.password_hash = _hash(new)
    for kind in ("session", "entry"):
        credentials.revoke(db, user_id=user.id, kind=kind)
    db.commit()


def set_username(db: Session, user: User, username: str) -> User:
    """Name a new or an existing user."""
    user.username, user.folded_name = username.strip(), _folded(username)
    db.add(user)
    try:
        db.commit()
    except IntegrityError:
        db.rollback()
        taken = db.scalar(select(User.username).filter_by(folded_name=_folded(username))) or username
        raise Conflict(f"There is already a member named {taken}. Choose another name.") from None
    return user


def invite(db: Session, username: str) -> tuple[User, str]:
    user = set_username(db, User(), username)
    return user, entry_path(db, user)


def members(db: Session) -> Sequence[User]:
    return db.scalars(select(User).order_by(User.is_owner.desc(), User.folded_name)).all()


def _lock_out(db: Session, member_id: str) -> User:
    user = db.get(User, member_id)
    if user is None:
        raise NotFound("There is no such member.")
    if user.is_owner:
        raise Conflict("The owner cannot be removed or reset here. Run `sftlab reset-owner` on the server.")
    if user.has_password:
        user.password_hash, user.access_reset = None, now()
    credentials.end(db, user, "session", "token")
    credentials.revoke(db, user_id=user.id, kind="entry")
    return user


def reset(db: Session, member_id: str) -> tuple[User, str]:
    """End a member's password, sessions and tokens, and let them (back) in by a new link."""
    user = _lock_out(db, member_id)
    user.active = True
    db.execute(update(Job).filter_by(owner_id=user.id).values(inherited=False))
    return user, entry_path(db, user)


def work_of(db: Session, member: User) -> Sequence[Job]:
    return db.scalars(select(Job).filter_by(owner_id=member.id).order_by(Job.created)).all()


def remove(db: Session, member_id: str, *, erase: bool, inherited: bool = False) -> None:
    """End a member's access, share links and jobs. Their analyses stay unless `erase` is set.

    Those that the owner has inherited then become the owner's own, unless `inherited` is set too.
    """
    user = _lock_out(db, member_id)
    user.active = False
    if erase and not inherited:
        taken = update(Job).filter_by(owner_id=user.id, inherited=True)
        db.execute(taken.values(owner_id=OWNER_ID, inherited=False, idempotency_key=None))
    made = select(Job.id).filter_by(owner_id=user.id, inherited=False)
    db.execute(delete(Share).where(Share.analysis_id.in_(made)))
    db.execute(update(Job).filter_by(owner_id=user.id, shared_with_lab=True).values(inherited=True))
    db.execute(delete(Draft).filter_by(owner_id=user.id))
    if erase:
        db.delete(user)
    queue.cancel(db, Job.owner_id == member_id)
    erase_deleted(db)
