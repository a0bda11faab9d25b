"""From checked trials to a result. The pages, REST, the command and Python all come through here."""

import logging
from collections.abc import Callable, Container, Mapping
from dataclasses import replace
from typing import Literal

from threadpoolctl import threadpool_limits

from sftlab import parallel
from sftlab.analysis import sensitivity
from sftlab.analysis.group import classical
from sftlab.analysis.group.estimates import judge_groups, judge_subgroups
from sftlab.analysis.group.study import study_of
from sftlab.analysis.observed import Kept, Observed
from sftlab.analysis.options import NO_MODEL, Options, require_room, with_direct_sampler
from sftlab.analysis.participant import null_comparison, redundancy
from sftlab.analysis.participant.verdicts import answers, bounds
from sftlab.analysis.participant.verdicts.architecture import with_family
from sftlab.analysis.participant.verdicts.judge import judge
from sftlab.analysis.records.architecture import RULE, ProcessVerdict
from sftlab.analysis.records.classical import ClassicalVerdict, Levels
from sftlab.analysis.records.findings import Finding, Findings
from sftlab.analysis.records.provenance import Provenance
from sftlab.analysis.remarks import Remark, Unconverged, Verbatim
from sftlab.analysis.result import Result
from sftlab.analysis.steps import Verdicts, architectures, findings_of, for_each, in_seconds, observe
from sftlab.core.keys import Key
from sftlab.data.cleaning.doubts import doubts
from sftlab.data.dataset import PER_SECOND, Dataset
from sftlab.data.table.columns import attached
from sftlab.data.table.file import Table
from sftlab.errors import InputError
from sftlab.models.hazard.registry import MODELS
from sftlab.models.stan.diagnostics import Diagnostics, worst
from sftlab.parallel import available_cores
from sftlab.progress import Progress, part_of, silent

log = logging.getLogger(__name__)


def _with_family(
    result: Result, verdicts: Verdicts, observations: Mapping[Key, Observed], cores: int, progress: Progress
) -> Verdicts:
    options, per_second = result.options, PER_SECOND[result.dataset.unit]

    def one(key: Key) -> ProcessVerdict | None:
        own = verdicts[key]
        return own and with_family(
            own, observations[key], options.accumulator, RULE, options.prior_scale, per_second
        )

    return for_each(one, observations, cores, f"Process models with {options.accumulator} channels", progress)


def _unconverged(fit: Literal["model", "comparison"], found: Diagnostics) -> list[Remark]:
    return [] if found.converged else [Unconverged(fit=fit, diagnostics=found)]


def _bayesian(
    result: Result,
    observations: dict[Key, Observed],
    verdicts: Verdicts,
    cores: int,
    progress: Progress,
    at_once: bool = False,
) -> Result:
    """A result that is wanted `at_once` does not wait for Stan to refit anyone, and has no write-up."""
    options, per_second = result.options, PER_SECOND[result.dataset.unit]
    groups, chosen = in_seconds(observations, per_second), MODELS[options.model]
    compared = options.null or chosen.reports_waic
    count = 1 + compared
    steps = (part_of(progress, i / count, (i + 1) / count) for i in range(count))

    posterior = chosen.fit(groups, options, cores, next(steps), at_once)
    fits, cautions = [posterior.diagnostics], _unconverged("model", posterior.diagnostics)
    findings = findings_of(observations, verdicts, posterior, per_second, cores, for_text=not at_once)

    comparison = None
    if compared:
        table, diagnostics = null_comparison.compare(observations, per_second, options, cores, next(steps))
        if diagnostics:
            comparison = table if diagnostics.converged else table.assign(favoured=None, converged=False)
            fits.append(diagnostics)
            cautions += _unconverged("comparison", diagnostics)

    overall = worst(fits)
    return replace(
        result,
        provenance=result.provenance.with_stan() if overall.chains else result.provenance,
        findings=Findings(
            cautions=cautions + result.findings.cautions,
            participants=findings,
            groups=judge_groups(findings, RULE, options.seed),
            rule=RULE,
        ),
        comparison=comparison,
        posterior=posterior,
        diagnostics=overall,
    )


def _bootstrapped(observed: Observed) -> tuple[float | None, float | None, dict[str, bool]]:
    resamples = Kept({})
    miller = bounds.miller(observed, resamples)
    return miller, bounds.miller_in_repeats(observed, miller), bounds.violated(observed, resamples)


def _classical(
    dataset: Dataset, options: Options, observations: dict[Key, Observed], cores: int = 1
) -> Result:
    findings = Findings(
        cautions=[Verbatim(text=doubt) for doubt in doubts(dataset)],
        participants=[judge(key, observed, {}) for key, observed in observations.items()],
    )
    if options.model == NO_MODEL:
        judged = parallel.each(_bootstrapped, list(observations.values()), cores)
        for found, own in zip(findings.participants, judged, strict=True):
            found.miller, found.miller_in_repeats, found.violated = own
    tests = classical.run(dataset, observations, Levels.of(options.alpha, options.sic_alpha), cores)
    return Result(dataset, options, Provenance.of(dataset), findings, tests)


def judge_some(
    dataset: Dataset, options: Options, keys: Container[Key]
) -> list[tuple[Finding, ClassicalVerdict | None]]:
    """These participants' own findings, on one core. With no model, the classical verdict comes too."""
    with threadpool_limits(1):
        observations = observe(dataset, options, keys)
        if options.model == NO_MODEL:
            result = _classical(dataset, options, observations)
            return [(found, result.tests[found.key].verdict) for found in result.findings.participants]
        per_second = PER_SECOND[dataset.unit]
        posterior = MODELS[options.model].fit(in_seconds(observations, per_second), options, 1, silent, True)
        verdicts = architectures(observations, options.prior_scale, 1)
        return [(found, None) for found in findings_of(observations, verdicts, posterior, per_second, 1)]


def _studied(result: Result, observations: Mapping[Key, Observed], cores: int = 1) -> Result:
    """Each participant's own findings stay as they are."""
    study, contrasts = study_of(
        result.dataset,
        observations,
        result.findings.participants,
        None if result.posterior else result.classical,
        result.study.race_participants
        or redundancy.racers(result.dataset, observations, result.posterior is not None, cores),
        result.study.accuracies or redundancy.accuracies(observations),
        result.options.seed,
    )
    found = result.findings.model_copy(update={"contrasts": contrasts})
    if found.rule:
        found.subgroups = judge_subgroups(
            found.participants, result.dataset.people, found.rule, result.options.seed
        )
    return replace(result, study=study, findings=found)


def with_table(result: Result, table: Table | None) -> Result:
    """The same fit with another participant table, or with none."""
    observations = {key: result.observed(*key) for key in result.dataset.groups}
    return _studied(replace(result, dataset=attached(result.dataset, table)), observations)


def _with_architectures(result: Result, verdicts: Verdicts) -> Result:
    found = [
        each.model_copy(
            update={"early_architecture": (own := verdicts[each.key]) and answers.on_architecture(own)}
        )
        for each in result.findings.participants
    ]
    return replace(result, findings=result.findings.model_copy(update={"participants": found}))


def _provisional(
    result: Result, observations: dict[Key, Observed], verdicts: Verdicts, cores: int, progress: Progress
) -> Result:
    """The classical `result` with the main fit alone, by the direct sampler."""
    direct = with_direct_sampler(result.options)
    assert direct
    require_room(result.dataset, direct)
    result = replace(
        result, options=direct.model_copy(update={"sensitivity": False, "accumulator": "flexible"})
    )
    return _studied(_bayesian(result, observations, verdicts, cores, progress, at_once=True), observations)


def analyze(
    dataset: Dataset,
    options: Options,
    *,
    progress: Progress = silent,
    cores: int | None = None,
    early: Callable[[Result], None] | None = None,
    provisional: Callable[[Result], None] | None = None,
) -> Result:
    """Run every analysis that the data support.

    `early` is given the classical results before the fit, and again with the architectures. If Stan is to fit
    a model that also has the direct sampler, `provisional` is given that sampler's result before Stan is
    installed, compiled or run. A large study has none, since it would hold up the fit by minutes and double
    its memory.
    """
    require_room(dataset, options)
    cores = cores or available_cores()
    if options.sensitivity:
        progress, checking = part_of(progress, 0, 0.4), part_of(progress, 0.4, 0.97)
    verdicts: Verdicts = {}
    # The matrices are small, and idle BLAS threads would spin on the cores that Stan needs.
    with threadpool_limits(1):
        progress("Classical analyses", 0)
        observations = observe(dataset, options)
        result = _classical(dataset, options, observations, cores)
        if options.model != NO_MODEL:
            if early:
                early(result)
            verdicts = architectures(
                observations, options.prior_scale, cores, part_of(progress, 0.03, start := 0.15)
            )
            if early and any(verdicts.values()):
                early(_with_architectures(result, verdicts))
            if (
                provisional
                and options.sampler == "stan"
                and with_direct_sampler(options)
                and not result.is_large
            ):
                first = part_of(lambda _, share: progress("A first, provisional fit", share), start, 0.25)
                try:
                    provisional(_provisional(result, observations, verdicts, cores, first))
                except Exception as error:
                    # Stan's fit does not depend on this one, and will itself report a fault in the trials.
                    log.warning(
                        "No provisional result: %s", error, exc_info=not isinstance(error, InputError)
                    )
                progress("Waiting for Stan", start := 0.25)
            if options.accumulator != "flexible":
                verdicts = _with_family(
                    result, verdicts, observations, cores, part_of(progress, start, start := 0.7)
                )
            result = _bayesian(result, observations, verdicts, cores, part_of(progress, start, 0.93))
        progress("Group analyses", 0.93)
        result = _studied(result, observations, cores)
        return (
            sensitivity.checked(result, observations, verdicts, cores, checking)
            if options.sensitivity
            else result
        )
