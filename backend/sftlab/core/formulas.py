"""The formulas of SFT, each written once over `Distribution`.

Each takes times (T,) and distributions, and returns (..., T). A ratio is not finite where its
denominator is zero. `both` is the cell with every target, and `singles` has one cell for each channel.
`guesses` is the distribution of false alarms, with H_0 and F_0, if there are any.
"""

from collections.abc import Callable
from functools import reduce
from itertools import combinations
from math import isqrt

import numpy as np

from sftlab.core.cells import Array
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


def _identification_sides(
    t: Array, both: Distribution, neither: Distribution, *singles: Distribution
) -> tuple[Array, Array]:
    return -exhaustive_log_cdf(t, *singles), -exhaustive_log_cdf(t, both, *[neither] * (len(singles) - 1))


def c_id(t: Array, both: Distribution, neither: Distribution, *singles: Distribution) -> Array:
    """(K_A + K_B) / (K_AB + K_neither), for tasks in which an absent target must be identified too.

    The single-target cells of n channels hold n - 1 absences of each target, so K_neither counts n - 1 times.
    """
    return _ratio(*_identification_sides(t, both, neither, *singles))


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


def without_one(t: Array, subsets: tuple[Distribution, ...]) -> Array:
    """F of the n cells that lack one target, which come before the n (n - 1) / 2 that lack two."""
    return _cdfs(t, subsets[: isqrt(2 * len(subsets))])


def without_pairs(t: Array, subsets: tuple[Distribution, ...]) -> Array:
    """F(without i) + F(without j) - F(without both), for each pair of channels."""
    one = without_one(t, subsets)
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


def capacity_sides(
    function: str, t: Array, both: Distribution, *others: Distribution, guesses: Distribution | None
) -> tuple[Array, Array]:
    """A coefficient's numerator and denominator, as positive numbers."""
    if function == "c_id":
        return _identification_sides(t, both, *others)
    if function == "c_stst":
        return -crowded_log_cdf(t, others[0], guesses), -both.cumulative_reverse_hazard(t)
    if function == "c_and":
        return -exhaustive_log_cdf(t, *others, guesses=guesses), -both.cumulative_reverse_hazard(t)
    return race_observed(t, both, len(others), guesses), race_hazard(t, *others)
