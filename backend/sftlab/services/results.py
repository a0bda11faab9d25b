"""Stored results, kept in memory together with what has been computed from them."""

import threading
from collections.abc import Callable, Hashable
from typing import Any

from cachetools import LRUCache, cached
from sqlalchemy.orm import Session

from sftlab.analysis.result import Result
from sftlab.report.exports import bundle, redaction
from sftlab.services.refusals import Conflict
from sftlab.store import blobs
from sftlab.store.models import AnalysisJob

_Key = tuple[str, str, int, Hashable]

# What an entry is taken to weigh when it is neither a result nor text.
_NOMINAL_BYTES = 2**18


def _weight(value: object) -> int:
    if isinstance(value, Result):
        draws = value.posterior.draws.values() if value.posterior else ()
        # Trials are held twice: as a table and cell by cell.
        return 2 * int(value.dataset.trials.memory_usage().sum()) + sum(array.nbytes for array in draws)
    return len(value) + 1024 if isinstance(value, bytes | str) else _NOMINAL_BYTES


def _blob_name(analysis: AnalysisJob) -> str:
    return blobs.RESULT if analysis.state == "succeeded" else blobs.EARLY


def _key(analysis: AnalysisJob, name: Hashable) -> _Key:
    return analysis.id, _blob_name(analysis), analysis.revision, name


def stored_bundle(db: Session, analysis: AnalysisJob, unfinished: str = blobs.EARLY) -> bytes:
    """The result as stored: the final one, or else the classical one unless `unfinished` names another."""
    name = blobs.RESULT if analysis.state == "succeeded" else unfinished
    # The job may have finished, dropping its early result, since its row was read.
    data = blobs.get(db, analysis.id, name) or blobs.get(db, analysis.id, blobs.RESULT)
    db.commit()
    if data is None:
        raise Conflict(f"This analysis has no result: its state is {analysis.state}.")
    return data


class ResultCache:
    """Half the memory is for results and half for what is computed from them, so neither evicts the other.

    Redacted copies share their draws with the result, and so are counted apart from it.
    Requests for the same missing entry wait for one computation.
    """

    def __init__(self, megabytes: int) -> None:
        half = max(megabytes * 2**19, 2)
        # Any two entries fit, or a comparison of large results would reload them for every plot.
        self._caches: list[LRUCache[_Key, Any]] = [
            LRUCache(half, getsizeof=lambda value: min(_weight(value), half // 2)) for _ in range(3)
        ]
        self._condition = threading.Condition()
        self._result, self._part, self._redacted = (
            cached(cache, lambda key, _: key, condition=self._condition)(lambda _, compute: compute())
            for cache in self._caches
        )

    def result(self, db: Session, analysis: AnalysisJob) -> Result:
        return self._result(_key(analysis, None), lambda: bundle.loads(stored_bundle(db, analysis)))

    def provisional(self, db: Session, analysis: AnalysisJob) -> Result:
        """The direct sampler's result, until there is a final one. Nothing made from it may be downloaded."""
        if not (analysis.has_provisional_result or analysis.state == "succeeded"):
            raise Conflict(f"This analysis has no provisional result: its state is {analysis.state}.")
        return self._result(
            _key(analysis, None if analysis.state == "succeeded" else blobs.PROVISIONAL),
            lambda: bundle.loads(stored_bundle(db, analysis, blobs.PROVISIONAL)),
        )

    def redacted(self, db: Session, analysis: AnalysisJob, *, trials: bool, names: redaction.Names) -> Result:
        """The result with single `trials` only if asked, and with these `names`."""
        if trials and names == "all":
            return self.result(db, analysis)
        return self._redacted(
            _key(analysis, (trials, names)),
            lambda: redaction.redacted(self.result(db, analysis), trials=trials, names=names),
        )

    def cached[Value](self, analysis: AnalysisJob, name: Hashable, compute: Callable[[], Value]) -> Value:
        return self._part(_key(analysis, name), compute)

    def forget(self, analysis_id: str) -> None:
        with self._condition:
            for cache in self._caches:
                for key in [key for key in cache if key[0] == analysis_id]:
                    del cache[key]
