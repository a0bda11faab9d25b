"""The direct sampler's result while Stan has none: who sees it, and how it becomes the final one."""

import pytest

import sftlab
from sftlab.analysis import pipeline
from sftlab.analysis.options import Options
from sftlab.errors import SftlabError
from sftlab.models.stan import toolchain
from sftlab.report.exports import bundle
from sftlab.services import queue
from tests.harness import submit

TRIALS = sftlab.simulate(participants=2, trials=40)


def without_stan(**options):
    """What an analysis hands over before it finds that Stan cannot be built."""

    def unbuildable(*_):
        raise SftlabError("No compiler.")

    stages = []
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SftlabError, match="No compiler"):
        patch.setattr(toolchain, "executable", unbuildable)
        patch.setattr(toolchain, "is_compiled", lambda _: False)
        pipeline.analyze(
            sftlab.read(TRIALS), Options(**options), early=stages.append, provisional=stages.append
        )
    return stages


@pytest.fixture(scope="module")
def stages():
    return without_stan(null=True, sensitivity=True)


@pytest.fixture
def failed(lab, client, stages):
    analysis_id = submit(client, TRIALS, null=True)
    with lab.sessions() as db:
        claim = queue.claim(db, 600)
        queue.store_early(db, claim, bundle.dumps(stages[0]))
        queue.store_provisional(db, claim, bundle.dumps(stages[2]))
        queue.fail(db, claim, "No compiler.")
    return f"/api/v1/analyses/{analysis_id}"


def test_it_comes_before_stan_is_needed_and_never_for_the_papers_model(stages):
    classical, named, provisional = stages
    assert classical.posterior is named.posterior is None
    assert [found.early_architecture for found in named.findings.participants] == [
        own["architecture"] for own in provisional.answers.values()
    ]
    assert provisional.diagnostics.sampler == "direct" and provisional.diagnostics.converged
    assert all(found.architecture and not found.refits for found in provisional.findings.participants)
    assert [each.posterior for each in without_stan(model="paper")] == [None, None]


def test_it_leaves_the_final_result_as_it_would_have_been():
    dataset, seen = sftlab.read(TRIALS), []
    after, alone = (pipeline.analyze(dataset, Options(), provisional=each) for each in (seen.append, None))
    assert len(seen) == 1 and after.options == alone.options and after.diagnostics.sampler == "stan"
    assert after.findings.model_dump_json() == alone.findings.model_dump_json()


def test_only_the_page_of_a_member_has_it(lab, client, failed):
    part = "page/plots/sic?source=posterior"
    assert client.get(failed).json()["has_provisional_result"]
    shown = client.get(f"{failed}/provisional/{part}").json()
    assert shown["provisional"] and shown["plots"]
    assert client.get(f"{failed}/{part}").json().get("plots") != shown["plots"]
    assert "importance" not in client.get(f"{failed}/provisional/page/tab/text").text

    assert not any(each["architecture"] for each in client.get(f"{failed}/findings").json()["participants"])
    assert "importance" not in client.get(f"{failed}/text").text
    assert client.get(f"{failed}/files/bundle.zip").status_code == 409
    assert bundle.loads(client.get(f"{failed}/files/bundle.zip?early=true").content).posterior is None

    guest, link = lab.anonymous(), {"share": client.post(f"{failed}/shares").json()["secret"]}
    assert guest.get(f"{failed}/provisional/page/shell", params=link).status_code == 403
    page = guest.get(failed.removeprefix("/api/v1"), params=link).text
    assert "The classical tests" in page and 'id="provisional"' not in page


def test_a_failed_analysis_is_finished_with_the_direct_sampler(lab, client, failed):
    options = client.post(f"{failed}/retry-direct").json()["options"]
    assert (options["sampler"], options["null"]) == ("direct", False)
    lab.work()
    assert not client.get(failed).json()["has_provisional_result"]
    assert client.get(f"{failed}/files/diagnostics.json").json()["sampler"] == "direct"
    assert client.post(f"{failed}/retry-direct").status_code == 409

    paper = f"/api/v1/analyses/{submit(client, TRIALS, model='paper')}"
    client.post(f"{paper}/cancel")
    assert "cannot fit" in client.post(f"{paper}/retry-direct").json()["error"]["message"]
    assert client.get(f"{paper}/provisional/page/shell").status_code == 409
