"""One attempt at one job: watch its process, keep its lease, and record how it ended."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from sqlalchemy.exc import OperationalError, SQLAlchemyError
from sqlalchemy.orm import Session

from sftlab.errors import SftlabError
from sftlab.models.stan.toolchain import FIRST_USE
from sftlab.services import queue
from sftlab.services.queue import Claim
from sftlab.settings import Settings
from sftlab.store import blobs
from sftlab.store.database import Sessions, first_line
from sftlab.store.models import Job, PlanJob
from sftlab.store.space import DISK_FULL, is_disk_full
from sftlab.worker.child import Child

BEAT_SECONDS = 0.3

log = logging.getLogger(__name__)


def _task(db: Session, claim: Claim) -> tuple[str, dict[str, Any], bytes | None]:
    """The function of `tasks` to run, with its request and its stored input."""
    job = db.get(Job, claim.job_id)
    if job is None:
        raise SftlabError("It was deleted.")
    if not isinstance(job, PlanJob):
        return job.kind, job.request, blobs.get(db, job.id, blobs.INPUT)
    pilot = blobs.get(db, job.pilot_id, blobs.RESULT) if job.pilot_id else None
    if job.pilot_id and not pilot:
        raise SftlabError("The pilot analysis has been deleted.")
    return job.kind, {"request": job.request, "pilot_name": job.pilot_name or ""}, pilot


class Attempt:
    def __init__(
        self, settings: Settings, sessions: Sessions, claim: Claim, stopping: threading.Event
    ) -> None:
        self._settings, self._sessions, self._claim, self._stopping = settings, sessions, claim, stopping
        self.waits_for_compiler = False

    def _persist(self, step: Callable[..., Any], *arguments: Any) -> Any:
        """Do a step on the job's row, waiting out a restart of the database."""
        while True:
            try:
                with self._sessions() as db:
                    return step(db, self._claim, *arguments)
            except OperationalError as error:
                if is_disk_full(error) and step is not queue.fail:
                    raise
                log.warning("Job %s is waiting for the database: %s", self._claim.job_id, first_line(error))
                if self._stopping.wait(1):
                    raise

    def _try(self, step: Callable[..., Any], *arguments: Any) -> Any:
        """Do a step that the fit can do without. None if the database did not take it."""
        try:
            with self._sessions() as db:
                return step(db, self._claim, *arguments)
        except SQLAlchemyError as error:
            log.debug("Job %s: %s", self._claim.job_id, first_line(error))
            return None

    def _watch(self, child: Child) -> tuple[str, Any]:
        """Relay the child's messages until the attempt ends, and say how it did."""
        limit = self._settings.job_seconds
        deadline, next_beat, progress = time.monotonic() + limit, 0.0, ("Starting", 0.0)
        while not self._stopping.is_set():
            kind, value = child.receive(max(0, next_beat - time.monotonic()))
            if kind in ("result", "error", "lost"):
                return kind, value
            if kind == "progress":
                progress = value
                self.waits_for_compiler = progress[0].endswith(FIRST_USE)
            elif kind == "early":
                self._try(queue.store_early, value)
            elif kind == "provisional":
                self._try(queue.store_provisional, value)
            if time.monotonic() > deadline:
                return "error", f"It ran past this server's time limit of {limit:g} s (SFTLAB_JOB_SECONDS)."
            if time.monotonic() >= next_beat:
                if self._try(queue.heartbeat, *progress, self._settings.lease_seconds) is False:
                    return "withdrawn", None
                next_beat = time.monotonic() + BEAT_SECONDS
        return "stopped", None

    def _run(self, cores: int) -> str:
        with Child(*self._persist(_task), cores) as child:
            ending, value = self._watch(child)
        if ending == "error":
            raise SftlabError(value)
        if ending == "result" and self._persist(queue.succeed, value):
            return "succeeded"
        if ending == "lost":
            self._persist(lambda db, claim: queue.lose(db, claim.holds))
            return "lost its process"
        if ending == "stopped":
            self._persist(queue.release)
            return "was handed back"
        return "was cancelled or taken over"

    def run(self, cores: int) -> None:
        job_id, started = self._claim.job_id, time.monotonic()
        log.info("Job %s started (attempt %d, cores %d)", job_id, self._claim.attempt, cores)
        try:
            ending = self._run(cores)
        except Exception as error:
            # Anything else is left to the lease, which has the job tried again.
            if not (is_disk_full(error) or isinstance(error, SftlabError)):
                raise
            reason = DISK_FULL if is_disk_full(error) else str(error)
            self._persist(queue.fail, reason)
            ending = f"failed ({reason!r})"
        log.info("Job %s %s after %.1f s", job_id, ending, time.monotonic() - started)
