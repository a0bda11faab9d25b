"""Study plans, which are queued and run like analyses."""

from contextlib import suppress

from sqlalchemy import update
from sqlalchemy.orm import Session

from sftlab.data.dataset import Dataset
from sftlab.errors import InputError
from sftlab.planning.pilots import choices
from sftlab.planning.plans import Choices, Plan, PlanRequest
from sftlab.report.exports import bundle
from sftlab.services import jobs
from sftlab.services.broker import Broker
from sftlab.services.refusals import Conflict, NotFound
from sftlab.services.results import stored_bundle
from sftlab.store import blobs
from sftlab.store.models import AnalysisJob, PlanJob, User

LISTED = 100


def choices_of(db: Session, analysis: AnalysisJob) -> Choices:
    """What a finished analysis offers as a pilot. Its trials are read once for each participant table."""
    if (known := analysis.as_pilot or {}).get("revision") != analysis.revision:
        trials = blobs.get(db, analysis.id, blobs.INPUT)
        dataset = Dataset.loads(trials) if trials else bundle.loads(stored_bundle(db, analysis)).dataset
        known = choices(dataset).model_dump() | {"revision": analysis.revision}
        db.execute(update(AnalysisJob).filter_by(id=analysis.id).values(as_pilot=known))
        db.commit()
    return Choices.model_validate(known)


def pilots(db: Session, user: User, also: str | None = None) -> list[tuple[AnalysisJob, Choices]]:
    """The suitable ones among the newest finished analyses and the one with the id `also`."""
    found = list(jobs.search(db, AnalysisJob, user, state="succeeded", limit=LISTED, offset=0)[0])
    if also and also not in (each.id for each in found):
        with suppress(NotFound):
            found.append(jobs.find(db, AnalysisJob, user, also))
    usable = []
    for analysis in found:
        # One that is damaged, or has just been deleted, must not keep the others from being offered.
        with suppress(InputError, Conflict):
            if (offered := choices_of(db, analysis)).conditions:
                usable.append((analysis, offered))
    return usable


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
    pilot = None if pilot_id is None else jobs.find(db, AnalysisJob, user, pilot_id)
    if pilot and pilot.state != "succeeded":
        raise Conflict("The pilot analysis has no result yet.")
    settled = request.settled(choices_of(db, pilot) if pilot else None)
    # A condition left open stays so, and the plan then says which one it took.
    stored = request.model_copy(update={"architecture": settled.architecture}).model_dump(mode="json")
    row = PlanJob(
        owner=user,
        name=name or (f"Plan from {pilot.name}" if pilot else "Study plan"),
        request=stored,
        pilot_id=pilot_id,
        pilot_name=pilot.name if pilot else None,
    )
    row = jobs.add(db, row, {}, idempotency)
    broker.wake_workers()
    return row


def outcome(db: Session, row: PlanJob) -> Plan | None:
    data = blobs.get(db, row.id, blobs.RESULT) if row.state == "succeeded" else None
    return Plan.loads(data) if data else None
