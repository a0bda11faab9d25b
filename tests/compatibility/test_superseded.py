"""`limited.zip` is release 1.0.0's result for a serial AND participant whose slow trials were removed.

`eliminated.zip` is release 1.1.0's for a race that was declared exhaustive, with its `methods.txt` beside it.
"""

from pathlib import Path

import sftlab

FIRST = Path(__file__).parent / "1.0.0"
SECOND = FIRST.with_name("1.1.0")
NOTICE, BUTTON = "Rerun it before you report it", "Rerun with the current methods"


def test_a_wrong_result_opens_as_it_was_with_a_notice_and_a_rerun_mends_it():
    old = sftlab.load(FIRST / "limited.zip")
    assert old.participants["compatible"][0] == "coactive"
    assert NOTICE in old.text
    assert "more than 15 times its support" in old.text
    new = old.rerun()
    assert new.participants["compatible"][0] == "serial_and"
    assert NOTICE not in new.text


def test_a_result_that_was_named_by_elimination_keeps_its_verdict_and_its_method(tmp_path):
    sftlab.load(SECOND / "eliminated.zip").save(tmp_path)
    for old in (sftlab.load(SECOND / "eliminated.zip"), sftlab.load(tmp_path)):
        assert old.participants["compatible"].tolist() == ["coactive"]
        assert NOTICE in old.text
        then, now = (
            text.split("Method\n")[1].split("Results\n")[0]
            for text in ((SECOND / "methods.txt").read_text("utf-8"), old.text)
        )
        assert now == then
        assert "Accuracy in an AND task" in old.table("evidence")["source"].tolist()
    assert old.rerun().participants["compatible"][0].startswith("parallel_or")


def test_a_first_result_keeps_its_curves_when_it_is_saved_again(tmp_path):
    old = sftlab.load(FIRST / "limited.zip")
    old.save(tmp_path)
    assert sftlab.load(tmp_path).curves("sic").equals(old.curves("sic"))


def test_its_page_has_a_button_to_rerun_and_that_of_an_untouched_result_has_none(client):
    touched_ones = (FIRST / "limited.zip", SECOND / "eliminated.zip")
    for path in (*touched_ones, FIRST / "smooth.zip", SECOND / "smooth.zip"):
        touched = path in touched_ones
        made = client.post("/api/v1/bundles", files={"bundle": (path.name, path.read_bytes())}).json()
        page = client.get(f"/analyses/{made['id']}").text
        assert (NOTICE in page, BUTTON in page) == (touched, touched)
