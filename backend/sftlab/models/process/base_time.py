"""From a decision to an RT: a speed that the channels share on a trial, and then the base time.

The base time is normal. On a share of trials an exponential delay follows it, which takes lapses.
"""

import numpy as np
from scipy.special import expit, ndtr

from sftlab.core.cells import Array
from sftlab.models.process.grid import Grid

PREDICTORS = ("base time", "base spread", "delayed", "delay", "shared speed")
"""The mean, then the log SD, the log odds and log mean of a delay, and the log SD of the log speed."""


def kernel(parameters: Array, grid: Grid, edges: Array, slopes: bool = False) -> Array:
    """The chance that a decision in each step gives a response by each edge.

    `parameters` are the `PREDICTORS`, shape (5, N). The result has shape (N, steps, edges), or with `slopes`
    (6, N, steps, edges): those with respect to each predictor follow it.
    """
    mean, log_sd, log_odds, log_delay, log_shared = parameters[..., None, None]
    variance, delayed, delay = np.exp(2 * log_sd), expit(log_odds), np.exp(log_delay)
    sd = np.sqrt(variance + grid.blur[:, None] ** 2)
    z, ratio = (edges - grid.middles[:, None] - mean) / sd, sd / delay
    waiting = delayed * np.exp(np.minimum(ratio * (ratio / 2 - z), 300)) * ndtr(z - ratio)
    rows = [ndtr(z) - waiting]
    if slopes:
        density = np.exp(-0.5 * z * z) / np.sqrt(2 * np.pi)
        prompt, late = (1 - delayed) * density, ratio * (delayed * density - ratio * waiting)
        rows += [
            -(prompt + ratio * waiting) / sd,
            (late - z * prompt) * (variance / sd**2),
            (delayed - 1) * waiting,
            -late - ratio * z * waiting,
        ]
    left, rates, right = grid.diffusion
    exponent = rates[:, None] * np.exp(2 * log_shared)
    modes = np.exp(exponent) * (right @ np.array(rows))
    return left @ np.concatenate([modes, 2 * exponent * modes[:1]]) if slopes else left @ modes[0]
