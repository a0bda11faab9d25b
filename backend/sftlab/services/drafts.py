"""Imports that are not yet confirmed. A draft keeps the raw files, and an analysis never does."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

import pandas as pd
from pydantic import TypeAdapter
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from sftlab.analysis.options import Options
from sftlab.data.dataset import Dataset
from sftlab.data.declarations import TableAnswers
from sftlab.data.design import Design, Layout
from sftlab.data.load import read, table_among
from sftlab.data.mapping.standard import complete
from sftlab.data.readers.gather import Upload, gather
from sftlab.data.rows import Rows
from sftlab.data.shapes import recognised
from sftlab.data.table.file import Table, TableFile
from sftlab.data.wizard import remap
from sftlab.data.wizard.guess import guess
from sftlab.data.wizard.namesakes import sparing_added, told_apart
from sftlab.errors import InputError, Problem
from sftlab.services import analyses, jobs
from sftlab.services.broker import Broker
from sftlab.services.entries import Fault, Held, restore, sift_patterns
from sftlab.services.locks import lock
from sftlab.services.refusals import Conflict, NotFound
from sftlab.settings import Settings
from sftlab.store.database import erase_deleted
from sftlab.store.models import AnalysisJob, Draft, DraftFile, User, now

_ROWS = -1
"""The position of the files' parsed rows, which spare each change of mapping from reading them again."""

_GONE = "This import has been confirmed, discarded or has expired. Upload the files again."

_TABLE: TypeAdapter[Table | None] = TypeAdapter(Table | None)

_SAVES = 50
"""How many saves' names are kept, from which a page that got no answer learns whether its save arrived."""


@dataclass(frozen=True)
class Edit:
    """What is None stays as it is, and a `table` of False removes the participant table.

    The import page also gives the `revision` that it shows, a name for this `save`, and the entries that are
    `held` back. Its mapping follows the columns unasked, while a program's is guessed only on request.
    """

    design: Design | None = None
    options: Options | None = None
    name: str | None = None
    uploads: Sequence[Upload] = ()
    guess: bool = False
    revision: int | None = None
    save: str | None = None
    held: list[Held] | None = None
    table: Table | Literal[False] | None = None


def design_of(draft: Draft) -> Design:
    return Design.load(draft.state["design"])


def options_of(draft: Draft) -> Options:
    return Options.model_validate(draft.state["options"])


def table_of(draft: Draft) -> Table | None:
    return _TABLE.validate_python(draft.state.get("table"))


def answered(draft: Draft, answers: TableAnswers) -> TableFile:
    if not isinstance(table := table_of(draft), TableFile):
        raise Conflict("This import has no participant table's file. Upload one.")
    return table.model_copy(update={"answers": answers})


def revision_of(draft: Draft) -> int:
    return draft.state.get("revision", 0)


def saves_of(draft: Draft) -> list[str]:
    return draft.state.get("saves", [])


def held_in(draft: Draft) -> list[Held]:
    return [Held.model_validate(each) for each in draft.state.get("held", [])]


def entries_of(draft: Draft) -> dict[str, Any]:
    """All that the import page shows, usable or not."""
    design, options = (part.model_dump(mode="json") for part in (design_of(draft), options_of(draft)))
    return restore({"name": draft.name, "design": design, "options": options}, held_in(draft))


def faults_of(draft: Draft) -> list[Fault]:
    return [fault for each in reversed(held_in(draft)) for fault in each.faults]


def require_settled(draft: Draft, *within: str) -> None:
    """Without an entry that is held back, a design would not be the one that its maker sees."""
    if faults := [fault for fault in faults_of(draft) if fault.path[: len(within)] == within]:
        cause = "The entry {} on the import page is unfinished or refused."
        raise InputError(Problem(cause.format(".".join(map(str, f.path))), f.message) for f in faults)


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
    """Refuses only input past a limit, or with no table under any layout. The check shows other problems."""
    rows = told_apart(gather(uploads, layout := design.layout if design else Layout()))
    if not design and (shape := recognised(rows)):
        rows = told_apart(gather(uploads, layout := shape))
    if not rows.parts and not any((problem.setting or "").startswith("layout.") for problem in rows.unread):
        raise InputError(rows.unread or "There are no files to read.")
    name = analyses.name_for([upload.name for upload in uploads])
    draft = _add(db, settings, user, name, rows, design or guess(rows, layout), Options())
    _keep_table(draft, table_among(rows, design_of(draft)))
    _store(db, draft, uploads)
    db.commit()
    return draft, rows


def reopen(
    db: Session, settings: Settings, user: User, analysis: AnalysisJob, *, reuse: bool = False
) -> tuple[Draft, Rows]:
    """A draft with an analysis's rows and settings. With `reuse`, the one already begun, if there is one."""
    rows, design = _starting_point(dataset := analyses.dataset(db, analysis))
    if reuse:
        lock(db, User, user.id)
        if begun := next(
            (each for each in unfinished(db, user) if each.state["source"] == analysis.id), None
        ):
            db.commit()
            return begun, rows_of(db, begun)
    options = Options.model_validate(analysis.request)
    draft = _add(db, settings, user, rerun_name(analysis), rows, design, options, source=analysis.id)
    _keep_table(draft, dataset.participant_table)
    db.commit()
    return draft, rows


def rerun_name(analysis: AnalysisJob) -> str:
    return f"{analysis.name.removesuffix(' (rerun)')[: jobs.MAX_NAME - 8]} (rerun)"


def reread(dataset: Dataset, design: Design) -> Dataset:
    """The rows that an analysis kept, under another design."""
    rows, before = _starting_point(dataset)
    _require_same_layout(before, design)
    return read(rows, design=design, participant_table=_renamed(dataset.participant_table, before, design))


def _starting_point(dataset: Dataset) -> tuple[Rows, Design]:
    if dataset.rows is not None:
        return dataset.rows, dataset.design
    # A bundle holds only the trials that were used, and the slow ones as censored.
    rows = gather([pd.concat([dataset.trials, dataset.slow]).sort_values(["subject", "trial"])], Layout())
    rows.notes.append("These are the trials of a bundle. Those that its maker removed are not counted here.")
    kept = {name: getattr(dataset, name) for name in ("unit", "rules", "tasks", "factors")}
    kept |= dataset.design.model_dump(include={"share_singles", "previous", "channel_names", "level_names"})
    return rows, complete(Design(**kept), rows)[0]


def _renamed(table: Table | None, before: Design, after: Design) -> Table | None:
    """A row that has a name which the design gave goes back to the files' own, which any new name follows."""
    old, new = (each.participant.values if each.participant else {} for each in (before, after))
    back = {name: written for written, name in old.items() if new.get(written, written) != name}
    return table and table.with_names(back)


def _keep_table(draft: Draft, table: Table | None) -> None:
    draft.state = draft.state | {"table": table and table.model_dump()}


def _read_alike(one: Design, other: Design) -> bool:
    """Ragged rows are read and marked whatever is to become of them."""
    return one.layout.model_copy(update={"ragged_rows": other.layout.ragged_rows}) == other.layout


def _require_same_layout(before: Design, after: Design) -> None:
    if not _read_alike(before, after):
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


def _store(db: Session, draft: Draft, uploads: Sequence[Upload]) -> None:
    last = db.scalar(select(func.max(DraftFile.position)).filter_by(draft_id=draft.id))
    for position, upload in enumerate(uploads, 0 if last is None else last + 1):
        db.add(DraftFile(draft_id=draft.id, position=position, name=upload.name, data=upload.data))


def change(db: Session, settings: Settings, draft: Draft, edit: Edit) -> Rows:
    """Save what the user has entered, whether or not it can be analysed yet."""
    # Reading files is slow, so it is done with no lock, and again if another request got in first.
    while True:
        revision = revision_of(draft)
        if edit.revision not in (None, revision):
            raise Conflict("This import has been changed elsewhere since it was last read.")
        before = rows_of(db, draft)
        rows, design = _read_again(db, draft, before, edit)
        design, state = _settled(draft, design, before, rows, edit)
        if not lock(db, Draft, draft.id):
            raise NotFound(_GONE)
        db.refresh(draft)
        if revision_of(draft) == revision:
            break
        db.commit()
    if rows is not before:
        _store(db, draft, edit.uploads)
        db.merge(DraftFile(draft_id=draft.id, position=_ROWS, name="", data=rows.dumps()))
    saves = [*saves_of(draft), edit.save][-_SAVES:] if edit.save else saves_of(draft)
    draft.state = draft.state | state | {"revision": revision + 1, "saves": saves}
    table = table_of(draft) or (table_among(rows, design) if edit.uploads else None)
    _keep_table(
        draft, _renamed(table, design_of(draft), design) if edit.table is None else edit.table or None
    )
    _remember(draft, settings, rows, design, edit.options or options_of(draft))
    draft.name = edit.name or draft.name
    db.commit()
    return rows


def _read_again(db: Session, draft: Draft, before: Rows, edit: Edit) -> tuple[Rows, Design]:
    """The rows as they were, unless there are more files or another layout."""
    old = design_of(draft)
    design = edit.design or old
    if draft.state["source"]:
        _require_same_layout(old, design)
        if edit.uploads:
            raise Conflict("Files cannot be added to a rerun. Upload them all as a new analysis.")
    if not edit.uploads and _read_alike(old, design):
        return before, design
    query = select(DraftFile.name, DraftFile.data).filter_by(draft_id=draft.id).where(DraftFile.position >= 0)
    stored = [Upload(*file) for file in db.execute(query.order_by(DraftFile.position))]
    rows = gather([*stored, *edit.uploads], design.layout)
    return told_apart(rows), sparing_added(design, before, rows) if edit.uploads else design


def _settled(
    draft: Draft, design: Design, before: Rows, rows: Rows, edit: Edit
) -> tuple[Design, dict[str, Any]]:
    """The design with what has to be guessed, and what the draft's state keeps beside it."""
    shelf, from_page = draft.state.get("shelf", []), edit.held is not None
    if from_page:
        design, patterns = sift_patterns(design, rows)
        design, held = remap.with_levels(design, design_of(draft), rows), [*(edit.held or ()), *patterns]
    else:
        replaced = [part for part in ("design", "options", "name") if getattr(edit, part)]
        held = [each for each in held_in(draft) if each.path[0] not in replaced]
    entered = design
    if edit.guess:
        design = remap.guessed(design, rows)
    elif from_page or (edit.uploads and not before.parts):
        design, shelf = remap.followed(design, before, rows, shelf)
    if design is not entered:
        held = [each for each in held if each.path[:2] not in [("design", key) for key in remap.MAPPING]]
    return design, {"shelf": shelf, "held": [each.model_dump(mode="json") for each in held]}


def dataset_of(draft: Draft, rows: Rows) -> Dataset:
    """The trials that confirming it would analyse."""
    require_settled(draft)
    return read(rows, design=design_of(draft), participant_table=table_of(draft))


def keep_aside(db: Session, draft: Draft, **state: Any) -> None:
    """Store what is none of its maker's entries, and so leaves the revision as it is."""
    if not lock(db, Draft, draft.id):
        raise NotFound(_GONE)
    db.refresh(draft)
    draft.state = draft.state | state
    db.commit()


def confirm(db: Session, broker: Broker, user: User, draft: Draft, rows: Rows) -> AnalysisJob:
    """Queue the analysis and delete the raw files, in one transaction."""
    dataset = dataset_of(draft, rows)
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
