"""Finding, changing and downloading analyses."""

from typing import Annotated

from fastapi import APIRouter, Request, Response, UploadFile
from pydantic import BaseModel, Field

from sftlab.data.load import table_from
from sftlab.report.exports import files
from sftlab.report.view import Significance
from sftlab.services import analyses, jobs
from sftlab.services.refusals import Conflict, Forbidden, NotFound
from sftlab.store.models import AnalysisJob, State
from sftlab.web.access import Db, Editable, Member, Services, Viewer, Viewing
from sftlab.web.api.results import Levels
from sftlab.web.schemas import AnalysisOut, Input, Name, Notes, Paged, Paging, Words
from sftlab.web.templating import absolute
from sftlab.web.uploads import TABLE, Answers, table_of

router = APIRouter(prefix="/analyses", tags=["analyses"])


class AnalysisChanges(Input):
    """Fields left out stay as they are."""

    name: Name | None = None
    notes: Notes | None = None
    notes_before: Notes | None = Field(
        None, description="The notes that were edited. If others have been saved since, both are kept."
    )
    shared_with_lab: bool | None = None


class AnalysisProgress(AnalysisOut):
    has_provisional_result: bool = Field(
        description="Whether its page shows the direct sampler's result until Stan's. No download gives that."
    )


class TableOut(BaseModel):
    factors: list[str]
    covariates: list[str]
    notes: list[str] = Field(description="Who is missing from either side, and which columns are not used.")


class FileOut(BaseModel):
    name: str
    media_type: str
    description: str
    url: str


@router.get("")
def list_analyses(
    request: Request,
    user: Member,
    db: Db,
    window: Paging,
    q: Words = "",
    state: State | None = None,
    mine: bool = False,
) -> Paged[AnalysisOut]:
    """Your analyses and those shared with the lab, newest first."""
    found, total = jobs.search(
        db, AnalysisJob, user, limit=window.limit, offset=window.offset, words=q, state=state, mine=mine
    )
    return Paged[AnalysisOut].of((AnalysisOut.of(request, analysis) for analysis in found), window, total)


@router.get("/{analysis_id}")
def get_analysis(request: Request, viewer: Viewer) -> AnalysisProgress:
    return AnalysisProgress.seen_by(request, viewer)


@router.patch("/{analysis_id}")
def change_analysis(request: Request, analysis: Editable, db: Db, changes: AnalysisChanges) -> AnalysisOut:
    given = changes.model_dump(exclude_none=True, exclude={"notes_before"})
    if changes.notes is not None and changes.notes_before is not None:
        given["notes"] = jobs.with_others_notes(db, analysis, changes.notes, changes.notes_before)
    jobs.edit(db, analysis, **given)
    return AnalysisOut.of(request, analysis)


@router.delete("/{analysis_id}", status_code=204)
def delete_analysis(analysis: Editable, db: Db, service: Services) -> None:
    """Remove it with its trials, results and share links."""
    jobs.remove(db, analysis)
    service.results.forget(analysis.id)


@router.post("/{analysis_id}/cancel")
def cancel_analysis(request: Request, analysis: Editable, db: Db) -> AnalysisOut:
    jobs.cancel(db, analysis)
    return AnalysisOut.of(request, analysis)


@router.post("/{analysis_id}/retry", status_code=202)
def retry_analysis(request: Request, analysis: Editable, db: Db, service: Services) -> AnalysisOut:
    """Queue a failed or cancelled analysis again, unchanged."""
    jobs.retry(db, service.broker, analysis)
    return AnalysisOut.of(request, analysis)


@router.post("/{analysis_id}/retry-direct", status_code=202)
def retry_analysis_directly(request: Request, analysis: Editable, db: Db, service: Services) -> AnalysisOut:
    """Queue a failed or cancelled analysis again with the direct sampler, and so without the null model."""
    analyses.retry_directly(db, service.broker, analysis)
    return AnalysisOut.of(request, analysis)


@router.post("/{analysis_id}/sensitivity", status_code=202)
def check_sensitivity(
    request: Request, viewer: Viewer, user: Member, db: Db, service: Services
) -> AnalysisOut:
    """Queue the same analysis as a new one that also checks whether its verdicts hold under other choices."""
    if viewer.share:
        raise Forbidden("A link cannot start an analysis.")
    return AnalysisOut.of(request, analyses.with_sensitivity(db, service.broker, user, viewer.analysis))


@router.put("/{analysis_id}/participant-table")
def put_participant_table(
    analysis: Editable,
    db: Db,
    service: Services,
    participant_table: Annotated[UploadFile, TABLE],
    answers: Answers,
) -> TableOut:
    """Redo the group analyses with this table, in place of any earlier one. Nobody is refitted."""
    result = service.results.result(db, analysis)
    table = analyses.set_participant_table(
        db, analysis, result, table_from(table_of(participant_table), answers)
    )
    service.results.forget(analysis.id)
    assert table
    notes = table.notes(result.dataset.subjects)
    return TableOut(factors=list(table.factors), covariates=list(table.covariates), notes=notes)


@router.delete("/{analysis_id}/participant-table", status_code=204)
def delete_participant_table(analysis: Editable, db: Db, service: Services) -> None:
    analyses.set_participant_table(db, analysis, service.results.result(db, analysis), None)
    service.results.forget(analysis.id)


def _available(viewer: Viewing, early: bool) -> dict[str, files.File]:
    # A script must never mistake the classical result for the final one.
    if viewer.analysis.state != "succeeded" and not early:
        raise Conflict(f"This analysis has no final result: its state is {viewer.analysis.state}.")
    return files.available(viewer.result)


def _made(viewer: Viewing, name: str, levels: Significance, names: bool) -> bytes:
    title = viewer.analysis.name if names else analyses.harmless_name(viewer.db, viewer.analysis)
    result = levels.applied(
        viewer.redacted("all" if names else "none" if name == files.REPORT else "analysed")
    )
    return files.available(result, title)[name].make(result)


@router.get("/{analysis_id}/files")
def list_files(request: Request, viewer: Viewer, window: Paging, early: bool = False) -> Paged[FileOut]:
    folder = absolute(request, f"/api/v1/analyses/{viewer.analysis.id}/files")
    listed = (
        FileOut(name=name, media_type=file.media_type, description=file.description, url=f"{folder}/{name}")
        for name, file in _available(viewer, early).items()
        if viewer.can_see_trials or name not in files.TRIAL_LEVEL
    )
    return Paged[FileOut].of(listed, window)


@router.get("/{analysis_id}/files/{name}", response_class=Response, responses={200: {"content": {"*/*": {}}}})
def get_file(viewer: Viewer, name: str, levels: Levels, early: bool = False, names: bool = False) -> Response:
    """A file that `sftlab analyze` writes. With `early`, that of the classical result, as Stan runs.

    Files are made to be passed on, so they give what stays in the lab only with `names`. The
    bundle keeps the analysis's own levels.
    """
    available = _available(viewer, early)
    if name not in available:
        raise NotFound(f"This analysis has no such file. It has {', '.join(available)}.")
    if name in files.TRIAL_LEVEL:
        viewer.require_trials()
    if names:
        viewer.require_names()
    if name == files.BUNDLE and names:
        data = analyses.whole_bundle(viewer.db, viewer.analysis)
    else:
        levels = Significance() if name == files.BUNDLE else levels
        key = ("file", name, names, viewer.analysis.name, levels.model_dump_json())
        data = viewer.cached(key, lambda: _made(viewer, name, levels, names))
    saved_as = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(data, media_type=available[name].media_type, headers=saved_as)
