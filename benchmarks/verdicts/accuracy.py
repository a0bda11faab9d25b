"""How near the curves are to the truth, for the smooth model and the paper's."""

import numpy as np
import pandas as pd

from benchmarks.markdown import table
from benchmarks.verdicts.families import FAMILIES
from benchmarks.verdicts.runs import Person, run
from sftlab.analysis.records.curve import Curve
from sftlab.analysis.views.curves import curves_of
from sftlab.core.architectures import ARCHITECTURES
from sftlab.core.distribution import mix
from sftlab.core.support import quantile_times
from sftlab.core.terms import POOLED

_CENTRAL = np.array([0.05, 0.95])


def _against_truth(person: Person, curve: Curve) -> dict[str, object]:
    """Coverage and integrated squared error over the central 90% of the RTs in the curve's cells."""
    term = next(
        t for t in person.result.terms(*person.key) if (t.function, t.cell) == (curve.function, curve.cell)
    )
    cells = person.result.cells(*person.key)
    start, end = quantile_times([cells[cell] for pool in term.pools for cell in pool], _CENTRAL)
    central = (start <= curve.time) & (curve.time <= end)
    if not central.any():
        return {}
    truth = term.evaluate(curve.time, lambda pool: mix([person.system.truth(cell) for cell in pool]))
    return {
        "curve": "capacity" if curve.cell == POOLED else curve.function,
        "covered": ((curve.lower <= truth) & (truth <= curve.upper))[central].mean(),
        "error": np.mean((curve.median - truth)[central] ** 2) * (end - start),
    }


def measure(family: str, trials: int, each: int, seed: int, model: str) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    systems = [FAMILIES[family](name, rng) for name in ARCHITECTURES * each]
    rows = []
    for person in run(systems, trials, seed, model):
        capacity = f"c_{person.system.rule}"
        for curve in curves_of(person.result, *person.key, "hazard", "sic", capacity):
            if curve.function != capacity or curve.cell == POOLED:
                rows.append(_against_truth(person, curve))
    return pd.DataFrame(rows).groupby("curve").mean()


def section(scale: float, seed: int) -> str:
    each, rows = max(round(8 * scale), 1), []
    designs = [("open battery", 50), ("open battery", 100), *((family, 200) for family in FAMILIES)]
    for i, (family, trials) in enumerate(designs):
        smooth = measure(family, trials, each, seed + i, "smooth")
        row = [
            family,
            trials,
            *(f"{smooth['covered'][curve]:.3f}" for curve in ("sic", "capacity", "hazard")),
        ]
        if trials == 200:
            ratio = smooth["error"] / measure(family, trials, each, seed + i, "paper")["error"]
            row += [f"{ratio['hazard']:.2f}", f"{ratio['sic']:.2f}"]
        rows.append(row + [""] * (7 - len(row)))
    header = ["Family", "Trials", "SIC coverage", "Capacity coverage", "Hazard coverage"]
    return f"""## Bands and errors

Each row has {each} participants of each architecture. Coverage is the share of times, within the central
90% of RTs, at which the pointwise 95% band holds the true curve; capacity is pooled, under the task's rule.
The last two columns are the smooth model's integrated squared error over the paper model's, on the
same data.

{table([*header, "Hazard error ratio", "SIC error ratio"], rows)}"""
