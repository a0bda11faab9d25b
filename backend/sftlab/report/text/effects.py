"""The group model's effects in words."""

from collections.abc import Iterator
from typing import NamedTuple

from sftlab.analysis.group.measures import PREVALENCE
from sftlab.analysis.population import prevalence
from sftlab.analysis.records.study import CREDIBLE, Effect, GroupModel, Term
from sftlab.analysis.result import Result
from sftlab.report.text import notation as w
from sftlab.report.text.labels import Statement
from sftlab.report.text.race import EARLY
from sftlab.report.text.references import cite
from sftlab.report.text.remarks import said

TITLE = "Effects of the factors"


class Measure(NamedTuple):
    """`scale` is that of its effects, with {} for the unit of time. `baseline` is on its own."""

    title: str
    scale: str
    baseline: float | None = None


MEASURES = {
    "capacity": Measure("capacity", "log C", 1),
    "capacity_z": Measure("the capacity z", "z", 0),
    "mic": Measure("the MIC", "{}", 0),
    **{
        PREVALENCE + name: Measure(f"the prevalence of {title}", "log odds")
        for name, title in w.ARCHITECTURES.items()
    },
    "race_violation": Measure("the excess over Miller's bound", "proportion", 0),
    "redundancy_gain": Measure("the redundancy gain", "{}", 0),
    "mean_rt": Measure("mean RT", "{}"),
    "accuracy": Measure("accuracy", "proportion"),
}


def title(model: GroupModel) -> str:
    apart = any(remark.kind == "own_coefficient" for remark in model.remarks)
    return MEASURES[model.measure].title + f" in {w.listing(model.conditions)}" * apart


def heading(model: GroupModel, unit: str) -> str:
    return f"{w.capital(title(model).removeprefix('the '))} ({MEASURES[model.measure].scale.format(unit)})"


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


def _said(model: GroupModel, result: Result) -> Iterator[str]:
    tests = {each.term: each.test for each in model.anova.terms} if model.anova else {}
    clear, name = clear_terms(model, result.options.alpha), title(model)
    scale = MEASURES[model.measure].scale.format(result.dataset.unit)
    for term in clear:
        own = [each for each in model.effects if each.term == term]
        shown = [each for each in own if len(own) == 1 or each.estimate.lower * each.estimate.upper > 0][:4]
        sizes = "; ".join(
            f"{contrast(e)} = {w.estimate(e.estimate, w.digits_for(e.estimate))}" for e in shown
        )
        test = next((test for other, test in tests.items() if set(other) == set(term)), None)
        classical = f"{'; classically,' if sizes else ','} {w.f_test(test)}" if test else ""
        yield (
            f"{w.capital(name)} depended on "
            f"{w.term(term)}{f' (in {scale}: {sizes})' * bool(sizes)}{classical}."
        )
    if others := [w.term(term) for term in _terms(model) if term not in clear]:
        yield f"For {name}, there was no clear effect of {w.listing(others, 'or')}."
    if only := _only_classical(model, result.options.alpha):
        yield (
            f"Only the classical test, which weights all participants alike, found one of "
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


def statement(result: Result) -> Statement:
    by_terms: dict[str, list[str]] = {}
    for model in result.study.models:
        terms = w.listing(map(w.term, clear_terms(model, result.options.alpha)))
        by_terms.setdefault(terms, []).append(title(model))
    unclear = by_terms.pop("", [])
    answer = " ".join(
        f"{w.capital(w.listing(own))} depend{'s' * (len(own) == 1)} on {terms}."
        for terms, own in by_terms.items()
    )
    rest = f"There is no clear effect on {w.listing(unclear, 'or')}." * bool(unclear)
    return Statement(
        TITLE, "clear", answer or rest, " ".join([rest * bool(answer), *caveats(result)]).strip()
    )


def results(result: Result) -> list[str]:
    """A paragraph on each measure with an effect, and one on all the others."""
    found, unclear = [], dict[str, list[str]]()
    for model in result.study.models:
        if clear_terms(model, result.options.alpha) or _only_classical(model, result.options.alpha):
            found.append(" ".join(_said(model, result)))
        elif terms := _terms(model):
            unclear.setdefault(w.listing(map(w.term, terms), "or"), []).append(title(model))
    rest = (
        f"There was no clear effect of {terms} on {w.listing(own, 'or')}." for terms, own in unclear.items()
    )
    return list(filter(None, [*found, " ".join([*rest, *caveats(result)])]))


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
    if result.findings.contrasts and normal:
        yield (
            "Conditions were compared in pairs, with intervals that hold for all pairs of a measure at once."
        )
    if tables := [each.anova for each in models if each.anova]:
        every = w.listing(dict.fromkeys(MEASURES[each.measure].title for each in models))
        corrected = any(t.test.df % 1 > 1e-6 for table in tables for t in table.terms)
        yield (
            f"{'The same values' if normal else w.capital(every)} "
            "entered a classical analysis of variance with Type III sums of squares"
            + ", centred covariates" * bool(result.dataset.people.covariates)
            + f" and corrected degrees of freedom {cite('greenhouse1959')}" * corrected
            + f", fitted with statsmodels {cite('seabold2010')}."
        )
    if len(models) > 1:
        yield "No correction was made for the number of measures."
