"""The figures that are made of curves: which curves, and how to read them."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from sftlab.analysis.observed import Observed
from sftlab.analysis.participant.curves import empirical
from sftlab.core.cells import SIC_CELLS, label
from sftlab.core.functionals import CELL_FUNCTIONS, FUNCTIONALS
from sftlab.report.text import guides

CURVES = FUNCTIONALS | empirical.EMPIRICAL
USUAL = (*CELL_FUNCTIONS, "sic", "c_or", "c_and", "c_no", "c_stst", "c_id", "resilience", "conflict_contrast")
"""The functions in `curves.csv`, which every analysis writes. The others are computed when asked for."""

CAPACITY = "capacity"
"""Stands for the coefficient of each condition's stopping rule, or for OR and AND where there is none."""

JUDGED = ("sic", CAPACITY)
"""The figures of the verdicts, which speak of the whole curve and so have a simultaneous band."""

MAIN = "Main figures"
DISTRIBUTIONS = "Distributions"
WORKLOAD = "Capacity"
BOUNDS = "Race-model bounds"
ASSESSMENT = "Assessment functions"
VARIANCES = "Variances of the classical estimates"
CHECKS = "Model checks"


@dataclass(frozen=True)
class Recipe:
    """Each of `functions` gets a panel, and the `guides` are drawn over it as lines with no band.

    `cells` picks among a function's curves. `against` adds another estimate of the same curves.
    """

    title: str
    section: str
    functions: tuple[str, ...]
    reading: str = ""
    guides: tuple[str, ...] = ()
    cells: Literal["usual", "salience"] | tuple[str, ...] = "usual"
    against: Literal["empirical", "prior"] | None = None

    def suits(self, observed: Observed) -> bool:
        """A curve of another stopping rule or task can be drawn, but means nothing."""
        name = self.functions[0]
        base = FUNCTIONALS.get(empirical.base_of(name) if name in CURVES else "")
        if not base or not base.rule or not observed.rule:
            return True
        if "c_id" in name:
            return observed.task == "identification"
        if name in empirical.ASSESSMENTS and observed.task and base.rule == "or":
            return ("discrimination" in name) == (observed.task == "choice") and observed.rule == "or"
        return (
            base.of_no or base.rule == observed.rule or name.startswith(("conflict", "resilience", "c_stst"))
        )

    def resolve(self, capacities: list[str], supported: Collection[str]) -> list[str]:
        """The functions that one participant's cells support."""
        coefficients = capacities or ["c_or", "c_and"]
        wanted = [each for name in self.functions for each in (coefficients if name == CAPACITY else [name])]
        return [name for name in wanted if name in supported]


_BOUNDED = {
    "c_or_bounds": ("OR bounds, capacity space", "c_or", "ratio_bound"),
    "c_and_bounds": ("AND bounds, capacity space", "c_and", "ratio_bound"),
    "or_bounds": ("OR bounds, distribution functions", "redundant_cdf", "bound"),
    "and_bounds": ("AND bounds, distribution functions", "redundant_and_cdf", "bound"),
    "c_stst_bounds": ("STST bounds, capacity space", "c_stst", "ratio_bound"),
    "stst_bounds": ("STST bounds, distribution functions", "stst_cdf", "bound"),
    "no_bounds": ("Bounds on “no”, distribution functions", "no_target_cdf", "bound"),
}


def _recipes() -> dict[str, Recipe]:
    factorial = tuple(map(label, SIC_CELLS))
    recipes = {
        "sic": Recipe("Survivor interaction contrast", MAIN, ("sic",), guides.CURVES["sic"]),
        CAPACITY: Recipe("Capacity coefficient", MAIN, (CAPACITY,), guides.CURVES[CAPACITY]),
        "influence": Recipe(
            "Survivors of the SIC cells", MAIN, ("survivor",), guides.CURVES["influence"], cells=factorial
        ),
    }
    for name, functional in CELL_FUNCTIONS.items():
        recipes[name] = Recipe(functional.title, DISTRIBUTIONS, (name,), guides.CURVES.get(name, ""))
    recipes["capacity_by_salience"] = Recipe(
        "Capacity by salience", WORKLOAD, (CAPACITY,), guides.CURVES[CAPACITY], cells="salience"
    )
    for name, functional in CURVES.items():
        if functional.family in ("ratio", "difference"):
            reading = guides.CURVES.get(name) or guides.CURVES[CAPACITY if functional.ratio else "difference"]
            recipes[name] = Recipe(functional.title, WORKLOAD, (name,), reading)
    for name, (title, curve, family) in _BOUNDED.items():
        kind = (family, CURVES[curve].rule, CURVES[curve].of_no)
        lines = tuple(own for own, each in CURVES.items() if (each.family, each.rule, each.of_no) == kind)
        recipes[name] = Recipe(title, BOUNDS, (curve,), guides.CURVES["bounds"], lines)
    for model, about in empirical.ASSESSMENT_MODELS.items():
        four = tuple(name for name, each in empirical.ASSESSMENTS.items() if each.model == model)
        title = f"Assessment, {about.title}"
        recipes[f"assessment_{model}"] = Recipe(title, ASSESSMENT, four, guides.ASSESSMENT)
    for name, functional in CURVES.items():
        if functional.family == "variance":
            recipes[name] = Recipe(functional.title, VARIANCES, (name,))
    recipes["fit"] = Recipe(
        "Observed curves over the bands",
        CHECKS,
        ("survivor", "sic", CAPACITY),
        guides.CHECKS["empirical"],
        against="empirical",
    )
    recipes["prior"] = Recipe(
        "Prior bands", CHECKS, ("sic", CAPACITY), guides.CHECKS["prior_curves"], against="prior"
    )
    return recipes


RECIPES = _recipes()
