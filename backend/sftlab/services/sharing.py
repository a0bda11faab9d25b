"""Read-only links to one analysis, for people with no account."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from sftlab.services.credentials import digest, new_secret, unexpired
from sftlab.services.refusals import NotFound
from sftlab.store.models import AnalysisJob, Job, Share, now


def create(
    db: Session,
    analysis: AnalysisJob,
    *,
    label: str,
    view: str,
    trials: bool,
    names: bool,
    days: float | None,
) -> tuple[Share, str]:
    """A link and its secret, which cannot be had again."""
    secret = new_secret()
    expires = None if days is None else now() + timedelta(days=days)
    given = {"label": label, "view": view, "trials": trials, "names": names}
    share = Share(analysis_id=analysis.id, digest=digest(secret), expires=expires, **given)
    db.add(share)
    db.commit()
    return share, secret


def links(db: Session, analysis: AnalysisJob) -> Sequence[Share]:
    live = select(Share).where(Share.analysis_id == analysis.id, unexpired(Share))
    return db.scalars(live.order_by(Share.created)).all()


def linked(db: Session, analyses: Sequence[Job]) -> set[str]:
    """The ids of those analyses that have a working link."""
    among = Share.analysis_id.in_([analysis.id for analysis in analyses])
    return set(db.scalars(select(Share.analysis_id).where(among, unexpired(Share))))


def revoke(db: Session, analysis: AnalysisJob, share_id: str) -> None:
    if not db.scalar(delete(Share).filter_by(id=share_id, analysis_id=analysis.id).returning(Share.id)):
        raise NotFound("This analysis has no such link.")
    db.commit()


def follow(db: Session, secret: str) -> tuple[Share, AnalysisJob]:
    matching = Share.analysis_id == AnalysisJob.id, Share.digest == digest(secret), unexpired(Share)
    if row := db.execute(select(Share, AnalysisJob).where(*matching)).first():
        return row[0], row[1]
    raise NotFound("This link has expired or been withdrawn. Ask whoever sent it for a new one.")
