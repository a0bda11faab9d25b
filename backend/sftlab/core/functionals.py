"""The functionals of SFT, each written once over `Distribution`.

Each takes times (T,) and distributions, and returns (..., T). A ratio is not finite where its
denominator is zero. `both` is the cell with every target, and `singles` has one cell for each channel.
`guesses` is the distribution of false alarms, with H_0 and F_0, if there are any.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from inspect import signature
from itertools import combinations
from math import isqrt
from typing import Literal

import numpy as np

from sftlab.core.cells import Array, Rule
from sftlab.core.distribution import Distribution


def _ratio(top: Array, bottom: Array) -> Array:
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return top / bottom


def race_hazard(t: Array, *singles: Distribution) -> Array:
    """H_A + H_B: the cumulative hazard of an unlimited-capacity race."""
    return reduce(np.add, (single.cumulative_hazard(t) for single in singles))


def exhaustive_log_cdf(t: Array, *singles: Distribution, guesses: Distribution | None = None) -> Array:
    """K_A + K_B: ln F of unlimited-capacity exhaustive processing.

    Guesses are taken out of each single target, S / S_0, and put back once.
    """
    if guesses is None:
        return reduce(np.add, (single.cumulative_reverse_hazard(t) for single in singles))
    unguessed = np.maximum(guesses.survivor(t), 1e-12)
    decided = reduce(np.multiply, ((1 - single.survivor(t) / unguessed).clip(min=0) for single in singles))
    with np.errstate(divide="ignore"):
        return np.log1p(unguessed * (decided - 1))


def crowded_log_cdf(t: Array, alone: Distribution, guesses: Distribution | None = None) -> Array:
    """K of a target that distractors do not slow, though they add `guesses` of their own."""
    if guesses is None:
        return alone.cumulative_reverse_hazard(t)
    with np.errstate(divide="ignore"):
        return np.log1p(-alone.survivor(t) * guesses.survivor(t))


def _extra_guesses(
    value: Callable[[Distribution], Array], guesses: Distribution | None, n: int
) -> Array | float:
    """False alarms enter each of n single-target cells, but the redundant one only once."""
    return 0.0 if guesses is None else (n - 1) * value(guesses)


def race_observed(t: Array, both: Distribution, n: int, guesses: Distribution | None) -> Array:
    """H_AB + H_0, which equals `race_hazard` of the n single targets under unlimited capacity."""
    return both.cumulative_hazard(t) + _extra_guesses(lambda each: each.cumulative_hazard(t), guesses, n)


def c_or(t: Array, both: Distribution, *singles: Distribution, guesses: Distribution | None = None) -> Array:
    """(H_AB + H_0) / (H_A + H_B), which with no false alarms is that of Townsend and Nozawa (1995)."""
    return _ratio(race_observed(t, both, len(singles), guesses), race_hazard(t, *singles))


def c_or_difference(
    t: Array, both: Distribution, *singles: Distribution, guesses: Distribution | None = None
) -> Array:
    """H_AB + H_0 - (H_A + H_B)."""
    return race_observed(t, both, len(singles), guesses) - race_hazard(t, *singles)


def c_and(t: Array, both: Distribution, *singles: Distribution, guesses: Distribution | None = None) -> Array:
    """(K_A + K_B) / K_AB (Townsend & Wenger, 2004)."""
    return _ratio(exhaustive_log_cdf(t, *singles, guesses=guesses), both.cumulative_reverse_hazard(t))


def c_and_difference(
    t: Array, both: Distribution, *singles: Distribution, guesses: Distribution | None = None
) -> Array:
    """K_AB - (K_A + K_B)."""
    with np.errstate(invalid="ignore"):
        return both.cumulative_reverse_hazard(t) - exhaustive_log_cdf(t, *singles, guesses=guesses)


def c_stst(
    t: Array, crowded: Distribution, alone: Distribution, guesses: Distribution | None = None
) -> Array:
    """K_alone / K_crowded: a target among distractors against the same target alone."""
    return _ratio(crowded_log_cdf(t, alone, guesses), crowded.cumulative_reverse_hazard(t))


def c_stst_difference(
    t: Array, crowded: Distribution, alone: Distribution, guesses: Distribution | None = None
) -> Array:
    """K_crowded - K_alone."""
    with np.errstate(invalid="ignore"):
        return crowded.cumulative_reverse_hazard(t) - crowded_log_cdf(t, alone, guesses)


def c_id(t: Array, both: Distribution, neither: Distribution, *singles: Distribution) -> Array:
    """(K_A + K_B) / (K_AB + K_neither), for tasks in which an absent target must be identified too.

    The single-target cells of n channels hold n - 1 absences of each target, so K_neither counts n - 1 times.
    """
    return _ratio(
        exhaustive_log_cdf(t, *singles), exhaustive_log_cdf(t, both, *[neither] * (len(singles) - 1))
    )


def c_id_difference(t: Array, both: Distribution, neither: Distribution, *singles: Distribution) -> Array:
    """K_AB + K_neither - (K_A + K_B)."""
    with np.errstate(invalid="ignore"):
        return c_and_difference(t, both, *singles) + (len(singles) - 1) * neither.cumulative_reverse_hazard(t)


def conflict_contrast(
    t: Array, ay_weak: Distribution, xb_weak: Distribution, ay_strong: Distribution, xb_strong: Distribution
) -> Array:
    """(H_AY,weak - H_AY,strong) + (H_XB,weak - H_XB,strong), by the salience of the distractor."""
    return race_hazard(t, ay_weak, xb_weak) - race_hazard(t, ay_strong, xb_strong)


def resilience_contrast(
    t: Array, both: Distribution, *singles: Distribution, guesses: Distribution | None = None
) -> Array:
    """R_strong - R_weak, from the cells with a weak distractor and then those with a strong one."""
    half = len(singles) // 2
    with np.errstate(invalid="ignore"):
        return c_or(t, both, *singles[half:], guesses=guesses) - c_or(
            t, both, *singles[:half], guesses=guesses
        )


def _cdfs(t: Array, cells: tuple[Distribution, ...]) -> Array:
    return np.array([cell.cdf(t) for cell in cells])


def _log_all_at_least(log_chances: Array) -> Array:
    """ln of the least probability that events with these log chances, shape (events, ...), all happen."""
    with np.errstate(divide="ignore"):
        return np.log1p(np.maximum(np.expm1(log_chances).sum(axis=0), -1))


def bound_or_upper(
    t: Array, both: Distribution, *singles: Distribution, guesses: Distribution | None = None
) -> Array:
    """F_A + F_B - F_0, which no race exceeds (Miller).

    Every bound takes `both`, though it does not read it, so that it is drawn over the times of that cell.
    """
    return _cdfs(t, singles).sum(axis=0) - _extra_guesses(lambda each: each.cdf(t), guesses, len(singles))


def raab(t: Array, both: Distribution, *singles: Distribution, guesses: Distribution | None = None) -> Array:
    """1 - S_A S_B / S_0: a race between independent channels (Raab, 1962)."""
    unguessed = 1.0 if guesses is None else np.maximum(guesses.survivor(t), 1e-12) ** (len(singles) - 1)
    return (1 - (1 - _cdfs(t, singles)).prod(axis=0) / unguessed).clip(min=0)


def bound_or_lower(t: Array, both: Distribution, *singles: Distribution) -> Array:
    """max(F_A, F_B) (Grice)."""
    return _cdfs(t, singles).max(axis=0)


def bound_and_upper(t: Array, both: Distribution, *singles: Distribution) -> Array:
    """min(F_A, F_B) (Colonius-Vorberg)."""
    return _cdfs(t, singles).min(axis=0)


def bound_and_lower(t: Array, both: Distribution, *singles: Distribution) -> Array:
    """F_A + F_B - 1 (Colonius-Vorberg)."""
    return _cdfs(t, singles).sum(axis=0) - (len(singles) - 1)


def _without_one(t: Array, subsets: tuple[Distribution, ...]) -> Array:
    """F of the n cells that lack one target, which come before the n (n - 1) / 2 that lack two."""
    return _cdfs(t, subsets[: isqrt(2 * len(subsets))])


def _without_pairs(t: Array, subsets: tuple[Distribution, ...]) -> Array:
    """F(without i) + F(without j) - F(without both), for each pair of channels."""
    one = _without_one(t, subsets)
    return np.array([a + b for a, b in combinations(one, 2)]) - _cdfs(t, subsets[len(one) :])


def _as_capacity(
    t: Array, bound: Array, singles: tuple[Distribution, ...], guesses: Distribution | None
) -> Array:
    """The OR coefficient of redundant targets whose H is at `bound`."""
    extra = _extra_guesses(lambda each: each.cumulative_hazard(t), guesses, len(singles))
    return _ratio(bound + extra, race_hazard(t, *singles))


def c_or_bound_upper(
    t: Array, both: Distribution, *singles: Distribution, guesses: Distribution | None = None
) -> Array:
    """Miller's bound as a capacity, ln(S_A + S_B - 1) / ln(S_A S_B); infinite once it bounds nothing."""
    bound = np.expm1([-single.cumulative_hazard(t) for single in singles]).sum(axis=0)
    bound = bound + _extra_guesses(lambda each: each.cdf(t), guesses, len(singles))
    with np.errstate(divide="ignore"):
        return _as_capacity(t, -np.log1p(np.clip(bound, -1, 0)), singles, guesses)


def c_or_bound_lower(
    t: Array, both: Distribution, *singles: Distribution, guesses: Distribution | None = None
) -> Array:
    """Grice's bound as a capacity, max(H_A, H_B) / (H_A + H_B)."""
    return _as_capacity(
        t, np.max([single.cumulative_hazard(t) for single in singles], axis=0), singles, guesses
    )


def c_and_bound_upper(
    t: Array, both: Distribution, *singles: Distribution, guesses: Distribution | None = None
) -> Array:
    """The upper AND bound as a capacity, (K_A + K_B) / min(K_A, K_B)."""
    log_cdfs = np.array([single.cumulative_reverse_hazard(t) for single in singles])
    return _ratio(exhaustive_log_cdf(t, *singles, guesses=guesses), log_cdfs.min(axis=0))


def c_and_bound_lower(
    t: Array, both: Distribution, *singles: Distribution, guesses: Distribution | None = None
) -> Array:
    """The lower AND bound as a capacity, (K_A + K_B) / ln(F_A + F_B - 1); zero while it bounds nothing."""
    log_cdfs = np.array([single.cumulative_reverse_hazard(t) for single in singles])
    return _ratio(exhaustive_log_cdf(t, *singles, guesses=guesses), _log_all_at_least(log_cdfs))


def bound_stst_upper(t: Array, crowded: Distribution, alone: Distribution, *singles: Distribution) -> Array:
    """F_A + F_B: a target among distractors is found no sooner than any race of the channels ends."""
    return bound_or_upper(t, crowded, *singles)


def bound_stst_lower(t: Array, crowded: Distribution, alone: Distribution, *singles: Distribution) -> Array:
    """F_A F_B: nor later than independent channels have all finished."""
    return _cdfs(t, singles).prod(axis=0)


def c_stst_bound_upper(t: Array, crowded: Distribution, alone: Distribution, *singles: Distribution) -> Array:
    """The upper STST bound as a capacity, K_alone / ln(F_A + F_B); infinite once it bounds nothing."""
    with np.errstate(divide="ignore"):
        log = np.log(bound_or_upper(t, crowded, *singles).clip(max=1))
    return np.abs(_ratio(alone.cumulative_reverse_hazard(t), log))


def c_stst_bound_lower(t: Array, crowded: Distribution, alone: Distribution, *singles: Distribution) -> Array:
    """The lower STST bound as a capacity, K_alone / (K_A + K_B)."""
    return _ratio(alone.cumulative_reverse_hazard(t), exhaustive_log_cdf(t, *singles))


def sic(t: Array, ll: Distribution, lh: Distribution, hl: Distribution, hh: Distribution) -> Array:
    """S_LL - S_LH - S_HL + S_HH (Townsend & Nozawa, 1995)."""
    return ll.survivor(t) - lh.survivor(t) - hl.survivor(t) + hh.survivor(t)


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


def capacity_sides(
    rule: Rule | None, t: Array, both: Distribution, *singles: Distribution, guesses: Distribution | None
) -> tuple[Array, Array]:
    """A coefficient's numerator and denominator, as positive numbers."""
    if rule == "or":
        return race_observed(t, both, len(singles), guesses), race_hazard(t, *singles)
    if rule == "stst":
        return -crowded_log_cdf(t, singles[0], guesses), -both.cumulative_reverse_hazard(t)
    return -exhaustive_log_cdf(t, *singles, guesses=guesses), -both.cumulative_reverse_hazard(t)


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
        "Upper OR bound from subsets", lambda t, _, *cells: _without_pairs(t, cells).min(0), "or", "upper"
    ),
    "bound_or_lower_subsets": _bound(
        "Lower OR bound from subsets", lambda t, _, *cells: _without_one(t, cells).max(0), "or", "lower"
    ),
    "bound_and_upper_subsets": _bound(
        "Upper AND bound from subsets", lambda t, _, *cells: _without_one(t, cells).min(0), "and", "upper"
    ),
    "bound_and_lower_subsets": _bound(
        "Lower AND bound from subsets", lambda t, _, *cells: _without_pairs(t, cells).max(0), "and", "lower"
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
