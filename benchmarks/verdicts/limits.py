"""Architecture when slow trials are cut off."""

from itertools import product

import numpy as np
import pandas as pd

from benchmarks.markdown import table
from benchmarks.verdicts.architecture import outcomes
from benchmarks.verdicts.families import FAMILIES
from benchmarks.verdicts.runs import architectures
from benchmarks.verdicts.tasks import MEASURED, TRIALS
from sftlab.core.architectures import ARCHITECTURES
from sftlab.core.cells import SIC_CELLS, Cells, Sample
from sftlab.core.simulation.systems import System

_SECOND = 1000
LIMITS: dict[str, tuple[float, dict[str, object]]] = {
    "longest RT, 10% cut": (0.9, {"max_rt_ms": _SECOND}),
    "percentile 90 of each cell": (0.9, {"max_percentile": 90}),
    "1.5 SD of each cell": (0.9, {"max_sd": 1.5}),
    "20% timeouts": (0.8, {"timeouts": {"deadline_ms": _SECOND}}),
    "20% timeouts, removed": (0.8, {"timeouts": {"deadline_ms": _SECOND, "action": "remove"}}),
}
"""The quantile of a participant's RTs that is scaled to one second, so that one design cuts all alike."""


def _person(system: System, trials: int, share: float, rng: np.random.Generator) -> Cells:
    rts = {cell: system.sample(cell, trials, rng) for cell in SIC_CELLS}
    return {cell: Sample.of(rt / np.quantile(list(rts.values()), share)) for cell, rt in rts.items()}


def measure(limit: str, family: str, trials: int, each: int, seed: list[int]) -> pd.DataFrame:
    rng, (share, cleaning), truths = np.random.default_rng(seed), LIMITS[limit], ARCHITECTURES * each
    people = [_person(FAMILIES[family](truth, rng), trials, share, rng) for truth in truths]
    return outcomes(truths, architectures(people, design={"cleaning": cleaning}))


def section(scale: float, seed: int) -> str:
    each, rows = round(10 * scale), []
    for (i, limit), trials in product(enumerate(LIMITS), TRIALS):
        found = pd.concat(
            measure(limit, f, trials, each, [seed, i, k, trials]) for k, f in enumerate(MEASURED)
        )
        kept = found.groupby("truth")["kept"].mean()[list(ARCHITECTURES)]
        rows.append(
            [limit, trials, *(f"{share:.2f}" for share in (*kept, *found[["right", "wrong"]].mean()))]
        )
    names = [name.replace("_", " ") for name in ARCHITECTURES]
    return f"""## Limits and deadlines

Each row has {each} participants of each architecture from each of the same three families, with no
stopping rule declared. The five columns give how often `compatible` holds the truth; the last two, how
often it names one architecture.

{table(["Limit", "Trials", *names, "Named rightly", "Named wrongly"], rows)}"""
