"""The tables of the classical tests, the race-model bounds and functional PCA."""

from math import isnan

from sftlab.analysis.participant.verdicts import bounds
from sftlab.analysis.records.classical import (
    D_MINUS,
    D_PLUS,
    MIC,
    MIC_ART,
    ParticipantTests,
    Statistic,
    TestResult,
)
from sftlab.analysis.records.estimate import Estimate
from sftlab.analysis.views.fpca import Fpca
from sftlab.core.functionals import FUNCTIONALS
from sftlab.core.keys import Key
from sftlab.core.terms import POOLED
from sftlab.report.tables.scope import Scope
from sftlab.report.tables.table import Table, TableColumn, cell_column, estimates, numbers, text
from sftlab.report.text import classical as words
from sftlab.report.text import distractors, guides, omissions
from sftlab.report.text import notation as w
from sftlab.report.text.remarks import FACTS, said

REPORTED = {D_PLUS, D_MINUS, MIC, *map(Statistic.z, w.COEFFICIENTS)}
"""The tests that a paper usually reports."""


def _value(statistic: Statistic, value: float | None, digits: w.Digits) -> str:
    return w.number(
        value, digits if statistic.test in (MIC.test, MIC_ART.test) else 2 if statistic.test == "z" else 3
    )


def _applies(statistic: Statistic, own: ParticipantTests) -> bool:
    """A capacity z of another stopping rule than the task's is far from 0, and means nothing."""
    if statistic.function in w.COEFFICIENTS:
        return not own.capacities or statistic.function in own.capacities
    return statistic.function != "c_id"


def summary(scope: Scope) -> Table | None:
    """One row for each participant."""
    people = [{name: test for name, test in own.tests.items() if _applies(name, own)} for own in scope.tests]
    headers = {D_PLUS: "*D*+", D_MINUS: "*D*−", MIC: "MIC (ms)"}
    judged = [Statistic.z(own.capacities[0]) for own in scope.tests if len(own.capacities) == 1]
    if len(judged) < len(people):
        headers |= {Statistic.z(name): f"{w.capital(title)} *z*" for name, title in w.COEFFICIENTS.items()}
    wanted = {each.name: (header, [each] * len(people)) for each, header in headers.items()}
    if len(judged) == len(people):
        wanted["cz"] = ("Capacity *z*", judged)
    columns = []
    for name, (header, statistics) in wanted.items():
        found = list(map(dict.get, people, statistics, strict=True))
        if any(found):
            values = [each.value if each else None for each in found]
            columns += [
                TableColumn(header, [_value(statistics[0], v, scope.digits) for v in values], {name: values}),
                numbers("*p*", f"{name}_p", (each and each.p_value for each in found), w.p_value),
            ]
    meanings = {
        "*D*+": "D+ and D− are the SIC's largest departures above and below 0.",
        "MIC": "The MIC is tested by ANOVA, unless a limit cuts it off.",
        "*z*": "A capacity z below 0 means limited capacity, and above 0 super capacity.",
    }
    note = " ".join(words for part, words in meanings.items() if any(part in each.header for each in columns))
    if any(len(own.capacities) > 1 for own in scope.tests):
        note += (
            " With no task declared, the AND z applies to an exhaustive task and the “no” side z to a "
            "conjunction."
        )
    return Table("Classical Tests of Each Participant", columns, note, scope.keys) if columns else None


def of_distractors(scope: Scope) -> Table | None:
    people = [own for own in scope.tests if own.tests.keys() & distractors.TESTS]
    columns = []
    for statistic in distractors.TESTS:
        if any(found := [own.tests.get(statistic) for own in people]):
            header = words.title(statistic).removesuffix("z") + "*z*"
            columns += [
                numbers(header, statistic.name, (each and each.value for each in found)),
                numbers("*p*", f"{statistic.name}_p", (each and each.p_value for each in found), w.p_value),
            ]
    note = "A z below 0 means a resilience below 1, or a negative conflict contrast."
    title = "Tests of Each Participant on Conflicting Information"
    return Table(title, columns, note, [own.key for own in people]) if people else None


def _outcome(test: TestResult, scope: Scope) -> str:
    if not test.is_judged or isnan(test.p_value):
        return "not judged"
    return "yes" if test.is_significant(scope.levels) else "no"


def _listed(scope: Scope, title: str, main: bool) -> Table | None:
    rows = [(own.key, each) for own in scope.tests for each in own.results if each.statistic.is_main == main]
    tests = [each for _, each in rows]
    names = {"statistic": [each.statistic.name for each in tests]}
    written = [_value(each.statistic, each.value, scope.digits) for each in tests]
    notes = [" ".join(said(each.remarks, scope.names)) for each in tests]
    shown = ["See the note." if t.statistic == MIC_ART else n for t, n in zip(tests, notes, strict=True)]
    columns = [
        TableColumn(
            "Test", [words.title(each.statistic, scope.names) for each in tests], names, numeric=False
        ),
        TableColumn("Value", written, {"value": [each.value for each in tests]}),
        numbers("*p*", "p_value", (each.p_value for each in tests), w.p_value),
        text(
            "Significant",
            "significant",
            (_outcome(each, scope) for each in tests),
        ),
        TableColumn("Remarks", shown, {"note": notes}, numeric=False),
    ]
    note = f"{w.levels(scope.levels)}."
    if any(each.statistic in (MIC, MIC_ART) for each in tests):
        note += " The MIC is in ms."
    if any(each.statistic == MIC_ART for each in tests):
        note += f" {FACTS['art_unreliable']}"
    return Table(title, columns, note, [key for key, _ in rows]) if rows else None


def main(scope: Scope) -> Table | None:
    return _listed(scope, "Classical Tests in Full", True)


def secondary(scope: Scope) -> Table | None:
    return _listed(scope, "Classical Tests by Salience, and by Other Conventions", False)


def group(scope: Scope, every: bool = True) -> Table | None:
    """Unless `every` is set, only the tests that the task calls for."""
    people = {own.condition: own for own in scope.tests}
    rows = [row for row in scope.classical.groups if row.condition in people and row.df]
    rows = [row for row in rows if every or _applies(row.statistic, people[row.condition])]
    titles = ["MIC" if row.statistic == MIC else words.title(row.statistic) for row in rows]
    names = ["mic" if row.statistic == MIC else row.statistic.name for row in rows]
    means = [_value(row.statistic, row.mean, scope.digits) for row in rows]
    notes = [" ".join(said(row.remarks)) for row in rows]
    columns = [
        text("Condition", "condition", (row.condition for row in rows)),
        TableColumn("Test", titles, {"statistic": names}, numeric=False),
        numbers("*n*", "participants", (row.participants for row in rows), 0),
        TableColumn("*M*", means, {"mean": [row.mean for row in rows]}),
        numbers("*t*", "t", (row.t for row in rows)),
        numbers("*df*", "df", (row.df for row in rows), 0),
        numbers("*p*", "p_value", (row.p_value for row in rows), w.p_value),
        numbers("Below", "below", (row.below for row in rows), 0),
        numbers("Above", "above", (row.above for row in rows), 0),
        *([text("Remarks", "note", notes)] if any(notes) else []),
    ]
    note = (
        "Two-sided one-sample t tests over participants. Below and Above count the participants whose own "
        f"test is significant in that direction at {w.alpha(scope.levels.alpha)}."
    ) + " The MIC is in ms." * ("mic" in names)
    return Table("Classical Group Tests", columns, note) if rows else None


def violations(scope: Scope) -> Table | None:
    result = scope.result
    keys = [key for key in scope.keys if result.finding(*key).converged is not False]
    found = [
        (key, row) for key in keys for row in bounds.violations(result.observed(*key), result.fitted(*key))
    ]
    rows = [row.found for _, row in found]
    spans = (
        f"{w.number(r.found.start, scope.digits)} to {w.number(r.found.end, scope.digits)}"
        if r.violated
        else ""
        for _, r in found
    )
    areas = (Estimate(median=row.area, lower=row.area_lower, upper=row.area_upper) for row in rows)
    area, limits = estimates("Area (ms)", "area", areas, scope.finer)
    columns = [
        text("Bound", "bound", (FUNCTIONALS[row.bound].title for _, row in found)),
        cell_column(scope.names, ("all" if row.cell == POOLED else row.cell for _, row in found)),
        numbers("*P*(violated)", "probability", (row.probability for row in rows), w.probability),
        area,
        TableColumn("95% interval", limits.written, limits.data),
        text("Violated (ms)", "violated", spans),
    ]
    note = f"From {'posterior' if result.posterior else 'bootstrap'} draws. {guides.BOUNDS}"
    if any(len(result.observed(*key).capacities) > 1 for key in keys):
        note += (
            " With no task declared, the bounds on “no” apply to a conjunction task and the others do not."
        )
    return (
        Table("Violations of the Race-Model Bounds", columns, note, [key for key, _ in found])
        if rows
        else None
    )


def scores(found: Fpca, unit: str) -> Table:
    rows = found.scores
    columns = [numbers("Shift (ms)", "shift", rows["shift"], w.in_ms(unit))]
    columns += [
        numbers(f"Component {k}", f"pc{k}", rows[f"pc{k}"]) for k in range(1, len(found.explained) + 1)
    ]
    explained = w.listing(f"{w.number(100 * share, 0)}%" for share in found.explained)
    note = " ".join(
        [
            f"Scores are in standard deviations. The components explain {explained} of the variance.",
            *omissions.of_components(found),
        ]
    )
    return Table(
        "Functional PCA Scores",
        columns,
        note,
        list(map(Key, rows["subject"], rows["condition"], strict=True)),
    )
