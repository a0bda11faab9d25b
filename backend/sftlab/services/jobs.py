"""What members do with any job, analysis or study plan: add, find, name, cancel and delete it."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, bindparam, delete, func, literal, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session, with_polymorphic

from sftlab.services import queue
from sftlab.services.broker import Broker
from sftlab.services.locks import lock
from sftlab.services.refusals import Conflict, NotFound
from sftlab.store import blobs
from sftlab.store.database import erase_deleted
from sftlab.store.models import OWNER_ID, Job, State, User

MAX_NOTES = 10_000
MAX_NAME = 200


@dataclass(frozen=True)
class Idempotency:
    """A client's idempotency key, with a fingerprint of the request that it was sent with."""

    key: str
    fingerprint: str

    @classmethod
    def of(cls, key: str | None, parts: Iterable[bytes | str]) -> Idempotency | None:
        if key is None:
            return None
        whole = hashlib.sha256()
        for part in parts:
            whole.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
        return cls(key, whole.hexdigest())


def repeated[AnyJob: Job](
    db: Session, kind: type[AnyJob], user: User, idempotency: Idempotency | None
) -> AnyJob | None:
    """The job that this very request made before, if any."""
    job = idempotency and db.scalar(select(Job).filter_by(owner_id=user.id, idempotency_key=idempotency.key))
    if not idempotency or not job:
        return None
    if job.fingerprint != idempotency.fingerprint or not isinstance(job, kind):
        raise Conflict("This Idempotency-Key was already used for a different request.")
    return job


def _index(job: Job) -> None:
    job.search_text = f"{job.name}\n{job.notes or ''}".casefold()


def add[AnyJob: Job](
    db: Session, job: AnyJob, contents: dict[str, bytes], idempotency: Idempotency | None = None
) -> AnyJob:
    """Store a job with its blobs, together with whatever else the session has pending."""
    user = job.owner
    job.name = job.name.strip()[:MAX_NAME] or "Untitled"
    _index(job)
    if idempotency:
        job.idempotency_key, job.fingerprint = idempotency.key, idempotency.fingerprint
    try:
        db.add(job)
        db.flush()
    except IntegrityError:
        db.rollback()
        if earlier := repeated(db, type(job), user, idempotency):
            return earlier
        raise
    for name, data in contents.items():
        blobs.put(db, job.id, name, data)
    db.commit()
    return job


def _visible(user_id: ColumnElement[str]) -> ColumnElement[bool]:
    return (Job.owner_id == user_id) | Job.shared_with_lab | (Job.inherited & (user_id == OWNER_ID))


_BY_ID = select(with_polymorphic(Job, "*")).where(Job.id == bindparam("job"), _visible(bindparam("user")))


def find[AnyJob: Job](db: Session, kind: type[AnyJob], user: User, job_id: str) -> AnyJob:
    job = db.scalar(_BY_ID, {"job": job_id, "user": user.id})
    if isinstance(job, kind):
        return job
    raise NotFound("There is nothing at this address, or it has not been shared with you.")


def search[AnyJob: Job](
    db: Session,
    kind: type[AnyJob],
    user: User,
    *,
    limit: int,
    offset: int,
    words: str = "",
    state: State | None = None,
    mine: bool = False,
) -> tuple[Sequence[AnyJob], int]:
    """A page of the jobs whose name or notes hold all of `words`, newest first, and how many match."""
    query = select(kind).where(Job.owner_id == user.id if mine else _visible(literal(user.id)))
    for word in words.casefold().split():
        query = query.where(Job.search_text.contains(word, autoescape=True))
    if state:
        query = query.where(Job.state == state)
    total = db.scalar(select(func.count()).select_from(query.subquery())) or 0
    return db.scalars(query.order_by(Job.created.desc(), Job.id).limit(limit).offset(offset)).all(), total


def may_change(job: Job, user: User | None) -> bool:
    """Its maker may. So may the lab's owner, who inherits it when the maker is removed."""
    return user is not None and (job.owner_id == user.id or (user.is_owner and job.inherited))


def with_others_notes(db: Session, job: Job, notes: str, before: str) -> str:
    """These notes, after any lines that were saved since they were `before`. It locks the job for `edit`."""
    lock(db, Job, job.id)
    db.refresh(job)
    known = {*before.splitlines(), *notes.splitlines()}
    merged = "\n".join([*(line for line in job.notes.splitlines() if line not in known), notes])
    if len(merged) > MAX_NOTES:
        raise Conflict(
            "Other notes were saved meanwhile, and both together are too long. Copy yours and reload."
        )
    return merged


def edit(db: Session, job: Job, **changes: str | bool) -> None:
    for name, value in changes.items():
        setattr(job, name, value)
    _index(job)
    db.commit()


def cancel(db: Session, job: Job) -> None:
    queue.cancel(db, Job.id == job.id)
    db.refresh(job)
    if job.state != "cancelled":
        raise Conflict(f"This job has already {job.state}.")


def retry(db: Session, broker: Broker, job: Job, **changes: object) -> None:
    if not queue.retry(db, job, **changes):
        raise Conflict("Only a failed or cancelled job can be run again.")
    broker.wake_workers()
    db.refresh(job)


def remove(db: Session, job: Job) -> None:
    """Its trials, results and share links go with it, and a running fit stops at its next heartbeat."""
    db.execute(delete(Job).filter_by(id=job.id))
    db.commit()
    erase_deleted(db)
