import io

import pandas as pd
import pytest

from sftlab.report.exports import bundle
from tests.report.study import FORMULA, OR, bayesian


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
