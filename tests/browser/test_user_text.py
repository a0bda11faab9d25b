"""Participants with hostile names, from the upload to every page and download."""

import csv
import io
import re
import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

from sftlab.planning.simulation import simulate
from tests.harness import submit

pytestmark = pytest.mark.slow

NAMES = ["<img src=x onerror=alert(1)>", "=1+1", "../x"]


@pytest.fixture(scope="module")
def path(server):
    frame = simulate(participants=3, trials=40)
    frame["Subject"] = frame["Subject"].map(dict(zip(frame["Subject"].unique(), NAMES, strict=True)))
    analysis_id = submit(server.http, frame, name=f"../{NAMES[0]}.csv", model="none")
    return f"/analyses/{server.wait(analysis_id)['id']}"


def test_names_are_text_in_pages_and_plots(page, path):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    views = {"#listing": "/", "h1": path, "tbody": f"{path}?open=people", "figure": f"{path}?tab=overlay"}
    for place, view in views.items():
        page.goto(view)
        expect(page.locator(place, has_text=NAMES[0]).locator("visible=true").first).to_be_visible(
            timeout=60_000
        )
        assert page.locator("img[src=x]").count() == 0
    assert not [url for url in fetched if url.endswith("/x")]


def test_names_are_text_in_file_names_and_spreadsheets(server, path):
    def download(address, **query):
        response = server.http.get(address, params=query).raise_for_status()
        assert re.fullmatch(r'attachment; filename="[\w-]+\.\w+"', response.headers["content-disposition"])
        return response.content

    api = f"/api/v1{path}"
    files = {file["name"]: download(file["url"]) for file in server.http.get(f"{api}/files").json()["items"]}
    for name in NAMES:
        assert b"<img" not in download(f"{api}/figures/sic", subject=name, format="svg")
    assert NAMES[0].encode() not in files["report.html"]

    with zipfile.ZipFile(io.BytesIO(files["bundle.zip"])) as bundle:
        assert not [name for name in bundle.namelist() if ".." in name or "<" in name or "=" in name]
        files |= {f"bundle/{name}": bundle.read(name) for name in bundle.namelist()}
    tables = [data.decode("utf-8-sig") for name, data in files.items() if name.endswith(".csv")]
    cells = {cell for table in tables for row in csv.reader(io.StringIO(table)) for cell in row}
    assert {NAMES[0], "'=1+1", "../x"} <= cells and not [cell for cell in cells if cell.startswith("=")]

    workbook = download(f"{api}/workbook")
    sheet = pd.read_excel(io.BytesIO(workbook), engine="calamine")
    assert set(NAMES) <= set(sheet.to_numpy().ravel())
    with zipfile.ZipFile(io.BytesIO(workbook)) as parts:
        assert not [name for name in parts.namelist() if b"<f>" in parts.read(name)]
