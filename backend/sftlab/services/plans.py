"""Study plans, which are queued and run like analyses."""

from sqlalchemy.orm import Session

from sftlab.planning.planner import Plan, PlanRequest
from sftlab.services import jobs
from sftlab.services.broker import Broker
from sftlab.services.refusals import Conflict
from sftlab.store import blobs
from sftlab.store.models import AnalysisJob, PlanJob, User


def submit(
    db: Session,
    broker: Broker,
    user: User,
    request: PlanRequest,
    *,
    name: str,
    pilot_id: str | None = None,
    idempotency: jobs.Idempotency | None = None,
) -> PlanJob:
    if pilot_id is not None and jobs.find(db, AnalysisJob, user, pilot_id).state != "succeeded":
        raise Conflict("The pilot analysis has no result yet.")
    row = PlanJob(owner=user, name=name, request=request.model_dump(mode="json"), pilot_id=pilot_id)
    row = jobs.add(db, row, {}, idempotency)
    broker.wake_workers()
    return row


def outcome(db: Session, row: PlanJob) -> Plan | None:
    data = blobs.get(db, row.id, blobs.RESULT) if row.state == "succeeded" else None
    return Plan.loads(data) if data else None
