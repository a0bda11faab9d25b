import io
import json
import zipfile
from dataclasses import replace

import pandas as pd
import pytest

import sftlab
from sftlab.report.exports import bundle
from tests.report.study import FORMULA, OR, bayesian, classical, trials


@pytest.fixture
def path(client):
    created = client.post(
        "/api/v1/bundles", files={"bundle": ("bundle.zip", bundle.dumps(bayesian().result))}
    )
    return f"/api/v1/analyses/{created.json()['id']}"


def test_rest_gives_what_python_gives(client, path):
    analysis, who = bayesian(), {"subject": FORMULA, "condition": OR}
    assert client.get(f"{path}/findings").json() == analysis.findings.model_dump(mode="json")
    assert [each["name"] for each in client.get(f"{path}/figures").json()] == list(analysis.figures)
    assert [each["name"] for each in client.get(f"{path}/tables").json()] == list(analysis.tables)
    assert client.get(f"{path}/text").text == analysis.text
    table = pd.DataFrame(client.get(f"{path}/tables/bounds", params=who).json())
    assert list(table["area"]) == pytest.approx(list(analysis.table("bounds", **who)["area"]))
    curves = client.get(f"{path}/curves", params=who | {"function": "sic", "band": "simultaneous"})
    expected = analysis.curves("sic", **who, band="simultaneous")
    assert list(pd.read_csv(io.BytesIO(curves.content))["upper"]) == pytest.approx(list(expected["upper"]))


@pytest.mark.slow
def test_each_format_is_served_as_a_download(client, path):
    for file_format, start in {
        "pdf": b"%PDF",
        "svg": b"<?xml",
        "png": b"\x89PNG",
        "json": b'{"data"',
    }.items():
        response = client.get(f"{path}/figures/sic", params={"overlay": True, "format": file_format})
        assert response.content.startswith(start)
        assert response.headers["content-disposition"] == f'attachment; filename="sic.{file_format}"'
    assert client.get(f"{path}/workbook").content.startswith(b"PK")


def test_what_does_not_exist_is_refused_with_its_cause(client, path):
    for part, cause in {
        "figures/nothing": "no figure",
        "figures/fpca_nothing": "no function",
        "tables/nothing": "no table",
        "tables/null_model": "no rows",
        "figures/sic?subject=nobody": "no participant",
        "figures/sic?level=95": "level",
        "page/participant/0": "no participant",
        "page/tab/report": "no part",
    }.items():
        response = client.get(f"{path}/{part}")
        assert (response.status_code, cause in response.json()["error"]["message"]) == (422, True), part


def test_a_link_without_trials_is_not_offered_them(lab, client, path):
    for with_trials in (False, True):
        link = client.post(f"{path}/shares", json={"trials": with_trials}).json()["url"]
        files = lab.anonymous().get(f"{path}/page/tab/files", params={"share": link.rpartition("/")[2]})
        assert "report.html" in files.text
        assert ("bundle.zip" in files.text) == with_trials


def stored(client, data, file_name="bundle.zip"):
    made = client.post("/api/v1/bundles", files={"bundle": (file_name, data)}).json()
    return f"/api/v1/analyses/{made['id']}"


@pytest.mark.slow
def test_another_level_gives_what_an_analysis_at_that_level_gives(client):
    other = sftlab.analyze(trials(), model="none", alpha=1e-6)
    usual, strict = (
        stored(client, bundle.dumps(replace(each.result, provenance=other.result.provenance)))
        for each in (classical(), other)
    )

    def got(path, part, **query):
        response = client.get(f"{path}/{part}", params=query).raise_for_status()
        if part != "workbook":
            return response.text
        sheets = pd.read_excel(io.BytesIO(response.content), sheet_name=None, engine="calamine")
        return {name: sheet.to_csv() for name, sheet in sheets.items()}

    parts = (
        "workbook",
        "text",
        "files/participants.csv",
        "tables/counts",
        "page/tab/overview",
        "page/participant/1",
    )
    for part in parts:
        assert got(usual, part, alpha=1e-6) == got(strict, part) != got(usual, part), part
        refused = client.get(f"{usual}/{part}", params={"alpha": 5})
        assert (refused.status_code, refused.json()["error"]["message"]) == (
            422,
            "alpha must be at most 0.5.",
        )


def test_the_name_reaches_the_report_and_the_bundle_unless_it_gives_a_file_away(lab, client):
    path = stored(client, bundle.dumps(sftlab.analyze(trials()[:1200], model="none").result))

    def exported(name, **query):
        client.patch(path, json={"name": name})
        report, data = (
            client.get(f"{path}/files/{each}", params=query) for each in ("report.html", "bundle.zip")
        )
        title = report.text.partition("<h1>")[2].partition("</h1>")[0]
        return title, client.get(stored(client, data.content, "theirs.zip")).json()["name"]

    assert exported("Dots <b> 実験") == ("Dots &lt;b&gt; 実験", "Dots <b> 実験")
    assert exported("Jane Doe.csv") == ("Systems Factorial Technology report", "theirs.zip")
    assert exported("Jane Doe.csv", names=True) == ("Jane Doe.csv", "Jane Doe.csv")


@pytest.mark.parametrize(("name", "expected"), [(7, "theirs.zip"), ("a\x00" + "b" * 300, "a" + "b" * 199)])
def test_a_name_that_a_bundle_holds_is_made_fit_to_store(client, name, expected):
    data = bundle.retitled(bundle.dumps(classical().result), name)
    assert json.loads(zipfile.ZipFile(io.BytesIO(data)).read("manifest.json"))["name"] == name
    assert client.get(stored(client, data, "theirs.zip")).json()["name"] == expected


def test_a_figures_file_says_whose_it_is(client):
    frame = sftlab.simulate(trials=30).assign(Subject='田中/"1"')
    path = stored(client, bundle.dumps(sftlab.analyze(frame, model="none").result))
    query = {"subject": '田中/"1"', "condition": OR, "format": "json", "band": "none"}
    assert client.get(f"{path}/figures/sic", params=query).headers["content-disposition"] == (
        "attachment; filename=\"sic____1_OR.json\"; filename*=UTF-8''sic_%E7%94%B0%E4%B8%AD_1_OR.json"
    )


def test_a_link_cannot_draw_a_figure_beside_another_analysis(lab, client, path):
    query = {"beside": path.rpartition("/")[2]}
    share = client.post(f"{path}/shares", json={}).json()["url"].rpartition("/")[2]
    assert lab.anonymous().get(f"{path}/page/plots/sic", params=query | {"share": share}).status_code == 403
    ana = lab.client("ana")
    own = stored(ana, bundle.dumps(classical().result))
    assert ana.get(f"{own}/page/plots/sic", params=query).status_code == 404
