"""A participant's curves, computed from the stored draws when they are asked for, so that no view refits."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from sftlab import parallel
from sftlab.analysis.observed import Fitted, Kept, Observed
from sftlab.analysis.participant.curves import empirical
from sftlab.analysis.participant.curves.posterior import posterior_curves
from sftlab.analysis.records.curve import Band, Curve, Source
from sftlab.analysis.result import Result
from sftlab.core.keys import Key
from sftlab.core.terms import POOLED, Term
from sftlab.errors import InputError

_Curves = dict[tuple[Term, Band], Curve | None]


def _terms(observed: Observed, functions: Sequence[str], pooled: bool = False) -> list[Term]:
    wanted = [term for term in observed.terms if term.function in functions or not functions]
    over_saliences = {term.function for term in wanted if pooled and term.cell == POOLED}
    return [term for term in wanted if term.cell == POOLED or term.function not in over_saliences]


def _posterior_curves(
    observed: Observed, fitted: Fitted, wanted: Iterable[tuple[Term, Band]], level: float | None
) -> _Curves:
    found: _Curves = {}
    fitted = Kept(fitted)
    for name, same in groupby(wanted, lambda each: observed.readings(each[0].function)[0].name):
        reading = observed.reading(*name)
        found |= posterior_curves(reading.cells, observed.drawn(reading, fitted), same, level)
    return found


def curves_of(
    result: Result,
    subject: str,
    condition: str,
    *functions: str,
    source: Source = "posterior",
    level: float | None = 0.95,
    band: Band = "pointwise",
    pooled: bool = False,
) -> list[Curve]:
    """The curves of the named functions (by default all), with no band if `level` is None.

    Asking for several in one call shares work. Without a Bayesian model only empirical ones exist.
    `pooled` spares the posterior curves for each salience of a function that has a pooled one.
    """
    if level is not None and not 0 < level < 1:
        raise InputError("A band's level is a probability, such as 0.95.")
    observed = result.observed(subject, condition)
    if source == "empirical":
        return empirical.observed_curves(observed, functions, level=level, band=band, seed=observed.seed)
    if result.posterior is None or not observed.terms:
        return []
    wanted = [(term, band) for term in _terms(observed, functions, pooled)]
    # Files, report and pages all ask for the default level.
    kept = (source, level) == ("posterior", 0.95) and not result.is_large
    known = result.cache.setdefault(("curves", subject, condition), {}) if kept else {}
    if missing := [each for each in wanted if each not in known]:
        fitted = result.fitted(subject, condition, prior=source == "prior")
        known |= _posterior_curves(observed, fitted, missing, level)
    return [curve for each in wanted if (curve := known[each])]


def prepare(result: Result, functions: Sequence[str], cores: int) -> None:
    """Compute now, on several cores, everyone's usual curves of these functions, if they can be kept.

    Those of the verdicts get both kinds of band.
    """
    if result.posterior is None or result.is_large:
        return

    def derive(key: Key) -> _Curves:
        observed = result.observed(*key)
        judged = _terms(observed, ["sic", *observed.capacities], pooled=True)
        bands: tuple[Band, ...] = ("pointwise", "simultaneous")
        wanted = [(t, band) for t in _terms(observed, functions) for band in bands[: 1 + (t in judged)]]
        return _posterior_curves(observed, result.fitted(*key), wanted, 0.95)

    keys = [found.key for found in result.findings.participants]
    for key, found in zip(keys, parallel.each(derive, keys, cores), strict=True):
        result.cache["curves", *key] = found
