import base64
import io
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import sftlab
from sftlab import InputError
from sftlab.analysis.views.curves import curves_of
from sftlab.core.centre import fit_centre
from sftlab.core.piecewise import for_drawing
from sftlab.models.hazard.smooth import basis
from sftlab.report import drawing, figures
from sftlab.report.drawing import Paper, interactive, printed, sheet
from sftlab.report.drawing.figure import Figure, Panel, Series, y_limits
from sftlab.report.view import View
from tests.report.study import AND, FORMULA, IMAGE, NAMES, OR, TEX, bayesian, classical, each_kind, paper

ONE = {"subject": [FORMULA], "condition": [OR]}


def built(name, **view):
    return figures.build(bayesian().result, name, View(**view))


def decoded(array):
    return np.frombuffer(base64.b64decode(array["bdata"]), "<f4")


@pytest.mark.slow
@pytest.mark.parametrize("kind", each_kind)
def test_every_figure_on_offer_can_be_drawn(kind):
    result = kind().result
    found = result.findings.participants[0]
    own = figures.of_participant(result, (found.subject, found.condition))
    views = {
        name: View(subject=found.subject, condition=found.condition) for part in own.values() for name in part
    }
    views |= dict.fromkeys(figures.of_group(result, found.condition), View(condition=found.condition))
    assert {"capacity", "survivor", f"{found.rule or 'or'}_bounds"} <= set(views)
    for name, view in views.items():
        figure = figures.build(result, name, view)
        assert all(np.isfinite(panel.series[-1].y).any() for panel in figure.panels), name
        json.dumps(interactive.for_page(figure), allow_nan=False)


@pytest.mark.parametrize(("band", "level"), [("pointwise", 0.95), ("simultaneous", 0.8)])
def test_plotly_is_given_the_results_own_curve(band, level):
    (curve,) = curves_of(bayesian().result, FORMULA, OR, "sic", band=band, level=level)
    figure = built("sic", **ONE, band=band, level=level, predictions="none")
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
        ("hazard", {"source": "empirical"}, "no classical estimate.*Choose the Bayesian"),
        ("race_model", {"start": 5, "end": 4}, "must end after"),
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
    named = sftlab.analyze(sftlab.simulate(trials=20), model="none", channel_names=["_a", "$b$"]).result
    drawn = drawing.draw(figures.build(named, "survivor", View()), "svg", Paper())
    assert "High _a + high $b$" in ElementTree.fromstring(drawn).itertext()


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


def test_without_a_model_the_cause_is_the_model_and_not_the_cells():
    for name, cause in (("density", "Fit a Bayesian model"), ("prior", "needs a Bayesian model")):
        with pytest.raises(InputError, match=cause):
            classical().figure(name)
    with pytest.raises(InputError, match="no classical estimate"):
        classical().curves("hazard")


@pytest.mark.parametrize("name", ["sic", "race_model", "mean_rt"])
def test_participants_are_crossed_with_conditions_on_shared_axes(name):
    figure = built(name)
    conditions = [OR] if name == "race_model" else [AND, OR]
    assert {panel.place for panel in figure.panels} == {(s, c) for s in NAMES for c in conditions}
    assert len({(panel.x_range, panel.y_range) for panel in figure.panels}) == 1


def test_a_grid_keeps_a_gap_where_a_participant_lacks_a_condition():
    figure = built("sic")
    gapped = Figure("", [panel for panel in figure.panels if panel.place != (FORMULA, AND)])
    rows = sheet.arranged(gapped, "single").rows
    assert [[panel and panel.place for panel in row] for row in rows if None in row] == [
        [None, (FORMULA, OR)]
    ]
    places = {(plot["row"], plot["column"]) for plot in interactive.for_page(gapped)["plots"]}
    assert (len(places), {column for _, column in places}) == (5, {0, 1})


@pytest.mark.parametrize("name", ["sic", "hazard", "race_model", "mean_rt", "qq"])
def test_one_participants_figure_says_whose_it_is(name):
    assert built(name, **ONE).whose == f"Participant {FORMULA}, condition OR"


def test_the_band_of_the_capacity_figure_leaves_1_where_the_verdict_says():
    result = sftlab.analyze(sftlab.simulate("coactive", trials=200)).result
    (departure,) = result.findings.participants[0].capacity.departures
    (series,) = figures.build(result, "capacity", View()).panels[0].series
    above = series.x[series.lower > 1]
    assert (departure.direction, departure.start, departure.end) == ("above", above[0], above[-1])
    assert "95% simultaneous" in built("sic", **ONE).caption
    assert "95% pointwise" in built("survivor", **ONE).caption


def test_the_smooth_models_hazard_has_no_steps_and_still_sums_to_h():
    rt = np.sort(np.random.default_rng(1).lognormal(-0.7, 0.25, 200))
    coefficients = np.zeros((1, basis.BASIS.shape[1]))
    coefficients[0, 1] = 0.4
    stepped = basis.hazard_of(coefficients, fit_centre(rt, rt[:0]))
    t = np.linspace(rt[2], rt[-3], 5000)
    smooth, steps = (each.hazard(t)[0] for each in (for_drawing(stepped), stepped))
    assert np.abs(np.diff(np.log(smooth))).max() < 0.01 < 0.07 < np.abs(np.diff(np.log(steps))).max()
    assert np.trapezoid(smooth, t) == pytest.approx(np.ptp(stepped.cumulative_hazard(t)), rel=0.005)


def test_hazards_are_drawn_in_steps_only_where_the_steps_are_the_model():
    for cell in bayesian().result.fitted(TEX, OR).values():
        assert np.abs(np.diff(np.log(cell.hazard(np.linspace(500, 600, 2000))))).max() < 0.005
    figure = figures.build(paper().result, "hazard", View())
    assert len(np.unique(figure.panels[0].series[0].y)) <= 20
    assert "steps" in figure.caption
