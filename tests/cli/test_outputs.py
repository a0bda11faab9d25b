"""What each command does to files that are already there."""

import errno
from pathlib import Path

import pandas as pd
import pytest

import sftlab
from sftlab.cli import main
from sftlab.errors import SftlabError
from sftlab.report import markup, spreadsheets


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("result")
    sftlab.analyze(sftlab.simulate(trials=20), model="none").save(folder)
    return str(folder)


@pytest.mark.slow
def test_an_edited_manuscript_is_replaced_only_by_force(result, tmp_path, capsys):
    export = ["export", result, "--out", str(tmp_path)]
    assert main(export) == main(export) == 0
    (tmp_path / "manuscript.docx").write_text("edited")
    assert main(export) != 0
    assert "manuscript.docx" in capsys.readouterr().err
    assert (tmp_path / "manuscript.docx").read_text() == "edited"
    assert main([*export, "--force"]) == 0
    assert (tmp_path / "manuscript.docx").read_bytes().startswith(b"PK")


def test_no_command_writes_over_a_users_file(result, tmp_path):
    mine = [tmp_path / "trials.csv", tmp_path / "plan_groups.csv"]
    for file in mine:
        file.write_text("mine")
    for command in (
        ["simulate", "coactive", "--out", str(mine[0])],
        ["export", result, "--table", "cells", "--out", str(mine[0])],
        ["plan", "--architecture", "coactive", "--out", str(tmp_path)],
    ):
        assert main(command) != 0
    assert {file: file.read_text() for file in tmp_path.iterdir()} == dict.fromkeys(mine, "mine")


def test_outputs_in_one_folder_stay_sftlabs_own(tmp_path):
    for _ in range(2):
        for seed, name in enumerate(("a.csv", "b.csv"), 2 * _):
            assert main(["simulate", "coactive", "--seed", str(seed), "--out", str(tmp_path / name)]) == 0


def test_a_full_disk_leaves_the_earlier_file_whole_and_names_it(result, tmp_path, monkeypatch):
    analysis, file, write = sftlab.load(result), tmp_path / "cells.csv", Path.write_bytes
    earlier = analysis.save_table("cells", file).read_bytes()

    def fills(path, data):
        write(path, data[:10])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fills)
    with pytest.raises(SftlabError, match=r"cells\.csv could not be written: No space"):
        analysis.save_table("classical", file)
    assert file.read_bytes() == earlier and len(list(tmp_path.iterdir())) == 2


def test_an_absurd_simulation_is_refused(tmp_path, capsys):
    assert main(["simulate", "coactive", "--trials", "1000000000", "--out", str(tmp_path / "a.csv")]) != 0
    assert "The limit is 5,000,000 trials" in capsys.readouterr().err


def test_a_formula_in_a_header_and_control_characters_stay_text():
    assert spreadsheets.csv(pd.DataFrame({"=3+3": [1]})) == b"'=3+3\n1\n"
    assert markup.latex("a\x00b\x0bc\x7f") == "a b c "
