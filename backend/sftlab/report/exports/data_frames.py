"""The tables of `participants.csv` and its relatives, for programs to read."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from sftlab.analysis.participant import null_comparison
from sftlab.analysis.records.classical import MIC, Classical, ClassicalVerdict
from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.records.findings import Finding, GroupFinding
from sftlab.analysis.records.study import Effect, GroupModel, RaceGroup, RaceParticipant, Subgroup
from sftlab.analysis.result import Result
from sftlab.analysis.views.waic import model_waic
from sftlab.core.architectures import ARCHITECTURES
from sftlab.core.keys import Key
from sftlab.data.conditions import Part
from sftlab.report.exports.codes import codes
from sftlab.report.tables import TABLES, multisensory, processes
from sftlab.report.tables.scope import Scope, is_papers
from sftlab.report.tables.table import Table
from sftlab.report.text.architecture import beside_verdict
from sftlab.report.text.classical import reading
from sftlab.report.text.effects import contrast
from sftlab.report.text.remarks import said


def _columns(name: str, estimate: Estimate | None) -> dict[str, float]:
    values = (estimate.median, estimate.lower, estimate.upper) if estimate else (np.nan,) * 3
    return dict(zip((name, f"{name}_lower", f"{name}_upper"), values, strict=True))


def _row(finding: Finding) -> dict[str, object]:
    architecture, capacity = finding.architecture, finding.capacity
    correlation = capacity.correlation if capacity else None
    weights = architecture.weights if architecture else {}
    return {
        "subject": finding.subject,
        "condition": finding.condition,
        "architecture": architecture and architecture.named,
        "compatible": "|".join(architecture.compatible) if architecture else None,
        "selective_influence": architecture and architecture.selective_influence,
        "capacity": capacity and capacity.verdict,
        "waic_full": np.nan,
        "waic_null": np.nan,
        "rule": finding.rule,
        "trials": finding.trials,
        "accuracy": finding.accuracy,
        **_columns("capacity_summary", finding.capacity_summary),
        **_columns("mic", architecture.mic if architecture else None),
        **{f"support_{name}": weights.get(name, np.nan) for name in ARCHITECTURES},
        "warnings": " ".join(said(finding.cautions)),
        "notes": " ".join(
            [*(beside_verdict(architecture) if architecture else ()), *said(finding.omissions)]
        ),
        "task": finding.task,
        "converged": finding.converged,
        "implied_correlation": correlation.median if correlation and finding.capacity_summary else np.nan,
        "mic_limit": architecture.mic_limit if architecture else np.nan,
        "sessions": len(finding.practice.sessions) if finding.practice else 1,
        **_columns("parallel_share", architecture.parallel_share if architecture else None),
        "miller": finding.miller,
        "support_mixture": weights.get("mixture", np.nan),
        "stopping": architecture and architecture.stopping,
        "drift": finding.drift.share if finding.drift else np.nan,
        "capacity_allowance": capacity.allowance if capacity else np.nan,
        "miller_in_repeats": np.nan if finding.miller_in_repeats is None else finding.miller_in_repeats,
    }


def _classical_verdicts(found: ClassicalVerdict) -> dict[str, object]:
    """The tests do not rank architectures, so one is the best only if no other is left."""
    return {
        "architecture": found.compatible[0] if len(found.compatible) == 1 else None,
        "compatible": "|".join(found.compatible) if found.selective_influence else None,
        "selective_influence": found.selective_influence,
        "capacity": None if found.withheld else found.capacity,
    }


def participants(result: Result) -> pd.DataFrame:
    """One row for each participant and condition. Without a Bayesian model the verdicts are classical."""
    rows = (
        _row(found) | ({} if result.posterior else _classical_verdicts(result.tests[found.key].verdict))
        for found in result.findings.participants
    )
    table = pd.DataFrame(rows).astype(dict.fromkeys(("implied_correlation", "mic_limit", "miller"), float))
    keys = pd.MultiIndex.from_frame(table[list(Key._fields)])
    if result.comparison is not None:
        waic = null_comparison.per_participant(result.comparison)
        table[list(waic)] = waic.reindex(keys).reset_index(drop=True)
    table["source"] = "posterior" if result.posterior else "classical"
    if known := codes(result.dataset):
        table["code"] = table["subject"].map(known)
    if result.posterior and is_papers(result):
        # Last, and far from the null model's columns, with which it must not be compared.
        own = model_waic(result, result.posterior)
        table["waic_model"] = own.reindex(keys).to_numpy()
    return table


_OF_GROUP = ["condition", "architecture", "compatible", "capacity", "participants", "probability"]


def _group_row(group: GroupFinding, result: Result) -> tuple[object, ...]:
    found = group.architecture
    compatible = found and ("mixed" if group.mixed else "|".join(found.compatible))
    verdicts = found and found.named, compatible, group.capacity_verdict
    return group.condition, *verdicts, group.participants, group.probability if result.findings.rule else None


def groups(result: Result) -> pd.DataFrame:
    return pd.DataFrame((_group_row(each, result) for each in result.findings.groups), columns=_OF_GROUP)


def subgroups(result: Result) -> pd.DataFrame:
    rows = (
        (*_group_row(each, result), each.subgroup.factor, each.subgroup.level)
        for each in result.findings.subgroups
    )
    return pd.DataFrame(rows, columns=[*_OF_GROUP, *Subgroup.model_fields])


def classical(tests: Classical) -> pd.DataFrame:
    rows = (
        (
            *own.key,
            t.statistic.name,
            t.value,
            t.p_value,
            t.is_significant(tests.levels) if t.is_judged else None,
            " ".join(said(t.remarks)),
        )
        for own in tests.participants
        for t in own.results
    )
    return pd.DataFrame(
        rows, columns=[*Key._fields, "statistic", "value", "p_value", "significant", "note"]
    ).astype({"significant": "boolean"})


def classical_group(tests: Classical) -> pd.DataFrame:
    rows = (
        (
            *(g.condition, "mic" if g.statistic == MIC else g.statistic.name, g.participants, g.mean),
            *(
                g.t,
                g.df,
                g.p_value,
                g.p_value < tests.levels.alpha,
                g.below,
                g.above,
                " ".join(said(g.remarks)),
            ),
        )
        for g in tests.groups
    )
    columns = "condition statistic participants mean t df p_value significant below above note"
    return pd.DataFrame(rows, columns=columns.split())


def classical_summary(tests: Classical) -> pd.DataFrame:
    rows = (
        (*own.key, v.selective_influence or "", "|".join(v.compatible), v.capacity or "", reading(own))
        for own in tests.participants
        for v in [own.verdict]
    )
    return pd.DataFrame(
        rows, columns=[*Key._fields, "selective_influence", "compatible", "capacity", "reading"]
    )


def _both_ways(model: GroupModel, effect: Effect) -> list[float]:
    """The plain estimate with its limits, and then the adjusted one."""
    same = [
        effect,
        *(each for each in model.others if (each.term, each.levels) == (effect.term, effect.levels)),
    ]
    ways = {bool(each.adjusted_for): each.estimate for each in same}
    return [value for adjusted in (False, True) for value in _columns("", ways.get(adjusted)).values()]


def effects(result: Result) -> pd.DataFrame:
    rows = (
        (
            *(
                model.measure,
                ":".join(each.term),
                *dict(each.estimate).values(),
                contrast(each),
                each.positive,
            ),
            *(
                each.participants or model.participants,
                "|".join(model.conditions),
                " ".join(said(model.remarks)),
            ),
            "|".join(each.adjusted_for),
            *_both_ways(model, each),
            model.region,
            dict(model.smallness).get(each.term),
        )
        for model in result.study.models
        for each in model.effects
    )
    columns = "measure term estimate lower upper contrast probability_positive participants conditions note"
    ways = (name for way in ("plain", "adjusted") for name in _columns(way, None))
    return pd.DataFrame(
        rows, columns=[*columns.split(), "adjusted_for", *ways, "region", "probability_small"]
    )


def _race_row(group: RaceGroup, part: Part) -> dict[str, object]:
    return {
        "condition": part.recorded,
        "soa": part.soa,
        "tmax": group.tmax,
        "p_value": group.p_value,
        **dict(group.subgroup),
        "previous": part.previous,
        **group.model_dump(include={"participants", "p_corrected", "area", "gain", "raab_gain"}),
        "probability": np.nan if group.probability is None else group.probability,
        **_columns("excess", group.excess),
        "note": " ".join(said(group.remarks)),
        "repeats_tmax": group.repeats.tmax if group.repeats else np.nan,
        "repeats_p_value": group.repeats.p_corrected if group.repeats else np.nan,
    }


def _alone(own: RaceParticipant, result: Result) -> RaceGroup:
    """A condition's only participant, who has their own probability and no permutation test."""
    untested = {"t": [np.nan], "p_values": [np.nan], "least_p": np.nan, "p_corrected": np.nan}
    gains = own.model_dump(include={"condition", "area", "gain", "raab_gain"})
    return RaceGroup(
        subgroup=Subgroup(), participants=1, probability=result.finding(*own.key).miller, **untested, **gains
    )


def race_model(result: Result) -> pd.DataFrame:
    tested = {each.condition for each in result.study.race}
    alone = (_alone(own, result) for own in result.study.race_participants if own.condition not in tested)
    return pd.DataFrame(
        _race_row(each, result.dataset.conditions[each.condition].part)
        for each in (*result.study.race, *alone)
    )


def _whole(build: Callable[[Scope], Table | None], result: Result) -> pd.DataFrame:
    table = build(Scope(result, [found.key for found in result.findings.participants]))
    return table.frame() if table else pd.DataFrame()


FURTHER: dict[str, Callable[[Result], pd.DataFrame]] = {
    "classical": lambda result: classical(result.classical),
    "classical_group": lambda result: classical_group(result.classical),
    "classical_summary": lambda result: classical_summary(result.classical),
    "groups": groups,
    "subgroups": subgroups,
    "models": partial(_whole, processes.models),
    "parameters": partial(_whole, processes.parameters),
    "effects": effects,
    "race_model": race_model,
    "percentiles": partial(_whole, multisensory.own_percentiles),
    "switch_costs": partial(_whole, multisensory.switch_costs),
    "otto": partial(_whole, multisensory.noisy_races),
    "accuracy_capacity": partial(_whole, multisensory.accuracies),
    "comparison": lambda result: result.comparison,
}
"""The tables that stand beside `participants.csv`, and in a bundle."""


def names(result: Result) -> list[str]:
    """Those of `FURTHER` that this result has."""
    modelled = any(found.architecture and found.architecture.models for found in result.findings.participants)
    has = {
        "comparison": result.comparison is not None,
        "effects": any(model.effects for model in result.study.models),
        "race_model": result.study.race_participants,
        "groups": result.findings.groups,
        "subgroups": result.findings.subgroups,
        "models": modelled,
        "parameters": modelled,
        **{
            name: TABLES[name].has(result)
            for name in ("percentiles", "switch_costs", "otto", "accuracy_capacity")
        },
    }
    return [name for name in FURTHER if has.get(name, True)]
