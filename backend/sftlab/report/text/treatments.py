"""The paragraph of a methods section on errors, limits and sessions."""

from collections.abc import Iterator

from sftlab.analysis.observed import Observed
from sftlab.analysis.result import Result
from sftlab.core import chance, drift, practice
from sftlab.core.guessing import Law
from sftlab.core.outcomes import CUT_SHARE
from sftlab.core.tasks import Task
from sftlab.core.unfinished import TAIL_SD
from sftlab.data.cleaning.outliers import LEAST_RATIO
from sftlab.data.design import Cleaning
from sftlab.report.text import notation as w
from sftlab.report.text.references import cite

_ERRORS: dict[Task | None, str] = {
    "detection": "a miss counted as a trial that never finished",
    "choice": "an error was censored at its response time",
    "exhaustive": "errors were left out",
    "conjunction": "errors were left out of the “yes” cells, and in the “no” cells counted as trials that "
    "never finished",
    "identification": "errors were left out",
    None: "errors were left out",
}


def _on_task(people: list[Observed]) -> Iterator[str]:
    """The first sentence goes on from the names of the conditions."""
    task, tasks = people[0].task, list(dict.fromkeys(task for each in people for task in each.tasks))
    erred = not all(each.is_errorless for each in people)
    if people[0].errors == "censor" and erred:
        yield "every error was censored at its response time."
    elif task:
        yield f"participants had {'an' if task[0] in 'ei' else 'a'} {task} task" + (
            f", so {_ERRORS[task if tasks else None]}." if erred else "."
        )
    elif len(tasks) > 1 and (erred or "conjunction" in tasks):
        ways = w.listing(
            f"{'an' if each == 'exhaustive' else 'a'} {each} task{f' ({_ERRORS[each]})' * erred}"
            for each in tasks
        )
        yield (
            f"no task was declared. Capacity was judged both for {ways}, and a verdict was given only where "
            "the two agreed."
        )
    elif erred:
        yield "errors were left out."
    if task == "identification":
        yield (
            "Capacity was the identification coefficient, which sets the displays with one target against "
            f"those with both and with neither {cite('howard2021')}."
        )
    if task == "conjunction":
        yield (
            "Capacity was that of the “no” responses: trials with no target against those with one, by "
            "the OR coefficient."
        )


_GUESSES: dict[Law, str] = {
    "race": "For the OR coefficient, the cumulative hazard of false alarms was added to that of the "
    "redundant cell, which they enter once and the single-target cells twice.",
    "resilience": "For resilience, the cumulative hazard of false alarms to distractors was added to that of "
    "the redundant cell.",
    "exhaustive": "For the AND coefficient, false alarms were taken out of each single target's survivor "
    "function and put back once into the prediction; its z test was by the delta method, at quantiles.",
    "stst": "For the STST coefficient, the false alarms that distractors added were put into the prediction; "
    "its z test was by the delta method, at quantiles.",
}
_IN_CHOICE = "In a choice task only the false alarms that would have been correct were counted, usually half."


def _on_false_alarms(result: Result, people: list[Observed]) -> Iterator[str]:
    found = {
        reading.name
        for each in people
        for name in (*each.capacities, *{"resilience"} & {term.function for term in each.terms})
        for reading in each.readings(name)
        if reading.guesses
    }
    yield from (text for law, text in _GUESSES.items() if any(law == own for _, own in found))
    if any(task == "choice" for task, _ in found):
        yield result.findings.method.get("guesses in choice", _IN_CHOICE)


def _limits(cleaning: Cleaning) -> Iterator[str]:
    if deadline := cleaning.timeouts.deadline_ms:
        yield f"the deadline of {deadline:,g} ms"
    if cleaning.max_rt_ms:
        yield f"{cleaning.max_rt_ms:,g} ms"
    if cleaning.max_percentile:
        yield f"percentile {cleaning.max_percentile:g} of their {cleaning.trim_within}"
    if cleaning.max_sd:
        mean = "mean correct RT" if cleaning.sd_of == "correct" else "mean RT"
        yield f"{cleaning.max_sd:g} SDs above the {mean} of their {cleaning.trim_within}"
    if not cleaning.max_rt_ms:
        yield f"a bound for extreme values (at least {LEAST_RATIO} times the participant's median)"


def _on_limits(result: Result) -> Iterator[str]:
    dataset = result.dataset
    censored, removed = int(dataset.trials["timeout"].sum()), 0 if dataset.slow is None else len(dataset.slow)
    if censored:
        yield (
            f"We treated {w.counted(censored, 'trial')} as right-censored: those with no response, and those "
            f"beyond {w.listing(_limits(dataset.design.cleaning), 'or')}."
        )
    if (cleaning := dataset.design.cleaning).max_sd and cleaning.slow_trials == "censor":
        yield f"A response over {cleaning.max_sd:g} SDs below the mean counted as one at that limit."
    if removed:
        yield (
            f"The verdicts and their tests still counted {w.counted(removed, 'removed slow trial')} as "
            "censored."
        )
    if (censored or removed) and result.posterior:
        yield (
            "Past a cell's limit its hazard was left uncertain: that of the last quarter of its responses, "
            f"times a log-normal factor (SD = {TAIL_SD:g})."
        )
    if any(
        r.kind == "cut_at" for own in result.classical.participants for t in own.results for r in t.remarks
    ):
        yield f"Where a limit cut off over {CUT_SHARE:.0%} of a cell, the MIC stops there and was not tested."


def _on_sessions(result: Result) -> Iterator[str]:
    found = [each.practice for each in result.findings.participants if each.practice]
    if found and result.options.sessions == "pool":
        yield "Sessions were pooled as they were."
    elif found:
        yield (
            f"Where a participant's sessions differed in speed (p < {w.share(practice.LEVEL)} in a two-way "
            f"analysis of log RT by cell and session: {sum(each.adjusts for each in found)} of {len(found)} "
            "cases), each session's RTs were rescaled about a common origin to the speed of the average one."
        )


def _on_drift(result: Result) -> Iterator[str]:
    people = result.findings.participants
    if found := [each.drift for each in people if each.drift]:
        yield (
            f"Where speed drifted from trial to trial (p < {w.share(drift.LEVEL)} for autoregressions in "
            f"log RT: {len(found)} of {len(people)} cases), each RT was divided by the speed that the "
            f"trials on "
            f"both sides of it predicted."
        )
    if any(each.capacity and each.capacity.allowance != 1 for each in people):
        yield (
            "The drift that they could not predict correlates the channels, so the margin of a capacity "
            "verdict started from the capacity that such a correlation gives."
        )


def _on_chance(result: Result) -> Iterator[str]:
    if any(found.at_chance for found in result.findings.participants):
        yield (
            f"A verdict needed accuracy above that of guessing, at p < {w.share(chance.LEVEL, 3)} and by "
            f"{chance.LEAST_LEAD:.0%} of the range."
        )


def paragraph(result: Result) -> str:
    conditions: dict[str, list[Observed]] = {}
    for key in result.dataset.groups:
        conditions.setdefault(key.condition, []).append(result.observed(*key))
    alike: dict[str, list[str]] = {}
    for name, people in conditions.items():
        alike.setdefault(" ".join(_on_task(people)), []).append(name)
    tasks = (
        f"In {w.conditions(names, conditions)}, {text}" if len(conditions) > 1 else w.capital(text)
        for text, names in alike.items()
        if text
    )
    false_alarms = _on_false_alarms(result, [each for people in conditions.values() for each in people])
    return " ".join(
        filter(
            None,
            [
                *_on_limits(result),
                *_on_sessions(result),
                *_on_drift(result),
                *tasks,
                *false_alarms,
                *_on_chance(result),
            ],
        )
    )
