"""The SIC shape of each architecture, to set beside a participant's."""

from functools import cache

import numpy as np

from sftlab.core.cells import SIC_CELLS
from sftlab.core.formulas import sic
from sftlab.core.simulation.systems import system
from sftlab.report.drawing.figure import Panel, Series
from sftlab.report.figures.curves import MAIN_COLOUR, time_title
from sftlab.report.text import notation as w


@cache
def signatures() -> dict[str, Panel]:
    """The true SICs of the simulated systems, each on scales of its own."""
    panels = {}
    for name, title in w.ARCHITECTURES.items():
        t = np.linspace(0.25, {"serial_and": 1.5, "parallel_and": 1.0}.get(name, 0.85), 48)
        curve = sic(t, *map(system(name).truth, SIC_CELLS))
        limits = (min(1.1 * float(curve.min()), -0.02), max(1.1 * float(curve.max()), 0.02))
        series = [Series("", t, curve, colour=MAIN_COLOUR)]
        panels[name] = Panel(w.capital(title), series, time_title("s"), "SIC(t)", 0, y_range=limits)
    return panels
