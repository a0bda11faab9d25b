"""Importing step by step: upload, map and check, then confirm. Also reruns, which need no upload."""

import json
from datetime import datetime
from typing import Annotated, Any, Self

from fastapi import APIRouter, Depends, Query, Request, Response, UploadFile
from pydantic import BaseModel, Field, field_validator

from sftlab.analysis.options import Options
from sftlab.data.declarations import TableAnswers
from sftlab.data.design import Design
from sftlab.data.load import table_from
from sftlab.data.mapping.standard import is_standard
from sftlab.data.rows import Rows
from sftlab.data.table.file import TableFile
from sftlab.data.wizard.preview import Mapped, Preview, mapped, preview
from sftlab.data.wizard.review import Review, review
from sftlab.report.figures.curves import cell_style
from sftlab.services import analyses, drafts, jobs
from sftlab.services.entries import Fault, sift
from sftlab.store.models import AnalysisJob, Draft
from sftlab.web.access import Db, Member, Services, view_as_member
from sftlab.web.schemas import AnalysisOut, IdempotencyKey, Input, Label, Paged, Paging
from sftlab.web.templating import absolute
from sftlab.web.uploads import TABLE, Answers, DesignPart, Files, content, table_of, uploads_of

router = APIRouter(tags=["importing"])

Group = Annotated[int, Query(ge=0, description="Which of the check's `groups` to give in detail.")]

_ENTRIES_BYTES = 10**6


def _own_draft(draft_id: str, user: Member, db: Db) -> Draft:
    return drafts.find(db, user, draft_id)


OwnDraft = Annotated[Draft, Depends(_own_draft)]


class Changes(Input):
    """What is left out stays as it is. A design or options that are given replace the old ones whole."""

    name: Label | None = None
    design: Design | None = None
    options: Options | None = None


class Confirmation(Changes):
    revision: int | None = Field(None, description="Refuse with 409 if the draft has another revision.")


class DraftChanges(Confirmation):
    guess: bool = Field(False, description="Guess the mapping afresh, as after a change of layout.")


class Save(Input):
    revision: int = Field(description="The one that was edited. If the draft has another, the answer is 409.")
    save: Label = Field(description="A name for this request, to look for in `saves` if no answer comes.")
    entries: dict[str, Any] = Field(description="The draft's `entries`, with changes.")

    @field_validator("entries")
    @classmethod
    def _storable(cls, entries: dict[str, Any]) -> dict[str, Any]:
        """Refused entries are stored and sent back too, so they must at least be sound JSON."""
        try:
            size = len(json.dumps(entries, allow_nan=False, ensure_ascii=False).encode())
        except ValueError:
            raise ValueError("it holds a number or a character that cannot be stored") from None
        if size > _ENTRIES_BYTES:
            raise ValueError("it is too long")
        return entries


class DraftSummary(BaseModel):
    id: str
    name: str
    url: str = Field(description="Its page.")
    expires: datetime = Field(description="When its files are deleted, unless it is changed before then.")


class DraftOut(DraftSummary):
    rerun_of: str | None = Field(description="The analysis whose rows it has, in place of files.")
    design: Design
    options: Options
    revision: int = Field(description="Raised by every change.")
    saves: list[str] = Field(description="The names of the latest saves of `entries`.")
    entries: dict[str, Any] = Field(
        description="The `name`, `design` and `options` as the import page shows them, usable or not."
    )
    faults: list[Fault] = Field(description="The entries that must be settled before it can be confirmed.")
    preview: Preview
    mapped: Mapped
    check: Review
    participant_table: dict[str, str] | None = Field(
        description="Whether each column is a factor or a covariate."
    )
    table_answers: TableAnswers | None = Field(description="Given if the table is a file of this draft.")
    standard: bool = Field(description="Whether the files have the six-column layout.")
    styles: dict[str, tuple[str, str]] = Field(
        description="Each cell's colour and dash, in order of display."
    )

    @classmethod
    def of(cls, request: Request, draft: Draft, rows: Rows, group: int = 0) -> Self:
        design = drafts.design_of(draft)
        table = drafts.table_of(draft)
        check = review(rows, design, group, table)
        cells = {each.cell: each.levels for summary in check.groups for each in summary.cells}
        ordered = sorted(cells, key=lambda cell: (min(*cells[cell], 1), cells[cell]), reverse=True)
        return cls(
            **_summary(request, draft).model_dump(),
            rerun_of=draft.state["source"],
            design=design,
            options=drafts.options_of(draft),
            revision=drafts.revision_of(draft),
            saves=drafts.saves_of(draft),
            entries=drafts.entries_of(draft),
            faults=drafts.faults_of(draft),
            preview=preview(rows),
            mapped=mapped(rows, design),
            check=check,
            participant_table=table and check.columns,
            table_answers=table.answers if isinstance(table, TableFile) else None,
            standard=is_standard(rows.names),
            styles={cell: cell_style(cell) for cell in ordered},
        )


def _summary(request: Request, draft: Draft) -> DraftSummary:
    url = absolute(request, f"/import/{draft.id}")
    return DraftSummary(id=draft.id, name=draft.name, url=url, expires=draft.expires)


@router.post("/drafts", status_code=201)
def create_draft(
    request: Request, user: Member, db: Db, service: Services, files: Files, design: DesignPart = None
) -> DraftOut:
    """Upload files. With no design, the mapping is guessed; nothing is analysed until it is confirmed."""
    given = Design.load(text) if (text := content(design)) else None
    return DraftOut.of(request, *drafts.create(db, service.settings, user, uploads_of(files), given))


@router.get("/drafts")
def list_drafts(request: Request, user: Member, db: Db, window: Paging) -> Paged[DraftSummary]:
    return Paged[DraftSummary].of((_summary(request, draft) for draft in drafts.unfinished(db, user)), window)


@router.get("/drafts/{draft_id}")
def get_draft(request: Request, draft: OwnDraft, db: Db, group: Group = 0) -> DraftOut:
    return DraftOut.of(request, draft, drafts.rows_of(db, draft), group)


@router.patch("/drafts/{draft_id}")
def change_draft(
    request: Request, draft: OwnDraft, body: DraftChanges, db: Db, service: Services, group: Group = 0
) -> DraftOut:
    """Save changes and check again. Problems with the data are in `check`, and do not stop the saving."""
    rows = drafts.change(db, service.settings, draft, drafts.Edit(**dict(body)))
    return DraftOut.of(request, draft, rows, group)


@router.put("/drafts/{draft_id}/entries")
def save_draft_entries(
    request: Request, draft: OwnDraft, body: Save, db: Db, service: Services, group: Group = 0
) -> DraftOut:
    """Save as the import page does. What cannot be used is kept, and listed in `faults`."""
    usable, held = sift(Changes, body.entries)
    edit = drafts.Edit(**dict(usable), revision=body.revision, save=body.save, held=held)
    return DraftOut.of(request, draft, drafts.change(db, service.settings, draft, edit), group)


@router.post("/drafts/{draft_id}/files")
def add_draft_files(request: Request, draft: OwnDraft, db: Db, service: Services, files: Files) -> DraftOut:
    edit = drafts.Edit(uploads=uploads_of(files))
    return DraftOut.of(request, draft, drafts.change(db, service.settings, draft, edit))


@router.put("/drafts/{draft_id}/participant-table")
def put_draft_table(
    request: Request,
    draft: OwnDraft,
    db: Db,
    service: Services,
    participant_table: Annotated[UploadFile, TABLE],
    answers: Answers,
) -> DraftOut:
    """The table's mistakes and questions are among the check's problems."""
    edit = drafts.Edit(table=table_from(table_of(participant_table), answers))
    return DraftOut.of(request, draft, drafts.change(db, service.settings, draft, edit))


@router.patch("/drafts/{draft_id}/participant-table")
def answer_draft_table(
    request: Request, draft: OwnDraft, db: Db, service: Services, body: TableAnswers
) -> DraftOut:
    """Answer the questions that the draft's table raises."""
    edit = drafts.Edit(table=drafts.answered(draft, body))
    return DraftOut.of(request, draft, drafts.change(db, service.settings, draft, edit))


@router.delete("/drafts/{draft_id}/participant-table")
def delete_draft_table(request: Request, draft: OwnDraft, db: Db, service: Services) -> DraftOut:
    return DraftOut.of(request, draft, drafts.change(db, service.settings, draft, drafts.Edit(table=False)))


@router.get("/drafts/{draft_id}/design.json", response_model=Design)
def download_draft_design(draft: OwnDraft) -> Response:
    """The design file, for `sftlab analyze --design`."""
    drafts.require_settled(draft, "design")
    text = drafts.design_of(draft).dumps()
    disposition = {"Content-Disposition": 'attachment; filename="design.json"'}
    return Response(text, media_type="application/json", headers=disposition)


@router.delete("/drafts/{draft_id}", status_code=204)
def discard_draft(draft: OwnDraft, db: Db) -> None:
    drafts.discard(db, draft)


@router.post("/drafts/{draft_id}/confirm", status_code=202)
def confirm_draft(
    request: Request,
    draft: OwnDraft,
    user: Member,
    db: Db,
    service: Services,
    body: Confirmation | None = None,
) -> AnalysisOut:
    """Queue the analysis, and delete the draft with its raw files. A refusal keeps it, with the changes."""
    rows = drafts.change(db, service.settings, draft, drafts.Edit(**dict(body or Confirmation())))
    return AnalysisOut.of(request, drafts.confirm(db, service.broker, user, draft, rows))


@router.post("/analyses/{analysis_id}/draft", status_code=201)
def reopen_analysis(
    request: Request,
    analysis_id: str,
    user: Member,
    db: Db,
    service: Services,
    reuse: Annotated[bool, Query(description="Answer with your unfinished draft of it, if any.")] = False,
) -> DraftOut:
    """Start a draft from the rows and settings of an analysis, which stays as it is."""
    analysis = view_as_member(service, db, user, analysis_id).analysis
    return DraftOut.of(request, *drafts.reopen(db, service.settings, user, analysis, reuse=reuse))


@router.post("/analyses/{analysis_id}/rerun", status_code=202)
def rerun_analysis(
    request: Request,
    analysis_id: str,
    user: Member,
    db: Db,
    service: Services,
    body: Changes | None = None,
    idempotency_key: IdempotencyKey = None,
) -> AnalysisOut:
    """Queue a new analysis of the same rows. A new design can use only the columns that the old one did."""
    before, body = view_as_member(service, db, user, analysis_id).analysis, body or Changes()
    idempotency = jobs.Idempotency.of(idempotency_key, ["rerun", analysis_id, body.model_dump_json()])
    analysis = jobs.repeated(db, AnalysisJob, user, idempotency)
    if analysis is None:
        dataset = analyses.dataset(db, before)
        dataset = drafts.reread(dataset, body.design) if body.design else dataset
        options = body.options or Options.model_validate(before.request)
        name = body.name or drafts.rerun_name(before)
        analysis = analyses.submit(
            db, service.broker, user, dataset, options, name=name, idempotency=idempotency
        )
    return AnalysisOut.of(request, analysis)
