"""The group model of a measure over the factors and covariates, with its classical analysis beside it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, product
from math import prod

import numpy as np
from numpy.random import Generator

from sftlab.analysis.group.measures import PREVALENCE, Measure
from sftlab.analysis.population import mixed_model, prevalence
from sftlab.analysis.population.anova import anova
from sftlab.analysis.population.layout import Layout, Levels, left_out
from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.records.findings import ConditionContrast
from sftlab.analysis.records.study import MIN_PARTICIPANTS, Effect, GroupModel, Marginal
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
    """`back` takes draws from the model's scale to the measure's own."""

    layout: Layout
    coefficients: Array
    back: Callable[[Array], Array]

    def effects(self) -> Iterator[tuple[list[Effect], float]]:
        for term in self.layout.terms[1:]:
            labels, weights = zip(*self.layout.effects(term), strict=True)
            draws = np.array(weights) @ self.coefficients.T
            own = [
                Effect(term=term, levels=levels, estimate=Estimate.of(each), positive=(each > 0).mean())
                for levels, each in zip(labels, draws, strict=True)
            ]
            yield own, _evidence(draws.T)

    def at(self, levels: Levels) -> Array:
        return self.coefficients @ self.layout.weights(self.layout.coded(levels))

    def marginals(self, own: list[str]) -> Iterator[Marginal]:
        """The conditions' `own` factors crossed with the first of the table's, then each other one alone."""
        layout = self.layout
        named = [name for name in layout.factors if (name,) in layout.terms]
        first = len([name for name in named if name in own]) + 1
        for names in filter(None, [named[:first], *([name] for name in named[first:])]):
            for each in product(*(layout.factors[name] for name in names)):
                levels = dict(zip(names, each, strict=True))
                yield Marginal(levels=levels, estimate=Estimate.of(self.back(self.at(levels))))
        for name, (mean, sd) in layout.scales.items():
            coded = layout.between[name]
            for z in np.linspace(coded.min(), coded.max(), _POINTS if (name,) in layout.terms else 0):
                draws = self.coefficients @ layout.weights({name: np.array([z])})
                yield Marginal(covariate=(name, mean + sd * z), estimate=Estimate.of(self.back(draws)))


def _posterior(measure: Measure, layout: Layout, rng: Generator) -> _Posterior | None:
    values, second = (layout.arranged(each) for each in zip(*measure.values.values(), strict=True))
    if measure.name.startswith(PREVALENCE):
        if not (found := prevalence.fit(second, layout.matrix, rng)):
            return None
        return _Posterior(layout, found.coefficients, lambda odds: prevalence.share(odds, found.sds[:, 0]))
    strata = [layout.across_cells(term) for term in terms_of(layout.within)]
    draws = mixed_model.fit(values, second, layout.matrix, strata, rng).coefficients
    return _Posterior(layout, draws, measure.back)


def _contrasts(
    measure: Measure, posterior: _Posterior, levels: dict[str, Levels], remarks: list[Remark]
) -> Iterator[ConditionContrast]:
    """Each pair of conditions, with intervals that hold for all pairs at once."""
    layout = posterior.layout
    told_apart = all(
        (name,) in layout.terms for name in layout.factors if name in next(iter(levels.values()))
    )
    if measure.name not in ("capacity", "mic") or not 1 < len(levels) <= MAX_CONTRASTED or not told_apart:
        return
    means = {name: posterior.at(own) for name, own in levels.items()}
    pairs, kept = list(combinations(levels, 2)), set(layout.subjects)
    draws = np.transpose([means[first] - means[second] for first, second in pairs])
    limits = simultaneous(draws, 0.95) if len(pairs) > 1 else np.quantile(draws, [0.5, 0.025, 0.975], axis=0)
    for pair, own, (median, lower, upper) in zip(
        pairs, draws.T, posterior.back(np.transpose(limits)), strict=True
    ):
        counts = Counter(
            key.subject for key in measure.values if key.condition in pair and key.subject in kept
        )
        yield ConditionContrast(
            measure=measure.name,
            first=pair[0],
            second=pair[1],
            design="within" if 2 in counts.values() else "between",
            participants=len(counts),
            estimate=Estimate(median=median, lower=lower, upper=upper),
            first_greater=(own > 0).mean(),
            remarks=remarks + left_out("neither", layout.subjects, set(counts)),
        )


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
    if not keys:
        return None
    measure, levels = Measure(measure.name, {key: measure.values[key] for key in keys}), _crossed(conditions)
    rows = [(key.subject, levels[key.condition]) for key in keys]
    layout = Layout.of(rows, dataset.people)
    if len(layout.subjects) < MIN_PARTICIPANTS or len(layout.terms) < 2:
        return None
    everyone = [key.subject for key in dataset.groups if key.condition in conditions or counts[key.condition]]
    absent = left_out("no_value", everyone, {key.subject for key in keys})
    values = [value for value, _ in measure.values.values()]
    found = GroupModel(
        measure=measure.name,
        conditions=list(conditions),
        participants=len(layout.subjects),
        values=list(zip(keys, values, strict=True)),
        anova=anova(rows, values, dataset.people),
        remarks=absent + layout.remarks,
    )
    if found.anova:
        found.anova.remarks[:0] = absent
    else:
        found.remarks.append(Plain(kind="too_few_complete"))
    if not bayesian:
        return found, []
    if not (posterior := _posterior(measure, layout, rng)):
        found.remarks.append(Plain(kind="prevalence_unsettled"))
        return found, []
    for effects, evidence in posterior.effects():
        found.effects += effects
        found.evidence.append((effects[0].term, evidence))
    found.marginals = list(posterior.marginals(list(rows[0][1])))
    return found, list(_contrasts(measure, posterior, levels, absent + layout.dropped))
