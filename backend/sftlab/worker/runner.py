"""A worker's slots and cores, its sign of life, and its Celery consumer."""

import logging
import socket
import threading
import time
import warnings
from contextlib import suppress

from celery import signals
from celery.exceptions import SecurityWarning
from sqlalchemy import delete
from sqlalchemy.exc import SQLAlchemyError

from sftlab import logs, scratch
from sftlab.errors import SftlabError
from sftlab.models.stan import toolchain
from sftlab.parallel import available_cores
from sftlab.services import queue
from sftlab.services.broker import TASK, celery_app
from sftlab.settings import Settings
from sftlab.store.database import Sessions, first_line, open_database
from sftlab.store.models import Worker, new_id
from sftlab.worker.attempt import BEAT_SECONDS, Attempt
from sftlab.worker.child import SCRATCH_PREFIX, Child, start_fork_server

_TICK_SECONDS = 1.0
_SETUP_RETRY_SECONDS = 300
_WAITING_FOR_EACH_SLOT = 3
"""So many jobs may wait for the compiler without a slot. Each still holds its memory."""

log = logging.getLogger(__name__)


class Runner:
    def __init__(self, settings: Settings, sessions: Sessions) -> None:
        self.cores = settings.cores or available_cores()
        self.slots = settings.jobs or max(2, self.cores // 2)
        self.stopping = threading.Event()
        self._settings, self._sessions = settings, sessions
        self._id = new_id()
        self._running: dict[queue.Claim, Attempt] = {}
        self._claiming = threading.Lock()
        self._status: str | None = None
        self._error: str | None = None

    def _busy(self) -> int:
        """How many slots are taken."""
        attempts = list(self._running.values())
        idle = sum(each.waits_for_compiler for each in attempts)
        return len(attempts) - min(idle, _WAITING_FOR_EACH_SLOT * self.slots)

    def _claim(self) -> tuple[queue.Claim, int] | None:
        """The next job and its cores: all of them if it is alone, and an equal share if not."""
        with self._claiming, self._sessions() as db:
            if self.stopping.is_set() or (busy := self._busy()) >= self.slots:
                return None
            others = busy + max(queue.waiting(db) - 1, 0)
            if claim := queue.claim(db, self._settings.lease_seconds):
                self._running[claim] = Attempt(self._settings, self._sessions, claim, self.stopping)
                return claim, max(1, self.cores // min(self.slots, others + 1))
            return None

    def work(self) -> None:
        """Run jobs in this thread for as long as there is one waiting and a slot for it."""
        try:
            while found := self._claim():
                claim, cores = found
                try:
                    self._running[claim].run(cores)
                finally:
                    del self._running[claim]
        except SQLAlchemyError as error:
            log.warning("The database is unavailable: %s", first_line(error))
        except Exception:
            log.exception("Unexpected failure")

    def _tick(self, *, sweep: bool) -> None:
        with self._sessions() as db:
            if sweep:
                queue.requeue_expired(db, [claim.job_id for claim in self._running.copy()])
            # A message is lost if Redis was down, and ignored if every slot was taken.
            for _ in range(min(queue.waiting(db), self.slots - self._busy())):
                threading.Thread(target=self.work).start()
            lease = queue.lease(self._settings.lease_seconds)
            state = {"cores": self.cores, "status": self._status, "error": self._error, "lease": lease}
            db.merge(Worker(id=self._id, host=socket.gethostname(), **state))
            db.commit()

    def keep_watch(self) -> None:
        """Until stopped: show a sign of life, and deal with what dead workers or Redis have dropped."""
        trouble, sweep_from = None, 0.0
        while not self.stopping.is_set():
            scratch.sweep(SCRATCH_PREFIX)
            try:
                self._tick(sweep=time.monotonic() > sweep_from)
                trouble = None
            except SQLAlchemyError as error:
                # Nobody can renew a lease while the database is down, so all are given time to.
                sweep_from = time.monotonic() + self._settings.lease_seconds
                if trouble != (trouble := first_line(error)):
                    log.warning("The database is unavailable: %s", trouble)
            self.stopping.wait(min(_TICK_SECONDS, self._settings.lease_seconds / 4))
        with suppress(SQLAlchemyError), self._sessions.begin() as db:
            db.execute(delete(Worker).filter_by(id=self._id))

    def _set_up_once(self) -> str | None:
        with Child("prepare") as child:
            while not self.stopping.is_set():
                kind, value = child.receive(BEAT_SECONDS)
                if kind == "progress":
                    self._status, self._error = value[0], None
                    log.info("%s", self._status)
                elif kind != "none":
                    return "The compiler was killed; is memory short?" if kind == "lost" else value
        return None

    def set_up_stan(self) -> None:
        """Install and compile while jobs are already taken: one that needs a model waits for it."""
        while not self.stopping.is_set() and not all(map(toolchain.is_compiled, toolchain.PROGRAMS)):
            self._status = f"Setting up Stan {toolchain.FIRST_USE}"
            self._error, self._status = self._set_up_once(), None
            if self._error:
                log.error("%s", self._error)
                self.stopping.wait(_SETUP_RETRY_SECONDS)
            elif not self.stopping.is_set():
                log.info("Stan is ready")


def run(settings: Settings) -> None:
    """Work until SIGTERM or Ctrl-C, then hand unfinished jobs back to the queue."""
    if not settings.broker_url:
        raise SftlabError(
            "A separate worker needs SFTLAB_BROKER_URL, and the server's SFTLAB_DATABASE_URL or data folder. "
            "On one machine, `sftlab serve` starts a worker by itself."
        )
    logs.configure("worker", settings.log_level)
    start_fork_server()
    runner = Runner(settings, open_database(settings))
    app = celery_app(settings.broker_url)

    @app.task(name=TASK)
    def work() -> None:
        log.debug("Woken through Redis")
        runner.work()

    # Its warning about running as root is meant for brokers that carry code, and names an option we lack.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    # A receiver here keeps Celery from replacing our log format.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_shutting_down.connect(lambda **_: runner.stopping.set(), weak=False)
    # One thread more than slots, so that a message never waits behind a fit.
    consumer = app.Worker(
        pool="threads",
        concurrency=runner.slots + 1,
        quiet=True,
        redirect_stdouts=False,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    )
    threads = [threading.Thread(target=target) for target in (runner.keep_watch, runner.set_up_stan)]
    try:
        for thread in threads:
            thread.start()
        log.info("Working with %d cores, on up to %d jobs at a time", runner.cores, runner.slots)
        consumer.start()
    finally:
        runner.stopping.set()
        for thread in threads:
            thread.join()
