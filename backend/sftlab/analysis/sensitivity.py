"""Whether the verdicts hold under other defensible choices."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from sftlab import parallel
from sftlab.analysis.group import classical, race
from sftlab.analysis.group.estimates import judge_groups, judge_subgroups
from sftlab.analysis.observed import Observed
from sftlab.analysis.options import NO_MODEL, Options, with_direct_sampler
from sftlab.analysis.participant.race import measured
from sftlab.analysis.participant.verdicts import answers
from sftlab.analysis.participant.verdicts.architecture import compared, under_family
from sftlab.analysis.records.answers import Answer, Answers, Question, changes
from sftlab.analysis.records.architecture import RULE, ProcessVerdict
from sftlab.analysis.records.findings import Choice, Finding, Refit
from sftlab.analysis.records.study import Subgroup
from sftlab.analysis.result import Result
from sftlab.analysis.steps import Verdicts, findings_of, in_seconds, steadied
from sftlab.core.cells import Cells, Sample
from sftlab.core.keys import Key
from sftlab.data.dataset import PER_SECOND
from sftlab.models.hazard.registry import MODELS
from sftlab.models.process.registry import Accumulator
from sftlab.progress import Progress, silent

PRIOR_SCALES: dict[Choice, float] = {"narrower_priors": 0.5, "wider_priors": 2.0}
SHORTEST_MS, LONGEST_SDS = 150, 3
SEEDS = 6
"""So many other seeds are tried on a verdict that a choice seems to change."""

_FAMILIES: dict[Choice, Accumulator] = {"lba": "lba", "wald": "wald"}
_DRAWN: set[Question] = {"capacity", "miller"}
"""The questions whose answers rest on random draws."""

Owner = Key | tuple[str, Subgroup]
"""A participant in a condition, or a group in one."""


def _limited(cells: Cells, per_ms: float) -> Cells:
    def limited(sample: Sample) -> Sample:
        sample = sample.only(sample.timeout | (sample.rt >= SHORTEST_MS * per_ms))
        rt = sample.correct_rt
        return sample.censored_at(float(rt.mean() + LONGEST_SDS * rt.std(ddof=1))) if len(rt) > 2 else sample

    return {cell: own for cell, sample in cells.items() if len((own := limited(sample)).rt)}


def _later(cells: Cells) -> Cells:
    first = min(sample.session.min() for sample in cells.values())
    return {
        cell: own for cell, sample in cells.items() if len((own := sample.only(sample.session > first)).rt)
    }


@dataclass(frozen=True)
class _Check:
    result: Result
    observations: Mapping[Key, Observed]
    verdicts: Verdicts
    cores: int

    def _again(self, trials: Callable[[Cells], Cells], options: Options) -> dict[Key, Observed]:
        dataset = self.result.dataset
        kept = {key: own for key, cells in dataset.with_slow.items() if (own := trials(cells))}
        return {key: steadied(cells, dataset, key.condition, options) for key, cells in kept.items()}

    def choices(self, options: Options) -> Iterator[tuple[Choice, dict[Key, Observed], Options]]:
        """Each with the participants for whom it makes a difference."""
        for choice, scale in PRIOR_SCALES.items() if self.result.posterior else ():
            yield (
                choice,
                dict(self.observations),
                options.model_copy(update={"prior_scale": options.prior_scale * scale}),
            )
        per_ms = PER_SECOND[self.result.dataset.unit] / 1000
        yield "rt_limits", self._again(lambda cells: _limited(cells, per_ms), options), options
        other = options.model_copy(update={"sessions": "pool" if options.sessions == "adjust" else "adjust"})
        either = self._again(dict, other)
        yield (
            "other_sessions",
            {
                key: own
                for key, own in either.items()
                if own.is_adjusted or self.observations[key].is_adjusted
            },
            other,
        )
        yield "later_sessions", self._again(_later, options), options

    def _findings(
        self, observations: Mapping[Key, Observed], options: Options, verdicts: Verdicts
    ) -> dict[Key, Finding]:
        per_second = PER_SECOND[self.result.dataset.unit]
        observations = {key: own for key, own in observations.items() if own.to_fit}
        if not observations:
            return {}
        posterior = MODELS[options.model].fit(
            in_seconds(observations, per_second), options, self.cores, silent, True
        )
        return {
            each.key: each for each in findings_of(observations, verdicts, posterior, per_second, self.cores)
        }

    def _architectures(self, observations: Mapping[Key, Observed], options: Options) -> Verdicts:
        def one(key: Key) -> ProcessVerdict | None:
            near = self.verdicts[key] if observations[key] is self.observations[key] else None
            return compared(observations[key], RULE, options.prior_scale, near)[0]

        return dict(zip(observations, parallel.each(one, list(observations), self.cores), strict=True))

    def _of_groups(
        self, found: Mapping[Key, Finding], observations: Mapping[Key, Observed], seed: int
    ) -> dict[Owner, Answers]:
        """With these findings and trials in place of the result's own."""
        result, dataset = self.result, self.result.dataset
        people = [found.get(each.key, each) for each in result.findings.participants]
        racers = result.study.race_participants
        if any(own is not self.observations[key] for key, own in observations.items()):
            racers = measured({**self.observations, **observations})
        study = result.study.model_copy(update={"race": race.tests(racers, dataset, False, seed)})
        return {
            (each.condition, each.subgroup): answers.of_group(
                each, study.race_of(each.condition, each.subgroup), result.options.alpha
            )
            for each in (
                *judge_groups(people, RULE, seed),
                *judge_subgroups(people, dataset.people, RULE, seed),
            )
        }

    def answers(self, observations: Mapping[Key, Observed], options: Options) -> dict[Owner, Answers]:
        """Those of these participants, and of every group."""
        result = self.result
        if options.model == NO_MODEL:
            tests = classical.run(result.dataset, observations, result.classical.levels, self.cores)
            return {
                own.key: answers.of_participant(result.finding(*own.key), own.verdict)
                for own in tests.participants
            }
        found = self._findings(observations, options, self._architectures(observations, options))
        people: dict[Owner, Answers] = {key: answers.of_participant(own) for key, own in found.items()}
        return people | self._of_groups(found, observations, options.seed)

    def by_seeds(self, keys: Sequence[Key], options: Options) -> Iterator[dict[Owner, Answers]]:
        for seed in ((options.seed + 1 + i) % 2**31 for i in range(SEEDS)):
            reseeded = {key: replace(self.observations[key], seed=seed) for key in keys}
            found = self._findings(reseeded, options.model_copy(update={"seed": seed}), self.verdicts)
            people: dict[Owner, Answers] = {key: answers.of_participant(own) for key, own in found.items()}
            yield people | self._of_groups(found, {}, seed)

    def by_family(self, accumulator: Accumulator) -> dict[Owner, Answers]:
        """Only an architecture that is named is checked."""
        named = [(key, own.named) for key, own in self.verdicts.items() if own and own.named]
        leaves = parallel.each(
            lambda each: under_family(self.observations[each[0]], each[1], accumulator, RULE),
            named,
            self.cores,
        )
        return {
            key: self.result.answers[key] | {"architecture": Answer.leaving(own)}
            for (key, _), own in zip(named, leaves, strict=True)
            if own
        }


def _refit(choice: Choice, before: Answers, after: Answers, seeded: Sequence[Answers]) -> Refit:
    if Answer(verdict="unconverged") in after.values():
        return Refit(choice=choice, converged=False)
    own = changes(before, after)
    return Refit(
        choice=choice,
        changes={q: new for q, new in own.items() if all(q in changes(each, after) for each in seeded)},
    )


def checked(
    result: Result, observations: Mapping[Key, Observed], verdicts: Verdicts, cores: int, progress: Progress
) -> Result:
    """With each participant's and group's `refits`, by the direct sampler if the model has one."""
    check, options = (
        _Check(result, observations, verdicts, cores),
        with_direct_sampler(result.options) or result.options,
    )
    groups = result.findings.populations
    before: dict[Owner, Answers] = {
        (each.condition, each.subgroup): result.answers_of(each) for each in groups
    }
    before.update(result.answers.items())
    after: dict[Choice, dict[Owner, Answers]] = {}
    for step, (choice, changed, settings) in enumerate(check.choices(options)):
        progress("Trying other choices", step / 8)
        after[choice] = check.answers(changed, settings) if changed else {}
    for step, (choice, accumulator) in enumerate(_FAMILIES.items(), 5):
        progress("Trying other channel families", step / 8)
        after[choice] = check.by_family(accumulator)
    doubtful = {
        owner
        for each in after.values()
        for owner, own in each.items()
        if _DRAWN & set(changes(before[owner], own))
    }
    progress("Trying other seeds", 7 / 8)
    seeded = (
        list(check.by_seeds([key for key in observations if key in doubtful], options))
        if doubtful and result.posterior
        else []
    )

    def refits(owner: Owner) -> dict[str, list[Refit]]:
        others = [each[owner] for each in seeded if owner in each]
        return {
            "refits": [
                _refit(choice, before[owner], each[owner], others)
                for choice, each in after.items()
                if owner in each
            ]
        }

    findings = result.findings
    update = {
        "participants": [each.model_copy(update=refits(each.key)) for each in findings.participants],
        **{
            name: [
                each.model_copy(update=refits((each.condition, each.subgroup)))
                for each in getattr(findings, name)
            ]
            for name in ("groups", "subgroups")
        },
    }
    return replace(result, findings=findings.model_copy(update=update))
