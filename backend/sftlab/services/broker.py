"""Telling workers through Celery that there is work.

The message names no job: each worker with a free slot claims whichever row is next in turn, which keeps the
queue fair and makes a lost or repeated message harmless.
"""

import logging
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from celery import Celery

TASK = "sftlab.work"
_QUEUE = "sftlab"

log = logging.getLogger(__name__)


def celery_app(url: str) -> Celery:
    from celery import Celery
    from kombu.common import Broadcast

    app = Celery("sftlab", broker=url, set_as_current=False)
    app.conf.update(
        task_queues=[Broadcast(_QUEUE, routing_key=_QUEUE)],
        task_default_queue=_QUEUE,
        task_ignore_result=True,
        accept_content=["json"],
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": 2},
        worker_enable_remote_control=False,
        # Moot, as messages are acknowledged on receipt, but Celery warns at length unless it is set.
        worker_cancel_long_running_tasks_on_connection_loss=True,
        # No limit: acknowledgements from threads are sent late, and would hold up the next message.
        worker_prefetch_multiplier=0,
    )
    return app


class Broker:
    """Sends from a thread of its own, so that a request never waits for Redis."""

    def __init__(self, url: str | None) -> None:
        self._url = url
        self._sender = ThreadPoolExecutor(1, "broker")

    @cached_property
    def _app(self) -> Celery:
        return celery_app(self._url or "")

    def _send(self) -> None:
        try:
            with self._app.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
                # Celery declares no broadcast exchange, and an undeclared one is taken to be direct.
                exchange = self._app.amqp.queues[_QUEUE].exchange
                self._app.send_task(TASK, connection=connection, declare=[exchange], retry=False)
        except Exception as error:
            log.warning("Redis cannot be reached (%s); workers will find the job in the database", error)

    def wake_workers(self) -> None:
        if self._url:
            self._sender.submit(self._send)

    def warm_up(self) -> None:
        if self._url:
            self._sender.submit(lambda: self._app.amqp)

    def close(self) -> None:
        self._sender.shutdown(cancel_futures=True)
