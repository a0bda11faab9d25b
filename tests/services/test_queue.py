from concurrent.futures import ThreadPoolExecutor

import pytest

from sftlab.services import accounts, jobs, queue, upkeep
from sftlab.store import blobs
from sftlab.store.models import AnalysisJob, Draft, DraftFile, Job, now
from tests.fixtures import on_both_databases

pytestmark = on_both_databases


@pytest.fixture
def db(lab):
    with lab.sessions() as session:
        yield session


def queued(db, user=None, count=1):
    user = user or accounts.owner(db)
    return [jobs.add(db, AnalysisJob(owner=user, name="job", request={}), {}).id for _ in range(count)]


def row(db, job_id):
    return db.get(Job, job_id, populate_existing=True)


def test_racing_workers_claim_each_job_once(lab, db):
    ids = queued(db, count=30)

    def drain(_):
        with lab.sessions() as own:
            return [claim.job_id for claim in iter(lambda: queue.claim(own, 60), None)]

    with ThreadPoolExecutor(4) as pool:
        assert sorted(job_id for claimed in pool.map(drain, range(4)) for job_id in claimed) == sorted(ids)


@pytest.mark.parametrize("finished_first", [False, True])
def test_fifty_jobs_of_one_member_do_not_hold_up_anothers_one(db, finished_first):
    many = queued(db, count=50)
    first = queue.claim(db, 60)
    one = queued(db, accounts.invite(db, "ana")[0])
    if finished_first:
        queue.succeed(db, first, b"result")
    assert [first.job_id, *(queue.claim(db, 60).job_id for _ in range(2))] == [many[0], *one, many[1]]


def test_a_worker_that_lost_its_lease_can_write_nothing(db):
    (job_id,) = queued(db)
    stale = queue.claim(db, -1)
    queue.requeue_expired(db, own=[job_id])
    assert row(db, job_id).state == "running"
    queue.requeue_expired(db, own=[])
    current = queue.claim(db, 60)
    assert not queue.heartbeat(db, stale, "late", 0.5, 60) and not queue.succeed(db, stale, b"stale")
    queue.fail(db, stale, "stale")
    queue.store_early(db, stale, b"stale")
    assert queue.succeed(db, current, b"current") and not queue.succeed(db, current, b"twice")
    assert [blobs.get(db, job_id, name) for name in (blobs.RESULT, blobs.EARLY)] == [b"current", None]


def test_a_job_that_keeps_killing_its_worker_fails_but_orderly_stops_do_not_count(db):
    (job_id,) = queued(db)
    for _ in range(5):
        queue.release(db, queue.claim(db, 60))
    states = []
    while queue.claim(db, -1):
        queue.requeue_expired(db, own=[])
        states.append(row(db, job_id).state)
    assert states == ["queued", "queued", "failed"] and "interrupted 3 times" in row(db, job_id).error


def test_a_large_result_is_stored_in_pieces_and_replaces_the_early_one(db, monkeypatch):
    monkeypatch.setattr(blobs, "CHUNK_BYTES", 20)
    (job_id,) = queued(db)
    claim = queue.claim(db, 60)
    queue.store_early(db, claim, b"early")
    assert row(db, job_id).has_early_result
    queue.succeed(db, claim, bytes(range(256)))
    assert [blobs.get(db, job_id, name) for name in (blobs.RESULT, blobs.EARLY)] == [bytes(range(256)), None]


def test_only_expired_drafts_are_purged_with_their_files(db):
    for name, expires in (("old", now()), ("new", queue.lease(60))):
        db.add(Draft(id=name, owner_id=accounts.owner(db).id, expires=expires))
        db.flush()
        db.add(DraftFile(draft_id=name, position=0, name="raw.csv", data=b"names"))
    db.commit()
    upkeep.purge_expired(db)
    assert [file.draft_id for file in db.query(DraftFile)] == ["new"]
