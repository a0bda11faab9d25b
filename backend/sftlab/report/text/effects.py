"""The group model's effects in words."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from sftlab.analysis.group.equivalence import COVARIATE_SDS
from sftlab.analysis.group.measures import PREVALENCE
from sftlab.analysis.population import prevalence
from sftlab.analysis.population.coverage import ENOUGH
from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.records.study import CREDIBLE, Effect, GroupModel, Term
from sftlab.analysis.result import Result
from sftlab.report.text import notation as w
from sftlab.report.text.labels import Statement
from sftlab.report.text.measures import MEASURES, own_places
from sftlab.report.text.race import EARLY
from sftlab.report.text.references import cite
from sftlab.report.text.remarks import said

TITLE = "Effects of the factors"
_MOST_IN_AN_ANSWER = 4


def title(model: GroupModel) -> str:
    apart = any(remark.kind == "own_coefficient" for remark in model.remarks)
    return MEASURES[model.measure].title + f" in {w.listing(model.conditions)}" * apart


def heading(model: GroupModel) -> str:
    return f"{w.capital(title(model).removeprefix('the '))} ({MEASURES[model.measure].scale})"


def _factor(model: GroupModel, unit: str) -> float:
    return w.in_ms(unit).scale if MEASURES[model.measure].scale == "ms" else 1


def places(model: GroupModel, effect: Estimate, unit: str) -> w.Places:
    return w.digits_for(effect, _factor(model, unit))


def contrast(effect: Effect) -> str:
    parts = [f"{level} − {other}" if other else f"{level} vs. mean" for level, other in effect.levels]
    parts += ["slope"] * (len(effect.term) > len(parts))
    return (
        parts[0]
        if len(parts) == 1
        else " × ".join(part if part == "slope" else f"({part})" for part in parts)
    )


def clear_terms(model: GroupModel, alpha: float) -> list[Term]:
    """By the posterior, or without one by the classical test."""
    if model.evidence:
        return model.clear
    return [each.term for each in model.anova.terms if each.test.p_value < alpha] if model.anova else []


def _terms(model: GroupModel) -> list[Term]:
    tests = model.anova.terms if model.anova else []
    return [term for term, _ in model.evidence] or [each.term for each in tests]


def _only_classical(model: GroupModel, alpha: float) -> list[Term]:
    clear = list(map(set, clear_terms(model, alpha)))
    tests = model.anova.terms if model.anova else []
    return [each.term for each in tests if each.test.p_value < alpha and set(each.term) not in clear]


class _Way(NamedTuple):
    """One term, plain or adjusted. `sizes` are its effects in words, or with no posterior its F test."""

    adjusted_for: list[str]
    clear: bool
    sizes: str

    def __str__(self) -> str:
        return f"{adjustment(self.adjusted_for)}, {self.sizes}"


def adjustment(adjusted_for: list[str]) -> str:
    return f"adjusted for {w.listing(adjusted_for)}" if adjusted_for else "plain"


def _size(model: GroupModel, effect: Effect, unit: str) -> str:
    scale = MEASURES[model.measure].scale
    suffix = {"ρ": "", "proportion": "", "log C": "in log C", "log odds": "in log odds"}.get(scale, scale)
    return w.estimate(effect.estimate, places(model, effect.estimate, unit), suffix)


def _sizes(model: GroupModel, effects: list[Effect], term: Term, unit: str) -> str:
    own = [each for each in effects if each.term == term]
    shown = [each for each in own if each.estimate.lower * each.estimate.upper > 0] or own
    return "; ".join(f"{contrast(each)} = {_size(model, each, unit)}" for each in shown[:4])


def _both_ways(model: GroupModel, alpha: float, unit: str = "ms") -> dict[Term, list[_Way]]:
    """The terms that were tested twice: plain, and then adjusted."""
    found: dict[Term, list[_Way]] = {}
    for effects, evidence in ((model.effects, model.evidence), (model.others, model.other_evidence)):
        for term, level in evidence:
            adjusted_for = next(each.adjusted_for for each in effects if each.term == term)
            found.setdefault(term, []).append(
                _Way(adjusted_for, level >= CREDIBLE, _sizes(model, effects, term, unit))
            )
    for each in (*model.anova.terms, *model.anova.others) if model.anova and not found else ():
        found.setdefault(each.term, []).append(
            _Way(each.adjusted_for, each.test.p_value < alpha, w.f_test(each.test))
        )
    return {term: sorted(ways) for term, ways in found.items() if len(ways) == 2}


def _unsettled(model: GroupModel, alpha: float, unit: str = "ms") -> dict[Term, list[_Way]]:
    """Those that are clear only one way."""
    return {
        term: ways for term, ways in _both_ways(model, alpha, unit).items() if ways[0].clear != ways[1].clear
    }


def one_way(model: GroupModel, result: Result) -> Iterator[str]:
    for term, (plain, adjusted) in _unsettled(model, result.options.alpha, result.dataset.unit).items():
        yield (
            f"The effect of {w.term(term)} on {title(model)} was clear only "
            f"{'before' if plain.clear else 'after'} adjustment ({plain}; {adjusted})."
        )


def _by_level(model: GroupModel, effects: list[Effect], unit: str) -> str:
    """What follows the measure's name, for one factor. A prevalence is given as shares."""
    (factor,), digits = effects[0].term, own_places(model.measure, unit)
    suffix = " ms" * (MEASURES[model.measure].scale == "ms")
    means = {
        own.levels[factor]: w.number(own.estimate.median, digits) + suffix
        for own in model.means
        if factor in own.levels
    }
    ranked = sorted(effects, key=lambda each: each.estimate.median)
    first, second = (
        ranked[-1].levels[0] if len(effects) == 1 else (ranked[-1].levels[0][0], ranked[0].levels[0][0])
    )
    way = "higher" if ranked[-1].estimate.median > 0 else "lower"
    sizes = [f"{means[first]} against {means[second]}"] if means else []
    if len(effects) == 1 and not (means and model.measure.startswith(PREVALENCE)):
        sizes.append(f"difference {_size(model, effects[0], unit)}")
    return (
        f"was {way} for {w.level(factor, first)} than for {w.level(factor, second)}"
        + f" ({'; '.join(sizes)})" * bool(sizes)
    )


def finding(model: GroupModel, term: Term, result: Result) -> str:
    """A clear term with its direction and size, and with no full stop."""
    name, unit = w.capital(title(model)), result.dataset.unit
    if not (effects := [each for each in model.effects if each.term == term]):
        test = next(each.test for each in (model.anova.terms if model.anova else ()) if each.term == term)
        return f"{name} depended on {w.term(term)}, {w.f_test(test)}"
    if len(term) > 1:
        others = w.listing(term[1:])
        return (
            f"The effect of {term[0]} on {title(model)} depended on {others} "
            f"({_sizes(model, effects, term, unit)})"
        )
    if effects[0].levels:
        return f"{name} {_by_level(model, effects, unit)}"
    return (
        f"{name} {'rose' if effects[0].estimate.median > 0 else 'fell'} with {term[0]} (for each unit, "
        f"{_size(model, effects[0], unit)})"
    )


def findings(result: Result) -> list[str]:
    """A sentence on each term that is clear however it is tested."""
    alpha = result.options.alpha
    return [
        f"{finding(model, term, result)}."
        for model in result.study.models
        for term in clear_terms(model, alpha)
        if term not in _unsettled(model, alpha)
    ]


def not_found(models: Sequence[GroupModel], alpha: float, verb: str, most: int = 9) -> Iterator[str]:
    """The terms of up to `most` factors that have no clear effect: those shown to be small, then the rest."""

    def left(model: GroupModel, small: bool) -> Iterator[Term]:
        found = (*clear_terms(model, alpha), *_unsettled(model, alpha))
        return (t for t in _terms(model) if t not in found and len(t) <= most and (t in model.small) == small)

    for terms, own in _by_terms(models, partial(left, small=True), "or").items():
        yield f"Any effect of {terms} on {w.listing(own, 'or')} {verb} credibly small."
    for terms, own in _by_terms(models, partial(left, small=False), "or").items():
        measures = w.listing(own, "or")
        yield f"There {verb} no clear effect of {terms} on {measures}, though one {verb} not ruled out."


def _said(model: GroupModel, result: Result) -> Iterator[str]:
    alpha = result.options.alpha
    tests = (
        {frozenset(each.term): each.test for each in model.anova.terms}
        if model.anova and model.effects
        else {}
    )
    ways = _both_ways(model, alpha, result.dataset.unit)
    for term in (term for term in clear_terms(model, alpha) if term not in _unsettled(model, alpha)):
        test = tests.get(frozenset(term))
        yield finding(model, term, result) + (f"; classically, {w.f_test(test)}." if test else ".")
        if term in ways:
            yield f"It was clear both ways: {'; '.join(map(str, ways[term]))}."
    yield from one_way(model, result)
    yield from not_found([model], alpha, "was")
    if only := _only_classical(model, alpha):
        yield (
            "Only the classical test, which weights all participants alike, found one of "
            f"{w.listing(map(w.term, only))}."
        )


def caveats(result: Result) -> list[str]:
    """Each once, with the measures that it concerns unless it concerns all."""
    found: dict[str, list[str]] = {}
    for model in result.study.models:
        classical = (r for r in (model.anova.remarks if model.anova else ()) if r not in model.remarks)
        for sentence in [
            *said(model.remarks),
            *(f"Classical analysis only. {each}" for each in said(classical)),
        ]:
            found.setdefault(sentence, []).append(title(model))
    every = len(result.study.models)
    return [
        text if len(own) == every else f"{text.removesuffix('.')} (for {w.listing(own)})."
        for text, own in found.items()
    ]


def _by_terms(
    models: Iterable[GroupModel], terms: Callable[[GroupModel], Iterable[Term]], word: str = "and"
) -> dict[str, list[str]]:
    """The titles of the measures that share a list of terms."""
    found: dict[str, list[str]] = {}
    for model in models:
        if own := w.listing(map(w.term, terms(model)), word):
            found.setdefault(own, []).append(title(model))
    return found


def statement(result: Result) -> Statement:
    """What is not tested stands in the answer, so that it cannot be taken for no effect."""
    models, alpha = result.study.models, result.options.alpha
    found = findings(result)
    answer = found[:_MOST_IN_AN_ANSWER]
    answer += [
        f"Whether {w.listing(own)} depend{'s' * (len(own) == 1)} on {terms} turns on adjusting for the "
        f"table's other columns."
        for terms, own in _by_terms(models, lambda model: _unsettled(model, alpha)).items()
    ]
    quiet = [model for model in models if not clear_terms(model, alpha) and not _unsettled(model, alpha)]
    none = list(not_found(quiet, alpha, "is", most=1))
    tested = {name for model in models for term in _terms(model) for name in term}
    untested = [name for name in result.dataset.people.columns if not {name, f"{name} (table)"} & tested]
    lacking = [f"{w.listing(untested)} could not be tested."] * bool(untested)
    details = [
        *found[_MOST_IN_AN_ANSWER:],
        *(none if answer else ()),
        *(each for model in models for each in one_way(model, result)),
    ]
    return Statement(
        TITLE, "clear", " ".join([*(answer or none), *lacking]), " ".join([*details, *caveats(result)])
    )


def results(result: Result) -> list[str]:
    """A paragraph on each measure with an effect, and one on all the others."""
    models, alpha = result.study.models, result.options.alpha
    found = [m for m in models if clear_terms(m, alpha) or _unsettled(m, alpha) or _only_classical(m, alpha)]
    rest = not_found([model for model in models if model not in found], alpha, "was")
    return list(
        filter(
            None, [*(" ".join(_said(model, result)) for model in found), " ".join([*rest, *caveats(result)])]
        )
    )


def _region(model: GroupModel, unit: str) -> str:
    return f"±{(model.region or 0) * _factor(model, unit):.3g} ({MEASURES[model.measure].scale})"


def method(result: Result) -> Iterator[str]:
    models = result.study.models
    normal = [m for m in models if m.effects and not m.measure.startswith(PREVALENCE)]
    names = list(dict.fromkeys(MEASURES[each.measure].title for each in normal))
    variables = dict.fromkeys(name for m in models for each in m.effects for name in each.term)
    repeated = any(len(each.conditions) > 1 and len(each.values) > each.participants for each in normal)
    if normal:
        yield (
            f"{w.capital(w.listing(names))} {'were each' if names[1:] else 'was'} modelled over "
            f"{w.listing(variables)} in a normal mixed model. It took each participant's estimate with its "
            "standard error, and had a random effect of "
            f"participant{', and of participant by each repeated factor' * repeated}. Coefficients had flat "
            "priors, and SDs half-Cauchy priors scaled to the data."
        )
    if any(each.own_spreads for each in models):
        yield (
            "That model gave the weights. Each group's covariance over the conditions then came from its own "
            "residuals, and an effect's posterior was a t with Satterthwaite's degrees of freedom."
        )
    if any(each.others or (each.anova and each.anova.others) for each in models):
        yield (
            "A column of the participant table was tested plain, on everyone who had a value in it, and also "
            f"adjusted for the other columns that at least {ENOUGH:.0%} of them had."
        )
    if any(each.measure == "race_violation" for each in models):
        yield f"The excess over Miller's bound was averaged over {EARLY}."
    if any(each.measure in ("mean_rt", "accuracy") for each in models):
        yield (
            "Mean RT and accuracy were those of the cells with most targets."
            if any(each.measure == "accuracy" for each in models)
            else "Mean RT was that of the cells with most targets."
        )
    if any(each.effects and each not in normal for each in models):
        yield (
            "The prevalence of an architecture had a logistic mixed model, with each participant's support "
            f"for it as their likelihood and normal priors of SD {prevalence.LOG_ODDS_SD:g} on the log odds."
        )
    if any(each.effects for each in models):
        yield (
            f"A term was called clear if the {CREDIBLE:.0%} simultaneous intervals of its effects excluded "
            "zero."
        )
    if regions := {title(each): _region(each, result.dataset.unit) for each in models if each.smallness}:
        yield (
            f"It was called credibly small {cite('kruschke2018')} if, with a probability of "
            f"{w.share(CREDIBLE)}, all its "
            f"effects lay within these limits: "
            f"{'; '.join(f'{name}, {limit}' for name, limit in regions.items())}."
            + f" A slope was taken over {COVARIATE_SDS} SDs of its covariate."
            * bool(result.dataset.people.covariates)
        )
    if result.findings.contrasts and normal:
        yield (
            "Conditions were compared in pairs, with intervals that hold for all pairs of a measure at once."
        )
    if tables := [each.anova for each in models if each.anova]:
        every = w.listing(dict.fromkeys(MEASURES[each.measure].title for each in models))
        corrected = any(t.test.df % 1 > 1e-6 for table in tables for t in table.terms)
        own = any(table.own_spreads for table in tables)
        yield (
            f"{'The same values' if normal else w.capital(every)} "
            "entered a classical analysis of variance with Type III sums of squares"
            + ", centred covariates" * bool(result.dataset.people.covariates)
            + f" and corrected degrees of freedom {cite('greenhouse1959')}" * (corrected and not own)
            + (
                f", with each group's own covariance {cite('brunner1997')}."
                if own
                else f", fitted with statsmodels {cite('seabold2010')}."
            )
        )
    if len(models) > 1:
        yield "No correction was made for the number of measures."
