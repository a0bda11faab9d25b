"""The ways to make an analysis: from files, from a demo, or from a bundle."""

from typing import Annotated

from fastapi import APIRouter, File, Form, Request, UploadFile
from pydantic import BaseModel, ValidationError

from sftlab.analysis.options import Options
from sftlab.data.dataset import Dataset
from sftlab.data.declarations import Declarations
from sftlab.data.limits import LimitError
from sftlab.data.load import Upload, read
from sftlab.errors import InputError, Problem
from sftlab.planning.demos import DEMOS
from sftlab.services import analyses, jobs
from sftlab.services.refusals import NotFound
from sftlab.store.models import AnalysisJob
from sftlab.validation import sentences
from sftlab.web.access import Db, Member, Services
from sftlab.web.schemas import AnalysisOut, IdempotencyKey, Label, Notes, Paged, Paging
from sftlab.web.uploads import TABLE, DesignPart, Files, content, table_of, uploads_of

router = APIRouter(tags=["analyses"])

_DECLARED = set(Declarations.model_fields)


class SubmittedOptions(Declarations, Options):
    """A file in the six-column layout needs no design, only perhaps its stopping rule or unit."""


class DemoOut(BaseModel):
    name: str
    title: str
    description: str


def _checked(
    uploads: list[Upload], table: Upload | None, design: bytes, options: bytes
) -> tuple[Dataset, Options]:
    """The files are read even if the options are wrong, so that one answer lists every problem."""
    problems, chosen = [], SubmittedOptions()
    try:
        chosen = SubmittedOptions.model_validate_json(options.decode("utf-8-sig", "replace").strip() or "{}")
    except ValidationError as error:
        problems = list(map(Problem, sentences(error.errors(), lambda path: f"options.{path}".rstrip("."))))
    try:
        dataset = read(
            uploads, design=design or None, participant_table=table, **chosen.model_dump(include=_DECLARED)
        )
    except LimitError:
        raise
    except InputError as error:
        problems += error.problems
    if problems:
        raise InputError(problems)
    return dataset, Options(**chosen.model_dump(exclude=_DECLARED))


@router.post("/analyses", status_code=202)
def submit_analysis(
    request: Request,
    user: Member,
    db: Db,
    service: Services,
    files: Files,
    design: DesignPart = None,
    options: Annotated[
        UploadFile | str | None,
        File(
            description="JSON, as a file or as text: the fields of `Options`, and `task`, `rule`, `unit`, "
            "`soa`, `channel_names`, `share_singles`, `previous` and the fields of `TableAnswers`."
        ),
    ] = None,
    participant_table: Annotated[UploadFile | None, TABLE] = None,
    name: Annotated[Label, Form()] = "",
    notes: Annotated[Notes, Form()] = "",
    idempotency_key: IdempotencyKey = None,
) -> AnalysisOut:
    """Check the files and queue their analysis. Bad input is answered at once, with all its problems."""
    uploads, table = uploads_of(files), table_of(participant_table)
    settings = content(design), content(options)
    contents = (part for upload in (*uploads, table) if upload for part in (upload.name, upload.data))
    idempotency = jobs.Idempotency.of(idempotency_key, [name, notes, *settings, *contents])
    analysis = jobs.repeated(db, AnalysisJob, user, idempotency)
    if analysis is None:
        dataset, chosen = _checked(uploads, table, *settings)
        name = name or analyses.name_for([upload.name for upload in uploads])
        analysis = analyses.submit(
            db, service.broker, user, dataset, chosen, name=name, notes=notes, idempotency=idempotency
        )
    return AnalysisOut.of(request, analysis)


@router.get("/demos")
def list_demos(user: Member, window: Paging) -> Paged[DemoOut]:
    demos = (
        DemoOut(name=name, title=demo.title, description=demo.description) for name, demo in DEMOS.items()
    )
    return Paged[DemoOut].of(demos, window)


@router.post("/demos/{demo_name}", status_code=202)
def submit_demo(
    request: Request,
    demo_name: str,
    user: Member,
    db: Db,
    service: Services,
    idempotency_key: IdempotencyKey = None,
) -> AnalysisOut:
    """Queue the analysis of a simulated study."""
    if demo_name not in DEMOS:
        raise NotFound(f"The demos are {', '.join(DEMOS)}.")
    demo, idempotency = DEMOS[demo_name], jobs.Idempotency.of(idempotency_key, ["demo", demo_name])
    analysis = analyses.submit(
        db,
        service.broker,
        user,
        demo.dataset(),
        demo.options,
        name=demo.title,
        notes=demo.description,
        idempotency=idempotency,
    )
    return AnalysisOut.of(request, analysis)


@router.post("/bundles", status_code=201)
def import_bundle(
    request: Request,
    user: Member,
    db: Db,
    bundle: UploadFile,
    name: Annotated[Label, Form()] = "",
    idempotency_key: IdempotencyKey = None,
) -> AnalysisOut:
    """Store a `bundle.zip` as a finished analysis, under the name that it holds unless one is given."""
    data = content(bundle)
    idempotency = jobs.Idempotency.of(idempotency_key, ["bundle", name, data])
    analysis = analyses.import_bundle(
        db, user, data, name=name, file_name=bundle.filename or "bundle", idempotency=idempotency
    )
    return AnalysisOut.of(request, analysis)
