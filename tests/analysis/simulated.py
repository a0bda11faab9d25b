"""Simulated participants for the tests of the analyses."""

import numpy as np
import pandas as pd

from sftlab.analysis.options import Options
from sftlab.analysis.pipeline import analyze
from sftlab.core.simulation.systems import factorial, system
from sftlab.data.load import read
from sftlab.models.smooth.model import approximate_fit

_CHANNEL = tuple(system("parallel_or").truth(cell) for cell in ((1, 0), (2, 0)))
RACE = factorial("parallel_or", _CHANNEL, _CHANNEL)
"""Unlimited capacity exactly, as the base time is inside each channel."""


def frame(people, trials=150, condition="OR", seed=1):
    """Six columns for {name: system}; `trials` may be a function of the cell."""
    rng = np.random.default_rng(seed)
    return pd.concat(
        pd.DataFrame(
            {
                "Subject": name,
                "Condition": condition,
                "RT": truth.sample(cell, trials(cell) if callable(trials) else trials, rng),
                "Correct": 1,
                **{f"Channel{i}": level for i, level in enumerate(cell, 1)},
            }
        )
        for name, truth in people.items()
        for cell in truth.cells
    ).reset_index(drop=True)


def result_of(trials, unit="s", **options):
    return analyze(read(trials, unit=unit), Options(model="none", **options))


def fitted(system, trials, seed=1):
    rng = np.random.default_rng(seed)
    cells = system.experiment(trials, rng)
    return cells, approximate_fit(cells, 400, rng)
