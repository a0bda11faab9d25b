"""Each folder holds what one release stored, and in `expected.json` what that release read back from it."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from argon2 import PasswordHasher

import sftlab
from tests import harness
from tests.fixtures import Lab, on_both_databases

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def expected(release):
    return json.loads((release / "expected.json").read_text())


def test_a_design_file_selects_the_same_trials(release, expected):
    dataset = sftlab.read(release / "trials.csv", design=release / "design.json")
    assert len(dataset.trials) == expected["used"]
    assert list(dataset.rules.values()) == ["and"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "model"),
    [
        (each, name)
        for each in RELEASES
        for name in ("smooth", "paper", "packed")
        if (each / f"{name}.zip").exists()
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_bundle_gives_the_same_curves_and_verdicts(release, expected, model, tmp_path):
    analysis = sftlab.load(release / f"{model}.zip")
    assert analysis.curves("survivor")["median"][::40].tolist() == pytest.approx(
        expected[model]["survivor"], abs=1e-4
    )
    for column in ("compatible", "capacity"):
        assert analysis.participants[column].fillna("").tolist() == expected[model][column]
    assert tmp_path / "report.html" in analysis.save(tmp_path)


@pytest.fixture
def old_folder(release, tmp_path):
    (tmp_path / "sftlab.db").write_bytes(gzip.decompress((release / "sftlab.db.gz").read_bytes()))
    return tmp_path


def restored(old_folder, database_url):
    """A lab from a backup of the old tables as they are, which is what that release would have written."""
    file, new = old_folder / "backup.zip", {"data_dir": old_folder / "new", "database_url": database_url}
    for command, place in (("backup", {"data_dir": old_folder}), ("restore", new)):
        harness.sftlab(command, file, **place).check_returncode()
    return Lab(old_folder / "new", database_url=database_url)


@pytest.mark.slow
@on_both_databases
@pytest.mark.parametrize("release", RELEASES[:1], ids=["1.0.0"])
def test_members_sign_in_and_the_owner_inherits_a_stranded_link(old_folder, expected, database_url):
    with closing(sqlite3.connect(old_folder / "sftlab.db")) as old, old:
        columns = "id, username, password_hash, is_owner, active, created"
        for name, active in (("gone", False), ("weiss", True)):
            member = (
                name,
                name,
                PasswordHasher().hash("an old password"),
                False,
                active,
                "2026-01-01 00:00:00",
            )
            old.execute(f"INSERT INTO users ({columns}) VALUES (?, ?, ?, ?, ?, ?)", member)
        old.execute("UPDATE jobs SET owner_id = 'gone', shared_with_lab = 0")
    with restored(old_folder, database_url) as lab:
        known = {"username": "Weiß", "password": "an old password"}
        assert lab.anonymous().post("/api/v1/session", json=known).status_code == 200
        assert lab.client().get(f"/api/v1/analyses/{expected['analysis']}/shares").json()["total"] == 1
        assert lab.client().get(f"/api/v1/plans/{expected['plan']}").status_code == 404


@pytest.mark.parametrize(
    ("backed_up", "database_url"),
    [(False, "sqlite"), (True, "sqlite"), (True, "postgresql")],
    indirect=["database_url"],
)
def test_a_database_keeps_its_analyses_links_designs_and_plans(old_folder, expected, backed_up, database_url):
    with restored(old_folder, database_url) if backed_up else Lab(old_folder) as lab:
        owner, analysis = lab.client(), f"/api/v1/analyses/{expected['analysis']}"
        assert owner.get(analysis).json()["notes"] == "Dim and bright"
        shared = lab.anonymous().get(
            f"{analysis}/files/participants.csv", params={"share": expected["share"]}
        )
        assert expected["smooth"]["compatible"][0] in shared.text
        assert owner.post(f"{analysis}/draft").json()["design"]["unit"] == "ms"
        assert [each["name"] for each in owner.get("/api/v1/designs").json()["items"]] == ["Two lights"]
        assert owner.get(f"/api/v1/plans/{expected['plan']}").json()["plan"]["rows"] == expected["plan_rows"]
