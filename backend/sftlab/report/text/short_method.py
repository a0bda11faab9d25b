"""The Method of the paper, in a few sentences. The supplement has it in full."""

from collections.abc import Iterator

from sftlab.analysis.participant.verdicts import capacity
from sftlab.analysis.result import Result
from sftlab.core.tasks import Task
from sftlab.data.dataset import USED
from sftlab.report.text import headline
from sftlab.report.text import notation as w
from sftlab.report.text.references import cite

_TASKS: dict[Task, str] = {
    "detection": "responded to either target, and a miss counted as a trial that never finished",
    "choice": "chose a response from either target, and errors were censored",
    "exhaustive": "checked every target, and errors were left out",
    "conjunction": "said “yes” only to both targets, so capacity was that of the “no” responses",
    "identification": "reported each channel's state, and errors were left out",
}


def _data(result: Result) -> Iterator[str]:
    dataset, counts = result.dataset, result.dataset.reasons()
    used, every = counts.pop(USED), list(dataset.conditions)
    removed = f", after removing {w.counted(sum(counts.values()), 'row')}" * bool(counts)
    yield (
        f"We analysed {w.counted(used, 'trial')} from "
        f"{w.counted(len(dataset.subjects), 'participant')}{removed}."
    )
    if dataset.participant_table:
        yield from dataset.participant_table.notes(dataset.subjects, named=False)
    alike: dict[Task | None, list[str]] = {}
    for name in every:
        alike.setdefault(dataset.task(name), []).append(name)
    for task, names in alike.items():
        where = f"in {w.conditions(names, every)}, " * (len(every) > 1)
        yield w.capital(
            where
            + (
                f"participants {_TASKS[task]}."
                if task
                else "no task was declared, so a verdict had to hold under each possible one."
            )
        )
    if dataset.trials["timeout"].any():
        yield "Trials past a deadline or limit were censored."
    if any(result.observed(*key).is_adjusted for key in dataset.groups):
        yield "Practice and drift in speed were divided out where they were found."


def _analysis(result: Result) -> Iterator[str]:
    asked, rule, study = headline.questions(result), result.findings.rule, result.study
    version = result.provenance.versions.get("sftlab", "")
    yield (
        f"We applied systems factorial technology {cite('townsend1995')} to each participant's response "
        f"times (RTs), with sftlab {version}."
    )
    if result.posterior is None:
        tests = {
            "architecture": f"the survivor interaction contrast {cite('houpt2010')}",
            "capacity": f"the capacity coefficient {cite('houpt2012')}",
        }
        if own := [tests[each] for each in asked if each in tests]:
            yield f"The verdicts rest on classical tests of {w.listing(own)}."
    else:
        yield (
            f"A Bayesian hazard model {cite('houpt2016')} gave each estimate its 95% credible interval (CrI)."
        )
    if result.posterior and "architecture" in asked:
        yield (
            "Serial, parallel, coactive and mixed process models were compared, and one was named at a "
            f"posterior probability (P) of {w.share(rule.named)}, or {w.share(rule.group_named)} for a "
            f"group, unless "
            f"the data spoke against it."
            if rule
            else "The architecture was judged by the shape of the survivor interaction contrast."
        )
        yield (
            "The mean interaction contrast (MIC) is zero for serial processing, positive for a race or "
            "coactivity, and negative for parallel AND."
        )
    if result.posterior and "capacity" in asked:
        yield (
            f"The capacity coefficient C {cite('townsend2004')} is 1 for independent parallel channels, and "
            f"was called limited or "
            f"super if it differed from 1 by a factor of {capacity.MARGIN:g} with a probability of "
            f"{w.share(capacity.CERTAINTY)}."
        )
    if study.race_participants:
        yield (
            f"Redundant targets were compared with the race-model bound {cite('miller1982')}"
            + f", in groups by a permutation test {cite('gondan2010')}" * bool(study.race)
            + "."
        )
    if any(own.repeats for own in study.race_participants):
        yield (
            "To hold the previous trial constant, that was repeated on trials with the targets of the one "
            "before."
        )
    if any(own.noisy_race for own in study.race_participants):
        yield f"We also fitted a race with correlated channels and added noise {cite('otto2012')}."
    if any(model.effects for model in study.models):
        yield (
            "Effects come from mixed models over all groups and conditions, whose means can differ a little "
            "from a group's own. No correction was made for the number of measures."
        )
    if result.diagnostics:
        yield "Every fit converged." if result.diagnostics.converged else "A fit did not converge."
    yield "The supplement gives the method in full, and all further tables."


def paragraphs(result: Result) -> list[str]:
    return [" ".join(_data(result)), " ".join(_analysis(result))]
