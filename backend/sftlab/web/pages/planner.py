"""The study planner: its form, and a finished plan."""

from fastapi import APIRouter, Request, Response

from sftlab.planning.planner import PlanRequest
from sftlab.report import markup
from sftlab.report import plans as planning
from sftlab.report.text import notation
from sftlab.report.text import plans as words
from sftlab.services import jobs, plans
from sftlab.store.models import AnalysisJob, PlanJob
from sftlab.web.access import Db, Member
from sftlab.web.api.plans import OwnPlan
from sftlab.web.templating import render

router = APIRouter()

_LISTED = 100


@router.get("/planner")
def planner_page(request: Request, db: Db, user: Member, like: str = "") -> Response:
    """`like` is a plan whose settings fill the form."""
    earlier = jobs.find(db, PlanJob, user, like) if like else None
    return render(
        request,
        "planner/form.html",
        values=PlanRequest.model_validate(earlier.request if earlier else {}),
        pilot_id=earlier and earlier.pilot_id,
        fields=PlanRequest.model_json_schema()["properties"],
        architectures=notation.ARCHITECTURES,
        pilots=jobs.search(db, AnalysisJob, user, state="succeeded", limit=_LISTED, offset=0)[0],
        plans=jobs.search(db, PlanJob, user, limit=_LISTED, offset=0)[0],
    )


@router.get("/plans/{plan_id}")
def plan_page(request: Request, db: Db, row: OwnPlan) -> Response:
    plan = plans.outcome(db, row)
    outcome = plan and markup.render(
        "planner/outcome.html", plan=words.WordedPlan.of(plan), words=words, planning=planning
    )
    return render(request, "planner/plan.html", job=row, job_path=f"/plans/{row.id}", outcome=outcome)
