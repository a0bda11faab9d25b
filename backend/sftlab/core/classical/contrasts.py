"""Weighted log-rank tests of contrasts of H or K (Houpt & Townsend, 2012), and the contrasts' variances."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from sftlab.core.cells import Array
from sftlab.core.classical.estimators import Empirical
from sftlab.core.distribution import Tabulated
from sftlab.core.formulas import c_and_difference, c_stst_difference

_NONE = 1e-9
"""A weighted count below this is rounding error."""


_SHARES = np.arange(2, 20) / 20
_NUDGE = 1e-5


def _z_at_quantiles(
    difference: Callable[..., Array], cells: Sequence[Empirical], guesses: Empirical
) -> float:
    """The sum of a difference over quantiles of the first cell, over its error by the delta method."""
    first, parts = cells[0], [*cells, guesses]
    shares = first.cdf(first.times)
    t = first.times[shares.searchsorted(_SHARES * shares[-1])]
    hazards = -np.log(np.maximum([each.survivor(t) for each in parts], _NONE))
    # Each part has its H as it is, and then as it would be if one part after another were nudged.
    *own, guessed = map(Tabulated, hazards[:, None] + _NUDGE * np.eye(len(parts) + 1)[1:, :, None])
    values = difference(t, *own, guesses=guessed)
    known = np.isfinite(values).all(axis=0)
    value, slopes = values[0, known], (values[1:, known] - values[0, known]) / _NUDGE
    variances = (each.variance(t[known], reverse=False) for each in parts)
    variance = sum(s @ np.minimum.outer(v, v) @ s for s, v in zip(slopes, variances, strict=True))
    return float(value.sum() / np.sqrt(variance)) if variance > _NONE else np.nan


@dataclass(frozen=True)
class HazardContrast:
    """A sum of H, or with `reverse` of K, that is zero under the null hypothesis.

    `coefficients` gives one for each distribution, given how many there are. An `overlap` test uses only
    the times at which every distribution has trials at risk. A `guessing` one adds the H of false alarms.
    They are no term of a sum of K, so such a contrast is then the functional `with_guesses`.
    """

    coefficients: Callable[[int], Sequence[int]]
    reverse: bool
    overlap: bool = False
    guessing: bool = False
    with_guesses: Callable[..., Array] | None = None

    def _terms(self, cells: Sequence[Empirical], guesses: Empirical | None) -> list[tuple[int, Empirical]]:
        terms = list(zip(self.coefficients(len(cells)), cells, strict=True))
        return [*terms, (len(cells) - 2, guesses)] if guesses and self.guessing else terms

    def variance(self, t: Array, *cells: Empirical, guesses: Empirical | None = None) -> Array:
        terms = self._terms(cells, guesses)
        return reduce(np.add, (c**2 * cell.variance(t, reverse=self.reverse) for c, cell in terms))

    def z(self, *cells: Empirical, guesses: Empirical | None = None) -> float:
        """Standard normal under the null, and positive where the contrast is; NaN if the cells never overlap.

        Each jump is weighted by W = Y+ Y- / (Y+ + Y-), where Y+ counts the trials at risk in the cells that
        are added and Y- in those that are subtracted. False alarms do not count in either.
        """
        if guesses and self.with_guesses:
            return _z_at_quantiles(self.with_guesses, cells, guesses)
        coefficients = np.array(self.coefficients(len(cells)))
        terms = self._terms(cells, guesses)
        steps = [cell.backward if self.reverse else cell.forward for _, cell in terms]
        times = np.concatenate([own.times for own in steps])
        at_risk = np.array([cell.at_risk(times, reverse=self.reverse) for cell in cells], float)
        added, subtracted = at_risk[coefficients > 0].sum(axis=0), at_risk[coefficients < 0].sum(axis=0)
        weight = added * subtracted / np.maximum(added + subtracted, _NONE)
        weight *= np.repeat([c for c, _ in terms], [len(own.times) for own in steps])
        if self.overlap:
            weight *= at_risk.min(axis=0) > _NONE
        total = (weight * np.concatenate([own.sizes for own in steps])).sum()
        variance = (weight**2 * np.concatenate([own.variances for own in steps])).sum()
        return float((-total if self.reverse else total) / np.sqrt(variance)) if variance > _NONE else np.nan


def _first_against_rest(n: int) -> list[int]:
    return [1] + [-1] * (n - 1)


RACE = HazardContrast(_first_against_rest, reverse=False, guessing=True)
EXHAUSTIVE = HazardContrast(_first_against_rest, reverse=True)

CONTRASTS = {
    **dict.fromkeys(("c_or", "c_no", "resilience"), RACE),
    "c_and": replace(EXHAUSTIVE, with_guesses=c_and_difference),
    "c_stst": replace(EXHAUSTIVE, with_guesses=c_stst_difference),
    "c_id": HazardContrast(lambda n: [1, n - 3] + [-1] * (n - 2), reverse=True),
    "conflict_contrast": HazardContrast(lambda _: [1, 1, -1, -1], reverse=False, overlap=True),
}
"""The contrast that is zero when each functional is at its baseline."""
