import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sftlab.services.results import ResultCache
from sftlab.store.models import AnalysisJob

DONE = AnalysisJob(id="a", state="succeeded")


def test_simultaneous_readers_share_one_computation():
    cache, calls = ResultCache(1), []

    def compute():
        calls.append(time.sleep(0.05))
        return b"figure"

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: cache.cached(DONE, "figure", compute), range(8))) == {b"figure"}
    assert len(calls) == 1


def test_failures_early_results_and_deleted_analyses_are_not_served_later():
    cache = ResultCache(1)
    with pytest.raises(ZeroDivisionError):
        cache.cached(DONE, "figure", lambda: 1 / 0)
    assert cache.cached(AnalysisJob(id="a", state="running"), "figure", lambda: "early") == "early"
    assert cache.cached(DONE, "figure", lambda: "final") == "final"
    cache.forget("a")
    assert cache.cached(DONE, "figure", lambda: "again") == "again"


def test_the_least_recently_used_entry_goes_first():
    cache = ResultCache(1)
    for name in ("first", "second", "third", "first", "fourth"):
        cache.cached(DONE, name, lambda: bytes(150_000))
    kept = [name for name in ("first", "third", "fourth", "second") if cache.cached(DONE, name, bytes)]
    assert kept == ["first", "third", "fourth"]


def test_two_large_entries_do_not_evict_each_other():
    cache = ResultCache(1)
    for name in ("first", "second"):
        cache.cached(DONE, name, lambda: bytes(5_000_000))
    assert cache.cached(DONE, "first", bytes) and cache.cached(DONE, "second", bytes)
