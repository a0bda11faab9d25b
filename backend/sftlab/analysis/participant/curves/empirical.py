"""Curves estimated straight from the trials, with bootstrap bands."""

from collections.abc import Iterable
from functools import cache, partial
from itertools import groupby, product, starmap
from typing import Any, NamedTuple

import numpy as np

from sftlab.analysis.observed import Observed, Reading
from sftlab.analysis.records.curve import Band, Curve
from sftlab.core import support
from sftlab.core.bands import BANDS
from sftlab.core.cells import MIN_TRIALS, Array, Cells, Rule, Sample, estimable
from sftlab.core.classical.assessment import Outcome, assessment
from sftlab.core.classical.contrasts import CONTRASTS, EXHAUSTIVE, RACE
from sftlab.core.classical.pooling import Estimates
from sftlab.core.functionals import FUNCTIONALS, Functional
from sftlab.core.tasks import Task
from sftlab.core.terms import CAPACITY_OF, POOLED, Matcher, Pools, Term, stst_discrimination_pools, terms

RESAMPLES: dict[Band, int] = {"pointwise": 1000, "simultaneous": 2000}


class AssessmentModel(NamedTuple):
    """It takes the cells of its rule's capacity, unless it has `pools` of its own."""

    title: str
    rule: Rule
    pools: Matcher | None = None


ASSESSMENT_MODELS = {
    "or_detection": AssessmentModel("OR detection", "or"),
    "or_discrimination": AssessmentModel("OR discrimination", "or"),
    "and_any": AssessmentModel("AND", "and"),
    "stst_any": AssessmentModel("STST detection", "stst"),
    "stst_discrimination": AssessmentModel("STST discrimination", "stst", stst_discrimination_pools),
}


class Assessment(NamedTuple):
    model: str
    outcome: Outcome

    @property
    def words(self) -> tuple[str, str]:
        correct, fast = self.outcome
        return "correct" if correct else "incorrect", "fast" if fast else "slow"

    @property
    def functional(self) -> Functional:
        title, rule, _ = ASSESSMENT_MODELS[self.model]
        evaluate = partial(assessment, self.model, self.outcome)
        title = f"{title} assessment, {' and '.join(self.words)}"
        return Functional(title, evaluate, "assessment", 1, rule=rule, base=CAPACITY_OF[rule])


ASSESSMENTS = {
    "_".join(("assessment", each.model, *each.words)): each
    for each in starmap(Assessment, product(ASSESSMENT_MODELS, product((True, False), repeat=2)))
}
_VARIANCES = {
    "cumulative_hazard": RACE,
    "cumulative_reverse_hazard": EXHAUSTIVE,
    **{f"{name}_difference" if FUNCTIONALS[name].ratio else name: each for name, each in CONTRASTS.items()},
}

EMPIRICAL: dict[str, Functional] = {
    **{name: functional for name, functional in FUNCTIONALS.items() if not functional.rate},
    **{name: each.functional for name, each in ASSESSMENTS.items()},
    **{
        f"{name}_variance": Functional(
            f"{FUNCTIONALS[name].title}: variance", contrast.variance, "variance", base=name
        )
        for name, contrast in _VARIANCES.items()
    },
}
"""Every function with an empirical estimate. A step function has no hazard or density."""


def base_of(name: str) -> str:
    """The functional whose terms a function takes."""
    return name if name in FUNCTIONALS else EMPIRICAL[name].base or name


def _assessment_times(term: Term, cells: Cells) -> Array:
    """Times by which every pool has begun to give responses of this accuracy, and none has run out."""
    model, (correct, fast) = ASSESSMENTS[term.function]
    both, *singles = (
        np.sort(np.concatenate([cells[cell].rt[cells[cell].correct == correct] for cell in set(pool)]))
        for pool in term.pools
    )
    singles = singles[:1] if model == "stst_discrimination" else singles
    # Where one channel's response is enough for the prediction, the other need not have any.
    needs_all = model == ("and_any" if correct else "or_detection")
    sources = singles if needs_all else [np.sort(np.concatenate(singles))]
    if len(both) < MIN_TRIALS or min(map(len, sources)) < MIN_TRIALS // 2:
        return np.empty(0)
    starts, ends = np.array([support.limits(rt) for rt in (both, *sources)]).T
    start, end = (starts.max(), ends.max()) if fast else (starts.min(), ends.min())
    return np.linspace(start, end, support.POINTS if start < end else 0)


def _supported(designed: list[Term], cells: Cells, names: Iterable[str]) -> dict[Term, Array]:
    by_function: dict[str, list[Term]] = {}
    for term in designed:
        by_function.setdefault(term.function, []).append(term)
    found = {}
    grids: dict[object, Array] = {}
    for name in filter(EMPIRICAL.__contains__, names):
        bases = by_function.get(base_of(name), [])
        if bases and name in ASSESSMENTS and (own := ASSESSMENT_MODELS[ASSESSMENTS[name].model].pools):
            bases = [Term(bases[0].function, *match) for match in own(estimable(cells)).items()]
        for base in bases:
            term, functional = Term(name, base.cell, base.pools), FUNCTIONALS[base.function]
            key = (base.pools, name if name in ASSESSMENTS else (functional.needs, functional.ratio))
            if key not in grids:
                grids[key] = (
                    _assessment_times(term, cells) if name in ASSESSMENTS else support.times(base, cells)
                )
            if len(grids[key]):
                found[term] = grids[key]
    return found


def functions(observed: Observed, among: Iterable[str] = EMPIRICAL) -> dict[str, Functional]:
    """The functions of which these trials give at least one curve."""
    supported = _supported(observed.terms, observed.cells, among)
    return {term.function: EMPIRICAL[term.function] for term in supported}


def missing(observed: Observed) -> list[str]:
    """The functions for which the design has the cells, but which are not among `functions`."""
    designed, have = {term.function for term in observed.terms}, functions(observed)
    return [name for name in EMPIRICAL if base_of(name) in designed and name not in have]


def _limits(draws: Array, estimate: Array, band: Band, level: float) -> tuple[Array, Array]:
    """A resample's 0/0 says nothing about the curve, so it is put at the estimate."""
    _, lower, upper = BANDS[band](np.where(np.isnan(draws), estimate, draws), level)
    return np.minimum(lower, estimate), np.maximum(upper, estimate)


def observed_curves(observed: Observed, functions: Iterable[str] = (), **how: Any) -> list[Curve]:
    """`curves`, each with errors read as for its posterior. Assessment functions count errors themselves."""
    found = []
    wanted = [name for name in dict.fromkeys(functions) or FUNCTIONALS if name in EMPIRICAL]
    allowed = (name for name in wanted if observed.allows(base_of(name)))
    for key, same in groupby(
        allowed, lambda f: None if f in ASSESSMENTS else observed.readings(base_of(f))[0].name
    ):
        reading = observed.reading(*key) if key else Reading(None, {}, observed.cells)
        found += curves(reading.cells, same, guesses=reading.guesses, task=observed.task, **how)
    return found


def curves(
    cells: Cells,
    functions: Iterable[str] = (),
    *,
    level: float | None = None,
    band: Band = "pointwise",
    seed: int = 1,
    times: Array | None = None,
    guesses: Sample | None = None,
    task: Task | None = None,
    pooled: bool = False,
) -> list[Curve]:
    """The named functions, by default all that the Bayesian models also give, wherever they are finite.

    With a `level`, each but a variance has a percentile band from resampling trials within cells. `times`
    replaces the supported times. The responses of `guesses` are false alarms. `pooled` keeps only the
    curves over all saliences.
    """
    cells = estimable(cells)
    estimates, designed = Estimates(cells, guesses), terms(cells, task)
    wanted = _supported(
        [term for term in designed if term.cell == POOLED or not pooled],
        cells,
        dict.fromkeys(functions) or FUNCTIONALS,
    )

    @cache
    def weighted(pools: Pools) -> bool:
        tested = (term.function for term in designed if term.pools == pools and term.function in CONTRASTS)
        return estimates.needs_weights(pools, map(CONTRASTS.__getitem__, tested))

    # Resamples are large, so the curves that share them are done together and they are then let go.
    together: dict[tuple[Pools, bytes], list[Term]] = {}
    for term, supported in wanted.items():
        t = supported[supported <= estimates.limit(term.pools)] if times is None else np.asarray(times, float)
        together.setdefault((term.pools, t.tobytes()), []).append(term)
    found = {}
    for (pools, grid), group in together.items():
        t, resamples = np.frombuffer(grid), None
        parts = estimates.of(pools, weighted=weighted(pools))
        if level is not None:
            resamples = estimates.resampled(pools, t, RESAMPLES[band], seed, weighted=weighted(pools))
        for term in group:
            evaluate = EMPIRICAL[term.function].at
            columns = [t, evaluate(t, parts, estimates.guesses)]
            if level and resamples and len(t) and EMPIRICAL[term.function].family != "variance":
                columns += _limits(evaluate(t, *resamples), columns[1], band, level)
            known = np.isfinite(columns[1])
            found[term] = Curve(term.function, term.cell, *(column[known] for column in columns))
    return [found[term] for term in wanted if len(found[term].time)]
