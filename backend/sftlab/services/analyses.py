"""Making an analysis: from checked trials, or from a bundle that already holds its result."""

import re
from typing import Any

from sqlalchemy import update
from sqlalchemy.orm import Session

from sftlab.analysis.options import Options, require_room, with_direct_sampler
from sftlab.analysis.pipeline import with_table
from sftlab.analysis.result import Result
from sftlab.data.dataset import Dataset
from sftlab.data.people import ParticipantTable
from sftlab.data.table.file import Table
from sftlab.report.exports import bundle, redaction
from sftlab.services import jobs, results
from sftlab.services.broker import Broker
from sftlab.services.refusals import Conflict, NotFound
from sftlab.store import blobs
from sftlab.store.database import erase_deleted
from sftlab.store.models import AnalysisJob, User, now

_FILE_ENDING = re.compile(r"\w\.[A-Za-z][A-Za-z0-9]{1,6}\b")
_LONGEST_NAME = 200


def _row(user: User, dataset: Dataset, options: Options, **more: Any) -> AnalysisJob:
    size = {"participants": int(dataset.trials["subject"].nunique()), "trials": len(dataset.trials)}
    return AnalysisJob(owner=user, request=options.model_dump(mode="json"), **size, **more)


def submit(
    db: Session,
    broker: Broker,
    user: User,
    dataset: Dataset,
    options: Options,
    *,
    name: str,
    notes: str = "",
    idempotency: jobs.Idempotency | None = None,
) -> AnalysisJob:
    """Queue an analysis, committing with it whatever else the session has pending."""
    require_room(dataset, options)
    contents = {blobs.INPUT: dataset.dumps()}
    analysis = jobs.add(db, _row(user, dataset, options, name=name, notes=notes), contents, idempotency)
    broker.wake_workers()
    return analysis


def retry_directly(db: Session, broker: Broker, analysis: AnalysisJob) -> None:
    """Queue a failed or cancelled analysis again with the direct sampler, which its options then name."""
    options = Options.model_validate(analysis.request)
    if not (direct := with_direct_sampler(options)):
        raise Conflict(f"The direct sampler cannot fit this analysis, whose model is {options.model}.")
    jobs.retry(db, broker, analysis, request=direct.model_dump(mode="json"))


def with_sensitivity(db: Session, broker: Broker, user: User, analysis: AnalysisJob) -> AnalysisJob:
    """A new analysis of the same trials and options, so that the first and its links do not change."""
    options = Options.model_validate(analysis.request | {"sensitivity": True})
    name = f"{analysis.name.removesuffix(' (checked)')[: _LONGEST_NAME - 10]} (checked)"
    return submit(db, broker, user, dataset(db, analysis), options, name=name)


def import_bundle(
    db: Session,
    user: User,
    data: bytes,
    *,
    name: str = "",
    file_name: str = "bundle",
    idempotency: jobs.Idempotency | None = None,
) -> AnalysisJob:
    """Store a result made elsewhere, byte for byte and with no refit. Without a `name` it keeps its own."""
    result = bundle.loads(data)
    name = (name or bundle.title_of(data) or name_for([file_name]))[:_LONGEST_NAME]
    done = {"state": "succeeded", "progress": 1.0, "finished": now()}
    analysis = _row(user, result.dataset, result.options, name=name, **done)
    return jobs.add(db, analysis, {blobs.INPUT: result.dataset.dumps(), blobs.RESULT: data}, idempotency)


def dataset(db: Session, analysis: AnalysisJob) -> Dataset:
    """The trials that were submitted, whatever became of the job."""
    if data := blobs.get(db, analysis.id, blobs.INPUT):
        return Dataset.loads(data)
    raise NotFound("This analysis has been deleted.")


def set_participant_table(
    db: Session, analysis: AnalysisJob, result: Result, table: Table | None
) -> ParticipantTable | None:
    """Replace the stored `result` by the same fit with this table. A rerun then has the table too."""
    if analysis.state != "succeeded":
        raise Conflict(
            f"A participant table can be added once the analysis has finished. It is {analysis.state}."
        )
    result = with_table(result, table)
    read = result.dataset.participant_table
    contents = {
        blobs.RESULT: bundle.dumps(result),
        blobs.INPUT: dataset(db, analysis).with_table(read).dumps(),
    }
    raised = update(AnalysisJob).filter_by(id=analysis.id).values(revision=AnalysisJob.revision + 1)
    if not db.scalar(raised.returning(AnalysisJob.id)):
        raise NotFound("This analysis has been deleted.")
    for name, data in contents.items():
        blobs.put(db, analysis.id, name, data)
    db.commit()
    erase_deleted(db)
    return read


def name_for(files: list[str]) -> str:
    """What an analysis is called until its maker says otherwise."""
    first = "".join(filter(str.isprintable, files[0]))
    return first if len(files) == 1 else f"{first} and {len(files) - 1} more"


def harmless_name(db: Session, analysis: AnalysisJob) -> str:
    """Its name, or none if that gives away a file's, as the default does, or an excluded participant's."""
    # The ending gives away a zip or a bundle, whose own name the dataset does not keep.
    if _FILE_ENDING.search(analysis.name) or redaction.gives_away(analysis.name, dataset(db, analysis)):
        return ""
    return analysis.name


def name_outside_lab(db: Session, analysis: AnalysisJob) -> str:
    return harmless_name(db, analysis) or "Shared analysis"


def whole_bundle(db: Session, analysis: AnalysisJob) -> bytes:
    """The stored bundle under the analysis's name. One that is still called after its zip is unchanged."""
    data = results.stored_bundle(db, analysis)
    return data if analysis.name.lower().endswith(".zip") else bundle.retitled(data, analysis.name)
