"""Run `stan/paper.stan` on the participants of each condition."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from sftlab.core.cells import Array
from sftlab.core.keys import Key
from sftlab.models.hazard.paper.observer import Observer
from sftlab.models.hazard.paper.options import PaperOptions
from sftlab.models.hazard.paper.whitening import whitening
from sftlab.models.stan import toolchain
from sftlab.models.stan.diagnostics import Diagnostics, worst
from sftlab.models.stan.runner import Run, Schedule, each_until_converged
from sftlab.progress import Progress

MAX_OBSERVERS = 12
"""The most participants in one hierarchy. The cost of NUTS, and of a retry, grows faster than its size."""

VARIABLES = ("log_hazard", "mu", "alpha", "sigma", "sigma_mu", "sigma_alpha")
DRAWS = 3200
SCHEDULE = Schedule(chains=4, warmup=60, draws=DRAWS // 4, adapt_delta=0.7, whitened=True, max_depth=3)
_MANY_HAZARDS = 400


def hierarchies(keys: Iterable[Key]) -> list[list[Key]]:
    """The participants of each condition, dealt evenly into as few hierarchies as will hold them."""
    conditions: dict[str, list[Key]] = {}
    for key in keys:
        conditions.setdefault(key.condition, []).append(key)
    parts = {condition: -(-len(own) // MAX_OBSERVERS) for condition, own in conditions.items()}
    return [
        own[i :: parts[condition]] for condition, own in conditions.items() for i in range(parts[condition])
    ]


def stan_data(observers: Sequence[Observer], prior_scale: float) -> dict[str, object]:
    free = np.concatenate([np.arange(len(each.count)) < len(each.free) for each in observers])
    owner = np.concatenate([np.full(len(each.count), i) for i, each in enumerate(observers)])
    count: Array = np.concatenate([each.count for each in observers])
    exposure = np.concatenate([each.exposure for each in observers])
    exhaustive = observers[0].exhaustive
    width = np.array([each.width for each in observers])[owner] if exhaustive else np.ones_like(count)
    channels = np.zeros(((~free).sum(), free.sum()))
    for i, each in enumerate(observers):
        if each.channels is not None:
            channels[np.ix_(owner[~free] == i, owner[free] == i)] = each.channels
    return {
        "I": len(observers),
        "C": int(free.sum()),
        "J": count.shape[1],
        "participant": owner[free] + 1,
        "count": count[free],
        "exposure": exposure[free],
        "prior_scale": prior_scale,
        "D": len(channels),
        "exhaustive": int(exhaustive),
        "channels": channels,
        "joint_count": count[~free],
        "joint_exposure": exposure[~free],
        "width": width[free],
        "joint_width": width[~free],
        **whitening(observers),
    }


def sample(
    fits: Sequence[Sequence[Observer]], options: PaperOptions, cores: int, progress: Progress, stage: str
) -> tuple[list[Run], Diagnostics]:
    """Each hierarchy's draws of `VARIABLES`, as `stan/paper.stan` lays them out."""
    toolchain.executable("paper", progress)
    draws = options.per_chain(DRAWS)
    # The largest of many R-hats passes 1.01 by chance unless the draws are nearly independent.
    hazards = max(sum(len(each.free) * each.bins for each in observers) for observers in fits)
    thin = SCHEDULE.thin + (hazards > _MANY_HAZARDS)
    started = time.perf_counter()
    each = each_until_converged(
        "paper",
        [stan_data(observers, options.prior_scale) for observers in fits],
        replace(SCHEDULE, chains=options.chains, draws=draws, thin=thin),
        variables=VARIABLES,
        seed=options.seed,
        cores=cores,
        progress=lambda share: progress(stage, share),
    )
    runs = list(each)
    return runs, worst((run.diagnostics for run in runs), time.perf_counter() - started)
