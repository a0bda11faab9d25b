"""The paper's model against its unlimited-capacity null (Houpt et al., 2016, Section 4.4.2).

Both models get the same trials, shift and bins, so the null is a special case of the full model.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import prod

import numpy as np
import pandas as pd

from sftlab.analysis.observed import Observed
from sftlab.analysis.participant.deviance import deviance
from sftlab.core.cells import Array, Cell, Cells, Sample, estimable
from sftlab.core.guessing import without_twins
from sftlab.core.keys import Key
from sftlab.core.terms import POOLED, Pools, capacity_pools, no_side_pools, singles_of
from sftlab.models.hazard import criteria
from sftlab.models.hazard.paper.bins import binned
from sftlab.models.hazard.paper.hierarchy import hierarchies, sample
from sftlab.models.hazard.paper.observer import Observer, trimmed
from sftlab.models.hazard.paper.options import PaperOptions
from sftlab.models.hazard.posterior import seconds
from sftlab.models.stan.diagnostics import Diagnostics, worst
from sftlab.progress import Progress, part_of

MAX_IMBALANCE = 2.0
"""Saliences are pooled only if that can cost a true null at most about this much deviance."""

CLEAR_SES = 2

_CRITERIA = ("waic", "loo")
_MEASURES = [f"{name}_{part}" for name in _CRITERIA for part in ("full", "null", "difference", "se")]
_FULL = "full"


@dataclass(frozen=True)
class _Layout:
    """One participant's compared cells: single targets, then the redundant ones that `channels` describes."""

    cells: Cells
    channels: Array
    salience: str
    rules: Sequence[str]

    def observers(self, options: PaperOptions, per_second: float) -> dict[str, Observer]:
        cells = {cell: replace(each, rt=seconds(each.rt, per_second)) for cell, each in self.cells.items()}
        common = options.model_copy(
            update={"binning": "common", "shift": "none" if options.shift == "none" else "common"}
        )
        every, singles = [*binned(cells, common).values()], self.channels.shape[1]
        null = Observer(options.bins, every[:singles], every[singles:], self.channels)
        nulls = {rule: replace(null, exhaustive=rule == "and") for rule in self.rules}
        return {_FULL: Observer(options.bins, every)} | nulls


def imbalance(cells: Cells, trials: Mapping[Cell, int], pools: Pools) -> float:
    """The deviance that pooling saliences can add to a true null.

    Pooled cells obey the null only if the redundant cells are mixed as the single targets imply. This is
    the chi-square, over deciles, between their RTs in the mix of `trials` and in that one.
    """
    grid, *singles = pools
    share = {cell: trials[cell] / sum(map(trials.__getitem__, pool)) for pool in singles for cell in pool}
    found = np.array([trials[both] for both in grid])
    implied = found.sum() * np.array([prod(share[cell] for cell in singles_of(both)) for both in grid])
    times = [cells[both].correct_rt for both in grid]
    edges = np.unique(np.quantile(np.concatenate(times), np.linspace(0.1, 0.9, 9), method="lower"))
    shapes = np.array([np.bincount(np.searchsorted(edges, rt), minlength=10) / len(rt) for rt in times])
    shapes = shapes[:, shapes.any(axis=0)]
    return float((((found - implied) @ shapes) ** 2 / (implied @ shapes)).sum())


def _pooled(cells: Cells, pools: Pools, rules: Sequence[str]) -> _Layout:
    grid, *singles = pools
    joined = {pool[0]: Sample.join(cells[cell] for cell in pool) for pool in (*singles, grid)}
    return _Layout(joined, np.ones((1, len(singles))), "pooled", rules)


def _layout(observed: Observed) -> _Layout | None:
    """Saliences pooled, as in the paper, where that is harmless; otherwise matched cell by cell.

    Errors and guesses are read as a declared task asks. With none, errors are left out, as in the paper.
    """
    reading = observed.readings()[0]
    cells = reading.cells
    if reading.guesses:
        cells = estimable({cell: without_twins(each, reading.guesses) for cell, each in cells.items()})
    pools = (no_side_pools if observed.task == "conjunction" else capacity_pools)(cells)
    # Neither null model has the time that it takes to find a target missing.
    if not pools or observed.task == "identification":
        return None
    if observed.task == "conjunction":
        return _pooled(cells, pools[POOLED], ["or"])
    rules = [observed.rule] if observed.rule in ("or", "and") else ["or", "and"]
    responses = {cell: int(each.correct.sum()) for cell, each in cells.items()}
    trials = {cell: len(each.rt) for cell, each in cells.items()}
    redundant = sorted({both for own in pools.values() for both in own[0]})
    balanced = all(imbalance(cells, counts, pools[POOLED]) <= MAX_IMBALANCE for counts in (responses, trials))
    if balanced and len(redundant) == len(pools[POOLED][0]):
        return _pooled(cells, pools[POOLED], rules)
    alone = sorted({cell for both in redundant for cell in singles_of(both)})
    channels = np.array([[cell in singles_of(both) for cell in alone] for both in redundant], float)
    return _Layout({cell: cells[cell] for cell in (*alone, *redundant)}, channels, "matched", rules)


def _deviances(
    layout: _Layout, observer: Observer, free: Array, options: PaperOptions, per_second: float
) -> Array:
    """Each trial's WAIC, LOO and Pareto k, (trials, 3), from the free cells' log hazards (draws, C, J)."""
    cells = zip(
        (*observer.free, *observer.joint),
        observer.log_hazards(free).swapaxes(0, 1),
        layout.cells.values(),
        strict=True,
    )
    return np.concatenate(
        [
            deviance(
                partial(criteria.pointwise, bins.distribution(draws), criterion=criteria.waic_and_loo),
                trials,
                options.errors,
                per_second,
            )
            for bins, draws, trials in cells
        ]
    )


def _row(full: Array, null: Array) -> dict[str, float]:
    row: dict[str, float] = {"trials": len(full)}
    for i, name in enumerate(_CRITERIA):
        difference = null[:, i] - full[:, i]
        row |= {
            f"{name}_full": float(full[:, i].sum()),
            f"{name}_null": float(null[:, i].sum()),
            f"{name}_difference": float(difference.sum()),
            f"{name}_se": float(np.sqrt(len(difference) * difference.var(ddof=1))),
        }
    return row | {"pareto_k": np.fmax.reduce(np.concatenate([full[:, 2], null[:, 2]]))}


def _judged(table: pd.DataFrame) -> pd.DataFrame:
    difference = table["waic_difference"]
    return table.assign(
        favoured=np.where(difference > 0, "full", "null"),
        clear=difference.abs() > CLEAR_SES * table["waic_se"],
    )


def compare(
    observations: Mapping[Key, Observed],
    per_second: float,
    options: PaperOptions,
    cores: int,
    progress: Progress,
) -> tuple[pd.DataFrame, Diagnostics | None]:
    """A row for each participant with capacity cells, and each null that the condition's rule allows.

    Criteria are on the deviance scale, for a density per input time unit. A difference is null minus full,
    and its standard error is the root of n times the variance of the trials' differences.
    """
    layouts = {key: found for key, own in observations.items() if (found := _layout(own))}
    parts = hierarchies(layouts)
    rows: dict[Key, list[dict[str, object]]] = {key: [] for key in layouts}
    fits = []
    # A few hierarchies at a time keep every core busy without holding a large study's draws.
    rounds = [parts[i : i + cores] for i in range(0, len(parts), cores)]
    for number, current in enumerate(rounds):
        step = part_of(progress, number / len(rounds), (number + 1) / len(rounds))
        deviances, diagnostics = _fit(current, layouts, per_second, options, cores, step)
        fits.append(diagnostics)
        for (key, rule), null in deviances.items():
            if rule != _FULL:
                names = {**key._asdict(), "rule": rule, "salience": layouts[key].salience}
                rows[key].append({**names, **_row(deviances[key, _FULL], null)})
    columns = ["subject", "condition", "rule", "salience", "trials", *_MEASURES, "pareto_k"]
    table = pd.DataFrame([row for own in rows.values() for row in own], columns=columns)
    return _judged(table), worst(fits) if fits else None


def _fit(
    parts: Sequence[Sequence[Key]],
    layouts: Mapping[Key, _Layout],
    per_second: float,
    options: PaperOptions,
    cores: int,
    progress: Progress,
) -> tuple[dict[tuple[Key, str], Array], Diagnostics]:
    """`_deviances` for each participant under the full model and each null."""
    fits: list[dict[tuple[Key, str], Observer]] = []
    for keys in parts:
        observers = {key: layouts[key].observers(options, per_second) for key in keys}
        fits += [trimmed({(key, name): observers[key][name] for key in keys}) for name in observers[keys[0]]]
    runs, diagnostics = sample(
        [[*fit.values()] for fit in fits],
        options,
        cores,
        part_of(progress, 0, 0.8),
        "Comparing with the null model",
    )
    deviances = {}
    for fit, run in zip(fits, runs, strict=True):
        draws = run.draws["log_hazard"]
        ends = np.cumsum([len(observer.free) for observer in fit.values()])
        own = np.split(draws.reshape(-1, *draws.shape[2:]), ends[:-1], axis=1)
        for ((key, name), observer), free in zip(fit.items(), own, strict=True):
            deviances[key, name] = _deviances(layouts[key], observer, free, options, per_second)
    return deviances, diagnostics


def group(table: pd.DataFrame) -> pd.DataFrame:
    """The sums over each condition's participants. The standard errors are for these participants' trials."""
    errors = [f"{name}_se" for name in _CRITERIA]
    squared = table.assign(participants=1, **{name: table[name] ** 2 for name in errors})
    how = dict.fromkeys(["participants", "trials", *_MEASURES], "sum") | {"pareto_k": "max"}
    sums = squared.groupby(["condition", "rule"], sort=False, as_index=False).agg(how)
    judged = _judged(sums.assign(**{name: np.sqrt(sums[name]) for name in errors}))
    return judged.assign(favoured=None) if table["favoured"].isna().any() else judged


def per_participant(table: pd.DataFrame) -> pd.DataFrame:
    """One pair of WAICs for each participant and condition; of two nulls, the better one."""
    best = (
        table.sort_values("waic_null", kind="stable").drop_duplicates(["subject", "condition"]).sort_index()
    )
    best = best.rename(columns={"rule": "null_rule"}).set_index(["subject", "condition"])
    return best[["waic_full", "waic_null", "null_rule"]]
