"""The life of a job row. Every change is one conditional UPDATE, so no two workers can both finish it."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, func, select, update
from sqlalchemy.orm import Session

from sftlab.store import blobs
from sftlab.store.models import ACTIVE, AnalysisJob, Job, now

MAX_LOSSES = 3

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Claim:
    """One attempt at a job. It may write only while the row still carries its number."""

    job_id: str
    attempt: int

    @property
    def holds(self) -> ColumnElement[bool]:
        return (Job.id == self.job_id) & (Job.attempt == self.attempt) & (Job.state == "running")


def lease(seconds: float) -> datetime:
    return now() + timedelta(seconds=seconds)


def _change(db: Session, where: ColumnElement[bool], **values: Any) -> list[str]:
    change = update(Job).where(where).values(values).returning(Job.id)
    return list(db.scalars(change, execution_options={"synchronize_session": False}))


def _next_in_turn(db: Session) -> Claim | None:
    """Members take turns: first whoever has fewest jobs running, then whoever was served longest ago."""
    usage = (
        select(
            Job.owner_id,
            func.count().filter(Job.state == "running").label("running"),
            func.max(Job.started).label("served"),
        )
        .group_by(Job.owner_id)
        .subquery()
    )
    row = db.execute(
        select(Job.id, Job.attempt)
        .join(usage, usage.c.owner_id == Job.owner_id)
        .where(Job.state == "queued")
        .order_by(usage.c.running, usage.c.served.asc().nulls_first(), Job.created)
        .limit(1)
    ).first()
    return Claim(row.id, row.attempt + 1) if row else None


def claim(db: Session, lease_seconds: float) -> Claim | None:
    while wanted := _next_in_turn(db):
        unclaimed = (Job.id == wanted.job_id) & (Job.state == "queued") & (Job.attempt == wanted.attempt - 1)
        running = {"state": "running", "stage": "Starting", "started": now()}
        won = _change(db, unclaimed, attempt=wanted.attempt, lease=lease(lease_seconds), **running)
        db.commit()
        if won:
            return wanted
    return None


def waiting(db: Session) -> int:
    return db.scalar(select(func.count()).where(Job.state == "queued")) or 0


def heartbeat(db: Session, claim: Claim, stage: str, progress: float, lease_seconds: float) -> bool:
    """False once the job was cancelled, deleted or given to another worker."""
    held = _change(db, claim.holds, stage=stage, progress=progress, lease=lease(lease_seconds))
    db.commit()
    return bool(held)


def store_early(db: Session, claim: Claim, result: bytes) -> None:
    if _change(db, claim.holds, has_early_result=True, revision=AnalysisJob.revision + 1):
        blobs.put(db, claim.job_id, blobs.EARLY, result)
    db.commit()


def store_provisional(db: Session, claim: Claim, result: bytes) -> None:
    if _change(db, claim.holds, has_provisional_result=True):
        blobs.put(db, claim.job_id, blobs.PROVISIONAL, result)
    db.commit()


def succeed(db: Session, claim: Claim, result: bytes) -> bool:
    """The state and the result are written in one transaction: both or neither."""
    done = {"state": "succeeded", "stage": "", "progress": 1.0, "has_early_result": False}
    if held := _change(db, claim.holds, finished=now(), has_provisional_result=False, **done):
        blobs.remove(db, claim.job_id, blobs.EARLY)
        blobs.remove(db, claim.job_id, blobs.PROVISIONAL)
        blobs.put(db, claim.job_id, blobs.RESULT, result)
    db.commit()
    return bool(held)


def fail(db: Session, claim: Claim, reason: str) -> None:
    _change(db, claim.holds, state="failed", stage="", error=reason, finished=now())
    db.commit()


def release(db: Session, claim: Claim) -> None:
    """Hand the job back because its worker is stopping, which is not held against it."""
    _change(db, claim.holds, state="queued", stage="", progress=0.0)
    db.commit()


def lose(db: Session, where: ColumnElement[bool]) -> None:
    """Queue again the jobs whose attempt ended with no answer, or fail those that keep doing so."""
    reason = (
        f"The job was interrupted {MAX_LOSSES} times. The worker may be running out of memory; "
        "its log says more."
    )
    spent = where & (Job.losses >= MAX_LOSSES - 1)
    for job_id in _change(db, spent, state="failed", stage="", error=reason, finished=now()):
        log.warning("Job %s failed: %s", job_id, reason)
    again = {"state": "queued", "stage": "Interrupted; it will start again", "progress": 0.0}
    for job_id in _change(db, where, losses=Job.losses + 1, **again):
        log.warning("Job %s was interrupted and is queued again", job_id)
    db.commit()


def requeue_expired(db: Session, own: list[str]) -> None:
    """The caller's `own` jobs are alive whatever their leases say, as after a laptop's sleep."""
    lose(db, (Job.state == "running") & (Job.lease < now()) & Job.id.not_in(own))


def cancel(db: Session, where: ColumnElement[bool]) -> None:
    """A worker sees the change at its next heartbeat, and kills the fit."""
    _change(db, where & Job.state.in_(ACTIVE), state="cancelled", stage="", finished=now())
    db.commit()


def retry(db: Session, job: Job, **changes: Any) -> bool:
    ended = (Job.id == job.id) & Job.state.in_(("failed", "cancelled"))
    changed = _change(db, ended, state="queued", progress=0.0, error=None, losses=0, finished=None, **changes)
    db.commit()
    return bool(changed)
