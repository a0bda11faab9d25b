import base64
import io
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from sftlab import InputError
from sftlab.report import drawing, figures
from sftlab.report.drawing import Paper, interactive, printed
from sftlab.report.drawing.figure import Figure, Panel, Series, y_limits
from sftlab.report.view import View
from tests.report.study import AND, FORMULA, IMAGE, NAMES, OR, bayesian, each_kind

ONE = {"subject": [FORMULA], "condition": [OR]}


def built(name, **view):
    return figures.build(bayesian().result, name, View(**view))


def decoded(array):
    return np.frombuffer(base64.b64decode(array["bdata"]), "<f4")


@pytest.mark.parametrize("kind", each_kind)
def test_every_figure_on_offer_can_be_drawn(kind):
    result = kind().result
    found = result.findings.participants[0]
    own = figures.of_participant(result, (found.subject, found.condition))
    views = {
        name: View(subject=found.subject, condition=found.condition) for part in own.values() for name in part
    }
    views |= dict.fromkeys(figures.of_group(result, found.condition), View(condition=found.condition))
    assert {"capacity", "survivor", "or_bounds"} <= set(views)
    for name, view in views.items():
        figure = figures.build(result, name, view)
        assert all(np.isfinite(panel.series[-1].y).any() for panel in figure.panels), name
        json.dumps(interactive.for_page(figure), allow_nan=False)


@pytest.mark.parametrize(("band", "level"), [("pointwise", 0.95), ("simultaneous", 0.8)])
def test_plotly_is_given_the_results_own_curve(band, level):
    (curve,) = bayesian().result.curves(FORMULA, OR, "sic", band=band, level=level)
    figure = built("sic", **ONE, band=band, level=level)
    for trace, expected in zip(
        interactive.draw(figure)["data"], (curve.lower, curve.upper, curve.median), strict=True
    ):
        np.testing.assert_allclose(decoded(trace["x"]), curve.time, rtol=1e-6)
        np.testing.assert_allclose(decoded(trace["y"]), expected, atol=1e-6)
    assert f"{100 * level:g}% {band}" in figure.caption


def test_capacity_is_that_of_each_conditions_rule():
    titles = [panel.y_title for panel in built("capacity", subject=[FORMULA]).panels]
    assert titles == ["AND capacity, C(t)", "OR capacity, C(t)"]


def test_an_overlay_has_a_curve_for_each_participant_and_a_grid_a_panel():
    (overlay,) = built("sic", condition=[OR], overlay=True).panels
    grid = built("sic", condition=[OR]).panels
    assert sorted(series.name for series in overlay.series) == sorted(NAMES) == sorted(p.title for p in grid)
    assert len({series.colour for series in overlay.series}) == 3
    assert len({panel.y_range for panel in grid}) == 1


def test_a_time_range_cuts_the_curves():
    (panel,) = built("survivor", **ONE, start=400, end=500).panels
    assert panel.x_range == (400, 500)
    assert all(series.x.min() >= 400 and series.x.max() <= 500 for series in panel.series if len(series.x))


def test_a_ratios_blow_up_does_not_set_the_axis():
    y = np.append(np.full(76, 0.8), [30, 300, 3000, 3e4])
    assert 1 < y_limits([Series("", np.arange(80.0), y, y / 2, y * 2)], 1, unstable=True)[1] < 3


@pytest.mark.parametrize(
    ("name", "view", "cause"),
    [
        ("nothing", {}, "no figure 'nothing'"),
        ("sic", {"subject": ["nobody"]}, "no participant 'nobody'"),
        ("sic", {"start": 5, "end": 4}, "must end after"),
        ("sic", {"start": 1e9}, "in this time range"),
        ("resilience", {}, "do not support"),
        ("trace", {}, "one participant"),
    ],
)
def test_a_figure_that_cannot_be_made_is_refused_with_the_cause(name, view, cause):
    with pytest.raises(InputError, match=cause):
        built(name, **view)


def test_names_stay_text_in_plotly_and_in_print():
    figure = built("sic", condition=[AND], overlay=True)
    assert "<" not in json.dumps(interactive.draw(figure))
    texts = set(ElementTree.fromstring(drawing.draw(figure, "svg", Paper())).itertext())
    assert set(NAMES) <= texts
    assert "_H" in ElementTree.fromstring(drawing.draw(built("survivor", **ONE), "svg", Paper())).itertext()


@pytest.mark.parametrize(("width", "millimetres"), [("single", 85), ("double", 180)])
@pytest.mark.parametrize("grey", [False, True])
def test_print_has_the_columns_width_and_greyscale_has_no_colour(width, millimetres, grey):
    data = drawing.draw(built("influence", subject=[IMAGE]), "png", Paper(width=width, grey=grey, dpi=100))
    pixels = np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))
    assert pixels.shape[1] == pytest.approx(millimetres / 25.4 * 100, abs=1)
    assert (np.ptp(pixels, axis=2).max() == 0) == grey


def test_a_long_grid_runs_over_pdf_pages_and_is_refused_as_one_image():
    panel = Panel("", [Series("", np.arange(2.0), np.arange(2.0))], "x", "y")
    data = printed.draw(Figure("", [panel] * 14), "pdf", Paper(width="single"))
    assert len(re.findall(rb"/Type /Page\b", data)) == 2
    with pytest.raises(InputError, match="or PDF"):
        printed.draw(Figure("", [panel] * 61), "png", Paper())
