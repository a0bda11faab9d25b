"""Imports that are not yet confirmed. A draft keeps the raw files, and an analysis never does."""

from collections.abc import Sequence
from datetime import timedelta

import pandas as pd
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from sftlab.analysis.options import Options
from sftlab.data.dataset import Dataset
from sftlab.data.design import Design, Layout
from sftlab.data.load import read
from sftlab.data.mapping.standard import complete
from sftlab.data.readers.gather import Upload, gather
from sftlab.data.rows import Rows
from sftlab.data.wizard.guess import guess
from sftlab.errors import InputError
from sftlab.services import analyses, jobs
from sftlab.services.broker import Broker
from sftlab.services.refusals import Conflict, NotFound
from sftlab.settings import Settings
from sftlab.store.database import erase_deleted
from sftlab.store.models import AnalysisJob, Draft, DraftFile, User, now

_ROWS = -1
"""The position of the files' parsed rows, which spare each change of mapping from reading them again."""

_GONE = "This import has been confirmed, discarded or has expired. Upload the files again."


def design_of(draft: Draft) -> Design:
    return Design.load(draft.state["design"])


def options_of(draft: Draft) -> Options:
    return Options.model_validate(draft.state["options"])


def rows_of(db: Session, draft: Draft) -> Rows:
    if data := db.scalar(select(DraftFile.data).filter_by(draft_id=draft.id, position=_ROWS)):
        return Rows.loads(data)
    raise NotFound(_GONE)


def find(db: Session, user: User, draft_id: str) -> Draft:
    if draft := db.scalar(
        select(Draft).filter_by(id=draft_id, owner_id=user.id).where(Draft.expires > now())
    ):
        return draft
    raise NotFound(_GONE)


def unfinished(db: Session, user: User) -> Sequence[Draft]:
    query = select(Draft).filter_by(owner_id=user.id).where(Draft.expires > now())
    return db.scalars(query.order_by(Draft.created.desc())).all()


def create(
    db: Session, settings: Settings, user: User, uploads: list[Upload], design: Design | None
) -> tuple[Draft, Rows]:
    """Refuses only input past a limit, or with no table at all. Other problems are for the check to show."""
    rows = gather(uploads, design.layout if design else Layout())
    if not rows.parts:
        raise InputError(rows.unread or "There are no files to read.")
    name = analyses.name_for([upload.name for upload in uploads])
    draft = _add(db, settings, user, name, rows, design or guess(rows, Layout()), Options())
    _store(db, draft, uploads, 0)
    db.commit()
    return draft, rows


def reopen(db: Session, settings: Settings, user: User, analysis: AnalysisJob) -> tuple[Draft, Rows]:
    """A draft with an analysis's rows and settings."""
    rows, design = _starting_point(analyses.dataset(db, analysis))
    options = Options.model_validate(analysis.request)
    draft = _add(db, settings, user, rerun_name(analysis), rows, design, options, source=analysis.id)
    db.commit()
    return draft, rows


def rerun_name(analysis: AnalysisJob) -> str:
    return f"{analysis.name.removesuffix(' (rerun)')[: jobs.MAX_NAME - 8]} (rerun)"


def reread(dataset: Dataset, design: Design) -> Dataset:
    """The rows that an analysis kept, under another design."""
    rows, before = _starting_point(dataset)
    _require_same_layout(before, design)
    return read(rows, design=design)


def _starting_point(dataset: Dataset) -> tuple[Rows, Design]:
    if dataset.rows is not None:
        return dataset.rows, dataset.design
    # A bundle holds only the trials that were used, and the slow ones as censored.
    rows = gather([pd.concat([dataset.trials, dataset.slow])], Layout())
    rows.notes.append("These are the trials of a bundle. Those that its maker removed are not counted here.")
    return rows, complete(Design(unit=dataset.unit, rules=dataset.rules, tasks=dataset.tasks), rows)[0]


def _require_same_layout(before: Design, after: Design) -> None:
    if after.layout != before.layout:
        raise Conflict("The original files were not kept, so the layout cannot change. Upload them again.")


def _add(
    db: Session,
    settings: Settings,
    user: User,
    name: str,
    rows: Rows,
    design: Design,
    options: Options,
    source: str | None = None,
) -> Draft:
    draft = Draft(owner_id=user.id, name=name[: jobs.MAX_NAME], state={"source": source})
    _remember(draft, settings, rows, design, options)
    db.add(draft)
    db.flush()
    db.add(DraftFile(draft_id=draft.id, position=_ROWS, name="", data=rows.dumps()))
    return draft


def _remember(draft: Draft, settings: Settings, rows: Rows, design: Design, options: Options) -> None:
    design = complete(design, rows)[0] if rows.parts else design
    draft.state = draft.state | {"design": design.document(), "options": options.model_dump(mode="json")}
    draft.expires = now() + timedelta(hours=settings.draft_hours)


def _store(db: Session, draft: Draft, uploads: list[Upload], first: int) -> None:
    for position, upload in enumerate(uploads, first):
        db.add(DraftFile(draft_id=draft.id, position=position, name=upload.name, data=upload.data))


def change(
    db: Session,
    settings: Settings,
    draft: Draft,
    *,
    design: Design | None = None,
    options: Options | None = None,
    name: str | None = None,
    uploads: Sequence[Upload] = (),
    guess_again: bool = False,
) -> Rows:
    """Save what the user has entered, whether or not it can be analysed yet."""
    before = design_of(draft)
    design = design or before
    if draft.state["source"]:
        _require_same_layout(before, design)
        if uploads:
            raise Conflict("Files cannot be added to a rerun. Upload them all as a new analysis.")
    if uploads or design.layout != before.layout:
        query = (
            select(DraftFile.name, DraftFile.data).filter_by(draft_id=draft.id).where(DraftFile.position >= 0)
        )
        stored = [Upload(*file) for file in db.execute(query.order_by(DraftFile.position))]
        rows = gather([*stored, *uploads], design.layout)
        _store(db, draft, list(uploads), len(stored))
        db.merge(DraftFile(draft_id=draft.id, position=_ROWS, name="", data=rows.dumps()))
    else:
        rows = rows_of(db, draft)
    if guess_again:
        kept = {name: getattr(design, name) for name in ("unit", "rules", "tasks", "cleaning")}
        design = guess(rows, design.layout).model_copy(update=kept)
    _remember(draft, settings, rows, design, options or options_of(draft))
    draft.name = name or draft.name
    db.commit()
    return rows


def confirm(db: Session, broker: Broker, user: User, draft: Draft, rows: Rows) -> AnalysisJob:
    """Queue the analysis and delete the raw files, in one transaction."""
    dataset = read(rows, design=design_of(draft))
    _delete(db, draft)
    analysis = analyses.submit(db, broker, user, dataset, options_of(draft), name=draft.name)
    erase_deleted(db)
    return analysis


def discard(db: Session, draft: Draft) -> None:
    _delete(db, draft)
    db.commit()
    erase_deleted(db)


def _delete(db: Session, draft: Draft) -> None:
    # Of two confirmations at once, only the one that deletes the row goes on.
    if not db.scalar(delete(Draft).filter_by(id=draft.id).returning(Draft.id)):
        raise NotFound(_GONE)
