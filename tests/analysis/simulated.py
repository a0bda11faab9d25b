"""Simulated participants for the tests of the analyses."""

import numpy as np
import pandas as pd

from sftlab.analysis.observed import Observed
from sftlab.analysis.options import Options
from sftlab.analysis.participant.verdicts.architecture import judge_architecture
from sftlab.analysis.participant.verdicts.judge import judge
from sftlab.analysis.pipeline import analyze
from sftlab.analysis.records.architecture import RULE
from sftlab.core import practice
from sftlab.core.cells import SIC_CELLS
from sftlab.core.keys import Key
from sftlab.core.simulation.processes import Either
from sftlab.core.simulation.systems import System, factorial, system
from sftlab.data.load import read
from sftlab.models.hazard.smooth.model import approximate_fit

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


def finding(cells, rule=None, task=None, seed=1, key=None):
    """The verdicts on these trials, with the quick approximation of the smooth model."""
    observed = Observed(cells, rule, task, practice.estimate(cells))
    fitted = approximate_fit(observed.to_fit, 400, np.random.default_rng(seed))
    return judge(key or Key("P", "task"), observed, fitted, judge_architecture(observed, RULE))


def judged(system, trials, seed=1, **how):
    return finding(system.experiment(trials, np.random.default_rng(seed)), seed=seed, **how)


def switching(rule, share):
    """Parallel on a `share` of trials, and serial on the rest."""
    parallel, serial = (system(f"{kind}_{rule}") for kind in ("parallel", "serial"))
    return System({cell: Either(parallel.truth(cell), serial.truth(cell), share) for cell in SIC_CELLS}, rule)
