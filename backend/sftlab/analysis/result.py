"""The result of an analysis: its records, and each participant's trials and draws as the steps saw them."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sftlab.analysis.observed import Fitted, Observed
from sftlab.analysis.options import Options
from sftlab.analysis.participant.curves.posterior import distributions
from sftlab.analysis.participant.verdicts import answers
from sftlab.analysis.records.answers import Answers
from sftlab.analysis.records.classical import Classical, ParticipantTests
from sftlab.analysis.records.findings import Finding, Findings, GroupFinding
from sftlab.analysis.records.provenance import Provenance
from sftlab.analysis.records.study import RaceParticipant, Study, Subgroup
from sftlab.core.cells import Cells
from sftlab.core.keys import Key
from sftlab.core.terms import Term
from sftlab.data.dataset import PER_SECOND, Dataset
from sftlab.data.people import People
from sftlab.errors import InputError
from sftlab.models.hazard.posterior import Posterior
from sftlab.models.hazard.registry import MODELS
from sftlab.models.stan.diagnostics import Diagnostics

MOST_IN_DETAIL = 300
"""With more pairs of participant and condition than this, a result is large: its files hold less of each."""

Observer = Callable[[Dataset, Options, Finding], Observed]


def observed_for(
    dataset: Dataset, options: Options, found: Finding, kind: type[Observed] = Observed
) -> Observed:
    preferred = found.capacity.task if found.capacity else None
    return kind(
        dataset.with_slow[found.key],
        found.rule,
        found.task,
        found.practice,
        options.errors,
        options.seed,
        preferred,
        found.drift,
    )


@dataclass(frozen=True)
class Result:
    """`posterior` and `diagnostics` are None without a Bayesian model; `diagnostics` cover every fit made.

    `comparison` has the rows of `null_comparison.compare`, if the null model was fitted. `observer` gives a
    participant's trials as the analysis saw them. Unless it `shows_table`, nothing made from it may give one
    participant's values in the participant table.
    """

    dataset: Dataset
    options: Options
    provenance: Provenance
    findings: Findings
    classical: Classical
    comparison: pd.DataFrame | None = None
    posterior: Posterior | None = None
    diagnostics: Diagnostics | None = None
    study: Study = field(default_factory=Study)
    observer: Observer = observed_for
    shows_table: bool = True

    @cached_property
    def _findings(self) -> dict[Key, Finding]:
        return {found.key: found for found in self.findings.participants}

    @cached_property
    def tests(self) -> dict[Key, ParticipantTests]:
        return {own.key: own for own in self.classical.participants}

    @cached_property
    def racers(self) -> dict[Key, RaceParticipant]:
        return {own.key: own for own in self.study.race_participants}

    @cached_property
    def answers(self) -> dict[Key, Answers]:
        """With no posterior, they are the classical ones."""
        return {
            key: answers.of_participant(own, None if self.posterior else self.tests[key].verdict)
            for key, own in self._findings.items()
        }

    def answers_of(self, group: GroupFinding) -> Answers:
        return answers.of_group(
            group, self.study.race_of(group.condition, group.subgroup), self.options.alpha
        )

    def finding(self, subject: str, condition: str) -> Finding:
        if (subject, condition) not in self._findings:
            raise InputError(f"This analysis has no participant {subject!r} in condition {condition!r}.")
        return self._findings[Key(subject, condition)]

    @cached_property
    def _observed(self) -> dict[Key, Observed]:
        return {}

    def observed(self, subject: str, condition: str) -> Observed:
        found = self.finding(subject, condition)
        if found.key not in self._observed:
            self._observed[found.key] = self.observer(self.dataset, self.options, found)
        return self._observed[found.key]

    def cells(self, subject: str, condition: str) -> Cells:
        """The trials behind each cell's curves: at one speed, and with errors read as the task asks."""
        return self.observed(subject, condition).readings()[0].cells

    def terms(self, subject: str, condition: str) -> list[Term]:
        return self.observed(subject, condition).terms

    def fitted(self, subject: str, condition: str, *, prior: bool = False) -> Fitted:
        """Each cell's posterior (or prior) draws as the model gives them, in the input's unit."""
        if self.posterior is None:
            return {}
        key, posterior = Key(subject, condition), self.posterior
        if prior:
            posterior = MODELS[posterior.model].prior(
                posterior, key, np.random.default_rng(self.options.seed)
            )
        return distributions(posterior, key, self.cells(*key), PER_SECOND[self.dataset.unit])

    def distributions(self, subject: str, condition: str, *, prior: bool = False) -> Fitted:
        """The draws of each of `cells`, which are those of `fitted` with errors read as the task asks."""
        observed = self.observed(subject, condition)
        return observed.drawn(observed.readings()[0], self.fitted(subject, condition, prior=prior)).cells

    def members(self, condition: str, subgroup: Subgroup) -> list[Key]:
        levels = self.dataset.people.factors.get(subgroup.factor, {})
        return [
            key
            for key in self._findings
            if key.condition == condition and levels.get(key.subject, "") == subgroup.level
        ]

    @property
    def own_values(self) -> People:
        """What may be shown of each participant's row in the participant table."""
        return self.dataset.people if self.shows_table else People()

    @property
    def is_large(self) -> bool:
        return len(self.findings.participants) > MOST_IN_DETAIL

    @cached_property
    def cache(self) -> dict[Hashable, Any]:
        """For `analysis.views` to keep what they derive."""
        return {}
