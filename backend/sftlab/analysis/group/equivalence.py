"""How small an effect on each measure must be to count as none (Kruschke, 2018)."""

import numpy as np

from sftlab.analysis.group.measures import ON_LOG_SCALE, PREVALENCE
from sftlab.analysis.participant.verdicts.capacity import MARGIN
from sftlab.data.dataset import Dataset

FIXED = dict.fromkeys(ON_LOG_SCALE, float(np.log(MARGIN))) | {
    "race_violation": 0.01,
    "accuracy": 0.02,
    "correlation": 0.1,
    "noise": 0.03,
}
OF_MEAN_RT = {"mean_rt": 0.05, "mic": 0.02, "redundancy_gain": 0.02, "switch_cost": 0.02}
LOG_ODDS = 0.4

COVARIATE_SDS = 2
"""A slope is judged by its effect over this many SDs of its covariate, which is like that of two levels."""


def region(measure: str, dataset: Dataset) -> float | None:
    """Its half width, on the scale of the measure's effects. A z grows with the trials, and has none."""
    if measure in OF_MEAN_RT:
        trials = dataset.trials
        return float(
            f"{OF_MEAN_RT[measure] * trials.loc[trials['correct'] & ~trials['timeout'], 'rt'].mean():.2g}"
        )
    return LOG_ODDS if measure.startswith(PREVALENCE) else FIXED.get(measure)
