"""Our versions of the paper's Figures 7, 11, 15 and 17."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from benchmarks.markdown import table
from benchmarks.paper.data import ROOT, SIZES, TABLE_5, TABLE_7, dots, study
from benchmarks.paper.kernel import bootstrapped
from sftlab.analysis.records.curve import Curve
from sftlab.analysis.result import Result
from sftlab.analysis.views.curves import curves_of
from sftlab.core.bands import pointwise
from sftlab.core.simulation.systems import system
from sftlab.planning.simulation import true_curves

BLUE, ORANGE = "#0072B2", "#D55E00"
STUDY_1 = {name: f"study1_{name.lower()}" for name in TABLE_5}
STUDY_2 = {
    "SerialAND": "study2_serial_and",
    "SerialOR": "study2_serial_or",
    "ParallelOR": "study2_parallel_or",
    "ParallelAND": "study2_parallel_and",
    "Coactive": "study2_coactive",
}
CELLS = {(1, 0): "channel 1", (0, 1): "channel 2", (1, 1): "both"}


@contextmanager
def _figure(number: int, rows: int, columns: int, unit: str = "s") -> Iterator[np.ndarray]:
    figure = Figure((2.5 * columns + 0.5, 1.9 * rows + 0.4), dpi=90, layout="constrained")
    figure.supxlabel(f"Time ({unit})", fontsize=10)
    yield figure.subplots(rows, columns, squeeze=False)
    folder, drawn = ROOT / "docs" / "figures", io.BytesIO()
    folder.mkdir(exist_ok=True)
    figure.savefig(drawn, format="png")
    Image.open(drawn).convert("RGB").quantize(64).save(folder / f"paper-figure-{number}.png", optimize=True)


def _band(axes: Axes, curve: Curve, title: str) -> None:
    axes.fill_between(curve.time, curve.lower, curve.upper, color=BLUE, alpha=0.25, linewidth=0)
    axes.plot(curve.time, curve.median, color=BLUE)
    axes.set_title(title, fontsize=10)
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)


def _functional(
    axes: Axes, result: Result, key: tuple[str, str], function: str, truth: str | None = None
) -> None:
    title = f"{key[0]}: {function.upper()}"
    curves = [curve for curve in curves_of(result, *key, function) if curve.cell in ("", "pooled")]
    if not curves:
        axes.set_title(title, fontsize=10)
        axes.text(0.5, 0.5, "the cells' RTs\nbarely overlap", ha="center", va="center", color="grey")
        axes.set_axis_off()
        return
    curve = curves[0]
    _band(axes, curve, title)
    axes.axhline(function != "sic", color="grey", linewidth=0.6)
    if truth:
        true = true_curves(truth, curve.time).query("function == @function and cell == @curve.cell")
        axes.plot(curve.time, true["value"], color="black", linewidth=1)
    if function != "sic":
        axes.set_ylim(0, max(1.5, 2 * np.median(curve.upper)))


def _hazards(size: int, panels: np.ndarray | None = None) -> list[object]:
    """The posterior's and the kernel's errors up to each cell's 95th percentile, drawn on any panels."""
    errors, covered = [], []
    for i, (name, model) in enumerate(STUDY_1.items()):
        cells, posterior = study(1, size).cells(name, "OR"), study(1, size).distributions(name, "OR")
        for j, (cell, words) in enumerate(CELLS.items()):
            rt = cells[cell].correct_rt
            t = np.linspace(rt[0], np.quantile(rt, 0.95), 150)
            truth = system(model).truth(cell).hazard(t)
            ours, kernel = pointwise(posterior[cell].hazard(t), 0.95), pointwise(bootstrapped(rt, t), 0.95)
            errors.append(
                [np.sqrt(((each[0] - truth) ** 2).mean()) / truth.mean() for each in (ours, kernel)]
            )
            covered.append(
                [((lower <= truth) & (truth <= upper)).mean() for _, lower, upper in (ours, kernel)]
            )
            if panels is not None:
                _band(panels[i, j], Curve("hazard", "", t, *ours), f"{name}: {words}")
                for line, style in zip(kernel, ("--", ":", ":"), strict=True):
                    panels[i, j].plot(t, line, style, color=ORANGE, linewidth=1)
                panels[i, j].plot(t, truth, color="black", linewidth=1)
                panels[i, j].set_ylim(0, 1.3 * max(ours[2].max(), truth.max()))
    better = sum(own < other for own, other in errors)
    shares = (*np.mean(errors, axis=0), *np.mean(covered, axis=0))
    return [size, *(f"{share:.0%}" for share in shares), f"{better} of {len(errors)}"]


def _dots_shapes() -> tuple[int, int]:
    """The OR participants whose median C_OR is mostly below 1, and those whose SIC has a positive area."""
    curves = [
        {
            curve.function: curve.median
            for curve in curves_of(dots(), name, "OR", "c_or", "sic")
            if curve.cell in ("", "pooled")
        }
        for name in TABLE_7
    ]
    return sum((each["c_or"] < 1).mean() > 0.5 for each in curves), sum(
        each["sic"].sum() > 0 for each in curves
    )


def section() -> str:
    with _figure(7, 4, 3) as panels:
        rows = [_hazards(size, panels if size == 50 else None) for size in SIZES]
    with _figure(11, 2, 4) as panels:
        for row, function in zip(panels, ("c_or", "c_and"), strict=True):
            for axes, (name, model) in zip(row, STUDY_1.items(), strict=True):
                _functional(axes, study(1, 50), (name, "OR"), function, model)
    with _figure(15, 2, 3) as panels:
        panels[-1, -1].set_axis_off()
        for axes, (name, model) in zip(panels.flat, STUDY_2.items(), strict=False):
            _functional(axes, study(2, 50), (name, "Study2"), "sic", model)
    with _figure(17, 2, 2, "ms") as panels:
        for row, name in zip(panels, ("S1", "S5"), strict=True):
            for axes, function in zip(row, ("c_or", "sic"), strict=True):
                _functional(axes, dots(), (name, "OR"), function)
    header = [
        "Trials",
        "Error, posterior",
        "Error, kernel",
        "Coverage, posterior",
        "Coverage, kernel",
        "Posterior closer",
    ]
    limited, positive = _dots_shapes()
    return f"""### Figures 7, 11, 15 and 17

Blue is the posterior median with its pointwise 95% band, and black is the truth.

Figure 7: hazards in Study 1 at 50 trials. Orange is the bootstrapped kernel estimate with its 95% band.

![Posterior, kernel and true hazards of the four models](figures/paper-figure-7.png)

The paper finds the posterior more accurate than the kernel. Here the kernel is Gaussian with Silverman's
bandwidth, which the paper does not specify. Error is the root mean square error over the mean true hazard,
from each cell's fastest RT to its 95th percentile. Coverage is the share of those times at which the band
holds the truth. Both are averaged over the 12 cells of the paper's one sample.

{table(header, rows)}

Figure 11: capacity in Study 1 at 50 trials, where the data support it.

![OR and AND capacity of the four models](figures/paper-figure-11.png)

Figure 15: the SIC in Study 2 at 50 trials.

![The SIC of the five architectures](figures/paper-figure-15.png)

Figure 17: two participants in the dots OR task. Of all {len(TABLE_7)}, {limited} have a median C_OR mostly
below 1 and {positive} a mainly positive SIC.

![Capacity and SIC of participants 1 and 5](figures/paper-figure-17.png)"""
