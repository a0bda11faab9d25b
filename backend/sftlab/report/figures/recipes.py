"""The figures that are made of curves: which curves, and how to read them."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import product
from typing import Literal

from sftlab.analysis.curves import empirical
from sftlab.core.cells import SIC_CELLS, Rule, label
from sftlab.core.functionals import CELL_FUNCTIONS, FUNCTIONALS
from sftlab.core.terms import CAPACITY_OF
from sftlab.report.text import guides

CURVES = FUNCTIONALS | empirical.EMPIRICAL
USUAL = (*CELL_FUNCTIONS, "sic", "c_or", "c_and", "c_stst", "resilience", "conflict_contrast")
"""The functions in `curves.csv`, which every analysis writes. The others are computed when asked for."""

CAPACITY = "capacity"
"""Stands for the coefficient of each condition's stopping rule, or for OR and AND where there is none."""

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

    def resolve(self, rule: Rule | None, supported: Collection[str]) -> list[str]:
        """The functions that one participant's cells support."""
        coefficients = [CAPACITY_OF[rule]] if rule else ["c_or", "c_and"]
        wanted = [each for name in self.functions for each in (coefficients if name == CAPACITY else [name])]
        return [name for name in wanted if name in supported]


_BOUNDED_RULES: tuple[Rule, ...] = ("or", "and")
_BOUNDED = {"ratio_bound": "capacity space", "bound": "distribution functions"}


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
    for (family, space), rule in product(_BOUNDED.items(), _BOUNDED_RULES):
        curve = CAPACITY_OF[rule] if family == "ratio_bound" else "redundant_cdf"
        lines = tuple(name for name, each in CURVES.items() if (each.family, each.rule) == (family, rule))
        name = f"{curve if family == 'ratio_bound' else rule}_bounds"
        title = f"{rule.upper()} bounds, {space}"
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
