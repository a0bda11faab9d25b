"""Study plans. They are private to their maker."""

from typing import Annotated, Self

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, Field

from sftlab.planning.planner import duration
from sftlab.planning.plans import Plan, PlanRequest
from sftlab.report.text import plans as words
from sftlab.report.text.plans import WordedPlan
from sftlab.services import jobs, plans
from sftlab.store.models import PlanJob
from sftlab.web.access import Db, Member, Services
from sftlab.web.schemas import IdempotencyKey, Input, JobOut, Label, Paged, Paging
from sftlab.web.templating import absolute

router = APIRouter(prefix="/plans", tags=["planning"])


class NewPlan(Input):
    request: PlanRequest
    pilot_id: Label | None = Field(None, description="A finished analysis whose participants are simulated.")
    name: Label = ""


class PlanOut(JobOut):
    request: PlanRequest
    pilot_id: str | None
    pilot_name: str | None
    plan: WordedPlan | None = Field(description="Given once it has succeeded, but not in lists.")

    @classmethod
    def of(cls, request: Request, row: PlanJob, plan: Plan | None = None) -> Self:
        return cls.from_row(row, url=absolute(request, f"/plans/{row.id}"), plan=plan and WordedPlan.of(plan))


class PilotOut(BaseModel):
    id: str
    name: str
    conditions: list[str] = Field(description="Those that a study can be planned from.")
    groups: list[str] = Field(description="The levels of its participant table.")


class PlanDuration(BaseModel):
    seconds: int
    text: str


def _own(plan_id: str, user: Member, db: Db) -> PlanJob:
    return jobs.find(db, PlanJob, user, plan_id)


OwnPlan = Annotated[PlanJob, Depends(_own)]


@router.post("", status_code=202)
def submit_plan(
    request: Request,
    body: NewPlan,
    user: Member,
    db: Db,
    service: Services,
    idempotency_key: IdempotencyKey = None,
) -> PlanOut:
    idempotency = jobs.Idempotency.of(idempotency_key, ["plan", body.model_dump_json()])
    name, pilot_id = body.name, body.pilot_id or None
    row = plans.submit(
        db, service.broker, user, body.request, name=name, pilot_id=pilot_id, idempotency=idempotency
    )
    return PlanOut.of(request, row)


@router.get("")
def list_plans(request: Request, user: Member, db: Db, window: Paging) -> Paged[PlanOut]:
    found, total = jobs.search(db, PlanJob, user, limit=window.limit, offset=window.offset)
    return Paged[PlanOut].of((PlanOut.of(request, row) for row in found), window, total)


@router.get("/pilots")
def list_pilots(user: Member, db: Db, window: Paging) -> Paged[PilotOut]:
    """Those of the newest finished analyses that can serve as a pilot."""
    found = (PilotOut(id=each.id, name=each.name, **dict(own)) for each, own in plans.pilots(db, user))
    return Paged[PilotOut].of(found, window)


@router.post("/duration")
def plan_duration(body: PlanRequest, _: Member) -> PlanDuration:
    """About how long this plan would take, once it has begun."""
    seconds = duration(body)
    return PlanDuration(seconds=round(seconds), text=words.duration(seconds))


@router.get("/{plan_id}")
def get_plan(request: Request, row: OwnPlan, db: Db) -> PlanOut:
    return PlanOut.of(request, row, plans.outcome(db, row))


@router.post("/{plan_id}/cancel")
def cancel_plan(request: Request, row: OwnPlan, db: Db) -> PlanOut:
    jobs.cancel(db, row)
    return PlanOut.of(request, row)


@router.post("/{plan_id}/retry", status_code=202)
def retry_plan(request: Request, row: OwnPlan, db: Db, service: Services) -> PlanOut:
    jobs.retry(db, service.broker, row)
    return PlanOut.of(request, row)


@router.delete("/{plan_id}", status_code=204)
def delete_plan(row: OwnPlan, db: Db) -> None:
    jobs.remove(db, row)
