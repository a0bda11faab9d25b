"""Every curve that sftlab draws, by name: its formula, its title and where the data support it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from inspect import signature
from typing import Literal

from sftlab.core.cells import Array, Rule
from sftlab.core.distribution import Distribution
from sftlab.core.formulas import (
    bound_and_lower,
    bound_and_upper,
    bound_or_lower,
    bound_or_upper,
    bound_stst_lower,
    bound_stst_upper,
    c_and,
    c_and_bound_lower,
    c_and_bound_upper,
    c_and_difference,
    c_id,
    c_id_difference,
    c_or,
    c_or_bound_lower,
    c_or_bound_upper,
    c_or_difference,
    c_stst,
    c_stst_bound_lower,
    c_stst_bound_upper,
    c_stst_difference,
    conflict_contrast,
    raab,
    resilience_contrast,
    sic,
    without_one,
    without_pairs,
)

Family = Literal[
    "cell", "sic", "ratio", "difference", "redundant", "bound", "ratio_bound", "assessment", "variance"
]
Side = Literal["upper", "lower"]


@dataclass(frozen=True)
class Functional:
    """A curve that sftlab draws. `baseline` is its value under the null; a `rate` is per unit of time.

    `needs` says where the data support it: see `support.times`. `rule` is the stopping rule that it assumes,
    `side` which way a bound limits, and `base` the function whose cells it takes, if it has none of its own.
    One that is `of_no` compares the "no" responses of a conjunction task.
    """

    title: str
    evaluate: Callable[..., Array]
    family: Family
    baseline: float | None = None
    rate: bool = False
    needs: Literal["any", "survivors", "responses"] = "any"
    rule: Rule | None = None
    side: Side | None = None
    base: str | None = None
    of_no: bool = False

    @property
    def ratio(self) -> bool:
        return self.family in ("ratio", "ratio_bound", "assessment")

    @cached_property
    def _takes_guesses(self) -> bool:
        return "guesses" in signature(self.evaluate).parameters

    def at(self, t: Array, parts: Iterable[Distribution], guesses: Distribution | None = None) -> Array:
        return self.evaluate(t, *parts, guesses=guesses) if self._takes_guesses else self.evaluate(t, *parts)


def _of_cell(title: str, evaluate: Callable[..., Array], rate: bool = False) -> Functional:
    return Functional(title, evaluate, "cell", rate=rate)


def _coefficient(
    name: str,
    rule: Rule,
    ratio: tuple[str, Callable[..., Array]],
    difference: tuple[str, Callable[..., Array]],
) -> dict[str, Functional]:
    """A ratio and its difference form."""
    first = Functional(*ratio, "ratio", 1, needs="survivors" if rule == "or" else "responses", rule=rule)
    second = Functional(*difference, "difference", 0, needs=first.needs, rule=rule, base=name)
    return {name: first, f"{name}_difference": second}


def _redundant(title: str, rule: Rule) -> Functional:
    """The curve that the bounds of a rule are set against."""
    return Functional(title, lambda t, both, *_: both.cdf(t), "redundant", rule=rule)


def _bound(title: str, evaluate: Callable[..., Array], rule: Rule, side: Side) -> Functional:
    return Functional(title, evaluate, "bound", rule=rule, side=side)


def _ratio_bound(title: str, evaluate: Callable[..., Array], rule: Rule, side: Side) -> Functional:
    needs: Literal["survivors", "responses"] = "survivors" if rule == "or" else "responses"
    return Functional(title, evaluate, "ratio_bound", needs=needs, rule=rule, side=side)


CELL_FUNCTIONS = {
    "hazard": _of_cell("Hazard, h(t)", lambda t, cell: cell.hazard(t), rate=True),
    "survivor": _of_cell("Survivor, S(t)", lambda t, cell: cell.survivor(t)),
    "density": _of_cell("Density, f(t)", lambda t, cell: cell.density(t), rate=True),
    "cdf": _of_cell("Distribution, F(t)", lambda t, cell: cell.cdf(t)),
    "cumulative_hazard": _of_cell("Cumulative hazard, H(t)", lambda t, cell: cell.cumulative_hazard(t)),
    "reverse_hazard": _of_cell("Reverse hazard, k(t)", lambda t, cell: cell.reverse_hazard(t), rate=True),
    "cumulative_reverse_hazard": _of_cell(
        "Cumulative reverse hazard, K(t)", lambda t, cell: cell.cumulative_reverse_hazard(t)
    ),
}

BOUNDS = {
    "bound_or_upper": _bound("Miller bound", bound_or_upper, "or", "upper"),
    "bound_or_lower": _bound("Grice bound", bound_or_lower, "or", "lower"),
    "bound_and_upper": _bound("Upper Colonius-Vorberg bound", bound_and_upper, "and", "upper"),
    "bound_and_lower": _bound("Lower Colonius-Vorberg bound", bound_and_lower, "and", "lower"),
}

CAPACITY_BOUNDS = {
    "c_or_bound_upper": _ratio_bound("Miller bound on C(t)", c_or_bound_upper, "or", "upper"),
    "c_or_bound_lower": _ratio_bound("Grice bound on C(t)", c_or_bound_lower, "or", "lower"),
    "c_and_bound_upper": _ratio_bound("Upper AND bound on C(t)", c_and_bound_upper, "and", "upper"),
    "c_and_bound_lower": _ratio_bound("Lower AND bound on C(t)", c_and_bound_lower, "and", "lower"),
}

SUBSET_BOUNDS = {
    "bound_or_upper_subsets": _bound(
        "Upper OR bound from subsets", lambda t, _, *cells: without_pairs(t, cells).min(0), "or", "upper"
    ),
    "bound_or_lower_subsets": _bound(
        "Lower OR bound from subsets", lambda t, _, *cells: without_one(t, cells).max(0), "or", "lower"
    ),
    "bound_and_upper_subsets": _bound(
        "Upper AND bound from subsets", lambda t, _, *cells: without_one(t, cells).min(0), "and", "upper"
    ),
    "bound_and_lower_subsets": _bound(
        "Lower AND bound from subsets", lambda t, _, *cells: without_pairs(t, cells).max(0), "and", "lower"
    ),
}
"""With three or more channels, the cells that lack one or two targets give tighter bounds."""

STST_BOUNDS = {
    "bound_stst_upper": _bound("Upper STST bound", bound_stst_upper, "stst", "upper"),
    "bound_stst_lower": _bound("Lower STST bound", bound_stst_lower, "stst", "lower"),
    "c_stst_bound_upper": _ratio_bound("Upper STST bound on C(t)", c_stst_bound_upper, "stst", "upper"),
    "c_stst_bound_lower": _ratio_bound("Lower STST bound on C(t)", c_stst_bound_lower, "stst", "lower"),
    "stst_cdf": _redundant("Target among distractors, F(t)", "stst"),
}

_NO_SIDE = {
    **_coefficient(
        "c_no", "or", ("“No” side capacity, C(t)", c_or), ("“No” side capacity difference", c_or_difference)
    ),
    "no_target_cdf": _redundant("No target, F(t)", "or"),
    "bound_no_upper": _bound("Miller bound on “no”", bound_or_upper, "or", "upper"),
    "bound_no_lower": _bound("Grice bound on “no”", bound_or_lower, "or", "lower"),
}
"""Saying "no" is a race between the channels that lack a target, so a trial with none is redundant."""

FUNCTIONALS = {
    **CELL_FUNCTIONS,
    "sic": Functional("SIC(t)", sic, "sic", 0),
    **_coefficient("c_or", "or", ("OR capacity, C(t)", c_or), ("OR capacity difference", c_or_difference)),
    **_coefficient(
        "c_and", "and", ("AND capacity, C(t)", c_and), ("AND capacity difference", c_and_difference)
    ),
    **_coefficient(
        "c_stst", "stst", ("STST capacity, C(t)", c_stst), ("STST capacity difference", c_stst_difference)
    ),
    **_coefficient(
        "c_id",
        "and",
        ("Identification capacity, C(t)", c_id),
        ("Identification capacity difference", c_id_difference),
    ),
    # Resilience is OR capacity with a distractor in place of each absent target.
    **_coefficient(
        "resilience",
        "or",
        ("Resilience, R(t)", c_or),
        ("Resilience in difference form", c_or_difference),
    ),
    "resilience_contrast": Functional(
        "Resilience, strong minus weak", resilience_contrast, "ratio", 0, needs="survivors", rule="or"
    ),
    "conflict_contrast": Functional(
        "Conflict contrast, CCF(t)", conflict_contrast, "difference", 0, needs="survivors", rule="or"
    ),
    "redundant_cdf": _redundant("Redundant targets, F(t)", "or"),
    "redundant_and_cdf": _redundant("Redundant targets, F(t)", "and"),
    "raab": Functional("Raab's race, F(t)", raab, "redundant", rule="or"),
    **BOUNDS,
    **STST_BOUNDS,
    **CAPACITY_BOUNDS,
    **SUBSET_BOUNDS,
    **{name: replace(functional, of_no=True) for name, functional in _NO_SIDE.items()},
}
