"""The tables of the Bayesian verdicts and their evidence. A builder gives None if nothing belongs in it."""

from collections import Counter

import pandas as pd

from sftlab.analysis.participant import null_comparison
from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.records.findings import Correlation
from sftlab.analysis.views.waic import model_waic
from sftlab.data.conditions import natural
from sftlab.report.tables.scope import Scope, is_papers, whose
from sftlab.report.tables.table import CRI, Table, TableColumn, estimates, intervals, numbers, text
from sftlab.report.text import guides, labels, sentences
from sftlab.report.text import notation as w
from sftlab.report.text.remarks import said


def capacity(scope: Scope) -> Table | None:
    """A row for each participant, or for each possible task where the task decides what to report."""
    rows = [
        (person, each)
        for person in scope.findings
        for each in ([person.capacity] if person.capacity and person.capacity_summary else person.capacities)
    ]
    found = [each for _, each in rows]
    drifts = any(each.allowance != 1 for each in found)
    verdicts = (
        f"{each.verdict} if {each.task or 'exhaustive'}" if not person.capacity_summary else each.verdict
        for person, each in rows
    )
    columns = [
        text("Rule", "rule", (w.COEFFICIENTS[each.function] for each in found)),
        text("Capacity", "capacity", verdicts),
        *estimates("Average *C*", "capacity_summary", (each.summary for each in found)),
        *_correlations([each.correlation for each in found]),
        *[numbers("Drift alone", "allowance", (each.allowance for each in found))] * drifts,
        text(
            "Departures", "departures", ("; ".join(sentences.departures(each, scope.unit)) for each in found)
        ),
    ]
    note = f"C = capacity coefficient (posterior median); 1 is unlimited capacity. {CRI}"
    note += " Departures are the times at which the 95% simultaneous band excludes 1." * any(
        each.departures for each in found
    )
    note += " Drift alone = the C that unlimited channels would have with the drift that is left." * drifts
    if any(each.correlation for each in found):
        note += (
            " Implied r = the correlation between unlimited channels that would give this C, if any would."
        )
    return (
        Table("Workload Capacity of Each Participant", columns, note, [p.key for p, _ in rows])
        if rows
        else None
    )


def _correlations(found: list[Correlation | None]) -> list[TableColumn]:
    if not any(found):
        return []
    name = "implied_correlation"
    lower, upper = ([each and getattr(each, end) for each in found] for end in ("lower", "upper"))
    written = [
        w.MISSING
        if not each
        else f"[{w.share(each.lower)}, {w.share(each.upper)}]"
        if each.possible
        else "none"
        for each in found
    ]
    return [
        numbers("Implied *r*", name, (each and each.median for each in found), w.share),
        TableColumn("95% CrI", written, {f"{name}_lower": lower, f"{name}_upper": upper}),
    ]


def _mixed(column: TableColumn, other: TableColumn, use_other: list[bool]) -> TableColumn:
    """A column whose rows are written with either of two numbers of decimals."""
    written = [b if use else a for a, b, use in zip(column.written, other.written, use_other, strict=True)]
    return TableColumn(column.header, written, column.data)


def _measure(
    scope: Scope, header: str, name: str, values: list[Estimate], is_mic: list[bool]
) -> list[TableColumn]:
    ratios, times = (estimates(header, name, values, digits) for digits in (2, scope.digits))
    return [_mixed(ratio, time, is_mic) for ratio, time in zip(ratios, times, strict=True)]


def groups(scope: Scope) -> Table | None:
    found = [group for group in scope.groups if group.architecture or group.capacity_verdict]
    columns = [
        *whose(found),
        numbers("*n*", "participants", (group.participants for group in found), 0),
        text(
            "Architecture",
            "compatible",
            (str(labels.of_group(group).architecture or "") or None for group in found),
        ),
        numbers(
            "*P*",
            "probability",
            (scope.result.findings.rule and group.probability for group in found),
            w.probability,
        ),
        text("Capacity", "capacity", (group.capacity_verdict for group in found)),
        numbers(
            "Drift alone",
            "allowance",
            (each.allowance if round(each.allowance, 2) != 1 else None for each in found),
        ),
    ]
    note = "A group can be conclusive when none of its participants is."
    note += " It is mixed when they differ." * any(
        each.mixed or each.capacity_verdict == "mixed" for each in found
    )
    return Table("Verdicts for Each Group", columns, note, spare=True) if found else None


def population(scope: Scope) -> Table | None:
    rows = [
        (group, is_mic, found)
        for group in scope.groups
        for is_mic, found in ((False, group.capacity), (True, group.mic))
        if found
    ]
    if not rows:
        return None
    owners, is_mic, found = map(list, zip(*rows, strict=True))
    new = [
        intervals("New participant", "new", (f.new_participant for f in found), d) for d in (2, scope.digits)
    ]
    columns = [
        *whose(owners),
        text("Measure", "measure", ("MIC (ms)" if mic else "Average C" for mic in is_mic)),
        numbers("*n*", "participants", (each.participants for each in found), 0),
        *_measure(scope, "Mean", "mean", [each.mean for each in found], is_mic),
        _mixed(new[0], new[1], is_mic),
    ]
    note = f"The last column is the range that holds a new participant's value with 95% probability. {CRI}"
    return Table("Population Estimates", columns, note)


def contrasts(scope: Scope) -> Table | None:
    found = [
        each for each in scope.result.findings.contrasts if {each.first, each.second} <= scope.conditions
    ]
    is_mic = [each.measure == "mic" for each in found]
    columns = [
        text(
            "Measure",
            "measure",
            ("MIC difference (ms)" if mic else "Capacity ratio" for mic in is_mic),
        ),
        text("First", "first", (each.first for each in found)),
        text("Second", "second", (each.second for each in found)),
        text("Design", "design", (each.design for each in found)),
        numbers("*n*", "participants", (each.participants for each in found), 0),
        *_measure(scope, "Estimate", "estimate", [each.estimate for each in found], is_mic),
        numbers("*P*(first greater)", "first_greater", (each.first_greater for each in found), w.probability),
    ]
    note = f"A ratio is first over second, and a difference first minus second. {CRI}"
    if scope.result.study.models:
        note += " The intervals are the group model's, and hold for all of a measure's pairs at once."
    if any(left_out := [" ".join(said(each.remarks)) for each in found]):
        columns.append(text("Remarks", "note", left_out))
    return Table("Contrasts Between Conditions", columns, note) if found else None


def _criteria(rows: pd.DataFrame) -> list[TableColumn]:
    headers = {
        "waic_full": "WAIC full",
        "waic_null": "WAIC null",
        "waic_difference": "ΔWAIC",
        "waic_se": "*SE*",
        "loo_difference": "ΔLOO",
        "loo_se": "*SE*",
    }
    favoured = (
        "not converged" if pd.isna(name) else name if clear else f"{name}, not clearly"
        for name, clear in zip(rows["favoured"], rows["clear"], strict=True)
    )
    return [
        text("Null", "rule", rows["rule"].str.upper()),
        text("Favoured", "favoured", favoured),
        *(numbers(header, name, rows[name], 1) for name, header in headers.items()),
        numbers("Pareto *k*", "pareto_k", rows["pareto_k"]),
    ]


def null_model(scope: Scope) -> Table | None:
    rows, keys = scope.own(scope.result.comparison)
    title = "Full Model Against the Unlimited-Capacity Null"
    return Table(title, _criteria(rows), guides.NULL_MODEL, keys) if keys else None


def paper_waic(scope: Scope) -> Table | None:
    """A table of its own, since it must not be compared with any other WAIC."""
    result = scope.result
    if not (result.posterior and is_papers(result)):
        return None
    rows, keys = scope.own(model_waic(result, result.posterior).reset_index())
    columns = [numbers("WAIC", "waic_model", rows["waic_model"], 1)]
    return (
        Table("WAIC by the Recipe of Houpt et al. (2016)", columns, guides.PAPER_WAIC, keys) if keys else None
    )


def null_model_group(scope: Scope) -> Table | None:
    own, keys = scope.own(scope.result.comparison)
    if not keys:
        return None
    rows = null_comparison.group(own)
    lead = [
        text("Condition", "condition", rows["condition"]),
        numbers("*n*", "participants", rows["participants"], 0),
    ]
    return Table(
        "Full Model Against the Null, Summed Over Participants",
        lead + _criteria(rows),
        guides.NULL_MODEL,
    )


def counts(scope: Scope) -> Table | None:
    verdicts = labels.verdicts(scope.result)
    found = Counter(
        (key.condition, question, label.word)
        for key in scope.keys
        for question, label in zip(labels.TITLES.values(), verdicts[key], strict=True)
        if label
    )
    rows = sorted(found, key=lambda row: (natural(row[0]), row[1], -found[row]))
    columns = [
        *(
            text(name.title(), name, (row[i] for row in rows))
            for i, name in enumerate(("condition", "question", "verdict"))
        ),
        numbers("*n*", "participants", (found[row] for row in rows), 0),
    ]
    note = "From the classical tests." if scope.result.posterior is None else ""
    return Table("Number of Participants With Each Verdict", columns, note) if rows else None


def convergence(scope: Scope) -> Table | None:
    if not (fit := scope.result.diagnostics):
        return None
    columns, note = [], "The worst values over every fit."
    if fit.max_pareto_k is not None:
        columns += [
            numbers("Largest Pareto *k*", "max_pareto_k", [fit.max_pareto_k], 2),
            numbers("Smallest direct ESS", "min_ess_importance", [fit.min_ess_importance], 0),
        ]
        note += " Direct ESS = effective sample size of the direct sampler's draws."
    if fit.refitted:
        columns.append(numbers("Refitted by Stan", "refitted", [fit.refitted], 0))
    if fit.chains:
        columns += [
            numbers("Largest R-hat", "max_rhat", [fit.max_rhat], 3),
            numbers("Smallest ESS", "min_ess_bulk", [fit.min_ess_bulk], 0),
            numbers("Divergences", "divergences", [fit.divergences], 0),
            numbers("Chains", "chains", [fit.chains], 0),
            numbers("Attempts", "attempts", [fit.attempts], 0),
        ]
        note += " ESS = bulk effective sample size."
    return Table("Convergence", columns, note)
