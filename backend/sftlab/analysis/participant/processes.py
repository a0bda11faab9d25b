"""One participant's process models: fitted, given their probabilities, and put into records."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, softmax

from sftlab.analysis.observed import Observed
from sftlab.analysis.records.architecture import ModelFit, NamingRule, Prediction
from sftlab.analysis.records.estimate import QUANTILES
from sftlab.core import outcomes
from sftlab.core.architectures import CANDIDATES, Candidate
from sftlab.core.cells import SIC_CELLS, Array, Cells, estimable, label
from sftlab.core.tasks import Task
from sftlab.models.process import fitting, parameters, sampling
from sftlab.models.process.candidates import ProcessModel, candidates
from sftlab.models.process.counts import Counts, count
from sftlab.models.process.evidence import log_evidence
from sftlab.models.process.fitting import Fit
from sftlab.models.process.likelihood import Likelihood
from sftlab.models.process.registry import FAMILIES, Accumulator

LEAST_SAMPLED = 0.01
"""A model that is less probable is not worth a chain."""

_TIMES = 32


def _task(observed: Observed) -> Task | None:
    return observed.task if observed.tasks else None


def modelled_cells(observed: Observed) -> Cells:
    """The double targets first. Only a declared task says what a response to any other cell means."""
    usable, task = estimable(observed.cells), _task(observed)
    answered = [cell for cell in usable if task and (max(cell) > 0 or task not in ("choice", "exhaustive"))]
    return {cell: usable[cell] for cell in (*SIC_CELLS, *answered)}


def probabilities(models: Sequence[ProcessModel], evidence: Array, rule: NamingRule) -> Array:
    """Models that differ only in what an error means share one model's prior weight."""
    alike = [(model.kind, model.architecture, model.first_terminating, model.stopping) for model in models]
    return np.asarray(softmax(evidence + np.log([rule.prior(each[1]) / alike.count(each) for each in alike])))


def by_architecture(models: Sequence[ProcessModel], chances: Array) -> dict[Candidate, float]:
    names = np.array([model.architecture for model in models])
    return {name: float(chances[names == name].sum()) for name in CANDIDATES}


def _rounded(values: Array) -> list[float]:
    return [float(f"{each:.4g}") for each in values]


def _round_times(counts: Counts) -> Array:
    """Over the range of the edges, densest early. The edges themselves would give away RTs."""
    step = 10 ** np.floor(np.log10(counts.unit / 2))
    ends = counts.origin + counts.unit * np.array([counts.edges[0] - 0.4, 1.1 * counts.edges[-1] + 0.2])
    start, end = np.maximum(np.round(ends / step), 0) * step
    return np.asarray(start + np.geomspace(10 * step, 10 * step + end - start, _TIMES) - 10 * step)


@dataclass(frozen=True)
class Comparison:
    """The models of one family. `counts` are the coarse ones, on which every family's absolute fit is judged.

    `all_cells` is each model's log evidence, and `double_targets` that from those four cells alone.
    """

    accumulator: Accumulator
    rule: NamingRule
    counts: Counts
    fits: list[Fit]
    all_cells: Array
    double_targets: Array | None
    modes: Sequence[list[Array]] = ()

    @classmethod
    def of(
        cls,
        observed: Observed,
        accumulator: Accumulator,
        rule: NamingRule,
        prior_scale: float = 1,
        modes: Sequence[list[Array]] = (),
        quickly: bool = False,
    ) -> Comparison | None:
        """None if the RTs hardly vary. `modes` are those of the same comparison under other priors.

        A family that is fitted `quickly` has coarse bins and one search for each model.
        """
        cells, family = modelled_cells(observed), FAMILIES[accumulator]
        if not (counts := count(cells)):
            return None
        if accumulator == "flexible":
            own = counts.at_most(rule.most_trials)
            parts = [own, own.first(len(SIC_CELLS))] if len(cells) > len(SIC_CELLS) else [own]
        else:
            parts = [counts if quickly else count(cells, family.bins) or counts]
        models, fits = candidates(_task(observed), counts.errs), []
        for i, part in enumerate(parts):
            likelihoods = [Likelihood(part, each, family, prior_scale) for each in models]
            if modes:
                fits.append(fitting.followed(likelihoods, modes[i]))
            else:
                fits.append(
                    fitting.screened(likelihoods) if quickly else fitting.fit(likelihoods, exactly=i > 0)
                )
        evidence, *alone = (np.array(list(map(log_evidence, each))) for each in fits)
        return cls(
            accumulator,
            rule,
            counts,
            fits[0],
            evidence,
            next(iter(alone), None),
            [[fit.point for fit in each] for each in fits],
        )

    @cached_property
    def models(self) -> list[ProcessModel]:
        return [each.model for each in self.fits]

    @cached_property
    def evidence(self) -> Array:
        """Real cells with one target or none have quirks that no model has, and which are no evidence on
        architecture. So every model is taken to explain them nearly as well as the best one does."""
        if self.double_targets is None:
            return self.all_cells
        others = self.all_cells - self.double_targets
        return np.asarray(
            self.double_targets
            + np.maximum(others, others[self.all_cells.argmax()] - np.log(self.rule.other_cells))
        )

    @cached_property
    def probabilities(self) -> Array:
        return probabilities(self.models, self.evidence, self.rule)

    @cached_property
    def weights(self) -> dict[Candidate, float]:
        return by_architecture(self.models, self.probabilities)

    def best_of(self, **wanted: str) -> int:
        """The place of the most probable model with these attributes."""
        places = (
            i for i, model in enumerate(self.models) if all(getattr(model, k) == v for k, v in wanted.items())
        )
        return max(places, key=lambda i: self.probabilities[i])

    @cached_property
    def leading(self) -> int:
        return self.best_of(architecture=max(self.weights, key=self.weights.__getitem__))

    def absolute_fit(self, place: int) -> tuple[float, float, float, bool]:
        """G², the G² that chance gives, the p value, and whether the model fits."""
        fit, chances = self.fits[place], self.fits[place].chances
        if fit.likelihood.counts is not self.counts:
            chances = Likelihood(self.counts, fit.model, fit.likelihood.family).chances(fit.point[None])[0]
        g_squared, by_chance = self.counts.g_squared(chances)
        df = max(by_chance - fit.effective_parameters, 1)
        p_value = float(chdtrc(df, g_squared))
        return g_squared, df, p_value, self.rule.fits(g_squared, df, p_value, float(self.counts.trials.sum()))

    def record(self, place: int) -> ModelFit:
        fit = self.fits[place]
        g_squared, df, p_value, fits = self.absolute_fit(place)
        deviance = -2 * float(fit.likelihood.counts.log_likelihood(fit.chances))
        return ModelFit(
            accumulator=self.accumulator,
            model=fit.model.name,
            architecture=fit.model.architecture,
            log_evidence=self.evidence[place],
            probability=self.probabilities[place],
            dic=deviance + 2 * fit.effective_parameters,
            g_squared=g_squared,
            df=df,
            p_value=p_value,
            fits=fits,
        )

    def records(self, per_second: float, seed: int) -> list[ModelFit]:
        found = [self.record(place) for place in range(len(self.fits))]
        for place in {self.best_of(kind=model.kind) for model in self.models}:
            fit, draws = self.fits[place], None
            if fit.likelihood.family.sampled and self.probabilities[place] >= LEAST_SAMPLED:
                draws = sampling.sample(fit, seed)
            found[place].sampled = draws is not None
            for name, values in parameters.quantiles(fit, draws, QUANTILES, per_second).items():
                median, lower, upper = _rounded(values)
                found[place].parameters[name] = median, lower, upper
        return found

    def prediction(self, place: int, observed: Observed) -> Prediction:
        counts, fit = self.counts, self.fits[place]
        times = _round_times(counts)
        responded = fit.likelihood.responded(fit.point[None], (times - counts.origin) / counts.unit)[0]
        how = observed.readings("sic")[0].treatments
        ll, lh, hl, hh = (
            outcomes.survivor(own, how[cell]) for cell, own in zip(SIC_CELLS, responded, strict=False)
        )
        found = Prediction(
            accumulator=self.accumulator,
            model=fit.model.name,
            times=times.round(6).tolist(),
            sic=(ll - lh - hl + hh).round(3).tolist(),
        )
        for cell, (correct, wrong) in (
            zip(counts.cells, responded.round(3).tolist(), strict=True) if place == self.leading else ()
        ):
            found.correct[label(cell)] = correct
            if counts.responded[:, 1].any():
                found.wrong[label(cell)] = wrong
        return found
