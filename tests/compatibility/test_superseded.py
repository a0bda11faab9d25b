"""`limited.zip` is release 1.0.0's result for a serial AND participant whose slow trials were removed."""

from pathlib import Path

import sftlab

FIRST = Path(__file__).parent / "1.0.0"
NOTICE, BUTTON = "Rerun it before you report it", "Rerun with the current methods"


def test_a_wrong_result_opens_as_it_was_with_a_notice_and_a_rerun_mends_it():
    old = sftlab.load(FIRST / "limited.zip")
    assert old.participants["compatible"][0] == "coactive"
    assert NOTICE in old.text
    assert "more than 15 times its support" in old.text
    new = old.rerun()
    assert new.participants["compatible"][0] == "serial_and"
    assert NOTICE not in new.text


def test_its_page_has_a_button_to_rerun_and_that_of_an_untouched_result_has_none(client):
    for name, touched in (("limited.zip", True), ("smooth.zip", False)):
        made = client.post("/api/v1/bundles", files={"bundle": (name, (FIRST / name).read_bytes())}).json()
        page = client.get(f"/analyses/{made['id']}").text
        assert (NOTICE in page, BUTTON in page) == (touched, touched)
