"""A page, the files beside it and a second analysis say the same of the same result."""

import io
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import sftlab
from sftlab.report.exports import files
from sftlab.report.page import side_by_side
from sftlab.report.page.result_page import ResultPage
from sftlab.report.page.side_by_side import Side
from sftlab.report.text import notation as w
from sftlab.report.view import View
from tests.report.study import FORMULA, IMAGE, OR, bayesian, classical, paper, trials


def changed(result, **changes):
    first, *others = result.findings.participants
    people = [first.model_copy(update=changes), *others]
    return replace(result, findings=result.findings.model_copy(update={"participants": people}))


def test_selective_influence_and_a_verdict_that_disappears_are_differences():
    result = bayesian().result
    found = result.findings.participants[0].architecture
    other = next(each for each in w.INFLUENCE if each not in (found.selective_influence, "violated"))
    for changes in (
        {"architecture": found.model_copy(update={"selective_influence": other})},
        {"architecture": None},
        {"capacity": None},
    ):
        second = changed(result, **changes)
        assert [pair.differs for pair in side_by_side.pairs(result, second)] == [True] + [False] * 5
        assert "differs for 1 of the 6" in side_by_side.render(Side("a", "1", result), Side("b", "2", second))
    assert "the same verdicts" in side_by_side.render(*[Side("a", "1", result)] * 2)


@cache
def in_seconds_without_the_first():
    frame = trials()[trials()["Subject"] != IMAGE]
    return sftlab.analyze(frame.assign(RT=frame["RT"] / 1000), unit="s", model="none").result


def test_the_two_sides_share_colours_unit_and_axes():
    first, second, view = (
        classical().result,
        in_seconds_without_the_first(),
        View(condition=OR, overlay=True, band="none"),
    )
    (a,), (b,) = (
        side_by_side.figure(*each, "sic", view).panels for each in ((first, second), (second, first))
    )
    assert (a.x_title, a.x_range, a.y_range) == (b.x_title, b.x_range, b.y_range)
    ours, theirs = ({series.name: series for series in panel.series} for panel in (a, b))
    assert len(theirs) == 2
    for name, series in theirs.items():
        assert series.colour == ours[name].colour
        np.testing.assert_allclose(series.x, ours[name].x)
    assert "only in the first" in side_by_side.render(Side("a", "1", first), Side("b", "2", second))


def test_a_hazard_per_second_is_drawn_per_ms_beside_one_in_ms():
    result, view = paper().result, View()
    (own,) = side_by_side.figure(result, result, "hazard", view).panels
    (beside,) = side_by_side.figure(result, classical().result, "hazard", view).panels
    assert (own.y_title[-5:], beside.y_title[-6:]) == ("per s", "per ms")
    np.testing.assert_allclose(beside.series[0].y * 1000, own.series[0].y, rtol=1e-6)


def test_without_a_model_participants_csv_has_the_pages_verdicts():
    analysis = classical()
    shown = ResultPage(analysis.result).verdicts
    for row in analysis.participants.itertuples():
        own = shown[row.subject, row.condition]
        assert set(filter(None, row.compatible.split("|"))) == set(
            analysis.result.answers[row.subject, row.condition]["architecture"].among
        )
        assert (w.INFLUENCE[row.selective_influence], row.source) == (own.influence.word, "classical")
        assert ("withheld" if pd.isna(row.capacity) else row.capacity) == own.capacity.word
    assert analysis.participants["architecture"].notna().any()


def test_the_papers_own_summaries_come_only_with_its_model_and_apart_from_the_null():
    assert "waic_model" not in bayesian().participants and "paper_waic" not in bayesian().tables
    assert "p_plus" not in bayesian().table("extremes", subject=FORMULA)
    sheets = pd.read_excel(io.BytesIO(files.workbook(paper().result)), sheet_name=None, engine="calamine")
    (waic,) = (sheet for sheet in sheets.values() if "waic_model" in sheet)
    assert list(waic) == ["subject", "condition", "waic_model"]
    assert waic["waic_model"][0] == pytest.approx(paper().participants["waic_model"][0])


def test_three_channels_are_not_said_to_lack_the_cells_that_they_have():
    frame = sftlab.simulate(trials=30).assign(Channel3=0)
    frame = pd.concat([frame, frame.query("Channel1 == 2 and Channel2 == 2").assign(Channel3=2)])
    analysis = sftlab.analyze(frame, unit="s", model="none")
    notes = analysis.participants["notes"][0]
    assert "lack" not in notes and "this one has 3. Channels 1 and 2 have the four cells" in notes
    with pytest.raises(sftlab.InputError, match="this one has 3"):
        analysis.figure("sic")


def test_a_thin_cell_is_not_called_absent():
    frame = sftlab.simulate(trials=30).query("Channel1 != 1 or Channel2 != 1")
    frame = frame.drop(frame.query("Channel1 == 1 and Channel2 == 2").index[3:])
    notes = sftlab.analyze(frame, unit="s", model="none").participants["notes"][0]
    assert (
        "lack low channel 1 + low channel 2 and have too few correct responses in low channel 1 + high"
        in notes
    )
