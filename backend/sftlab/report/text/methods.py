"""The methods section, from what was really run."""

from collections.abc import Iterator
from math import isfinite

from sftlab.analysis.records.classical import D_PLUS, MIC
from sftlab.analysis.result import Result
from sftlab.core.cells import MIN_TRIALS, Rule, estimable
from sftlab.data.dataset import USED, Dataset
from sftlab.data.design import ANY
from sftlab.models.hazard.registry import MODELS
from sftlab.report.text import (
    bounds,
    distractors,
    effects,
    means,
    multisensory,
    naming_rule,
    race,
    rules,
    sampler,
    sensitivity,
    treatments,
)
from sftlab.report.text import notation as w
from sftlab.report.text.exhibits import Heading
from sftlab.report.text.names import Names
from sftlab.report.text.references import cite


def _functions(result: Result) -> set[str]:
    return {term.function for key in result.dataset.groups for term in result.terms(*key)}


def _has_saliences(result: Result) -> bool:
    """Whether capacity rests on redundant targets of more than one salience."""
    terms = (term for key in result.dataset.groups for term in result.terms(*key))
    return any(term.function in w.COEFFICIENTS and len(term.pools[0]) > 1 for term in terms)


def _structure(dataset: Dataset) -> Iterator[str]:
    design, scale = dataset.design, w.in_ms(dataset.unit).scale
    first, second, *_ = Names.of(dataset).channels
    if any(soas := sorted({each.part.soa for each in dataset.conditions.values()})):
        yield (
            f"The onset of {second} less that of {first} (SOA) was "
            f"{w.listing(f'{soa * scale:g}'.replace('-', '−') for soa in soas)} ms. RTs ran from the first "
            "onset. Single-target trials served every SOA, those of the later channel delayed by it "
            f"{cite('miller1986')}."
        )
    if design.share_singles:
        over = (
            "all conditions"
            if ANY in design.share_singles
            else f"the levels of {w.listing(design.share_singles)}"
        )
        yield f"Single-target trials were shared between {over}."
    if design.previous:
        by = (
            "the previous trial's targets"
            if design.previous == "modality"
            else "whether their targets had all been in the trial before"
        )
        yield f"Trials were split by {by}."
    if dataset.participant_table:
        yield from dataset.participant_table.notes(dataset.subjects, named=False)


def _data(result: Result) -> Iterator[str]:
    dataset, counts = result.dataset, result.dataset.reasons()
    subjects, conditions = (dict.fromkeys(names) for names in zip(*dataset.groups, strict=True))
    total, used = sum(counts.values()), counts.pop(USED)
    if counts:
        removed = w.listing(f"{w.count(n)} ({reason})" for reason, n in counts.items())
        yield f"Of {w.counted(total, 'input row')}, we removed {removed}."
    yield (
        f"We analysed {w.counted(used, 'trial')} from {w.counted(len(subjects), 'participant')} in "
        f"{w.counted(len(conditions), 'condition')}{'' if counts else ', and removed none'}."
    )
    by_rule: dict[Rule | None, list[str]] = {}
    for name in conditions:
        by_rule.setdefault(dataset.rule(name), []).append(name)
    places = {
        rule: f" in {w.conditions(names, conditions)}" * (len(conditions) > 1)
        for rule, names in by_rule.items()
    }
    if ruled := [w.RULES[rule] + place for rule, place in places.items() if rule]:
        yield f"The task's stopping rule was {w.listing(ruled)}."
    if None in places and _functions(result) & set(w.COEFFICIENTS):
        yield f"No stopping rule was declared{places[None]}, so capacity was not judged."
    yield from _structure(dataset)
    if thin := sum(len(cells) - len(estimable(cells)) for cells in dataset.groups.values()):
        yield (
            f"No curve was estimated for {w.counted(thin, 'cell')} with under {MIN_TRIALS} correct responses."
        )


def _framework(result: Result) -> Iterator[str]:
    functions = _functions(result)
    yield (
        f"We applied systems factorial technology {cite('townsend1995')} to each participant's response "
        "times."
    )
    if "sic" in functions:
        yield (
            "Architecture was assessed by the survivor interaction contrast (SIC) and the mean interaction "
            "contrast (MIC)."
        )
    if functions & set(w.COEFFICIENTS):
        yield (
            "Workload capacity was assessed by the capacity coefficient C(t) "
            f"{cite('townsend1995', 'townsend2004')}"
            f"{', from cells matched in salience' * _has_saliences(result)}."
        )
    if any(result.dataset.task(name) == "conjunction" for name in result.dataset.conditions):
        yield f"The “no” responses were read as in the logical-rule paradigm {cite('fific2010')}."


def _further(result: Result) -> Iterator[str]:
    findings = result.findings
    yield from rules.populations(findings.groups, findings.method.get("prevalence"))
    if any(group.architecture for group in findings.groups):
        yield naming_rule.of_groups(findings.rule) if findings.rule else findings.method["group architecture"]
    if any(group.capacity_verdict for group in findings.groups):
        yield rules.GROUP_CAPACITY
    if any(group.architecture or group.capacity_verdict for group in findings.subgroups):
        yield "The people at each level of the participant table were also judged as a group of their own."
    if result.comparison is not None:
        yield (
            "A piecewise-exponential model with a free redundant-target hazard was compared with an "
            f"unlimited-capacity null model, on common bins, by WAIC {cite('watanabe2010')} and by "
            f"Pareto-smoothed leave-one-out cross-validation {cite('vehtari2017')}."
        )


def _classical(result: Result) -> Iterator[str]:
    tested, levels = result.classical.tested, result.classical.levels
    z_tests = {each for each in tested if each.function in w.COEFFICIENTS}
    ran = {
        "one-sided Kolmogorov-Smirnov tests of selective influence": any(each.pair for each in tested),
        f"the D+ and D− tests of the SIC {cite('houpt2010')}": D_PLUS in tested,
        "an analysis of variance for the MIC": MIC in tested,
        f"the capacity z test on Nelson-Aalen estimates {cite('houpt2012')}": z_tests,
    }
    if tests := [name for name, is_run in ran.items() if is_run]:
        yield f"Each participant's classical test{'s were' if tests[1:] else ' was'} {w.listing(tests)}."
    yield from distractors.method(result)
    trials = result.dataset.trials
    if z_tests and trials[trials["correct"]].duplicated(["subject", "condition", "rt"]).any():
        yield "In the z test, tied response times were averaged over their possible orders."
    if any(each.variant == "unweighted" for each in z_tests):
        yield "Where saliences were unbalanced, the pooled z test weighted the cells equally."
    if D_PLUS in tested and result.posterior is None:
        yield (
            "A significant test ruled out the architectures that do not predict it; any other test ruled "
            "out none."
        )
    pooled = {"MIC" if each.statistic == MIC else "z" for each in result.classical.groups if isfinite(each.t)}
    if pooled:
        yield f"Participants' {w.listing(sorted(pooled))} values entered two-sided one-sample t tests."
    yield f"Classical tests were read at {w.levels(levels) if D_PLUS in tested else w.alpha(levels.alpha)}."


def _software(result: Result) -> str:
    versions = dict(result.provenance.versions)
    names = {
        "python": "Python",
        "numpy": "NumPy",
        "scipy": "SciPy",
        "cmdstan": "CmdStan",
        "cmdstanpy": "CmdStanPy",
    }
    own = versions.pop("sftlab", "")
    return (
        f"Analyses used sftlab {own} with {w.listing(f'{names.get(k, k)} {v}' for k, v in versions.items())}."
    )


def _bayesian(result: Result) -> Iterator[str]:
    if result.posterior is None:
        return
    yield MODELS[result.posterior.model].methods(result.posterior, result.options)
    yield sampler.paragraph(result)
    people, rule, stored = result.findings.participants, result.findings.rule, result.findings.method
    if judged := [found.architecture for found in people if found.architecture]:
        yield (
            naming_rule.of_participants(rule, judged, result.options.accumulator)
            if rule
            else stored["architecture"]
        )
    if any(found.capacity or found.capacities for found in people):
        yield rules.capacity_rule(_has_saliences(result), stored.get("unlimited")) + rules.CORRELATION * any(
            f.capacity and f.capacity.correlation for f in people
        )
    yield " ".join(_further(result))


def paragraphs(result: Result) -> list[str]:
    """In the order in which the steps are taken."""
    stored = result.findings.method
    parts = {
        "Data": [" ".join(_data(result)), stored.get("treatments", treatments.paragraph(result))],
        "Classical analyses": [
            " ".join([*_framework(result), *_classical(result)]),
            stored.get("means", " ".join(means.method(result))),
        ],
        "Bayesian analysis": list(_bayesian(result)),
        "Bounds": [" ".join([*race.method(result), *multisensory.method(result), *bounds.method(result)])],
        "Factors and covariates": [" ".join(effects.method(result))],
        sensitivity.TITLE: [sensitivity.method(result)],
        "Software": [_software(result)],
    }
    return [text for heading, own in parts.items() if any(own) for text in (Heading(heading), *own) if text]
