"""The group model of a measure over the factors and covariates, with its classical analysis beside it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, product
from math import prod

import numpy as np
from numpy.random import Generator

from sftlab.analysis.group.equivalence import COVARIATE_SDS, region
from sftlab.analysis.group.measures import PREVALENCE, Measure
from sftlab.analysis.population import own_spreads, prevalence
from sftlab.analysis.population.anova import anova
from sftlab.analysis.population.coverage import Coverage, coverage
from sftlab.analysis.population.layout import Layout, Levels, left_out
from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.records.findings import ConditionContrast
from sftlab.analysis.records.study import MIN_PARTICIPANTS, Effect, GroupModel, Marginal, Term
from sftlab.analysis.remarks import Plain, Remark
from sftlab.core.bands import simultaneous
from sftlab.core.cells import Array
from sftlab.core.classical.anova import terms_of
from sftlab.data.conditions import CONDITION, Condition
from sftlab.data.dataset import Dataset

MAX_CONTRASTED = 12
"""With more conditions than this, they are not compared in pairs."""

_POINTS = 9


def _crossed(conditions: Mapping[str, Condition]) -> dict[str, Levels]:
    """Each condition's levels. Factors that these conditions do not cross fully become one."""
    levels = [each.levels for each in conditions.values()]
    if prod(len({own[factor] for own in levels}) for factor in levels[0]) == len(levels):
        return {name: each.levels for name, each in conditions.items()}
    return {name: {CONDITION: name} for name in conditions}


def _evidence(draws: Array) -> float:
    """The highest level at which simultaneous intervals of these effects (draws, E) leave out zero."""
    centre, sd = np.median(draws, axis=0), draws.std(axis=0) + 1e-300
    if draws.shape[1] == 1:
        return float(abs(2 * (draws > 0).mean() - 1))
    return float((np.abs((draws - centre) / sd).max(axis=1) < np.abs(centre / sd).max()).mean())


@dataclass(frozen=True)
class _Posterior:
    """`draws` gives those of contrasts (E, P) of the coefficients, shape (draws, E).

    `back` takes them from the model's scale to the measure's own.
    """

    layout: Layout
    draws: Callable[[Array], Array]
    back: Callable[[Array], Array]

    def effects(self, term: Term, adjusted_for: list[str]) -> tuple[list[Effect], float, Array]:
        """With their evidence, and draws of the largest one's size."""
        labels, weights = zip(*self.layout.effects(term), strict=True)
        draws, about = (
            self.draws(np.array(weights)),
            {"participants": len(self.layout.subjects), "adjusted_for": adjusted_for},
        )
        own = [
            Effect(term=term, levels=levels, estimate=Estimate.of(each), positive=(each > 0).mean(), **about)
            for levels, each in zip(labels, draws.T, strict=True)
        ]
        span = prod(COVARIATE_SDS * sd for name, (_, sd) in self.layout.scales.items() if name in term)
        return own, _evidence(draws), span * np.abs(draws).max(axis=1)

    def weights(self, levels: Levels) -> Array:
        return self.layout.weights(self.layout.coded(levels))

    def _mean(self, weights: Array) -> Estimate:
        return Estimate.of(self.back(self.draws(weights[None])[:, 0]))

    def at_levels(self, names: list[str]) -> Iterator[Marginal]:
        names = [name for name in names if (name,) in self.layout.terms]
        for each in product(*(self.layout.factors[name] for name in names)):
            levels = dict(zip(names, each, strict=True))
            yield Marginal(levels=levels, estimate=self._mean(self.weights(levels)))

    def along(self, name: str) -> Iterator[Marginal]:
        (mean, sd), coded = self.layout.scales[name], self.layout.between[name]
        for z in np.linspace(coded.min(), coded.max(), _POINTS):
            weights = self.layout.weights({name: np.array([z])})
            yield Marginal(covariate=(name, mean + sd * z), estimate=self._mean(weights))


def _posterior(measure: Measure, layout: Layout, rng: Generator) -> _Posterior | None:
    values, second = (layout.arranged(each) for each in zip(*measure.values.values(), strict=True))
    if measure.name.startswith(PREVALENCE):
        if not (found := prevalence.fit(second, layout.matrix, rng)):
            return None
        return _Posterior(
            layout,
            lambda weights: found.coefficients @ weights.T,
            lambda odds: prevalence.share(odds, found.sds[:, 0]),
        )
    strata = [layout.across_cells(term) for term in terms_of(layout.within)]
    return _Posterior(
        layout, own_spreads.fit(values, second, layout.matrix, strata, layout.groups, rng).draws, measure.back
    )


def _marginals(posteriors: Mapping[Term, _Posterior], columns: list[str]) -> Iterator[Marginal]:
    """The conditions' own factors crossed with the first of the table's, then each other column alone."""
    single = {term[0]: each for term, each in posteriors.items() if len(term) == 1}
    factors = [name for name, each in single.items() if name in each.layout.factors]
    first = len([name for name in factors if name not in columns]) + 1
    for names in filter(None, [factors[:first], *([name] for name in factors[first:])]):
        yield from single[names[-1]].at_levels(names)
    for name in (name for name in single if name not in factors):
        yield from single[name].along(name)


def _contrasts(
    measure: Measure, posteriors: Mapping[Term, _Posterior], levels: dict[str, Levels], remarks: list[Remark]
) -> Iterator[ConditionContrast]:
    """Each pair of conditions, with intervals that hold for all pairs at once."""
    varied = [name for name in next(iter(levels.values())) if len({own[name] for own in levels.values()}) > 1]
    told_apart = all((name,) in posteriors for name in varied)
    if measure.name not in ("capacity", "mic") or not 1 < len(levels) <= MAX_CONTRASTED or not told_apart:
        return
    posterior, pairs = posteriors[varied[0],], list(combinations(levels, 2))
    weights = {name: posterior.weights(own) for name, own in levels.items()}
    draws = posterior.draws(np.array([weights[first] - weights[second] for first, second in pairs]))
    limits = simultaneous(draws, 0.95) if len(pairs) > 1 else np.quantile(draws, [0.5, 0.025, 0.975], axis=0)
    for pair, own, (median, lower, upper) in zip(
        pairs, draws.T, posterior.back(np.transpose(limits)), strict=True
    ):
        counts = Counter(key.subject for key in measure.values if key.condition in pair)
        yield ConditionContrast(
            measure=measure.name,
            first=pair[0],
            second=pair[1],
            design="within" if 2 in counts.values() else "between",
            participants=len(counts),
            estimate=Estimate(median=median, lower=lower, upper=upper),
            first_greater=(own > 0).mean(),
            remarks=remarks + left_out("neither", posterior.layout.subjects, set(counts)),
        )


def _estimated(
    found: GroupModel, measure: Measure, covered: Coverage, rng: Generator
) -> dict[Term, _Posterior]:
    """Fills in the effects, and gives the posterior of each term's main test."""
    fits = {
        each: _posterior(measure, each, rng)
        for each in dict.fromkeys([*covered.main.values(), *covered.other.values()])
    }
    if not all(map(fits.get, covered.main.values())):
        found.remarks.append(Plain(kind="prevalence_unsettled"))
        return {}
    for layouts, effects, evidence in (
        (covered.main, found.effects, found.evidence),
        (covered.other, found.others, found.other_evidence),
    ):
        for term, layout in layouts.items():
            if posterior := fits[layout]:
                own, level, sizes = posterior.effects(term, covered.adjusted_for(term, layout))
                effects += own
                evidence.append((term, level))
                if layouts is covered.main and found.region:
                    found.smallness.append((term, float((sizes < found.region).mean())))
    found.own_spreads = not measure.name.startswith(PREVALENCE)
    return {term: posterior for term, layout in covered.main.items() if (posterior := fits[layout])}


def model(
    measure: Measure, dataset: Dataset, bayesian: bool, rng: Generator
) -> tuple[GroupModel, list[ConditionContrast]] | None:
    """None if there is no factor or covariate, or too few participants for one."""
    counts = Counter(key.condition for key in measure.values)
    conditions = {name: each for name, each in dataset.conditions.items() if counts[name] > 1}
    order = {name: place for place, name in enumerate(conditions)}
    keys = sorted(
        (key for key in measure.values if key.condition in order), key=lambda key: order[key.condition]
    )
    if len(subjects := {key.subject for key in keys}) < MIN_PARTICIPANTS:
        return None
    measure, levels = Measure(measure.name, {key: measure.values[key] for key in keys}), _crossed(conditions)
    rows = [(key.subject, levels[key.condition]) for key in keys]
    covered = coverage(rows, dataset.people)
    if not covered.main and not covered.columns:
        return None
    everyone = [key.subject for key in dataset.groups if key.condition in conditions or counts[key.condition]]
    absent = left_out("no_value", everyone, subjects)
    values = [value for value, _ in measure.values.values()]
    found = GroupModel(
        measure=measure.name,
        conditions=list(conditions),
        participants=len(subjects),
        values=list(zip(keys, values, strict=True)),
        anova=anova(rows, values, dataset.people),
        region=region(measure.name, dataset),
        remarks=absent + covered.remarks,
    )
    if found.anova:
        found.anova.remarks[:0] = absent
    elif covered.main:
        found.remarks.append(Plain(kind="too_few_complete"))
    posteriors = _estimated(found, measure, covered, rng) if bayesian else {}
    found.marginals = list(_marginals(posteriors, covered.columns))
    contrasts = list(_contrasts(measure, posteriors, levels, absent))
    single = (
        (term, each) for term, each in posteriors.items() if len(term) == 1 and term[0] in each.layout.factors
    )
    found.means = [mean for term, each in single for mean in each.at_levels(list(term))]
    return found, contrasts
