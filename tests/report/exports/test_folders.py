import pytest

from sftlab.cli import main
from sftlab.errors import InputError
from sftlab.report.exports import curve_frames, files, folders
from tests.report.study import classical, trials


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def earlier(tmp_path):
    """A result that has a table which the next one lacks."""
    own = {name: name.encode() for name in (*files.FILES, "comparison.csv")}
    own["participants.csv"] = classical().participants.to_csv(index=False).encode()
    folders.write((tmp_path / name, data) for name, data in own.items())
    return tmp_path


@pytest.mark.parametrize("name", ["participants.csv", "references.bib", "comparison.csv"])
def test_a_users_file_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        classical().save(tmp_path)
    assert contents(tmp_path) == {name: b"mine"}


@pytest.mark.parametrize("recorded", [True, False], ids=["this release", "1.0.0"])
def test_an_earlier_result_is_replaced_wholly_and_other_files_stay(earlier, recorded):
    (earlier / "ages.csv").write_text("mine")
    if not recorded:
        (earlier / folders.RECORD).unlink()
    written = {path.name for path in classical().save(earlier)}
    assert set(contents(earlier)) == written | {"ages.csv", folders.RECORD}
    assert "comparison.csv" not in written and contents(earlier)["methods.txt"] != b"methods.txt"


def test_a_file_that_was_edited_is_the_users(earlier):
    (earlier / "methods.txt").write_text("In my own words")
    before = contents(earlier)
    with pytest.raises(InputError, match=r"holds methods\.txt, which"):
        classical().save(earlier)
    assert contents(earlier) == before


def test_a_failure_halfway_leaves_the_earlier_result(earlier, monkeypatch):
    before = contents(earlier)
    monkeypatch.setattr(curve_frames, "all_curves", lambda result: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        classical().save(earlier)
    assert contents(earlier) == before


def test_the_commands_refuse_the_folder_of_the_data(tmp_path, capsys):
    classical().save(tmp_path / "result")
    data = tmp_path / "participants.csv"
    trials().to_csv(data, index=False)
    before = data.read_bytes()
    for command in (["analyze", str(data), "--model", "none"], ["rerun", str(tmp_path / "result")]):
        assert main([*command, "--out", str(tmp_path)]) == 2
        assert "Choose another place" in capsys.readouterr().err
    assert data.read_bytes() == before
