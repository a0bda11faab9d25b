"""Functional principal components of capacity and assessment curves over participants."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from sftlab.analysis.observed import Observed
from sftlab.analysis.participant.curves.empirical import EMPIRICAL, functions, observed_curves
from sftlab.analysis.result import Result
from sftlab.core.cells import Array
from sftlab.core.classical.components import complete, principal_components, smooth
from sftlab.core.keys import Key
from sftlab.errors import InputError

Register = Literal["median", "mean", "none"]

MIN_CURVES = 3
_POINTS = 100
_CENTRAL = (0.05, 0.95)
_COVERED = 0.75
_LEAST_SHARE = 0.25

_CENTRES: dict[Register, Callable[[Array], float]] = {
    "median": np.median,
    "mean": np.mean,
    "none": lambda rt: 0.0,
}


@dataclass(frozen=True)
class Fpca:
    """N smoothed `curves` (N, T) at registered `time` (T,), and K `components` (K, T) around their `mean`.

    A curve is about the mean plus its scores times the components, so a component is the change for one SD
    of its score. `scores` has subject, condition, shift (the time subtracted) and pc1 to pcK, a row for each
    curve. `explained` (K,) are shares of the curves' variance. Participants `without_curve` or
    whose curve is `too_short` are left out; the curves of those `extended` lack over a tenth of the times.
    """

    function: str
    time: Array
    mean: Array
    curves: Array
    components: Array
    explained: Array
    scores: pd.DataFrame
    without_curve: list[Key]
    too_short: list[Key]
    extended: list[Key]


@dataclass(frozen=True)
class _Member:
    """One participant in one condition, with the registered times that their curve covers."""

    key: Key
    observed: Observed
    shift: float
    start: float
    end: float

    def values(self, function: str, time: Array) -> Array:
        """The pooled curve at registered times, and NaN where it is unknown."""
        values = np.full(len(time), np.nan)
        inside = (time >= self.start) & (time <= self.end)
        for curve in observed_curves(self.observed, [function], times=time[inside] + self.shift, pooled=True):
            values[np.isin(time + self.shift, curve.time)] = curve.median
        return values


def _has_baseline(name: str) -> bool:
    return name in EMPIRICAL and EMPIRICAL[name].family != "sic" and EMPIRICAL[name].baseline is not None


def _keys(result: Result, condition: str | None) -> list[Key]:
    return [key for key in result.dataset.groups if condition in (None, key.condition)]


def available(result: Result, condition: str | None) -> dict[str, str]:
    """The titles of the functions that enough participants have."""
    counts = dict.fromkeys(filter(_has_baseline, EMPIRICAL), 0)
    for key in _keys(result, condition):
        wanted = [name for name, count in counts.items() if count < MIN_CURVES]
        for name in functions(result.observed(*key), wanted):
            counts[name] += 1
    return {name: EMPIRICAL[name].title for name, count in counts.items() if count >= MIN_CURVES}


def _member(key: Key, observed: Observed, function: str, register: Register) -> _Member | None:
    """A curve is used over the central RTs only, as a ratio's noisy ends would swamp the components."""
    curve = next(iter(observed_curves(observed, [function], pooled=True)), None)
    if curve is None:
        return None
    rt = np.concatenate([sample.correct_rt for cell, sample in observed.to_fit.items() if max(cell) > 0])
    low, high = np.quantile(rt, _CENTRAL)
    shift = _CENTRES[register](rt)
    start, end = max(curve.time[0], low) - shift, min(curve.time[-1], high) - shift
    return _Member(key, observed, shift, start, end) if start < end else None


def _require(count: int, function: str) -> None:
    if count < MIN_CURVES:
        raise InputError(
            f"Functional PCA needs {MIN_CURVES} curves over shared times, and {EMPIRICAL[function].title} "
            f"has {count}. Choose another function or registration."
        )


def fpca(
    result: Result,
    condition: str | None,
    function: str,
    *,
    components: int = 3,
    register: Register = "median",
    rotate: bool = False,
) -> Fpca:
    """Decompose the empirical pooled curves of one condition, or with None of all conditions together.

    Each curve is shifted by its participant's median or mean RT, read over the times that most of them
    cover, and smoothed. `rotate` applies varimax.
    """
    if not _has_baseline(function):
        raise InputError(f"Functional PCA takes one of {', '.join(filter(_has_baseline, EMPIRICAL))}.")
    if register not in _CENTRES or components < 1:
        raise InputError(f"Ask for one or more components, and register by {', '.join(_CENTRES)}.")
    found = {key: _member(key, result.observed(*key), function, register) for key in _keys(result, condition)}
    members = [member for member in found.values() if member]
    _require(len(members), function)
    start = np.quantile([member.start for member in members], _COVERED)
    end = np.quantile([member.end for member in members], 1 - _COVERED)
    _require(len(members) if start < end else 0, function)
    time = np.linspace(start, end, _POINTS)
    values = np.array([member.values(function, time) for member in members])
    known = np.isfinite(values).mean(axis=1)
    used = known >= _LEAST_SHARE
    _require(int(used.sum()), function)
    smoothed = smooth(complete(values[used]))
    shapes, scores, explained = principal_components(smoothed, components, rotate)
    if not len(shapes):
        raise InputError("The participants' curves are all the same, so they have no components.")
    table = pd.DataFrame([(*m.key, m.shift) for m in members], columns=["subject", "condition", "shift"])
    table = table[used].reset_index(drop=True).assign(**{f"pc{k}": s for k, s in enumerate(scores.T, 1)})
    return Fpca(
        function,
        time,
        smoothed.mean(axis=0),
        smoothed,
        shapes,
        explained,
        table,
        [key for key in found if not found[key]],
        [m.key for m, ok in zip(members, used, strict=True) if not ok],
        [m.key for m, share in zip(members, known, strict=True) if _LEAST_SHARE <= share < 0.9],
    )
